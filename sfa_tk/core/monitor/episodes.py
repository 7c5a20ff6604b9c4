"""Joining alarms into episodes, also of events that begin while an alarm stands."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.core.monitor.diagnosis import contributions, expected_values, own_evidence
from sfa_tk.core.monitor.model import DRIFT, FROZEN, RELATION, SPREAD, STATISTICS, Monitor
from sfa_tk.core.monitor.report import KINDS, TROUBLE, Report
from sfa_tk.core.monitor.watch import Watched

_STEADY, _DISTURBED, _SENSOR = KINDS[2:]
# A normal sensor's distance from where it belongs has at most unit variance. This is well above.
_CALM_VARIANCE = 4.0
# An episode names three sensors.
_LEADING = 3
# A sensor joins a standing alarm when its own evidence reaches 1.5 times the limit, which chance
# hardly does, after 200 rows in which it has not.
_CLEAR, _QUIET_ROWS = 1.5, 200
# Sensors that join within 30 rows of each other belong to one event.
_SPREADING_ROWS = 30


class Episode(NamedTuple):
    """Alarms that follow each other closely."""

    start: Any
    end: Any
    """The first and the last alarm: their times if the rows have any, or else their positions."""
    kind: str
    """It is "dynamics" if most alarms are, or if the leading sensor swings."""
    sensors: tuple[str, ...]
    """Those that contribute most, largest first."""
    alarms: int
    peak: float
    """The largest score."""
    first_row: int
    last_row: int
    group: Any
    """The label of its group, or its place in a list of sequences."""
    statistic: str
    """The one that was furthest above its limit in the first alarm."""
    actual: tuple[float, ...]
    expected: tuple[float, ...]
    """What `sensors` read when they contributed most, and what the other sensors then implied."""


class _Alarm(NamedTuple):
    """One row's alarm, either of the process or of sensor trouble."""

    row: int
    kind: str
    ratios: Array
    """Of the statistics to their limits."""
    own: Array
    """Shape (2, sensors): each sensor's own evidence in two of the statistics."""
    terms: Array
    """The sensors' contributions, their distances from where they belong, and those squared."""
    values: Array
    """The row as it was given, and centred."""


@dataclass
class _Tally:
    """An episode so far."""

    first: _Alarm
    sensors: Array
    """True for those that may be blamed."""
    worst: _Alarm
    sums: Any = 0.0
    last: int = 0
    alarms: int = 0
    disturbed: int = 0
    peak: float = 0.0

    def add(self, alarm: _Alarm) -> None:
        self.last, self.peak = alarm.row, max(self.peak, float(alarm.ratios.max()))
        self.alarms += 1
        self.disturbed += alarm.kind == _DISTURBED
        self.sums = self.sums + alarm.terms
        if (alarm.terms[0] - self.worst.terms[0]) @ self.sensors > 0:
            self.worst = alarm

    def episode(self, monitor: Monitor, names: Sequence[str]) -> Episode:
        blame, means, squares = self.sums / self.alarms * self.sensors
        leading = np.argsort(-blame, kind="stable")[:_LEADING]
        # Slow swings look steady in every single row.
        offset = means[leading[0]] ** 2
        swings = squares[leading[0]] - offset > max(offset, _CALM_VARIANCE)
        kind = _DISTURBED if swings or 2 * self.disturbed > self.alarms else _STEADY
        if self.first.kind == _SENSOR:
            # Rounding gives every sensor a trace of the blame for a broken relation.
            kind, blame = _SENSOR, blame - min(1.0, blame.max() / 2)
        leading = leading[blame[leading] > 0]
        rows, (readings, centred) = (self.first.row, self.last), self.worst.values
        # The sensors of a standing alarm are no guide to what the others should read.
        unknown = np.union1d(leading, np.flatnonzero(~self.sensors & (self.first.own > 1).any(0)))
        expected = expected_values(monitor, centred[None], unknown)[0]
        return Episode(
            *(*rows, kind, tuple(names[i] for i in leading), self.alarms, self.peak, *rows, None),
            STATISTICS[self.first.ratios.argmax()],
            tuple(readings[leading].tolist()),
            tuple(expected[np.searchsorted(unknown, leading)].tolist()),
        )


