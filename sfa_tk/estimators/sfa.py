"""Slow Feature Analysis as a scikit-learn transformer."""

from __future__ import annotations

import copy
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from sfa_tk.core.algorithm import PAIRS_PER_FEATURE
from sfa_tk.core.engine.feature_map import FeatureMap, with_constant
from sfa_tk.core.engine.monomials import (
    MAX_EXPANDED_DIM,
    expanded_dim,
    input_forms,
    require_affordable,
)
from sfa_tk.core.engine.rounding import drowns
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.engine.timeline import Timeline
from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.missing import Findings, described, gap_warning, given_marks, without_marks
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import as_table
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.threads import lock_of
from sfa_tk.core.series.outputs import measured_deltas, timescales
from sfa_tk.core.series.train import NoPairs, Series, SeriesFit
from sfa_tk.core.targets.train import as_shrinkage
from sfa_tk.estimators.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin
from sfa_tk.estimators.sequences import IN_TIME, is_sequences, series_source
from sfa_tk.estimators.series_transform import EachSequence, OneTable
from sfa_tk.estimators.validation import fitted_names

# What a solve sets, and partial_fit outdates, beside the attributes that end in an underscore.
_PRIVATE_RESULTS = ("_model", "_timeline", "_mixing", "_n_features_out")


