"""The schema of `SFA`: what it needs to transform, and what it needs to go on training."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from sfa_tk.core.engine.moments import NO_SUMS, Moments, Sums
from sfa_tk.core.engine.monomials import expanded_dim
from sfa_tk.core.engine.stream import Stream
from sfa_tk.core.engine.timeline import Timeline, Usage
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.missing import Findings
from sfa_tk.core.inputs.source import Source, joined
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.series.train import Measured, Series, Summed
from sfa_tk.files import schema as s
from sfa_tk.files.estimators import MARKS, MISSING_MARKS, Kind, no_rows
from sfa_tk.files.feature_maps import DEGREE, FEATURE_MAP

_TIMELINE = s.Table(
    s.Entry("lag", s.Count()),
    s.Entry("delays", s.Count(0)),
    s.Entry("delay_step", s.Count()),
    s.Entry("time_step", s.Nullable(s.Number(-math.inf)), "interval"),
    s.Entry("rows_per_tick", s.Number(1), since=3, older=1.0),
    s.Size("width", lambda known: known["columns"] * (known["delays"] + 1)),
    build=Timeline,
)

_MODEL = s.Table(
    s.Part("_timeline", _TIMELINE),
    s.Entry("deltas", s.Floats("outputs"), "delta_values_"),
    s.Entry("map", FEATURE_MAP, "_model"),
    s.Entry("covariances", s.Floats("columns", "outputs"), "_mixing"),
    s.Entry("correlations", s.Floats("outputs", "columns"), "correlations_"),
    s.Entry("shrinkage", s.Number(), "shrinkage_"),
    s.Entry("rows_used", s.Count(), "n_samples_used_"),
    s.Entry("pairs_used", s.Count(), "n_pairs_used_"),
    s.Entry("missing", s.Values("columns", kinds="i"), "n_missing_"),
    MISSING_MARKS,
)


def _complete(estimator: Any) -> None:
    estimator._set_model(estimator._model)


def _row_fields(source: Source) -> s.Record:
    starts = np.zeros(len(source), dtype=bool)
    starts[list(source.starts)] = True
    return {**vars(source.copied()), "starts": starts}


def _source(starts: Array, **fields: Any) -> Source:
    return Source(name="X", starts=np.flatnonzero(starts).tolist(), **fields)


_ROWS = s.Table(
    s.Entry("rows", s.Floats("n_rows", "columns", gaps=True), "x"),
    s.Entry("starts", s.Values("n_rows", kinds="b")),
    s.Entry("times", s.Nullable(s.Values("n_rows", kinds="f"))),
    s.Entry("groups", s.Nullable(s.Values("n_rows"))),
    s.Entry("weights", s.Nullable(s.Values("n_rows", kinds="f"))),
    split=_row_fields,
    build=_source,
)

_MOMENTS = s.Table(
    s.Entry("weight", s.Number(positive=True), "n"),
    s.Entry("mean", s.Floats("dim")),
    s.Entry("scatter", s.Floats("dim", "dim")),
    build=Moments,
)

_SUMS = s.Table(
    s.Part("signal", _MOMENTS),
    s.Size("dim_and_1", lambda known: known["dim"] + 1),
    s.Entry("steps", s.Floats("dim_and_1", "dim_and_1"), "edges"),
    build=Sums,
)

_SUMS_WITHOUT_STEPS = s.Table(
    s.Part("signal", _MOMENTS), build=lambda signal: Sums(signal, NO_SUMS.edges)
)

_BASIS = s.Table(
    s.Entry("center", s.Floats("width"), "mean"),
    s.Entry("deviations", s.Floats("width")),
    s.Entry("projection", s.Floats("width", "width"), "W"),
    s.Entry("inverse", s.Floats("width", "width"), "DW"),
    s.Entry("variances", s.Floats("width")),
    s.Entry("errors", s.Floats("width")),
    build=Whitening,
)

_MONOMIALS = s.Table(
    s.Part("basis", _BASIS),
    s.Size("dim", lambda known: expanded_dim(known["width"], known["degree"])),
    s.Part("monomials", _SUMS),
)

_USAGE = s.Table(
    s.Entry("rows_given", s.Count(), "given"),
    s.Entry("rows_used", s.Count(), "rows"),
    s.Entry("pairs_used", s.Count(), "pairs"),
    s.Entry("rows_late", s.Count(0), "late"),
    s.Entry("missing", s.Values("columns", kinds="i")),
    build=Usage,
)


def _one_timeline(known: s.Known) -> Timeline:
    return Timeline(*(known[key] for key in ("lag", "delays", "delay_step", "time_step")))


def _measured(tail: Source, expanded: s.Record | None = None, **fields: Any) -> Measured:
    tail.context = np.ones(len(tail), dtype=bool)
    return Measured(tail=tail, **fields, **(expanded or {}))


_MEASURED = s.Table(
    # Format 2 has sums for one interval only, which stands among the settings.
    s.Entry("clock", _TIMELINE, "timeline", since=3, older=_one_timeline),
    s.Size("dim", "width"),
    s.When(lambda known: known["degree"] == 1, s.Entry("inputs", _SUMS)),
    s.When(
        lambda known: known["degree"] > 1,
        s.Entry("inputs", _SUMS_WITHOUT_STEPS),
        s.Entry("monomials", _MONOMIALS, "expanded"),
    ),
    s.Part("usage", _USAGE),
    s.Entry("last_rows", _ROWS, "tail"),
    split=lambda measured: {**measured._asdict(), "expanded": measured},
    build=_measured,
)


def _summed(first: Measured, others: list[Measured], marks: Array, sample: Array) -> Summed:
    return Summed([first, *others], Findings(marks), sample)


def _summed_fields(summed: Summed) -> s.Record:
    (first, *others), found, sample = summed
    return {"first": first, "others": others, "marks": found.marks, "sample": sample}


_SUMMED = s.Table(
    s.Part("first", _MEASURED),
    s.Entry("other_steps", s.ListOf(_MEASURED, least=0), "others", since=3, older=()),
    s.Entry("marks", MARKS, since=3, older=no_rows),
    s.Entry(
        "sample", s.Floats("n_sample", "columns", gaps=True, empty=True), since=3, older=no_rows
    ),
    split=_summed_fields,
    build=_summed,
)


def _training_fields(estimator: Any) -> s.Record:
    series: Series | None = vars(estimator).get("_series")
    if series is None or series.is_closed:
        raise ValueError(
            "partial_fit could not continue this model, since it was loaded without its sums or "
            "its fit dropped components. Leave out resumable, or train with partial_fit throughout"
        )
    measured, waiting = series.stream.measured, series.stream.waiting
    return {
        **series._asdict(),
        "eps": np.broadcast_to(series.eps, estimator.n_features_in_),
        "summed": measured,
        "waiting": joined(waiting) if waiting else None,
    }


def _training_attributes(
    timeline: Timeline, summed: Summed | None, waiting: Source | None, **settings: Any
) -> s.Record:
    stream = Stream(summed).holding(waiting) if waiting else Stream(summed)
    return {"_series": Series(timeline._replace(interval=None), stream=stream, **settings)}


_TRAINING = s.Table(
    s.Part("timeline", _TIMELINE),
    s.Entry("degree", DEGREE),
    s.Entry("outputs", s.Nullable(s.Count()), "n_components"),
    s.Entry("principal_components", s.Nullable(s.Count(1, "width")), "n_pca"),
    s.Entry("shrinkage", s.Nullable(s.Number())),
    s.Entry(
        "given_marks", s.Nullable(s.Floats("n_given", "columns", empty=True)), "marks", since=3
    ),
    s.Entry("precision", s.Floats("columns"), "eps"),
    s.Entry("summed", s.Nullable(_SUMMED)),
    s.Entry("waiting", s.Nullable(_ROWS)),
    s.Require(
        "waiting",
        "hold rows if none have been summed",
        lambda known: known["summed"] or known["waiting"],
    ),
    split=_training_fields,
    build=_training_attributes,
)

SLOW_FEATURES = Kind(
    "slow features", _MODEL, _complete, _TRAINING, lambda sfa: hasattr(sfa, "components_")
)
