"""One small tree that learns from a stronger model."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from purecart.arrays import Array, seeded, stable_order
from purecart.composition import pipe
from purecart.data.dataset import Dataset, require_rows
from purecart.editing.refit import refit
from purecart.growing.cart import cart
from purecart.growing.criteria import family_under
from purecart.growing.grow import presorted
from purecart.prediction.routing import leaves_of
from purecart.pruning.by_size import prune_to
from purecart.selection.cross_validation import fit
from purecart.selection.forest import best_forest
from purecart.stage import staged
from purecart.tree.nodes import assemble, label_of
from purecart.tree.tree import Tree

N_BLURRED = 8000
BORROWED = 0.45
"""The share of a blurred row's cells that come from a neighbour."""
N_PARTITIONS, N_PARTS = 8, 20
"""Neighbours share a leaf in one of so many trees, of at most so many leaves."""
N_LIKELIEST = 4
"""Growing sees so many of a row's likeliest classes. Forecasts use them all."""


class Lesson(NamedTuple):
    """Rows, and the teacher's probabilities or number for each."""

    rows: Dataset
    answers: Array


@staged
def distil(
    data: Dataset,
    /,
    *,
    teacher: Callable[[Dataset], Any] | None = None,
    leaves: int | None = None,
    seed: int = 0,
) -> Tree:
    """A tree with the data's statistics and a teacher's forecasts.

    `teacher` maps a Dataset to class probabilities or numbers; by default it is a random forest.
    The tree has at most `leaves` leaves, or else twice as many as `fit` chooses.

    >>> pc.distil(loan, leaves=3).n_leaves
    3
    """
    require_rows(data)
    data = presorted(data, cart)
    lesson = _taught(teacher or best_forest(data, seed), _blurred(data, seed))
    return pipe(
        _as_data(lesson),
        cart(min_weight_leaf=2 * lesson.rows.mean_weight),
        prune_to(leaves=2 * fit(data, seed=seed).n_leaves if leaves is None else leaves),
        partial(_with_statistics_of, data),
        partial(_with_forecasts_of, lesson),
    )


def _blurred(data: Dataset, seed: int) -> Dataset:
    """The real rows, and more that each take some of their cells from a similar row."""
    random, present = seeded(seed), data.present_counts
    size = max(N_BLURRED, len(data)) // N_PARTITIONS
    bases = random.choice(len(data), (N_PARTITIONS, size), p=present / data.sample_size)
    donors = np.concatenate([_neighbours(data, rows, random) for rows in bases])
    real = present.nonzero()[0]
    rows = data.take(np.append(bases, real))
    is_borrowed = random.random(rows.matrix.shape) < BORROWED
    matrix = np.where(is_borrowed, data.matrix[:, np.append(donors, real)], rows.matrix)
    return evolve(rows, matrix=matrix, given_counts=None)


def _neighbours(data: Dataset, rows: Array, random: "np.random.Generator") -> Array:
    least, seed = max(data.sample_size // N_PARTS, 2), int(random.integers(2**32))
    leaves = leaves_of(cart(data, min_samples_leaf=least, max_features=0.5, seed=seed), data.matrix)
    order, present = stable_order(leaves), data.present_counts
    sizes, ends = np.bincount(leaves, present).astype(np.int64), present[order].cumsum()
    last = sizes.cumsum()[leaves[rows]]
    neighbours: Array = order[ends.searchsorted(last - random.integers(sizes[leaves[rows]]))]
    return neighbours


def _taught(teacher: Callable[[Dataset], Any], rows: Dataset) -> Lesson:
    answers, classes = np.asarray(teacher(rows), float), rows.schema.classes
    answers = answers[:, None] if answers.ndim == 1 else answers
    is_right = answers.shape == (len(rows), len(classes) or 1) and np.isfinite(answers).all()
    if is_right and classes:
        is_right = (answers >= 0).all() and np.allclose(answers.sum(1), 1, 1e-4)
    if not is_right:
        wanted = (
            f"the probabilities of the {len(classes)} classes" if classes else "a finite number"
        )
        raise ValueError(f"the teacher must give {wanted} for each of the {len(rows):,} rows")
    return Lesson(rows, answers / answers.sum(1, keepdims=True) if classes else answers)


def _as_data(lesson: Lesson) -> Dataset:
    """A row stands once for each class, weighted by its probability."""
    rows, answers = lesson
    schema = evolve(rows.schema, exposure=None, event=None)
    if not schema.classes:
        return Dataset(schema, rows.matrix, answers[:, 0], rows.weights)
    likeliest = (-answers).argsort(axis=1, kind="stable")[:, :N_LIKELIEST]
    at, classes = np.indices(likeliest.shape)[0].ravel(), likeliest.ravel()
    return Dataset(schema, rows.matrix[:, at], classes, answers[at, classes] * rows.weights[at])


def _with_statistics_of(data: Dataset, student: Tree) -> Tree:
    return refit(Tree(student.root, data.schema, family_under(data, None).objective), on=data)


def _with_forecasts_of(lesson: Lesson, tree: Tree) -> Tree:
    """Each node forecasts the mean of the teacher's answers for the rows that reach it."""
    (rows, answers), flat = lesson, tree.flat
    sums = np.zeros((len(flat), answers.shape[1] + 1))
    weighted = np.column_stack([np.ones(len(rows)), answers]) * rows.weights[:, None]
    np.add.at(sums, leaves_of(tree, rows.matrix), weighted)
    means = (total[1:] / total[0] for total in flat.fold(sums, lambda _, below: np.sum(below, 0)))
    forecasts = (tree.family.forecast(mean if tree.schema.classes else mean[0]) for mean in means)
    nodes = zip(flat.nodes, forecasts, strict=True)
    labels = (label_of(evolve(node, value=value, proba=proba)) for node, (value, proba) in nodes)
    return tree.with_root(assemble(labels))
