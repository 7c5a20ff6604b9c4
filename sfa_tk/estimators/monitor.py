"""A process monitor as a scikit-learn outlier detector."""

from __future__ import annotations

import copy
import reprlib
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sfa_tk.core.engine.timeline import Timeline
from sfa_tk.core.inputs.checks import as_count, as_number
from sfa_tk.core.inputs.clock import first_rows, steps_between
from sfa_tk.core.inputs.frames import column_names, column_order, frame_like, is_frame
from sfa_tk.core.inputs.missing import (
    blanked,
    gap_warning,
    given_marks,
    missing_marks,
    without_marks,
)
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.times import time_index
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.monitor import diagnosis
from sfa_tk.core.monitor.episodes import Episode, episodes
from sfa_tk.core.monitor.fitting import fit_monitor
from sfa_tk.core.monitor.memory import FORGOTTEN
from sfa_tk.core.monitor.model import STATISTICS, Monitor, State
from sfa_tk.core.monitor.normal_rows import NormalRows, normal_rows, windows_needed
from sfa_tk.core.monitor.report import Report
from sfa_tk.core.monitor.watch import Watched, advance, watch, watch_on_threads
from sfa_tk.core.runtime.threads import lock_of
from sfa_tk.estimators.base import BaseEstimator, OutlierMixin
from sfa_tk.estimators.dask_source import spooled
from sfa_tk.estimators.live_rows import live_rows
from sfa_tk.estimators.sequences import IN_TIME, each_sequence, is_sequences, series_source, split
from sfa_tk.estimators.validation import fitted_names, is_dask

# Below this, no record is long enough to tell one rate from another.
_RAREST = 1e-9
_COMMONEST = 0.5
_ONE_STEP = np.ones(1)


