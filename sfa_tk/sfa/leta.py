"""The slowness of a long signal, in chunks."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.core.engine.column_moments import slowness_moments
from sfa_tk.core.engine.moments import Moments
from sfa_tk.core.engine.whitening import column_deviations
from sfa_tk.core.inputs.tables import as_table
from sfa_tk.sfa.eta import mean_square, oscillations

# As in MATLAB, there is one running value: the moments of the signal and of its differences.
_running: list[Moments] = []


def leta(x: ArrayLike | None = None, T: float | None = None) -> Any:
    """Add a chunk, and return the slowness over all chunks since the last ``leta()``.

    The value is ``T / 2π * sqrt(mean squared difference / variance)``. No difference spans two
    chunks.

    Parameters
    ----------
    x : array_like, shape (n, d) or (n,), optional
        The chunk. Without arguments, the running value starts anew.
    T : float
        The length of time, in steps.

    Returns
    -------
    ndarray of shape (d,), or float if `x` is 1-D
        NaN for a column that has shown no difference or no variance yet.

    See Also
    --------
    eta, etaval
    """
    if x is None and T is None:
        return _running.clear()
    try:
        table = as_table(x, "x", len(_running[0].mean) if _running else None)
    except ValueError as error:
        raise ValueError(f"{error} To start on a new signal, call leta() first.") from None
    signal, steps = slowness_moments(table, "x")
    if _running:
        signal = _running[0].merge(signal)
        steps = _running[1].merge(steps) if steps.n else _running[1]
    deviations = column_deviations(signal, 0.0, "x")
    variances = np.where(deviations > 0, deviations**2, np.nan)
    value = oscillations((mean_square(steps) if steps.n else np.nan) / variances, T, x)
    _running[:] = signal, steps
    return value
