"""The transform of a time series, for one table or several sequences."""

from __future__ import annotations

from functools import partial
from typing import Any, overload

import numpy as np
from sklearn import get_config

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.timeline import Timeline, ages
from sfa_tk.core.inputs.clock import steps_between
from sfa_tk.core.inputs.missing import blanked, without_marks
from sfa_tk.core.inputs.tables import as_table
from sfa_tk.core.inputs.views import Array, Mapped, Table
from sfa_tk.core.series.outputs import delayed_outputs
from sfa_tk.estimators.base import TransformerMixin
from sfa_tk.estimators.dask_source import applied, with_neighbours
from sfa_tk.estimators.sequences import each_sequence, is_sequences, series_source
from sfa_tk.estimators.validation import is_dask


class OneTable(TransformerMixin):
    """Holds the transform of a single table, which scikit-learn wraps for ``set_output``."""

    missing_marks_: Array
    _model: FeatureMap
    _timeline: Timeline

    def transform(self, X: Any, *, times: Any = None, groups: Any = None) -> Any:
        """Return the outputs for one table."""
        model, timeline = self._model, self._timeline
        if not timeline.delays:
            function = partial(_row_outputs, model, self.missing_marks_)
            return applied(self, X, function, lambda: np.empty((0, len(model.weights))))
        source = series_source(self, X, reset=False, times=times, groups=groups)
        source = without_marks(source, self.missing_marks_)
        timeline, source, order = timeline.aligned(source)
        steps = steps_between(source, timeline.interval, 2)
        unasked = timeline.interval and times is None and not self._timeline.interval
        if unasked and ages(np.ones(len(steps), dtype=bool), steps).max() < timeline.history:
            # An index that leaves no output is ignored, as it is in the fit.
            steps = steps_between(source, None, 2)
        if len(source) <= timeline.history:
            source = source.copied()  # Dask cannot overlap fewer rows than the delays span.
        if is_dask(source.x):
            function = partial(_block_outputs, model, timeline)
            y = with_neighbours(function, source.x, steps, timeline.history, len(model.weights))
        else:
            y = delayed_outputs(model, timeline, source.x, "X", steps)
        return y if order is None else y[np.argsort(order)]


class EachSequence:
    """Splits a list before that wrapper sees it, since the wrapper expects one table."""

    n_components_: int
    _model: FeatureMap
    _timeline: Timeline

    @overload
    def transform(  # type: ignore[overload-overlap]
        self, X: list[Array], *, times: Any = None, groups: Any = None
    ) -> list[Array]: ...
    @overload
    def transform(self, X: object, *, times: Any = None, groups: Any = None) -> Array: ...
    def transform(self, X: Any, *, times: Any = None, groups: Any = None) -> Array | list[Array]:
        """Return the slow features of each row, and NaN for a row with a missing value.

        With delays, the first rows of a stretch lack a full history. They take the first complete
        output of their stretch, or NaN if it is too short to have one.

        Parameters
        ----------
        X : array_like or Dask array of shape (n_samples, n_features), or several sequences
        times, groups : array_like, optional
            As for `fit`. They matter only with delays.

        Returns
        -------
        ndarray of shape (n_samples, n_components_)
            A lazy Dask array for a Dask array, a list for a list, and 3-D for a 3-D array.
        """
        if type(X) is np.ndarray and self._needs_no_care(X):
            return self._model.apply(X, "X", gaps=True)
        one = super().transform  # type: ignore[misc]
        if not is_sequences(X):
            y, history = one(X, times=times, groups=groups), self._timeline.history
            if history and len(y) <= history:
                raise ValueError(
                    f"X has {len(y)} rows, but with its delays an output needs {history + 1}. "
                    "Pass the earlier rows too."
                )
            return y
        outputs = [
            one(x, **own) if len(x) else np.empty((0, self.n_components_))
            for x, own in each_sequence(X, times, groups)
        ]
        return outputs if isinstance(X, (list, tuple)) else np.stack(outputs)

    def _needs_no_care(self, X: Array) -> bool:
        """Tell whether the model can take `X` as it is, which halves the time for one row."""
        state = self.__dict__
        return (
            "_model" in state
            and X.shape == (1, state["n_features_in_"])
            and X.dtype.kind == "f"
            and not (state["_timeline"].delays or len(state["missing_marks_"]))
            and not ("feature_names_in_" in state or "_sklearn_output_config" in state)
            and get_config()["transform_output"] == "default"
        )

    def fit_transform(self: Any, X: Any, y: Any = None, **fit_params: Any) -> Array:
        """Fit to `X`, then transform it. The keywords are those of `fit`."""
        self.fit(X, **fit_params)
        return self.transform(X, times=fit_params.get("times"), groups=fit_params.get("groups"))


def _row_outputs(model: FeatureMap, marks: Array, x: Table, name: str) -> Array:
    x = Mapped(x, partial(blanked, marks), x.shape[1]) if len(marks) else x
    return model.apply(x, name, gaps=True)


def _block_outputs(model: FeatureMap, timeline: Timeline, rows: Array, steps: Array) -> Array:
    return delayed_outputs(model, timeline, as_table(rows, "X"), "a block of X", steps)
