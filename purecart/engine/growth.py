"""Growing a whole tree in parts, which threads share, and putting the parts together."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from ctypes import CFUNCTYPE, c_int64
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from purecart.arrays import TIE, Array, stable_order
from purecart.engine.medians import extras_for
from purecart.engine.statistics import NODE, VALUE, as_statistics
from purecart.engine.subtree import WAITING, Output, grow_nodes
from purecart.engine.threads import FEW_CELLS, MANY_CELLS, workers
from purecart.engine.workspace import (
    ABSOLUTE_ERROR,
    CELLS_ASKED,
    CUSTOM,
    MOST_SURROGATES,
    ONE_VS_REST,
    POISSON,
    SHARE,
    SURROGATE,
    Rules,
    Workspace,
    workspace,
)
from purecart.families.statistics import NodeStatistics
from purecart.tree.split_table import LEVEL, SPLIT, SplitTable
from purecart.tree.traversal import preorder

NODES_IN_PART = 2**15
CALLBACK = CFUNCTYPE(None, c_int64)
NOT_ASKING = nullcontext(CALLBACK(int))
Criterion: TypeAlias = Callable[[Array, Array], Array]


class Problem(NamedTuple):
    """`criterion` is a user's own, from weights and the statistics' columns to impurities."""

    matrix: Array
    columns: Array
    class_weights: Array
    rules: Rules
    criterion: Criterion
    max_splits: int | None


class Task(NamedTuple):
    """Nodes yet to be grown, whose samples and keys no other task touches."""

    keys: Array
    samples: Array
    waiting: Array


def grow(
    problem: Problem, index: Array, samples: Array, sizes: Array, threads: int
) -> tuple[Array, NodeStatistics, SplitTable]:
    """The nodes breadth first, with their statistics and splits. It uses up the index.

    The samples are those of roots with these sizes. Several are put under a root of their own.
    """
    assert index.shape[1] >= len(samples), "the kernel would read past the index"
    halt, cells = np.zeros(1, bool), index.size
    has_budget = bool(problem.max_splits)
    is_shared = (threads > 1 or has_budget) and cells >= FEW_CELLS
    alone = max(len(samples) / (4 * threads), FEW_CELLS / 4 / len(index))
    rules = problem.rules._replace(
        most_rows_alone=alone if is_shared else np.inf, has_leaf_budget=has_budget
    )
    priorities = np.full(problem.max_splits or 1, -np.inf)

    def run(task: Task) -> tuple[Output, list[Callable[[], Any]]]:
        nonlocal priorities
        # Under a leaf budget, a node below a split that cannot make the cut need not be searched.
        least = priorities[0] - 100 * TIE * abs(priorities[0])
        part, rest = _grow_part(problem, rules._replace(min_priority=least), task, halt)
        if problem.max_splits:
            found = part.nodes["priority"][part.nodes["arity"] > 0]
            priorities = np.sort(np.append(priorities, found))[len(found) :]
        return part, [] if halt[0] else share_out(rest, 2)

    def share_out(task: Task, ways: int) -> list[Callable[[], Any]]:
        """Starts up to so many tasks, from the top of the stack down."""
        size = -(-len(task.waiting) // ways) or 1
        starts = reversed(range(0, len(task.waiting), size))
        return [start(run, task._replace(waiting=task.waiting[at : at + size])) for at in starts]

    ends = [0, *sizes.cumsum().tolist()]
    roots = np.array(
        [(a, b, 0, np.inf, 0, -np.inf, np.inf, rules.seed) for a, b in pairwise(ends)], WAITING
    )
    if rules.criterion == CUSTOM:  # a Ctrl-C in its callback would be lost, so keep off this thread
        threads, cells = threads if cells >= FEW_CELLS else 1, MANY_CELLS
    with workers(threads, cells) as start:
        try:
            top: Any = None, share_out(Task(index, samples, roots), threads)
            done = preorder(top, lambda result: [wait() for wait in result[1]])
            return _breadth_first([part for part, _ in done if part], len(roots))
        finally:
            halt[0] = True


def _grow_part(problem: Problem, rules: Rules, task: Task, halt: Array) -> tuple[Output, Task]:
    index, samples, waiting = _with_room(task) if rules.missing == SHARE else task
    sizes, n_classes = (waiting["stop"] - waiting["start"]).tolist(), len(problem.class_weights)
    room = len(samples) if rules.missing == SHARE else max(sizes)
    work = workspace(rules, problem.columns, max(sizes), room)
    n_nodes, arity = min(2 * sum(sizes) + 1, NODES_IN_PART), len(work.children)
    out = Output(
        np.empty(n_nodes, NODE),
        np.empty(4 * n_nodes + n_classes, VALUE),
        np.empty(n_nodes, SPLIT),
        np.empty(n_nodes * MOST_SURROGATES * (rules.missing == SURROGATE), SPLIT),
        np.empty(4 * n_nodes + (1 + MOST_SURROGATES) * arity, LEVEL),
    )
    stack = np.empty(len(waiting) + 4 * arity + 64, WAITING)
    stack[: len(waiting)] = waiting

    n_ranked = max(sizes) * (rules.criterion == ABSOLUTE_ERROR)
    extras = extras_for(n_ranked) if _needs_optional_code(problem) else None
    arrays = problem.matrix, problem.columns, problem.class_weights, index, samples
    with _asking(problem.criterion, work, halt) if rules.criterion == CUSTOM else NOT_ASKING as ask:
        height = grow_nodes(work, extras, *arrays, stack, len(waiting), out, halt, ask)
    used = [
        work.state[name] for name in ("n_nodes", "n_values", "n_nodes", "n_surrogates", "n_levels")
    ]
    part = Output(*(array[:end] for array, end in zip(out, used, strict=True)))
    return part, Task(index, samples, stack[:height])


def _needs_optional_code(problem: Problem) -> bool:
    rules, is_monotone = problem.rules, bool(problem.columns["sign"].any())
    has_rare_rule = rules.missing == SURROGATE or rules.categories == ONE_VS_REST
    return is_monotone or has_rare_rule or rules.criterion in (POISSON, ABSOLUTE_ERROR, CUSTOM)


@contextmanager
def _asking(criterion: Criterion, work: Workspace, halt: Array) -> Iterator[Any]:
    """A callback that has a user's criterion answer the questions in `work.sums`."""
    n_fields, errors = 2 + (len(work.counts) or 2), []
    questions, step = work.sums[work.state.first_asked :, :n_fields], 8 * CELLS_ASKED // n_fields

    def ask(count: int) -> None:
        try:
            for start in range(0, count, step):
                batch = questions[start : min(start + step, count)]
                fields = batch.T.copy()
                batch[:, 0] = criterion(fields[1], fields[2:])
        except BaseException as error:  # it cannot pass through the kernel
            errors.append(error)
            halt[0] = True

    with np.errstate(divide="ignore", invalid="ignore"):
        yield CALLBACK(ask)
    if errors:
        raise errors[0]


