"""Train a linear SFA object."""

from __future__ import annotations

from typing import Any

from sfa_tk.sfa.private.handle import SFAHandle
from sfa_tk.sfa.sfa_step import sfa_step


def sfa1_step(hdl: SFAHandle, x: Any, step: str | None = None, method: str | None = None) -> None:
    """Do as `sfa_step` does, for a linear object only.

    Parameters
    ----------
    hdl : SFAHandle
        From `sfa1_create`.
    x : array_like, shape (n, d)
        One chunk. The ``"sfa"`` step ignores it.
    step : {"preprocessing", "sfa"}, optional
        By default the current step continues.
    method : str, optional
        See `sfa_step`.

    See Also
    --------
    sfa_step, sfa2_step
    """
    SFAHandle.require(hdl, "hdl")
    if hdl["deg"] != 1:
        raise ValueError("hdl is an expanded object, from sfa2_create. Use sfa2_step or sfa_step.")
    sfa_step(hdl, x, step, method)
