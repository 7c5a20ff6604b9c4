"""Blocks of work on a thread pool.

BLAS does not thread the element-wise work between its calls, so it is faster to give each thread
its own blocks and a single-threaded BLAS. Limiting BLAS takes threadpoolctl; without it the
blocks run in the calling thread.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_SCRATCH_LIMIT = 400 << 20
# The BLAS thread limit is process-wide, so only one caller at a time may change it.
_limit_lock = threading.Lock()


@cache
def _blas() -> Any:
    try:
        from threadpoolctl import ThreadpoolController
    except ImportError:
        return None
    return ThreadpoolController().select(user_api="blas")


def share(
    work: Callable[[Iterator[Item]], Result],
    items: Sequence[Item],
    max_workers: int = 16,
    scratch_bytes: int = 0,
) -> list[Result]:
    """Call `work` once per thread, each time with its own part of `items`.

    The parts are consecutive and fixed, so results repeat from run to run. The number of threads
    is what BLAS may use, which follows ``OMP_NUM_THREADS``, threadpoolctl, joblib and Dask.
    If the `scratch_bytes` of all threads would add up to much, the blocks are large enough for
    BLAS to thread them itself, and there is one call.
    """
    workers = min(len(items), max_workers)
    if workers > 1 and _blas() is not None and _limit_lock.acquire(blocking=False):
        try:
            threads = [library.num_threads for library in _blas().lib_controllers]
            workers = min(workers, min(threads, default=1))
            if workers > 1 and workers * scratch_bytes <= _SCRATCH_LIMIT:
                with _blas().limit(limits=1):
                    return _run(work, items, workers)
        finally:
            _limit_lock.release()
    return [work(iter(items))]


def _run(
    work: Callable[[Iterator[Item]], Result], items: Sequence[Item], workers: int
) -> list[Result]:
    from concurrent.futures import ThreadPoolExecutor

    abandoned = threading.Event()

    def part(worker: int) -> Iterator[Item]:
        for item in items[len(items) * worker // workers : len(items) * (worker + 1) // workers]:
            if abandoned.is_set():
                return
            yield item

    with ThreadPoolExecutor(workers - 1) as pool:
        try:
            others = [pool.submit(work, part(worker)) for worker in range(1, workers)]
            return [work(part(0)), *(other.result() for other in others)]
        finally:
            # An error or Ctrl-C should not wait for the remaining blocks.
            abandoned.set()