def _with_room(task: Task) -> Task:
    """A copy with room to spare, since samples that go several ways multiply."""
    waiting, start, stop = task.waiting.copy(), task.waiting[0].start, task.waiting[-1].stop
    size = stop - start
    room = size + size // 2 + 2 * waiting[-1].room
    index, samples = np.empty((len(task.keys), room), np.int64), np.empty(room, task.samples.dtype)
    index[:, :size], samples[:size] = task.keys[:, start:stop], task.samples[start:stop]
    waiting["start"] -= start
    waiting["stop"] -= start
    return Task(index, samples, waiting)


def _breadth_first(parts: list[Output], n_roots: int) -> tuple[Array, NodeStatistics, SplitTable]:
    """The parts list each node before its children, and those from the last to the first."""
    n_surrogates = n_levels = 0
    for before, part in pairwise(parts):
        n_surrogates += len(before.surrogates)
        n_levels += len(before.levels)
        part.splits["first_surrogate"] += n_surrogates
        part.splits["first_level"] += n_levels
        part.surrogates["first_level"] += n_levels
    nodes, values, splits, surrogates, levels = map(_joined, zip(*parts, strict=True))
    order = stable_order(nodes["depth"].max() - nodes["depth"])[::-1]
    order = np.append(order[0], order) if n_roots > 1 else order
    in_order, table = nodes.take(order), SplitTable(splits.take(order), surrogates, levels)
    if n_roots > 1:
        in_order["arity"][0] = n_roots
        in_order["depth"][1:] += 1
    return in_order, as_statistics(nodes, values).take(order), table


def _joined(arrays: tuple[Array, ...]) -> Array:
    """As bytes, since numpy would copy records one field at a time."""
    if len(arrays) == 1:
        return arrays[0]
    return np.frombuffer(b"".join([each.view(np.uint8).data for each in arrays]), arrays[0].dtype)
