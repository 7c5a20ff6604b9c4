"""The slowness of a normalised signal, and the steps that `leta` and `etaval` share with it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.core.engine.column_moments import slowness_moments
from sfa_tk.core.engine.moments import Moments
from sfa_tk.core.inputs.checks import as_number
from sfa_tk.core.inputs.tables import as_table
from sfa_tk.core.inputs.views import Array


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


def series_moments(x: Any, rows: int) -> tuple[Moments, Moments]:
    """Return the moments of the columns of `x` and of their differences, given enough rows."""
    table = as_table(x, "x")
    if len(table) < rows:
        raise ValueError(
            f"x has {len(table)} rows, and at least {rows} are needed. Pass one row per time step."
        )
    return slowness_moments(table, "x")


def mean_square(steps: Moments) -> Array:
    """Return the mean squared difference of each column."""
    return steps.scatter / steps.n + steps.mean**2


def oscillations(delta: Array, T: Any, x: Any) -> Any:
    """Convert mean squared differences into periods per T steps; a float if `x` is 1-D."""
    values = as_number(T, "T") / (2 * np.pi) * np.sqrt(delta)
    return float(values[0]) if np.ndim(x) == 1 and len(values) == 1 else values
