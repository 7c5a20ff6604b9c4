"""Save a Space Folding Model."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from sfa_tk.files.mat_models import model_path, write_models
from sfa_tk.files.toolkit import SFM
from sfa_tk.sfm.private.model import as_model


def sfm_save(model: Mapping[str, Any], filename: str | os.PathLike[str]) -> None:
    """Write a model to a MAT file, as the struct ``strct``. Only a model is ever replaced.

    Parameters
    ----------
    model : FoldingModel
        From `sfm_train` or `sfm_load`.
    filename : str or path
        A name without an extension gets ``.mat``.

    See Also
    --------
    sfm_load
    """
    model = as_model(model)
    write_models((model_path(filename), SFM, model))
