"""Each column's rows in order, as keys that hold a value's rank above its row's position."""

from math import isnan
from typing import cast

import numpy as np

from purecart.arrays import Array, read_only
from purecart.engine.compiler import jitable, kernel
from purecart.engine.threads import FEW_CELLS, map_jobs

POSITION = cast(int, np.int64(2**32 - 1))
"""Masks a key's position. On any other index, it spares a hot loop the test for a negative one."""
MISSING = (2**31 - 1) << 32
"""The rank of a missing value, which comes last."""


def sorted_index(matrix: Array, threads: int) -> Array:
    """The index of a matrix of columns by rows."""
    index, step = np.empty(matrix.shape, np.int64), FEW_CELLS // matrix.shape[1] + 1

    def sort(first: int) -> None:
        values = matrix[first : first + step]
        # numpy's quickest sort is for arrays with no NaN.
        _rank(values, np.fmin(values, np.inf).argsort(), index[first : first + step])

    map_jobs(sort, range(0, len(matrix), step), threads, matrix.size)
    return index


def restricted(index: Array, is_kept: Array) -> Array:
    """For each row of a mask, the index of the rows that it keeps; all end to end.

    They are far quicker to pick out than to sort.
    """
    kept = np.empty((len(index), np.count_nonzero(is_kept) + 1), np.int64)  # with a spare place
    _restrict(read_only(index), is_kept.cumsum(axis=1) * is_kept - 1, kept)
    return kept


@kernel
def _rank(matrix: Array, order: Array, index: Array) -> None:
    for column in range(len(matrix)):
        known, missing, rank, last = 0, 0, 0, np.nan
        for row in order[column]:
            value = matrix[column, row]
            if isnan(value):
                missing += 1
                index[column, -missing] = MISSING | row
            else:
                rank += value != last
                index[column, known], last = rank << 32 | row, value
                known += 1


@kernel
def _restrict(index: Array, positions: Array, kept: Array) -> None:
    for column in range(len(index)):
        size = 0
        for own in positions:
            for key in index[column]:
                position = own[key & POSITION]
                kept[column, size & POSITION] = key & ~POSITION | position
                size += position >= 0


@jitable
def differ(key: int, other: int) -> bool:
    return (key ^ other) > POSITION


@jitable
def count_known(keys: Array) -> int:
    known = len(keys)
    while known and keys[known - 1] >= MISSING:
        known -= 1
    return known
