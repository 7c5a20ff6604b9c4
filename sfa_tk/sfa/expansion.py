"""The quadratic expansion."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.core.engine.monomials import (
    MAX_EXPANDED_DIM,
    expanded_dim,
    monomials,
    require_affordable,
)
from sfa_tk.core.inputs.tables import as_table, refuse_overflow
from sfa_tk.core.inputs.views import Array


def expansion(hdl: Any, x: ArrayLike) -> Array:
    """Return the columns x1..xn, then x1x1, x1x2, .., x1xn, x2x2, .., xnxn.

    Parameters
    ----------
    hdl : SFAHandle or None
        Has no effect on the result. Its ``max_xp_dim``, if any, replaces the limit of 20,000.
    x : array_like, shape (n, d)
        The input.

    Returns
    -------
    ndarray, shape (n, xp_dim(d))

    Examples
    --------
    >>> from sfa_tk import expansion
    >>> expansion(None, [[2, 3]])
    array([[2., 3., 4., 6., 9.]])
    """
    table = as_table(x, "x")
    n = table.shape[1]
    limit = hdl.get("max_xp_dim", MAX_EXPANDED_DIM) if isinstance(hdl, dict) else MAX_EXPANDED_DIM
    require_affordable(expanded_dim(n, 2), limit, "the columns of x (pp_range)", "opts.max_xp_dim")
    rows = table[:]
    if not float(np.abs(rows).max()) < 1e154:
        refuse_overflow(table, "x")
    return monomials(rows.T, 2).T
