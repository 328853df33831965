"""Each column's best split at a node, and the choice among them."""

from math import inf
from typing import Any

from purecart.arrays import TIE, Array
from purecart.engine import c45, cuts, subsets
from purecart.engine.compiler import jitable
from purecart.engine.criterion import combine, first_best, impurity, information, sum_runs
from purecart.engine.guard import share_by_chance
from purecart.engine.medians import start_right
from purecart.engine.sorted_index import POSITION, count_known
from purecart.engine.statistics import differ_in_target
from purecart.engine.workspace import (
    ABSOLUTE_ERROR,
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
    POISSON,
    RIGHT,
    SIGNAL,
    SQUARED_ERROR,
    SURROGATE,
    WEIGHT,
    WHOLE,
    Workspace,
)

MOST_LEVELS_BY_MEDIAN = 8
NOISE = 1e-14
"""The share of a node's weight below which class impurities cannot be told apart."""


@jitable
def search(
    work: Workspace,
    extras: Any,
    index: Array,
    start: int,
    stop: int,
    columns: Array,
    first: int,
    halt: Array,
) -> int:
    """Fills `work.best` from the first column on, and returns the column that it stops before.

    It stops early if there are enough questions for a user's criterion.
    """
    state, scaled, sums, candidates = work.state, work.scaled, work.sums, work.candidates
    state.n_asked, is_settled, is_all_known = 0, False, False
    sum_runs(state, work.unsorted[: stop - start], scaled, sums, WHOLE)
    state.weight, whole = sums[WHOLE, WEIGHT], impurity(state, sums, WHOLE)
    state.impurity = whole if state.n_classes or state.criterion == CUSTOM else state.impurity
    state.tolerance = TIE * abs(state.impurity) + NOISE * state.weight * (state.n_classes > 0)
    if state.criterion == ABSOLUTE_ERROR:
        # An outlier adds to the impurity but not to gains, so allow only for the rows' rounding.
        state.tolerance = TIE / 1000 * state.impurity + 4 * (stop - start)
    is_two_class_gini = state.criterion == GINI and state.width == SIGNAL + 2
    most_in_full = _most_levels_in_full(state)
    for column in range(first, len(index)):
        if state.n_asked * state.width > CELLS_ASKED or halt[0]:
            return column
        keys, best = index[column, start:stop], work.best[column]
        best.gain, best.information, best.position, best.discount = -inf, 0.0, 0, 0.0
        if is_settled or not best.is_drawn:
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
        keys, has_missing, state.sign = keys[:scored], known < scored, columns[column].sign
        if state.criterion == ABSOLUTE_ERROR:
            state.known_impurity = start_right(extras, keys)

        if columns[column].is_category:
            count = sum_runs(state, keys, scaled, sums, LEVELS)
            sides = work.sides[column, :count]
            if state.categories == MULTIWAY:
                best.gain = subsets.multiway(state, sums, candidates, sides, has_missing, best)
            elif state.categories == ONE_VS_REST:
                best.gain = subsets.one_against_rest(
                    extras, state, sums, candidates, sides, has_missing
                )
            elif count > most_in_full:
                best.gain = subsets.best_prefix(state, sums, extras, candidates, sides)
            else:
                best.gain = subsets.every_subset(state, sums, extras, candidates, sides)
            best.missing = sides[-1]
            if columns[column].guard:
                best.discount = columns[column].guard * share_by_chance(state, keys, scaled, sums)
        else:
            # Missing values come last, and so go right. To send them left, put them first.
            for turn in range(1 + has_missing):
                n_first = turn * (scored - known)
                if n_first:
                    for i in range(scored):
                        work.spare_keys[i] = keys[i - n_first]
                    keys = work.spare_keys[:scored]
                if n_first and state.criterion == ABSOLUTE_ERROR:
                    start_right(extras, keys)
                cuts.bound_cuts(state, keys, scaled, n_first)
                if state.criterion == CUSTOM:
                    count = cuts.scan_sums(extras, state, keys, scaled, sums, candidates)
                elif state.criterion == ABSOLUTE_ERROR:
                    count = cuts.scan_medians(extras, state, keys, candidates)
                elif state.criterion == POISSON:
                    count = cuts.scan_rates(extras, state, keys, scaled, sums, candidates)
                elif is_two_class_gini or state.criterion == SQUARED_ERROR:
                    count = cuts.scan_squares(extras, state, keys, scaled, sums, candidates)
                else:
                    count = cuts.scan_classes(extras, state, keys, scaled, sums, candidates)
                cuts.keep_best_cut(state, candidates[:count], sums[KNOWN, WEIGHT], n_first, best)

        if state.choice != GAIN:
            best.information += information(state, state.weight - sums[KNOWN, WEIGHT])
        elif state.criterion != CUSTOM and not best.discount:
            # No later column can beat a perfect split.
            is_settled = best.gain >= state.impurity - state.tolerance / 1000 > 2 * state.tolerance
    return len(index)


@jitable
def _most_levels_in_full(state: Any) -> int:
    """None, where a cut of the line of levels is sure to be the best subset."""
    if state.criterion == ABSOLUTE_ERROR:
        return MOST_LEVELS_BY_MEDIAN
    is_limited = state.min_leaf_rows > 1 or state.min_leaf_weight > 0
    return MOST_LEVELS_IN_FULL if is_limited or state.n_classes > 2 else 0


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
                best.gain * (1 - best.discount) if best.discount < 1 - TIE else -2 * state.tolerance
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
        if differ_in_target(samples[keys[i] & POSITION], samples[keys[0] & POSITION]):
            return False
    return True
