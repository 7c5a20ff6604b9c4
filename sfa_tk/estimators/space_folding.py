"""The Space Folding Model as a supervised transformer."""

from __future__ import annotations

import copy
import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from sfa_tk.core.folding.basis import Basis
from sfa_tk.core.folding.train import FoldingSettings, train_folding
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, Subset
from sfa_tk.estimators.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sfa_tk.estimators.targets import checked_labels, weighted_labels
from sfa_tk.estimators.validation import checked_table, seeded_generator


class SpaceFolding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Fold space so that rows of one class meet and rows of different classes part.

    Each axis is cut in two at a folding point, and each half gets a direction and a length of its
    own. That can join the clusters of a class, which no linear map does.

    Parameters
    ----------
    fold_at : {"auto", "mean", "origin", "class"}, default="auto"
        The folding point: the mean of `X`, its origin, or the mean of the most spread-out class,
        which then also provides the axes. ``"auto"`` fits both ``"mean"`` and ``"class"``, and
        keeps the one with the lower objective.
    solver : {"lbfgs", "newton"}, default="lbfgs"
        ``"newton"`` is the paper's much slower method, which moves one vector per iteration.
    alpha : float, optional
        Penalty per pair of rows on moving the vectors from where they fold nothing. By default
        1e-3 for ``"lbfgs"`` and, as in the paper, 0 for ``"newton"``.
    max_iter : int, default=1000
        The most iterations to make. Stopping there raises a ``ConvergenceWarning``.
    tol : float, default=1e-6
        The fit has converged when the objective falls by less than this share.
    block_size : int, optional
        Rows of different classes are compared within random blocks of this size, which keeps the
        time linear in the rows. By default up to 768 rows form one block, and from there the size
        falls to 128. Pass the number of rows, or more, to compare all pairs.
    random_state : int, Generator, RandomState or None, default=0
        Draws the blocks. It has no effect on a single block.

    Attributes
    ----------
    folding_vectors_ : ndarray of shape (2 * n_features, n_features)
        With ``z = (X - folding_point_) @ axes_``, the output is
        ``[max(z, 0), max(-z, 0)] @ folding_vectors_``.
    fold_at_ : {"mean", "origin", "class"}
        The folding point that was used.
    folding_point_ : ndarray of shape (n_features,)
    axes_ : ndarray of shape (n_features, n_features)
    energy_ : ndarray of shape (n_iter_ + 1,)
        The cross entropy over all pairs, at the start and after each iteration.
    objective_ : ndarray of shape (n_iter_ + 1,)
        The energy plus the penalty, which is what the solver lowers.
    exact_ : bool
        False if there were several blocks, which makes the energy an estimate.
    converged_ : bool
    n_iter_ : int
    classes_ : ndarray of shape (n_classes,)
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features,)
        Only if `X` has column names that are all strings.

    References
    ----------
    M. T. Pham, K. Tachibana, T. Yoshikawa and T. Furuhashi, "Feature Extraction based on Space
    Folding Model and Application to Machine Learning".

    Examples
    --------
    >>> from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    >>> from sklearn.pipeline import make_pipeline
    >>> X = [[-2.2], [-1.8], [-0.3], [0.2], [1.9], [2.1]]
    >>> y = ["out", "out", "in", "in", "out", "out"]
    >>> model = make_pipeline(SpaceFolding(), LinearDiscriminantAnalysis()).fit(X, y)
    >>> model.predict([[-2.0], [0.0], [2.0]]).tolist()
    ['out', 'in', 'out']
    """

    classes_: Array
    fold_at_: str
    folding_point_: Array
    axes_: Array
    folding_vectors_: Array
    energy_: Array
    objective_: Array
    exact_: bool
    converged_: bool
    n_iter_: int

    def __init__(
        self,
        fold_at: str = "auto",
        *,
        solver: str = "lbfgs",
        alpha: float | None = None,
        max_iter: int = 1000,
        tol: float = 1e-6,
        block_size: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.fold_at = fold_at
        self.solver = solver
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol
        self.block_size = block_size
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> SpaceFolding:
        """Learn the folding vectors. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : array_like of shape (n_samples, n_features)
        y : array_like of shape (n_samples,)
            Labels of two classes or more.
        sample_weight : array_like of shape (n_samples,), optional
            A weight counts as that many repeats of its row.

        Returns
        -------
        self
        """
        settings = FoldingSettings.checked({k: getattr(self, k) for k in FoldingSettings._fields})
        draft = copy.copy(self)
        source = Source(checked_table(draft, X, reset=True), "X")
        labels = checked_labels(self, y, len(source))
        weights = weighted_labels(labels, sample_weight, None)[1]
        if weights is not None:
            rows = np.flatnonzero(weights)
            source = Source(Subset(source.x, rows), "X", weights=weights[rows])
            labels = labels.only(rows)
        fit = train_folding(source, labels, settings, seeded_generator(self.random_state))
        if not fit.converged:
            warnings.warn(fit.complaint("max_iter", "tol"), ConvergenceWarning, stacklevel=2)
        self.__dict__ = draft.__dict__
        self.classes_ = labels.classes
        self.fold_at_ = fit.fold_at
        self.folding_point_, self.axes_ = fit.basis
        self.folding_vectors_ = fit.vectors
        self.energy_ = fit.energy
        self.objective_ = fit.objective
        self.exact_ = fit.exact
        self.converged_ = fit.converged
        self.n_iter_ = len(fit.energy) - 1
        return self

    def transform(self, X: Any) -> Array:
        """Fold the rows of `X`.

        Parameters
        ----------
        X : array_like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        check_is_fitted(self)
        table = checked_table(self, X, reset=False)
        return Basis(self.folding_point_, self.axes_).fold(table, "X", self.folding_vectors_)

    @property
    def _n_features_out(self) -> int:
        return self.folding_vectors_.shape[1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
