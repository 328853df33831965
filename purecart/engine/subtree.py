"""The loop that grows a tree: take a node, search it, split it, and go on with its children."""

from collections.abc import Callable
from math import isnan, nan
from typing import Any, NamedTuple

from purecart.arrays import TIE, Array, record
from purecart.engine.compiler import jitable, kernel
from purecart.engine.criterion import first_best
from purecart.engine.medians import scale_deviations
from purecart.engine.partition import lay_out, move_keys, move_samples, weigh
from purecart.engine.sampling import draw_columns, scramble
from purecart.engine.scaling import scale_residuals, scale_weights
from purecart.engine.search import choose, search
from purecart.engine.splitting import apply_split
from purecart.engine.statistics import MOST_NUMBERS, differ_in_target, summarise
from purecart.engine.surrogates import find_surrogates
from purecart.engine.workspace import (
    ABSOLUTE_ERROR,
    CUSTOM,
    LEARN,
    MOST_SURROGATES,
    POISSON,
    ROWS,
    SHARE,
    SQUARED_ERROR,
    SURROGATE,
    WHOLE,
    Workspace,
)
from purecart.tree.split_table import UNKNOWN

MOST_PASSES = 64
"""Over the rows, before a very deep tree returns to Python so that Ctrl-C can be noticed."""
WAITING = record(
    start=int, stop=int, depth=int, priority=float, room=int, low=float, high=float, seed=int
)
"""A node yet to be grown. Its priority is the least gain on the way to it, and `low` and `high`
bound its forecast."""


class Output(NamedTuple):
    """Nodes as they are grown. The state says how much of each array is filled."""

    nodes: Array
    values: Array
    splits: Array
    surrogates: Array
    levels: Array


@kernel
def grow_nodes(
    work: Workspace,
    extras: Any,
    matrix: Array,
    columns: Array,
    class_weights: Array,
    index: Array,
    samples: Array,
    stack: Array,
    height: int,
    out: Output,
    halt: Array,
    ask: Callable[[int], None],
) -> int:
    """Grows the nodes on the stack, last child first, and returns how many it leaves there.

    It stops when it is out of room, or has made two children large enough for a thread each.
    Under a leaf budget it stops after any large split, to learn which are still worth making.
    """
    state, heaviest, visits_left = work.state, 0, MOST_PASSES * len(samples)
    while height and _has_room(state, out, len(work.children), len(stack) - height):
        waiting = stack[height - 1]
        node = out.nodes[state.n_nodes]
        split = out.splits[state.n_nodes]
        start, stop, size = waiting.start, waiting.stop, waiting.stop - waiting.start
        own, values, column = samples[start:stop], out.values[state.n_values :], -1
        summarise(own, state.criterion, work.counts, node, values)
        node.depth, node.arity, node.gain, node.priority = waiting.depth, 0, 0.0, waiting.priority

        state.low, state.high, seed = waiting.low, waiting.high, waiting.seed

        # Find the best split.
        if _may_split(state, own, node):
            scale_weights(state, own, work.scaled, work.counts, class_weights)
            if not state.n_classes:
                _scale_targets(state, extras, own, work.scaled[:size], values[: node.n_values])
            draw_columns(state, work.best, index, waiting)
            searched, state.is_answered = 0, state.criterion != CUSTOM
            while searched < len(index):
                reached = search(work, extras, index, start, stop, columns, searched, halt)
                if state.is_answered:
                    searched = reached
                else:
                    ask(state.n_asked)
                state.is_answered = state.criterion != CUSTOM or not state.is_answered
                if halt[0]:
                    return height
            column = choose(state, work.best, columns, index, start, own)
        split.column = (
            column if column >= 0 and _is_worth_it(state, work.best[column], node) else -1
        )

        if split.column >= 0:
            # Give each sample its child.
            best, split.reverse = work.best[column], False
            for sample in own:
                sample.child = UNKNOWN
            apply_split(work, split, matrix, columns, index, start, own, out.levels)
            node.arity = split.n_levels if split.is_multiway and split.n_levels > 2 else 2
            children = work.children[: node.arity]
            n_unknown = weigh(own, children, UNKNOWN)
            heaviest, _ = first_best(children, TIE * node.weight)
            split.missing = best.missing if n_unknown and state.missing == LEARN else heaviest
            if state.missing == SURROGATE:
                share = best.gain * (best.gain > 0) / (state.impurity or 1.0)
                split.known_gain = share if n_unknown else nan
                find_surrogates(
                    extras, work, columns, index, start, own, split, out.surrogates, halt
                )
                for each in out.surrogates[split.first_surrogate : state.n_surrogates]:
                    apply_split(work, each, matrix, columns, index, start, own, out.levels)
            if n_unknown and state.missing != SHARE:
                n_unknown = weigh(own, children, 1 * split.missing)

            # Move them there, and put the children on the stack.
            end = start + lay_out(children, n_unknown)
            if end > len(samples):
                waiting.room = end - start
                break
            own = samples[start:end]
            move_samples(own, size, children, work.moves, work.spare_samples)
            goes_on = (
                node.depth + 1 < state.max_depth and work.sums[WHOLE, ROWS] > state.min_split_rows
            )
            for column in range(len(index) * goes_on):
                if halt[0]:
                    return height
                move_keys(
                    index[column, start:end], own, size, children, work.moves, work.spare_keys
                )
            rise = 0 if isnan(best.middle) else columns[split.column].sign
            for i in range(len(children)):
                below, child = stack[height - 1 + i], children[i]
                below.start, below.stop = start + child.start, start + child.start + child.count
                below.depth, below.priority, below.room = node.depth + 1, node.priority, 0
                below.low = best.middle if rise * (2 * i - 1) > 0 else state.low
                below.high = best.middle if rise * (2 * i - 1) < 0 else state.high
                below.seed = scramble(seed ^ (i + 1))

        height += node.arity - 1
        state.n_nodes += 1
        state.n_values += node.n_values
        visits_left -= size
        if node.arity and not state.has_leaf_budget:
            size -= work.children[heaviest].count
        if visits_left < 0 or (node.arity and size > state.most_rows_alone):
            break
    return height


