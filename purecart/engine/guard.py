"""The guard for columns of many levels, a subset of which can separate anything."""

from math import sqrt
from typing import Any

from purecart.arrays import TIE, Array
from purecart.engine.compiler import jitable
from purecart.engine.sorted_index import POSITION, differ
from purecart.engine.workspace import KNOWN, LEVELS, SIGNAL, WEIGHT


@jitable
def share_by_chance(state: Any, keys: Array, scaled: Array, sums: Array) -> float:
    """How much of the spread between the levels chance could plausibly bring; over 1 if all.

    A row's residual is its target, or the indicator of its class, less the mean of those.
    """
    known, level = sums[KNOWN, WEIGHT], LEVELS - 1
    purity = between = chance = spread = 0.0
    n_classes = 0
    for slot in range(SIGNAL, state.width):
        purity += sums[KNOWN, slot] / known * sums[KNOWN, slot] / known
        n_classes += sums[KNOWN, slot] > 0
    for i in range(len(keys)):
        if not i or differ(keys[i], keys[i - 1]):
            level += 1
            for slot in range(SIGNAL, state.width):
                excess = sums[level, slot] - sums[level, WEIGHT] * sums[KNOWN, slot] / known
                between += excess * excess / sums[level, WEIGHT]
        row = scaled[keys[i] & POSITION]
        mean = sums[KNOWN, SIGNAL + row.slot] / known
        residual = row.signal / row.weight - mean
        square = 1 - 2 * mean + purity if state.n_classes else residual * residual
        spread += row.weight * square
        chance += row.weight * row.weight / row.count * square / sums[level, WEIGHT]
    freedom = (level - LEVELS) * (n_classes - 1 if state.n_classes else 1)
    share = chance * (1 + 2 * sqrt(2 / freedom)) / between if between > 0 and freedom > 0 else 2.0
    # Levels that are beyond chance and leave nothing unexplained have been flattered by nothing.
    return 0.0 if share < 1 - TIE and between >= spread * (1 - TIE) else share
