"""Save an SFA object."""

from __future__ import annotations

from typing import Any

from sfa_tk.files.mat_models import model_path, write_models
from sfa_tk.files.toolkit import SFA
from sfa_tk.sfa.private.handle import SFAHandle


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
    SFAHandle.require(hdl, "hdl")
    write_models((model_path(filename), SFA, hdl))
