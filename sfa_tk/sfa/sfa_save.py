"""Save an SFA object."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.matlab.model_files import model_path, write_models
from sfa_tk.sfa.sfa_handle import SFAHandle
from sfa_tk.sfa.training_files import training_fields


def sfa_save(hdl: SFAHandle, filename: Any) -> None:
    """Save an SFA object, trained or in the middle of training, as a MAT file that MATLAB reads.

    A failure never damages a file that was there. The file holds data only, so a custom expansion
    must be passed to `sfa_load` again.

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
    write_models({model_path(filename): sfa_fields(hdl)})


def sfa_fields(hdl: SFAHandle) -> tuple[str, dict[str, Any]]:
    """Return the kind and the fields of the handle's file, in MATLAB's shapes."""
    SFAHandle.require(hdl, "hdl")
    fields = {key: value for key, value in hdl.items() if key not in ("expansion", "xp_dim")}
    if hdl.deg == 2:
        fields["custom_expansion"] = "expansion" in hdl
    for key in fields.keys() & {"D0", "DSF"}:
        fields[key] = np.reshape(fields[key], (-1, 1))
    if "training" in hdl:
        fields["training"] = training_fields(hdl.training)
    return "sfa", fields
