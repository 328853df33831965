"""The ranked columns, arranged so that alike ones can be searched together."""

from typing import NamedTuple

import numpy as np
from toolz import groupby

from purecart.arrays import Array
from purecart.data.ranks import Ranks


class Lane(NamedTuple):
    """Columns that can be searched together, those with the fewest values first."""

    columns: Array
    codes: Array
    by_row: Array
    """The same codes transposed, from which scattered rows take fewer cache misses."""
    n_codes: Array
    absent: Array | None
    is_unordered: bool

    def gather(self, span: slice, rows: Array, node_size: int) -> Array:
        width = span.stop - span.start
        if 8 * node_size > len(self.by_row) or 4 * width < min(len(self.columns), 16):
            return self.codes[span].take(rows, axis=1)
        is_most = len(self.columns) <= 4 * width
        picked = self.by_row.take(rows, axis=0)[:, span] if is_most else self.by_row[rows, span]
        return picked.T.copy()


def lanes_of(ranks: Ranks, is_unordered: Array) -> list[Lane]:
    n_codes = np.maximum(ranks.absent + ranks.has_missing, 2)
    kinds = (2 * is_unordered + ranks.has_missing).tolist()
    fewest_first = np.frexp(n_codes - 1)[1].argsort(kind="stable").tolist()

    def lane(members: list[int]) -> Lane:
        columns, first = np.array(members), members[0]
        codes = ranks.codes if members == list(range(len(kinds))) else ranks.codes[columns]
        codes = codes.astype(np.min_scalar_type(n_codes[columns].max()), copy=False)
        bounds = np.maximum.accumulate(n_codes[columns])
        absent = (
            ranks.absent[columns, None].astype(codes.dtype) if ranks.has_missing[first] else None
        )
        return Lane(columns, codes, _by_row(codes), bounds, absent, is_unordered[first])

    return list(map(lane, groupby(kinds.__getitem__, fewest_first).values()))


def _by_row(codes: Array) -> Array:
    """The transpose, with short rows padded to a power of two, which `take` copies far faster."""
    width = 1 << (len(codes) - 1).bit_length()
    by_row = np.empty(
        (codes.shape[1], width if width * codes.itemsize <= 32 else len(codes)), codes.dtype
    )
    by_row[:, : len(codes)] = codes.T
    return by_row
