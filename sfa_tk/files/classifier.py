"""The schema of `SFAClassifier`, and the rows that `RecordingClassifier` shares with it."""

from __future__ import annotations

from typing import Any

from sfa_tk.core.targets.classifier import Classifier, Rule
from sfa_tk.core.targets.train import Choice
from sfa_tk.files import schema as s
from sfa_tk.files.estimators import Kind
from sfa_tk.files.feature_maps import FEATURE_MAP

_RULE = s.Table(
    s.Entry("slopes", s.Floats("outputs", "outputs")),
    s.Entry("offsets", s.Floats("outputs")),
    s.Entry("base", s.Floats("outputs")),
    s.Entry("gain", s.Number()),
    s.Entry("knee", s.Number()),
    build=Rule,
)

_CHOICE = s.Table(
    s.Entry("scaling", s.Text()),
    s.Entry("degree", s.Nullable(s.Count())),
    s.Entry("gamma", s.Nullable(s.Number())),
    s.Entry("shrinkage", s.Number()),
    s.Entry("weight", s.Number()),
    build=Choice,
)


def classifier_rows(feature_map: s.Table) -> list[s.Row]:
    """Return the rows of a classifier whose maps have the given table, and one output a class."""
    classifier = s.Table(
        s.Entry("maps", s.ListOf(feature_map), "terms"),
        s.Entry("directions", s.Floats("slow_features", "outputs")),
        s.Part("rule", _RULE),
        build=Classifier,
    )
    return [
        s.Entry("classes", s.Classes("outputs"), "classes_"),
        # Classes that cannot be told apart have no slow features at all.
        s.Entry("deltas", s.Floats("slow_features", empty=True), "delta_values_"),
        s.Part("_model", classifier),
    ]


def complete_classifier(estimator: Any) -> None:
    """Give a loaded classifier the attributes that follow from `classifier_rows`."""
    estimator.n_components_ = estimator._n_features_out = len(estimator.delta_values_)


_MODEL = s.Table(
    s.Size("width", "columns"),
    *classifier_rows(FEATURE_MAP),
    s.Entry("choices", s.ListOf(_CHOICE), "choices_"),
)

CLASSIFIER = Kind("classifier", _MODEL, complete_classifier)
