"""Making frozen values by the hundred thousand.

A frozen class sets each field through a slow call. These loops fill in a writable subclass and
then switch its class, which takes a third of the time and gives the very same objects.
"""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from purecart.tree.stats import ClassStats, MeanStats, Stats
from purecart.tree.tests import Threshold


def draft_of(frozen: type) -> Any:
    writable = {name: getattr(object, name) for name in ("__init__", "__setattr__", "__delattr__")}
    return type(f"{frozen.__name__}Draft", (frozen,), {"__slots__": (), **writable})


@contextmanager
def collector_paused() -> Iterator[None]:
    """For making many values that hold no cycles: rescanning them would double their cost."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


_CLASS_STATS, _MEAN_STATS, _THRESHOLD = map(draft_of, (ClassStats, MeanStats, Threshold))


def many_class_stats(weights: Sequence[float], tables: Iterable[tuple[float, ...]]) -> list[Stats]:
    made = []
    for weight, counts in zip(weights, tables, strict=True):
        made.append(stats := _CLASS_STATS())
        stats.weight, stats.counts = weight, counts
        stats.__class__ = ClassStats
    return made


def many_mean_stats(
    weights: Sequence[float], means: Sequence[float], sses: Sequence[float]
) -> list[Stats]:
    made = []
    for weight, mean, sse in zip(weights, means, sses, strict=True):
        made.append(stats := _MEAN_STATS())
        stats.weight, stats.mean, stats.sse = weight, mean, sse
        stats.__class__ = MeanStats
    return made


def many_thresholds(names: Iterable[str], cuts: Sequence[float], sides: Sequence[int]) -> list[Any]:
    made = []
    for name, cut, side in zip(names, cuts, sides, strict=True):
        made.append(test := _THRESHOLD())
        test.feature, test.threshold, test.missing = name, cut, side
        test.surrogates, test.known_gain = (), None
        test.__class__ = Threshold
    return made
