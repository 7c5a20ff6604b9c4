"""A process monitor as a scikit-learn outlier detector."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted

from sfa_tk.core.engine.timeline import Timeline
from sfa_tk.core.inputs.checks import as_count, as_number
from sfa_tk.core.inputs.clock import steps_between
from sfa_tk.core.inputs.frames import frame_like, is_frame
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.times import is_shuffled, time_index
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.monitor.diagnosis import contributions
from sfa_tk.core.monitor.live import advance
from sfa_tk.core.monitor.model import STATISTICS, State
from sfa_tk.core.monitor.report import Episode, Report, episodes, report_of
from sfa_tk.core.monitor.train import train
from sfa_tk.core.monitor.watch import Watched, watch
from sfa_tk.estimators.dask_source import spooled
from sfa_tk.estimators.live_rows import live_rows
from sfa_tk.estimators.sequences import flattened, is_sequences, series_source
from sfa_tk.estimators.validation import fitted_names, is_dask

# Below this, no record is long enough to tell one rate from another.
_RAREST = 1e-9
_COMMONEST = 0.5


class _Pass(NamedTuple):
    """The monitor's way through some rows, sequence by sequence."""

    source: Source
    order: Array
    """The position in the input of each row of `source`."""
    blocks: Iterator[tuple[slice, Watched]]

    def collect(self, measure: Callable[[Watched], Array], *shape: int) -> Array:
        """Return the measures of all rows, in the order of the input."""
        found = np.empty((len(self.order), *shape))
        for rows, watched in self.blocks:
            found[self.order[rows]] = measure(watched)
        return found


