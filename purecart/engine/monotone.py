"""Keeping a constrained column's cuts to those whose sides go the right way."""

from math import nan
from typing import Any

from purecart.arrays import TIE, Array
from purecart.engine.compiler import jitable, optional
from purecart.engine.sorted_index import MISSING
from purecart.engine.workspace import KNOWN, SIGNAL, WEIGHT


@optional
def forbids(extras: Any, state: Any, sums: Array, cut: Any, signal: float, next_key: int) -> Any:
    """From the signal on the cut's left: for classes, the weight of the one that is followed."""
    if not state.sign:
        return False
    other_signal = sums[KNOWN, SIGNAL + state.followed_slot] - signal
    left = _forecast(state, cut.weight, signal)
    right = _forecast(state, sums[KNOWN, WEIGHT] - cut.weight, other_signal)
    return is_out_of_order(state, cut, left, right, next_key)


@jitable
def is_out_of_order(state: Any, cut: Any, left: float, right: float, next_key: int) -> Any:
    """Whether the sides' forecasts, bounded, fail to go the column's way. Notes their middle."""
    cut.middle = nan
    if next_key >= MISSING or state.followed_slot < 0:  # there is nothing to keep in order
        return False
    left, right = _bounded(state, left), _bounded(state, right)
    cut.middle = left / 2 + right / 2
    scale = abs(left - state.centre) + state.spread * state.step
    return state.sign * (right - left) <= TIE * scale + 1e-15 * abs(left)


@jitable
def _forecast(state: Any, weight: float, signal: float) -> Any:
    if state.n_classes:
        return signal / weight
    prior = state.prior_events - state.prior_exposure * state.centre
    excess = signal * state.step * state.quantum + prior
    return state.centre + excess / (weight * state.quantum + state.prior_exposure)


@jitable
def _bounded(state: Any, value: float) -> Any:
    return state.low if value < state.low else state.high if value > state.high else value
