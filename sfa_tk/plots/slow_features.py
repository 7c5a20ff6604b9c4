"""Signals over time: any that are given, or the slow features that an estimator has found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.times import as_times, is_dated, time_index, time_zone
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.series.outputs import duration
from sfa_tk.plots.figures import new_figure, plain

# Longer names would squeeze the panels.
_NAME_LENGTH = 24


def plot_slow_features(
    model: Any,
    X: Any,
    *,
    times: Any = None,
    groups: Any = None,
    names: Sequence[str] | None = None,
    n_features: int = 4,
    n_inputs: int = 4,
) -> Figure:
    """Draw the slowest features over time, each with its timescale and its strongest inputs.

    Parameters
    ----------
    model : SFA
        A fitted estimator.
    X, times, groups
        As for its ``transform``. Times that only rise label the horizontal axis.
    names : sequence of str, optional
        The names of the columns; by default those that the model knows.
    n_features : int, default=4
        The most features to draw.
    n_inputs : int, default=4
        How many of the columns that correlate most with a feature are shown beside it.

    Returns
    -------
    matplotlib.figure.Figure
    """
    count = min(as_count(n_features, "n_features"), model.n_components_)
    names = getattr(model, "feature_names_in_", None) if names is None else names
    y = model.transform(X, times=times, groups=groups)
    y = np.concatenate(list(y)) if isinstance(y, list) or y.ndim == 3 else np.asarray(y)
    clock = time_index(X) if times is None else times
    dated = clock is not None and is_dated(clock)
    where, label = _horizontal(clock, len(y), dated)
    # A line across absent rows would show values that nobody measured.
    step = model.time_step_ if label != "row" else None
    absent = 1 + np.flatnonzero(np.diff(where) > 1.5 * (step or np.inf))
    where, y = np.insert(where, absent, where[absent]), np.insert(y, absent, np.nan, axis=0)
    where = (where * 1e6).astype("datetime64[us]") if label == "date" else where

    figure = new_figure(11, 0.5 + 1.7 * count)
    grid = figure.subplots(count, 2, sharex="col", squeeze=False, width_ratios=[4, 1])
    for k, (course, inputs) in enumerate(grid):
        course.plot(where, y[:, k], linewidth=0.7)
        scale = f"{model.timescales_[k]:.3g} rows"
        if dated and model.time_step_:
            scale += f", or {duration(model.timescales_[k] * model.time_step_)}"
        course.set_title(f"Feature {k + 1}: timescale {scale}", loc="left", fontsize="medium")
        _strongest_inputs(inputs, model.correlations_[k], names, as_count(n_inputs, "n_inputs"))
    if label == "date":
        zone = time_zone(clock)
        ticks = AutoDateLocator(zone)
        grid[-1, 0].xaxis.set_major_locator(ticks)
        grid[-1, 0].xaxis.set_major_formatter(ConciseDateFormatter(ticks, zone))
    grid[-1, 0].set_xlabel(label)
    grid[-1, 1].set_xlabel("correlation")
    return figure


def _horizontal(clock: Any, rows: int, dated: bool) -> tuple[Array, str]:
    if clock is not None and np.shape(clock[:1]) == (1,) and len(clock) == rows:
        seconds = as_times(clock, rows)
        if (np.diff(seconds) >= 0).all():
            return seconds, "date" if dated else "time"
    return np.arange(rows, dtype=np.float64), "row"


def _strongest_inputs(axes: Any, correlations: Array, names: Any, count: int) -> None:
    strongest = np.argsort(-np.abs(correlations), kind="stable")[:count]
    labels = [f"column {i + 1}" if names is None else names[i][:_NAME_LENGTH] for i in strongest]
    colours = np.where(correlations[strongest] < 0, "C1", "C0")
    axes.barh(range(len(strongest)), correlations[strongest], color=colours)
    axes.set_yticks(range(len(strongest)), [*map(plain, labels)], fontsize="small")
    axes.axvline(0, color="black", linewidth=0.7)
    axes.set(xlim=(-1, 1), ylim=(len(strongest) - 0.4, -0.6))


def plot_signals(t: Any, panels: Mapping[str, Mapping[str, Any]]) -> Figure:
    """Draw signals over time, in panels above one another.

    Parameters
    ----------
    t : array_like of shape (n,)
        The times.
    panels : dict
        For each panel's title, its signals by name.

    Returns
    -------
    matplotlib.figure.Figure
    """
    figure = new_figure(8, 0.6 + 1.9 * len(panels))
    column = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, (title, signals) in zip(column, panels.items()):
        lines = [axes.plot(t, values, linewidth=1)[0] for values in signals.values()]
        axes.legend(lines, [*map(plain, signals)], loc="center left", bbox_to_anchor=(1, 0.5))
        axes.set(title=plain(title), ylabel="value")
    column[-1].set_xlabel("t")
    return figure
