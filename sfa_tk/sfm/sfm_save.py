"""Save a Space Folding Model."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from sfa_tk.matlab.model_files import Content, model_path, pack_labels, write_models
from sfa_tk.sfm.private.model import as_model
from sfa_tk.sfm.sfm_load import sfm_from_fields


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
    fields = {**model, "classes": pack_labels(model.classes)}
    write_models([(model_path(filename), Content("sfm", fields, sfm_from_fields))])
