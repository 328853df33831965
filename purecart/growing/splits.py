"""From the codes that a search found to thresholds, levels and tests."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.growing.findings import Findings
from purecart.growing.search import Searcher
from purecart.prediction.switchboard import Switchboard
from purecart.sorting import stable_order
from purecart.tree.bulk import many_thresholds
from purecart.tree.schema import Feature, moment_at
from purecart.tree.tests import Multiway, Subset, Test, Threshold


def board_of(searcher: Searcher, findings: Findings, winners: Array) -> Switchboard:
    """Each node's split on its winning column; `missing` is the side that the search learnt."""
    ranks, columns = searcher.ranks, np.maximum(winners, 0)
    missing, *codes = findings.places[:, columns, np.arange(len(winners))]
    threshold = midpoints(*ranks.values(columns, np.array(codes)))
    np.floor(threshold, out=threshold, where=searcher.is_discrete.take(columns))
    threshold[searcher.is_unordered.take(columns)] = np.nan
    threshold[winners < 0] = np.inf
    listed = findings.listed(winners)
    if listed.size:
        listed[1] = ranks.values(columns.take(listed[0]), listed[1])
    return Switchboard(winners, threshold, listed, missing)


def midpoints(low: Array, high: Array) -> Array:
    """A cut with low <= cut < high, finite where that can be; infinite if `high` is missing."""
    with np.errstate(invalid="ignore", over="ignore"):
        middle = low / 2 + high / 2
        is_good = (low < middle) & (middle < high)
        if not is_good.all():
            below = np.where(high == np.inf, 0.0, np.nextafter(high, -np.inf))
            middle = np.where(is_good, middle, np.where(low == -np.inf, below, low))
            middle[np.isnan(high)] = np.inf
    cuts: Array = middle + 0.0  # never -0.0
    return cuts


def joined(boards: list[tuple[Array, Switchboard]], count: int) -> Switchboard:
    """One board of `count` tests, in which each of these boards' tests has its given number."""
    whole = Switchboard(
        np.full(count, -1), np.zeros(count), np.empty((3, 0), np.intp), np.zeros(count, np.intp)
    )
    listed = [whole.listed]
    for at, board in boards:
        whole.feature[at], whole.threshold[at], whole.missing[at] = (
            board.feature,
            board.threshold,
            board.missing,
        )
        if board.listed.size:
            listed.append(np.vstack([at.take(board.listed[0]), board.listed[1:]]))
    whole.listed = np.concatenate(listed, axis=1)
    return whole


def board_tests(board: Switchboard, searcher: Searcher, *, multiway: bool = False) -> list[Any]:
    """The board's tests as values, with None where it has none."""
    schema, is_number = searcher.data.schema, searcher.is_number.take(board.feature)
    numbers, others = (
        ((board.feature >= 0) & kind).nonzero()[0] for kind in (is_number, ~is_number)
    )

    def fields(at: Array) -> list[list[Any]]:
        return [
            array.take(at).tolist() for array in (board.feature, board.threshold, board.missing)
        ]

    tests: list[Any] = [None] * len(board.feature)
    columns, cuts, sides = fields(numbers)
    for at, test in zip(
        numbers.tolist(),
        many_thresholds(map(schema.names.__getitem__, columns), cuts, sides),
        strict=True,
    ):
        tests[at] = test
    if len(others):
        groups = _level_groups(board.listed, len(tests), multiway=multiway)

        @cache  # the same few groupings of a column's levels recur all over a tree
        def test_for(
            column: int, cut: float, side: int, left: tuple[int, ...], right: tuple[int, ...]
        ) -> Test:
            return _other_test(schema.features[column], cut, left, right, side, multiway=multiway)

        for at, column, cut, side in zip(others.tolist(), *fields(others), strict=True):
            tests[at] = test_for(column, cut if cut == cut else 0.0, side, *groups(at))
    return tests


def _level_groups(listed: Array, count: int, *, multiway: bool) -> Callable[[int], tuple[Any, Any]]:
    """For a test, the codes on its left and on its right; all are on the left if it is multiway."""
    tests, codes, children = listed
    groups = 2 * tests + (0 if multiway else children)
    in_order = tuple(codes.take(stable_order(groups, 2 * count)).tolist())
    ends = [0, *np.bincount(groups, minlength=2 * count).cumsum().tolist()]
    return lambda i: (
        in_order[ends[2 * i] : ends[2 * i + 1]],
        in_order[ends[2 * i + 1] : ends[2 * i + 2]],
    )


def _other_test(
    feature: Feature,
    cut: float,
    left: Sequence[int],
    right: Sequence[int],
    missing: int,
    *,
    multiway: bool,
) -> Test:
    name, levels = feature.name, feature.levels
    if feature.kind == "date":
        return Threshold(name, moment_at(cut), missing)
    if feature.kind == "ordered":
        count = int(min(cut + 1, len(levels)))
        return Subset(name, levels[:count], levels[count:], missing)
    if multiway and len(left) > 1:
        return Multiway(name, [levels[code] for code in left], missing)
    return Subset(name, [levels[code] for code in left], [levels[code] for code in right], missing)