class SFAMonitor(OutlierMixin, BaseEstimator):
    """Learn a process from normal data, and raise an alarm when new rows depart from it.

    The monitor watches the slow features of the sensors, their steps, and the errors made in
    predicting them. Its limits are set on stretches of the training data that were held out.
    Each call treats its rows as new sequences. Only `update` remembers the rows of earlier calls.

    ========  ===========================================================================
    T2, Te2   The sums of squares of the slow features and of the fast ones
    S2, Se2   The same for their steps from the row before, each scaled to unit variance
    Q         The sum of squares of the whitened errors in predicting the features
    relation  How far a constant sensor has moved, or an exact dependence is broken
    drift     The largest running mean of a feature's or a sensor's prediction error
    spread    The largest running mean of such an error's square
    frozen    For how long a sensor has kept its value, as a share of what is allowed
    ========  ===========================================================================

    Parameters
    ----------
    false_alarm_rate : float, default=0.01
        The share of new normal rows that may raise an alarm, for all statistics together. With
        few training rows, the limits err on the side of fewer alarms. At most 0.5.

    Attributes
    ----------
    limits_ : ndarray of shape (9,)
        The limits of T2, Te2, S2, Se2, Q, relation, drift, spread and frozen.
    sensor_names_ : list of str
        The names of the columns, or else "x0", "x1" and so on.
    n_samples_used_ : int
        The training rows that are complete, and directly follow two complete rows.
    interval_ : float or None
        The usual time from one row to the next, if the training rows had times.
    offset_ : float
        -1, the score at which an alarm begins.
    model_ : Monitor
        The arrays that the statistics are computed from.
    state_ : State
        What `update` remembers.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if `X` had column names.

    Examples
    --------
    >>> import numpy as np
    >>> from sfa_tk.estimators import SFAMonitor
    >>> X = np.random.default_rng(0).standard_normal((1100, 4))
    >>> monitor = SFAMonitor().fit(X[:1000])
    >>> X[1050:, 2] += 8
    >>> episode = monitor.episodes(X[1000:])[-1]
    >>> episode.start, episode.kind, episode.sensors[0]
    (50, 'operating point', 'x2')
    """

    state_: State

    def __init__(self, false_alarm_rate: float = 0.01) -> None:
        self.false_alarm_rate = false_alarm_rate

    def fit(self, X: Any, y: Any = None, *, times: Any = None, groups: Any = None) -> SFAMonitor:
        """Learn the normal process and the limits. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : array_like or data frame of shape (n_samples, n_features), or a list of them
            Normal rows in time order. The entries of a list are separate sequences. A row with
            NaN is a gap.
        y : ignored
        times : array_like of shape (n_samples,), optional
            By default a frame's time index. Absent rows are gaps.
        groups : array_like of shape (n_samples,), optional
            Rows with different labels belong to separate sequences.

        Returns
        -------
        self
        """
        rate = as_number(self.false_alarm_rate, "false_alarm_rate", _RAREST, _COMMONEST)
        draft = copy.copy(self)
        source = draft._source(X, times, groups, reset=True)
        if source.times is None and groups is None and is_shuffled(time_index(X)):
            warnings.warn(
                "The time index of X is in no order, but a monitor learns how each row follows "
                "those before it. Sort the rows by time, and split a log without shuffling.",
                stacklevel=2,
            )
        # Live rows come oldest first, whichever way the training log was written.
        timeline, source, _ = Timeline().forward(source).aligned(source)
        names = fitted_names(draft)
        draft.model_, draft.n_samples_used_ = train(source, timeline, rate, names)
        draft.limits_, draft.offset_, draft.interval_ = draft.model_.limits, -1.0, timeline.interval
        draft.sensor_names_ = names or [f"x{i}" for i in range(source.columns)]
        draft.state_ = State.fresh(draft.model_.process)
        self.__dict__ = draft.__dict__
        return self

    def fit_predict(self, X: Any, y: Any = None, *, times: Any = None, groups: Any = None) -> Any:
        """Fit, then judge the same rows. They raise fewer alarms than new ones would."""
        return self.fit(X, times=times, groups=groups).predict(X, times=times, groups=groups)

    def predict(self, X: Any, *, times: Any = None, groups: Any = None) -> Any:
        """Return -1 for an alarm, 1 for a normal row, and 0 for an incomplete row without an alarm.

        Parameters
        ----------
        X, times, groups
            As in `fit`. A row with NaN is judged by its other values.

        Returns
        -------
        ndarray of int, of shape (n_samples,)
            A list for a list of sequences, as from the other methods.
        """
        scores = self._scores(X, times, groups)
        return _per_sequence(X, (scores <= 1).astype(int) - (scores > 1))

    def score_samples(self, X: Any, *, times: Any = None, groups: Any = None) -> Any:
        """Return minus the largest ratio of a statistic to its limit. NaN where `predict` is 0."""
        return _per_sequence(X, -self._scores(X, times, groups))

    def decision_function(self, X: Any, *, times: Any = None, groups: Any = None) -> Any:
        """Return ``score_samples(X) - offset_``, which is negative for an alarm."""
        return _per_sequence(X, 1 - self._scores(X, times, groups))

    def statistics(self, X: Any, *, times: Any = None, groups: Any = None) -> Any:
        """Return each row's statistics with their limits, and its alarm with its kind.

        Parameters
        ----------
        X, times, groups
            As in `predict`.

        Returns
        -------
        Report
        """
        table = self._pass(X, times, groups).collect(
            lambda seen: np.column_stack([seen.values, seen.missing.sum(axis=1)]),
            len(STATISTICS) + 1,
        )
        return _per_sequence(
            X, table, lambda _, rows: Report(rows[:, :-1], self.limits_, rows[:, -1].astype(int))
        )

    def contributions(self, X: Any, *, times: Any = None, groups: Any = None) -> Any:
        """Return how strongly each row points at each sensor. Values above 1 are suspect.

        Parameters
        ----------
        X, times, groups
            As in `predict`.

        Returns
        -------
        ndarray or data frame of shape (n_samples, n_features)
            A frame for a frame. The columns are `sensor_names_`. NaN where `X` is NaN.
        """
        table = self._pass(X, times, groups).collect(
            lambda seen: contributions(self.model_, seen), self.n_features_in_
        )
        return _per_sequence(X, table, _labelled)

    def episodes(
        self, X: Any, *, times: Any = None, groups: Any = None, pause: int = 10
    ) -> list[Episode]:
        """List the alarms as episodes, each with its start, end, kind and leading sensors.

        Parameters
        ----------
        X, times, groups
            As in `predict`.
        pause : int, default=10
            An episode goes on through at most so many rows without an alarm.

        Returns
        -------
        list of Episode
            Sequence by sequence, and within each in time order.
        """
        pause = as_count(pause, "pause", 0)
        if is_sequences(X):
            lengths = [len(x) for x in X]
            marks = [_marks_of_each(mark, lengths) for mark in (times, groups)]
            return [
                episode._replace(group=i) if groups is None else episode
                for i, (x, own_times, own_groups) in enumerate(zip(X, *marks))
                if len(x)
                for episode in self.episodes(x, times=own_times, groups=own_groups, pause=pause)
            ]
        way = self._pass(X, times, groups)
        sequences = np.cumsum(steps_between(way.source, None, 2) > 1)
        labels = time_index(X) if times is None else getattr(times, "array", times)
        labels = range(len(way.order)) if labels is None else labels
        found = []
        for episode in episodes(self.model_, way.blocks, sequences, pause, self.sensor_names_):
            first, last = way.order[[episode.first_row, episode.last_row]].tolist()
            if groups is not None:
                episode = episode._replace(
                    group=np.asarray(way.source.groups).item(episode.first_row)
                )
            ends = {"start": labels[first], "end": labels[last]}
            found.append(episode._replace(**ends, first_row=first, last_row=last))
        return found

    def update(self, X: Any, *, times: Any = None, new_sequence: bool = False) -> Report:
        """Judge the rows that follow those of the last call. A refused call changes nothing.

        However the rows are split over calls, the results equal those of `statistics` on all of
        them. The model learns nothing from them.

        Parameters
        ----------
        X : array_like of shape (n_features,) or (n_samples, n_features), or dict
            A dict or a pandas series is one row, and is matched to the sensors by name.
        times : time or array_like of shape (n_samples,), optional
            By default a frame's time index, or the name of a row of such a frame.
        new_sequence : bool, default=False
            Forget the earlier rows.

        Returns
        -------
        Report
            For a row that is not in a table, its `alarm`, `kind` and `score` are single values.
        """
        if "model_" not in self.__dict__:
            check_is_fitted(self)
        state = State.fresh(self.model_.process) if new_sequence else self.state_
        x, stamps = live_rows(self, X, times)
        report, self.state_ = advance(self.model_, state, x, stamps, self.interval_)
        return report

    def _source(self, X: Any, times: Any, groups: Any, *, reset: bool) -> Source:
        source = series_source(self, X, reset=reset, times=times, groups=groups)
        if is_dask(source.x):
            # Each row needs the state after the one before, so there is nothing to distribute.
            return Source(spooled(source.x), source.name, source.starts, **source.per_row())
        return source

    def _pass(self, X: Any, times: Any, groups: Any) -> _Pass:
        check_is_fitted(self)
        source = self._source(X, times, groups, reset=False)
        if times is None and not self.interval_:
            # An index counts only if training had times, as `update` cannot guess its interval.
            source.times = None
        timeline, source, order = Timeline(interval=self.interval_).forward(source).aligned(source)
        follows, process = steps_between(source, timeline.interval, 2) == 1, self.model_.process
        blocks = watch(process, State.fresh(process), source.x, source.name, follows)
        return _Pass(source, np.arange(len(source)) if order is None else order, blocks)

    def _scores(self, X: Any, times: Any, groups: Any) -> Array:
        def measure(seen: Watched) -> Array:
            report = report_of(self.model_, seen)
            return np.where(report.alarm | (report.missing == 0), report.score, np.nan)

        return self._pass(X, times, groups).collect(measure)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _marks_of_each(values: Any, lengths: list[int]) -> list[Any]:
    """Return the times or groups of each sequence. Dates keep their time zone."""
    if values is None:
        return [None] * len(lengths)
    flat = flattened(values, lengths)
    if len(flat) != sum(lengths):
        raise ValueError("times and groups need one value for each row of X.")
    if flat is not values and all(np.ndim(entry) for entry in values):
        return list(values)
    return _split(getattr(flat, "array", flat), lengths)


def _split(values: Any, lengths: list[int]) -> list[Any]:
    return [values[end - length : end] for length, end in zip(lengths, np.cumsum(lengths))]


def _per_sequence(X: Any, rows: Array, wrap: Callable[[Any, Array], Any] | None = None) -> Any:
    """Return a result for a table, or a list of them for several sequences."""
    if not is_sequences(X):
        return wrap(X, rows) if wrap else rows
    parts = _split(rows, [len(x) for x in X])
    return [*map(wrap, X, parts)] if wrap else parts


def _labelled(X: Any, rows: Array) -> Any:
    """Give a table the columns of `X`, and its index if pandas holds it."""
    table: Any = frame_like(X, rows) if is_frame(X) else rows
    return table.set_axis(X.index) if type(table) is type(X) and hasattr(type(X), "iloc") else table
