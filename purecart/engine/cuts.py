"""The best cut of an ordered column.

A scan lists the cuts between neighbouring values that leave enough rows on each side, and returns
how many it has listed.
"""

from typing import Any

from purecart.arrays import Array
from purecart.engine import c45
from purecart.engine.compiler import jitable
from purecart.engine.criterion import (
    ask,
    clear,
    combine,
    first_best,
    from_terms,
    information,
    term,
)
from purecart.engine.scaling import power_above
from purecart.engine.sorted_index import POSITION, differ
from purecart.engine.workspace import C45, GAIN, GINI, KNOWN, LEFT, RIGHT, SIGNAL, SQUARES, WEIGHT


@jitable
def bound_cuts(state: Any, keys: Array, scaled: Array, n_missing_left: int) -> None:
    """Finds the fewest and the most samples that a cut may have on its left."""
    first, last, on_left, on_right = 0, len(keys), 0, 0
    while first < len(keys) and on_left < state.min_leaf_rows:
        first, on_left = first + 1, on_left + scaled[keys[first] & POSITION].count
    while last and on_right < state.min_leaf_rows:
        last, on_right = last - 1, on_right + scaled[keys[last - 1] & POSITION].count
    state.first_cut, state.last_cut = first if first > n_missing_left else n_missing_left + 1, last


@jitable
def scan_squares(state: Any, keys: Array, scaled: Array, sums: Array, cuts: Array) -> int:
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
            top, cut = excess * excess / product, cuts[n_cuts]
            cut.score, cut.weight, cut.position = top * factor * known, weight, i + 1
            n_cuts += 1
    return n_cuts


@jitable
def scan_classes(state: Any, keys: Array, scaled: Array, sums: Array, cuts: Array) -> int:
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
            n_cuts += 1
    return n_cuts


@jitable
def scan_sums(state: Any, keys: Array, scaled: Array, sums: Array, cuts: Array) -> int:
    """For a user's criterion, which is asked about each side's sums."""
    clear(state, sums, LEFT)
    known, weight, n_cuts = sums[KNOWN, WEIGHT], 0.0, 0
    for i in range(state.last_cut):
        row = scaled[keys[i] & POSITION]
        sums[LEFT, WEIGHT] = weight = weight + row.weight
        sums[LEFT, SQUARES] += row.square
        sums[LEFT, SIGNAL + row.slot] += row.weight if row.slot else row.signal
        if differ(keys[i], keys[i + 1]) and i + 1 >= state.first_cut:
            if not state.is_answered:
                combine(state, sums, RIGHT, KNOWN, LEFT, -1.0)
            after = ask(state, sums, LEFT) * weight + ask(state, sums, RIGHT) * (known - weight)
            cut = cuts[n_cuts]
            cut.score, cut.weight, cut.position = state.known_impurity - after, weight, i + 1
            n_cuts += 1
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
        if state.choice != GAIN:
            best.information = information(state, left) + information(state, known - left)
