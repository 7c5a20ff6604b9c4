"""The state of an unfinished SFA object, as the fields of its file."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.core.engine.moments import Moments, Sums
from sfa_tk.core.engine.stream import Stream
from sfa_tk.core.inputs.checks import as_choice, as_count
from sfa_tk.core.inputs.source import Source
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.model_files import Fields
from sfa_tk.sfa.private.handle import DIFFERENCE_METHODS
from sfa_tk.sfa.private.training import Training


def training_fields(training: Training) -> dict[str, Any]:
    """Return the settings, the sums, and the chunks that wait, as raw rows."""
    fields = training._asdict()
    streams = fields.pop("streams")
    for size, (sums, *_) in streams.items():
        if sums:
            home = fields.setdefault(f"classes_of_{size}", {}) if size else fields
            home.update(sums.signal._asdict(), differences=sums.edges)
    waiting = [chunk.x for stream in streams.values() for chunk in stream.waiting]
    if waiting:
        fields.update(waiting=np.concatenate(waiting), waiting_lengths=list(map(len, waiting)))
    return fields


def loaded_training(fields: Fields, takes_differences: bool) -> Training:
    """Return the state that `training_fields` stored."""
    columns = None if is_nothing(fields["columns"]) else as_count(fields["columns"], "columns")
    method = as_choice(fields["method"], "method", DIFFERENCE_METHODS)
    streams = {0: Stream(_sums(fields))} if "scatter" in fields else {}
    for key in fields:
        if key.startswith("classes_of_"):
            streams[int(key.removeprefix("classes_of_"))] = Stream(_sums(Fields(fields[key])))
    if "waiting" in fields:
        ends = np.cumsum(fields.vector("waiting_lengths")).astype(int)
        for rows in np.split(fields.matrix("waiting", ends[-1], columns), ends[:-1]):
            size = len(rows) if method == "CLASSIF" and takes_differences else 0
            streams[size] = streams.get(size, Stream()).holding(Source(rows, "x"))
    probes = None if is_nothing(fields["probes"]) else fields.matrix("probes")
    errors = None if is_nothing(fields.get("errors")) else fields.vector("errors", columns)
    return Training(streams, method, columns, fields.vector("eps"), probes, errors)


def _sums(fields: Fields) -> Sums:
    mean = fields.vector("mean")
    scatter = fields.matrix("scatter", len(mean), len(mean))
    return Sums(Moments(as_count(fields["n"], "n"), mean, scatter), fields.matrix("differences"))
