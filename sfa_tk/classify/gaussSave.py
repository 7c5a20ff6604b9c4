"""Save a classifier object."""

from __future__ import annotations

from typing import Any

from sfa_tk.classify.gaussLoad import gauss_from_fields
from sfa_tk.classify.private.gauss_handle import GaussHandle, require_trained
from sfa_tk.matlab.model_files import Content, model_path, pack_labels, write_models


def gaussSave(hdg: GaussHandle, filename: Any) -> None:
    """Save a trained classifier as a MAT file. Only a model file is ever replaced, and whole.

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
    write_models([(model_path(filename), gauss_content(hdg))])


def gauss_content(hdg: GaussHandle, **more: Any) -> Content:
    """Return the content of the classifier's file, with `more` fields."""
    require_trained(hdg)
    fields = {**hdg, **more, "classes": pack_labels(hdg.classes), "has_projection": "W0" in hdg}
    if hdg.algo == "gauss":
        # MATLAB drops trailing dimensions of length 1, so each class gets one row.
        fields["covariances"] = hdg.covariances.reshape(hdg.nclass, -1)
    return Content("gauss", fields, gauss_from_fields)
