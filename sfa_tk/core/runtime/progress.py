"""An optional progress bar for long fits."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sfa_tk.core.runtime.extras import require

Progress = Callable[[int], Any]


def no_progress(done: int) -> None:
    """Report nothing."""


@contextmanager
def progress_bar(show: bool, total: int, text: str, unit: str = "rows") -> Iterator[Progress]:
    """Yield a function that advances a bar by the given number of units."""
    if not show:
        yield no_progress
        return
    tqdm = require("tqdm.auto", "A progress bar").tqdm
    with tqdm(total=total, desc=text, unit=f" {unit}") as bar:

        def advance(done: int) -> None:
            with bar.get_lock():  # worker threads report too
                bar.update(done)

        yield advance
