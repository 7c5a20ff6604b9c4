"""The control charts of a process monitor."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure

from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.times import as_times, is_dated, time_index, time_zone
from sfa_tk.core.inputs.views import Array
from sfa_tk.plots.figures import new_figure, plain

_COLOURS = {
    "operating point": "tab:orange",
    "dynamics": "tab:red",
    "sensor": "tab:purple",
    "missing": "tab:gray",
}
# Longer records are drawn in 2,000 bins, each by its extremes, so that no alarm is lost.
_BINS = 2000
# The ratios to the limits are shown within this range.
_LOWEST, _HIGHEST = 0.1, 1000.0


def plot_monitor(
    monitor: Any, X: Any, *, times: Any = None, groups: Any = None, sensors: int = 4
) -> Figure:
    """Draw the alarms, the statistics that raised them, and the traces of the leading sensors.

    Parameters
    ----------
    monitor : SFAMonitor
        Fitted.
    X : array_like or data frame of shape (n_samples, n_features)
    times, groups : array_like of shape (n_samples,), optional
        As in `SFAMonitor.fit`. Without groups, times make the horizontal axis.
    sensors : int, default=4
        How many sensors to show, each with the values that the other sensors imply for it.

    Returns
    -------
    Figure
    """
    marks = {"times": times, "groups": groups}
    report = monitor.statistics(X, **marks)
    if isinstance(report, list):
        raise ValueError("X holds several sequences. Plot each, or pass one table and groups.")
    # The leaders of the longest and strongest episodes come first, then their runners-up.
    episodes = sorted(monitor.episodes(X, **marks), key=lambda e: -e.alarms * np.log(e.peak))
    ranked = [name for i in range(3) for episode in episodes for name in episode.sensors[i : i + 1]]
    names = [*dict.fromkeys(ranked or monitor.sensor_names_)][: as_count(sensors, "sensors")]
    actual, expected = monitor.compare(X, names, **marks)

    figure = new_figure(10, 3.6 + 1.3 * len(names))
    heights = [0.5, 1.6, *[1] * len(names)]
    top, chart, *traces = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    order, places = _axis(
        traces[-1], time_index(X) if times is None else times, groups, len(actual)
    )
    starts = np.unique(np.linspace(0, len(order) - 1, _BINS).astype(int))
    places = places[starts]

    for level, (kind, colour) in enumerate(_COLOURS.items()):
        marked = places[np.logical_or.reduceat(report.kind[order] == kind, starts)]
        top.plot(marked, np.full(len(marked), -level), "|", color=colour)
    top.set_yticks(-np.arange(len(_COLOURS)), [*_COLOURS], fontsize="x-small")
    top.set_ylim(0.5 - len(_COLOURS), 0.5)

    peaks = np.fmax.reduceat((report.values / report.limits)[order], starts)
    for i, (name, ratios) in enumerate(zip(report.names, peaks.T.clip(_LOWEST, _HIGHEST))):
        style = {"color": f"C{i}", "label": name} if (ratios > 1).any() else {"color": "0.85"}
        chart.semilogy(places, ratios, linewidth=0.7, zorder=len(style), **style)
    chart.axhline(1, color="black", linestyle="--", linewidth=0.8, label="limit")
    chart.set(ylabel="statistic / limit", ylim=(_LOWEST, max(chart.get_ylim()[1], 3)))
    chart.yaxis.set_major_formatter("{x:g}")
    chart.tick_params(axis="y", which="minor", labelleft=False)

    for axes, name, *lines in zip(traces, names, expected.T, actual.T):
        for values, label, colour in zip(lines, ("expected", "actual"), ("0.65", "tab:blue")):
            ends = [extreme.reduceat(values[order], starts) for extreme in (np.fmin, np.fmax)]
            axes.plot(places.repeat(2), np.ravel(ends, "F"), color=colour, lw=0.7, label=label)
        axes.set_title(plain(name), loc="left", fontsize="medium")
        axes.ticklabel_format(axis="y", useOffset=False)
    for axes in (chart, traces[0]):
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
    return figure


def _axis(axes: Axes, clock: Any, groups: Any, rows: int) -> tuple[Array, Array]:
    """Label the horizontal axis. Return the rows from left to right, and their places on it."""
    seconds = None if clock is None or groups is not None else as_times(clock, rows)
    if seconds is None or np.isnan(seconds).any():
        axes.set_xlabel("row" if groups is None else "row, group by group")
        order = np.arange(rows) if groups is None else np.argsort(np.asarray(groups), kind="stable")
        return order, np.arange(rows)
    order = np.argsort(seconds, kind="stable")
    axes.set_xlabel("time")
    if not is_dated(clock):
        return order, seconds[order]
    axes.xaxis_date(time_zone(clock))
    axes.xaxis.set_major_formatter(
        ConciseDateFormatter(axes.xaxis.get_major_locator(), time_zone(clock))
    )
    return order, (1e6 * seconds[order]).astype("datetime64[us]")
