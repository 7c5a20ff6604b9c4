"""Release all SFA objects."""

from __future__ import annotations

from sfa_tk.sfa.private.handle import SFAHandle


def sfa_clearall() -> None:
    """Release the arrays of every live SFA object.

    See Also
    --------
    sfa_clear
    """
    SFAHandle.release_all()
