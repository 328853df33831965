"""A column of cells, holding each text once so that it is also parsed once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count

import numpy as np

from purecart.arrays import Array

ENOUGH_TO_JUDGE = 2**14
"""With this many texts, and nearly all cells new, looking for repeats is given up."""


class Texts:
    """Cell i is `spellings[codes[i]]`; spellings come as first met, and may be listed twice."""

    def __init__(self) -> None:
        self._positions: defaultdict[str, int] = defaultdict(count().__next__)
        self._unmatched: list[str] = []
        self._parts: list[Array] = []
        self._length = 0

    def extend(self, cells: Sequence[str]) -> None:
        known = len(self._positions) + len(self._unmatched)
        if self._unmatched or known > max(ENOUGH_TO_JUDGE, 0.9 * self._length):
            self._parts.append(np.arange(known, known + len(cells)))
            self._unmatched += cells
        else:
            codes = map(self._positions.__getitem__, cells)
            self._parts.append(np.fromiter(codes, np.intp, len(cells)))
        self._length += len(cells)

    @cached_property
    def spellings(self) -> list[str]:
        return [*self._positions, *self._unmatched]

    @property
    def codes(self) -> Array:
        return np.concatenate(self._parts)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        return map(self.spellings.__getitem__, self.codes.tolist())
