"""Save a Space Folding Model."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from sfa_tk.matlab.model_files import model_path, pack_labels, write_models
from sfa_tk.sfm.model import as_model


def sfm_save(model: Mapping[str, Any], filename: str | os.PathLike[str]) -> None:
    """Write a model to a MAT file, as the struct ``strct``. A failure leaves an old file intact.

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
    write_models({model_path(filename): ("sfm", {**model, "classes": pack_labels(model.classes)})})
