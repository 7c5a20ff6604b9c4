"""The one model: linear functions of the features of a space."""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.shortcuts import cheapest_evaluation, direct_features
from sfa_tk.core.engine.spaces import Blocks, Custom, Space, over_blocks
from sfa_tk.core.inputs.tables import refuse_overflow
from sfa_tk.core.inputs.views import Array, Table


class FeatureMap(NamedTuple):
    """y = (z - mean) @ weights.T, for the features z of a row."""

    space: Space
    mean: Array
    weights: Array
    """One output per row."""

    def apply(self, x: Table, name: str, gaps: bool = False) -> Array:
        """Return the outputs for the rows of `x`. With `gaps`, a row with NaN gives NaN."""
        z = direct_features(self.space, x)
        if z is not None:
            return (z - self.mean).dot(self.weights.T)
        weights = with_constant(self.weights, self.mean - self.space.shift)
        space, write, held = cheapest_evaluation(self.space, weights, len(x))
        y = np.empty((len(x), len(self.weights)))

        def work(blocks: Blocks) -> bool:
            for rows, z in blocks:
                write(z, y[rows])
                if not (math.isfinite(np.vdot(y[rows], y[rows])) or is_sound(rows)):
                    return False
            return True

        def is_sound(rows: slice) -> bool:
            lost = np.unique(np.flatnonzero(~np.isfinite(y[rows])) // y.shape[1])
            inputs = x[rows][lost]
            explained = np.isnan(inputs).any(axis=1).all() and not np.isinf(inputs).any()
            return not len(lost) or bool(gaps and explained)

        # Any NaN or infinity in x reaches y, so x needs no pass of its own.
        if not all(over_blocks(x, space, work, held=held)):
            refuse_overflow(x, name, gaps)
        return y

    def as_space(self) -> Space:
        """Return the outputs as a function space, in which they can be summed like any features."""
        return Custom(partial(self.apply, name="X", gaps=True), np.zeros(len(self.weights)))


def with_constant(weights: Array, mean: Array) -> Array:
    """Return the weights on [1, z] that give ``weights @ (z - mean)``."""
    return np.concatenate([-(weights @ mean)[:, None], weights], axis=1)
