"""Slow Feature Analysis as a scikit-learn transformer."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from sfa_tk.core.algorithm import SlowFeatures
from sfa_tk.core.fit.series import Series
from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.tables import as_table
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.models.feature_map import FeatureMap, with_constant
from sfa_tk.core.spaces.monomials import (
    MAX_EXPANDED_DIM,
    expanded_dim,
    input_forms,
    require_affordable,
)
from sfa_tk.core.spaces.space import Polynomial, Space
from sfa_tk.core.stats.timeline import Timeline
from sfa_tk.estimators.dask_source import applied
from sfa_tk.estimators.sequences import is_sequences, series_source

# What a solve sets, and partial_fit outdates.
_SOLVED = frozenset(
    [
        "_features",
        "_n_features_out",
        "n_components_",
        "delta_values_",
        "mean_",
        "components_",
        "whitening_",
        "expansion_mean_",
    ]
)


class _OneTable(TransformerMixin):
    """Holds the transform of a single table, which scikit-learn wraps for ``set_output``."""

    _features: SlowFeatures

    def transform(self, X: Any) -> Any:
        model = self._features.model
        return applied(self, X, model.apply, lambda: np.empty((0, len(model.weights))))


class _EachSequence:
    """Splits a list before that wrapper sees it, since the wrapper expects one table."""

    n_components_: int

    def transform(self, X: Any) -> Any:
        """Return the slow features of each row.

        Parameters
        ----------
        X : array_like or Dask array of shape (n_samples, n_features), or a list of them

        Returns
        -------
        ndarray of shape (n_samples, n_components_)
            A lazy Dask array for a Dask array, and a list for a list of sequences.
        """
        one = super().transform  # type: ignore[misc]
        if not is_sequences(X):
            return one(X)
        return [one(x) if len(x) else np.empty((0, self.n_components_)) for x in X]

    def fit_transform(self: Any, X: Any, y: Any = None) -> Any:
        """Fit to `X`, then transform it."""
        return self.fit(X).transform(X)


class SFA(_EachSequence, _OneTable, ClassNamePrefixFeaturesOutMixin, BaseEstimator):
    """Slow Feature Analysis: the polynomials of a time series that change most slowly.

    The outputs have zero mean and unit variance (over n - 1), are uncorrelated, and come slowest
    first. Unless `n_pca` is set, they do not depend on the units or offsets of the columns.

    Parameters
    ----------
    n_components : int, optional
        Number of outputs; by default all that exist. Asking for more is an error.
    degree : int, default=1
        Degree of the polynomials.
    n_pca : int, optional
        Use only this many principal components of the input.
    lag : int, default=1
        Differences are taken between samples this far apart.
    max_xp_dim : int, default=20000
        The largest number of monomials that is accepted.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    delta_values_ : ndarray of shape (n_components_,)
        The outputs' mean squared differences.
    mean_ : ndarray of shape (n_features_in_,)
        The mean of the input.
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

    def __init__(
        self,
        n_components: int | None = None,
        *,
        degree: int = 1,
        n_pca: int | None = None,
        lag: int = 1,
        max_xp_dim: int = MAX_EXPANDED_DIM,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.degree = degree
        self.n_pca = n_pca
        self.lag = lag
        self.max_xp_dim = max_xp_dim
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> SFA:
        """Find the slow features. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : array_like or Dask array of shape (n_samples, n_features), or a list of them
            Samples in time order. The entries of a list are separate sequences.
        y : ignored

        Returns
        -------
        self
        """
        draft = copy.copy(self)
        source = series_source(draft, X, reset=True, verbose=self.verbose)
        draft._keep(draft._planned(None, whole=True).fit(source))
        draft._solve()
        self.__dict__ = draft.__dict__
        return self

    def partial_fit(self, X: Any, y: Any = None, *, new_sequence: bool = False) -> SFA:
        """Add samples that follow those of the last call. A refused call changes nothing.

        Any split of the data gives what `fit` gives on the whole. With `n_pca` above degree 1,
        that takes the monomials of all columns, since the components are known only at the end.

        Parameters
        ----------
        X : array_like or Dask array of shape (n_samples, n_features), or a list of them
            Each entry of a list is a new sequence.
        y : ignored
        new_sequence : bool, default=False
            Take no difference between these samples and the earlier ones.

        Returns
        -------
        self
        """
        earlier = self.__dict__.get("_series")
        draft = self if earlier else copy.copy(self)
        source = series_source(draft, X, reset=not earlier, verbose=self.verbose)
        if not (new_sequence or is_sequences(X)):
            source.starts = ()
        draft._keep(draft._planned(earlier, whole=False).add(source))
        self.__dict__ = draft.__dict__
        return self

    def _planned(self, earlier: Series | None, whole: bool) -> Series:
        """Check the parameters, and return a series that has them."""
        columns = self.n_features_in_
        degree, timeline = as_count(self.degree, "degree"), Timeline(as_count(self.lag, "lag"))
        count = None if self.n_components is None else as_count(self.n_components, "n_components")
        n_pca = None if self.n_pca is None else as_count(self.n_pca, "n_pca", 1, columns)
        _require_components(count, expanded_dim(n_pca or columns, degree))
        if degree > 1:
            require_affordable(
                expanded_dim((whole and n_pca) or columns, degree),
                as_count(self.max_xp_dim, "max_xp_dim"),
                "degree or n_pca" if whole else "degree or the columns (n_pca helps only fit)",
                "max_xp_dim",
            )
        if earlier is None:
            return Series(timeline, degree, count, n_pca)
        if earlier.is_closed or (earlier.timeline, earlier.degree) != (timeline, degree):
            raise ValueError(
                "partial_fit cannot continue after degree or lag has changed, or after fit with "
                "n_pca above degree 1. Start again with a clone, and use partial_fit throughout."
            )
        return Series(timeline, degree, count, n_pca, earlier.eps, earlier.stream)

    def _keep(self, series: Series) -> None:
        if "_features" in self.__dict__:
            self.__dict__ = {key: value for key, value in vars(self).items() if key not in _SOLVED}
        self._series = series

    def _solve(self) -> None:
        features = self._series.solve()
        space, mean, weights = features.model
        _require_components(self._series.n_components, len(weights))
        self._features, self.delta_values_ = features, features.deltas
        self.components_ = weights
        self.n_components_ = self._n_features_out = len(weights)
        if isinstance(space, Polynomial):
            self.mean_, self.whitening_, self.expansion_mean_ = space.mean, space.W, mean
        else:
            self.mean_ = mean

    def __getattr__(self, name: str) -> Any:
        """Solve when a result is first needed after `partial_fit`, which thus stays cheap."""
        if name not in _SOLVED or "_features" in self.__dict__:
            raise AttributeError(f"This {type(self).__name__} has no attribute {name!r}.")
        if "_series" not in self.__dict__:
            raise NotFittedError("This SFA instance is not fitted yet. Call fit or partial_fit.")
        try:
            self._solve()
        except ValueError as error:
            # This is an AttributeError too, so hasattr and the notebook's display survive it.
            raise NotFittedError(f"The samples so far give no solution. {error}") from None
        return getattr(self, name)

    @property
    def _degree(self) -> int:
        """The fitted degree, if there is one."""
        return self._series.degree if "_series" in self.__dict__ else self.degree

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
        mixing = FeatureMap(Space(origin), origin, self._features.covariances)
        return mixing.apply(as_table(X, "X", len(origin)), "X") + self.mean_

    @available_if(lambda self: self._degree == 2)
    def quadratic_forms(self) -> tuple[Array, Array, Array]:
        """Return H, f and c such that output k is ``x @ H[k] @ x / 2 + f[k] @ x + c[k]``.

        Returns
        -------
        H : ndarray of shape (n_components_, n_features, n_features)
        f : ndarray of shape (n_components_, n_features)
        c : ndarray of shape (n_components_,)
        """
        weights = with_constant(self.components_, self.expansion_mean_)
        return input_forms(weights, self.mean_, self.whitening_)

    def __sklearn_is_fitted__(self) -> bool:
        return "_series" in self.__dict__


def _require_components(count: int | None, available: int) -> None:
    if count and count > available:
        raise ValueError(
            f"n_components is {count}, but X gives only {available} independent features. "
            f"Set n_components to at most {available}, or to None for all."
        )
