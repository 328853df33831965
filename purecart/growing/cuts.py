"""The best cut of ordered columns, found by sorting or by counting."""

from typing import NamedTuple

import numpy as np

from purecart.arrays import Array, key_type
from purecart.growing.level import Runs
from purecart.growing.search_rules import (
    QUINLAN_SLACK,
    Block,
    Found,
    SearchRules,
    split_information,
)
from purecart.growing.tally import Sums, Tally, add_up


class Candidates(NamedTuple):
    """A cut after each position of each column. The arrays broadcast to the shape of `gain`."""

    runs: Runs
    gain: Array
    codes: Array
    """In their low bits."""
    ends_value: Array
    left_rows: Array
    total_rows: Array
    left_weight: Array
    total_weight: Array


def best_cuts(tally: Tally, block: Block, rules: SearchRules) -> Found:
    if block.absent is None or rules.known_only:
        return _best(tally, block, rules)
    # Missing values sort last, and so go right. To send them left, sort them first.
    right = _best(tally, block._replace(absent=None), rules)
    is_known = block.codes != block.absent
    if is_known.all():
        return right
    rotated = Block((block.codes + 1) * is_known, block.n_codes, None, block.counted)
    left = _best(tally, rotated, rules, lowest=1)
    slack = np.where(left.cut - 1 <= right.cut, -tally.tolerance, tally.tolerance)
    goes_left = left.gain > right.gain + slack
    return Found(
        np.where(goes_left, left.gain, right.gain),
        ~goes_left,
        np.where(goes_left, left.information, right.information),
        np.where(goes_left, left.cut - 1, right.cut),
    )


def _best(tally: Tally, block: Block, rules: SearchRules, lowest: int = 0) -> Found:
    cuts = _by_counting(tally, block, rules) if block.counted else _by_sorting(tally, block)
    mask = (1 << (block.n_codes - 1).bit_length()) - 1
    allowed, tolerance = cuts.ends_value, tally.tolerance
    allowed &= cuts.left_rows <= cuts.total_rows - rules.min_rows
    if rules.min_rows > 1:
        allowed &= cuts.left_rows >= rules.min_rows
    if lowest:
        allowed &= (cuts.codes & mask) >= lowest
    if rules.quinlan_weight is not None:
        allowed &= _heavy_enough(tally, cuts, rules.quinlan_weight)
        tolerance = QUINLAN_SLACK * tally.node_weight
    np.putmask(cuts.gain, ~allowed, -np.inf)
    gain, at = cuts.runs.best(cuts.gain, tolerance)

    def chosen(values: Array) -> Array:
        if values.shape == cuts.gain.shape:
            return values.take(at)
        picked: Array = np.broadcast_to(values, cuts.gain.shape)[np.divmod(at, cuts.gain.shape[1])]
        return picked

    if rules.quinlan_weight is not None:
        tried = np.add.reduceat(allowed, cuts.runs.starts, axis=1, dtype=np.intp)
        gain -= np.log2(np.maximum(tried, 1)) / tally.quantum
        gain[gain <= tolerance] = -np.inf
    information: Array | float = 0.0
    if rules.wants_information:
        left, known = chosen(cuts.left_weight), chosen(cuts.total_weight)
        information = split_information(np.array([left, known - left, tally.node_weight - known]))
    return Found(gain, 1, information, chosen(cuts.codes) & mask)


def _heavy_enough(tally: Tally, cuts: Candidates, least: float) -> Array:
    """C4.5 wants a tenth of a class's fair share on each side, within `least` and 25."""
    quantum = cuts.runs.expand(tally.quantum)
    share = 0.1 * cuts.total_weight * quantum / tally.batch.summary.table.shape[1]
    needed = (np.where(share <= least, least, np.minimum(share, 25)) - QUINLAN_SLACK) / quantum
    enough: Array = np.minimum(cuts.left_weight, cuts.total_weight - cuts.left_weight) >= needed
    return enough


def _by_sorting(tally: Tally, block: Block) -> Candidates:
    """One sort of keys that pack node, code and payload: no layout is kept between levels."""
    batch, low, middle = tally.batch, tally.payload_bits, (block.n_codes - 1).bit_length()
    packed = key_type(len(batch) << (middle + low))
    keys: Array = block.codes.astype(packed)
    keys <<= low
    keys |= (batch.nodes << (middle + low) | tally.payload).astype(packed, copy=False)
    keys.sort()
    payload = keys & ((1 << low) - 1)
    keys >>= low
    ends_value = np.ones(keys.shape, bool)
    np.not_equal(keys.ravel()[1:], keys.ravel()[:-1], out=ends_value.ravel()[:-1])

    if block.absent is None:
        known = None
        rows = (
            np.arange(1, keys.shape[1] + 1) - batch.expand(batch.starts),
            batch.expand(batch.sizes),
        )
    else:
        known = (keys & ((1 << middle) - 1)) != block.absent
        rows = batch.running(known.astype(np.int32), alike=False)
    weight = rows
    if tally.weights is not None:
        each = tally.weights.take(payload)
        weight = batch.running(each if known is None else each * known, alike=known is None)
    gain = tally.scan(payload, known, *weight)
    return Candidates(batch, gain, keys, ends_value, *rows, *weight)


def _by_counting(tally: Tally, block: Block, rules: SearchRules) -> Candidates:
    rows, table = count_cells(tally, block.codes, block.n_codes, rules)
    nodes, codes = np.divmod(np.arange(len(tally.batch) * block.n_codes), block.n_codes)
    runs, alike = Runs(np.full(len(tally.batch), block.n_codes)), block.absent is None
    if block.absent is not None:
        for sums in (rows, *table):
            sums *= codes != block.absent
    weight, channels = (runs.running(sums, alike=alike) for sums in table)
    gain = tally.gain(Sums(weight[0], channels[0]), Sums(weight[1], channels[1]), nodes)
    counted = weight if rows is table.weight else runs.running(rows, alike=alike)
    return Candidates(runs, gain, codes, rows > 0, *counted, *weight)


def count_cells(tally: Tally, codes: Array, n_codes: int, rules: SearchRules) -> tuple[Array, Sums]:
    """The rows and sums for each column (an axis) and each node and code (one more axis)."""
    span = len(tally.batch) * n_codes
    size = len(codes) * span
    cells = codes + np.arange(0, size, span)[:, None]
    if len(tally.batch) > 1:
        cells += tally.batch.nodes * n_codes
    # Every row weighs a quantum or more, so weight can say whether a side has any.
    needs_rows = tally.weights is not None and rules.min_rows > 1
    rows = add_up(cells, None, size).reshape(-1, span) if needs_rows else None
    weight, channels = tally.table(cells, size)
    table = Sums(weight.reshape(-1, span), channels.reshape(len(channels), -1, span))
    return table.weight if rows is None else rows, table
