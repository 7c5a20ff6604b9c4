"""The one model: linear functions of the features of a space."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.monomials import product_indices, quadratic_forms
from sfa_tk.core.engine.spaces import Blocks, Custom, Polynomial, Space, over_blocks
from sfa_tk.core.inputs.tables import is_moderate, refuse_overflow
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


# For up to this many features in all, setting up blocks would cost more than the arithmetic.
_FEW_CELLS = 8192


def direct_features(space: Space, x: Table) -> Array | None:
    """Return the features of each row as a row, or None if the block loop should find them."""
    if type(x) is np.ndarray and len(x) * space.dim <= _FEW_CELLS and is_moderate(x):
        if type(space) is Space:
            return x
        if type(space) is Polynomial and space.degree == 2:
            u, (i, j) = (x - space.mean).dot(space.W.T), product_indices(len(space.W))
            return np.concatenate((u, u.take(i, 1) * u.take(j, 1)), axis=1)
    return None


# A few quadratic outputs, evaluated as the forms v' F v without expanding v.
#
# The work is one matrix product, where the expansion is many short element-wise ones. On two
# threads, ten outputs of 24 to 50 columns take a sixth to a third less time, and fewer gain more.


# Building the forms costs as much as expanding about this many rows.
_LEAST_ROWS = 64


def cheapest_evaluation(
    space: Space, weights: Array, rows: int
) -> tuple[Space, Callable[[Array, Array], object], int]:
    """Return the space to fill, the writer of a block's outputs, and the numbers it holds per row.

    `weights` apply to ``[1, features - shift]``.
    """
    if type(space) is Polynomial and space.degree == 2 and rows >= _LEAST_ROWS:
        size = len(space.W) + 1
        if len(weights) * size <= space.dim:
            forms = quadratic_forms(weights, len(space.W)).reshape(-1, size)
            return Polynomial(space.mean, space.W, 1), partial(_write_forms, forms), len(forms)
    return space, lambda z, out: np.matmul(z.T, weights.T, out=out), 0


def _write_forms(forms: Array, v: Array, out: Array) -> None:
    out[:] = np.einsum("kim,im->km", (forms @ v).reshape(-1, *v.shape), v).T
