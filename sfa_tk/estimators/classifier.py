"""Slow Feature Analysis as a scikit-learn classifier."""

from __future__ import annotations

import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sfa_tk.core.engine.monomials import MAX_EXPANDED_DIM
from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.targets.readout import Classifier, read_out
from sfa_tk.core.targets.sample import Examples
from sfa_tk.core.targets.train import KernelChoice, fit_targets
from sfa_tk.estimators.base import (
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sfa_tk.estimators.dask_source import gathered
from sfa_tk.estimators.tables import TableEstimator
from sfa_tk.estimators.targets import checked_groups, checked_labels, weighted_labels
from sfa_tk.estimators.validation import is_dask


class SFAClassifier(
    ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, TableEstimator
):
    """Classify by the functions that vary least within each class.

    A ridge penalty keeps these functions from overfitting few rows. By default the penalty, the
    scaling of the columns and the function space are chosen by leave-one-out error, so nothing
    needs tuning. The result is deterministic and does not depend on the order of the rows.

    Parameters
    ----------
    degree : int or "auto", default="auto"
        Use the polynomials of this degree. ``"auto"`` compares quadratic polynomials with sums of
        bumps, 1 / (1 + gamma d²) at the distance d from a training row.
    n_pca : int, optional
        Use only this many principal components of the input. By default all columns are used.
    shrinkage : float or "auto", default="auto"
        The ridge added to the scatter matrix of the expanded rows, as a multiple of their total
        variance. 0 is plain SFA; ``"auto"`` tries 1e-4 to 100. With `degree` and `n_pca` set too,
        a number leaves nothing to search, and the columns count as standardised.
    class_weight : dict or "balanced", optional
        A factor on the weights of each class's rows. ``"balanced"`` gives all classes the same
        total. The probabilities are then those of classes that are more frequent by that factor.
    missing_values : "auto", None, float or list of float, default="auto"
        The values beside NaN that stand for a gap. ``"auto"`` finds marks such as -9999, each one
        exact value far from the rest of its column, and names them in a warning.
    max_xp_dim : int, default=20000
        The largest number of monomials that is accepted. Up to 3,000 rows, they are never written
        out in such numbers, and there is no limit.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    choices_ : list of named tuples
        The function spaces in use, best first, each with its ``scaling``, its ``degree`` or (for
        bumps) ``gamma``, its ``shrinkage`` and its ``weight`` in the blend.
    left_out_error_ : float
        The weighted share of training rows that are misclassified when their group is left out.
        It is NaN if no class has two groups, or if nothing was searched and the rows are too many
        to overfit.
    categories_ : dict
        For the position of each column of categories, the list of those in use.
    missing_marks_ : ndarray of shape (n_marks, n_features_in_)
        Each row holds one mark for gaps, and NaN in the columns where that value is data.
    delta_values_ : ndarray of shape (n_components_,)
        Twice each slow feature's variance within the classes. For classes of equal size, that is
        the mean squared difference between two rows of a class.
    n_components_ : int
        The number of slow features: ``n_classes - 1``, unless the function space holds fewer.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if `X` had column names.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sfa_tk.estimators import SFAClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> model = SFAClassifier().fit(X[::6], y[::6])
    >>> model.score(X, y) > 0.9
    True
    >>> model.transform(X).shape
    (178, 2)
    """

    choices_: list[KernelChoice]
    left_out_error_: float
    delta_values_: Array
    n_components_: int
    _n_features_out: int
    _model: Classifier

    def __init__(
        self,
        degree: int | str = "auto",
        *,
        n_pca: int | None = None,
        shrinkage: float | str = "auto",
        class_weight: dict[Any, float] | str | None = None,
        missing_values: Any = "auto",
        max_xp_dim: int = MAX_EXPANDED_DIM,
        verbose: bool = False,
    ) -> None:
        self.degree = degree
        self.n_pca = n_pca
        self.shrinkage = shrinkage
        self.class_weight = class_weight
        self.missing_values = missing_values
        self.max_xp_dim = max_xp_dim
        self.verbose = verbose

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None
    ) -> SFAClassifier:
        """Learn the slow features and the classes. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : array_like, data frame or Dask array of shape (n_samples, n_features)
            Numbers, text and categories, with NaN or null anywhere.
        y : array_like or Dask array of shape (n_samples,)
            Labels of two classes or more.
        sample_weight : array_like of shape (n_samples,), optional
            A weight counts as that number of repeats of its row. Weights that average less than 1
            are scaled up to that.
        groups : array_like of shape (n_samples,), optional
            The specimen, person or session of each row. A group is left out as a whole, so the
            choices and the probabilities suit new groups. By default, near copies form groups.

        Returns
        -------
        self
        """
        draft = copy.copy(self)
        source = draft._source(X)
        labels = checked_labels(self, gathered(y), len(source))
        labels, weights = weighted_labels(labels, gathered(sample_weight), self.class_weight)
        codes = _codes(source, y if weights is None else None, labels)
        groups = checked_groups(gathered(groups), labels, weights)
        examples = Examples(replace(source, codes=codes, weights=weights), labels, groups)
        examples, settings = draft._prepared(examples)
        fit, draft.choices_ = fit_targets(examples, settings)
        counts, polynomial = examples.labels.counts, bool(draft.choices_[0].degree)
        draft._model, deltas, draft.left_out_error_ = read_out(fit, counts, polynomial)
        draft.classes_, draft.delta_values_ = examples.labels.classes, deltas
        draft.n_components_ = draft._n_features_out = len(deltas)
        self.__dict__ = draft.__dict__
        return self

    def predict(self, X: Any) -> Array:
        """Return the most probable class of each row.

        Parameters
        ----------
        X : array_like, data frame or Dask array of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
            A lazy Dask array for Dask input.
        """
        return self._applied(partial(_predicted, self._fitted, self.classes_), X, self.classes_[:0])

    def predict_proba(self, X: Any) -> Array:
        """Return the probability of each class, in the order of `classes_`.

        Parameters
        ----------
        X : array_like, data frame or Dask array of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            A lazy Dask array for Dask input.
        """
        return self._applied(self._fitted.probabilities, X, np.empty((0, len(self.classes_))))

    def transform(self, X: Any) -> Array:
        """Return the slow features, slowest first.

        On the training rows they have zero mean and unit variance, and are uncorrelated.

        Parameters
        ----------
        X : array_like, data frame or Dask array of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_components_)
            A lazy Dask array for Dask input.
        """
        return self._applied(self._fitted.slow_features, X, np.empty((0, self.n_components_)))

    @property
    def _fitted(self) -> Classifier:
        if "_model" not in self.__dict__:
            check_is_fitted(self)
        return self._model


def _predicted(model: Classifier, classes: Array, x: Table, name: str) -> Array:
    return classes[model.logits(x, name).argmax(axis=1)]


def _codes(source: Source, y: Any, labels: Labels) -> Any:
    if (
        is_dask(y)
        and is_dask(source.x)
        and y.chunks == source.x.chunks[:1]
        and y.dtype.kind in "fiu"
    ):
        # The workers have these labels already, so the task graph need not carry them.
        return y.map_blocks(partial(np.searchsorted, labels.classes), dtype=np.intp)
    return labels.codes.astype(np.min_scalar_type(len(labels.classes)))
