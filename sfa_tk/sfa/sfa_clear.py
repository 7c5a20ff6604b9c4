"""Release one SFA object."""

from __future__ import annotations

from sfa_tk.sfa.private.handle import SFAHandle


def sfa_clear(hdl: SFAHandle) -> None:
    """Release the arrays of one SFA object now, instead of when it goes out of scope.

    Parameters
    ----------
    hdl : SFAHandle
        Using it afterwards is an error.

    See Also
    --------
    sfa_clearall
    """
    SFAHandle.release(hdl, "hdl")
