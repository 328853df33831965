"""The best way to group the levels of unordered columns."""

from functools import cache
from typing import NamedTuple

import numpy as np

from purecart.arrays import TIE, Array, first_largest, ranges, row_starts
from purecart.growing.cuts import cells_of, count_cells
from purecart.growing.level import Runs
from purecart.growing.search_rules import QUINLAN_SLACK, Block, Found, SearchRules
from purecart.growing.tally import Sums, Tally
from purecart.sorting import key_type, sort_runs, stable_order
from purecart.tree.criteria import CRITERIA
from purecart.workers import BLOCK

MOST_LEVELS_IN_FULL = 12
"""Where a line of levels may miss the best subset, every subset is tried up to this many."""


class Groups(NamedTuple):
    """The levels present in each pair of a column and a node, as one run for each pair."""

    sums: Array
    """Rows, weight and then the channels, by level. Missing values come last in their run."""
    is_missing: Array
    runs: Runs
    nodes: Array
    tally: Tally
    rules: SearchRules

    def expand(self, by_pair: Array) -> Array:
        return by_pair.repeat(self.runs.sizes, axis=-1)

    def total(self, values: Array) -> Array:
        return np.add.reduceat(values, self.runs.starts, axis=-1)

    def take(self, pairs: Array) -> tuple["Groups", Array]:
        """Some of the pairs, and where their levels stand among all."""
        sizes = self.runs.sizes.take(pairs)
        at = ranges(self.runs.starts.take(pairs), sizes)
        taken = (
            self.sums.take(at, axis=1),
            self.is_missing.take(at),
            Runs(sizes),
            self.nodes.take(pairs),
        )
        return Groups(*taken, self.tally, self.rules), at

    def gains(self, lefts: Array, totals: Array, nodes: Array) -> Array:
        gain = self.tally.gain(_as_sums(lefts), _as_sums(totals), nodes)
        np.putmask(gain, np.minimum(lefts[0], totals[0] - lefts[0]) < self.rules.min_rows, -np.inf)
        return gain

    def best(self, gain: Array, runs: Runs | None = None) -> tuple[Array, Array]:
        top, at = (runs or self.runs).best(gain[None], self.tally.tolerance.take(self.nodes))
        return top[0], at[0]


