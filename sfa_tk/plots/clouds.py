"""Points coloured by class."""

from __future__ import annotations

from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.plots.figures import plain

# More points would only hide one another.
MAX_POINTS = 5000
_MAX_LEGEND = 48


def thinned(labels: Labels) -> list[Array]:
    """Return each class's row numbers, or an even selection if there are very many."""
    step = 1 + len(labels.codes) // MAX_POINTS
    return [rows[::step] for rows in labels.members()]


def scatter_classes(axes: Axes, points: Table, labels: Labels) -> list[Any]:
    """Draw the first two columns, or a single column against the row number."""
    clouds = []
    for rows, marker in zip(thinned(labels), cycle("o^sDvP*")):
        chosen = points[rows]
        pair = chosen.T[:2] if chosen.shape[1] > 1 else (rows + 1, chosen[:, 0])
        clouds.append(axes.scatter(pair[0], pair[1], s=20, marker=marker, alpha=0.6, linewidths=0))
    return clouds


def class_legend(figure: Figure, clouds: list[Any], labels: Labels) -> None:
    """Name the classes beside the figure."""
    names = [plain(label) for label in labels.classes[:_MAX_LEGEND]]
    title = "class" if len(names) == len(clouds) else f"first {len(names)} classes"
    columns = 1 + (len(names) - 1) // 16
    figure.legend(
        clouds[: len(names)], names, title=title, loc="outside right center", ncols=columns
    )
