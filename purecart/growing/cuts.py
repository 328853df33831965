"""The best cut of ordered columns, found by sorting or by counting."""

from typing import Any, NamedTuple

import numpy as np

from purecart.arrays import Array, ranges
from purecart.growing.level import Runs
from purecart.growing.search_rules import (
    QUINLAN_SLACK,
    SMALL_BLOCK,
    Block,
    Found,
    SearchRules,
    split_information,
)
from purecart.growing.tally import Sums, Tally, add_up
from purecart.sorting import key_type, sort_runs


class Candidates(NamedTuple):
    """A cut after each position of each column. The arrays broadcast to the shape of `gain`."""

    runs: Runs
    gain: Array
    codes: Array
    ends_value: Array
    left_rows: Array
    total_rows: Array
    left_weight: Array
    total_weight: Array


def best_cuts(tally: Tally, block: Block, rules: SearchRules) -> Found:
    if not block.counted and block.payload is None:
        block = _sorted(tally, block)
    if block.absent is None or rules.known_only:
        return _best(tally, block, rules)
    # Missing values come last, and so go right. To send them left, put them first.
    right = _best(tally, block._replace(absent=None), rules)
    is_known = block.codes != block.absent
    if is_known.all():
        return right
    left = _best(tally, _missing_first(block, is_known, tally.batch), rules, lowest=1)
    left = left._replace(missing=0, cut=left.cut - 1, following=left.following - 1)
    comes_first = left.column * block.n_codes + left.cut <= right.column * block.n_codes + right.cut
    goes_left = left.gain > right.gain + np.where(comes_first, -tally.tolerance, tally.tolerance)
    pairs: Any = zip(left, right, strict=True)
    either: Any = (None if a is None else np.where(goes_left, a, b) for a, b in pairs)
    return Found(*either)


def _sorted(tally: Tally, block: Block) -> Block:
    """By keys that pack node, code and payload."""
    batch, low, middle = tally.batch, tally.payload_bits, (block.n_codes - 1).bit_length()
    packed = key_type(len(batch) << (middle + low))
    keys: Array = np.left_shift(block.codes, low, dtype=packed)
    keys |= tally.shared(
        f"keys {middle}", lambda: (batch.nodes << (middle + low) | tally.payload).astype(packed)
    )
    sort_runs(keys, batch.sizes)
    payload = keys & ((1 << low) - 1)
    keys >>= low
    keys &= (1 << middle) - 1
    return block._replace(codes=keys, payload=payload)


def _missing_first(block: Block, is_known: Array, runs: Runs) -> Block:
    block = block._replace(codes=(block.codes + 1) * is_known, absent=None)
    if block.payload is None:
        return block
    known = np.add.reduceat(is_known, runs.starts, axis=1, dtype=np.intp).ravel()
    missing = np.tile(runs.sizes, len(is_known)) - known
    order = np.column_stack([known, -missing]).repeat(np.column_stack([missing, known]).ravel())
    order = (order + np.arange(len(order))).reshape(is_known.shape)
    return block._replace(codes=block.codes.take(order), payload=block.payload.take(order))


def _best(tally: Tally, block: Block, rules: SearchRules, lowest: int = 0) -> Found:
    cuts = _by_counting(tally, block, rules) if block.counted else _by_scanning(tally, block)
    allowed, tolerance = cuts.left_rows <= cuts.total_rows - rules.min_rows, tally.tolerance
    if rules.min_rows > 1:
        allowed &= cuts.left_rows >= rules.min_rows
    if lowest:
        allowed = allowed & (cuts.codes >= lowest)
    if rules.quinlan_weight is not None or not cuts.ends_value.all():
        allowed = allowed & np.broadcast_to(cuts.ends_value, cuts.gain.shape)
    if rules.quinlan_weight is not None:
        allowed &= _heavy_enough(tally, cuts, rules.quinlan_weight)
        tolerance = QUINLAN_SLACK * tally.node_weight
    if allowed.ndim == 1:  # no values tie, so the same few cuts are barred in every column
        cuts.gain[:, (~allowed).nonzero()[0]] = -np.inf
    else:
        np.putmask(cuts.gain, ~np.broadcast_to(allowed, cuts.gain.shape), -np.inf)
    is_one_enough = not rules.every_column and len(cuts.gain) > 1 and cuts.gain.size > SMALL_BLOCK
    if is_one_enough:
        gain, at = cuts.runs.best_overall(cuts.gain, tolerance, block.columns)
    else:
        gain, at = cuts.runs.best(cuts.gain, tolerance)
    column, position = np.divmod(at, cuts.gain.shape[1])

    def chosen(values: Array) -> Array:
        picked: Array = np.broadcast_to(values, cuts.gain.shape)[column, position]
        return picked

    if rules.quinlan_weight is not None:
        tried = np.add.reduceat(allowed, cuts.runs.starts, axis=1, dtype=np.intp)
        gain -= np.log2(np.maximum(tried, 1)) / tally.quantum
        gain[gain <= tolerance] = -np.inf
    information = None
    if rules.wants_information:
        left, known = chosen(cuts.left_weight), chosen(cuts.total_weight)
        information = split_information(np.array([left, known - left, tally.node_weight - known]))
    if block.counted:
        filled = np.append(cuts.ends_value.ravel().nonzero()[0], cuts.gain.size)  # never empty
        following = filled.take(filled.searchsorted(at, side="right"))
        codes = np.array([at, following]) % block.n_codes
    else:
        codes = cuts.codes.take([at, at + 1], mode="clip").astype(np.intp)
    return Found(block.columns.take(column), gain, information, 1, *codes)


