"""Optional dependencies, and the progress bar that one of them draws."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any


def require(module: str, purpose: str, extra: str = "full") -> ModuleType:
    """Import an optional module, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs {module.partition('.')[0]}, which comes with the extra '{extra}'. "
            f'Run pip install ".[{extra}]" in the sfa_tk folder.'
        ) from error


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
