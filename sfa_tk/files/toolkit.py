"""The schemas of the toolkit's MAT files: an SFA object, a classifier and a folding model.

The names of their fields are those that users see, in Python and in MATLAB.
"""

from __future__ import annotations

import json
import math
from typing import Any

import numpy as np

from sfa_tk.core.engine.graphs import FILTERS
from sfa_tk.core.engine.moments import Moments, Sums
from sfa_tk.core.engine.monomials import MAX_EXPANDED_DIM, expanded_dim
from sfa_tk.core.engine.stream import Stream
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array
from sfa_tk.files import schema as s
from sfa_tk.files.mat_models import Model
from sfa_tk.matlab.arguments import Range, as_range, is_nothing

# This is far above what rounding does to a correlation, even in single precision.
_SLACK = 1e-4
# The eigenvalues of a larger matrix would take longer than the rest of loading it.
_MAX_CHECKED = 500
# The square of a two-valued input is constant, so its row of myB is rounding error, and far below
# this share of the largest variance.
_NOISE = 1e-6


class _Matrix(s.Floats):
    """A finite matrix, in any of MATLAB's real types."""

    def loaded(self, value: Any, path: str, known: s.Known) -> Array:
        if np.iscomplexobj(value):
            raise ValueError(
                f"{path} is complex, as sfa-tk leaves it after training on redundant columns. "
                "Train the model again here"
            )
        return super().loaded(np.ascontiguousarray(value, dtype=np.float64), path, known)


class _Vector(_Matrix):
    """A 1-D array, which is stored as a row and may be loaded from a column too."""

    def loaded(self, value: Any, path: str, known: s.Known) -> Array:
        return super().loaded(np.ravel(value), path, known)


class _Column(_Vector):
    """A 1-D array, which is stored as a column."""

    def stored(self, value: Any, known: s.Known) -> Array:
        return np.reshape(value, (-1, 1))


class _Labels(s.Values):
    """Class labels, which are stored as JSON text since MAT files pad and re-encode strings."""

    def stored(self, value: Any, known: s.Known) -> str:
        return json.dumps(np.asarray(value).tolist())

    def loaded(self, value: Any, path: str, known: s.Known) -> Array:
        labels = np.array(json.loads(value))
        s.require(labels.dtype.kind in self.kinds, path, "be a list of numbers or of strings")
        return super().loaded(labels, path, known)


class _Range(s.Type):
    """n for the first n components, or [a, b] for a to b."""

    def loaded(self, value: Any, path: str, known: s.Known) -> Range:
        return as_range(value, path)


class _OrEmpty(s.Type):
    """A value of another type, or ``[]``, which stands for `empty`."""

    def __init__(self, other: s.Type, empty: Any = None) -> None:
        self.other, self.empty = other, empty

    def loaded(self, value: Any, path: str, known: s.Known) -> Any:
        return self.empty if is_nothing(value) else self.other.loaded(value, path, known)


def _is_covariance(matrix: Array, noise: float = 0.0) -> bool:
    """Tell whether a matrix is symmetric, and gives no direction a negative variance.

    A 1-D array holds the variances alone. Of a large matrix, the leading block is checked, and
    all variances. Rounding may have moved each entry by a tiny share of `noise`.
    """
    variances = (matrix if matrix.ndim == 1 else matrix.diagonal()) + noise
    if matrix.ndim == 1 or variances.min() < 0:
        return variances.min() >= 0
    deviations = np.sqrt(variances[:_MAX_CHECKED])
    deviations[deviations == 0] = 1
    correlations = matrix[:_MAX_CHECKED, :_MAX_CHECKED] / deviations / deviations[:, None]
    symmetric = np.abs(correlations - correlations.T).max() <= _SLACK
    return symmetric and np.linalg.eigvalsh(correlations)[0] >= -_SLACK


SFM = Model(
    "sfm",
    s.Table(
        s.Entry("fold_at", s.Text()),
        s.Entry("solver", s.Text()),
        s.Entry("alpha", s.Number()),
        s.Entry("classes", _Labels("n_classes")),
        s.Entry("point", _Vector("m")),
        s.Entry("axes", _Matrix("m", "m")),
        s.Entry("vectors", _Matrix("2 * m", "m")),
        s.Entry("energy", _Vector("energies")),
        s.Entry("objective", _Vector("objectives")),
        s.Entry("exact", s.Switch()),
        s.Entry("converged", s.Switch()),
    ),
)