class SFAMonitor(OutlierMixin, BaseEstimator):
    """Learn a process from normal data, and raise an alarm when new rows depart from it.

    The monitor watches the slow features of the sensors, their steps, the errors made in
    predicting them, and each sensor by itself. Its limits are set on stretches of the training
    data that were held out. Each call treats its rows as new sequences. Only `update` remembers
    the rows of earlier calls.

    ========  ===========================================================================
    T2, Te2   The sums of squares of the slow features and of the fast ones
    S2, Se2   The same for their steps from the row before, each scaled to unit variance
    Q         The sum of squares of the whitened errors in predicting the features
    relation  How far a constant sensor has moved, or an exact dependence is broken
    drift     The largest running mean of a sensor's level or error, scaled by its limit
    spread    The same for the squares of the errors
    frozen    For how long a sensor has kept its value, as a share of what is allowed
    ========  ===========================================================================

    Parameters
    ----------
    false_alarm_rate : float, default=0.01
        The share of new rows that may raise an alarm while the process stays as it was, for all
        statistics together. With few training rows, the limits err on the side of fewer alarms.
        At most 0.5.
    missing_values : "auto", None, float or list of float, default="auto"
        Numbers that stand for a missing value, as in `SFA`.

    Attributes
    ----------
    limits_ : ndarray of shape (9,)
        The limits of T2, Te2, S2, Se2, Q, relation, drift, spread and frozen.
    smallest_offsets_ : ndarray of shape (n_features_in_,)
        For each sensor, in its units, the smallest lasting offset that keeps an alarm standing.
        Infinity for a counter or a shelved sensor.
    sensor_names_ : list of str
        The names of the columns, or else "x0", "x1" and so on.
    counters_, shelved_ : list of str
        The sensors that only rise or only fall, whose levels are not watched, and those that
        `shelve` has set aside.
    n_samples_used_ : int
        The rows that it has learnt from. They are complete, and directly follow two complete
        rows. Of more than 50,000, it takes a sample.
    time_step_ : float or None
        The usual time from one row to the next, if the training rows had times.
    missing_marks_ : ndarray of shape (n_marks, n_features_in_)
        Each row holds one mark for missing values, and NaN in the columns where it is data.
    offset_ : float
        -1, the score at which an alarm begins.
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

    sensor_names_: list[str]
    n_samples_used_: int
    time_step_: float | None
    missing_marks_: Array
    offset_: float
    _model: Monitor
    _state: State
    _timeline: Timeline
    _normal: NormalRows | None

    __metadata_request__fit: ClassVar = IN_TIME
    __metadata_request__partial_fit: ClassVar = IN_TIME
    __metadata_request__predict: ClassVar = IN_TIME
    __metadata_request__decision_function: ClassVar = IN_TIME

    def __init__(self, false_alarm_rate: float = 0.01, *, missing_values: Any = "auto") -> None:
        self.false_alarm_rate = false_alarm_rate
        self.missing_values = missing_values

    @property
    def limits_(self) -> Array:
        """The limits of the nine statistics."""
        return self._model.limits

    @property
    def smallest_offsets_(self) -> Array:
        """Each sensor's smallest lasting offset that keeps an alarm standing, in its units."""
        return diagnosis.smallest_offsets(self._model)

    @property
    def counters_(self) -> list[str]:
        """The sensors whose levels are not watched, because they only rise or only fall."""
        return [self.sensor_names_[i] for i in np.flatnonzero(diagnosis.is_counter(self._model))]

    @property
    def shelved_(self) -> list[str]:
        """The sensors whose values are ignored."""
        return [self.sensor_names_[i] for i in np.flatnonzero(self._model.shelved)]

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        times: Any = None,
        groups: Any = None,
    ) -> SFAMonitor:
        """Learn the normal process and the limits. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : array_like or data frame of shape (n_samples, n_features), or a list of them
            Normal rows in time order. The entries of a list are separate sequences. A row with
            NaN is a gap.
        y : ignored
        sample_weight : array_like of shape (n_samples,), optional
            A weight of zero leaves a row out. The others weigh the rows in the model of the
            process, but the false alarm rate counts every row alike.
        times : array_like of shape (n_samples,), optional
            By default a frame's time index. Absent rows are gaps.
        groups : array_like of shape (n_samples,), optional
            Rows with different labels belong to separate sequences.

        Returns
        -------
        self
        """
        return self._learn(X, True, weights=sample_weight, times=times, groups=groups)

    def partial_fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        times: Any = None,
        groups: Any = None,
    ) -> SFAMonitor:
        """Accept further rows as normal, beside the earlier ones. A failure changes nothing.

        The rows of each call are sequences of their own. A live stream keeps its place, and its
        running averages start again. The parameters are those of `fit`.
        """
        return self._learn(X, False, weights=sample_weight, times=times, groups=groups)

    def fit_predict(self, X: Any, y: Any = None, **keywords: Any) -> Array:
        """Fit, then judge the same rows. They raise fewer alarms than new ones would."""
        self.fit(X, **keywords)
        return self.predict(X, times=keywords.get("times"), groups=keywords.get("groups"))

    def shelve(self, *sensors: str) -> SFAMonitor:
        """Ignore the values of some sensors, named as in `sensor_names_`, without refitting."""
        return self._set_shelved(sensors, True)

    def unshelve(self, *sensors: str) -> SFAMonitor:
        """Watch shelved sensors again."""
        return self._set_shelved(sensors, False)

    def predict(self, X: Any, *, times: Any = None, groups: Any = None) -> Array:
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

    def score_samples(self, X: Any, *, times: Any = None, groups: Any = None) -> Array:
        """Return minus the largest ratio of a statistic to its limit. NaN where `predict` is 0."""
        return _per_sequence(X, -self._scores(X, times, groups))

    def decision_function(self, X: Any, *, times: Any = None, groups: Any = None) -> Array:
        """Return ``score_samples(X) - offset_``, which is negative for an alarm."""
        return _per_sequence(X, 1 - self._scores(X, times, groups))

    def statistics(self, X: Any, *, times: Any = None, groups: Any = None) -> Report:
        """Return each row's statistics with their limits, and its alarm with its kind.

        Parameters
        ----------
        X, times, groups
            As in `predict`.

        Returns
        -------
        Report
        """
        table = self._collect(
            *(X, times, groups, len(STATISTICS) + 1),
            lambda seen: np.column_stack([seen.values, seen.missing.sum(axis=1)]),
        )
        return _per_sequence(
            X, table, lambda _, rows: self._report(rows[:, :-1], rows[:, -1].astype(int))
        )

    def contributions(self, X: Any, *, times: Any = None, groups: Any = None) -> Array:
        """Return how strongly each row points at each sensor. Values above 1 are suspect.

        Parameters
        ----------
        X, times, groups
            As in `predict`.

        Returns
        -------
        ndarray or data frame of shape (n_samples, n_features)
            A frame for a frame. An array's columns are `sensor_names_`. NaN where `X` is NaN.
        """

        def measure(seen: Watched) -> Array:
            process, trouble = diagnosis.contributions(self._model, seen)
            return np.where(seen.missing, np.nan, process + trouble.sum(axis=1))

        return _per_sequence(X, self._collect(X, times, groups, 0, measure), self._labelled)

    def compare(
        self, X: Any, sensors: list[str], *, times: Any = None, groups: Any = None
    ) -> tuple[Array, Array]:
        """Return what some sensors read, and what all the other sensors imply for them.

        Parameters
        ----------
        X, times, groups
            As in `predict`.
        sensors : list of str
            Some of `sensor_names_`.

        Returns
        -------
        actual, expected : ndarray of shape (n_samples, len(sensors))
        """
        chosen = self._positions(sensors)
        if not 0 < len(chosen) == len(set(chosen)):
            raise ValueError(f"sensors is {sensors!r}. Name one sensor or more, each once.")

        def measure(seen: Watched) -> Array:
            expected = diagnosis.expected_values(self._model, seen.centred, chosen)
            return np.hstack([seen.readings[:, chosen], expected])

        actual, expected = np.hsplit(self._collect(X, times, groups, 2 * len(chosen), measure), 2)
        return _per_sequence(X, actual), _per_sequence(X, expected)

    def episodes(
        self, X: Any, *, times: Any = None, groups: Any = None, pause: int = 10
    ) -> list[Episode]:
        """List the alarms as episodes, each with its start, end, kind and leading sensors.

        Parameters
        ----------
        X, times, groups
            As in `predict`.
        pause : int, default=10
            An episode goes on through at most this many rows without an alarm.

        Returns
        -------
        list of Episode
            Sequence by sequence, and within each in the order of their starts. Sensor trouble,
            and an event in other sensors during a standing alarm, have episodes of their own.
        """
        pause = as_count(pause, "pause", 0)
        if is_sequences(X):
            return [
                episode._replace(group=i) if groups is None else episode
                for i, (x, marks) in enumerate(each_sequence(X, times, groups))
                if len(x)
                for episode in self.episodes(x, **marks, pause=pause)
            ]
        source, order, steps = self._arranged(X, times, groups)
        blocks = watch(self._model, State.fresh(self._model), source.x, steps)
        sequences = np.cumsum(first_rows(source))
        labels = time_index(X) if times is None else getattr(times, "array", times)
        labels = range(len(order)) if labels is None else labels
        found = []
        for episode in episodes(self._model, blocks, sequences, pause, self.sensor_names_):
            first, last = order[[episode.first_row, episode.last_row]].tolist()
            group = None if source.groups is None else source.groups.item(episode.first_row)
            ends = {"start": labels[first], "end": labels[last], "group": group}
            found.append(episode._replace(**ends, first_row=first, last_row=last))
        return found

    def update(self, X: Any, *, times: Any = None, new_sequence: bool = False) -> Report:
        """Judge the rows that follow those of the last call. A refused call changes nothing.

        However the rows are split over calls, the results equal those of `statistics` on all of
        them, up to rounding. The model learns nothing from them. Concurrent calls take turns.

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
        if "_model" not in vars(self):
            check_is_fitted(self)
        x, stamps = live_rows(self, X, times)
        x = blanked(self.missing_marks_, x[:]) if len(self.missing_marks_) else x
        with lock_of(self):
            state = State.fresh(self._model) if new_sequence else self._state
            steps = np.ones(len(x)) if x.shape[1:] else _ONE_STEP
            if stamps is not None:
                clock = np.append(state.time, stamps)
                source = Source(clock, "times", times=clock)
                steps = steps_between(source, self._timeline.interval, FORGOTTEN)[1:]
            values, missing, state = advance(self._model, state, x, steps)
            self._state = state if stamps is None else state._replace(time=float(stamps[-1]))
            return self._report(values, missing)

    def _learn(self, X: Any, reset: bool, **per_row: Any) -> SFAMonitor:
        """Fit a copy to these rows and any earlier ones, and adopt it."""
        rate = as_number(self.false_alarm_rate, "false_alarm_rate", _RAREST, _COMMONEST)
        with lock_of(self):
            first = reset or "_model" not in vars(self)
            draft, earlier = copy.copy(self), None if first else self._normal
            if not (first or earlier):
                raise ValueError(
                    "This monitor was saved by release 0.2, without its training rows, so it "
                    "cannot accept more. Fit it again, on a list of the old rows and the new ones."
                )
            source = draft._without_new_marks(draft._source(X, first, **per_row), earlier)
            names = fitted_names(draft)
            if earlier is None:
                draft._timeline, source, _ = Timeline().arranged(source)
                needed = windows_needed(source.columns, rate)
                draft._normal = normal_rows(source, draft._timeline, needed, names)
                draft._model = fit_monitor(draft._normal, rate)
                draft._state = State.fresh(draft._model)
                draft.sensor_names_ = names or [f"x{i}" for i in range(source.columns)]
            else:
                timeline, source, _ = self._timeline.aligned(source)
                source = diagnosis.with_shelved_filled(self._model, source, timeline.interval)
                draft._normal = earlier.joined(normal_rows(source, timeline, 1, names))
                refitted = fit_monitor(draft._normal, rate)
                draft._model = refitted._replace(shelved=self._model.shelved)
                draft._state = self._state._replace(memory=np.zeros(len(draft._model.gains)))
            draft.n_samples_used_ = int(np.count_nonzero(draft._normal.weights))
            draft.time_step_, draft.offset_ = draft._timeline.time_step, -1.0
            self.__dict__ = draft.__dict__
        return self

    def _without_new_marks(self, source: Source, earlier: NormalRows | None) -> Source:
        """Settle the marks for missing values, and return the rows with NaN in their place."""
        marks = given_marks(self.missing_values, source.columns)
        if marks is None:
            known = self.missing_marks_ if earlier else np.empty((0, source.columns))
            found = missing_marks(without_marks(source, known), earlier=earlier and earlier.rows)
            if found.cells:
                warnings.warn(gap_warning(found.cells, fitted_names(self)), stacklevel=4)
            marks = np.vstack([known, found.marks])
        self.missing_marks_ = marks
        return without_marks(source, marks)

    def _source(self, X: Any, reset: bool, **per_row: Any) -> Source:
        source = series_source(self, X, reset=reset, **per_row)
        if is_dask(source.x):
            # Each row needs the state after the one before, so there is nothing to distribute.
            source = Source(spooled(source.x), source.name, source.starts, **source.per_row())
        # An index counts only if training had times, as `update` cannot guess its interval.
        timed = reset or self.time_step_ or per_row["times"] is not None
        return source if timed else replace(source, times=None)

    def _arranged(self, X: Any, times: Any, groups: Any) -> tuple[Source, Array, Array]:
        """Return new rows in time order, their positions in `X`, and the steps between them."""
        check_is_fitted(self)
        source = self._source(X, False, times=times, groups=groups)
        timeline, source, order = self._timeline.aligned(without_marks(source, self.missing_marks_))
        steps = steps_between(source, timeline.interval, FORGOTTEN)
        return source, np.arange(len(source)) if order is None else order, steps

    def _collect(
        self, X: Any, times: Any, groups: Any, width: int, measure: Callable[[Watched], Array]
    ) -> Array:
        """Return `width` measures of each row, in the order of `X`. 0 means one per sensor."""
        source, order, steps = self._arranged(X, times, groups)
        table = np.empty((len(order), width or source.columns))

        def keep(seen: Watched) -> None:
            table[order[seen.rows]] = measure(seen)

        watch_on_threads(self._model, source.x, steps, keep)
        return table

    def _scores(self, X: Any, times: Any, groups: Any) -> Array:
        def measure(seen: Watched) -> Array:
            scores = self._report(seen.values, 0).score
            if seen.missing.any():
                scores[seen.missing.any(axis=1) & (scores <= 1)] = np.nan
            return scores[:, None]

        return self._collect(X, times, groups, 1, measure)[:, 0]

    def _report(self, values: Array, missing: Any) -> Report:
        return Report(values, self._model.limits, missing, self._model.format_2)

    def _positions(self, sensors: Any) -> Array:
        check_is_fitted(self)
        sensors = np.ravel(sensors).tolist()
        if unknown := [name for name in sensors if name not in self.sensor_names_]:
            raise ValueError(
                f"The monitor has no sensor {unknown[0]!r}. Its sensors are "
                f"{reprlib.repr(self.sensor_names_)}."
            )
        return np.array([*map(self.sensor_names_.index, sensors)], dtype=np.intp)

    def _set_shelved(self, sensors: tuple[str, ...], value: bool) -> SFAMonitor:
        positions = self._positions(sensors)
        with lock_of(self):
            shelved = self._model.shelved.copy()
            shelved[positions] = value
            if shelved.all():
                raise ValueError("That would shelve every sensor. Leave at least one to watch.")
            self._model = self._model._replace(shelved=shelved)
        return self

    def _labelled(self, X: Any, rows: Array) -> Any:
        """Give a table the columns of `X` in their order, and its index if pandas holds it."""
        if (names := column_names(X)) and fitted_names(self):
            rows = rows[:, column_order(self.sensor_names_, names, "X")]
        table: Any = frame_like(X, rows) if is_frame(X) else rows
        is_pandas = type(table) is type(X) and hasattr(type(X), "iloc")
        return table.set_axis(X.index) if is_pandas else table

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _per_sequence(X: Any, rows: Array, wrap: Callable[[Any, Array], Any] | None = None) -> Any:
    """Return a result for a table, or a list of them for several sequences."""
    if not is_sequences(X):
        return wrap(X, rows) if wrap else rows
    parts = split(rows, [len(x) for x in X])
    return [*map(wrap, X, parts)] if wrap else parts
