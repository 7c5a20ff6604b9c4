"""What the command prints: reports, aligned tables, progress and errors."""

from __future__ import annotations

import os
import re
import sys
import threading
import time
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

# A terminal would obey these characters, if a user's file held them.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# Quick work shows no progress. A terminal rewrites its line, but a log file gains one each time.
_TERMINAL_SECONDS, _FILE_SECONDS = 1.0, 5.0


def say(*lines: str, to: TextIO | None = None) -> None:
    """Print lines. Characters that the console lacks, or would obey, appear as escapes."""
    stream = to or sys.stdout
    encoding = getattr(stream, "encoding", None) or "utf-8"
    with printing(stream):
        for line in lines:
            harmless = _CONTROLS.sub(lambda match: repr(match[0])[1:-1], line)
            print(harmless.encode(encoding, "backslashreplace").decode(encoding), file=stream)


@contextmanager
def printing(stream: TextIO) -> Iterator[None]:
    """Go on in silence once a reader such as ``head`` has seen enough, to write the files."""
    try:
        yield
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def complain(message: str) -> None:
    """Print an error or a warning as one line."""
    say(f"sfa-tk: {' '.join(message.split())}", to=sys.stderr)


def aligned(rows: Sequence[Sequence[object]], sides: str) -> list[str]:
    """Return the lines of a table. `sides` has "<" or ">" for each column."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells)]

    def padded(cell: str, width: int, side: str) -> str:
        return f"{cell:{side}{width - _width(cell) + len(cell)}}" if width else ""

    return ["  ".join(map(padded, row, widths, sides)).rstrip() for row in cells]


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def counted(count: int, noun: str) -> str:
    """Return "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


class Work:
    """A piece of work, whose `step` may be renamed as it goes on."""

    def __init__(self, step: str) -> None:
        self.step = step


@contextmanager
def working(step: str) -> Iterator[Work]:
    """Show the present step and the time so far, for as long as the block runs."""
    work, done, start = Work(step), threading.Event(), time.monotonic()
    terminal = sys.stderr.isatty()

    def show() -> None:
        line = ""
        while not done.wait(_TERMINAL_SECONDS if terminal else _FILE_SECONDS):
            line = f"{work.step} ({time.monotonic() - start:.0f} s)".ljust(len(line))
            print(line, end="\r" if terminal else "\n", file=sys.stderr, flush=True)
        if terminal and line:
            print(" " * len(line), end="\r", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield work
    finally:
        done.set()
        thread.join()
