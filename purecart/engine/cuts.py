"""The best cut of an ordered column.

A scan lists the cuts between neighbouring values that leave enough rows on each side, and returns
how many it has listed.
"""

from math import inf
from typing import Any

from purecart.arrays import Array
from purecart.engine import c45
from purecart.engine.compiler import jitable, optional
from purecart.engine.criterion import (
    ask,
    clear,
    combine,
    deviance,
    first_best,
    from_terms,
    information,
    term,
)
from purecart.engine.medians import absolute_gain, median_of_side, put
from purecart.engine.monotone import forbids, is_out_of_order
from purecart.engine.scaling import power_above, square_of
from purecart.engine.sorted_index import POSITION, differ
from purecart.engine.workspace import C45, GAIN, GINI, KNOWN, LEFT, RIGHT, SIGNAL, SQUARES, WEIGHT


@jitable
def bound_cuts(state: Any, keys: Array, scaled: Array, n_missing_left: int) -> None:
    """Finds the fewest and the most samples that a cut may have on its left."""
    first, last, rows, weight = 0, len(keys), 0, 0.0
    while first < len(keys) and (rows < state.min_leaf_rows or weight < state.min_leaf_weight):
        row = scaled[keys[first] & POSITION]
        first, rows, weight = first + 1, rows + row.count, weight + row.given
    rows, weight = 0, 0.0
    while last and (rows < state.min_leaf_rows or weight < state.min_leaf_weight):
        row = scaled[keys[last - 1] & POSITION]
        last, rows, weight = last - 1, rows + row.count, weight + row.given
    state.first_cut, state.last_cut = first if first > n_missing_left else n_missing_left + 1, last


@jitable
def scan_squares(
    extras: Any, state: Any, keys: Array, scaled: Array, sums: Array, cuts: Array
) -> int:
    """The gain is the sum of squares between the sides; for two classes, Gini's is twice that.

    This is the loop that matters most, so it lists only the cuts that beat all before them.
    """
    known, factor = sums[KNOWN, WEIGHT], 2.0 if state.criterion == GINI else 1.0
    weight, signal, mean = 0.0, 0.0, sums[KNOWN, SIGNAL] / known
    top, n_cuts, first = -1.0, 0, state.first_cut
    for i in range(state.last_cut):
        row = scaled[keys[i] & POSITION]
        weight, signal = weight + row.weight, signal + row.signal
        excess, product = signal - weight * mean, weight * (known - weight)
        if (excess * excess > top * product) & differ(keys[i], keys[i + 1]) & (i + 1 >= first):
            score, cut = excess * excess / product, cuts[n_cuts]
            cut.score, cut.weight, cut.position = score * factor * known, weight, i + 1
            followed = weight - signal if state.followed_slot else signal
            if not forbids(extras, state, sums, cut, followed, keys[i + 1]):
                top, n_cuts = score, n_cuts + 1
    return n_cuts


@optional
def scan_rates(
    extras: Any, state: Any, keys: Array, scaled: Array, sums: Array, cuts: Array
) -> int:
    """Poisson's gain is at most twice Pearson's χ², which spares most cuts their logarithms."""
    known, mean = sums[KNOWN, WEIGHT], sums[KNOWN, SIGNAL] / sums[KNOWN, WEIGHT]
    rate, weight, signal = state.centre / state.step + mean, 0.0, 0.0
    top, bar, n_cuts, first = -1.0, -1.0, 0, state.first_cut
    for i in range(state.last_cut):
        row = scaled[keys[i] & POSITION]
        weight, signal = weight + row.weight, signal + row.signal
        excess, product = signal - weight * mean, weight * (known - weight)
        if (excess * excess > bar * product) & differ(keys[i], keys[i + 1]) & (i + 1 >= first):
            score = deviance(weight * rate, excess) + deviance((known - weight) * rate, -excess)
            cut = cuts[n_cuts]
            cut.score, cut.weight, cut.position = score, weight, i + 1
            if score > top and not forbids(extras, state, sums, cut, signal, keys[i + 1]):
                top, bar, n_cuts = score, score * rate / (2 * known), n_cuts + 1
    return n_cuts


