"""Seeded, stratified ways to divide the rows."""

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset, require_rows
from purecart.stage import staged


@staged
def holdout(data: Dataset, /, *, test: float = 0.3, seed: int = 0) -> tuple[Dataset, Dataset]:
    """`(train, test)`, with the share `test` of the rows, and of each class, held out.

    >>> [len(part) for part in pc.holdout(loan, test=0.2)]
    [12, 3]
    """
    if not 0 < test < 1:
        raise ValueError(f"test must be a share between 0 and 1, not {test!r}")
    order = _shuffled_by_class(data, seed)
    if len(order) < 2:
        raise ValueError("it takes at least two rows to hold some out")
    count = min(max(round(test * len(order)), 1), len(order) - 1)
    held = np.zeros(len(data), bool)
    held[order[(2 * np.arange(count) + 1) * len(order) // (2 * count)]] = True
    return data.take(~held), data.take(held)


def assign_folds(data: Dataset, count: int, seed: int) -> Array:
    """Each row's fold, dealt in turn so that every class is spread evenly."""
    order = _shuffled_by_class(data, seed)
    folds = np.zeros(len(data), np.intp)
    folds[order] = np.arange(len(order)) % count
    return folds


def _shuffled_by_class(data: Dataset, seed: int) -> Array:
    require_rows(data)
    if not seed >= 0:
        raise ValueError(f"seed must be a whole number, at least 0; got {seed!r}")
    order = np.random.default_rng(seed).permutation(data.total_weights.nonzero()[0])
    return order[data.targets[order].argsort(kind="stable")] if data.schema.classes else order
