"""Cells as places in a file's bytes, so that only the distinct ones need become strings."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import frozen

from purecart.arrays import Array
from purecart.data.columns import factorise

WIDEST = 64
"""The most bytes of a cell that are compared in bulk; a file's bytes are padded by as many."""

FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], "<u8")
HASH_FACTORS = np.array([pow(0x9E3779B97F4A7C15, n + 1, 2**64) for n in range(WIDEST // 8)], "<u8")
QUOTE = ord('"')


class Distinct(NamedTuple):
    """Cell i is `texts[codes[i]]`."""

    codes: Array
    texts: list[str]


@frozen(eq=False)
class Cells:
    """Cell i is `utf8[starts[i] : ends[i]]`, which leaves out any quotes around it."""

    utf8: bytes
    starts: Array
    ends: Array

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, positions: Array | slice) -> "Cells":
        return Cells(self.utf8, self.starts[positions], self.ends[positions])

    @cached_property
    def lengths(self) -> Array:
        lengths: Array = self.ends - self.starts
        return lengths

    def text(self, position: int) -> str:
        return self._between(self.starts[position], self.ends[position])

    def texts(self) -> list[str]:
        return list(map(self._between, self.starts.tolist(), self.ends.tolist()))

    def is_quoted(self, position: int) -> bool:
        return bool(self.utf8[self.starts[position] - 1] == QUOTE)

    def _between(self, start: int, end: int) -> str:
        text = self.utf8[start:end].decode()
        return text.replace('""', '"') if self.utf8[start - 1] == QUOTE else text

    def words(self, most_bytes: int) -> Array:
        """A row of 64-bit words for each cell, which hold its first bytes and then zeros."""
        lengths = self.lengths
        count = (int(min(lengths.max(initial=1), most_bytes)) + 7) // 8
        windows: Array = np.ndarray(len(self.utf8) - WIDEST, f"V{8 * count}", self.utf8, 0, (1,))
        words = windows[self.starts].view("<u8").reshape(-1, count)
        for place, word in enumerate(words.T):
            word &= FIRST_BYTES.take(lengths - 8 * place, mode="clip")
        return words

    @cached_property
    def distinct(self) -> Distinct:
        """The first cell in each slot of a hash table stands for those that prove equal to it."""
        words, rows, bits = self.words(WIDEST), np.arange(len(self)), len(self).bit_length() + 1
        slots = ((words @ HASH_FACTORS[: words.shape[1]]) >> np.uint64(64 - bits)).view(np.int64)
        table = np.empty(2**bits, np.intp)
        table[slots[::-1]] = rows[::-1]
        examples = table.take(slots)
        differs = (words != words.take(examples, axis=0)).any(axis=1) | (self.lengths > WIDEST)
        differs |= self.lengths != self.lengths.take(examples)
        examples[differs] = rows[differs]
        decoded, codes = (examples == rows).nonzero()[0], np.empty(len(self), np.intp)
        codes[decoded], texts = factorise(self.take(decoded).texts())
        return Distinct(codes.take(examples), texts)
