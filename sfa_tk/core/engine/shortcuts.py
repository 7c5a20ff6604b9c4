"""Two faster ways to apply a feature map: to a few rows, and for a few quadratic outputs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from sfa_tk.core.engine.monomials import product_indices, quadratic_forms
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.inputs.tables import is_moderate
from sfa_tk.core.inputs.views import Array, Table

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
