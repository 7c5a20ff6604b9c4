"""Load a classifier object."""

from __future__ import annotations

from typing import Any

from sfa_tk.classify.private.gauss_handle import GaussHandle
from sfa_tk.files.mat_models import read_model
from sfa_tk.files.toolkit import GAUSS


def gaussLoad(filename: Any) -> GaussHandle:
    """Load a classifier that `gaussSave` or `sfaClassModel` wrote.

    Parameters
    ----------
    filename : str or path
        ``.mat`` is added to a name without an extension.

    Returns
    -------
    GaussHandle

    See Also
    --------
    gaussSave, gaussClassifier
    """
    return read_model(filename, GAUSS, GaussHandle)
