"""Signals over time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from sfa_tk.plots.figures import new_figure, plain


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
