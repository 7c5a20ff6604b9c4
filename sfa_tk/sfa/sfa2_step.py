"""Train an expanded SFA object."""

from __future__ import annotations

from typing import Any

from sfa_tk.sfa.private.handle import SFAHandle
from sfa_tk.sfa.sfa_step import sfa_step


def sfa2_step(hdl: SFAHandle, x: Any, step: str | None = None, method: str | None = None) -> None:
    """Do as `sfa_step` does, for an expanded object only.

    Parameters
    ----------
    hdl : SFAHandle
        From `sfa2_create`.
    x : array_like, shape (n, d)
        One chunk. The ``"sfa"`` step ignores it.
    step : {"preprocessing", "expansion", "sfa"}, optional
        By default the current step continues.
    method : str, optional
        See `sfa_step`. ``"GENEIG"`` in the last step gives the numbers of sfa-tk 1.0.1.

    See Also
    --------
    sfa_step, sfa1_step
    """
    SFAHandle.require(hdl, "hdl")
    if hdl["deg"] != 2:
        raise ValueError("hdl is a linear object, from sfa1_create. Use sfa1_step or sfa_step.")
    sfa_step(hdl, x, step, method)
