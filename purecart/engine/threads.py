"""Running kernels side by side, which they can since they release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
R = TypeVar("R")

Start: TypeAlias = Callable[[Callable[[Any], Any], Any], Callable[[], Any]]
"""Starts a function on an argument, and returns a function that waits for the result."""

MOST_THREADS = 8
FEW_CELLS = 2**15
"""A job on fewer cells of a table than this is over before another thread could help."""
MANY_CELLS = 2**20
"""A job on fewer is over before anyone could want to stop it."""


def thread_count(threads: int | None) -> int:
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, or None for every core; got {threads}")
    return threads or _cores()


@cache
def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_THREADS)


@contextmanager
def workers(threads: int, cells: int) -> Iterator[Start]:
    """The caller's thread keeps clear of a large job, so that it can notice Ctrl-C.

    It takes part in a small one, which would be over before new threads had each found a core.
    """
    is_small = cells < MANY_CELLS
    if cells < FEW_CELLS or (is_small and threads == 1):
        yield partial
        return
    pool = ThreadPoolExecutor(threads - is_small)
    offered: deque[tuple[Future[Any], Callable[[], Any]]] = deque()

    def start(function: Callable[[Any], Any], argument: Any) -> Callable[[], Any]:
        future = pool.submit(function, argument)
        if not is_small:
            return future.result
        offered.append((future, run_here := cache(partial(function, argument))))

        def wait() -> Any:
            while offered and not future.done():
                other, run = offered.popleft()
                if other.cancel():
                    run()
            return run_here() if future.cancelled() else future.result()

        return wait

    try:
        yield start
    finally:
        pool.shutdown(cancel_futures=True)


def map_jobs(function: Callable[[T], R], jobs: Iterable[T], threads: int, cells: int) -> list[R]:
    with workers(threads, cells) as start:
        return [wait() for wait in [start(function, job) for job in jobs]]
