"""Blocks of work on a thread pool.

BLAS does not thread the element-wise work between its calls, so it is faster to give each thread
its own blocks and a single-threaded BLAS. If threadpoolctl cannot limit the BLAS in use, such as
Apple's Accelerate, the blocks run in the calling thread and BLAS does the threading.
"""

from __future__ import annotations

import io
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# The scratch memory that all threads together may take, in bytes.
_SCRATCH_LIMIT = 400 << 20
# BLAS does not thread matrices up to the first size, and its threads pay beyond the second.
_TINY, _MIDDLING = 24, 1000
# NumPy copies rows that are shorter than its buffer before it works on them. With the usual size
# that hits the blocks of a dozen columns or more, and costs two threads a sixth of their time.
_UFUNC_BUFFER = 512
# Most builds of BLAS have one limit for the whole process, so only one caller at a time may change
# it. That caller's list of the usual thread counts is here. Unlike a lock, it shows who holds it.
_claim: dict[str, list[int]] = {}
# In that caller: the threads that BLAS had, as far as they are still free.
_spare_threads: ContextVar[int] = ContextVar("spare_threads", default=1)


@cache
def _blas() -> Any:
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
    return [_quietly(work, iter(items))]


def single_threaded() -> AbstractContextManager[int]:
    """Limit BLAS to one thread, and yield how many it had, which `share` can still use."""
    return _AlwaysClosed(_limit())


def threads_for(size: int) -> AbstractContextManager[Any]:
    """Keep work on a matrix of middling size to one thread.

    More would gain little, and BLAS's threads then spin for a tenth of a second, which slows the
    next blocks by a third.
    """
    return single_threaded() if _TINY < size <= _MIDDLING else nullcontext()


class _AlwaysClosed(io.IOBase):
    """Like ``contextlib.contextmanager``, but Ctrl-C cannot make it skip the generator's cleanup.

    Ctrl-C during a matrix product is raised in the next Python function, before its first line.
    That may be ``__exit__``. IOBase is here only for its ``__exit__``, which calls `close` from C.
    """

    def __init__(self, steps: Generator[int, None, None]) -> None:
        self.steps = steps
        self.close = steps.close  # type: ignore[method-assign]

    def __enter__(self) -> Any:
        try:
            return next(self.steps)
        except BaseException:
            self.close()
            raise


def _limit() -> Generator[int, None, None]:
    usual: list[int] = []
    try:
        try:
            if _claim.setdefault("blas", usual) is not usual:
                yield _spare_threads.get()
                return
            usual += _thread_counts()
            _spare_threads.set(min(usual, default=1))
            with _one_thread(usual):
                yield _spare_threads.get()
        finally:
            _release(usual)
    finally:
        _release(usual)  # Ctrl-C may have cut the first try short.


def _release(usual: list[int]) -> None:
    """Give up the claim, and restore any limit that an interrupted threadpoolctl has left at 1."""
    if _claim.get("blas") is usual:
        for library, threads in zip(_blas().lib_controllers, usual):
            if threads > 1 and library.num_threads != threads:
                library.set_num_threads(threads)
        _spare_threads.set(1)
        del _claim["blas"]


def _thread_counts() -> list[int]:
    return [library.num_threads or 1 for library in _blas().lib_controllers]


def _one_thread(counts: list[int]) -> Any:
    return _blas().limit(limits=1) if max(counts, default=1) > 1 else nullcontext()


def _quietly(work: Callable[[Iterator[Item]], Result], items: Iterator[Item]) -> Result:
    """Run without overflow warnings, since callers check their results and name the cause."""
    with np.errstate(over="ignore", invalid="ignore"):
        usual = np.setbufsize(_UFUNC_BUFFER)
        try:
            return work(items)
        finally:
            np.setbufsize(usual)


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

    def in_pool(worker: int) -> Result:
        # With MKL and with OpenMP builds of OpenBLAS, each thread has a limit of its own.
        with _one_thread(_thread_counts()):
            return _quietly(work, part(worker))

    with ThreadPoolExecutor(workers - 1) as pool:
        token = _spare_threads.set(1)
        try:
            others = [pool.submit(in_pool, worker) for worker in range(1, workers)]
            return [_quietly(work, part(0)), *(other.result() for other in others)]
        finally:
            # An error or Ctrl-C should not wait for the remaining blocks.
            abandoned.set()
            _spare_threads.reset(token)


# Two objects that share a lock merely take turns. A prime spreads the addresses evenly.
_LOCKS = [threading.RLock() for _ in range(251)]


def lock_of(owner: Any) -> AbstractContextManager[Any]:
    """Return the lock under which `owner` takes a chunk, so that concurrent calls lose none."""
    return _LOCKS[id(owner) % len(_LOCKS)]
