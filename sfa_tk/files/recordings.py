"""The schema of `RecordingClassifier`. Its columns are the channels of a recording."""

from __future__ import annotations

import math

import numpy as np

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.aspects import DISTANCES, Aspects, Describer
from sfa_tk.core.recordings.detail import BANDS, DetailDescriber, interval_quantiles
from sfa_tk.core.recordings.filters import FilterBank
from sfa_tk.core.recordings.kernels import RecordingLandmarks
from sfa_tk.core.recordings.train import SpaceChoice
from sfa_tk.files import schema as s
from sfa_tk.files.classifier import classifier_rows, complete_classifier
from sfa_tk.files.estimators import Kind


def _singles(*shape: s.Dimension) -> s.Floats:
    return s.Floats(*shape, dtype=np.float32)


# The format fixes nine taps for a filter.
_FILTER_BANK = s.Table(
    s.Entry("spacings", s.Values("n_spacings", kinds="i")),
    s.Require(
        "spacings",
        "fit the steps",
        lambda known: 1 <= known["spacings"].min() <= known["spacings"].max() <= known["steps"],
    ),
    s.Entry("thresholds", _singles("n_spacings", "n_filters")),
    s.Entry("filters", _singles("n_spacings", "n_filters", "9 * columns"), "weights"),
    s.Entry("places", s.Count(1, "steps")),
    s.Entry("cosines", s.Count(), since=3, older=3),
    build=FilterBank,
)

_DESCRIPTION = s.Table(
    s.Entry("landmarks", _singles("n_landmarks", "2 * columns", "warped_steps")),
    s.Part("bank", _FILTER_BANK),
    s.Entry("gains", _singles("cosines * n_spacings * n_filters")),
    s.Entry("dynamics", _singles("n_landmarks", "cosines * n_spacings * n_filters")),
)

_DETAIL_DESCRIBER = s.Table(
    s.Entry("values", _FILTER_BANK, "value_bank"),
    s.Entry("changes", _FILTER_BANK, "change_bank"),
    s.Size("dim", lambda known: known["values"].dim + known["changes"].dim),
    s.Entry("gains", _singles("dim")),
    s.Size(
        "n_quantiles",
        lambda known: known["columns"] * interval_quantiles(np.zeros((1, 1, known["steps"]))).size,
    ),
    s.Entry("quantile_means", _singles("n_quantiles")),
    s.Entry("quantile_gains", _singles("n_quantiles")),
    build=DetailDescriber,
)

_DETAIL = s.Table(
    s.Part("describer", _DETAIL_DESCRIBER),
    s.Entry("responses", _singles("n_landmarks", "dim"), "detail"),
    s.Entry("quantiles", _singles("n_landmarks", "n_quantiles")),
    s.Entry("spectra", _singles("n_landmarks", f"{BANDS} * columns"), "spectrum"),
)

_NEW_DISTANCES = ("detail", "quantiles", "spectrum")

_RATES = s.Table(
    *(s.Entry(name, s.Floats("kernels")) for name in DISTANCES if name not in _NEW_DISTANCES),
    *(
        s.Entry(name, s.Floats("kernels"), since=3, older=lambda known: np.zeros(known["kernels"]))
        for name in _NEW_DISTANCES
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
        "path": {
            "landmarks": points.path,
            "bank": describer.bank,
            "gains": describer.dynamics_gains,
            "dynamics": points.dynamics,
        },
        "shape": {
            "landmarks": points.shape,
            "bank": describer.shape_bank,
            "gains": describer.shape_gains,
            "dynamics": points.shape_dynamics,
        },
        "detail": describer.detail and {"describer": describer.detail, **points._asdict()},
        "mix": space.mix,
        "rates": space.rates,
        "remoteness": dict(zip(DISTANCES, space.remoteness.tolist())),
    }


def _feature_map(
    center: Array,
    scale: Array,
    durations: Array,
    path: s.Record,
    shape: s.Record,
    detail: s.Record | None,
    mix: Array,
    rates: Array,
    remoteness: s.Record | None,
    mean: Array,
    weights: Array,
) -> FeatureMap:
    steps = path["landmarks"].shape[2]
    detail = detail or {"describer": None, **dict.fromkeys(_NEW_DISTANCES, np.zeros(0))}
    filters = path["bank"], shape["bank"], path["gains"], shape["gains"], detail.pop("describer")
    describer = Describer(center[:, None], scale[:, None], steps, *filters)
    in_step = path["landmarks"], path["dynamics"], shape["landmarks"], shape["dynamics"]
    points = Aspects(*in_step, durations, **detail)
    far = np.array([remoteness[name] if remoteness else 0.0 for name in DISTANCES])
    return FeatureMap(RecordingLandmarks(describer, points, rates, mix, mean, far), mean, weights)


_MAP = s.Table(
    s.Entry("center", s.Floats("columns")),
    s.Entry("scale", s.Floats("columns")),
    s.Entry("durations", s.Floats("n_landmarks")),
    s.Entry("path", _DESCRIPTION),
    s.Size("warped_steps", lambda known: known["path"]["landmarks"].shape[2]),
    s.Entry("shape", _DESCRIPTION),
    s.Entry("detail", s.Nullable(_DETAIL), since=3),
    s.Entry("mix", s.Floats("mixes", "kernels")),
    s.Entry("rates", _RATES),
    s.Require("rates", "not be negative", lambda known: known["rates"].min() >= 0),
    s.Entry("remoteness", s.Table(*(s.Entry(name, s.Number()) for name in DISTANCES)), since=3),
    s.Entry("mean", s.Floats("mixes * n_landmarks")),
    s.Entry("weights", s.Floats("outputs", "mixes * n_landmarks")),
    split=_map_fields,
    build=_feature_map,
)

_CHOICE = s.Table(
    s.Entry("space", s.Text()),
    s.Entry("shrinkage", s.Number()),
    s.Entry("weight", s.Number()),
    build=SpaceChoice,
)

_MODEL = s.Table(
    # The limit is far above what any model resamples to, but refuses a wrong number at once.
    s.Entry("steps", s.Count(2, 1 << 16), "n_steps_"),
    *classifier_rows(_MAP),
    s.Entry("virtual_patterns", s.Count(0), "n_virtual_patterns_"),
    s.Entry("left_out_error", s.Nullable(s.Number(0, 1), math.nan), "left_out_error_"),
    s.Entry("choices", s.ListOf(_CHOICE), "choices_"),
    s.Entry("orders_by_time", s.Switch(), "_orders_by_time", since=3, older=False),
    s.Entry(
        "marks",
        s.Floats("n_marks", "columns", gaps=True, empty=True),
        "missing_marks_",
        since=3,
        older=lambda known: np.zeros((0, known["columns"])),
    ),
)

RECORDING_CLASSIFIER = Kind("recording classifier", _MODEL, complete_classifier)
