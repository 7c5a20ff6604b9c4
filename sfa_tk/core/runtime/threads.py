"""Blocks of work on a thread pool.

BLAS does not thread the element-wise work between its calls, so it is faster to give each thread
its own blocks and a single-threaded BLAS. Limiting BLAS takes threadpoolctl; without it the
blocks run in the calling thread.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")

_SCRATCH_LIMIT = 400 << 20
_MIDDLING = 1000
# The BLAS thread limit is process-wide, so only one caller at a time may change it.
_limit_lock = threading.Lock()
# In the caller that holds the lock: the threads that BLAS had, as far as they are still free.
_spare_threads: ContextVar[int] = ContextVar("spare_threads", default=1)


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
    With few items, or if the `scratch_bytes` of all threads would add up to much, there is one
    call, and BLAS does the threading.
    """
    # A thread takes about as long to start as a block takes, so each should get several.
    max_workers = min(max_workers, len(items) // 2)
    if max_workers > 1:
        with single_threaded() as threads:
            workers = min(max_workers, threads)
            if workers > 1 and workers * scratch_bytes <= _SCRATCH_LIMIT:
                return _run(work, items, workers)
    return [_tuned(work, iter(items))]


@contextmanager
def single_threaded() -> Iterator[int]:
    """Limit BLAS to one thread, and yield how many it had, which `share` can still use."""
    if not (_blas() and _limit_lock.acquire(blocking=False)):
        yield _spare_threads.get()
        return
    try:
        threads = min((library.num_threads for library in _blas().lib_controllers), default=1)
        with _blas().limit(limits=1):
            _spare_threads.set(threads)
            yield threads
    finally:
        _spare_threads.set(1)
        _limit_lock.release()


def threads_for(size: int) -> AbstractContextManager[Any]:
    """Keep work on a matrix of middling size to one thread.

    More would gain little, and BLAS's threads then spin for a tenth of a second, which slows the
    next blocks by a third. BLAS does not thread tiny matrices anyway.
    """
    return single_threaded() if 24 < size <= _MIDDLING else nullcontext()


def _tuned(work: Callable[[Iterator[Item]], Result], items: Iterator[Item]) -> Result:
    """Run without overflow warnings, since callers check their results and name the cause."""
    with np.errstate(over="ignore", invalid="ignore"):
        return work(items)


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
        token = _spare_threads.set(1)
        try:
            others = [pool.submit(_tuned, work, part(worker)) for worker in range(1, workers)]
            return [_tuned(work, part(0)), *(other.result() for other in others)]
        finally:
            # An error or Ctrl-C should not wait for the remaining blocks.
            abandoned.set()
            _spare_threads.reset(token)
