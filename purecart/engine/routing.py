"""Sending rows down a split table: the one definition of where a row goes, in bulk."""

from math import isnan
from typing import Any

import numpy as np

from purecart.arrays import Array, read_only
from purecart.engine.compiler import jitable, kernel
from purecart.engine.sorted_index import POSITION
from purecart.engine.threads import FEW_CELLS, map_jobs
from purecart.tree.split_table import UNKNOWN, SplitTable

ROWS_TOGETHER = 32
"""Rows take each step together, so that one's wait for memory overlaps another's."""


def leaves(
    table: SplitTable, first: Array, matrix: Array, roots: Array | int, threads: int
) -> Array:
    """The leaf that each row reaches from its root. The matrix is columns by rows, in any order."""
    cells, nodes = _cells(matrix), np.full(matrix.shape[1], roots, np.intp)

    def descend(start: int) -> None:
        going = np.empty((2, ROWS_TOGETHER), np.intp)
        _descend(table, first, cells, start, nodes[start : start + FEW_CELLS], going)

    starts = range(0, len(nodes), FEW_CELLS)
    map_jobs(descend, starts, threads, (len(starts) - 1) * FEW_CELLS)
    return nodes


def answers(table: SplitTable, matrix: Array, nodes: Array, rows: Array) -> Array:
    """The child that each row takes at its branch, or UNKNOWN if no split there can say."""
    found = np.empty(len(rows), np.intp)
    _answer_each(table, _cells(matrix), nodes, rows, found)
    return found


def paths(parent: Array, depth: Array, leaves: Array, rows: range) -> Array:
    """Two rows: each of these rows, once for each node from its leaf to the root, and that node."""
    leaves = leaves[rows.start : rows.stop]
    visits = np.empty((2, depth[leaves].sum() + len(leaves)), np.intp)
    _climb(parent, leaves, rows.start, visits)
    return visits


def _cells(matrix: Array) -> tuple[Array, int, int]:
    """The values in one line, and how far apart two columns and two rows lie in it."""
    is_by_row = not matrix.flags.c_contiguous
    line = np.ascontiguousarray(matrix.T if is_by_row else matrix, float).reshape(-1)
    column_step, row_step = (1, len(matrix)) if is_by_row else (matrix.shape[1], 1)
    return read_only(line), column_step, row_step


@kernel
def _descend(
    table: SplitTable, first: Array, cells: Any, start: int, nodes: Array, going: Array
) -> None:
    rows, at, count, entered = going[0], going[1], 0, 0
    while count or entered < len(nodes):
        while count < len(rows) and entered < len(nodes):
            rows[count], at[count] = start + entered, nodes[entered]
            count, entered = count + (table.splits[nodes[entered]].column >= 0), entered + 1
        _compare(table.splits, first, cells, rows[:count], at)
        stepped, count = count, 0
        for i in range(stepped):
            row, node = rows[i], at[i]
            if node < 0:
                split = table.splits[~node]
                child = _answer(table, cells, split, row)
                node = first[~node] + (split.missing if child == UNKNOWN else child)
            rows[count], at[count], nodes[(row - start) & POSITION] = row, node, node
            count += table.splits[node & POSITION].column >= 0


@jitable
def _compare(splits: Array, first: Array, cells: Any, rows: Array, at: Array) -> None:
    """Takes the step that a plain comparison decides, and inverts the node of any other row."""
    for i in range(len(rows)):
        node = at[i] & POSITION
        value, threshold = _value(cells, splits[node], rows[i]), splits[node].threshold
        at[i] = ~node if isnan(value - threshold) else first[node] + (value > threshold)


@kernel
def _climb(parent: Array, leaves: Array, start: int, visits: Array) -> None:
    at = 0
    for i in range(len(leaves)):
        node = leaves[i]
        while node >= 0:
            visits[0, at], visits[1, at] = start + i, node
            at, node = at + 1, parent[node] if node else -1


@kernel
def _answer_each(table: SplitTable, cells: Any, nodes: Array, rows: Array, found: Array) -> None:
    for i in range(len(rows)):
        found[i] = _answer(table, cells, table.splits[nodes[i]], rows[i])


@jitable
def _value(cells: Any, split: Any, row: int) -> Any:
    line, column_step, row_step = cells
    return line[(split.column * column_step + row * row_step) & 2**62 - 1]


@jitable
def _answer(table: SplitTable, cells: Any, primary: Any, row: int) -> Any:
    for rank in range(primary.n_surrogates + 1):
        split = table.surrogates[primary.first_surrogate + rank - 1] if rank else primary
        value = _value(cells, split, row)
        if not (isnan(value) or isnan(split.threshold)):
            return (value > split.threshold) ^ split.reverse
        low, count = split.first_level, split.n_levels
        while count > 1:  # a binary search
            half = count // 2
            low, count = low + half * (table.levels[low + half].code <= value), count - half
        if count and table.levels[low].code == value:
            return table.levels[low].child ^ split.reverse
    return UNKNOWN
