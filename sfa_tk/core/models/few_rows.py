"""A shortcut for applying a model to a few rows, which takes a quarter of the time for one."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.tables import is_moderate
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.spaces.monomials import product_indices
from sfa_tk.core.spaces.space import Polynomial, Space

# For up to so many features in all, setting up blocks would cost more than the arithmetic.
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
