"""The loop that grows a tree: take a node, search it, split it, and go on with its children."""

from collections.abc import Callable
from math import inf, nan
from typing import Any, NamedTuple

from purecart.arrays import TIE, Array, record
from purecart.engine.compiler import jitable, kernel
from purecart.engine.criterion import first_best
from purecart.engine.partition import lay_out, move_keys, move_samples, weigh
from purecart.engine.scaling import scale_residuals, scale_weights
from purecart.engine.search import choose, search
from purecart.engine.sorted_index import differ
from purecart.engine.splitting import apply_cut, apply_grouping
from purecart.engine.statistics import summarise
from purecart.engine.surrogates import score_surrogate
from purecart.engine.workspace import (
    C45,
    CUSTOM,
    LEARN,
    MOST_SURROGATES,
    MULTIWAY,
    SHARE,
    SURROGATE,
    Workspace,
)
from purecart.tree.split_table import UNKNOWN

WAITING = record(start=int, stop=int, depth=int, priority=float, room=int)
"""A node yet to be grown. Its priority is the least gain on the way to it."""


class Output(NamedTuple):
    """Nodes as they are grown; `used` says how much of each array is filled."""

    nodes: Array
    values: Array
    splits: Array
    surrogates: Array
    levels: Array
    used: Any


@kernel
def grow_nodes(
    work: Workspace,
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

    It stops when it is out of room, or has split a node so large that threads should share it.
    """
    state, used = work.state, out.used
    while height and _has_room(out, state.n_classes, len(work.children), len(stack) - height):
        waiting, node, split = stack[height - 1], out.nodes[used.nodes], out.splits[used.nodes]
        start, stop, size = waiting.start, waiting.stop, waiting.stop - waiting.start
        own = samples[start:stop]
        summarise(own, work.counts, node, out.values[used.values :])
        node.depth, node.arity, node.gain, node.priority = waiting.depth, 0, 0.0, waiting.priority
        split.column = -1

        if _may_split(state, own, node):
            scaled, first = work.scaled[:size], 0
            scale_weights(state, own, scaled, work.counts, class_weights)
            if not state.n_classes:
                scale_residuals(state, own, scaled, out.values[used.values].value)
            state.is_answered = state.criterion != CUSTOM
            while first < len(index):
                last = search(work, index, start, stop, columns, first, halt)
                if state.is_answered:
                    first = last
                else:
                    ask(state.n_asked)
                state.is_answered = state.criterion != CUSTOM or not state.is_answered
                if halt[0]:
                    return height
            column = choose(state, work.best, columns, index, start, own)
            if column >= 0 and _is_worth_it(state, work.best[column].gain, node):
                split.column = column

        if split.column >= 0:
            end = start + _assign(work, matrix, columns, index, start, own, node, split, out)
            if end > len(samples):
                waiting.room = end - start
                break
            children, own = work.children[: node.arity], samples[start:end]
            move_samples(own, size, children, work.moves, work.spare_samples)
            goes_on = node.depth + 1 < state.max_depth and size > state.min_split_rows
            for column in range(len(index) * goes_on):
                if halt[0]:
                    return height
                move_keys(
                    index[column, start:end], own, size, children, work.moves, work.spare_keys
                )
            for i in range(len(children)):
                below, child = stack[height - 1 + i], children[i]
                below.start, below.stop = start + child.start, start + child.start + child.count
                below.depth, below.priority, below.room = node.depth + 1, node.priority, 0

        height += node.arity - 1
        used.nodes += 1
        used.values += node.n_values
        if size > state.most_rows_alone:
            break
    return height


@jitable
def _has_room(out: Output, n_classes: int, arity: int, on_stack: int) -> Any:
    return (
        (out.used.nodes < len(out.nodes))
        & (out.used.values + n_classes + 2 <= len(out.values))
        & (out.used.levels + (1 + MOST_SURROGATES) * arity <= len(out.levels))
        & (arity <= on_stack)
    )


@jitable
def _may_split(state: Any, samples: Array, node: Any) -> Any:
    is_too_small = len(samples) < state.min_split_rows
    if is_too_small or node.depth >= state.max_depth or node.priority < state.min_priority:
        return False
    for sample in samples:
        if sample.target != samples[0].target:
            return True
    return state.splits_pure_nodes


@jitable
def _is_worth_it(state: Any, gain: float, node: Any) -> bool:
    """Records the gain, and says whether the limits on impurity allow the split."""
    node.gain, slack = gain * (gain > 0) * state.unit, state.tolerance * state.unit
    node.priority = node.gain if node.gain < node.priority else node.priority
    least = state.min_impurity * state.weight * state.quantum
    is_too_pure = least > 0 and state.impurity * state.unit + slack < least
    return not (is_too_pure or node.gain + slack < state.min_gain)


@jitable
def _assign(
    work: Workspace,
    matrix: Array,
    columns: Array,
    index: Array,
    start: int,
    samples: Array,
    node: Any,
    primary: Any,
    out: Output,
) -> int:
    """Gives the samples their children, and returns how many the children have between them."""
    state, stop, split, column = work.state, start + len(samples), primary, primary.column
    primary.first_surrogate, primary.reverse = out.used.surrogates, False
    for sample in samples:
        sample.child = UNKNOWN
    unknown = 0
    for rank in range(1 + MOST_SURROGATES * (state.missing == SURROGATE)):
        if rank:
            column, _ = first_best(work.best, TIE)
            if column < 0:
                break
            split, best = out.surrogates[out.used.surrogates], work.best[column]
            split.column, split.missing, split.reverse = column, 0, best.reverse
            split.agreement, split.adjusted, best.score = best.score, best.gain, -inf
            out.used.surrogates += 1
            primary.n_surrogates += 1
        keys, best, kind = index[column, start:stop], work.best[column], columns[column]
        split.first_level, split.is_multiway = out.used.levels, state.categories == MULTIWAY
        split.n_surrogates, split.known_gain = 0, nan
        if kind.is_category:
            n_declared, levels = (
                kind.n_levels * (state.choice == C45),
                out.levels[out.used.levels :],
            )
            apply_grouping(
                split, work.sides[column], n_declared, levels, matrix[column], keys, samples
            )
        else:
            apply_cut(split, best.position, kind.is_whole, matrix[column], keys, samples)
        out.used.levels += split.n_levels
        if rank:
            continue
        node.arity = split.n_levels if split.is_multiway and split.n_levels > 2 else 2
        children = work.children[: node.arity]
        unknown = weigh(samples, children)
        heaviest, _ = first_best(children, TIE * node.weight)
        split.missing = (
            best.missing if unknown and state.missing == LEARN else heaviest * (heaviest > 0)
        )
        if state.missing == SURROGATE:
            split.known_gain = best.gain / (state.impurity or 1.0) if unknown else nan
            for other in range(len(index)):
                keys, work.best[other].score = index[other, start:stop], -inf
                if other != column and differ(keys[0], keys[-1]):
                    score_surrogate(
                        columns[other].is_category,
                        keys,
                        samples,
                        children,
                        work.sides[other],
                        work.candidates,
                        work.best[other],
                    )
    children = work.children[: node.arity]
    if unknown and state.missing != SHARE:
        for sample in samples:
            sample.child = primary.missing if sample.child == UNKNOWN else sample.child
        unknown = weigh(samples, children)
    return lay_out(children, unknown)
