"""The one model: linear functions of the features of a space."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.tables import refuse_overflow
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.models.few_rows import direct_features
from sfa_tk.core.spaces.blocks import Blocks, over_blocks
from sfa_tk.core.spaces.space import Space


class FeatureMap(NamedTuple):
    """y = (z - mean) @ weights.T, for the features z of a row."""

    space: Space
    mean: Array
    weights: Array
    """One output per row."""

    def apply(self, x: Table, name: str) -> Array:
        """Return the outputs for the rows of `x`, which error messages call `name`."""
        z = direct_features(self.space, x)
        if z is not None:
            return (z - self.mean).dot(self.weights.T)
        weights = with_constant(self.weights, self.mean - self.space.shift).T
        y = np.empty((len(x), len(self.weights)))

        def work(blocks: Blocks) -> bool:
            return all(_is_finite(np.matmul(z.T, weights, out=y[rows])) for rows, z in blocks)

        # Any NaN or infinity in x reaches y, so x needs no pass of its own.
        if not all(over_blocks(x, self.space, work)):
            refuse_overflow(x, name)
        return y


def with_constant(weights: Array, mean: Array) -> Array:
    """Return the weights on [1, z] that give ``weights @ (z - mean)``."""
    return np.concatenate([-(weights @ mean)[:, None], weights], axis=1)


def _is_finite(y: Array) -> bool:
    return math.isfinite(np.vdot(y, y)) or bool(np.isfinite(y).all())
