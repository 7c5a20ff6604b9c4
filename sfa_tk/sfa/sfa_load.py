"""Load an SFA object."""

from __future__ import annotations

from typing import Any

from sfa_tk.core.engine.monomials import MAX_EXPANDED_DIM, expanded_dim
from sfa_tk.core.inputs.checks import as_choice, as_count
from sfa_tk.files.covariances import require_covariance
from sfa_tk.matlab.arguments import as_range, is_nothing, range_size
from sfa_tk.matlab.model_files import Fields, read_model
from sfa_tk.sfa.private.handle import (
    PP_TYPES,
    STEPS,
    Expansion,
    SFAHandle,
    common_fields,
)
from sfa_tk.sfa.private.training_files import loaded_training

# The square of a two-valued input is constant, so its row of myB is rounding error, and far below
# this share of the largest variance.
_NOISE = 1e-6
PENDING_CLASSIFIERS = "pending_classifiers"
"""The field in which a classification's SFA file carries its classifiers while they are saved."""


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
    with read_model(filename, "sfa") as fields:
        return sfa_from_fields(fields, expansion)


def sfa_from_fields(fields: Fields, expansion: Expansion | None) -> SFAHandle:
    """Check the fields of a model file against each other, and return their handle."""
    fields.pop(PENDING_CLASSIFIERS, None)
    hdl = SFAHandle(fields.extras())
    hdl.update(common_fields(fields["sfa_range"], fields["ax_type"], fields["reg_ct"]))
    hdl.deg = as_count(fields["deg"], "deg", 1, 2)
    hdl.step = as_choice(fields["step"], "step", STEPS[hdl.deg])
    if hdl.step in ("expansion", "sfa"):
        hdl.update(avg0=fields.vector("avg0"), tlen0=as_count(fields["tlen0"], "tlen0"))
    if hdl.deg == 2:
        _load_expanded(hdl, fields)
    _attach_expansion(hdl, expansion)
    if hdl.step == "sfa":
        _load_outputs(hdl, fields)
        del hdl.training
    elif hdl.step != "init":
        if "training" not in fields:
            raise ValueError("sfa-tk saved it before its 'sfa' step, without the sums so far")
        differencing = hdl.deg == 1 or hdl.step == "expansion"
        hdl.training = loaded_training(Fields(fields["training"]), differencing)
    return hdl


def _load_outputs(hdl: SFAHandle, fields: Fields) -> None:
    if hdl.deg == 2 and "expansion" not in hdl and expanded_dim(len(hdl.W0), 2) != hdl.xp_range:
        raise ValueError(f"W0 has shape {hdl.W0.shape}, which does not fit avg1")
    hdl.SF = fields.matrix("SF", None, hdl.xp_range if hdl.deg == 2 else len(hdl.avg0))
    # Scripts trim SF and leave DSF as it is, so their lengths may differ.
    hdl.DSF = fields.vector("DSF")


def _load_expanded(hdl: SFAHandle, fields: Fields) -> None:
    hdl.pp_type = as_choice(fields["pp_type"], "pp_type", PP_TYPES)
    for key in ("pp_range", "xp_range"):
        hdl[key] = None if is_nothing(fields[key]) else as_range(fields[key], key)
    hdl.epsC = fields.number("epsC") if "epsC" in fields else 0.0
    hdl.max_xp_dim = as_count(fields.get("max_xp_dim", MAX_EXPANDED_DIM), "max_xp_dim")
    if "avg0" in hdl and hdl.step != "preprocessing":
        hdl.W0 = fields.matrix("W0", None, len(hdl.avg0))
        hdl.D0 = fields.vector("D0")
        if "DW0" in fields:
            hdl.DW0 = fields.matrix("DW0", len(hdl.avg0))
    if hdl.step == "sfa":
        hdl.update(avg1=fields.vector("avg1"), tlen1=as_count(fields["tlen1"], "tlen1"))
        hdl.xp_range = len(hdl.avg1)
        if is_nothing(fields.get("myB")):
            hdl.pop("myB", None)
        else:
            hdl.myB = fields.matrix("myB", hdl.xp_range, hdl.xp_range)
            require_covariance(hdl.myB, "myB", _NOISE * hdl.myB.diagonal().max())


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
