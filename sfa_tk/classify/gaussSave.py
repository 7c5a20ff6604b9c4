"""Save a classifier object."""

from __future__ import annotations

from typing import Any

from sfa_tk.classify.gauss_handle import GaussHandle, require_trained
from sfa_tk.matlab.model_files import model_path, pack_labels, write_models


def gaussSave(hdg: GaussHandle, filename: Any) -> None:
    """Save a trained classifier as a MAT file. A failure never damages a file that was there.

    Parameters
    ----------
    hdg : GaussHandle
        The classifier.
    filename : str or path
        ``.mat`` is added to a name without an extension.

    See Also
    --------
    gaussLoad
    """
    write_models({model_path(filename): gauss_fields(hdg)})


def gauss_fields(hdg: GaussHandle) -> tuple[str, dict[str, Any]]:
    """Return the kind and the fields of the classifier's file."""
    require_trained(hdg)
    fields = {**hdg, "classes": pack_labels(hdg.classes)}
    if hdg.algo == "gauss":
        # MATLAB drops trailing dimensions of length 1, so each class gets one row.
        fields["covariances"] = hdg.covariances.reshape(hdg.nclass, -1)
    return "gauss", fields
