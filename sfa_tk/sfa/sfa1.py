"""Linear SFA in one call."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from sfa_tk.core.inputs.views import Array
from sfa_tk.sfa.private.handle import SFAHandle
from sfa_tk.sfa.sfa1_create import sfa1_create
from sfa_tk.sfa.sfa_execute import sfa_execute
from sfa_tk.sfa.sfa_step import sfa_step


def sfa1(x: ArrayLike, *, opts: Mapping[str, Any] | None = None) -> tuple[Array, SFAHandle]:
    """Run linear SFA on a time series, keeping every output.

    Parameters
    ----------
    x : array_like, shape (n, d)
        One row per time step.
    opts : dict, optional
        As for `sfa1_create`.

    Returns
    -------
    y : ndarray, shape (n, k)
        The outputs, slowest first; k is d less the redundant directions.
    hdl : SFAHandle
        The trained object.

    See Also
    --------
    sfa2, sfa1_create, sfa_execute

    Examples
    --------
    >>> import numpy as np
    >>> from sfa_tk import sfa1
    >>> t = np.linspace(0, 2 * np.pi, 1000)
    >>> y, hdl = sfa1(np.column_stack([np.sin(t) + np.cos(11 * t), np.cos(11 * t)]))
    >>> print(round(abs(np.corrcoef(y[:, 0], np.sin(t))[0, 1]), 3))
    1.0
    """
    hdl = sfa1_create(None, opts=opts)
    sfa_step(hdl, x, "preprocessing")
    sfa_step(hdl, None, "sfa")
    return sfa_execute(hdl, x), hdl