class _Track:
    """The episodes of the process, or those of sensor trouble."""

    def __init__(self, statistics: list[int], sequences: Array, pause: int) -> None:
        self.statistics, self.sequences, self.pause = statistics, sequences, pause
        self.tallies: list[_Tally] = []
        # The standing alarm, and after it the events that have begun since and are still going on.
        self.open: list[_Tally] = []

    def add(self, alarm: _Alarm) -> None:
        row, evidence = alarm.row, alarm.own.max(axis=0)
        self.open = [
            tally
            for tally in self.open
            if row - tally.last <= self.pause + 1
            and self.sequences[row] == self.sequences[tally.last]
        ]
        if not self.open:
            self._begin(alarm, np.ones(len(evidence), dtype=bool))
            self.last_join, self.last_clear = row, np.full(len(evidence), -np.inf)
        standing = self.open[0]
        standing.add(alarm)
        self.last_clear[standing.sums[0].argmax()] = row
        joining = (evidence > _CLEAR) & (row - self.last_clear > _QUIET_ROWS)
        self.last_clear[evidence > _CLEAR] = row
        if joining.any():
            if row - self.last_join > _SPREADING_ROWS:
                self._begin(self._narrowed(alarm, joining), joining)
            self.open[-1].sensors |= joining
            self.last_join = row
        for tally in self.open[1:]:
            if evidence[tally.sensors].max() > 1:
                tally.add(self._narrowed(alarm, tally.sensors))

    def _begin(self, alarm: _Alarm, sensors: Array) -> None:
        self.open.append(_Tally(alarm, sensors, alarm))
        self.tallies.append(self.open[-1])

    def _narrowed(self, alarm: _Alarm, sensors: Array) -> _Alarm:
        """Return the alarm that some sensors raise by their own evidence."""
        ratios = np.zeros(len(STATISTICS))
        ratios[self.statistics] = alarm.own[:, sensors].max(axis=1)
        return alarm._replace(ratios=ratios)


def episodes(
    monitor: Monitor, blocks: Iterable[Watched], sequences: Array, pause: int, names: Sequence[str]
) -> list[Episode]:
    """Join the alarms of one sequence that have at most `pause` rows between them.

    Parameters
    ----------
    monitor : Monitor
    blocks : iterable of Watched
    sequences : ndarray of shape (rows,)
        The number of each row's sequence.
    pause : int
    names : list of str
        Those of the sensors.

    Returns
    -------
    list of Episode
        In the order of their starts, which are row numbers. They may overlap.
    """
    tracks = [_Track(own, sequences, pause) for own in ([DRIFT, SPREAD], [RELATION, FROZEN])]
    trouble = TROUBLE & (not monitor.format_2)
    for seen in blocks:
        report = Report(seen.values, monitor.limits, 0, monitor.format_2)
        if not report.alarm.any():
            continue
        blame, faults = contributions(monitor, seen)
        levels = seen.centred @ monitor.isolation
        values = np.stack([seen.readings, seen.centred], axis=1)
        blame += faults.sum(axis=1) * monitor.format_2
        for track, statistics, kinds, own, blamed in (
            (tracks[0], ~trouble, report.kind, own_evidence(monitor, seen), blame),
            (tracks[1], trouble, [_SENSOR] * len(blame), faults, faults.sum(axis=1)),
        ):
            ratios = seen.values / monitor.limits * statistics
            terms = np.stack([blamed, levels, levels**2], axis=1)
            for i in np.flatnonzero(ratios.max(axis=1) > 1).tolist():
                # Copies, so that a remembered alarm does not keep its whole block in memory.
                arrays = (array[i].copy() for array in (ratios, own, terms, values))
                track.add(_Alarm(seen.rows.start + i, kinds[i], *arrays))
    found = (tally.episode(monitor, names) for track in tracks for tally in track.tallies)
    return sorted(found, key=lambda episode: episode.start)
