"""Slow Feature Analysis as a scikit-learn transformer."""

from __future__ import annotations

import copy
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from sfa_tk.core.fit.slow_features import SlowFeatures, require_components, slow_features
from sfa_tk.core.inputs.blocks import Blocks
from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.tables import Array, as_table
from sfa_tk.core.models.project import project, with_constant
from sfa_tk.core.runtime.progress import progress_bar
from sfa_tk.core.spaces.monomials import (
    MAX_EXPANDED_DIM,
    expanded_dim,
    input_forms,
    require_affordable,
)
from sfa_tk.core.spaces.space import Space
from sfa_tk.core.stats.segments import Piece
from sfa_tk.core.stats.series import Series
from sfa_tk.estimators.dask_blocks import as_blocks, map_blocks, row_chunked
from sfa_tk.estimators.validation import checked_table, is_dask


class _Fit:
    """The sums so far, solved when first needed, so that `partial_fit` stays cheap."""

    def __init__(self, series: Series, n_pca: int | None, count: int | None) -> None:
        self.series, self.n_pca, self.count = series, n_pca, count

    @cached_property
    def features(self) -> SlowFeatures:
        return slow_features(self.series, self.n_pca, self.count)


def _is_sequences(X: Any) -> bool:
    return isinstance(X, (list, tuple)) and any(np.ndim(x) == 2 for x in (*X[:1], *X[-1:]))


class SFA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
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

    _fit: _Fit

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
        draft._fit = draft._extended(None, X, new_sequence=True, final=True)
        draft._fit.features  # noqa: B018 - solve now, so that fit itself reports any error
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
        if self.__sklearn_is_fitted__():
            self._fit = self._extended(self._fit.series, X, new_sequence, final=False)
        else:
            draft = copy.copy(self)
            draft._fit = draft._extended(None, X, new_sequence, final=False)
            self.__dict__ = draft.__dict__
        return self

    def _extended(self, series: Series | None, X: Any, new_sequence: bool, final: bool) -> _Fit:
        degree, lag = as_count(self.degree, "degree"), as_count(self.lag, "lag")
        count = None if self.n_components is None else as_count(self.n_components, "n_components")
        pieces = self._pieces(X, new_sequence, reset=series is None)
        columns = self.n_features_in_
        n_pca = None if self.n_pca is None else as_count(self.n_pca, "n_pca", 1, columns)
        require_components(count, expanded_dim(n_pca or columns, degree))
        if series is None:
            series = Series(degree, lag, n_pca if final and degree > 1 else None)
            if degree > 1:
                require_affordable(
                    expanded_dim(series.n_pca or columns, degree),
                    as_count(self.max_xp_dim, "max_xp_dim"),
                    "degree or n_pca" if final else "degree or the columns (n_pca helps only fit)",
                    "max_xp_dim",
                )
        elif series.n_pca or (series.degree, series.lag) != (degree, lag):
            raise ValueError(
                "partial_fit cannot continue after degree or lag has changed, or after fit with "
                "n_pca above degree 1. Start again with a clone, and use partial_fit throughout."
            )
        if not (final or self.verbose):
            return _Fit(series.add(pieces), n_pca, count)
        # Dask shows a bar of its own, and the small calls of partial_fit need none.
        rows = sum(len(piece.rows) for piece in pieces if not isinstance(piece.rows, Blocks))
        show = self.verbose and rows > (0 if final else 100_000)
        with progress_bar(show, rows * min(degree, 2), "SFA") as progress:
            # Fewer rows than columns stay as they are, and never need a covariance matrix.
            extend = series.extend if final and rows >= columns else series.add
            series = extend(pieces, progress)
        return _Fit(series, n_pca, count)

    def _pieces(self, X: Any, new_sequence: bool, reset: bool) -> list[Piece]:
        if not _is_sequences(X):
            return [Piece(self._rows(X, reset), "X", new_sequence)]
        pieces: list[Piece] = []
        for i, x in enumerate(X):
            if np.shape(x)[:1] != (0,):
                try:
                    pieces.append(Piece(self._rows(x, reset and not pieces), f"X[{i}]", True))
                except ValueError as error:
                    raise ValueError(f"In the sequence X[{i}]: {error}") from None
        if not pieces:
            raise ValueError("Every sequence in X is empty. Pass at least one sample.")
        return pieces

    def _rows(self, X: Any, reset: bool) -> Any:
        if is_dask(X):
            return as_blocks(row_chunked(self, X, reset=reset), self.verbose)
        return checked_table(self, X, reset=reset)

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
        features = self._features
        if is_dask(X):
            like = np.empty((0, len(features.weights)))
            return map_blocks(row_chunked(self, X, reset=False), features.apply, like)
        return features.apply(checked_table(self, X, reset=False), "X")

    @available_if(lambda self: self.degree == 1)
    def inverse_transform(self, X: Any) -> Array:
        """Return the input that linear slow features explain: all of it, if all were kept.

        Parameters
        ----------
        X : array_like of shape (n_samples, n_components_)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        frame = self._features.frame
        origin = np.zeros(len(frame.W))
        rows = project(Space(origin), as_table(X, "X", len(origin)), "X", frame.DW, origin)
        rows += frame.mean
        return rows

    @available_if(lambda self: self.degree == 2)
    def quadratic_forms(self) -> tuple[Array, Array, Array]:
        """Return H, f and c such that output k is ``x @ H[k] @ x / 2 + f[k] @ x + c[k]``.

        Returns
        -------
        H : ndarray of shape (n_components_, n_features, n_features)
        f : ndarray of shape (n_components_, n_features)
        c : ndarray of shape (n_components_,)
        """
        _, frame, weights, mean, _ = self._features
        return input_forms(with_constant(weights, mean), frame.mean, frame.W)

    @property
    def _features(self) -> SlowFeatures:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This SFA instance is not fitted yet. Call fit or partial_fit.")
        return self._fit.features

    @property
    def _expanded_features(self) -> SlowFeatures:
        if self._features.degree == 1:
            raise AttributeError("Linear SFA has no expansion. Use mean_ and components_.")
        return self._features

    delta_values_ = property(lambda self: self._features.deltas)
    mean_ = property(lambda self: self._features.frame.mean)
    components_ = property(lambda self: self._features.weights)
    whitening_ = property(lambda self: self._expanded_features.frame.W)
    expansion_mean_ = property(lambda self: self._expanded_features.mean)
    n_components_ = _n_features_out = property(lambda self: len(self._features.weights))

    def __sklearn_is_fitted__(self) -> bool:
        return "_fit" in self.__dict__


def _per_sequence(transform: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(transform)
    def transform_each(self: SFA, X: Any) -> Any:
        if not _is_sequences(X):
            return transform(self, X)
        empty = np.empty((0, self.n_components_))
        return [transform(self, x) if len(x) else empty for x in X]

    return transform_each


def _fit_transform(self: SFA, X: Any, y: Any = None) -> Any:
    """Fit to `X`, then transform it."""
    return self.fit(X).transform(X)


# set_output wraps the methods of a class body and expects one table, so lists are split outside.
SFA.transform = _per_sequence(SFA.transform)  # type: ignore[method-assign]
SFA.fit_transform = _fit_transform
