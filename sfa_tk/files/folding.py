"""The schema of `SpaceFolding`."""

from __future__ import annotations

from typing import Any

from sfa_tk.files import schema as s
from sfa_tk.files.estimators import Kind

_MODEL = s.Table(
    s.Entry("classes", s.Classes("n_classes"), "classes_"),
    s.Entry(
        "fold_at",
        s.Text("mean", "origin", "class"),
        "fold_at_",
        since=3,
        older=lambda known: known["parameters"]["fold_at"].lower(),
    ),
    s.Entry("point", s.Floats("columns"), "folding_point_"),
    s.Entry("axes", s.Floats("columns", "columns"), "axes_"),
    s.Entry("vectors", s.Floats("2 * columns", "columns"), "folding_vectors_"),
    s.Entry("energy", s.Floats("iterates"), "energy_"),
    s.Entry("objective", s.Floats("iterates"), "objective_"),
    s.Entry("exact", s.Switch(), "exact_"),
    s.Entry("converged", s.Switch(), "converged_"),
)


def _complete(estimator: Any) -> None:
    estimator.n_iter_ = len(estimator.energy_) - 1


SPACE_FOLDING = Kind("space folding", _MODEL, _complete)
