"""The struct that holds a trained Space Folding Model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.struct import Struct


class FoldingModel(Struct):
    """With ``z = (x - point) @ axes``, x is folded to ``[max(z, 0), max(-z, 0)] @ vectors``."""

    fold_at: str
    """``"mean"``, ``"origin"`` or ``"class"``: the folding point that was used."""
    solver: str
    alpha: float
    classes: Array
    """The sorted training labels."""
    point: Array
    """The folding point, (m,)."""
    axes: Array
    """(m, m); column i gives the coordinate z[i]."""
    vectors: Array
    """(2m, m); row i is the image of the positive half of axis i, row m + i of the negative."""
    energy: Array
    """At the start and after each iteration."""
    objective: Array
    """The energy plus the penalty, which is what the solver lowers."""
    exact: bool
    """False if the energy was estimated from a sample of the pairs."""
    converged: bool


def as_model(model: Any) -> FoldingModel:
    """Return `model` if it has the fields of a folding model."""
    given = model if isinstance(model, Mapping) else {}
    missing = [key for key in FoldingModel.__annotations__ if key not in given]
    if missing:
        raise TypeError(
            f"model is not a folding model: this {type(model).__name__} has no field "
            f"{missing[0]!r}. Pass what sfm_train or sfm_load returned as the first argument."
        )
    return FoldingModel(model)
