"""Fitting a monitor: learn the process from all rows, and the limits from held-out ones."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from functools import reduce

import numpy as np

from sfa_tk.core.engine.accumulate import accumulate, input_moments
from sfa_tk.core.engine.graphs import Graph
from sfa_tk.core.engine.moments import Moments
from sfa_tk.core.engine.outliers import farthest_outlier, report_outlier
from sfa_tk.core.engine.timeline import Timeline, Usage, ages
from sfa_tk.core.engine.whitening import whiten
from sfa_tk.core.inputs.clock import steps_between
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import complete_rows, scan_blocks
from sfa_tk.core.inputs.views import Array, Delayed, Mapped, Subset, Table
from sfa_tk.core.monitor.diagnosis import isolation_map, relation_map
from sfa_tk.core.monitor.limits import joint_limits, unseen_range
from sfa_tk.core.monitor.model import (
    DRIFT,
    FROZEN,
    RELATION,
    SPREAD,
    T2,
    TE2,
    WINDOW,
    Monitor,
    Process,
    State,
)
from sfa_tk.core.monitor.process import Sensors, exact_relations, learn_process, slowness
from sfa_tk.core.monitor.watch import blocks, statistics

# Shorter folds lie too close to their neighbours to be news. Longer ones leave a worse model.
_FOLDS = 7
# The limits are set on enough rows to hold so many alarms, but memory bounds their number.
_ALARM_ROWS = 2000
_MOST_ROWS = 1_000_000
# Those rows are taken in runs that are far longer than the memory of the running averages.
_RUN_ROWS = 1000
# Spread responds to every kind of lasting fault, so it may spend more of the rate than the others.
_SPREAD_SHARE = 3
# The averaged errors grow with about this power of an unseen range, in simulations of slow sources
# under measurement noise.
_LEAK = 0.2
# A sensor is frozen once it has kept its value so many times longer than it ever did in training.
_PATIENCE = 4
# That is known only if the training rows would hold its longest rest so many times.
_RESTS = 20


def _rows_needed(sensors: int, rate: float) -> int:
    """Return the fewest complete windows from which a monitor is of any use.

    Each fold's model needs clearly more rows than sensors. A rarer alarm needs more rows too, but
    not in proportion, because the tail is extrapolated.
    """
    return max(2 * (sensors + 1), math.ceil(5 / math.sqrt(rate)))


def _usable_rows(
    source: Source, timeline: Timeline, rate: float, names: Sequence[str] | None
) -> Array:
    """Tell for each row whether it ends a complete window, and insist that enough do."""
    steps = steps_between(source, timeline.interval, 2)
    usable = ages(complete_rows(source.x, source.name), steps) >= WINDOW - 1
    count, needed = np.count_nonzero(usable), _rows_needed(source.columns, rate)
    if 2 * count >= len(source) and count >= needed:
        return usable
    # A window is a pair of rows with their delays.
    pairs = timeline._replace(delays=WINDOW - 2)
    loss = Usage.of(pairs.linked(source)).complaint(names, pairs.history)
    if count < needed:
        raise ValueError(
            f"A monitor of {source.columns} sensors with a false_alarm_rate of {rate:g} needs at "
            f"least {needed + WINDOW - 1} consecutive rows without a missing value, and "
            f"{WINDOW - 1} more for each gap or further sequence. X has {len(source)} samples, "
            f"which count as {count and count + WINDOW - 1}. {loss or 'Pass more normal rows.'}"
        )
    if loss:
        warnings.warn(loss, stacklevel=4)
    return usable


def train(
    source: Source, timeline: Timeline, rate: float, names: Sequence[str] | None
) -> tuple[Monitor, int]:
    """Fit a monitor to normal rows.

    Parameters
    ----------
    source : Source
        In memory, and arranged by `timeline`.
    timeline : Timeline
    rate : float
        The share of new normal rows that may raise an alarm.
    names : list of str or None
        What messages call the columns.

    Returns
    -------
    monitor : Monitor
    rows : int
        How many rows it has learnt from.
    """
    usable = _usable_rows(source, timeline, rate, names)
    x, name, ends = source.x, source.name, np.flatnonzero(usable)
    counted = Source(x, name, weights=usable)
    moments = accumulate(counted, None, Graph()).signal
    white = whiten(moments, source.eps, name)
    # A glitch that passes for normal would hide the faults of its sensor.
    outlier = farthest_outlier(counted, white.deviations**2, 1)
    report_outlier(outlier, 1, len(ends), len(white.W), int(np.count_nonzero(white.deviations)))
    sensors = Sensors(white, exact_relations(white, source.eps), _patience(x))

    # Sums of whitened rows keep the small prediction errors of nearly collinear sensors.
    whitened = Mapped(x, lambda rows: (rows - white.mean) @ white.W.T, len(white.W))
    folds = np.array_split(ends, _FOLDS)
    parts = [input_moments(_windows(whitened, fold), name) for fold in folds]
    whole = reduce(Moments.merge, parts)
    deltas, slow = slowness(white, whole)
    process = learn_process(sensors, whole, slow, wary=True)
    rests = (reduce(Moments.merge, parts[:i] + parts[i + 1 :]) for i in range(_FOLDS))
    # A fold is too short to show what a chance pull costs in the long run. So the folds' models
    # keep it, and the limits allow for the part of it that the final model has failed to drop.
    held_out = [learn_process(sensors, rest, slow, wary=False) for rest in rests]

    stride = math.ceil(len(ends) / min(_ALARM_ROWS / rate, _MOST_ROWS))
    samples = [_windows(x, fold[np.arange(len(fold)) // _RUN_ROWS % stride == 0]) for fold in folds]
    # What moves in one fold alone is invisible to that fold's model, but not to the final one.
    values = np.maximum(_statistics(held_out, samples), _statistics([process] * _FOLDS, samples))
    limits = _limits(values, rate, deltas, slow, len(ends))
    monitor = Monitor(process, limits, isolation_map(white), relation_map(white, sensors.relations))
    return monitor, len(ends)


def _limits(values: Array, rate: float, deltas: Array, slow: int, rows: int) -> Array:
    """Return the limits of all statistics. Those of `relation` and `frozen` are 1 by design."""
    shares = (values.max(axis=0) > 0).astype(np.float64)
    shares[[RELATION, FROZEN]], shares[SPREAD] = 0, _SPREAD_SHARE
    limits, learnt = np.ones(len(shares)), shares > 0
    # An average of clipped squares has no heavy tail, so a power law is fitted to its exponential.
    values[:, SPREAD] = np.exp(values[:, SPREAD])
    limits[learnt] = joint_limits(values[:, learnt], rate, shares[learnt])
    limits[SPREAD] = np.log(limits[SPREAD])
    factors = unseen_range(deltas, rows, rate / shares.sum())
    limits[T2] *= factors[:slow].mean()
    # The fast features and the prediction errors are never quite free of the slow levels.
    limits[TE2] *= factors.mean()
    limits[[DRIFT, SPREAD]] *= np.median(factors[:slow]) ** _LEAK
    return limits


def _windows(x: Table, ends: Array) -> Table:
    return Subset(Delayed(x, WINDOW - 1, 1), ends)


def _statistics(processes: Sequence[Process], samples: Sequence[Table]) -> Array:
    """Return the statistics of each sample under its process.

    The averages run on through every gap, so that short training sequences give limits that
    hold on long ones.
    """
    memory, found = State.fresh(processes[0]).memory, []
    for process, sample in zip(processes, samples):
        for rows in blocks(process, len(sample)):
            windows = sample[rows]
            outputs = (windows - process.mean) @ process.weights
            continues = np.ones(len(windows), dtype=bool)
            values, memories = statistics(process, windows, outputs, memory, continues)
            memory = memories[-1]
            found.append(values)
    return np.concatenate(found)


def _patience(x: Table) -> Array:
    """Return how often each sensor may repeat its value before it counts as frozen."""
    last = np.full((1, x.shape[1]), np.nan)
    run = longest = np.zeros(x.shape[1], dtype=np.intp)
    for rows in scan_blocks(x):
        block = np.concatenate([last, x[rows]])
        numbers = np.arange(1, len(block))[:, None]
        changes = np.where(block[1:] == block[:-1], -run, numbers)
        runs = numbers - np.maximum.accumulate(changes, axis=0)
        last, run, longest = block[-1:], runs[-1], np.maximum(longest, runs.max(axis=0))
    return np.where(_RESTS * longest > len(x), np.inf, _PATIENCE * (longest + 1))
