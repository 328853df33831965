"""From the `folds=` that a caller gives to the rows that each fold trains and tests on."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from purecart.arrays import Array, positions_by_code
from purecart.data.columns import read_column
from purecart.data.copies import is_table_of_counts
from purecart.data.dataset import Dataset
from purecart.data.splitting import deal
from purecart.stage import require_at_least

R = TypeVar("R")
Folds: TypeAlias = int | Iterable[Any] | Array

MOST_FOLDS_BY_SHARE = 10_000


class Fold(NamedTuple):
    """Rows to test on, with how many of their copies; and those to train on, if not all others."""

    test: Array
    counts: Array
    train: Array | None = None

    def sides(self, data: Dataset) -> tuple[Array, Array]:
        """How many of each row's copies it trains on, and tests on."""
        held = np.bincount(self.test, self.counts, len(data)).astype(np.int64)
        if self.train is None:
            return data.counts - held, held
        return data.counts * np.bincount(self.train, minlength=len(data)), held


def folds_of(data: Dataset, folds: Folds, seed: int) -> list[Fold]:
    """There are none if the data is a single row."""
    if isinstance(folds, Integral):
        return _dealt(data, int(folds), seed)
    given: Any = list(folds) if isinstance(folds, Iterator) else folds
    is_pairs = isinstance(given, list | tuple) and given and isinstance(given[0], list | tuple)
    found = [_pair(data, pair) for pair in given] if is_pairs else _labelled(data, given)
    if data.groups is None:
        return found
    for fold in found:
        train, test = (data.groups[side > 0] for side in fold.sides(data))
        if np.isin(test, train).any():
            raise ValueError(
                "a group is on both sides of a fold; keep each on one, or leave out groups="
            )
    return found


def refuse_counts_as_weights(data: Dataset) -> None:
    if data.groups is None and is_table_of_counts(data):
        raise ValueError(
            "the weights look like counts of repeated rows, and a fold would hold out a whole "
            "count at once; give them as counts= instead"
        )


def _dealt(data: Dataset, count: int, seed: int) -> list[Fold]:
    require_at_least("folds", count, 2, whole=True)
    refuse_counts_as_weights(data)
    shares = np.full(size := min(count, MOST_FOLDS_BY_SHARE), 1 / size).tolist()
    found = _grouped(data, *deal(data, seed, lambda n: np.arange(n) % min(count, n), shares))
    return found if len(found) > 1 else []


def _labelled(data: Dataset, given: Any) -> list[Fold]:
    wanted = (
        f"folds must be a count, a label (a number, text or a date) for each of the {len(data)} "
        "rows, or pairs of (train, test) positions such as a splitter's .split(X) yields"
    )
    try:
        labels = read_column("folds", given, as_category=True).values
    except TypeError as error:
        raise TypeError(wanted) from error
    if len(labels) != len(data) or np.isnan(labels).any():
        raise ValueError(wanted)
    found = _grouped(data, np.arange(len(data)), labels.astype(np.intp), data.counts)
    if len(found) < 2:
        raise ValueError("folds must put the rows in at least two folds")
    return found


def _grouped(data: Dataset, rows: Array, labels: Array, counts: Array) -> list[Fold]:
    parts = list(filter(len, positions_by_code(labels)))
    parts.sort(key=lambda at: at[0])  # so that what the folds are called changes no sum
    return [Fold(rows[at], counts[at]) for at in parts if data.total_weights[rows[at]].any()]


def _pair(data: Dataset, pair: Any) -> Fold:
    sides = [np.asarray(side) for side in pair]
    are_positions = (
        side.ndim == 1 and side.dtype.kind in "iu" and ((side >= 0) & (side < len(data))).all()
        for side in sides
    )
    if len(sides) != 2 or not all(are_positions):
        raise ValueError(
            f"each fold must be (train, test): two lists of positions below {len(data)}"
        )
    train, test = (side.astype(np.intp) for side in sides)
    if not (data.total_weights[train].any() and data.total_weights[test].any()):
        raise ValueError("each fold needs rows of positive weight to train on, and to test on")
    if len(shared := np.intersect1d(train, test)):
        raise ValueError(f"a fold both trains and tests on row {shared[0]}")
    return Fold(test, data.counts[test], train)


def shared_out(
    score: Callable[[list[Fold]], list[R]], executor: Executor | None, folds: list[Fold]
) -> Iterable[R]:
    if executor is None:
        return score(folds)
    shares = np.array_split(range(len(folds)), min(_workers_of(executor), len(folds)))
    futures = [executor.submit(score, [folds[i] for i in share]) for share in shares]
    return (each for future in futures for each in future.result())


def _workers_of(executor: Any) -> int:
    """One task for each worker sends it the data once. `Executor` has no public way to ask."""
    if client := getattr(executor, "_client", None):
        return max(len(client.nthreads()), 1)
    return int(getattr(executor, "_max_workers", None) or os.cpu_count() or 1)
