"""Each column's best split at a node, and the choice among them."""

from math import inf
from typing import Any

from purecart.arrays import TIE, Array
from purecart.engine import c45, cuts, subsets
from purecart.engine.compiler import jitable
from purecart.engine.criterion import combine, first_best, impurity, information, sum_runs
from purecart.engine.guard import share_by_chance
from purecart.engine.sorted_index import POSITION, count_known, differ
from purecart.engine.workspace import (
    C45,
    CELLS_ASKED,
    CUSTOM,
    GAIN,
    GINI,
    KNOWN,
    LEARN,
    LEVELS,
    MOST_LEVELS_IN_FULL,
    MULTIWAY,
    ONE_VS_REST,
    RIGHT,
    SIGNAL,
    SQUARED_ERROR,
    SQUARES,
    SURROGATE,
    WEIGHT,
    WHOLE,
    Workspace,
)

NOISE = 1e-14
"""The share of a node's weight below which class impurities cannot be told apart."""


@jitable
def search(
    work: Workspace, index: Array, start: int, stop: int, columns: Array, first: int, halt: Array
) -> int:
    """Fills `work.best` from the first column on, and returns the column that it stops before.

    It stops early if there are enough questions for a user's criterion.
    """
    state, scaled, sums, candidates = work.state, work.scaled, work.sums, work.candidates
    state.n_asked, is_settled, is_all_known = 0, False, False
    sum_runs(state, work.unsorted[: stop - start], scaled, sums, WHOLE)
    state.weight, whole = sums[WHOLE, WEIGHT], impurity(state, sums, WHOLE)
    state.impurity = sums[WHOLE, SQUARES] if state.criterion == SQUARED_ERROR else whole
    state.tolerance = TIE * abs(state.impurity) + NOISE * state.weight * (state.n_classes > 0)
    is_two_class_gini = state.criterion == GINI and state.width == SIGNAL + 2
    for column in range(first, len(index)):
        if state.n_asked * state.width > CELLS_ASKED or halt[0]:
            return column
        keys, best = index[column, start:stop], work.best[column]
        best.gain, best.information, best.position, best.discount = -inf, 0.0, 0, 0.0
        if is_settled or not differ(keys[0], keys[-1]):
            continue
        known = count_known(keys)
        scored = len(keys) if state.missing == LEARN else known
        if scored < len(keys):
            sum_runs(state, keys[scored:], scaled, sums, RIGHT)
            combine(state, sums, KNOWN, WHOLE, RIGHT, -1.0)
            state.known_impurity, is_all_known = impurity(state, sums, KNOWN), False
        elif not is_all_known:
            combine(state, sums, KNOWN, WHOLE, WHOLE, 0.0)
            state.known_impurity, is_all_known = whole, True
        keys, has_missing = keys[:scored], known < scored

        if columns[column].is_category:
            count = sum_runs(state, keys, scaled, sums, LEVELS)
            sides = work.sides[column, :count]
            if state.categories == MULTIWAY:
                best.gain = subsets.multiway(state, sums, candidates, sides, has_missing, best)
            elif state.categories == ONE_VS_REST:
                best.gain = subsets.one_against_rest(state, sums, candidates, sides, has_missing)
            elif count > MOST_LEVELS_IN_FULL or (state.n_classes <= 2 and state.min_leaf_rows == 1):
                best.gain = subsets.best_prefix(state, sums, candidates, sides)
            else:
                best.gain = subsets.every_subset(state, sums, candidates, sides)
            best.missing = sides[-1]
            if columns[column].wariness and state.choice == GAIN:
                best.discount = columns[column].wariness * share_by_chance(
                    state, keys, scaled, sums
                )
        else:
            # Missing values come last, and so go right. To send them left, put them first.
            for turn in range(1 + has_missing):
                n_first = turn * (scored - known)
                if n_first:
                    for i in range(scored):
                        work.spare_keys[i] = keys[i - n_first]
                    keys = work.spare_keys[:scored]
                cuts.bound_cuts(state, keys, scaled, n_first)
                if state.criterion == CUSTOM:
                    count = cuts.scan_sums(state, keys, scaled, sums, candidates)
                elif is_two_class_gini or state.criterion == SQUARED_ERROR:
                    count = cuts.scan_squares(state, keys, scaled, sums, candidates)
                else:
                    count = cuts.scan_classes(state, keys, scaled, sums, candidates)
                cuts.keep_best_cut(state, candidates[:count], sums[KNOWN, WEIGHT], n_first, best)

        if state.choice != GAIN:
            best.information += information(state, state.weight - sums[KNOWN, WEIGHT])
        elif state.criterion != CUSTOM and not best.discount:
            # No later column can beat a perfect split.
            is_settled = best.gain >= state.impurity - state.tolerance / 1000 > 2 * state.tolerance
    return len(index)


@jitable
def choose(
    state: Any, bests: Array, columns: Array, index: Array, start: int, samples: Array
) -> int:
    """The column to split on, or -1."""
    for column in range(len(bests)):
        best = bests[column]
        best.score = best.gain
        if state.choice != GAIN:
            ratio = best.gain / (best.information or 1.0)
            best.score = 0.0 if abs(best.gain) <= state.tolerance else ratio
        elif best.discount and best.gain > -inf:
            # With nothing left, it comes after every other column that can separate the rows.
            best.score = (
                best.gain * (1 - best.discount) if best.discount < 1 else -2 * state.tolerance
            )
    if state.choice == C45:
        c45.rule_out_columns(state, bests, columns)
    tolerance = (state.tolerance, TIE, c45.SLACK)[state.choice]
    winner, top = first_best(bests, tolerance)
    if state.missing == SURROGATE and top <= tolerance:
        # Where nothing gains, a column whose known rows are pure would be cut for ever.
        for column in range(len(bests)):
            if bests[column].score > -inf and _is_pure(
                index[column, start : start + len(samples)], samples
            ):
                bests[column].score = -inf
        winner, _ = first_best(bests, tolerance)
    return winner


@jitable
def _is_pure(keys: Array, samples: Array) -> bool:
    for i in range(1, count_known(keys)):
        if samples[keys[i] & POSITION].target != samples[keys[0] & POSITION].target:
            return False
    return True
