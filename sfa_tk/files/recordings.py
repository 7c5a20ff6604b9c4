"""The schema of `RecordingClassifier`. Its columns are the channels of a recording."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.aspects import DISTANCES, Aspects, Describer
from sfa_tk.core.recordings.filters import FilterBank
from sfa_tk.core.recordings.kernels import RecordingLandmarks
from sfa_tk.core.recordings.train import Choice
from sfa_tk.files import schema as s
from sfa_tk.files.classifier import classifier_rows, complete_classifier
from sfa_tk.files.estimators import COLUMNS, Kind

# The format fixes nine taps for a filter, and three features from each.
_FILTER_BANK = s.Table(
    s.Entry("spacings", s.Values("n_spacings", kinds="i")),
    s.Require(
        "spacings",
        "fit the steps",
        lambda known: 1 <= known["spacings"].min() <= known["spacings"].max() <= known["steps"],
    ),
    s.Entry("thresholds", s.Floats("n_spacings", "n_filters", dtype=np.float32)),
    s.Entry(
        "filters", s.Floats("n_spacings", "n_filters", "9 * columns", dtype=np.float32), "weights"
    ),
    s.Size("dim", "3 * n_spacings * n_filters"),
    s.Entry("gains", s.Floats("dim", dtype=np.float32)),
    s.Entry("places", s.Count(1, "steps")),
    build=FilterBank,
)

_DESCRIPTION = s.Table(
    s.Entry("landmarks", s.Floats("n_landmarks", "2 * columns", "warped_steps", dtype=np.float32)),
    s.Part("bank", _FILTER_BANK),
    s.Entry("dynamics", s.Floats("n_landmarks", "dim", dtype=np.float32)),
)

_RATES = s.Table(
    *(
        s.Entry(name, s.Floats("kernels"))
        for name in (
            "warped path",
            "unwarped path",
            "dynamics",
            "warped shape",
            "shape dynamics",
            "duration",
        )
    ),
    split=lambda rates: dict(zip(DISTANCES, rates.T)),
    build=lambda **rates: np.column_stack([rates[name] for name in DISTANCES]),
)


def _map_fields(feature_map: FeatureMap) -> s.Record:
    space = feature_map.space
    assert isinstance(space, RecordingLandmarks)
    describer, points = space.describer, space.points
    return {
        **feature_map._asdict(),
        "center": describer.centre[:, 0],
        "scale": describer.gain[:, 0],
        "durations": points.duration,
        "path": {"landmarks": points.path, "dynamics": points.dynamics, "bank": describer.bank},
        "shape": {
            "landmarks": points.shape,
            "dynamics": points.shape_dynamics,
            "bank": describer.shape_bank,
        },
        "mix": space.mix,
        "rates": space.rates,
    }


def _feature_map(
    center: Array,
    scale: Array,
    durations: Array,
    path: s.Record,
    shape: s.Record,
    mix: Array,
    rates: Array,
    mean: Array,
    weights: Array,
) -> FeatureMap:
    steps = path["landmarks"].shape[2]
    describer = Describer(center[:, None], scale[:, None], steps, path["bank"], shape["bank"])
    points = Aspects(
        path["landmarks"], path["dynamics"], shape["landmarks"], shape["dynamics"], durations
    )
    return FeatureMap(RecordingLandmarks(describer, points, rates, mix, mean), mean, weights)


_MAP = s.Table(
    s.Entry("center", s.Floats("columns")),
    s.Entry("scale", s.Floats("columns")),
    s.Entry("durations", s.Floats("n_landmarks")),
    s.Entry("path", _DESCRIPTION),
    s.Size("warped_steps", lambda known: known["path"]["landmarks"].shape[2]),
    s.Entry("shape", _DESCRIPTION),
    s.Entry("mix", s.Floats("mixes", "kernels")),
    s.Entry("rates", _RATES),
    s.Require("rates", "not be negative", lambda known: known["rates"].min() >= 0),
    s.Entry("mean", s.Floats("mixes * n_landmarks")),
    s.Entry("weights", s.Floats("outputs", "mixes * n_landmarks")),
    split=_map_fields,
    build=_feature_map,
)

_CHOICE = s.Table(
    s.Entry("space", s.Text()),
    s.Entry("shrinkage", s.Number()),
    s.Entry("weight", s.Number()),
    build=Choice,
)

_MODEL = s.Table(
    # The limit is far above what any model resamples to, but refuses a wrong number at once.
    s.Entry("steps", s.Count(2, 1 << 16), "n_steps_"),
    *classifier_rows(_MAP),
    s.Entry("virtual_patterns", s.Count(0), "n_virtual_patterns_"),
    s.Entry("left_out_error", s.Nullable(s.Number(0, 1), math.nan), "left_out_error_"),
    s.Entry("choices", s.ListOf(_CHOICE), "choices_"),
)


def _channel_fields(estimator: Any) -> s.Record:
    names = estimator.channel_names_ or None
    return {"count": estimator.n_channels_, "names": names, "strings": bool(names)}


def _channel_attributes(count: int, names: list[str] | None, strings: bool) -> s.Record:
    return {"n_channels_": count, "channel_names_": names or []}


_CHANNELS = s.Table(*COLUMNS.rows, split=_channel_fields, build=_channel_attributes)

RECORDING_CLASSIFIER = Kind("recording classifier", _MODEL, complete_classifier, columns=_CHANNELS)
