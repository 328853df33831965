"""A node's weights and targets as whole numbers on a scale of its own, so that sums are exact."""

from math import frexp, ldexp, sqrt
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.engine.compiler import jitable
from purecart.engine.sorted_index import POSITION
from purecart.engine.workspace import CUSTOM, POISSON, SIGNAL

RESOLUTION = 2.0**51
"""Quanta in a node, at most: float64 holds every sum of them exactly."""


@jitable
def scale_weights(
    state: Any, samples: Array, scaled: Array, counts: Array, class_weights: Array
) -> None:
    """Also gives each class present a slot, written over its count."""
    slots, n_slots, total, is_plain = counts, 0, 0.0, True
    is_followed_absent = len(counts) > 0 and counts[state.followed_class] == 0
    for label in range(len(counts)):
        slots[label], n_slots = n_slots, n_slots + (counts[label] > 0 or state.criterion == CUSTOM)
    state.followed_slot = (
        -1 if is_followed_absent else slots[state.followed_class] if n_slots else 0
    )
    for i in range(len(samples)):
        sample, row = samples[i], scaled[i]
        row.weight, row.signal, row.slot = sample.weight * sample.exposure, 1.0, 0
        row.count, row.given = sample.count, row.weight if state.limits_exposure else sample.weight
        if n_slots:
            label = int(sample.target) & POSITION
            row.slot, row.weight = slots[label], sample.weight * class_weights[label]
            row.signal = 1.0 - (slots[label] if slots[label] < 1.0 else 1.0)  # 1 in the first slot
        total += row.weight
        is_plain &= row.weight == 1
    size = RESOLUTION if is_plain else power_above(total)
    for row in scaled[: 0 if is_plain else len(samples)]:
        row.weight = np.rint(row.weight / size * RESOLUTION) or 1.0
        row.signal *= row.weight
    state.width, state.spread = SIGNAL + (n_slots or 1), 1.0
    state.unit = state.quantum = size / RESOLUTION
    state.rows_in_quantum = size / state.mean_weight / RESOLUTION


@jitable
def scale_residuals(state: Any, samples: Array, scaled: Array, mean: float) -> None:
    total = squares = weight = 0.0
    for i in range(len(scaled)):
        sample = samples[i]
        if state.criterion == POISSON:  # a tiny exposure is rounded, but its events must not be
            scaled[i].signal = sample.weight / state.quantum
        scaled[i].signal *= sample.target - mean * sample.exposure
        total += abs(scaled[i].signal)
    size = power_above(total)
    for row in scaled:
        row.signal = np.rint(row.signal / size * RESOLUTION)
        squares, weight = squares + row.signal * row.signal / row.weight, weight + row.weight
    state.centre, state.step, state.impurity = mean, size / RESOLUTION, squares
    state.spread = sqrt((squares or 1.0) / weight)
    if state.criterion == CUSTOM:
        state.square_step = power_above(squares) / RESOLUTION
    else:
        state.unit *= state.step * (1.0 if state.criterion == POISSON else state.step)


@jitable
def square_of(row: Any, step: float) -> Any:
    """A row's squared residual, which only a user's criterion needs, and so has a step for."""
    return np.rint(row.signal * row.signal / row.weight / step) if step else 0.0


@jitable
def power_above(amount: float) -> float:
    return ldexp(1.0, frexp(amount)[1])
