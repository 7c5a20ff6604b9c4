"""The dimension of the quadratic expansion."""

from __future__ import annotations

from sfa_tk.core.engine.monomials import expanded_dim
from sfa_tk.core.inputs.checks import as_count


def xp_dim(n: int) -> int:
    """Return the number of columns that `expansion` makes of n: n + n(n + 1) / 2.

    Parameters
    ----------
    n : int
        Number of input columns.

    Returns
    -------
    int

    Examples
    --------
    >>> from sfa_tk import xp_dim
    >>> xp_dim(12)
    90
    """
    return expanded_dim(as_count(n, "n", 0), 2)
