"""The control charts of a process monitor."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.times import is_dated, time_index
from sfa_tk.core.inputs.views import Array
from sfa_tk.plots.figures import new_figure, plain

_COLOURS = {"operating point": "tab:orange", "dynamics": "tab:red", "missing": "tab:gray"}
# Longer records are drawn in so many bins, each by its largest value, so that no alarm is lost.
_BINS = 2000
_TIME_TICKS = 7
# A chart shows no more than this range, in multiples of its limit.
_LOWEST, _HIGHEST = 0.03, 1e4
# Contributions below 1 are normal. Those beyond the upper end get the darkest colour.
_CONTRIBUTIONS = (1.0, 100.0)


def plot_monitor(
    monitor: Any, X: Any, *, times: Any = None, groups: Any = None, sensors: int = 10
) -> Figure:
    """Draw the alarms, each statistic with its limit, and the sensors that contribute most.

    Parameters
    ----------
    monitor : SFAMonitor
        Fitted.
    X : array_like or data frame of shape (n_samples, n_features)
    times, groups : array_like of shape (n_samples,), optional
        As in `SFAMonitor.fit`. Times label the horizontal axis.
    sensors : int, default=10
        How many sensors to show.

    Returns
    -------
    Figure
    """
    report = monitor.statistics(X, times=times, groups=groups)
    if isinstance(report, list):
        raise ValueError("X holds several sequences. Plot each, or pass one table and groups.")
    blame = np.asarray(monitor.contributions(X, times=times, groups=groups))
    ranked = blame[report.alarm] if report.alarm.any() else blame
    leading = np.argsort(-np.nansum(ranked, axis=0))[: as_count(sensors, "sensors")]
    edges = np.unique(np.linspace(0, len(blame), _BINS + 1).astype(int))

    # A statistic that is always zero has nothing to watch in this process.
    shown = [i for i, values in enumerate(report.values.T) if (values > 0).any()]
    heights = [1.6, *[1.0] * len(shown), 0.5 + 0.25 * len(leading)]
    figure = new_figure(10, 0.8 + 0.7 * sum(heights))
    top, *charts, bottom = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    _chart(top, edges, report.score, 1.0, "score")
    _mark_kinds(top, edges, report.kind)
    for axes, i in zip(charts, shown):
        _chart(axes, edges, report.values[:, i], report.limits[i], report.names[i])

    cells = np.fmax.reduceat(blame[:, leading], edges[:-1]).T.clip(*_CONTRIBUTIONS)
    bands = np.arange(len(leading) + 1) - 0.5
    mesh = bottom.pcolormesh(edges - 0.5, bands, cells, norm=LogNorm(*_CONTRIBUTIONS), cmap="Reds")
    bottom.set_yticks(range(len(leading)), [plain(monitor.sensor_names_[i]) for i in leading])
    bottom.set(xlabel="row", ylim=(bands[-1], bands[0]), facecolor=_COLOURS["missing"])
    clock = time_index(X) if times is None else times
    if clock is not None:
        _label_times(bottom, clock)
    figure.colorbar(mesh, ax=bottom, label="contribution", pad=0.01, aspect=12)
    return figure


def _label_times(axes: Axes, clock: Any) -> None:
    """Write the rows' times at the ticks. The rows stay evenly spaced."""
    rows = np.unique(np.linspace(0, len(clock) - 1, _TIME_TICKS).astype(int))
    chosen = np.asarray(clock)[rows]
    if is_dated(clock):
        labels = ["\n".join([str(time)[:10], str(time)[11:19]]) for time in chosen]
    else:
        labels = [f"{time:g}" if isinstance(time, float) else str(time) for time in chosen]
    axes.set_xticks(rows, [*map(plain, labels)])
    axes.set_xlabel("time")


def _chart(axes: Axes, edges: Array, values: Array, limit: float, name: str) -> None:
    peaks = np.fmax.reduceat(values, edges[:-1]).clip(_LOWEST * limit, _HIGHEST * limit)
    axes.semilogy(edges[:-1], peaks, linewidth=0.7)
    axes.axhline(limit, color="black", linestyle="--", linewidth=0.8)
    low, high = axes.get_ylim()
    axes.set(ylabel=name, ylim=(min(low, limit / 4), max(high, limit * 4)))
    axes.minorticks_off()
    axes.set_yticks([limit], [f"{limit:.3g}"])


def _mark_kinds(axes: Axes, edges: Array, kinds: Array) -> None:
    for kind, colour in _COLOURS.items():
        bins = np.flatnonzero(np.logical_or.reduceat(kinds == kind, edges[:-1]))
        spans = list(zip(edges[bins] - 0.5, np.diff(edges)[bins]))
        where = axes.get_xaxis_transform()
        axes.broken_barh(spans, (0, 0.12), transform=where, color=colour, label=kind, linewidth=0.5)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=len(_COLOURS), frameon=False)
