"""Load a Space Folding Model."""

from __future__ import annotations

import os

from sfa_tk.matlab.model_files import Fields, read_model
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
    with read_model(filename, "sfm") as fields:
        return sfm_from_fields(fields)


def sfm_from_fields(fields: Fields) -> FoldingModel:
    """Check the fields of a model file against each other, and return their model."""
    point = fields.vector("point")
    m = len(point)
    return FoldingModel(
        fields.extras(),
        fold_at=fields["fold_at"],
        solver=fields["solver"],
        alpha=fields.number("alpha"),
        classes=fields.labels("classes"),
        point=point,
        axes=fields.matrix("axes", m, m),
        vectors=fields.matrix("vectors", 2 * m, m),
        energy=fields.vector("energy"),
        objective=fields.vector("objective"),
        exact=bool(fields.number("exact")),
        converged=bool(fields.number("converged")),
    )
