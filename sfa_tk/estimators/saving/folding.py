"""`SpaceFolding`, to and from plain data."""

from __future__ import annotations

from typing import Any

from sfa_tk.estimators.space_folding import SpaceFolding
from sfa_tk.files.records import Record


def stored(estimator: SpaceFolding) -> dict[str, Any]:
    """Return the entries of the fitted model."""
    return {
        "classes": estimator.classes_,
        "point": estimator.folding_point_,
        "axes": estimator.axes_,
        "vectors": estimator.folding_vectors_,
        "energy": estimator.energy_,
        "objective": estimator.objective_,
        "exact": estimator.exact_,
        "converged": estimator.converged_,
    }


def restore(estimator: SpaceFolding, record: Record, columns: int) -> None:
    """Give a new estimator the fitted model."""
    estimator.classes_ = record.classes("classes")
    estimator.folding_point_ = record.array("point", columns)
    estimator.axes_ = record.array("axes", columns, columns)
    estimator.folding_vectors_ = record.array("vectors", 2 * columns, columns)
    estimator.energy_ = record.array("energy", None)
    estimator.objective_ = record.array("objective", len(estimator.energy_))
    estimator.exact_, estimator.converged_ = record.switch("exact"), record.switch("converged")
    estimator.n_iter_ = len(estimator.energy_) - 1
