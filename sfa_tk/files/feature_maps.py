"""The schema of a feature map from ``width`` columns to ``outputs`` outputs."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.monomials import expanded_dim
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.targets.kernels import Kernel, Landmarks
from sfa_tk.core.targets.scalings import Scaling
from sfa_tk.files import schema as s

# The limit is far beyond any degree that can be fitted, but refuses a wrong one at once.
DEGREE = s.Count(1, 1000)


class _Projection(s.Type):
    """A matrix with a column for each input, or the diagonal of a square one."""

    def loaded(self, value: Any, path: str, known: s.Known) -> Array:
        rows = () if np.ndim(value) == 1 else ("components",)
        return s.Floats(*rows, "width").loaded(value, path, known)


_POLYNOMIAL = s.Table(
    s.Entry("center", s.Floats("width"), "mean"),
    s.Entry("projection", s.Floats("components", "width"), "W"),
    s.Entry("degree", DEGREE),
    s.Size("dim", lambda known: expanded_dim(known["components"], known["degree"])),
    build=Polynomial,
)

_SCALING = s.Table(
    s.Entry("scaling", s.Text(), "name"),
    s.Entry("center", s.Floats("width"), "mean"),
    s.Entry("knees", s.Nullable(s.Values("width", kinds="f"))),  # They may be infinite.
    s.Require(
        "knees", "be above 0", lambda known: known["knees"] is None or known["knees"].min() > 0
    ),
    s.Entry("projection", _Projection(), "W"),
    s.Size("components", lambda known: len(known["projection"])),
    s.Entry("length", s.Number(positive=True)),
    build=Scaling,
)

_KERNEL = s.Table(
    s.Part("scaling", _SCALING),
    s.Entry("degree", s.Nullable(DEGREE)),
    s.Entry("gamma", s.Nullable(s.Number(positive=True))),
    s.Entry("trend", s.Number(), since=3, older=0.0),
    s.Require(
        "gamma",
        "be null if there is a degree, and only then",
        lambda known: (known["degree"] is None) != (known["gamma"] is None),
    ),
    build=Kernel,
)

_FEATURES = {Space: "columns", Polynomial: "monomials", Landmarks: "kernel"}


def _fields(feature_map: FeatureMap) -> s.Record:
    space = feature_map.space
    return {**vars(space), **feature_map._asdict(), "features": _FEATURES[type(space)]}


def _feature_map(features: str, mean: Array, weights: Array, **parts: Any) -> FeatureMap:
    if features == "monomials":
        return FeatureMap(parts["space"], mean, weights)
    space = Landmarks(**parts, shift=mean) if features == "kernel" else Space(mean)
    return FeatureMap(space, mean, weights)


FEATURE_MAP = s.Table(
    s.Entry("features", s.Text(*_FEATURES.values())),
    s.When(lambda known: known["features"] == "columns", s.Size("dim", "width")),
    s.When(lambda known: known["features"] == "monomials", s.Part("space", _POLYNOMIAL)),
    s.When(
        lambda known: known["features"] == "kernel",
        s.Part("kernel", _KERNEL),
        s.Entry("points", s.Floats("dim", "components")),
    ),
    s.Entry("mean", s.Floats("dim")),
    s.Entry("weights", s.Floats("outputs", "dim")),
    split=_fields,
    build=_feature_map,
)
