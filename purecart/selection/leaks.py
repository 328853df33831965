"""Keeping held-out rows away from the transforms in a grower."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from purecart.arrays import Array
from purecart.composition import stages_of
from purecart.data.copies import fingerprints
from purecart.data.dataset import Dataset, require_rows
from purecart.prediction.routing import read_matrix
from purecart.stage import Stage, staged
from purecart.tree.tree import Tree


@staged
def with_data(
    data: Dataset,
    /,
    *,
    grow: Callable[[Dataset], Tree],
    then: Callable[[Dataset], Callable[[Tree], Tree]],
) -> Tree:
    """`then(data)(grow(data))`, for a transform that needs the rows: each fold gives its own.

    >>> j48 = pc.with_data(grow=pc.c45(), then=lambda rows: pc.prune_pessimistic(raise_on=rows))
    >>> pc.fit(loan, grow=j48).n_leaves
    3
    """
    if _takes_a_tree(then):
        raise TypeError(f"then= takes the rows and returns a stage, as in lambda rows: {then}")
    transform = then(data)
    if not callable(transform):
        raise TypeError(f"then= must return a stage such as refit(on=rows), not {transform!r:.60}")
    return transform(grow(data))


def require_grower(grow: object, data: Dataset) -> None:
    """One that does not hold the rows that it is to be tested on."""
    require_rows(data)
    if not callable(grow):
        raise TypeError(f"grow must be a grower such as c45() or cart(max_depth=5), not {grow!r}")
    if _takes_a_tree(grow):
        raise TypeError(f"{grow} takes a tree; put a grower first: compose_left(cart(), {grow})")
    for stage, option, held in _held_data(grow):
        if _shares_rows(held, data):
            advice = f"use with_data(grow=…, then=lambda rows: {stage}({option}=rows))"
            if stage in ("prune_reduced_error", "validate"):
                advice = "write a grower that takes a holdout of the rows it is given, to prune on"
            raise ValueError(
                f"{stage}({option}=…) in grow= holds rows that are being cross-validated, so each "
                f"fold would learn from its own test rows; {advice}"
            )


def _takes_a_tree(step: object) -> bool:
    return isinstance(step, Stage) and step.function.__annotations__.get("tree") is Tree


def _held_data(step: object) -> Iterator[tuple[str, str, Dataset]]:
    """The data sets among the options of stages, in compositions and other stages too."""
    for stage in filter(lambda each: isinstance(each, Stage | partial), stages_of(step)):
        is_ours = isinstance(stage, Stage)
        function, options = (
            (stage.function, stage.options) if is_ours else (stage.func, stage.keywords)
        )
        for name, value in options.items():
            if isinstance(value, Dataset):
                yield getattr(function, "__name__", "a stage"), name, value
            yield from _held_data(value) if callable(value) else ()


def _shares_rows(held: Dataset, data: Dataset) -> bool:
    """Whether they are the same rows, or match far more often than rows within either one do."""
    names = data.schema.names
    if not set(names) <= set(held.schema.names):
        return False
    ours = fingerprints(data.matrix)
    theirs = fingerprints(read_matrix(data.schema, held, lambda: names))
    if np.array_equal(np.sort(ours), np.sort(theirs)):
        return True
    sizes = len(ours), len(theirs)
    within = _matches(ours) + _matches(theirs)
    across = _matches(np.append(ours, theirs)) - within
    expected = sizes[0] * sizes[1] * within / max(sum(n * (n - 1) / 2 for n in sizes), 1)
    return across - 2 * expected > max(min(sizes) / 10, 2)


def _matches(hashes: Array) -> float:
    """The pairs of rows that are equal."""
    counts = np.unique(hashes, return_counts=True)[1]
    return float(counts @ (counts - 1) / 2)
