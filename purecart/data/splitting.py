"""Seeded, stratified ways to divide the rows, which keep groups and copies together."""

from collections.abc import Callable, Sequence

import numpy as np

from purecart.arrays import Array, seeded, stable_order
from purecart.data.copies import copies
from purecart.data.dataset import Dataset, require_rows
from purecart.stage import staged

MOST_DEALT = 2**22
"""Up to this many, counted rows are dealt one by one, exactly as the expanded table's would be."""


@staged
def holdout(data: Dataset, /, *, test: float = 0.3, seed: int = 0) -> tuple[Dataset, Dataset]:
    """`(train, test)`, with the share `test` of the rows (or groups), and of each class, held out.

    >>> [len(part) for part in pc.holdout(loan, test=0.2)]
    [12, 3]
    """
    if not 0 < test < 1:
        raise ValueError(f"test must be a share between 0 and 1; got {test!r}")

    def evenly(size: int) -> Array:
        if size < 2:
            raise ValueError("it takes at least two rows to hold some out")
        count, is_held = min(max(round(test * size), 1), size - 1), np.zeros(size, np.intp)
        is_held[(2 * np.arange(count) + 1) * size // (2 * count)] = 1
        return is_held

    rows, parts, counts = deal(data, seed, evenly, [1 - test, test])
    held = np.bincount(rows, counts * parts, len(data)).astype(np.int64)
    return data.part(data.counts - held), data.part(held)


def deal(
    data: Dataset, seed: int, parts_for: Callable[[int], Array], shares: Sequence[float]
) -> tuple[Array, Array, Array]:
    """Rows, the part that each goes to, and how many of its copies do.

    `parts_for(n)` gives the parts of n shuffled items that are lined up by class.
    """
    require_rows(data)
    random, present = seeded(seed), data.total_weights.nonzero()[0]

    def dealt(rows: Array) -> Array:
        order = random.permutation(len(rows))
        if (strata := data.targets if data.schema.classes else data.event) is not None:
            order = order[stable_order(strata[rows[order]])]
        parts = np.empty(len(rows), np.intp)
        parts[order] = parts_for(len(rows))
        return parts

    if (groups := copies(data) if data.groups is None else data.groups) is not None:
        groups = np.unique(groups, return_inverse=True)[1]
        leaders = present[np.sort(np.unique(groups[present], return_index=True)[1])]
        if len(leaders) < 2:
            raise ValueError("it takes at least two groups to hold some out")
        parts = np.zeros(len(data), np.intp)
        parts[groups[leaders]] = dealt(leaders)
        return np.arange(len(data)), parts[groups], data.counts
    if data.given_counts is None or data.sample_size <= MOST_DEALT:
        rows = present.repeat(data.counts[present])
        return rows, dealt(rows), np.ones(len(rows), np.int64)
    counts = random.multinomial(data.counts[present], shares)
    rows, parts = counts.nonzero()
    return present[rows], parts, counts[rows, parts]
