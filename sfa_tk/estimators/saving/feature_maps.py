"""Feature maps and their function spaces, to and from plain data."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.targets.kernels import Kernel, Landmarks
from sfa_tk.core.targets.scalings import Scaling
from sfa_tk.files.records import Record

# Far beyond any degree that can be fitted, but low enough for a wrong one to be refused at once.
MAX_DEGREE = 1000


def stored_map(feature_map: FeatureMap) -> dict[str, Any]:
    """Return the entries of a feature map."""
    space, mean, weights = feature_map
    return {**_stored_space(space), "mean": mean, "weights": weights}


def _stored_space(space: Space) -> dict[str, Any]:
    if isinstance(space, Polynomial):
        return {
            "features": "monomials",
            "center": space.mean,
            "projection": space.W,
            "degree": space.degree,
        }
    if isinstance(space, Landmarks):
        scaling = space.kernel.scaling
        return {
            "features": "kernel",
            "scaling": scaling.name,
            "center": scaling.mean,
            "knees": scaling.knees,
            "projection": scaling.W,
            "length": scaling.length,
            "degree": space.kernel.degree,
            "gamma": space.kernel.gamma,
            "points": space.points,
        }
    assert type(space) is Space, "A user's function is not data."
    return {"features": "columns"}


def loaded_map(record: Record, columns: int, outputs: int | None = None) -> FeatureMap:
    """Return the feature map from `columns` inputs to `outputs` outputs."""
    features = record.choice("features", ("columns", "monomials", "kernel"))
    space: Space
    if features == "columns":
        space = Space(record.array("mean", columns))
    elif features == "monomials":
        W = record.array("projection", None, columns)
        space = Polynomial(
            record.array("center", columns), W, record.count("degree", 1, MAX_DEGREE)
        )
    else:
        kernel = _loaded_kernel(record, columns)
        points = record.array("points", None, len(kernel.scaling.W))
        space = Landmarks(kernel, points, record.array("mean", len(points)))
    mean = record.array("mean", space.dim)
    return FeatureMap(space, mean, record.array("weights", outputs, space.dim))


def _loaded_kernel(record: Record, columns: int) -> Kernel:
    shape = (columns,) if np.ndim(record["projection"]) == 1 else (None, columns)
    knees = record.optional(record.any_array, "knees", "f", columns)
    record.require(knees is None or (knees > 0).all(), "knees", "be above 0")
    scaling = Scaling(
        record.text("scaling"),
        record.array("center", columns),
        record.array("projection", *shape),
        record.positive("length"),
        knees,
    )
    degree = record.optional(record.count, "degree", 1, MAX_DEGREE)
    gamma = record.optional(record.positive, "gamma")
    record.require((degree is None) != (gamma is None), "gamma", "be null if there is a degree")
    return Kernel(scaling, degree, gamma)
