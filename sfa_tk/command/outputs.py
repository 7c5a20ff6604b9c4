"""The files that a subcommand writes. Their names are checked before any work is done."""

from __future__ import annotations

import csv
import io
import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import numpy as np

from sfa_tk.command.console import printing, say, working
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.extras import require
from sfa_tk.core.runtime.text import harmless
from sfa_tk.files.writing import replace_files, require_writable
from sfa_tk.readers.cells import is_number

Columns = list[tuple[str, Array]]
"""A table of results: each column's heading and cells."""

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_PICTURES = (".png", ".pdf", ".svg")
# A spreadsheet runs a cell that starts so, and in many countries it starts one after a semicolon.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[-=+@])")
_ROWS_AT_ONCE = 10_000


class Outputs:
    """The model, the table and the picture that the user asked for."""

    def __init__(self, args: Namespace, *inputs: Path | None) -> None:
        self.save: Path | None = getattr(args, "save", None)
        self.out: Path | None = args.out
        self.plot: Path | None = args.plot
        self.notes: dict[str, Any] = {}
        """What the saved model remembers about its training file."""
        earlier = [path for path in inputs if path]
        for option, path in (("--save", self.save), ("--out", self.out), ("--plot", self.plot)):
            if path:
                _require_own_place(option, path, earlier)
                require_writable(path)
                earlier.append(path)
        if self.out and self.out.suffix.lower() not in _DELIMITERS:
            raise ValueError(f"--out writes text, so end {self.out} in .csv or .tsv.")
        if self.plot:
            if self.plot.suffix.lower() not in _PICTURES:
                raise ValueError(
                    f"--plot draws a picture, so end {self.plot} in .png, .pdf or .svg."
                )
            require("matplotlib", "--plot")
        if self.save:
            from sfa_tk.estimators.model_files import require_savable

            require_savable(self.save)

    def write(self, model: Any, table: Callable[[], Columns], figure: Callable[[], Any]) -> None:
        """Write the files. The table and the figure are made only if they are wanted."""
        if self.save:
            from sfa_tk.estimators import save_model

            save_model(model, self.save, notes=self.notes)
        if self.out:
            with working("Writing the table"):
                delimiter = _DELIMITERS[self.out.suffix.lower()]
                replace_files([(self.out, partial(_write_file, table(), delimiter))])
        if self.plot:
            with working("Drawing"):
                draw = partial(figure().savefig, format=self.plot.suffix[1:].lower(), dpi=110)
                replace_files([(self.plot, draw)])
        if written := [str(path) for path in (self.save, self.out, self.plot) if path]:
            say(f"Wrote {', '.join(written)}", to=sys.stderr)


def _require_own_place(option: str, path: Path, others: Sequence[Path]) -> None:
    place = Path(os.path.realpath(path))
    if any(map(os.path.islink, (place, *place.parents))):
        raise ValueError(
            f"{option} names {path}, which is in a loop of links. Choose another name."
        )
    for other in others:
        other_place = Path(os.path.realpath(other))
        linked = path.exists() and other.exists() and path.samefile(other)
        if linked or place == other_place:
            raise ValueError(
                f"{option} would replace {other}, which is in use. Choose another name."
            )
        if place.is_relative_to(other_place):
            raise ValueError(
                f"{option} would put {path} among the recordings. Choose another folder."
            )


def print_table(columns: Columns) -> None:
    """Print a table as CSV. Even through a pipe, it may end up on a terminal."""
    with printing(sys.stdout):
        _write_rows(columns, ",", sys.stdout, lambda text: _inert(harmless(text)))


def _write_file(columns: Columns, delimiter: str, file: BinaryIO) -> None:
    texts = (cells.tolist() for _, cells in columns if cells.dtype.kind in "OU")
    plain = all("".join(text).isascii() for text in ([name for name, _ in columns], *texts))
    # Without a byte-order mark, Excel takes UTF-8 for the local encoding.
    text = io.TextIOWrapper(file, "utf-8" if plain else "utf-8-sig", "backslashreplace", newline="")
    _write_rows(columns, delimiter, text, _inert)
    text.detach()


def _write_rows(columns: Columns, delimiter: str, file: TextIO, safe: Callable[[str], str]) -> None:
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow([safe(name) for name, _ in columns])
    for start in range(0, len(columns[0][1]), _ROWS_AT_ONCE):
        parts = (_as_text(cells[start : start + _ROWS_AT_ONCE], safe) for _, cells in columns)
        writer.writerows(zip(*parts))


def _as_text(cells: Array, safe: Callable[[str], str]) -> list[Any]:
    if cells.dtype.kind in "OU":
        return [*map(safe, cells.tolist())]
    if cells.dtype.kind == "f":
        return [f"{value:.8g}" if value == value else "" for value in cells.tolist()]
    return cells.astype(np.int64).tolist()


def _inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return _FORMULA.sub(r"\1'", text) if _FORMULA.search(text) and not is_number(text) else text
