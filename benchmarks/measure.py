"""Time and memory measurements, and the synthetic data, that the benchmarks share."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import lfilter


def best_time(run: Callable[[], Any], budget: float = 1.5) -> float:
    """Return the shortest time of repeated runs: at least three, unless they are slow."""
    times: list[float] = []
    while sum(times) < budget or (len(times) < 3 and sum(times) < 4 * budget):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def added_megabytes(run: Callable[[], Any]) -> float:
    """Return how far one run raises the resident memory at its peak. NaN outside Linux."""
    process = Path("/proc/self")
    if not (process / "clear_refs").exists():
        run()
        return float("nan")

    def megabytes(field: str) -> float:
        return int(re.search(rf"{field}:\s*(\d+)", (process / "status").read_text())[1]) * 1024e-6

    (process / "clear_refs").write_text("5")  # resets the peak
    before = megabytes("VmRSS")
    run()
    return megabytes("VmHWM") - before


def time_series(rows: int, columns: int, seed: int = 0) -> np.ndarray:
    """Return mixed autoregressive sources with distinct time scales."""
    rng = np.random.default_rng(seed)
    sources = rng.standard_normal((columns, rows))
    for source, memory in zip(sources, [0.99, *np.linspace(0.9, 0.0, columns - 1)]):
        source[:] = lfilter([np.sqrt(1 - memory**2)], [1, -memory], source)
    mixing = np.linalg.qr(rng.standard_normal((columns, columns)))[0] * np.linspace(1, 2, columns)
    return sources.T @ mixing.T + rng.standard_normal(columns)


def labelled_rows(rows: int, columns: int, classes: int, seed: int = 0) -> tuple[np.ndarray, ...]:
    """Return Gaussian classes that overlap a little, in random order, and their labels."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(rows) % classes
    centres = rng.standard_normal((classes, columns)) * 7 / np.sqrt(columns)
    return centres[labels] + rng.standard_normal((rows, columns)), labels
