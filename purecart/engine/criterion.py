"""Sums of rows, the impurity that the criterion gives them, and what a split of them gains."""

from math import inf, log1p, log2
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.engine.compiler import jitable
from purecart.engine.medians import absolute_gain, move_level_left
from purecart.engine.scaling import square_of
from purecart.engine.sorted_index import POSITION, differ
from purecart.engine.workspace import (
    ABSOLUTE_ERROR,
    CUSTOM,
    GINI,
    GIVEN,
    KNOWN,
    LEFT,
    LEVELS,
    POISSON,
    RIGHT,
    ROWS,
    SIGNAL,
    SQUARED_ERROR,
    SQUARES,
    WEIGHT,
)

SMALL_ENTROPY_TERMS = np.arange(2**16) * np.log2(np.arange(2**16).clip(1))
"""Looking up beats a logarithm. numba would not cache code that holds over a megabyte."""


@jitable
def clear(state: Any, sums: Array, part: int) -> None:
    for place in range(state.width):
        sums[part, place] = 0.0


@jitable
def sum_runs(state: Any, keys: Array, scaled: Array, sums: Array, first: int) -> int:
    """Sums each run of one value into a part, from the first on, and returns how many there are."""
    part, rows, given, weight, signal, squares = first, 0, 0.0, 0.0, 0.0, 0.0
    has_many_slots, square_step = state.width > SIGNAL + 2, state.square_step
    for i in range(len(keys)):
        row = scaled[keys[i] & POSITION]
        if has_many_slots:
            if not rows:
                clear(state, sums, part)
            sums[part, SIGNAL + row.slot] += row.weight
        rows, given, weight = rows + row.count, given + row.given, weight + row.weight
        signal, squares = signal + row.signal, squares + square_of(row, square_step)
        if i + 1 == len(keys) or differ(keys[i], keys[i + 1]):
            sums[part, ROWS], sums[part, GIVEN] = rows, given
            sums[part, WEIGHT], sums[part, SQUARES] = weight, squares
            if not has_many_slots:
                sums[part, SIGNAL], sums[part, SIGNAL + 1] = signal, weight - signal
            part, rows, given, weight, signal, squares = part + 1, 0, 0.0, 0.0, 0.0, 0.0
    return part - first


@jitable
def combine(state: Any, sums: Array, part: int, first: int, second: int, sign: float) -> None:
    """Makes a part the first plus `sign` times the second."""
    for place in range(state.width):
        sums[part, place] = sums[first, place] + sign * sums[second, place]


@jitable
def term(criterion: int, count: float) -> Any:
    """A class's term in an impurity, which a scan can update as rows cross a cut."""
    if criterion == GINI:
        return count * count
    if 0 <= count < len(SMALL_ENTROPY_TERMS):
        return SMALL_ENTROPY_TERMS[int(count)]
    return count * log2(count)


@jitable
def from_terms(criterion: int, weight: float, terms: float) -> float:
    """Weight times Gini impurity or entropy."""
    return weight - terms / weight if criterion == GINI else term(criterion, weight) - terms


@jitable
def deviance(expected: float, excess: float) -> float:
    """Poisson's, from how far the events exceed those expected, which keeps its small digits."""
    share = excess / expected if expected > 0 else -1.0
    half = (expected + excess) * log1p(share) - excess if share > -1 else expected
    return 2 * half if half > 0 else 0.0


@jitable
def impurity(state: Any, sums: Array, part: int) -> Any:
    """Total impurity, give or take anything that simply adds over rows."""
    weight, signal, terms = sums[part, WEIGHT], sums[part, SIGNAL], 0.0
    if state.criterion == CUSTOM:
        return ask(state, sums, part) * weight
    if state.criterion == SQUARED_ERROR:
        return -signal * signal / weight
    if state.criterion == POISSON:
        return -deviance(weight * (state.centre / state.step), signal)
    if state.criterion == ABSOLUTE_ERROR:
        return 0.0  # sums do not give it; see `medians.py`
    for slot in range(SIGNAL, state.width):
        terms += term(state.criterion, sums[part, slot])
    return from_terms(state.criterion, weight, terms)


@jitable
def ask(state: Any, sums: Array, part: int) -> Any:
    """A search under a user's criterion runs twice: to list its questions, then on the answers."""
    at = (state.first_asked + state.n_asked) & POSITION
    state.n_asked += 1
    if not state.is_answered:
        _write_question(state, sums, part, at)
    return sums[at, 0]


@jitable
def _write_question(state: Any, sums: Array, part: int, at: int) -> None:
    """It is a row of `sums`: a place for the answer, the weight, and the other statistics."""
    weight, signal, sums[at, 0] = sums[part, WEIGHT], sums[part, SIGNAL], 0.0
    sums[at, 1] = weight * state.quantum
    for label in range(state.n_classes):
        sums[at, 2 + label] = sums[part, SIGNAL + label] * state.quantum
    if not state.n_classes:
        sse = sums[part, SQUARES] * state.square_step - signal / weight * signal
        sums[at, 2] = state.centre + signal / weight * state.step
        sums[at, 3] = sse * (sse > 0) * state.step * state.step * state.quantum


@jitable
def move_level(state: Any, sums: Array, extras: Any, level: int, sign: float) -> None:
    """To the left or, with a sign of -1, back."""
    combine(state, sums, LEFT, LEFT, LEVELS + level, sign)
    move_level_left(extras, state, level, sign)


@jitable
def gain(state: Any, sums: Array, extras: Any) -> Any:
    """What is removed by parting the rows on the left from the rest."""
    combine(state, sums, RIGHT, KNOWN, LEFT, -1.0)
    if sums[LEFT, ROWS] < state.min_leaf_rows or sums[RIGHT, ROWS] < state.min_leaf_rows:
        return -inf
    if sums[LEFT, GIVEN] < state.min_leaf_weight or sums[RIGHT, GIVEN] < state.min_leaf_weight:
        return -inf
    if state.criterion == ABSOLUTE_ERROR:
        return absolute_gain(extras, state)
    return state.known_impurity - impurity(state, sums, LEFT) - impurity(state, sums, RIGHT)


@jitable
def information(state: Any, weight: float) -> float:
    """A part's term in the split information."""
    return weight * log2(state.weight / weight) if weight else 0.0


@jitable
def first_best(candidates: Array, tolerance: float) -> tuple[int, float]:
    """The first candidate whose score ties with the top (-1 if there is none), and that top."""
    top = -inf
    for candidate in candidates:
        top = candidate.score if candidate.score > top else top
    for i in range(len(candidates) if top > -inf else 0):
        if candidates[i].score >= top - tolerance:
            return i, top
    return -1, -inf
