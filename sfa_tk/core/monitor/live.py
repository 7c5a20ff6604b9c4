"""Judging rows that continue those of an earlier call."""

from __future__ import annotations

import math

import numpy as np

from sfa_tk.core.inputs.clock import steps_between
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.monitor.model import STATISTICS, Monitor, State
from sfa_tk.core.monitor.report import Report
from sfa_tk.core.monitor.watch import watch, watch_row

_DIRECTLY = np.ones(1, dtype=bool)


def advance(
    monitor: Monitor, state: State, x: Table, times: Array | None, interval: float | None
) -> tuple[Report, State]:
    """Return the report on a table or on a single row (1-D), and the state after it."""
    follows, last = _DIRECTLY, math.nan
    if times is not None:
        clock, last = np.append(state.time, times), float(times[-1])
        follows = steps_between(Source(clock, "times", times=clock), interval, 2)[1:] == 1
    single = len(x.shape) == 1
    if follows[0] and (single or len(x) == 1):
        found = watch_row(monitor.process, state, x[:] if single else x[:1][0], last)
        if found and single:
            return Report(found[0], monitor.limits, 0), found[1]
        if found:
            return Report(found[0][None], monitor.limits, np.zeros(1, dtype=int)), found[1]

    table = x[:][None] if single else x
    values, missing = np.empty((len(table), len(STATISTICS))), np.empty(len(table), dtype=int)
    for rows, seen in watch(monitor.process, state, table, "X", np.resize(follows, len(table))):
        values[rows], missing[rows] = seen.values, seen.missing.sum(axis=1)
    if single:
        return Report(values[0], monitor.limits, int(missing[0])), seen.state._replace(time=last)
    return Report(values, monitor.limits, missing), seen.state._replace(time=last)
