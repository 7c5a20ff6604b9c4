"""The schema of `SFA`: what it needs to transform, and what it needs to go on training."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from sfa_tk.core.engine.moments import Moments, Sums
from sfa_tk.core.engine.monomials import expanded_dim
from sfa_tk.core.engine.outliers import Outlier
from sfa_tk.core.engine.stream import Stream
from sfa_tk.core.engine.timeline import Timeline, Usage
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.source import Source, joined
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.series.outputs import timescales
from sfa_tk.core.series.train import Measured, Series
from sfa_tk.files import schema as s
from sfa_tk.files.estimators import Kind
from sfa_tk.files.feature_maps import DEGREE, FEATURE_MAP

_TIMELINE = s.Table(
    s.Entry("lag", s.Count()),
    s.Entry("delays", s.Count(0)),
    s.Entry("delay_step", s.Count()),
    s.Entry("time_step", s.Nullable(s.Number(-math.inf)), "interval"),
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
)


def _complete(estimator: Any) -> None:
    timeline = estimator._timeline
    estimator._set_model(estimator._model)
    estimator.timescales_ = timescales(estimator.delta_values_, timeline.lag)
    estimator.time_step_ = timeline.interval and abs(timeline.interval)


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

_OUTLIER = s.Table(
    s.Entry("distance", s.Number()),
    s.Entry("value", s.Number(-math.inf)),
    s.Entry("place", s.Text()),
    s.Entry("column", s.Count(0)),
    build=Outlier,
)

_STEPS = (
    s.Size("dim_and_1", lambda known: known["dim"] + 1),
    s.Entry("steps", s.Floats("dim_and_1", "dim_and_1"), "edges"),
)


def _sums(signal: Moments, outlier: Outlier | None, edges: Array | None = None) -> Sums:
    return Sums(signal, np.zeros((1, 1)) if edges is None else edges, outlier)


_INPUT_SUMS = s.Table(
    s.Size("dim", "width"),
    s.Part("signal", _MOMENTS),
    s.When(lambda known: known["degree"] == 1, *_STEPS),
    s.Entry("outlier", s.Nullable(_OUTLIER)),
    build=_sums,
)

_MONOMIAL_SUMS = s.Table(
    s.Size("dim", lambda known: expanded_dim(known["width"], known["degree"])),
    s.Part("signal", _MOMENTS),
    *_STEPS,
    s.Entry("outlier", s.Nullable(_OUTLIER)),
    build=Sums,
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

_MONOMIALS = s.Table(s.Part("basis", _BASIS), s.Part("sums", _MONOMIAL_SUMS))

_USAGE = s.Table(
    s.Entry("rows_given", s.Count(), "given"),
    s.Entry("rows_used", s.Count(), "rows"),
    s.Entry("pairs_used", s.Count(), "pairs"),
    s.Entry("rows_late", s.Count(0), "late"),
    s.Entry("missing", s.Values("columns", kinds="i")),
    build=Usage,
)

_SUMMED = s.Table(
    s.Entry("inputs", _INPUT_SUMS),
    s.Entry("monomials", s.Nullable(_MONOMIALS)),
    s.Require(
        "monomials",
        "be null at degree 1, and only then",
        lambda known: (known["degree"] == 1) == (known["monomials"] is None),
    ),
    s.Part("usage", _USAGE),
    s.Entry("last_rows", _ROWS, "tail"),
    split=lambda measured: {**measured._asdict(), "monomials": measured.basis and measured},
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
        "timeline": (measured or series).timeline,
        "eps": np.broadcast_to(series.eps, estimator.n_features_in_),
        "summed": measured,
        "waiting": joined(waiting) if waiting else None,
    }


def _training_attributes(
    timeline: Timeline, summed: s.Record | None, waiting: Source | None, **settings: Any
) -> s.Record:
    stream = Stream(summed and _measured(timeline, **summed))
    stream = stream.holding(waiting) if waiting else stream
    return {"_series": Series(timeline._replace(interval=None), stream=stream, **settings)}


def _measured(
    timeline: Timeline, inputs: Sums, monomials: s.Record | None, usage: Usage, tail: Source
) -> Measured:
    tail.context = np.ones(len(tail), dtype=bool)
    features = monomials or {"basis": None, "sums": inputs}
    return Measured(inputs, features["basis"], features["sums"], usage, timeline, tail)


_TRAINING = s.Table(
    s.Part("timeline", _TIMELINE),
    s.Entry("degree", DEGREE),
    s.Entry("outputs", s.Nullable(s.Count()), "n_components"),
    s.Entry("principal_components", s.Nullable(s.Count(1, "width")), "n_pca"),
    s.Entry("shrinkage", s.Nullable(s.Number())),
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
