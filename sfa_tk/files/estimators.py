"""What the files of all estimators share, and the smallest kind, which is `SpaceFolding`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.files import schema as s

FORMAT = "sfa_tk estimator"


class _Options(s.Type):
    """A dict from names to numbers, strings, lists and dicts. Errors call its keys `noun`."""

    def __init__(self, noun: str) -> None:
        self.noun = noun

    def stored(self, value: Any, known: s.Known) -> s.Record:
        """Return the dict in JSON's terms."""
        named = isinstance(value, Mapping) and all(isinstance(key, str) for key in value)
        s.require(named, f"the {self.noun}s", "be a dict whose keys are strings")
        return {key: _plain(entry, f"the {self.noun} {key}") for key, entry in value.items()}

    def loaded(self, value: Any, path: str, known: s.Known) -> s.Record:
        """Undo `stored`."""
        s.require(isinstance(value, dict), path, "hold named entries")
        return {key: _from_plain(entry) for key, entry in value.items()}


def _plain(value: Any, name: str) -> Any:
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind in "fiubUO":
        value = value.tolist()
    if isinstance(value, Mapping):  # JSON's keys are strings, but class weights have any labels.
        return {"pairs": _plain([*value.items()], name)}
    if isinstance(value, (list, tuple)):
        return [_plain(entry, name) for entry in value]
    if value is None or isinstance(value, (str, int, float)):
        return value
    raise ValueError(
        f"{name} holds {type(value).__name__}, but model files hold only numbers, strings, lists "
        "and dicts. Give it such a value"
    )


def _from_plain(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(_from_plain(value["pairs"]))
    return [*map(_from_plain, value)] if isinstance(value, list) else value


def _column_fields(estimator: Any) -> s.Record:
    strings = hasattr(estimator, "feature_names_in_")
    names = estimator.feature_names_in_ if strings else getattr(estimator, "_column_names", None)
    return {"count": estimator.n_features_in_, "names": names, "strings": strings}


def _column_attributes(count: int, names: list[str] | None, strings: bool) -> s.Record:
    public = {"feature_names_in_": np.array(names, dtype=object)} if names and strings else {}
    return {"n_features_in_": count, "_column_names": names, **public}


_COLUMNS = s.Table(
    s.Entry("columns", s.Count(), "count"),
    s.Entry("column_names", s.Nullable(s.ListOf(s.Text(), "columns")), "names"),
    s.Entry("names_are_strings", s.Switch(), "strings"),
    split=_column_fields,
    build=_column_attributes,
)

HEADER = s.Table(
    s.Entry("format", s.Text(FORMAT)),
    s.Entry("format_version", s.Version()),
    s.Entry("kind", s.Text()),
    s.Entry("parameters", _Options("parameter")),
    s.Entry("output", s.Nullable(s.Text("default", "pandas", "polars"))),
    s.Entry("notes", _Options("note"), since=3, older=lambda known: {}),
)


def no_rows(known: s.Known) -> Array:
    """Return a table without rows, which older files get in place of one that they lack."""
    return np.zeros((0, known["columns"]))


MARKS = s.Floats("n_marks", "columns", gaps=True, empty=True)
MISSING_MARKS = s.Entry("marks", MARKS, "missing_marks_", since=3, older=no_rows)


class Kind(NamedTuple):
    """The schema of one estimator. Each table reads its attributes, and builds a dict of them."""

    name: str
    model: s.Table
    """What the estimator needs to answer."""
    complete: Callable[[Any], None] = lambda estimator: None
    """Gives a loaded estimator the attributes that follow from those in `model`."""
    training: s.Table | None = None
    """What ``resumable=True`` adds."""
    is_solved: Callable[[Any], bool] = lambda estimator: True
    """Whether there is a model yet. If not, a resumable file holds only the training."""

    def file(self) -> s.Table:
        """Return the table of the whole file."""
        training = [s.Entry("training", s.Nullable(self.training))] if self.training else []
        return s.Table(
            *HEADER.rows,
            s.Part("inputs", _COLUMNS),
            s.Entry("model", s.Nullable(self.model)),
            *training,
            s.Require(
                "model", "not be null", lambda known: known["model"] or known.get("training")
            ),
        )


_FOLDING = s.Table(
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


def _complete_folding(estimator: Any) -> None:
    estimator.n_iter_ = len(estimator.energy_) - 1


SPACE_FOLDING = Kind("space folding", _FOLDING, _complete_folding)
