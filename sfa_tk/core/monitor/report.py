"""What a monitor says about rows: statistics, alarms and their kinds, and episodes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from sfa_tk.core.inputs.checks import as_choice
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.monitor.diagnosis import contributions
from sfa_tk.core.monitor.model import DRIFT, FROZEN, S2, SE2, SPREAD, STATISTICS, Monitor, Q
from sfa_tk.core.monitor.watch import Watched

KINDS = np.array(["normal", "missing", "operating point", "dynamics"], dtype=object)
_STEADY, _DISTURBED = KINDS[2:]
# Prediction errors are steady if their mean explains at least this share of their mean square.
_STEADY_SHARE = 0.5
# A normal sensor's distance from where it belongs has at most unit variance. This is well above.
_CALM_VARIANCE = 4.0
# An episode names so many sensors.
_LEADING = 3


@dataclass(eq=False)
class Report:
    """The statistics of some rows, with their limits. ``report["T2"]`` gives one of them.

    For a single live row, each attribute lacks its axis of rows.

    Attributes
    ----------
    names : tuple of str
    values : ndarray of shape (rows, statistics)
        NaN for a row in which every value is missing.
    limits : ndarray of shape (statistics,)
    missing : ndarray of int
        How many sensor values each row lacks.
    """

    values: Array
    limits: Array
    missing: Any
    names: ClassVar[tuple[str, ...]] = STATISTICS

    def __getitem__(self, name: str) -> Any:
        return self.values[..., STATISTICS.index(as_choice(name, "The statistic", STATISTICS))]

    @property
    def score(self) -> Any:
        """The largest ratio of a statistic to its limit. Above 1 is an alarm."""
        return np.maximum.reduce(self.values / self.limits, axis=-1)

    @property
    def alarm(self) -> Any:
        """Whether any statistic is above its limit."""
        return self.score > 1

    @property
    def kind(self) -> Any:
        """For an alarm, "operating point" or "dynamics". Otherwise "normal" or "missing"."""
        values, above = self.values.T, (self.values / self.limits > 1).T
        # A steady offset causes prediction errors too, but they keep their sign.
        unsteady = values[DRIFT] ** 2 < _STEADY_SHARE * values[SPREAD]
        disturbed = above[S2] | above[SE2] | above[FROZEN] | unsteady & (above[Q] | above[SPREAD])
        return KINDS[np.where(above.any(axis=0), 2 + disturbed, self.missing > 0)]

    def as_dict(self) -> dict[str, Any]:
        """Return the columns of a table, for example for ``pandas.DataFrame``."""
        verdicts = {"alarm": self.alarm, "kind": self.kind, "score": self.score}
        return {**verdicts, "missing": self.missing, **dict(zip(STATISTICS, self.values.T))}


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
    group: Any = None
    """The label of its group, or its place in a list of sequences."""


def report_of(monitor: Monitor, watched: Watched) -> Report:
    """Return the report on a block."""
    return Report(watched.values, monitor.limits, watched.missing.sum(axis=1))


def episodes(
    monitor: Monitor,
    blocks: Iterable[tuple[slice, Watched]],
    sequences: Array,
    pause: int,
    names: Sequence[str],
) -> list[Episode]:
    """Join the alarms of one sequence that have at most `pause` rows between them.

    `sequences` numbers the sequence of each row, and `names` are those of the sensors.
    """
    tallies: list[_Tally] = []
    for rows, watched in blocks:
        report = report_of(monitor, watched)
        alarms = np.flatnonzero(report.alarm)
        if not len(alarms):
            continue
        blame = np.nan_to_num(contributions(monitor, watched)[alarms])
        levels = watched.centred[alarms] @ monitor.isolation
        terms = np.stack([blame, levels, levels**2], axis=1)
        found = zip(alarms + rows.start, report.kind[alarms], report.score[alarms], terms)
        for row, kind, score, added in found:
            last = tallies[-1].last if tallies else None
            if last is None or row - last > pause + 1 or sequences[row] != sequences[last]:
                tallies.append(_Tally(int(row), np.zeros_like(added)))
            tallies[-1].add(int(row), kind, score, added)
    return [tally.episode(names) for tally in tallies]


@dataclass
class _Tally:
    """An episode so far."""

    first: int
    sums: Array
    """Of the sensors' contributions, their distances from where they belong, and those squared."""
    last: int = 0
    alarms: int = 0
    disturbed: int = 0
    peak: float = 0.0

    def add(self, row: int, kind: str, score: float, added: Array) -> None:
        self.last, self.peak = row, max(self.peak, float(score))
        self.alarms += 1
        self.disturbed += kind == _DISTURBED
        self.sums += added

    def episode(self, names: Sequence[str]) -> Episode:
        blame, means, squares = self.sums / self.alarms
        leading = np.argsort(-blame, kind="stable")[:_LEADING]
        # Slow swings look steady in every single row.
        offset = means[leading[0]] ** 2
        swings = squares[leading[0]] - offset > max(offset, _CALM_VARIANCE)
        kind = _DISTURBED if swings or 2 * self.disturbed > self.alarms else _STEADY
        sensors = tuple(names[i] for i in leading if blame[i] > 0)
        rows = (self.first, self.last)
        return Episode(*rows, kind, sensors, self.alarms, self.peak, *rows)
