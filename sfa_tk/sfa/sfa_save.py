"""Save an SFA object."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from sfa_tk.matlab.model_files import Content, model_path, write_models
from sfa_tk.sfa.private.handle import SFAHandle
from sfa_tk.sfa.private.training_files import training_fields
from sfa_tk.sfa.sfa_load import sfa_from_fields


def sfa_save(hdl: SFAHandle, filename: Any) -> None:
    """Save an SFA object, trained or in the middle of training, as a MAT file that MATLAB reads.

    Only a model file is ever replaced, and a failure leaves it whole. The file holds data only, so
    a custom expansion must be passed to `sfa_load` again.

    Parameters
    ----------
    hdl : SFAHandle
        The object.
    filename : str or path
        ``.mat`` is added to a name without an extension.

    See Also
    --------
    sfa_load
    """
    write_models([(model_path(filename), sfa_content(hdl))])


def sfa_content(hdl: SFAHandle) -> Content:
    """Return the content of the handle's file, in MATLAB's shapes."""
    SFAHandle.require(hdl, "hdl")
    fields = {key: value for key, value in hdl.items() if key not in ("expansion", "xp_dim")}
    if hdl.deg == 2:
        fields["custom_expansion"] = "expansion" in hdl
    for key in fields.keys() & {"D0", "DSF"}:
        fields[key] = np.reshape(fields[key], (-1, 1))
    if "training" in hdl:
        fields["training"] = training_fields(hdl.training)
    return Content("sfa", fields, partial(sfa_from_fields, expansion=hdl.get("expansion")))
