"""The best way to group the levels of unordered columns."""

from functools import cache
from typing import NamedTuple

import numpy as np

from purecart.arrays import Array, first_largest, sorted_with_order
from purecart.growing.cuts import count_cells
from purecart.growing.search_rules import (
    QUINLAN_SLACK,
    Block,
    Found,
    SearchRules,
    split_information,
)
from purecart.growing.tally import Sums, Tally
from purecart.workers import BLOCK

EXHAUSTIVE_SIZES = (2, 3, 4, 6, 8, 10, 12)
"""Every subset is tried up to the last of these numbers of levels, padded to the next one."""


class Table(NamedTuple):
    """For each pair of a column and a node, the sums in each cell: a level, or missing."""

    sums: Array
    """Rows, weight and then the channels; by pair; by cell."""
    is_missing: Array
    nodes: Array
    tally: Tally
    rules: SearchRules

    def take(self, pairs: Array) -> "Table":
        return Table(
            self.sums[:, pairs], self.is_missing[pairs], self.nodes[pairs], self.tally, self.rules
        )

    def missing_sums(self) -> Array:
        sums: Array = (self.sums * self.is_missing).sum(axis=-1, keepdims=True)
        return sums

    def best_of(self, lefts: Array) -> tuple[Array, Array]:
        """The top gain among candidate left sides, and the first candidate that ties with it."""
        total = self.sums.sum(axis=-1, keepdims=True)
        gain = self.tally.gain(_as_sums(lefts), _as_sums(total), self.nodes[:, None])
        gain[np.minimum(lefts[0], total[0] - lefts[0]) < self.rules.min_rows] = -np.inf
        return self.first_best(gain)

    def first_best(self, gain: Array) -> tuple[Array, Array]:
        top = gain.max(axis=1)
        return top, (gain >= (top - self.tally.tolerance[self.nodes])[:, None]).argmax(axis=1)


def best_groupings(tally: Tally, block: Block, rules: SearchRules) -> Found:
    shape = len(block.codes), len(tally.batch)
    if block.counted:
        codes, names = (
            block.codes,
            np.broadcast_to(np.arange(block.n_codes), (*shape, block.n_codes)),
        )
    else:
        codes, names = _renumbered(tally, block)
    rows, (weight, channels) = count_cells(tally, codes, names.shape[-1], rules)
    sums = np.concatenate([rows[None], weight[None], channels], dtype=float)
    sums = sums.reshape(len(sums), -1, names.shape[-1])
    is_missing = names == (-1 if block.absent is None else block.absent[..., None])
    is_missing = is_missing.reshape(sums.shape[1:]) & (sums[0] > 0)
    if rules.known_only:
        sums *= ~is_missing
    table = Table(sums, is_missing, np.arange(sums.shape[1]) % shape[1], tally, rules)
    gain, children = SEARCHES[rules.categories](table)

    information: Array | float = 0.0
    if rules.wants_information:
        cells = np.arange(len(children))[:, None] * children.shape[1] + children
        parts = np.bincount(cells.ravel(), sums[1].ravel(), children.size).reshape(children.shape)
        unknown = tally.node_weight[table.nodes] - parts.sum(axis=1)
        information = split_information(np.vstack([parts.T, unknown])).reshape(shape)
    missing = (children * is_missing).max(axis=1).reshape(shape) if block.absent is not None else 0
    children = np.where((sums[0] > 0) & ~is_missing, children, -1).reshape(names.shape)
    return Found(gain.reshape(shape), missing, information, 0, children, names)


def _renumbered(tally: Tally, block: Block) -> tuple[Array, Array]:
    """Codes that count only the levels present in each node, and the code each stands for."""
    batch = tally.batch
    keys, order = sorted_with_order(
        block.codes + batch.nodes * block.n_codes, len(batch) * block.n_codes
    )
    is_new = np.ones(keys.shape, np.int32)
    is_new[:, 1:] = keys[:, 1:] != keys[:, :-1]
    local = batch.running(is_new, alike=False)[0] - 1
    columns, codes = np.arange(len(keys))[:, None], np.empty_like(local)
    codes[columns, order] = local
    names = np.zeros((len(keys), len(batch), max(local.max() + 1, 2)), np.uint32)
    names[columns, batch.nodes, codes] = block.codes
    return codes, names


