"""Load an SFA object."""

from __future__ import annotations

from typing import Any

from sfa_tk.core.engine.monomials import expanded_dim
from sfa_tk.files.mat_models import read_model
from sfa_tk.files.toolkit import SFA
from sfa_tk.matlab.arguments import is_nothing, range_size
from sfa_tk.sfa.private.handle import Expansion, SFAHandle
from sfa_tk.sfa.private.training import Training


def sfa_load(filename: Any, *, expansion: Expansion | None = None) -> SFAHandle:
    """Load an SFA object that `sfa_save` wrote, here or in MATLAB's sfa-tk.

    Parameters
    ----------
    filename : str or path
        ``.mat`` is added to a name without an extension.
    expansion : callable, optional
        The custom expansion that the model was trained with. Files hold no code.

    Returns
    -------
    SFAHandle
        One that was saved in the middle of training continues where it was.

    See Also
    --------
    sfa_save
    """
    hdl = read_model(filename, SFA, lambda fields: sfa_from_fields(fields, expansion))
    hdl.pop("pending_classifiers", None)
    return hdl


def sfa_from_fields(fields: dict[str, Any], expansion: Expansion | None) -> SFAHandle:
    """Return the handle for the fields that `read_model` gave."""
    hdl = SFAHandle(fields)
    if hdl.deg == 2 and is_nothing(hdl.get("myB")):  # Scripts empty it to save room.
        hdl.pop("myB", None)
    _attach_expansion(hdl, expansion)
    if hdl.step not in ("init", "sfa") and "training" not in hdl:
        raise ValueError("sfa-tk saved it before its 'sfa' step, without the sums so far")
    if hdl.step != "sfa":
        hdl.training = Training(**hdl.get("training", {}))
    return hdl


def _attach_expansion(hdl: SFAHandle, expansion: Expansion | None) -> None:
    custom = hdl.pop("custom_expansion", None if hdl.deg == 2 else False)
    if custom is None:
        # sfa-tk does not record a replaced expansion.m; only the dimension can give it away.
        inputs = len(hdl.W0) if "W0" in hdl else range_size(hdl.pp_range)
        custom = expansion is not None or hdl.xp_range != expanded_dim(inputs, 2)
    if custom and not callable(expansion):
        raise ValueError(
            "it was trained with a custom expansion, and files hold no code. "
            "Pass the function: sfa_load(filename, expansion=...), or set opts.expansion"
        )
    if custom:
        hdl.expansion = expansion
    elif expansion is not None:
        raise ValueError("it was trained without a custom expansion. Leave that argument out")
