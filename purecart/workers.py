"""Threads for blocks of numpy work, which release the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")

BLOCK = 2**18
"""Elements in one block: enough to hide Python's overhead, few enough to stay in cache."""

MOST_THREADS = 8
"""More threads than this only queue for the GIL."""


class Workers:
    """A `map` that starts threads when first worth it, and stops them on exit."""

    def __init__(self, threads: int | None) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, or None for every core; got {threads}")
        self.threads = threads or min(_cores(), MOST_THREADS)
        self._pool: ThreadPoolExecutor | None = None
        # Until glibc has seen one large block freed, it returns each temporary array to the
        # system and faults the next one in afresh. This one is never touched, so it is free.
        np.empty(30 * 2**20, np.uint8)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(self, function: Callable[[T], R], jobs: Sequence[T], elements: int) -> list[R]:
        """Do the jobs, which cover this many array elements between them."""
        if self.threads == 1 or len(jobs) < 2 or elements < BLOCK:
            return [function(job) for job in jobs]
        self._pool = self._pool or ThreadPoolExecutor(self.threads - 1)
        results: list[Any] = [None] * len(jobs)
        waiting = iter(range(len(jobs)))

        def drain() -> None:
            for index in waiting:
                results[index] = function(jobs[index])

        helpers = [self._pool.submit(drain) for _ in range(min(self.threads, len(jobs)) - 1)]
        drain()
        for helper in helpers:
            helper.result()
        return results

    def map_rows(self, function: Callable[[slice], R], rows: int, length: int) -> list[R]:
        """Do a job on each block of an array's rows."""
        step = max(BLOCK // length, 1)
        blocks = [slice(start, start + step) for start in range(0, rows, step)]
        return self.map(function, blocks, rows * length)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
