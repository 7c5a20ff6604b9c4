"""What `SFA` needs to go on training, to and from plain data."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from sfa_tk.core.engine.moments import Moments, Sums
from sfa_tk.core.engine.monomials import expanded_dim
from sfa_tk.core.engine.outliers import Outlier
from sfa_tk.core.engine.stream import Stream
from sfa_tk.core.engine.timeline import Usage
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.source import Source, joined
from sfa_tk.core.series.train import Measured, Series
from sfa_tk.estimators.saving.feature_maps import MAX_DEGREE
from sfa_tk.estimators.saving.sfa import loaded_timeline, stored_timeline
from sfa_tk.estimators.sfa import SFA
from sfa_tk.files.records import Record

# What may be known of each row, and the kinds of dtype that it comes in.
_MARKS = {"times": "f", "groups": "fiubU", "weights": "f"}


def stored(estimator: SFA) -> dict[str, Any]:
    """Return the settings, the sums, and the rows that have not been summed yet."""
    series: Series | None = vars(estimator).get("_series")
    if series is None or series.is_closed:
        raise ValueError(
            "partial_fit could not continue this model, since it was loaded without its sums or "
            "its fit dropped components. Leave out resumable, or train with partial_fit throughout"
        )
    measured, waiting = series.stream.measured, series.stream.waiting
    return {
        **stored_timeline((measured or series).timeline),
        "degree": series.degree,
        "outputs": series.n_components,
        "principal_components": series.n_pca,
        "shrinkage": series.shrinkage,
        "precision": np.broadcast_to(series.eps, estimator.n_features_in_),
        "summed": measured and _stored_measured(measured),
        "waiting": _stored_rows(joined(waiting).copied()) if waiting else None,
    }


def restore(estimator: SFA, record: Record, columns: int) -> None:
    """Let a new estimator go on training."""
    timeline = loaded_timeline(record)
    series = Series(
        timeline._replace(interval=None),
        record.count("degree", 1, MAX_DEGREE),
        record.optional(record.count, "outputs"),
        record.optional(record.count, "principal_components", 1, columns * (timeline.delays + 1)),
        record.optional(record.number, "shrinkage"),
        record.array("precision", columns),
    )
    summed, waiting = (record.optional(record.record, key) for key in ("summed", "waiting"))
    record.require(summed or waiting, "waiting", "hold rows if none have been summed")
    stream = Stream(
        summed and _loaded_measured(summed, series._replace(timeline=timeline), columns)
    )
    if waiting:
        stream = stream.holding(_loaded_rows(waiting, columns))
    estimator._series = series._replace(stream=stream)


def _stored_measured(measured: Measured) -> dict[str, Any]:
    basis, usage = measured.basis, measured.usage
    return {
        "inputs": _stored_sums(measured.inputs, with_steps=basis is None),
        "monomials": basis and {**_stored_basis(basis), **_stored_sums(measured.sums, True)},
        "rows_given": usage.given,
        "rows_used": usage.rows,
        "pairs_used": usage.pairs,
        "rows_late": usage.late,
        "missing": usage.missing,
        "last_rows": _stored_rows(measured.tail.copied()),
    }


def _loaded_measured(record: Record, series: Series, columns: int) -> Measured:
    width, linear = columns * (series.timeline.delays + 1), series.degree == 1
    inputs = sums = _loaded_sums(record.record("inputs"), width, with_steps=linear)
    basis = None
    record.require(linear == (record["monomials"] is None), "monomials", "suit the degree")
    if not linear:
        monomials = record.record("monomials")
        basis = _loaded_basis(monomials, width)
        sums = _loaded_sums(monomials, expanded_dim(width, series.degree), True)
    usage = Usage(
        record.count("rows_given"),
        record.count("rows_used"),
        record.count("pairs_used"),
        record.count("rows_late", 0),
        record.any_array("missing", "i", columns),
    )
    tail = _loaded_rows(record.record("last_rows"), columns)
    tail.context = np.ones(len(tail), dtype=bool)
    return Measured(inputs, basis, sums, usage, series.timeline, tail)


def _stored_basis(basis: Whitening) -> dict[str, Any]:
    return {
        "center": basis.mean,
        "deviations": basis.deviations,
        "projection": basis.W,
        "inverse": basis.DW,
        "variances": basis.variances,
        "errors": basis.errors,
    }


def _loaded_basis(record: Record, width: int) -> Whitening:
    return Whitening(
        record.array("center", width),
        record.array("deviations", width),
        record.array("projection", width, width),
        record.array("inverse", width, width),
        record.array("variances", width),
        record.array("errors", width),
    )


def _stored_sums(sums: Sums, with_steps: bool) -> dict[str, Any]:
    signal, outlier = sums.signal, sums.outlier
    return {
        "weight": signal.n,
        "mean": signal.mean,
        "scatter": signal.scatter,
        **({"steps": sums.edges} if with_steps else {}),
        "outlier": outlier and _stored_outlier(outlier),
    }


def _stored_outlier(cell: Outlier) -> dict[str, Any]:
    return {
        "distance": cell.distance,
        "value": cell.value,
        "place": cell.place,
        "column": cell.column,
    }


def _loaded_sums(record: Record, dim: int, with_steps: bool) -> Sums:
    mean, scatter = record.array("mean", dim), record.array("scatter", dim, dim)
    steps = record.array("steps", dim + 1, dim + 1) if with_steps else np.zeros((1, 1))
    outlier = None
    if cell := record.optional(record.record, "outlier"):
        outlier = Outlier(
            cell.number("distance"),
            cell.number("value", -math.inf),
            cell.text("place"),
            cell.count("column", 0),
        )
    return Sums(Moments(record.positive("weight"), mean, scatter), steps, outlier)


def _stored_rows(source: Source) -> dict[str, Any]:
    starts = np.zeros(len(source), dtype=bool)
    starts[list(source.starts)] = True
    return {"rows": source.x, "starts": starts, **{key: getattr(source, key) for key in _MARKS}}


def _loaded_rows(record: Record, columns: int) -> Source:
    rows = record.array("rows", None, columns, gaps=True)
    starts = np.flatnonzero(record.any_array("starts", "b", len(rows))).tolist()
    marks: dict[str, Any] = {
        key: record.any_array(key, kinds, len(rows))
        for key, kinds in _MARKS.items()
        if record[key] is not None
    }
    return Source(rows, "X", starts, **marks)
