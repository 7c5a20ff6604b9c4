"""Labelled training data, checked once: by themselves, against `opts` and against test labels."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.labels import Labels, as_labels, encode, require_classes, require_same_kind
from sfa_tk.core.inputs.tables import NotANumber, as_table, require_finite
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.handle import named_columns
from sfa_tk.matlab.options import Opts


class TrainingSet(NamedTuple):
    """The rows and their labels."""

    x: Table
    labels: Labels

    @property
    def realclass(self) -> Array:
        """One label per row."""
        return self.labels.classes[self.labels.codes]

    def as_arrays(self, order: slice | Array = slice(None)) -> tuple[Array, Array]:
        """Return labels and rows that share no memory with the caller's."""
        require_finite(self.x, "x")
        return self.realclass[order], np.array(self.x[order], dtype=np.float64)


def training_set(x: Any, realclass: Any) -> TrainingSet:
    """Check the shapes of the data and of the labels."""
    table = as_table(x, "x")
    return TrainingSet(table, encode(as_labels(realclass, "realclass", len(table))))


@contextmanager
def numbers_only() -> Iterator[None]:
    """Add to an error about text or NaN in the rows that there is a classifier which takes them."""
    try:
        yield
    except NotANumber as error:
        remedy = "Or use sfa_tk.estimators.SFAClassifier, which takes categories and missing cells."
        error.args = (f"{error} {remedy}",)
        raise


def column_names(x: Any, data: TrainingSet, opts: Opts) -> dict[str, list[str]]:
    """Return the field that names the columns: after a data frame, else after ``var_names``."""
    given = [] if is_nothing(opts.var_names) else [*map(str, opts.var_names)]
    # Other names belong to the table as it was before the user selected or added columns.
    fitting = len(set(given)) == len(given) == data.x.shape[1]
    return named_columns(x) or ({"var_names": given} if fitting else {})


def require_described(data: TrainingSet, opts: Opts, test_labels: Array | None = None) -> None:
    """Insist on usable classes, and on data that fit ``idim``, ``nclass`` and ``classes``.

    Listed classes may be missing from the training rows, since the test set may hold them.
    """
    require_classes(data.labels, "realclass")
    remedy = "Correct it, or set it to None to take it from the data."
    columns, present = data.x.shape[1], data.labels.classes
    if not is_nothing(opts.idim) and as_count(opts.idim, "opts.idim") != columns:
        raise ValueError(f"opts.idim is {opts.idim}, but x has {columns} columns. {remedy}")
    seen = present if test_labels is None else np.union1d(present, test_labels)
    counts = {len(present), len(seen)}
    if not is_nothing(opts.classes):
        listed = as_labels(opts.classes, "opts.classes")
        require_same_kind(listed, "opts.classes", present, "realclass")
        known = test_labels is None or np.isin(listed, seen).all()
        if not (known and np.isin(present, listed).all()):
            raise ValueError(
                f"opts.classes is {listed.tolist()}, but the data hold {seen.tolist()}. {remedy}"
            )
        counts = {len(listed)}
    if not is_nothing(opts.nclass) and as_count(opts.nclass, "opts.nclass") not in counts:
        raise ValueError(f"opts.nclass is {opts.nclass}, not {max(counts)} classes. {remedy}")


def checked_test_labels(realc_tst: Any, rows: int, classes: Array) -> Array | None:
    """Check the test labels, which may be absent, and may hold classes that training did not."""
    if is_nothing(realc_tst):
        return None
    labels = as_labels(realc_tst, "realc_tst", rows)
    require_same_kind(labels, "realc_tst", classes, "the training set")
    if not np.isin(classes, labels).any():
        raise ValueError(
            f"realc_tst holds labels such as {labels[0].item()!r}, and none of the training "
            f"classes, such as {classes[0].item()!r}, so every prediction would count as an "
            "error. Write the labels of both sets alike, or pass None for realc_tst."
        )
    return labels
