"""The slowness of any signal."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from sfa_tk.core.engine.whitening import column_deviations
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.sfa.eta import mean_square, oscillations, series_moments


def etaval(x: ArrayLike, T: float | None = None) -> Any:
    """Return ``T / 2π * sqrt(mean(diff(x)**2) / mean((x - mean(x))**2))`` for each column.

    Parameters
    ----------
    x : array_like, shape (n, d) or (n,)
        Signals of any scale, none constant.
    T : float, optional
        The length of time, in steps; n by default.

    Returns
    -------
    ndarray of shape (d,), or float if `x` is 1-D

    See Also
    --------
    eta, leta

    Examples
    --------
    >>> import numpy as np
    >>> from sfa_tk import etaval
    >>> round(etaval(np.sin(np.linspace(0, 7 * 2 * np.pi, 5000))), 1)
    7.0
    """
    signal, steps = series_moments(x, 2)
    deviations = column_deviations(signal, 0.0, "x")
    if not deviations.all():
        raise ValueError(
            f"Column {deviations.argmin() + 1} of x is constant, so it has no slowness. "
            "Leave it out."
        )
    delta = mean_square(steps) / (signal.scatter / signal.n)
    return oscillations(delta, signal.n if is_nothing(T) else T, x)
