"""The slowness of a normalised signal."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from sfa_tk.sfa.private.slowness import oscillations, series_moments


def eta(x: ArrayLike, T: float) -> Any:
    """Return ``T / 2π * sqrt(var(timediff(x)))``: roughly, the oscillations in T steps.

    Parameters
    ----------
    x : array_like, shape (n, d) or (n,)
        Signals that have unit variance already, such as SFA outputs. For others use `etaval`.
    T : float
        The length of time, in steps.

    Returns
    -------
    ndarray of shape (d,), or float if `x` is 1-D

    See Also
    --------
    etaval, leta
    """
    return oscillations(series_moments(x, 3)[1].covariance(), T, x)