def _subsets(table: Table) -> tuple[Array, Array]:
    present = table.sums[0] > 0
    n_classes = table.tally.batch.summary.table.shape[1]  # two, also, for regression
    if n_classes <= 2 and table.rules.min_rows == 1:
        gain, goes_right = _prefixes(table)
    else:
        gain, goes_right = np.full(len(present), -np.inf), np.zeros(present.shape, bool)
        counts = present.sum(axis=1)
        bucket = np.searchsorted((1, *EXHAUSTIVE_SIZES), counts)
        for index in np.bincount(bucket)[1:].nonzero()[0].tolist():
            pairs = (bucket == index + 1).nonzero()[0]
            if index == len(EXHAUSTIVE_SIZES):
                gain[pairs], goes_right[pairs] = _prefixes(table.take(pairs))
                continue
            size = int(counts[pairs].max())
            step = max(2 * BLOCK // len(table.sums) >> size, 1)
            for start in range(0, len(pairs), step):
                some = pairs[start : start + step]
                gain[some], goes_right[some] = _every_subset(table.take(some), size)
    first = goes_right[np.arange(len(present)), present.argmax(axis=1)]
    return gain, goes_right ^ first[:, None]


def _prefixes(table: Table) -> tuple[Array, Array]:
    """Line the levels up and cut the line: exact for two classes and for regression."""
    keys = table.tally.orderings(_as_sums(table.sums))
    order = np.where(table.sums[0] > 0, keys, np.inf).argsort(kind="stable").transpose(1, 0, 2)
    pairs, (_, _, cells) = np.arange(len(order)), order.shape
    lined_up = table.sums.reshape(len(table.sums), -1).take(
        order + cells * pairs[:, None, None], axis=1
    )
    gain, best = table.best_of(lined_up.cumsum(axis=-1).reshape(len(lined_up), len(order), -1))
    goes_right = np.empty((len(order), cells), bool)
    goes_right[pairs[:, None], order[pairs, best // cells]] = (
        np.arange(cells) > best[:, None] % cells
    )
    return gain, goes_right


def _every_subset(table: Table, size: int) -> tuple[Array, Array]:
    pairs = np.arange(len(table.nodes))[:, None]
    present = (table.sums[0] == 0).argsort(kind="stable")[:, :size]
    subsets = _subsets_of(size)
    packed = table.sums[:, pairs, present]
    lefts = packed.reshape(-1, size) @ subsets.T
    gain, best = table.best_of(lefts.reshape(len(packed), len(pairs), -1))
    goes_right = np.zeros(table.is_missing.shape, bool)
    goes_right[pairs, present] = subsets[best] == 0
    return gain, goes_right


@cache
def _subsets_of(size: int) -> Array:
    """Counting in binary, the first level being the lowest bit; the last is never in."""
    return (np.arange(1, 2 ** (size - 1))[:, None] >> np.arange(size) & 1).astype(float)


def _one_against_rest(table: Table) -> tuple[Array, Array]:
    """Each level with the missing values and then without, and lastly those alone."""
    joined = table.sums + table.missing_sums() * ((table.sums[0] > 0) & ~table.is_missing)
    gain, best = table.best_of(
        np.stack([joined, table.sums], axis=-1).reshape(*joined.shape[:2], -1)
    )
    is_alone = np.arange(joined.shape[-1]) == best[:, None] // 2
    only_missing = (is_alone & table.is_missing).any(axis=1, keepdims=True)
    return gain, ~(is_alone | table.is_missing & (best[:, None] % 2 == 0)) ^ only_missing


def _multiway(table: Table) -> tuple[Array, Array]:
    tally, rules, sums = table.tally, table.rules, table.sums

    def impurity(of: Array) -> Array:
        return tally.impurity(_as_sums(of), table.nodes[:, None])

    present = sums[0] > 0
    children, each = np.maximum(present.cumsum(axis=1) - 1, 0), impurity(sums)
    gain = impurity(sums.sum(axis=-1, keepdims=True))[:, 0] - each.sum(axis=1)
    rows = sums[0]
    # Missing values join the child that they harm least, unless there is but one level.
    joining = table.is_missing & present & (present.sum(axis=1, keepdims=True) > 2)
    if joining.any():
        missing = (sums * joining).sum(axis=-1, keepdims=True)
        change = np.where(
            present & ~joining, each + impurity(missing) - impurity(sums + missing), -np.inf
        )
        least_harm, host = table.first_best(change)
        gain += least_harm
        is_host = np.arange(sums.shape[-1]) == host[:, None]
        children = np.where(joining, children[is_host][:, None], children)
        rows, present = rows + is_host * missing[0], present & ~joining
    if rules.quinlan_weight is None:
        enough = present & ((rows >= rules.min_rows) | ~present).all(axis=1, keepdims=True)
    else:
        enough = sums[1] * tally.quantum[table.nodes, None] >= rules.quinlan_weight - QUINLAN_SLACK
    return np.where((enough & present).sum(axis=1) >= 2, gain, -np.inf), children


def _majorities(table: Table) -> tuple[Array, Array]:
    """For surrogates: each level goes as most of its rows do, or else as most of the node's."""
    _, weight, right = table.sums
    overall = first_largest(table.tally.batch.summary.table)[table.nodes]
    goes_right = np.where(2 * right == weight, overall[:, None], 2 * right > weight)
    return np.maximum(right, weight - right).sum(axis=1), goes_right


def _as_sums(stacked: Array) -> Sums:
    return Sums(stacked[1], stacked[2:])


SEARCHES = {
    "subset": _subsets,
    "one_vs_rest": _one_against_rest,
    "multiway": _multiway,
    "majority": _majorities,
}
