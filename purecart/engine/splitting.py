"""From a column's best split to a row of the split table, and to each sample's child."""

from math import inf, isnan, nan
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.engine.compiler import jitable
from purecart.engine.sorted_index import POSITION, count_known, differ
from purecart.tree.split_table import UNKNOWN


@jitable
def apply_cut(
    split: Any, position: int, is_whole: bool, values: Array, keys: Array, samples: Array
) -> None:
    """Sets the threshold, and gives a child to each sample that lacks one and has a value."""
    low = values[samples[keys[position - 1] & POSITION].row]
    high = values[samples[keys[position] & POSITION].row]
    threshold = _midpoint(low, high)
    split.threshold, split.n_levels = np.floor(threshold) if is_whole else threshold, 0
    for i in range(count_known(keys)):
        sample = samples[keys[i] & POSITION]
        if sample.child == UNKNOWN:
            sample.child = (i >= position) ^ split.reverse


@jitable
def apply_grouping(
    split: Any,
    sides: Array,
    n_declared: int,
    levels: Array,
    values: Array,
    keys: Array,
    samples: Array,
) -> None:
    """The same, listing the `levels` present or, as C4.5 does, a child for each declared one."""
    split.threshold, split.n_levels, level, child = nan, n_declared, 0, 0
    for code in range(n_declared):
        levels[code].code = levels[code].child = code
    for i in range(count_known(keys)):
        sample = samples[keys[i] & POSITION]
        if not i or differ(keys[i], keys[i - 1]):
            code = int(values[sample.row])
            child, level = code if n_declared else sides[level], level + 1
            if child != UNKNOWN and not n_declared:
                levels[split.n_levels].code, levels[split.n_levels].child = code, child
                split.n_levels += 1
        if sample.child == UNKNOWN:
            sample.child = child


@jitable
def _midpoint(low: float, high: float) -> float:
    """A cut with low <= cut < high, finite where that can be; infinite if `high` is missing."""
    cut = low / 2 + high / 2
    if isnan(high):
        return inf
    if not low < cut < high:
        cut = low if low > -inf else 0.0 if high == inf else np.nextafter(high, -inf)
    return cut + 0.0  # never -0.0