class SFA(EachSequence, OneTable, ClassNamePrefixFeaturesOutMixin, BaseEstimator):
    """Slow Feature Analysis: the polynomials of a time series that change most slowly.

    The outputs have zero mean and unit variance (over n - 1), are uncorrelated, and come slowest
    first. Unless `n_pca` is set, they do not depend on the units or offsets of the columns. A row
    with NaN is a gap: every pair of complete rows is used.

    Parameters
    ----------
    n_components : int, optional
        Number of outputs; by default all that exist. Asking for more is an error.
    degree : int, default=1
        Degree of the polynomials.
    n_pca : int, optional
        Use only this many principal components of the input, delays included.
    lag : int, default=1
        Differences are taken between samples this far apart.
    delays : int, default=0
        Add this many earlier rows to each row, as further columns.
    delay_step : int, default=1
        The distance between those rows.
    shrinkage : float or "auto", default="auto"
        A ridge that keeps the outputs from tracing slow curves through noise. ``"auto"`` is 0 with
        five pairs of rows for each monomial, and with fewer is chosen on held-out stretches. Above
        0, the order of the outputs weighs their slowness against the size of their weights.
    missing_values : "auto", None, float or list of float, default="auto"
        Numbers that stand for a missing value, as NaN always does. ``"auto"`` recognises such a
        mark by the evidence, one exact value far from the rest of its column, and reports it.
    max_xp_dim : int, default=20000
        The largest number of monomials that is accepted.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    delta_values_ : ndarray of shape (n_components_,)
        The outputs' mean squared differences.
    timescales_ : ndarray of shape (n_components_,)
        The number of rows after which each output's autocorrelation falls to 1/e, if it falls
        exponentially. It is 0 for an output that is no slower than white noise.
    correlations_ : ndarray of shape (n_components_, n_features_in_)
        The correlation of each output with each input column; 0 for a constant column.
    shrinkage_ : float
        The shrinkage in use.
    n_samples_used_, n_pairs_used_ : int
        The rows and the pairs of rows that the fit rests on.
    n_missing_ : ndarray of shape (n_features_in_,)
        The NaNs and marks in each column.
    missing_marks_ : ndarray of shape (n_marks, n_features_in_)
        Each row holds one mark for missing values, and NaN in the columns where it is data.
    time_step_ : float or None
        The usual time between two rows, in seconds for dates; None without times.
    mean_ : ndarray of shape (n_features_in_ * (delays + 1),)
        The mean of the input. With delays, the input of this and the next attributes is the row
        itself, followed by the earlier rows from the latest to the earliest.
    components_ : ndarray of shape (n_components_, n_monomials)
        For degree 1, ``(X - mean_) @ components_.T`` is ``transform(X)``. For higher degrees, the
        weights on the monomials of ``(X - mean_) @ whitening_.T``, less ``expansion_mean_``.
    whitening_, expansion_mean_ : ndarray
        See `components_`. They exist only above degree 1.
    n_components_ : int
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if `X` had column names.

    Examples
    --------
    >>> import numpy as np
    >>> from sfa_tk.estimators import SFA
    >>> t = np.linspace(0, 2 * np.pi, 1000)
    >>> X = np.column_stack([np.sin(t) + np.cos(11 * t) ** 2, np.cos(11 * t)])
    >>> y = SFA(1, degree=2).fit_transform(X)
    >>> print(round(abs(np.corrcoef(y[:, 0], np.sin(t))[0, 1]), 3))
    1.0
    """

    delta_values_: Array
    timescales_: Array
    correlations_: Array
    shrinkage_: float
    n_samples_used_: int
    n_pairs_used_: int
    n_missing_: Array
    time_step_: float | None
    mean_: Array
    components_: Array
    whitening_: Array
    expansion_mean_: Array
    n_components_: int
    missing_marks_: Array

    __metadata_request__fit: ClassVar = IN_TIME
    __metadata_request__partial_fit: ClassVar = IN_TIME
    __metadata_request__transform: ClassVar = IN_TIME
    __metadata_request__score: ClassVar = IN_TIME

    def __init__(
        self,
        n_components: int | None = None,
        *,
        degree: int = 1,
        n_pca: int | None = None,
        lag: int = 1,
        delays: int = 0,
        delay_step: int = 1,
        shrinkage: float | str = "auto",
        missing_values: Any = "auto",
        max_xp_dim: int = MAX_EXPANDED_DIM,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.degree = degree
        self.n_pca = n_pca
        self.lag = lag
        self.delays = delays
        self.delay_step = delay_step
        self.shrinkage = shrinkage
        self.missing_values = missing_values
        self.max_xp_dim = max_xp_dim
        self.verbose = verbose

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        times: Any = None,
        groups: Any = None,
    ) -> SFA:
        """Find the slow features. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : array_like or Dask array of shape (n_samples, n_features), or several sequences
            Samples in time order. A list of tables, or a 3-D array, holds separate sequences.
        y : ignored
        sample_weight : array_like of shape (n_samples,), optional
            A pair weighs the harmonic mean of its rows, and a row of weight 0 is a gap.
        times : array_like of shape (n_samples,), optional
            Numbers or dates; by default a data frame's time index. Absent rows are then gaps,
            shuffled rows are sorted, and a new sequence starts where the clock goes back.
        groups : array_like of shape (n_samples,), optional
            The rows with one label form one sequence.

        Returns
        -------
        self
        """
        draft = copy.copy(self)
        source = draft._source(X, sample_weight, times, groups, reset=True)
        if source.weights is not None and not source.weights.any():
            raise ValueError("Every sample_weight is zero. Give some rows a weight above zero.")
        series, solution = draft._fitted(source, indexed=times is None and source.times is not None)
        draft._keep(series)
        draft._adopt(solution)
        self.__dict__ = draft.__dict__
        return self

    def partial_fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        times: Any = None,
        groups: Any = None,
        new_sequence: bool = False,
    ) -> SFA:
        """Add samples that follow those of the last call. A refused call changes nothing.

        Any split of the data gives what `fit` gives on the whole. With `n_pca` above degree 1,
        that takes the monomials of all columns, since the components are known only at the end.

        Parameters
        ----------
        X : array_like or Dask array of shape (n_samples, n_features), or several sequences
            Each of several sequences is a new one.
        y : ignored
        sample_weight, times, groups : array_like of shape (n_samples,), optional
            As for `fit`. A group continues where it was in an earlier call.
        new_sequence : bool, default=False
            Take no difference between these samples and the earlier ones.

        Returns
        -------
        self
        """
        with lock_of(self):
            earlier = self.__dict__.get("_series")
            if earlier is None and "_model" in self.__dict__:
                raise ValueError(
                    "This model was saved without its sums, so partial_fit cannot continue it. "
                    "Save it with resumable=True, or start again with a clone."
                )
            draft = self if earlier else copy.copy(self)
            source = draft._source(X, sample_weight, times, groups, reset=not earlier)
            if not (new_sequence or is_sequences(X)):
                source.starts = ()
            draft._keep(draft._planned(earlier, whole=False).add(source))
            self.__dict__ = draft.__dict__
        return self

    def score(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        times: Any = None,
        groups: Any = None,
    ) -> float:
        """Return how slow the outputs are on `X`; higher is better.

        Parameters
        ----------
        X, y, sample_weight, times, groups
            As for `fit`.

        Returns
        -------
        float
            Minus the mean of the outputs' delta values: each one's mean squared difference on `X`
            over its variance there. White noise scores -2, and nothing scores above 0.
        """
        model, timeline = self._model, self._timeline
        source = self._source(X, sample_weight, times, groups, reset=False)
        source = without_marks(source, self.missing_marks_)
        return -float(measured_deltas(model, timeline, source).mean())

    @available_if(lambda self: self._degree == 1)
    def inverse_transform(self, X: Any) -> Array:
        """Return the input that linear slow features explain: all of it, if all were kept.

        Parameters
        ----------
        X : array_like of shape (n_samples, n_components_)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        origin = np.zeros(self.n_components_)
        mixing, table = (
            FeatureMap(Space(origin), origin, self._mixing),
            as_table(X, "X", len(origin)),
        )
        return mixing.apply(table, "X", gaps=True) + self.mean_[: self.n_features_in_]

    @available_if(lambda self: self._degree == 2)
    def quadratic_forms(self) -> tuple[Array, Array, Array]:
        """Return H, f and c such that output k is ``x @ H[k] @ x / 2 + f[k] @ x + c[k]``.

        With delays, x is a row followed by its earlier rows.

        Returns
        -------
        H : ndarray of shape (n_components_, n_features, n_features)
        f : ndarray of shape (n_components_, n_features)
        c : ndarray of shape (n_components_,)
        """
        weights = with_constant(self.components_, self.expansion_mean_)
        return input_forms(weights, self.mean_, self.whitening_)

    def _source(self, X: Any, weights: Any, times: Any, groups: Any, reset: bool) -> Source:
        per_row = {"times": times, "groups": groups, "weights": weights}
        return series_source(self, X, reset=reset, verbose=self.verbose, **per_row)

    def _fitted(self, source: Source, indexed: bool) -> tuple[Series, SeriesFit]:
        try:
            return self._planned(None, whole=True).fit(source)
        except NoPairs as error:
            if not indexed:
                cause = error.usage.complaint(fitted_names(self), error.timeline.history)
                raise ValueError(f"{error} {cause or ''}".strip()) from None
        # Nobody asked for the index to be read as a clock, so it must not stop the fit.
        fitted = self._fitted(replace(source, times=None), indexed=False)
        warnings.warn("By its times X has no usable pair, so its index is ignored.", stacklevel=3)
        return fitted

    def _planned(self, earlier: Series | None, whole: bool) -> Series:
        """Check the parameters, and return a series that has them."""
        degree, delays = as_count(self.degree, "degree"), as_count(self.delays, "delays", 0)
        lag, delay_step = as_count(self.lag, "lag"), as_count(self.delay_step, "delay_step")
        timeline, columns = Timeline(lag, delays, delay_step), self.n_features_in_ * (delays + 1)
        count = None if self.n_components is None else as_count(self.n_components, "n_components")
        n_pca = None if self.n_pca is None else as_count(self.n_pca, "n_pca", 1, columns)
        shrinkage = as_shrinkage(self.shrinkage, "shrinkage")
        _require_components(count, expanded_dim(n_pca or columns, degree))
        if degree > 1 or delays:
            lower = "degree or n_pca" if whole else "degree or the columns (n_pca helps only fit)"
            require_affordable(
                max(expanded_dim((whole and n_pca) or columns, degree), delays and columns),
                as_count(self.max_xp_dim, "max_xp_dim"),
                f"delays, {lower}" if delays else lower,
                "max_xp_dim",
            )
        marks = given_marks(self.missing_values, self.n_features_in_)
        if earlier is None:
            return Series(timeline, degree, count, n_pca, shrinkage, marks)
        if earlier.is_closed or (earlier.timeline, earlier.degree) != (timeline, degree):
            raise ValueError(
                "partial_fit cannot continue after degree, lag or the delays have changed, or "
                "after a fit above degree 1 that dropped components, for n_pca or as largely "
                "redundant. Start again with a clone, and use partial_fit throughout."
            )
        return Series(timeline, degree, count, n_pca, shrinkage, marks, earlier.eps, earlier.stream)

    def _keep(self, series: Series) -> None:
        if "_model" in self.__dict__:
            self.__dict__ = {key: value for key, value in vars(self).items() if not _is_result(key)}
        self._series = series

    def _adopt(self, solution: SeriesFit) -> None:
        """Set the fitted attributes."""
        (model, deltas, covariances), deviations, shrinkage, usage, timeline, found = solution
        _require_components(self._series.n_components, len(deltas))
        self._report_far_values(found, usage.rows)
        complaint = usage.complaint(fitted_names(self), timeline.history)
        if complaint:
            warnings.warn(complaint, stacklevel=3)
        dim = model.space.dim if model.space.degree > 1 else self._series.n_pca or model.space.dim
        if self._series.shrinkage == 0 and usage.pairs < PAIRS_PER_FEATURE * dim:
            warnings.warn(
                f"X has only {usage.pairs} pairs for its dimension, so noise will look slow. "
                "Use shrinkage='auto'.",
                stacklevel=3,
            )
        columns = self.n_features_in_
        self._timeline, self._mixing = timeline, covariances[:columns]
        self.correlations_ = self._mixing.T / np.where(deviations, deviations, np.inf)[:columns]
        self.delta_values_, self.shrinkage_ = deltas, shrinkage
        self.n_samples_used_, self.n_pairs_used_ = usage.rows, usage.pairs
        self.n_missing_, self.missing_marks_ = usage.missing, found.marks
        self._set_model(model)

    def _report_far_values(self, found: Findings, rows: int) -> None:
        if found.cells:
            warnings.warn(gap_warning(found.cells, fitted_names(self)), stacklevel=4)
        if found.spikes:
            worst = max(found.spikes, key=lambda far: far.distance)
            message = (
                "X has spikes that outweigh all its other rows, such as "
                f"{described([worst], fitted_names(self))}. If they are faults, make them NaN."
            )
            if drowns(worst.distance, self._series.degree, rows):
                raise ValueError(message)
            warnings.warn(message, stacklevel=4)

    def _set_model(self, model: FeatureMap) -> None:
        """Set the model, and what follows from it, the deltas and the timeline."""
        self.timescales_ = timescales(self.delta_values_, self._timeline.lag)
        self.time_step_ = self._timeline.time_step
        space, mean, self.components_ = model
        self.n_components_ = self._n_features_out = len(model.weights)
        if isinstance(space, Polynomial):
            self.mean_, self.whitening_, self.expansion_mean_ = space.mean, space.W, mean
        else:
            self.mean_ = mean
        self._model = model

    def _solved(self, name: str) -> Any:
        """Solve when a result is first needed after `partial_fit`, which thus stays cheap."""
        if _is_result(name):
            with lock_of(self):
                if not self.__sklearn_is_fitted__():
                    raise NotFittedError("This SFA is not fitted yet. Call fit or partial_fit.")
                try:
                    if "_model" not in self.__dict__:
                        self._adopt(self._series.solve())
                except ValueError as error:
                    # This is an AttributeError too, so hasattr and notebooks survive it.
                    raise NotFittedError(f"The samples so far have no solution. {error}") from None
                if name in self.__dict__:
                    return self.__dict__[name]
        raise AttributeError(f"This {type(self).__name__} has no attribute {name!r}.")

    if not TYPE_CHECKING:  # A type checker would take any misspelt attribute for a solved one.
        __getattr__ = _solved

    @property
    def _degree(self) -> int:
        """The fitted degree, if there is one."""
        if "_model" in self.__dict__:
            return self._model.space.degree
        return self._series.degree if "_series" in self.__dict__ else self.degree

    def __sklearn_is_fitted__(self) -> bool:
        return "_series" in self.__dict__ or "_model" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _is_result(name: str) -> bool:
    return name in _PRIVATE_RESULTS or (name in SFA.__annotations__ and name.endswith("_"))


def _require_components(count: int | None, available: int) -> None:
    if count and count > available:
        raise ValueError(
            f"n_components is {count}, but X gives only {available} independent features. "
            f"Set n_components to at most {available}, or to None for all."
        )
