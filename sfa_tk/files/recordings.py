"""The schema of `RecordingClassifier`. Its columns are the channels of a recording."""

from __future__ import annotations

import math

import numpy as np

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.aspects import DISTANCES, Describer
from sfa_tk.core.recordings.distributions import BANDS, interval_quantiles
from sfa_tk.core.recordings.filters import FilterBank
from sfa_tk.core.recordings.kernels import RecordingLandmarks
from sfa_tk.core.recordings.train import SpaceChoice
from sfa_tk.files import schema as s
from sfa_tk.files.classifier import classifier_rows, complete_classifier
from sfa_tk.files.estimators import MISSING_MARKS, Kind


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

_FILTERED = s.Table(
    s.Part("bank", _FILTER_BANK),
    s.Entry("gains", _singles("cosines * n_spacings * n_filters")),
    s.Entry("dynamics", _singles("n_landmarks", "cosines * n_spacings * n_filters")),
)

_WARPED = s.Table(
    s.Entry("landmarks", _singles("n_landmarks", "2 * columns", "warped_steps")), *_FILTERED.rows
)

_FINE = s.Table(
    s.Entry("detail", _FILTERED),
    s.Entry("changes", _FILTERED),
    s.Size("each", lambda known: interval_quantiles(np.zeros((1, 1, known["steps"]))).size),
    s.Entry("quantile_means", _singles("each * columns")),
    s.Entry("quantile_gains", _singles("each * columns")),
    s.Entry("quantiles", _singles("n_landmarks", "each * columns")),
    s.Entry("spectrum", _singles("n_landmarks", "columns", BANDS)),
    s.Entry("remoteness", s.Table(*(s.Entry(name, s.Number()) for name in DISTANCES))),
)

_NEW_DISTANCES = ("detail", "changes", "quantiles", "spectrum")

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
    (centre, gain, _, banks, gains, quantile_means), points = space.describer, space.points
    filtered = {
        name: {"bank": bank, "gains": gains[name], "dynamics": points[name]}
        for name, bank in banks.items()
    }
    fine = {
        **points,
        **filtered,
        "quantile_means": quantile_means,
        "quantile_gains": gains.get("quantiles"),
        "remoteness": dict(zip(DISTANCES, space.remoteness.tolist())),
    }
    return {
        **feature_map._asdict(),
        "center": centre[:, 0],
        "scale": gain[:, 0],
        "durations": points["duration"],
        "path": {"landmarks": points["path"], **filtered["dynamics"]},
        "shape": {"landmarks": points["shape"], **filtered["shape dynamics"]},
        "fine": None if quantile_means is None else fine,
        "mix": space.mix,
        "rates": space.rates,
    }


def _feature_map(
    path: s.Record, shape: s.Record, fine: s.Record | None, **rest: Array
) -> FeatureMap:
    filtered = {"dynamics": path, "shape dynamics": shape}
    points = {"path": path["landmarks"], "shape": shape["landmarks"], "duration": rest["durations"]}
    centre, gain, steps = rest["center"][:, None], rest["scale"][:, None], points["path"].shape[2]
    describer = Describer(centre, gain, steps, {}, {}, fine["quantile_means"] if fine else None)
    if fine:
        filtered |= {"detail": fine["detail"], "changes": fine["changes"]}
        points |= {"quantiles": fine["quantiles"], "spectrum": fine["spectrum"]}
        describer.gains["quantiles"] = fine["quantile_gains"]
    for name, part in filtered.items():
        describer.banks[name], describer.gains[name] = part["bank"], part["gains"]
        points[name] = part["dynamics"]
    remoteness = np.array([fine["remoteness"][name] if fine else 0.0 for name in DISTANCES])
    space = RecordingLandmarks(
        describer, points, remoteness, rest["rates"], rest["mix"], rest["mean"]
    )
    return FeatureMap(space, rest["mean"], rest["weights"])


_MAP = s.Table(
    s.Entry("center", s.Floats("columns")),
    s.Entry("scale", s.Floats("columns")),
    s.Entry("durations", s.Floats("n_landmarks")),
    s.Entry("path", _WARPED),
    s.Size("warped_steps", lambda known: known["path"]["landmarks"].shape[2]),
    s.Entry("shape", _WARPED),
    s.Entry("fine", s.Nullable(_FINE), since=3),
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
    build=SpaceChoice,
)

_MODEL = s.Table(
    # The limit is far above what any model resamples to, but refuses a wrong number at once.
    s.Entry("steps", s.Count(8, 1 << 16), "n_steps_"),
    *classifier_rows(_MAP),
    s.Entry("virtual_patterns", s.Count(0), "n_virtual_patterns_"),
    s.Entry("left_out_error", s.Nullable(s.Number(0, 1), math.nan), "left_out_error_"),
    s.Entry("choices", s.ListOf(_CHOICE), "choices_"),
    s.Entry("orders_by_time", s.Switch(), "_orders_by_time", since=3, older=False),
    MISSING_MARKS,
)

RECORDING_CLASSIFIER = Kind("recording classifier", _MODEL, complete_classifier)
