"""Absolute error on each side of a split, as rows cross it.

A node's samples lie in the order of their targets, in blocks. Each side keeps a mark at its median,
and its sums below that. A mark mostly moves a few places; for a long way, it finds its block in a
Fenwick tree of the blocks' sums, in log n steps.
"""

from typing import Any, NamedTuple

import numpy as np

from purecart.arrays import TIE, Array, record
from purecart.engine.compiler import jitable, optional
from purecart.engine.scaling import RESOLUTION, power_above
from purecart.engine.sorted_index import POSITION, differ
from purecart.engine.workspace import ABSOLUTE_ERROR

BLOCK = 64
RANKED = record(target=float, weight=float, residual=float, side=int)
"""A sample, its scaled weight, that times its residual, and its side: 0, 1, or -1 for neither."""
SIDE = record(
    weight=float, residual=float, weight_below=float, residual_below=float, mark=int, n_samples=int
)


class Extras(NamedTuple):
    """The arrays for absolute error. With None in their place, no `optional` code is compiled."""

    rows: Array
    sides: Array
    blocks: Array
    """For each side, the Fenwick tree of weights and residuals, whose places count from 1."""
    keys: Array
    """The keys of the column in hand."""
    starts: Array
    """Where each of its levels starts among them."""


def extras_for(size: int) -> Extras:
    sums = np.empty(size, RANKED), np.empty(2, SIDE), np.empty((size // BLOCK + 2, 2, 2))
    return Extras(*sums, np.empty(size, np.int64), np.empty(size + 1, np.int64))


@optional
def scale_deviations(extras: Any, state: Any, samples: Array, scaled: Array, median: float) -> None:
    """A signal is only the side of the median, so that outliers cannot sway the guard."""
    total = 0.0
    for i in range(len(samples)):
        total += scaled[i].weight * abs(samples[i].target - median)
    size = power_above(total)
    for i in range(len(samples)):
        row, weight, residual = extras.rows[i], scaled[i].weight, samples[i].target - median
        row.weight, row.residual = weight, np.rint(weight * residual / size * RESOLUTION)
        row.target, scaled[i].signal = samples[i].target, weight * np.sign(residual)
    state.centre, state.step, extras.sides[0].n_samples = median, size / RESOLUTION, len(samples)
    state.unit *= state.step


@optional
def start_right(extras: Any, keys: Array) -> Any:
    """Puts these rows, and no others, on the right; and returns their absolute error."""
    size, n_levels = extras.sides[0].n_samples, 0
    for row in extras.rows[:size]:
        row.side = -1
    for side in extras.sides:
        side.weight = side.residual = side.weight_below = side.residual_below = 0.0
        side.mark, side.n_samples = 0, size
    for place in range(size // BLOCK + 1):
        extras.blocks[place, 0, 0] = extras.blocks[place, 0, 1] = 0.0
        extras.blocks[place, 1, 0] = extras.blocks[place, 1, 1] = 0.0
    for i in range(len(keys)):
        extras.keys[i], extras.starts[n_levels] = keys[i], i
        n_levels += not i or differ(keys[i], keys[i - 1])
        put(extras, keys[i] & POSITION, 1)
    extras.starts[n_levels] = len(keys)
    return _error(extras, 1)


@optional
def move_level_left(extras: Any, state: Any, level: int, sign: float) -> None:
    """Or, with a sign of -1, back."""
    if state.criterion != ABSOLUTE_ERROR:
        return
    for key in extras.keys[extras.starts[level] : extras.starts[level + 1]]:
        put(extras, key & POSITION, int(sign < 0))


@optional
def absolute_gain(extras: Any, state: Any) -> Any:
    """Many splits move no median, and taking the first would peel off one row at a time.

    So those score below 0, by how uneven they are.
    """
    gain = state.known_impurity - _error(extras, 0) - _error(extras, 1)
    unevenness = abs(extras.sides[0].weight - extras.sides[1].weight) / state.weight
    return gain if gain > state.tolerance else -unevenness * state.impurity


@optional
def median_of_side(extras: Any, which: int) -> Any:
    """Where exactly half of the weight lies below a gap, it is the middle of that."""
    low = extras.rows[_quantile(extras, which, 0.5 - TIE)].target
    return low / 2 + extras.rows[_quantile(extras, which, 0.5 + TIE)].target / 2


@optional
def median_of_level(extras: Any, state: Any, level: int) -> Any:
    """While no row is on the left."""
    move_level_left(extras, state, level, 1.0)
    median = median_of_side(extras, 0)
    move_level_left(extras, state, level, -1.0)
    return median


@optional
def put(extras: Any, at: int, which: int) -> None:
    row, blocks = extras.rows[at], extras.blocks
    for each in range(2):
        side, change = extras.sides[each], int(each == which) - int(each == row.side)
        weight, residual, is_below = change * row.weight, change * row.residual, at < side.mark
        side.weight, side.residual = side.weight + weight, side.residual + residual
        side.weight_below += weight * is_below
        side.residual_below += residual * is_below
        place = at // BLOCK + 1 if change else POSITION
        while place <= side.n_samples // BLOCK:
            blocks[place, each, 0] += weight
            blocks[place, each, 1] += residual
            place += place & -place
    row.side = which


@optional
def _error(extras: Any, which: int) -> Any:
    row, side = extras.rows[_quantile(extras, which, 0.5)], extras.sides[which]
    median = row.residual / row.weight
    return side.residual - 2 * side.residual_below - median * (side.weight - 2 * side.weight_below)


@optional
def _quantile(extras: Any, which: int, share: float) -> Any:
    """The first sample that brings a side this share of its weight; its mark moves there."""
    side, rows, steps = extras.sides[which], extras.rows, 0
    at, weight, residual = side.mark, side.weight_below, side.residual_below
    wanted = share * side.weight
    while True:
        if steps == BLOCK:
            at, weight, residual = _block_of(extras.blocks, which, side.n_samples // BLOCK, wanted)
        is_past = weight >= wanted
        row = rows[(at - is_past) & POSITION]
        is_own = row.side == which
        if not is_past and weight + row.weight * is_own >= wanted:
            break
        way = 1 - 2 * is_past
        weight += way * is_own * row.weight
        residual += way * is_own * row.residual
        at, steps = at + way, steps + 1
    side.mark, side.weight_below, side.residual_below = at, weight, residual
    return at


@jitable
def _block_of(blocks: Array, which: int, n_blocks: int, wanted: float) -> tuple[int, float, float]:
    """The start of the block in which a side reaches this weight, and its sums before there."""
    place, weight, residual, step = 0, 0.0, 0.0, int(power_above(float(n_blocks)))
    while step:
        if place + step <= n_blocks and weight + blocks[place + step, which, 0] < wanted:
            place += step
            weight, residual = weight + blocks[place, which, 0], residual + blocks[place, which, 1]
        step >>= 1
    return place * BLOCK, weight, residual
