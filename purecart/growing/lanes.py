"""The ranked columns, arranged so that alike ones can be searched together."""

from typing import NamedTuple

import numpy as np
from toolz import groupby

from purecart.arrays import Array
from purecart.data.ranks import Ranks
from purecart.growing.lineup import Lineup
from purecart.workers import Workers

FEW_ROWS = 512
"""A table with no more rows than this is quickest sorted afresh at every level."""

MANY_VALUES = 8
"""Times the root of the rows. With fewer, large nodes are counted and only small ones sorted."""


class Lane(NamedTuple):
    """Columns that can be searched together, those with the fewest values first."""

    columns: Array
    codes: Array
    by_row: Array | None
    """The same codes transposed, from which scattered rows take fewer cache misses."""
    n_codes: Array
    absent: Array | None
    is_unordered: bool
    lineup: Lineup | None

    def gather(self, span: slice, rows: Array, node_size: int) -> Array:
        width = span.stop - span.start
        is_dense = 8 * node_size > self.codes.shape[1]
        if self.by_row is None or is_dense or 4 * width < min(len(self.columns), 16):
            return self.codes[span].take(rows, axis=1)
        is_most = len(self.columns) <= 4 * width
        picked = self.by_row.take(rows, axis=0)[:, span] if is_most else self.by_row[rows, span]
        return picked.T.copy()


def lanes_of(
    ranks: Ranks, is_unordered: Array, workers: Workers, *, whole_rows: bool
) -> list[Lane]:
    """Columns of many values get a lineup, provided that no row will go several ways."""
    n_codes = np.maximum(ranks.absent + ranks.has_missing, 2)
    n_rows = ranks.codes.shape[1]
    has_many = ~is_unordered & (n_codes > MANY_VALUES * n_rows**0.5)
    is_lined_up = has_many & (whole_rows and n_rows > FEW_ROWS)
    kinds = (4 * is_lined_up + 2 * is_unordered + ranks.has_missing).tolist()
    fewest_first = np.frexp(n_codes - 1)[1].argsort(kind="stable").tolist()

    def lane(members: list[int]) -> Lane:
        columns, first = np.array(members), members[0]
        codes = ranks.codes if members == list(range(len(kinds))) else ranks.codes[columns]
        codes = codes.astype(np.min_scalar_type(n_codes[columns].max()), copy=False)
        bounds = np.maximum.accumulate(n_codes[columns])
        absent = (
            ranks.absent[columns, None].astype(codes.dtype) if ranks.has_missing[first] else None
        )
        lineup = Lineup(codes, int(bounds[-1]), workers) if is_lined_up[first] else None
        by_row = None if lineup else _by_row(codes)
        return Lane(columns, codes, by_row, bounds, absent, is_unordered[first], lineup)

    return list(map(lane, groupby(kinds.__getitem__, fewest_first).values()))


def _by_row(codes: Array) -> Array:
    """The transpose, with short rows padded to a power of two, which `take` copies far faster."""
    width = 1 << (len(codes) - 1).bit_length()
    by_row = np.empty(
        (codes.shape[1], width if width * codes.itemsize <= 32 else len(codes)), codes.dtype
    )
    by_row[:, : len(codes)] = codes.T
    return by_row