def best_groupings(tally: Tally, block: Block, rules: SearchRules) -> Found:
    shape = len(block.codes), len(tally.batch)
    keys, sums = _present_levels(tally, block, rules)
    pairs, codes = np.divmod(keys, block.n_codes)
    is_missing = (
        np.zeros(len(keys), bool)
        if block.absent is None
        else codes == block.absent.take(pairs // shape[1])
    )
    weights = sums[1].copy()
    if rules.known_only:
        sums *= ~is_missing
    runs = Runs(np.bincount(pairs))
    groups = Groups(sums, is_missing, runs, np.arange(len(runs)) % shape[1], tally, rules)
    gain, children = SEARCHES[rules.categories](groups)

    information = None
    if rules.wants_information:
        homes = np.where(
            is_missing & rules.known_only, np.arange(len(keys)), runs.expand(runs.starts) + children
        )
        parts = np.bincount(homes, weights, len(keys))
        rest = groups.expand(groups.total(parts)) - parts
        information = groups.total(CRITERIA["entropy"].share(parts, rest)).reshape(shape)
    missing = (children * is_missing).take(runs.ends - 1).reshape(shape)
    listed = (
        pairs,
        codes,
        np.where(is_missing, -1, children) if block.absent is not None else children,
    )
    return Found(block.columns[:, None], gain.reshape(shape), information, missing, listed=listed)


def _present_levels(tally: Tally, block: Block, rules: SearchRules) -> tuple[Array, Array]:
    """Each (column, node, code) that has rows, as one ascending number; and its sums."""
    cells, size = cells_of(tally, block)
    if block.counted:
        rows, (weight, channels) = count_cells(tally, cells, size, rules)
        keys = (rows > 0).nonzero()[0]
        return keys, np.vstack([rows.take(keys), weight.take(keys), channels.take(keys, axis=1)])
    bits = (cells.shape[1] - 1).bit_length()
    keys = (cells << bits | np.arange(cells.shape[1])).astype(key_type(size << bits), copy=False)
    sort_runs(keys, tally.batch.sizes)
    order = (keys & ((1 << bits) - 1)).astype(np.intp, copy=False)
    keys >>= bits
    is_new = np.ones(keys.size, bool)
    np.not_equal(keys.ravel()[1:], keys.ravel()[:-1], out=is_new[1:])
    order += row_starts(cells)
    cells.ravel()[order.ravel()] = is_new.cumsum() - 1
    keys = keys.take(is_new.nonzero()[0]).astype(np.intp)
    rows, sums = count_cells(tally, cells, len(keys), rules)
    return keys, np.vstack([rows, *sums])


def _subsets(groups: Groups) -> tuple[Array, Array]:
    n_classes = groups.tally.batch.summary.table.shape[1]  # two, also, for regression
    if n_classes <= 2 and groups.rules.min_rows == 1:
        gain, goes_right = _prefixes(groups)
    else:
        gain, goes_right = (
            np.full(len(groups.runs), -np.inf),
            np.zeros(len(groups.is_missing), bool),
        )
        counts = np.minimum(groups.total((groups.sums[0] > 0) * 1), MOST_LEVELS_IN_FULL + 1)
        for count in (np.bincount(counts)[2:].nonzero()[0] + 2).tolist():
            pairs = (counts == count).nonzero()[0]
            if count > MOST_LEVELS_IN_FULL:
                some, at = groups.take(pairs)
                gain[pairs], goes_right[at] = _prefixes(some)
                continue
            step = max(4 * BLOCK // len(groups.sums) >> count, 1)
            for chunk in (pairs[start : start + step] for start in range(0, len(pairs), step)):
                at = groups.runs.starts.take(chunk) + np.arange(count)[:, None]
                gain[chunk], goes_right[at] = _every_subset(groups, at, groups.nodes.take(chunk))
    return gain, goes_right ^ groups.expand(goes_right.take(groups.runs.starts))


def _prefixes(groups: Groups) -> tuple[Array, Array]:
    """Line the levels up and cut the line: exact for two classes and for regression."""
    runs, nodes = groups.runs, groups.expand(groups.nodes)
    pairs, tolerance = (
        groups.expand(np.arange(len(runs))),
        groups.tally.tolerance.take(groups.nodes),
    )
    best, goes_right = np.full(len(runs), -np.inf), np.zeros(len(nodes), bool)
    # Keys are rounded, so that levels which differ only by rounding keep the schema's order.
    for means in groups.tally.orderings(_as_sums(groups.sums), nodes):
        keys = np.rint(means * 2**30).astype(np.int64)
        keys -= keys.min()
        by_key = stable_order(keys, int(keys.max()) + 1)
        order = by_key.take(stable_order(pairs.take(by_key), len(runs)))
        lefts, totals = runs.running(groups.sums.take(order, axis=1), alike=False)
        gain, at = groups.best(groups.gains(lefts, totals, nodes))
        is_better = gain > best + tolerance
        best, improved = np.where(is_better, gain, best), groups.expand(is_better)
        goes_right[order] = goes_right.take(order) & ~improved | improved & (
            np.arange(len(order)) > groups.expand(at)
        )
    return best, goes_right


def _every_subset(groups: Groups, at: Array, nodes: Array) -> tuple[Array, Array]:
    """For pairs with equally many levels, which stand at `at` (levels by pairs)."""
    subsets, sums = _subsets_of(len(at)), groups.sums.take(at, axis=1).astype(float)
    gain = groups.gains(subsets @ sums, sums.sum(axis=1, keepdims=True), nodes)
    top = gain.max(axis=0)
    best = (gain >= top - groups.tally.tolerance.take(nodes)).argmax(axis=0)
    return top, subsets[best].T == 0


@cache
def _subsets_of(size: int) -> Array:
    """Counting in binary, the first level being the lowest bit; the last is never in."""
    return (np.arange(1, 2 ** (size - 1))[:, None] >> np.arange(size) & 1).astype(float)


def _one_against_rest(groups: Groups) -> tuple[Array, Array]:
    """Each level with the missing values and then without, and lastly those alone."""
    sums, is_missing = groups.sums, groups.is_missing
    joined = sums + groups.expand(groups.total(sums * is_missing)) * ~is_missing
    totals, nodes = groups.expand(groups.total(sums)), groups.expand(groups.nodes)
    gains = np.column_stack([groups.gains(lefts, totals, nodes) for lefts in (joined, sums)])
    gain, at = groups.best(gains.ravel(), Runs(2 * groups.runs.sizes))
    goes_left = is_missing & groups.expand(at % 2 == 0)
    goes_left[at // 2] = True
    return gain, goes_left == groups.expand(is_missing.take(at // 2))


def _multiway(groups: Groups) -> tuple[Array, Array]:
    sums, _, runs, _, tally, rules = groups
    nodes, rows, is_child = groups.expand(groups.nodes), sums[0], sums[0] > 0
    children, each = ranges(0, runs.sizes), tally.impurity(_as_sums(sums), nodes)
    gain = tally.impurity(_as_sums(groups.total(sums)), groups.nodes) - groups.total(each)
    # Missing values join the child that they harm least, unless there is but one level.
    joining = groups.is_missing & is_child & groups.expand(runs.sizes > 2)
    if joining.any():
        missing = groups.expand(groups.total(sums * joining))
        apart, together = (
            tally.impurity(_as_sums(part), nodes) for part in (missing, sums + missing)
        )
        is_small = 1 * (is_child & ~joining & (rows < rules.min_rows))
        can_host = ~joining & (groups.expand(groups.total(is_small)) == is_small)
        least_harm, host = groups.best(np.where(can_host, each + apart - together, -np.inf))
        gain += least_harm
        children = np.where(joining, groups.expand(children.take(host)), children)
        rows, is_child = (
            rows + missing[0] * (np.arange(len(rows)) == groups.expand(host)),
            is_child & ~joining,
        )
    if rules.quinlan_weight is None:
        is_child &= groups.expand(groups.total(is_child * (rows < rules.min_rows) * 1) == 0)
    else:
        is_child &= sums[1] * tally.quantum.take(nodes) >= rules.quinlan_weight - QUINLAN_SLACK
    return np.where(groups.total(is_child * 1) >= 2, gain, -np.inf), children


def _majorities(groups: Groups) -> tuple[Array, Array]:
    """For surrogates: each level goes as most of its rows do, or else as most of the node's."""
    _, weight, right = groups.sums
    overall = groups.expand(first_largest(groups.tally.batch.summary.table).take(groups.nodes))
    is_even = abs(2 * right - weight) <= TIE * weight
    return groups.total(np.maximum(right, weight - right)), np.where(
        is_even, overall, 2 * right > weight
    )


def _as_sums(stacked: Array) -> Sums:
    return Sums(stacked[1], stacked[2:])


SEARCHES = {
    "subset": _subsets,
    "one_vs_rest": _one_against_rest,
    "multiway": _multiway,
    "majority": _majorities,
}
