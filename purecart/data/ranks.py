"""Each column sorted once, so that growing works on small integers."""

import numpy as np
from attrs import evolve, frozen

from purecart.arrays import Array, row_starts, starts_of
from purecart.sorting import nearly_sorted
from purecart.workers import Workers


@frozen(eq=False)
class Ranks:
    """`codes[column, row]` orders a column's values; missing is its last code, `absent[column]`."""

    codes: Array
    absent: Array
    has_missing: Array
    _matrix: Array
    _examples: Array
    """For each column and code in turn, a row that has it: half the size of the values."""
    _starts: Array

    def take(self, rows: Array) -> "Ranks":
        return evolve(self, codes=self.codes.take(rows, axis=1))

    def values(self, columns: Array, codes: Array) -> Array:
        """The value that each code stands for in its column."""
        rows = self._examples.take(self._starts.take(columns) + codes, mode="clip")
        values: Array = self._matrix[columns, rows]
        return values


def rank(matrix: Array, workers: Workers) -> Ranks:
    codes = np.empty(matrix.shape, np.uint32)
    ranked = workers.map_rows(lambda block: _rank(matrix[block], codes[block]), *matrix.shape)
    examples, sizes, has_missing = map(np.concatenate, zip(*ranked, strict=True))
    return Ranks(codes, sizes - has_missing, has_missing, matrix, examples, starts_of(sizes))


def _rank(values: Array, codes: Array) -> tuple[Array, Array, Array]:
    offsets = row_starts(values)
    order = nearly_sorted(values)
    ordered = values.take(order)
    if (ordered[:, 1:] < ordered[:, :-1]).any():
        order = order.take(ordered.argsort(kind="stable") + offsets)
        ordered = values.take(order)
    is_new = np.ones(values.shape, bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=is_new[:, 1:])
    has_missing = np.isnan(ordered[:, -1])
    if has_missing.any():
        is_new[:, 1:] &= ~np.isnan(ordered[:, :-1])
    counted = is_new.cumsum(axis=1, dtype=np.uint32)
    codes.ravel()[order.ravel()] = counted.ravel() - 1
    order -= offsets
    return (
        order.take(is_new.ravel().nonzero()[0]).astype(np.uint32),
        counted[:, -1].astype(np.intp),
        has_missing,
    )
