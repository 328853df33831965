"""From a column's best split to a row of the split table, and to each sample's child."""

from math import inf, isnan, log10, nan, nextafter
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.engine.compiler import jitable
from purecart.engine.sorted_index import POSITION, count_known, differ
from purecart.engine.workspace import C45, MULTIWAY, Workspace
from purecart.tree.split_table import UNKNOWN

TENS = np.array([float(10**power) for power in range(23)])
"""The powers of ten that float64 holds exactly."""


@jitable
def apply_split(
    work: Workspace,
    split: Any,
    matrix: Array,
    columns: Array,
    index: Array,
    start: int,
    samples: Array,
    levels: Array,
) -> None:
    """Sets the threshold or lists the levels, and gives a child to each sample that it can."""
    state, column, values = work.state, columns[split.column], matrix[split.column]
    keys = index[split.column, start : start + len(samples)]
    position = work.best[split.column].position
    split.threshold, split.first_level, split.n_levels = nan, state.n_levels, 0
    split.is_multiway, split.n_surrogates, split.known_gain = state.categories == MULTIWAY, 0, nan
    has_all_levels, levels = state.choice == C45, levels[state.n_levels :]
    if not column.is_category:
        low = values[samples[keys[position - 1] & POSITION].row]
        high = values[samples[keys[position] & POSITION].row]
        split.threshold = _midpoint(low, high, column.is_discrete)
    elif has_all_levels:  # even those with no rows here
        split.n_levels = column.n_levels
        for code in range(column.n_levels):
            levels[code].code = levels[code].child = code
    level = child = 0
    for i in range(count_known(keys)):
        sample = samples[keys[i] & POSITION]
        if not column.is_category:
            child = (i >= position) ^ split.reverse
        elif not i or differ(keys[i], keys[i - 1]):
            code = int(values[sample.row])
            child, level = code if has_all_levels else work.sides[split.column, level], level + 1
            if child != UNKNOWN and not has_all_levels:
                levels[split.n_levels].code, levels[split.n_levels].child = code, child
                split.n_levels += 1
        if sample.child == UNKNOWN:
            sample.child = child
    state.n_levels += split.n_levels


@jitable
def _midpoint(low: float, high: float, is_discrete: bool) -> Any:
    """A cut with low <= cut < high, finite where that can be; infinite if `high` is missing."""
    cut, size = low / 2 + high / 2, high if high > -low else -low
    if isnan(high):
        return inf
    if not low < cut < high:
        cut = low if low > -inf else 0.0 if high == inf else nextafter(high, -inf)
    elif not is_discrete:
        # Decimals are held only nearly, so 5.3 and 5.6 give 5.449999999999999. Take 15 digits.
        places = 14 - int(log10(size) + 400) + 400
        scale = TENS[abs(places) if abs(places) < len(TENS) else -1]
        tidy = np.rint(cut * scale) / scale if places > 0 else np.rint(cut / scale) * scale
        cut = tidy if abs(tidy - cut) <= size * 2.0**-51 and low < tidy < high else cut
    return (np.floor(cut) if is_discrete else cut) + 0.0  # never -0.0
