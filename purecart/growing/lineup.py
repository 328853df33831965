"""Columns of many values, sorted once and then kept in order as their nodes split."""

from copy import copy

import numpy as np

from purecart.arrays import Array, ranges, row_starts, starts_of
from purecart.growing.level import Level
from purecart.sorting import stable_order
from purecart.workers import Workers

FEW_NODES = 64
"""Up to this many, copying each node's stretch is quicker than picking out positions."""


class Lineup:
    """For each column, the rows grouped by node and in the order of their codes within it.

    All columns have the nodes in one order, which is not the level's. No row is at two nodes.
    """

    def __init__(self, codes: Array, n_codes: int, workers: Workers) -> None:
        self._workers, self._n_rows = workers, codes.shape[1]
        self._length = self._n_rows
        self._rows = np.empty(codes.shape, np.uint32)
        self._starts = np.zeros(1, np.intp)

        def line_up(span: slice) -> bool:
            self._rows[span], may_tie = _in_order(codes[span], n_codes)
            return may_tie

        self.may_tie = any(workers.map_rows(line_up, *codes.shape))

    def follow(self, level: Level, parents: Array) -> None:
        """Moves on to a level whose nodes are parts of these nodes of the last one."""
        if len(level) == 1 and len(level.rows) == self._length:
            return
        # All first parts go before all second parts, and so on, which keeps each part together.
        parents = self._starts.take(parents)
        by_parent = parents.argsort(kind="stable")
        parents = parents.take(by_parent)
        parts = np.empty(len(level), np.intp)
        parts[by_parent] = np.arange(len(level)) - parents.searchsorted(parents)
        self._partition(level, parts, count := int(parts.max()) + 1)
        order = by_parent.take(stable_order(parts.take(by_parent), count))
        self._length, self._starts = len(level.rows), np.empty(len(level), np.intp)
        self._starts[order] = starts_of(level.sizes.take(order))

    def rows(self, span: slice, nodes: slice, sizes: Array) -> Array:
        """Some columns' rows at some of the level's nodes, which have these sizes."""
        rows, starts = self._rows[span], self._starts[nodes]
        if len(sizes) > FEW_NODES:
            return rows.take(ranges(starts, sizes), axis=1)
        ends = (starts + sizes).tolist()
        stretches = [rows[:, start:end] for start, end in zip(starts.tolist(), ends, strict=True)]
        return np.concatenate(stretches, axis=1, dtype=np.intp)

    def fork(self) -> "Lineup":
        other = copy(self)
        other._rows = self._rows[:, : self._length].copy()
        return other

    def _partition(self, level: Level, parts: Array, count: int) -> None:
        part_of_row = np.full(self._n_rows, count, np.min_scalar_type(count))
        part_of_row[level.rows] = level.expand(parts.astype(part_of_row.dtype))

        def partition(span: slice) -> None:
            rows = np.ascontiguousarray(self._rows[span, : self._length])
            each = part_of_row.take(rows)
            if count > 2:
                pieces = [stable_order(each, count + 1)[:, : len(level.rows)]]
            else:
                pieces = [(each.ravel() == part).nonzero()[0] for part in range(count)]
            moved = [rows.take(piece).reshape(len(rows), -1) for piece in pieces]
            np.concatenate(moved, axis=1, out=self._rows[span, : len(level.rows)])

        self._workers.map_rows(partition, len(self._rows), self._length)


def _in_order(codes: Array, n_codes: int) -> tuple[Array, bool]:
    """Each column's rows in the order of their codes, and whether two may share a code."""
    n_columns, n_rows = codes.shape
    if n_rows <= n_codes <= 2 * n_rows:  # with a slot for each code, nothing needs sorting
        slots = np.full((n_columns, n_codes), -1, np.int32)
        np.put_along_axis(slots, codes, np.arange(n_rows, dtype=np.int32)[None], axis=1)
        if len(rows := slots[slots >= 0]) == codes.size:
            return rows.reshape(codes.shape), False
    return stable_order(codes, n_codes) - row_starts(codes), True