class _Covariances(_Matrix):
    """A row for each class, since MATLAB would drop trailing dimensions of length 1."""

    def stored(self, value: Any, known: s.Known) -> Array:
        return np.reshape(value, (len(value), -1))

    def loaded(self, value: Any, path: str, known: s.Known) -> Array:
        rows = super().loaded(value, path, known)
        covariances = rows if known["aligned"] else rows.reshape(len(rows), known["dimY"], -1)
        s.require(all(map(_is_covariance, covariances)), path, "be possible as covariances")
        return covariances


_GAUSSIANS = (
    s.Entry("priors", _Vector("n_classes")),
    s.Require(
        "priors",
        "be probabilities",
        lambda known: known["priors"].min() >= 0 and known["priors"].any(),
    ),
    s.Entry("means", _Matrix("n_classes", "dimY")),
    s.Size("cells", lambda known: known["dimY"] ** (1 if known["aligned"] else 2)),
    s.Entry("covariances", _Covariances("n_classes", "cells")),
)

_PATTERNS = (
    s.Entry("patterns", _Matrix("n_patterns", "dimY")),
    s.Entry("pattern_classes", _Vector("n_patterns")),
    s.Require(
        "pattern_classes",
        "hold positions in classes, counted from 0",
        lambda known: np.isin(known["pattern_classes"], range(known["n_classes"])).all(),
    ),
)


def _gauss_fields(has_projection: bool = False, **fields: Any) -> s.Record:
    missing = [key for key in ("avg0", "W0") if key not in fields]
    if missing and (has_projection or len(missing) == 1):
        raise KeyError(missing[0])
    if "pattern_classes" in fields:
        fields["pattern_classes"] = fields["pattern_classes"].astype(np.intp)
    return {**fields, "nclass": len(fields["classes"])}


GAUSS = Model(
    "gauss",
    s.Table(
        s.Entry("classes", _Labels("n_classes")),
        s.Entry("dimY", s.Count()),
        s.Entry("algo", s.Text("gauss", "nearneig")),
        s.Entry("aligned", s.Count(0, 1)),
        s.Entry("epsD", s.Number()),
        s.When(lambda known: known["algo"] == "gauss", *_GAUSSIANS),
        s.When(lambda known: known["algo"] == "nearneig", *_PATTERNS),
        s.Entry("has_projection", s.Switch(), optional=True),  # Format 1 lacks it.
        s.Entry("avg0", _Vector("inputs"), optional=True),
        s.Entry("W0", _Matrix("dimY", "inputs"), optional=True),
        split=lambda hdg: {**hdg, "has_projection": "W0" in hdg},
        build=_gauss_fields,
    ),
    omitted=["has_projection"],
)

_SUMS = s.Table(
    s.Entry("n", s.Count()),
    s.Entry("mean", _Vector("dim")),
    s.Entry("scatter", _Matrix("dim", "dim")),
    s.Entry("differences", _Matrix("differenced", "differenced"), "edges"),
    split=lambda sums: {**sums.signal._asdict(), "edges": sums.edges},
    build=lambda edges, **signal: Sums(Moments(**signal), edges),
)


_WAITING = s.Table(
    s.Entry("waiting", _Matrix("n_waiting", "columns"), "rows"),
    s.Entry("waiting_lengths", _Vector("chunks"), "lengths"),
    s.Require(
        "waiting_lengths",
        "add up to the rows of waiting",
        lambda known: known["waiting_lengths"].sum() == known["n_waiting"],
    ),
    split=lambda chunks: {"rows": np.concatenate(chunks), "lengths": [*map(len, chunks)]},
    build=lambda rows, lengths: np.split(rows, lengths.cumsum()[:-1].astype(int)),
)


class _Streams(s.Row):
    """The sums and the waiting chunks of all streams.

    The sums of the classes of n rows are in ``classes_of_n``. All else stands in place.
    """

    def write(self, source: Any, record: s.Record, known: s.Known) -> None:
        for size, stream in source["streams"].items():
            if stream.measured:
                sums = _SUMS.stored(stream.measured, known)
                record.update({f"classes_of_{size}": sums} if size else sums)
        if chunks := [chunk.x for stream in source["streams"].values() for chunk in stream.waiting]:
            record.update(_WAITING.stored(chunks, known))

    def read(self, record: s.Record, path: str, fields: s.Record, known: s.Known) -> None:
        streams = fields["streams"] = {}
        if "scatter" in record:
            streams[0] = Stream(_SUMS.loaded(record, path[:-1], known))
        for key in record:
            if (suffix := key.removeprefix("classes_of_")) != key:
                streams[int(suffix)] = Stream(_SUMS.loaded(record[key], path + key, known))
        # Only the step that takes differences sums each size of class apart.
        differencing = known["deg"] == 1 or known["step"] == "expansion"
        for rows in _WAITING.loaded(record, path[:-1], known) if "waiting" in record else ():
            size = len(rows) if differencing and known["method"] == "CLASSIF" else 0
            streams[size] = streams.get(size, Stream()).holding(Source(rows, "x"))


