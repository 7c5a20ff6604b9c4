"""Save a classifier object."""

from __future__ import annotations

from typing import Any

from sfa_tk.classify.private.gauss_handle import GaussHandle, require_trained
from sfa_tk.files.mat_models import model_path, write_models
from sfa_tk.files.toolkit import GAUSS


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
    require_trained(hdg)
    write_models((model_path(filename), GAUSS, hdg))
