"""Apply a Space Folding Model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sfa_tk.core.folding.basis import Basis
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.handle import matching_table
from sfa_tk.sfm.private.model import as_model


def sfm_execute(model: Mapping[str, Any], x: Any) -> Array:
    """Fold the rows of `x`.

    Parameters
    ----------
    model : FoldingModel
        From `sfm_train` or `sfm_load`.
    x : array_like of shape (n, m)
        A 1-D array of length m is one row. A data frame's columns are matched by name.

    Returns
    -------
    ndarray of shape (n, m)
        The folded rows χ.

    See Also
    --------
    sfm_train
    """
    model = as_model(model)
    table = matching_table(model, x, "x", len(model.point))
    return Basis(model.point, model.axes).fold(table, "x", model.vectors)