_TRAINING = s.Table(
    s.Entry("method", s.Text("TIMESERIES", "CLASSIF")),
    s.Entry("columns", _OrEmpty(s.Count())),
    s.Entry("eps", _Vector("precisions")),
    s.Entry("probes", _OrEmpty(_Matrix("n_probes", "probed"))),
    s.Entry("errors", _OrEmpty(_Vector("columns")), optional=True),  # Format 1 lacks it.
    _Streams(),
    split=lambda training: training._asdict(),
)

# sfa-tk does not save its sums.
_UNFINISHED = s.Entry("training", _TRAINING, optional=True)


def _is_linear(known: s.Known) -> bool:
    return known["deg"] == 1


def _is_expanded(known: s.Known) -> bool:
    return known["deg"] == 2


_EXPANSION_SETTINGS = (
    s.Entry("pp_type", s.Text("SFA1", "PCA", "PCA2", "PCAVAR")),
    s.Entry("pp_range", _OrEmpty(_Range())),
    s.Entry("xp_range", _OrEmpty(_Range())),
    # The files of sfa-tk may lack these.
    s.Entry("epsC", s.Number(-math.inf), optional=True),
    s.Entry("max_xp_dim", s.Count(), optional=True),
    s.Entry("custom_expansion", s.Switch(), optional=True),
)

_PREPROCESSED = (
    s.Entry("avg0", _Vector("inputs")),
    s.Entry("tlen0", s.Count()),
    s.When(
        _is_expanded,
        s.Entry("W0", _Matrix("components", "inputs")),
        s.Entry("D0", _Column("eigenvalues")),
        s.Entry("DW0", _Matrix("inputs", "inverted"), optional=True),
    ),
)

_EXPANDED = (
    s.Entry("avg1", _Vector("features")),
    s.Entry("tlen1", s.Count()),
    s.Require(
        "W0",
        "have a row for each input of the expansion",
        lambda known: (
            known.get("custom_expansion", True)
            or expanded_dim(known["components"], 2) == known["features"]
        ),
    ),
    s.Entry("myB", _OrEmpty(_Matrix("features", "features")), optional=True),
    s.Require(
        "myB",
        "be possible as a covariance",
        lambda known: (
            (B := known.get("myB")) is None or _is_covariance(B, _NOISE * B.diagonal().max())
        ),
    ),
)

_TRAINED = (
    s.When(_is_linear, s.Size("features", "inputs")),
    s.When(_is_expanded, *_EXPANDED),
    s.Entry("SF", _Matrix("outputs", "features")),
    # Scripts trim SF and leave DSF as it is, so their lengths may differ.
    s.Entry("DSF", _Column("untrimmed_outputs")),
)

_PENDING = s.Table(*(s.Entry(key, GAUSS, optional=True) for key in ("gFilename", "xFilename")))


def _sfa_fields(**fields: Any) -> s.Record:
    fields["reg_ct"] = fields["reg_ct"] or 0
    if "avg1" in fields:
        fields["xp_range"] = len(fields["avg1"])
    return {"epsC": 0.0, "max_xp_dim": MAX_EXPANDED_DIM, **fields} if fields["deg"] == 2 else fields


SFA = Model(
    "sfa",
    s.Table(
        s.Entry("deg", s.Count(1, 2)),
        s.When(_is_linear, s.Entry("step", s.Text("init", "preprocessing", "sfa"))),
        s.When(_is_expanded, s.Entry("step", s.Text("init", "preprocessing", "expansion", "sfa"))),
        s.Entry("sfa_range", _OrEmpty(_Range())),
        s.Entry("ax_type", _OrEmpty(s.Text(*FILTERS), "ORD1")),
        s.Entry("reg_ct", _OrEmpty(s.Number(-math.inf))),
        s.When(_is_expanded, *_EXPANSION_SETTINGS),
        s.When(lambda known: known["step"] in ("expansion", "sfa"), *_PREPROCESSED),
        s.When(lambda known: known["step"] == "sfa", *_TRAINED),
        s.When(lambda known: known["step"] in ("preprocessing", "expansion"), _UNFINISHED),
        s.Entry("pending_classifiers", _PENDING, optional=True),
        split=lambda hdl: {**hdl, "custom_expansion": "expansion" in hdl},
        build=_sfa_fields,
    ),
    omitted=["expansion", "xp_dim", "training"],
)
