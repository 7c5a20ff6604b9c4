"""The schema of `SFAClassifier`, and the rows that other fits to targets share with it."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.core.targets.encoding import Encoding
from sfa_tk.core.targets.readout import Classifier, Rule
from sfa_tk.core.targets.train import KernelChoice
from sfa_tk.files import schema as s
from sfa_tk.files.estimators import MARKS, Kind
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
    build=KernelChoice,
)
CHOICES = s.ListOf(_CHOICE)

_ENCODING = s.Table(
    s.Entry("marks", MARKS),
    s.Entry("fills", s.Floats("columns", gaps=True)),
    s.Entry("indicators", s.Floats("indicator_count", 3, gaps=True, empty=True)),
    s.Require(
        "indicators",
        "begin with the position of a column",
        lambda known: np.isin(known["indicators"][:, 0], range(known["columns"])).all(),
    ),
    build=Encoding,
)


class _Categories(s.Type):
    """A list of texts for each column of categories, and null for each other column."""

    def stored(self, value: Any, known: s.Known) -> list[Any]:
        return [value.get(j) for j in range(known["columns"])]

    def loaded(self, value: Any, path: str, known: s.Known) -> dict[int, list[str]]:
        lists = s.ListOf(s.Nullable(s.ListOf(s.Text(), least=0)), "columns")
        return {j: own for j, own in enumerate(lists.loaded(value, path, known)) if own is not None}


ENCODING_ROWS: list[s.Row] = [
    s.Entry("categories", _Categories(), "categories_", since=3, older=lambda known: {}),
    s.Entry("encoding", s.Nullable(_ENCODING), "_encoding", since=3),
    s.Size(
        "width", lambda known: known["encoding"].width if known["encoding"] else known["columns"]
    ),
]


def complete_encoding(estimator: Any) -> None:
    """Give a loaded estimator the attributes that follow from `ENCODING_ROWS`."""
    encoding, columns = estimator._encoding, estimator.n_features_in_
    estimator.missing_marks_ = encoding.marks if encoding else np.zeros((0, columns))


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
    *ENCODING_ROWS,
    *classifier_rows(FEATURE_MAP),
    s.Entry("choices", CHOICES, "choices_"),
    s.Entry(
        "left_out_error", s.Nullable(s.Number(), np.nan), "left_out_error_", since=3, older=np.nan
    ),
)


def _complete(estimator: Any) -> None:
    complete_encoding(estimator)
    complete_classifier(estimator)


CLASSIFIER = Kind("classifier", _MODEL, _complete)
