"""What the command prints: reports, aligned tables, progress and errors."""

from __future__ import annotations

import errno
import io
import os
import sys
import threading
import time
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TextIO

from sfa_tk.core.runtime.text import harmless

# Quick work shows no progress. A terminal rewrites its line, but a log file gains one each time.
_TERMINAL_SECONDS, _FILE_SECONDS = 1.0, 5.0
# A reader such as head has seen enough. Windows reports that as EINVAL.
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)

_failures: list[Exception] = []


@contextmanager
def standard_streams() -> Iterator[None]:
    """Prepare the streams, and report a failure to print only once the files are written."""
    _failures.clear()
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None or stream.closed:
            setattr(sys, name, io.StringIO())
            _failures.extend([OSError("it is closed")] * (name == "stdout"))
        elif isinstance(stream, io.TextIOWrapper):
            # Windows would write files and pipes in its ANSI code page, which lacks most letters.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        yield
    finally:
        say()  # Flushes what argparse has printed.
    for failure in _failures[:1]:
        raise OSError(f"Cannot print to standard output: {failure}.")


@contextmanager
def printing(stream: TextIO) -> Iterator[None]:
    """Go on without a stream that fails."""
    try:
        yield
        stream.flush()
    except OSError as error:
        if error.errno not in _CLOSED_PIPE and stream is not sys.stderr:
            _failures.append(error)
        # Python flushes the stream again when it exits.
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def say(*lines: str, to: TextIO | None = None, end: str = "\n") -> None:
    """Print lines, by default to standard output."""
    with printing(to or sys.stdout):
        for line in lines:
            print(harmless(line), file=to, end=end)


def complain(message: str) -> None:
    """Print an error or a warning as one line."""
    say(f"sfa-tk: {' '.join(message.split())}", to=sys.stderr)


def aligned(rows: Sequence[Sequence[object]], sides: str) -> list[str]:
    """Return the lines of a table. `sides` has "<" or ">" for each column."""
    cells = [[harmless(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells)]

    def padded(cell: str, width: int, side: str) -> str:
        return f"{cell:{side}{width - _width(cell) + len(cell)}}" if width else ""

    return ["  ".join(map(padded, row, widths, sides)).rstrip() for row in cells]


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def counted(count: int, noun: str) -> str:
    """Return "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


@contextmanager
def working(step: str) -> Iterator[Callable[[str], None]]:
    """Show the step and the time so far while the block runs. Yield what names the next step."""
    steps, done, start = [step], threading.Event(), time.monotonic()
    terminal = sys.stderr.isatty()

    def show() -> None:
        line = ""
        while not done.wait(_TERMINAL_SECONDS if terminal else _FILE_SECONDS):
            line = f"{steps[-1]} ({time.monotonic() - start:.0f} s)".ljust(len(line))
            say(line, to=sys.stderr, end="\r" if terminal else "\n")
        if terminal and line:
            say(" " * len(line), to=sys.stderr, end="\r")

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield steps.append
    finally:
        done.set()
        thread.join()
