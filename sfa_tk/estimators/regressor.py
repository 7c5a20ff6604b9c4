"""Slow Feature Analysis as a scikit-learn regressor."""

from __future__ import annotations

import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sfa_tk.core.inputs.missing import blanked, described, given_marks, missing_marks
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import as_matrix
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.targets.sample import Examples, one_class
from sfa_tk.core.targets.train import Regression, fit_number
from sfa_tk.estimators.base import RegressorMixin
from sfa_tk.estimators.dask_source import gathered
from sfa_tk.estimators.tables import TableEstimator
from sfa_tk.estimators.targets import checked_groups, require_target, row_weights


class SFARegressor(RegressorMixin, TableEstimator):
    """Predict numbers by the function that varies least among rows with similar targets.

    That function is a ridge regression. Its function space, its penalty and the weight of each
    column are chosen by the error on left-out rows, so nothing needs tuning. It suits soft sensors
    and calibrations with few rows. The result is deterministic.

    Parameters
    ----------
    degree : int or "auto", default="auto"
        Use the polynomials of this degree. ``"auto"`` blends quadratic polynomials and sums of
        bumps, 1 / (1 + gamma d²) at the distance d from a training row, with a linear trend.
    n_pca : int, optional
        Use only this many principal components of the input. By default all columns are used.
    shrinkage : float or "auto", default="auto"
        The ridge added to the scatter matrix of the expanded rows, as a multiple of their total
        variance. 0 is least squares; ``"auto"`` tries 1e-8 to 100.
    missing_values : "auto", None, float or list of float, default="auto"
        The values beside NaN that stand for a gap. ``"auto"`` finds marks such as -9999, each one
        exact value far from the rest of its column, and names them in a warning. In `y`, such a
        value is an error. A row whose target is a mark that you have named is left out.
    max_xp_dim : int, default=20000
        The largest number of monomials that is accepted. Up to 3,000 rows, there is no limit.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    left_out_error_ : float, or ndarray of shape (n_targets,) if `y` is 2-D
        The root mean square error on training rows when their group is left out, in the units of
        the target. It is NaN if nothing was searched and the rows are too many to overfit.
    choices_ : list of named tuples, or one such list for each target if `y` is 2-D
        The function spaces in use, as in `SFAClassifier`.
    categories_ : dict
        For the position of each column of categories, the list of those in use.
    missing_marks_ : ndarray of shape (n_marks, n_features_in_)
        Each row holds one mark for gaps, and NaN in the columns where that value is data.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if `X` had column names.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from sfa_tk.estimators import SFARegressor
    >>> X, y = make_friedman1(600, noise=1.0, random_state=0)
    >>> model = SFARegressor().fit(X[:100], y[:100])
    >>> model.score(X[100:], y[100:]) > 0.8
    True
    """

    left_out_error_: float | Array
    choices_: list[Any]
    _regressions: list[Regression]
    _flat: bool
    """The target was given as a vector."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None) -> SFARegressor:
        """Learn each target by itself. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : array_like, data frame or Dask array of shape (n_samples, n_features)
            Numbers, text and categories, with NaN or null anywhere.
        y : array_like or Dask array of shape (n_samples,) or (n_samples, n_targets)
        sample_weight : array_like of shape (n_samples,), optional
            A weight counts as that number of repeats of its row. Weights that average less than 1
            are scaled up to that.
        groups : array_like of shape (n_samples,), optional
            The specimen, batch or day of each row. A group is left out as a whole, so the choices
            and `left_out_error_` suit new groups. By default, near copies form groups.

        Returns
        -------
        self
        """
        draft = copy.copy(self)
        source = draft._source(X)
        targets, draft._flat = self._targets(y, len(source))
        labels, weights = one_class(len(source)), row_weights(gathered(sample_weight), len(source))
        groups = checked_groups(gathered(groups), labels, weights)
        examples = Examples(replace(source, codes=labels.codes, weights=weights), labels, groups)
        examples, settings = draft._prepared(examples)
        draft._regressions = [fit_number(examples, target, settings) for target in targets.T]
        draft._complete()
        self.__dict__ = draft.__dict__
        return self

    def predict(self, X: Any) -> Array:
        """Return the predicted targets of each row.

        Parameters
        ----------
        X : array_like, data frame or Dask array of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_targets), as `y` was
            A lazy Dask array for Dask input.
        """
        if "_regressions" not in self.__dict__:
            check_is_fitted(self)
        like = np.empty(0 if self._flat else (0, len(self._regressions)))
        return self._applied(partial(_predicted, self._regressions, self._flat), X, like)

    def _targets(self, y: Any, rows: int) -> tuple[Array, bool]:
        """Return the targets as columns with NaN for their marks, and whether `y` is a vector."""
        require_target(self, y)
        y = y.compute() if hasattr(type(y), "compute") else y
        targets = as_matrix(y, "y")
        if len(targets) != rows:
            raise ValueError(f"y has {len(targets)} rows, but X has {rows}. Pass one for each.")
        marks = given_marks(self.missing_values, targets.shape[1])
        if marks is None:
            marks, cells, _ = missing_marks(Source(targets, "y"))
            if cells:
                # The standards of a calibration can look the same, so no row is dropped unasked.
                raise ValueError(
                    f"y has {described(cells)}, far from its other values. Pass that number as "
                    "missing_values to leave such rows out, or missing_values=None if it is data."
                )
        return blanked(marks, targets), len(getattr(y, "shape", None) or np.asarray(y).shape) == 1

    def _complete(self) -> None:
        """Set the attributes that follow from the regressions."""
        errors = np.array([regression.left_out_error for regression in self._regressions])
        choices = [regression.choices for regression in self._regressions]
        self.left_out_error_ = float(errors[0]) if self._flat else errors
        self.choices_ = choices[0] if self._flat else choices

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _predicted(regressions: list[Regression], flat: bool, x: Table, name: str) -> Array:
    columns = [regression.predict(x, name) for regression in regressions]
    return columns[0] if flat else np.column_stack(columns)
