"""What the plots share: making and showing figures, and points coloured by class."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Mapping
from itertools import cycle
from pathlib import Path
from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.backends import backend_registry
from matplotlib.backends.registry import BackendFilter
from matplotlib.figure import Figure

from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.runtime.text import harmless


def new_figure(width: float, height: float) -> Figure:
    """Return a figure that pyplot does not hold on to, so that loops leak nothing."""
    return Figure(figsize=(width, height), layout="constrained")


def plain(text: Any) -> str:
    """Keep a user's text from being read as a formula, and write control characters as escapes."""
    lines = str(text).split("\n")  # A line break can be drawn.
    return "\n".join(map(harmless, lines)).replace("$", r"\$")


def show(figures: Iterable[Figure], block: bool = False) -> None:
    """Show the figures in windows or in the notebook. Without a display, do nothing."""
    from matplotlib import pyplot

    if pyplot.get_backend().lower() in backend_registry.list_builtin(BackendFilter.NON_INTERACTIVE):
        return
    for figure in figures:
        if figure.canvas.manager is None:
            # pyplot adopts whatever its figure class returns.
            pyplot.figure(FigureClass=cast(Any, lambda figure=figure, **_: figure))
    pyplot.show(block=block)


def save_or_show(figures: Mapping[str, Figure], folder: str | Path | None = None) -> None:
    """Save each figure as ``folder/name.png``, or show them all if there is no folder.

    Parameters
    ----------
    figures : dict of str to Figure
    folder : str or path, optional
        Created if need be.
    """
    if folder is None:
        return show(figures.values(), block=True)
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        figure.savefig(Path(folder, f"{name}.png"), dpi=90)


def demo_parser(description: str) -> argparse.ArgumentParser:
    """Return a command line parser whose ``--save DIR`` is meant for `save_or_show`."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--save", metavar="DIR", help="save the figures instead of showing them")
    return parser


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
