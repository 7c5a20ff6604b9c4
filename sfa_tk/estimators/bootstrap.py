"""The parametric bootstrap around any classifier."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from sfa_tk.core.classes.gaussian import noisy_copies
from sfa_tk.core.inputs.checks import as_count, as_number
from sfa_tk.core.inputs.frames import frame_like, is_frame
from sfa_tk.core.inputs.labels import require_classes
from sfa_tk.core.inputs.tables import as_matrix, require_finite
from sfa_tk.core.inputs.times import as_groups, as_weights
from sfa_tk.core.inputs.views import Array
from sfa_tk.estimators.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sfa_tk.estimators.targets import checked_labels, weighted_labels
from sfa_tk.estimators.validation import check_columns, checked_table, is_dask, seeded_generator


def _inner_has(method: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(getattr(self, "estimator_", self.estimator), method)


class ParametricBootstrap(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Fit a classifier on the training rows plus noisy copies of them.

    Only `fit` adds copies, so in cross-validation none stems from a test row. Put a parameter
    search around this estimator, not inside it, where the copies would be scored too.

    Parameters
    ----------
    estimator : classifier
        A clone of it is fitted.
    n_copies : int, default=200
        The number of rows to add. Each class gets its share.
    noise : float, default=1.0
        The noise's standard deviation, as a multiple of each column's.
    method : {1, 2, 3}, default=3
        1 scatters the copies about the rows and 2 about the class means, both with the columns'
        overall deviations. 3 scatters them about the class means with each class's own deviations,
        and needs two rows in every class.
    random_state : int, Generator, RandomState or None, default=0
        Draws the copies. The classifier keeps its own seed.

    Attributes
    ----------
    estimator_ : classifier
        The fitted clone.
    classes_ : ndarray of shape (n_classes,)
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if `X` had column names.

    References
    ----------
    W. Konen, "SFA classification with few training data: Improvements with parametric bootstrap",
    2012.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> from sfa_tk.estimators import ParametricBootstrap
    >>> X, y = load_wine(return_X_y=True)
    >>> forest = RandomForestClassifier(30, random_state=0)
    >>> ParametricBootstrap(forest).fit(X[::6], y[::6]).score(X, y) > 0.9
    True
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    estimator_: Any

    def __init__(
        self,
        estimator: Any,
        n_copies: int = 200,
        *,
        noise: float = 1.0,
        method: int = 3,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.n_copies = n_copies
        self.noise = noise
        self.method = method
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None
    ) -> ParametricBootstrap:
        """Add the copies and fit the classifier. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : array_like of shape (n_samples, n_features)
        y : array_like of shape (n_samples,)
            Labels of two classes or more.
        sample_weight : array_like of shape (n_samples,), optional
            Passed to the classifier. A copy has the weight of its row, and a row of weight 0 is
            left out. The noise does not depend on the other weights.
        groups : array_like of shape (n_samples,), optional
            Passed on if the classifier's own ``fit`` takes groups. A copy joins its row's group.

        Returns
        -------
        self
        """
        count, noise = as_count(self.n_copies, "n_copies", 0), as_number(self.noise, "noise")
        method, rng = as_count(self.method, "method", 1, 3), seeded_generator(self.random_state)
        draft = copy.copy(self)
        x = as_matrix(checked_table(draft, X, reset=True), "X")
        labels, used, passed = checked_labels(self, y, len(x)), np.arange(len(x)), {}
        if groups is not None and has_fit_parameter(self.estimator, "groups"):
            passed["groups"] = as_groups(groups, len(x))
        if (weights := weighted_labels(labels, sample_weight, None)[1]) is not None:
            # The classifier gets the weights as they were given, not scaled to be counts.
            passed["sample_weight"] = as_weights(sample_weight, len(x))
            used = np.flatnonzero(weights)
            x, labels = x[used], labels.only(used)
        require_classes(labels, "y", 2 if method == 3 else 1)
        sources, copies = noisy_copies(x, "X", labels, count, noise, method, rng)
        origins = np.concatenate([np.arange(len(x)), sources])
        # The classifier may pick columns by name, and weight classes by label.
        draft.estimator_ = clone(self.estimator).fit(
            frame_like(X, np.concatenate([x, copies])),
            labels.classes[labels.codes[origins]],
            **{name: values[used[origins]] for name, values in passed.items()},
        )
        draft.classes_ = labels.classes
        self.__dict__ = draft.__dict__
        return self

    def predict(self, X: Any) -> Array:
        """Return the classifier's predictions."""
        return self._delegated("predict", X)

    @available_if(_inner_has("predict_proba"))
    def predict_proba(self, X: Any) -> Array:
        """Return the classifier's probabilities."""
        return self._delegated("predict_proba", X)

    @available_if(_inner_has("predict_log_proba"))
    def predict_log_proba(self, X: Any) -> Array:
        """Return the classifier's log-probabilities."""
        return self._delegated("predict_log_proba", X)

    @available_if(_inner_has("decision_function"))
    def decision_function(self, X: Any) -> Array:
        """Return the classifier's decision function."""
        return self._delegated("decision_function", X)

    @available_if(_inner_has("transform"))
    def transform(self, X: Any) -> Array:
        """Return the classifier's transform."""
        return self._delegated("transform", X)

    @available_if(_inner_has("transform"))
    def fit_transform(self, X: Any, y: Any, **fit_params: Any) -> Array:
        """Fit, then transform the rows of `X` without their copies."""
        return self.fit(X, y, **fit_params).transform(X)

    @available_if(_inner_has("get_feature_names_out"))
    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the names of the columns of `transform`."""
        check_is_fitted(self)
        return self.estimator_.get_feature_names_out(input_features)

    def set_output(self, *, transform: str | None = None) -> ParametricBootstrap:
        """Set the container that the classifier's `transform` returns, if it has one."""
        for inner in (self.estimator, getattr(self, "estimator_", None)):
            if hasattr(inner, "set_output"):
                inner.set_output(transform=transform)  # type: ignore[union-attr]
        return self

    def _delegated(self, method: str, X: Any) -> Any:
        check_is_fitted(self)
        if not is_dask(X):
            require_finite(checked_table(self, X, reset=False), "X")
        named = is_frame(X) or is_dask(X)
        if named and (order := check_columns(self, X, X.shape[1], reset=False)):
            # The classifier may insist on the order of training, or go by position.
            is_arrow = hasattr(type(X), "from_arrays")
            X = X.select(order) if is_arrow else getattr(X, "iloc", X)[:, order]
        return getattr(self.estimator_, method)(X)

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.transformer_tags = inner.transformer_tags
        tags.non_deterministic = inner.non_deterministic
        return tags