@jitable
def _has_room(state: Any, out: Output, arity: int, on_stack: int) -> Any:
    return (
        (state.n_nodes < len(out.nodes))
        & (state.n_values + state.n_classes + MOST_NUMBERS <= len(out.values))
        & (state.n_levels + (1 + MOST_SURROGATES) * arity <= len(out.levels))
        & (arity <= on_stack)
    )


@jitable
def _scale_targets(state: Any, extras: Any, samples: Array, scaled: Array, values: Array) -> None:
    """As residuals from the node's mean, rate or median, which its `values` give."""
    centre = values[0].value / (values[1].value if state.criterion == POISSON else 1.0)
    if state.criterion == ABSOLUTE_ERROR:
        scale_deviations(extras, state, samples, scaled, centre)
    else:
        scale_residuals(state, samples, scaled, centre)
    if state.criterion != SQUARED_ERROR:
        state.impurity = values[-1].value / (state.unit or 1.0)


@jitable
def _may_split(state: Any, samples: Array, node: Any) -> Any:
    rows, is_mixed = 0, state.splits_pure_nodes
    if node.depth < state.max_depth and node.priority >= state.min_priority:
        for sample in samples:
            rows, is_mixed = rows + sample.count, is_mixed | differ_in_target(sample, samples[0])
            if is_mixed and rows >= state.min_split_rows:
                return True
    return False


@jitable
def _is_worth_it(state: Any, best: Any, node: Any) -> bool:
    """Records the gain, and says whether the limits on impurity allow the split."""
    node.gain, slack = best.gain * (best.gain > 0) * state.unit, state.tolerance * state.unit
    node.priority = node.gain if node.gain < node.priority else node.priority
    least = state.min_impurity * state.weight * state.quantum
    is_too_pure = least > 0 and state.impurity * state.unit + slack < least
    return not (is_too_pure or node.gain + slack < state.min_gain)
