"""Create an expanded SFA object."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from sfa_tk.core.inputs.checks import as_choice, as_count, as_number, as_switch
from sfa_tk.matlab.arguments import as_range, is_nothing, range_size
from sfa_tk.matlab.options import Opts
from sfa_tk.sfa.private.function_space import declared_dim, require_size
from sfa_tk.sfa.private.handle import PP_TYPES, Expansion, SFAHandle, common_fields


def sfa2_create(
    pp_range: Any,
    sfa_range: Any,
    pp_type: str = "SFA1",
    ax_type: str = "ORD1",
    reg_ct: float = 0,
    opts: Mapping[str, Any] | None = None,
    *,
    expansion: Expansion | None = None,
    xp_dim: Callable[[int], int] | None = None,
) -> SFAHandle:
    """Create an expanded SFA object, quadratic by default, to be trained with `sfa_step`.

    Parameters
    ----------
    pp_range : int, [a, b] or None
        Expand the first n preprocessed components, components a to b, or all.
    sfa_range : int, [a, b] or None
        Keep the n slowest outputs, outputs a to b, or all.
    pp_type : {"SFA1", "PCA", "PCA2", "PCAVAR"}
        The components: the slowest linear outputs; the whitened principal components; the same
        without nearly redundant directions; or the columns scaled to unit variance.
    ax_type : {"ORD1", "ORD3a", "SCD", "TRD"}
        The time difference; see `timediff`.
    reg_ct : float
        Is stored and, as in MATLAB, has no effect.
    opts : dict, optional
        ``expansion``, ``xp_dim``, ``epsC``, ``max_xp_dim`` and ``literal`` are read.
    expansion : callable, optional
        ``expansion(hdl, u)`` takes the place of MATLAB's ``expansion.m``. It gets blocks of
        preprocessed rows, and each row of its result must depend on that input row alone.
    xp_dim : callable, optional
        ``xp_dim(n)`` is the number of columns that `expansion` makes of n. Found by a trial call
        if left out.

    Returns
    -------
    SFAHandle
        Its steps are ``"preprocessing"``, ``"expansion"`` and ``"sfa"``. The ranges shrink if the
        data turn out to be redundant.

    See Also
    --------
    sfa2, sfa1_create, sfa_step
    """
    settings = Opts(opts)
    hdl = SFAHandle(
        deg=2,
        pp_type="SFA1" if is_nothing(pp_type) else as_choice(pp_type, "pp_type", PP_TYPES),
        pp_range=None if is_nothing(pp_range) else as_range(pp_range, "pp_range"),
        xp_range=None,
        epsC=as_number(settings.epsC, "opts.epsC", 0, 1),
        max_xp_dim=as_count(settings.max_xp_dim, "opts.max_xp_dim"),
        literal=int(as_switch(settings.literal, "opts.literal")),
        **common_fields(sfa_range, ax_type, reg_ct),
    )
    for name, function in (("expansion", expansion), ("xp_dim", xp_dim)):
        function = settings[name] if is_nothing(function) else function
        if callable(function):
            hdl[name] = function
        elif not is_nothing(function):
            raise TypeError(f"{name} must be a function, not {function!r}.")
    if "xp_dim" in hdl and "expansion" not in hdl:
        raise ValueError("xp_dim describes a custom expansion. Pass expansion too, or neither.")
    if hdl.pp_range is not None:
        hdl.xp_range = declared_dim(hdl, range_size(hdl.pp_range))
        require_size(hdl, hdl.xp_range)
    return hdl
