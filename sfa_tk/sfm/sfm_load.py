"""Load a Space Folding Model."""

from __future__ import annotations

import os

from sfa_tk.files.mat_models import read_model
from sfa_tk.files.toolkit import SFM
from sfa_tk.sfm.private.model import FoldingModel


def sfm_load(filename: str | os.PathLike[str]) -> FoldingModel:
    """Read a model that `sfm_save` wrote.

    Parameters
    ----------
    filename : str or path
        A name without an extension gets ``.mat``.

    Returns
    -------
    FoldingModel
        With any fields that the user added.

    See Also
    --------
    sfm_save, sfm_execute
    """
    return read_model(filename, SFM, FoldingModel)