def _heavy_enough(tally: Tally, cuts: Candidates, least: float) -> Array:
    """C4.5 wants a tenth of a class's fair share on each side, within `least` and 25."""
    quantum = cuts.runs.expand(tally.quantum)
    share = 0.1 * cuts.total_weight * quantum / tally.batch.summary.table.shape[1]
    needed = (np.where(share <= least, least, np.minimum(share, 25)) - QUINLAN_SLACK) / quantum
    enough: Array = np.minimum(cuts.left_weight, cuts.total_weight - cuts.left_weight) >= needed
    return enough


def _by_scanning(tally: Tally, block: Block) -> Candidates:
    batch, codes, payload = tally.batch, block.codes, block.payload
    assert payload is not None
    ends_value = np.ones(codes.shape if block.may_tie else (1, 1), bool)
    if block.may_tie:
        np.not_equal(codes.ravel()[1:], codes.ravel()[:-1], out=ends_value.ravel()[:-1])

    if block.absent is None:
        known = None
        rows = tally.shared(
            "rows",
            lambda: (
                ranges(1, batch.sizes).astype(np.int32),
                batch.expand(batch.sizes.astype(np.int32)),
            ),
        )
    else:
        known = codes != block.absent
        rows = batch.running(known.astype(np.int32), alike=False)
    weight = rows
    if tally.weights is not None:
        each = tally.weights.take(payload)
        weight = batch.running(each if known is None else each * known, alike=known is None)
    gain = tally.scan(payload, known, *weight)
    return Candidates(batch, gain, codes, ends_value, *rows, *weight)


def _by_counting(tally: Tally, block: Block, rules: SearchRules) -> Candidates:
    flat_rows, flat = count_cells(tally, *cells_of(tally, block), rules)
    shape = len(block.codes), len(tally.batch) * block.n_codes
    table = Sums(flat.weight.reshape(shape), flat.channels.reshape(-1, *shape))
    rows = table.weight if flat_rows is flat.weight else flat_rows.reshape(shape)
    nodes = np.arange(len(tally.batch)).repeat(block.n_codes)
    codes = np.arange(len(nodes)) - nodes * block.n_codes
    runs, alike = Runs(np.full(len(tally.batch), block.n_codes)), block.absent is None
    if block.absent is not None:
        for sums in (rows, *table):
            sums *= codes != block.absent
    weight, channels = (runs.running(sums, alike=alike) for sums in table)
    gain = tally.gain(Sums(weight[0], channels[0]), Sums(weight[1], channels[1]), nodes)
    counted = weight if rows is table.weight else runs.running(rows, alike=alike)
    return Candidates(runs, gain, codes, rows > 0, *counted, *weight)


def cells_of(tally: Tally, block: Block) -> tuple[Array, int]:
    """Each column's cell for each row, in a table of columns by nodes by codes; and its size."""
    span = len(tally.batch) * block.n_codes
    cells = block.codes.astype(np.intp)
    cells += np.arange(0, len(cells) * span, span)[:, None]
    if len(tally.batch) > 1:
        cells += tally.batch.nodes * block.n_codes
    return cells, len(cells) * span


def count_cells(tally: Tally, cells: Array, size: int, rules: SearchRules) -> tuple[Array, Sums]:
    """Each cell's rows and sums. Every row has some weight, so that will often do for a count."""
    needs_rows = tally.weights is not None and rules.min_rows > 1
    rows = add_up(cells, None, size) if needs_rows else None
    sums = tally.table(cells, size)
    return sums.weight if rows is None else rows, sums
