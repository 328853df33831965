"""The best way to group the levels of an unordered column.

A search reads the sums of the levels present, of which missing values are the last. It writes each
one's child to `sides`, and returns the gain.
"""

from math import inf
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.engine.c45 import SLACK
from purecart.engine.compiler import jitable, optional
from purecart.engine.criterion import (
    clear,
    combine,
    first_best,
    gain,
    impurity,
    information,
    move_level,
)
from purecart.engine.medians import median_of_level, move_level_left
from purecart.engine.workspace import ABSOLUTE_ERROR, LEFT, LEVELS, ROWS, SIGNAL, WEIGHT, WHOLE

MOST_ORDERINGS = 4


@jitable
def every_subset(state: Any, sums: Array, extras: Any, candidates: Array, sides: Array) -> float:
    """In Gray's order, which moves one level at a time. The last level is never on the left."""
    clear(state, sums, LEFT)
    subsets = candidates[: 1 << (len(sides) - 1)]
    subsets[0].score = -inf
    for step in range(1, len(subsets)):
        subset, moved = step ^ step >> 1, 0
        while not step >> moved & 1:
            moved += 1
        move_level(state, sums, extras, moved, 1.0 if subset >> moved & 1 else -1.0)
        subsets[subset].score = gain(state, sums, extras)
    subset, top = first_best(subsets, state.tolerance)
    for level in range(len(sides)):
        sides[level] = (subset >> level ^ subset) & 1
    return top


@jitable
def best_prefix(state: Any, sums: Array, extras: Any, candidates: Array, sides: Array) -> float:
    """Lines the levels up and cuts the line: by their centres, or by each heavy class's share."""
    line, best, slot = candidates[: len(sides)], -inf, -1
    for _ in range(MOST_ORDERINGS if state.n_classes > 2 else 1):
        slot = _next_heaviest(state, sums, slot) if state.n_classes > 2 else state.width - 1
        if slot < 0:
            break
        for level in range(len(line)):
            mean = sums[LEVELS + level, slot] / (sums[LEVELS + level, WEIGHT] * state.spread)
            # Rounded, so that levels which differ only by rounding keep the schema's order.
            line[level].score, line[level].position = np.rint(mean * 2**30), level
            if state.criterion == ABSOLUTE_ERROR:
                line[level].score = median_of_level(extras, state, level)
        _sort(line)
        clear(state, sums, LEFT)
        line[-1].score = -inf
        for cut in line[:-1]:
            move_level(state, sums, extras, cut.position, 1.0)
            cut.score = gain(state, sums, extras)
        at, top = first_best(line, state.tolerance)
        if top > best + state.tolerance:
            best = top
            for i in range(len(line)):
                sides[line[i].position] = i > at
    for level in range(len(sides) - 1, -1, -1):
        sides[level] ^= sides[0]
    return best


@jitable
def _next_heaviest(state: Any, sums: Array, last: int) -> int:
    """The slot of the node's heaviest class after the last one, or -1."""
    found, top, ceiling = -1, -1.0, inf if last < 0 else _precedence(state, sums, last)
    for slot in range(SIGNAL, state.width):
        precedence = _precedence(state, sums, slot)
        if sums[WHOLE, slot] and top < precedence < ceiling:
            found, top = slot, precedence
    return found


@jitable
def _precedence(state: Any, sums: Array, slot: int) -> Any:
    """Classes whose shares differ only by rounding keep their order."""
    return np.rint(sums[WHOLE, slot] / state.weight * 2**30) - slot / state.width


@jitable
def _sort(line: Array) -> None:
    """Shell's sort, by score and then position. numba's own sorts need an allocator."""
    gap = len(line)
    while gap > 1:
        gap = gap // 3 | 1
        for start in range(gap, len(line)):
            item, i = (line[start].score, line[start].position), start
            while i >= gap and (line[i - gap].score, line[i - gap].position) > item:
                line[i] = line[i - gap]
                i -= gap
            line[i].score, line[i].position = item


@optional
def one_against_rest(
    extras: Any, state: Any, sums: Array, candidates: Array, sides: Array, has_missing: bool
) -> float:
    """Each level with the missing values and then without, and lastly those alone."""
    tries, last = candidates[: 2 * len(sides)], len(sides) - 1
    for i in range(len(tries)):
        with_missing = has_missing & (i % 2 == 0) & (i < 2 * last)
        combine(state, sums, LEFT, LEVELS + i // 2, LEVELS + last, 1.0 * with_missing)
        for sign in (1.0, -1.0):
            move_level_left(extras, state, i // 2, sign)
            if with_missing:
                move_level_left(extras, state, last, sign)
            if sign > 0:
                tries[i].score = gain(state, sums, extras)
    at, top = first_best(tries, state.tolerance)
    is_missing_alone = has_missing & (at // 2 == last)
    for level in range(len(sides)):
        sides[level] = (level == at // 2) == is_missing_alone
    if has_missing and not is_missing_alone:
        sides[last] = at % 2
    return top


@jitable
def multiway(
    state: Any, sums: Array, candidates: Array, sides: Array, has_missing: bool, best: Any
) -> float:
    """Missing values join the child that they harm least, unless there is but one level."""
    joins = has_missing & (len(sides) > 2)
    hosts, removed = candidates[: len(sides) - joins], state.known_impurity
    n_small = n_heavy = 0
    for level in range(len(hosts)):
        sides[level], hosts[level].score = level, impurity(state, sums, LEVELS + level)
        removed -= hosts[level].score
        n_small += sums[LEVELS + level, ROWS] < state.min_leaf_rows
        n_heavy += (
            sums[LEVELS + level, WEIGHT] * state.rows_in_quantum >= state.c45_leaf_rows - SLACK
        )
    if joins:
        for level in range(len(hosts)):
            combine(state, sums, LEFT, LEVELS + level, LEVELS + len(hosts), 1.0)
            leaves_none_small = n_small == (sums[LEVELS + level, ROWS] < state.min_leaf_rows)
            can_host = leaves_none_small and sums[LEFT, ROWS] >= state.min_leaf_rows
            hosts[level].score -= impurity(state, sums, LEFT) if can_host else inf
        host, least_harm = first_best(hosts, state.tolerance)
        if host < 0:
            return -inf
        sides[len(hosts)], removed, n_small = host, removed + least_harm, 0
        sums[LEVELS + host, WEIGHT] += sums[LEVELS + len(hosts), WEIGHT]
    for level in range(len(hosts)):
        best.information += information(state, sums[LEVELS + level, WEIGHT])
    return removed if n_heavy >= 2 and not n_small else -inf
