"""What `SFAClassifier` and `SFARegressor` share: their parameters, and tables as they come."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any, ClassVar

import numpy as np

from sfa_tk.core.engine.monomials import MAX_EXPANDED_DIM
from sfa_tk.core.inputs import categories
from sfa_tk.core.inputs.checks import as_count, as_switch
from sfa_tk.core.inputs.frames import column_names, column_order
from sfa_tk.core.inputs.labels import as_labels, encode
from sfa_tk.core.inputs.missing import described, gap_warning, given_marks
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, Mapped, Table
from sfa_tk.core.runtime.extras import require
from sfa_tk.core.targets.encoding import Encoding, learn_encoding
from sfa_tk.core.targets.sample import Examples, one_class, rows_together
from sfa_tk.core.targets.train import Settings, as_shrinkage
from sfa_tk.estimators.base import BaseEstimator
from sfa_tk.estimators.dask_source import applied, source_of
from sfa_tk.estimators.validation import fitted_names, is_dask

# Far higher powers of an outlier would overflow.
_MAX_DEGREE = 20
_NUMBER = re.compile(r"\s*[-+]?[\d.,]+\s*")


class TableEstimator(BaseEstimator):
    """A fit to targets on a table that may have categories and gaps."""

    categories_: dict[int, list[str]]
    missing_marks_: Array
    _encoding: Encoding | None
    """None in a model from before there were encodings, which takes no NaN."""

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        degree: int | str = "auto",
        *,
        n_pca: int | None = None,
        shrinkage: float | str = "auto",
        missing_values: Any = "auto",
        max_xp_dim: int = MAX_EXPANDED_DIM,
        verbose: bool = False,
    ) -> None:
        self.degree = degree
        self.n_pca = n_pca
        self.shrinkage = shrinkage
        self.missing_values = missing_values
        self.max_xp_dim = max_xp_dim
        self.verbose = verbose

    def _source(self, X: Any) -> Source:
        """Learn the columns and their categories, and return the rows with those numbered."""
        counts, names = _category_counts(X), column_names(X)
        self.categories_ = {j: categories.kept_categories(own) for j, own in counts.items()}
        for j, own in counts.items():
            if _are_measurements(own) and j not in categories.declared_columns(X):
                warnings.warn(
                    f"Column {repr(names[j]) if names else j + 1} of X holds numbers as text, or "
                    "beside text, so it counts as categories. If they are measurements, convert "
                    "them, with NaN for those that are missing.",
                    stacklevel=3,
                )
        verbose = as_switch(self.verbose, "verbose")
        return source_of(self, _numbered(self.categories_, X), reset=True, verbose=verbose)

    def _prepared(self, examples: Examples) -> tuple[Examples, Settings]:
        """Learn the encoding, and return the encoded rows with the checked parameters."""
        degree = None
        if str(self.degree).lower() != "auto":
            degree = as_count(self.degree, "degree, unless 'auto',", 1, _MAX_DEGREE)
        shrinkage = as_shrinkage(self.shrinkage, "shrinkage")
        limit, source = as_count(self.max_xp_dim, "max_xp_dim"), examples.source
        # Rows without weight may hold anything, so they have no say in the encoding.
        counted, weights = replace(source, codes=None), examples.weights
        if weights is not None and not weights.all():
            counted = counted.reordered(np.flatnonzero(weights))
        marks = given_marks(self.missing_values, source.columns)
        encoding, (marks, cells, spikes) = learn_encoding(counted, self.categories_, marks)
        self._encoding, self.missing_marks_ = encoding, marks
        if not encoding.width:
            raise ValueError(
                "Every column of X has a different text in nearly every row, or no values, so "
                "there is nothing to learn. Pass columns of numbers, or of categories that repeat."
            )
        n_pca = None if self.n_pca is None else as_count(self.n_pca, "n_pca", 1, encoding.width)
        if cells:
            warnings.warn(gap_warning(cells, fitted_names(self)), stacklevel=3)
        if spikes and (degree or n_pca):
            examples, spikes = examples.without_rows_of(spikes)
            if spikes:
                warnings.warn(
                    f"The fit leaves out the rows with {described(spikes, fitted_names(self))}, "
                    "which would outweigh all others. Correct these values, or leave degree and "
                    "n_pca at their defaults, which draw long tails in.",
                    stacklevel=3,
                )
        examples = examples._replace(
            source=_encoded(encoding, examples.source), indicators=len(encoding.indicators)
        )
        return examples, Settings(degree, n_pca, shrinkage, limit, source.verbose, bool(spikes))

    def _applied(self, function: Callable[[Table, str], Array], X: Any, like: Array) -> Any:
        """Return the function of the encoded rows, lazily for Dask. `like` is an empty result."""
        if self.categories_:
            known, given = fitted_names(self), column_names(X)
            order = column_order(given, known, "X") if known and given else None
            X = _numbered({order[j] if order else j: c for j, c in self.categories_.items()}, X)
        if self._encoding:
            function = partial(self._encoding.apply, function)
        return applied(self, X, function, lambda: like)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def copy_groups(X: Any, y: Any = None) -> Array | None:
    """Find the rows that a cross-validation must keep together: equal rows and near copies.

    Parameters
    ----------
    X : array_like or data frame of shape (n_samples, n_features)
        As `SFAClassifier` takes it.
    y : array_like of shape (n_samples,), optional
        Class labels. Near copies are then sought only within each class.

    Returns
    -------
    ndarray of shape (n_samples,), or None
        A number for each row's group. None if every row stands alone, or if the columns have
        so few combinations that new rows will repeat old ones too.
    """
    reader = TableEstimator(missing_values=None)
    source = reader._source(X)
    labels = one_class(len(source)) if y is None else encode(as_labels(y, "y", len(source)))
    return rows_together(reader._prepared(Examples(replace(source, codes=labels.codes), labels))[0])


def _are_measurements(counts: Counter[str]) -> bool:
    """Tell whether a column has many categories, and most of them are numbers."""
    numbers = sum(1 for text in counts if _NUMBER.fullmatch(text))
    return numbers > max(categories.FEW_CATEGORIES, len(counts) / 2)


def _category_counts(X: Any) -> categories.Counts:
    if not is_dask(X):
        return categories.category_counts(X)
    # The types tell whether a pass is needed.
    is_frame = hasattr(type(X), "iloc")
    kinds = {dtype.kind for dtype in (X.dtypes if is_frame and X.ndim == 2 else [X.dtype])}
    if X.ndim != 2 or kinds.isdisjoint("OSUT") or not hasattr(type(X), "to_delayed"):
        return {}
    dask = require("dask", "A Dask array", "dask")
    blocks = X.to_delayed() if is_frame else X.rechunk({1: -1}).to_delayed().ravel()
    counts = dask.compute(*map(dask.delayed(categories.category_counts), blocks))
    return reduce(categories.merged_counts, counts)


def _numbered(known: categories.Categories, X: Any) -> Any:
    if not known:
        return X
    number = partial(categories.numbered, known)
    if not is_dask(X):
        return number(X)
    if hasattr(type(X), "iloc"):
        return X.map_partitions(number, meta=dict.fromkeys(X.columns, float)).clear_divisions()
    return X.rechunk({1: -1}).map_blocks(number, meta=np.empty((0, 0)), dtype=np.float64)


def _encoded(encoding: Encoding, source: Source) -> Source:
    """Return the source with its rows encoded when they are read."""
    if encoding.only_fills:
        return source
    x: Any = Mapped(source.x, encoding.encoded, encoding.width)
    if is_dask(source.x):
        # Converting first turns masks into NaN.
        rows, chunks = source.mapped(np.asarray), (source.x.chunks[0], encoding.width)
        x = rows.map_blocks(encoding.encoded, chunks=chunks, meta=np.empty((0, 0)))
    return replace(source, x=x, original_eps=float(np.max(source.eps)))
