"""Making, saving and showing figures."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, cast

from matplotlib.backends import backend_registry
from matplotlib.backends.registry import BackendFilter
from matplotlib.figure import Figure

# Fonts have no glyphs for control characters, and SVG forbids most. A line break can be drawn.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def new_figure(width: float, height: float) -> Figure:
    """Return a figure that pyplot does not hold on to, so that loops leak nothing."""
    return Figure(figsize=(width, height), layout="constrained")


def plain(text: Any) -> str:
    """Keep a user's text from being read as a formula, and write control characters as escapes."""
    return _CONTROLS.sub(lambda match: repr(match[0])[1:-1], str(text)).replace("$", r"\$")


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