@jitable
def scan_classes(
    extras: Any, state: Any, keys: Array, scaled: Array, sums: Array, cuts: Array
) -> int:
    """A row that crosses the cut changes one class's term, so more classes cost no more."""
    criterion, known, first = state.criterion, sums[KNOWN, WEIGHT], state.first_cut
    # Terms are added as integers, so that no error builds up as they come and go.
    fine = 2.0**62 / power_above(term(criterion, state.weight))
    weight, left_terms, right_terms, n_cuts = 0.0, 0, 0, 0
    for slot in range(SIGNAL, state.width):
        sums[LEFT, slot] = 0.0
        right_terms += int(term(criterion, sums[KNOWN, slot]) * fine)
    for i in range(state.last_cut):
        row = scaled[keys[i] & POSITION]
        slot, moved = (SIGNAL + row.slot) & POSITION, row.weight
        left, right = sums[LEFT, slot], sums[KNOWN, slot] - sums[LEFT, slot]
        left_terms += int(term(criterion, left + moved) * fine) - int(term(criterion, left) * fine)
        right_terms -= int(term(criterion, right) * fine) - int(
            term(criterion, right - moved) * fine
        )
        sums[LEFT, slot], weight = left + moved, weight + moved
        if differ(keys[i], keys[i + 1]) and i + 1 >= first:
            after = from_terms(criterion, weight, left_terms * (1 / fine))
            after += from_terms(criterion, known - weight, right_terms * (1 / fine))
            cut = cuts[n_cuts]
            cut.score, cut.weight, cut.position = state.known_impurity - after, weight, i + 1
            followed = sums[LEFT, SIGNAL + state.followed_slot]
            n_cuts += not forbids(extras, state, sums, cut, followed, keys[i + 1])
    return n_cuts


@optional
def scan_sums(extras: Any, state: Any, keys: Array, scaled: Array, sums: Array, cuts: Array) -> int:
    """For a user's criterion, which is asked about each side's sums."""
    clear(state, sums, LEFT)
    known, weight, n_cuts = sums[KNOWN, WEIGHT], 0.0, 0
    for i in range(state.last_cut):
        row = scaled[keys[i] & POSITION]
        sums[LEFT, WEIGHT] = weight = weight + row.weight
        sums[LEFT, SQUARES] += square_of(row, state.square_step)
        sums[LEFT, SIGNAL + row.slot] += row.weight if row.slot else row.signal
        if differ(keys[i], keys[i + 1]) and i + 1 >= state.first_cut:
            if not state.is_answered:
                combine(state, sums, RIGHT, KNOWN, LEFT, -1.0)
            after = ask(state, sums, LEFT) * weight + ask(state, sums, RIGHT) * (known - weight)
            cut, followed = cuts[n_cuts], sums[LEFT, SIGNAL + state.followed_slot]
            cut.score, cut.weight, cut.position = state.known_impurity - after, weight, i + 1
            n_cuts += not forbids(extras, state, sums, cut, followed, keys[i + 1])
    return n_cuts


@optional
def scan_medians(extras: Any, state: Any, keys: Array, cuts: Array) -> int:
    top, n_cuts = -inf, 0
    for i in range(state.last_cut):
        put(extras, keys[i] & POSITION, 0)
        if differ(keys[i], keys[i + 1]) and i + 1 >= state.first_cut:
            cut, score = cuts[n_cuts], absolute_gain(extras, state)
            cut.score, cut.weight, cut.position = score, extras.sides[0].weight, i + 1
            if score > top and state.sign:
                left, right = median_of_side(extras, 0), median_of_side(extras, 1)
                score = -inf if is_out_of_order(state, cut, left, right, keys[i + 1]) else score
            if score > top:
                top, n_cuts = score, n_cuts + 1
    return n_cuts


@jitable
def keep_best_cut(state: Any, cuts: Array, known: float, n_missing_left: int, best: Any) -> None:
    """On a tie with the best so far, the lower threshold wins, and then missing values left."""
    if state.choice == C45:
        at, top = c45.best_cut(state, cuts, known)
    else:
        at, top = first_best(cuts, state.tolerance)
    if at < 0:
        return
    position, left = cuts[at].position - n_missing_left, cuts[at].weight
    if top > best.gain + (-state.tolerance if position <= best.position else state.tolerance):
        best.gain, best.position, best.missing = top, position, not n_missing_left
        best.middle = cuts[at].middle
        if state.choice != GAIN:
            best.information = information(state, left) + information(state, known - left)
