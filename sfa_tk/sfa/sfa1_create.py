"""Create a linear SFA object."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sfa_tk.core.inputs.checks import as_switch
from sfa_tk.matlab.options import Opts
from sfa_tk.sfa.private.handle import SFAHandle, common_fields


def sfa1_create(
    sfa_range: Any,
    ax_type: str = "ORD1",
    reg_ct: float = 0,
    *,
    opts: Mapping[str, Any] | None = None,
) -> SFAHandle:
    """Create a linear SFA object, to be trained with `sfa_step`.

    Parameters
    ----------
    sfa_range : int, [a, b] or None
        Keep the n slowest outputs, outputs a to b, or all.
    ax_type : {"ORD1", "ORD3a", "SCD", "TRD"}
        The time difference; see `timediff`.
    reg_ct : float
        Is stored and, as in MATLAB, has no effect.
    opts : dict, optional
        ``literal`` is read.

    Returns
    -------
    SFAHandle
        Its steps are ``"preprocessing"`` and ``"sfa"``.

    See Also
    --------
    sfa1, sfa2_create, sfa_step
    """
    literal = opts is not None and as_switch(Opts(opts).literal, "opts.literal")
    return SFAHandle(deg=1, literal=int(literal), **common_fields(sfa_range, ax_type, reg_ct))
