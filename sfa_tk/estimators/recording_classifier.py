"""A scikit-learn classifier of whole recordings, such as gestures, heartbeats or vibration."""

from __future__ import annotations

import warnings
from typing import Any, ClassVar

import numpy as np
from sklearn.utils.validation import check_array, check_is_fitted

from sfa_tk.core.inputs.checks import as_switch
from sfa_tk.core.inputs.missing import gap_warning, given_marks, missing_marks
from sfa_tk.core.inputs.recordings import CheckedRecordings, with_gaps
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.aspects import recording_rows
from sfa_tk.core.recordings.kernels import faded_probabilities
from sfa_tk.core.recordings.train import FEWEST_STEPS, SpaceChoice, fit_recordings
from sfa_tk.core.recordings.virtual import as_spatial
from sfa_tk.estimators.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sfa_tk.estimators.targets import checked_groups, checked_labels, weighted_labels
from sfa_tk.estimators.validation import fitted_names, record_columns


class RecordingClassifier(
    ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator
):
    """Classify recordings of any lengths by the functions that vary least within each class.

    This is the method of `SFAClassifier` in function spaces that compare recordings by their
    time-warped paths, their local dynamics, their fine detail and their spectra. Nothing needs
    tuning. The result is deterministic and does not depend on the order of the recordings.

    Parameters
    ----------
    virtual_patterns : bool or "auto", default="auto"
        Also train on an early and a late copy of each recording, shifted and stretched in time.
        ``"auto"`` does so for up to 10 recordings a class and 250 in all, and whenever `spatial`
        is given.
    spatial : list, optional
        The two or three channels of a vector in space, by number or by column name, or a list of
        such lists. Two more virtual patterns rotate them slightly.
    class_weight : dict or "balanced", optional
        A factor for the weights of each class's recordings. ``"balanced"`` gives all classes the
        same total.
    missing_values : "auto", number, list of numbers or None, default="auto"
        The values that mark a missing sample, beside NaN. ``"auto"`` takes an exact value far from
        the rest of its channel in training, such as -9999, and warns of it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    choices_ : list of named tuples
        The function spaces in use, each with its name ``space``, its ``shrinkage`` and its
        ``weight`` in the blend. The heaviest is first.
    left_out_error_ : float
        The share of training recordings that are misclassified when their group is left out of
        the regression. It is NaN if no class has examples in two groups.
    delta_values_ : ndarray of shape (n_components_,)
        Twice each slow feature's variance within the classes.
    n_components_ : int
        The number of slow features: ``n_classes - 1``, unless some classes are indistinguishable.
    n_virtual_patterns_ : int
        How many were made of each recording.
    n_steps_ : int
        The length to which recordings are resampled.
    n_features_in_ : int
        The number of channels.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if the recordings were data frames whose columns are named by strings.
    missing_marks_ : ndarray of shape (n_marks, n_features_in_)
        The values that count as missing samples, and NaN in the channels where they do not.

    Examples
    --------
    >>> import numpy as np
    >>> from sfa_tk.estimators import RecordingClassifier
    >>> def circle(steps, sense):
    ...     angle = sense * np.linspace(0, 2 * np.pi, steps)
    ...     return np.column_stack([np.cos(angle), np.sin(angle)])
    >>> recordings = [circle(40, 1), circle(55, 1), circle(35, -1), circle(60, -1)]
    >>> model = RecordingClassifier().fit(recordings, ["left", "left", "right", "right"])
    >>> model.predict([circle(80, -1), 2 * circle(25, 1)]).tolist()
    ['right', 'left']
    """

    choices_: list[SpaceChoice]
    left_out_error_: float
    delta_values_: Array
    n_components_: int
    n_virtual_patterns_: int
    n_steps_: int
    missing_marks_: Array

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        *,
        virtual_patterns: bool | str = "auto",
        spatial: Any = None,
        class_weight: Any = None,
        missing_values: Any = "auto",
    ) -> None:
        self.virtual_patterns = virtual_patterns
        self.spatial = spatial
        self.class_weight = class_weight
        self.missing_values = missing_values

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None
    ) -> RecordingClassifier:
        """Learn the slow features and the classes. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : list of arrays or of data frames, 3-D array, or 2-D table
            Each recording is time x channels. A row of a table is a recording of one channel. NaN
            at either end is padding, and any other NaN is interpolated. A frame with a time index
            is put in the order of time.
        y : array_like of shape (n_recordings,)
            Labels of two classes or more.
        sample_weight : array_like of shape (n_recordings,), optional
            A weight counts as that number of repeats of its recording. Weights that average less
            than 1 are scaled up to that.
        groups : array_like of shape (n_recordings,), optional
            The person or session of each recording. A group is left out as a whole, so the
            choices and the probabilities suit new groups. By default, near copies form groups.

        Returns
        -------
        self
        """
        virtual = None
        if str(self.virtual_patterns).lower() != "auto":
            virtual = as_switch(self.virtual_patterns, "virtual_patterns, unless 'auto',")
        _check_table(X)
        recordings = with_gaps(X, "X")
        marks = self._marks(recordings)
        recordings = recordings.filled("X", marks)
        spatial = as_spatial(self.spatial, recordings)
        labels = checked_labels(self, y, len(recordings.arrays))
        labels, weights = weighted_labels(labels, sample_weight, self.class_weight)
        groups = checked_groups(groups, labels, weights)
        fit = fit_recordings(recordings, labels, weights, groups, virtual, spatial)
        self._model, self.delta_values_, self.left_out_error_ = fit.readout
        _, self.n_steps_, self.choices_, self.n_virtual_patterns_ = fit
        self.n_components_ = self._n_features_out = len(self.delta_values_)
        self.classes_, self.missing_marks_, self._orders_by_time = labels.classes, marks, True
        record_columns(self, recordings.channels, recordings.labels)
        return self

    def predict(self, X: Any) -> Array:
        """Return the most probable class of each recording.

        Parameters
        ----------
        X : recordings, in any form that `fit` takes

        Returns
        -------
        ndarray of shape (n_recordings,)
        """
        rows = self._rows(X)
        return self.classes_[np.argmax(self._model.logits(rows, "X"), axis=1)]

    def predict_proba(self, X: Any) -> Array:
        """Return the probability of each class, in the order of `classes_`.

        Far from every training recording, all classes are about equally probable.

        Parameters
        ----------
        X : recordings, in any form that `fit` takes

        Returns
        -------
        ndarray of shape (n_recordings, n_classes)
        """
        rows = self._rows(X)
        return faded_probabilities(self._model, rows)

    def transform(self, X: Any) -> Array:
        """Return the slow features, slowest first.

        On the training recordings they have zero mean and unit variance, and are uncorrelated.

        Parameters
        ----------
        X : recordings, in any form that `fit` takes

        Returns
        -------
        ndarray of shape (n_recordings, n_components_)
        """
        rows = self._rows(X)
        return self._model.slow_features(rows, "X")

    def _marks(self, recordings: CheckedRecordings) -> Array:
        marks = given_marks(self.missing_values, recordings.channels)
        if marks is None:
            marks, cells, _ = missing_marks(Source(np.concatenate(recordings.arrays), "X"))
            if cells:
                warnings.warn(gap_warning(cells, recordings.names), stacklevel=3)
        return marks

    def _rows(self, X: Any) -> Array:
        check_is_fitted(self)
        _check_table(X)
        recordings = with_gaps(
            X, "X", self.n_features_in_, fitted_names(self), self._orders_by_time
        )
        shape = getattr(X, "shape", ())
        one_column = shape[1:] == (1,) and all(len(one) == 1 for one in recordings.arrays)
        if one_column and self.n_steps_ > FEWEST_STEPS:
            raise ValueError(
                f"X has shape {shape}, so each of its rows would be a recording of one step. "
                "Pass a single recording as [recording]."
            )
        return recording_rows(recordings.filled("X", self.missing_marks_).arrays, self.n_steps_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags


def _check_table(X: Any) -> None:
    """Refuse a table with a recording in each row in the words that scikit-learn would use."""
    if type(X) is np.ndarray and X.ndim < 3 and not (X.size and np.ndim(X.flat[0])):
        check_array(X, ensure_all_finite=False, input_name="X")
