"""Choosing α by cross-validation, scored as rpart does."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from purecart.arrays import Array
from purecart.data.columns import read_column
from purecart.data.dataset import Dataset, require_rows
from purecart.data.splitting import assign_folds
from purecart.growing.cart import cart
from purecart.prediction.losses import loss_unit
from purecart.pruning.costs import Cost
from purecart.pruning.path import pruning_path
from purecart.selection.selection import ChoiceRule, Selection, select, step_losses
from purecart.stage import require_one_of, staged
from purecart.tree.tree import Tree

Grower: TypeAlias = Callable[[Dataset], Tree]
Folds: TypeAlias = int | Sequence[Any] | Array

FULL_CART: Grower = cart()


@staged
def cross_validate(
    data: Dataset,
    /,
    *,
    grow: Grower = FULL_CART,
    folds: Folds = 10,
    rule: ChoiceRule = "min",
    seed: int = 0,
    cost: Cost | None = None,
    executor: Executor | None = None,
) -> Selection:
    """Grow a tree, and estimate each pruning step's error from one more tree for each fold.

    `folds` is a count, or a label for each row. `rule="1se"` takes the smallest tree within a
    standard error of the best.

    >>> pc.cross_validate(loan, folds=5).best.n_leaves
    3
    """
    require_one_of("rule", rule, "min", "1se")
    require_rows(data)
    if not callable(grow):
        raise TypeError(f"grow must be a grower such as c45() or cart(max_depth=5), not {grow!r}")
    labels = _fold_labels(data, folds, seed)
    path = pruning_path(grow(data), cost=cost)
    # Each step stands for the geometric middle of its interval; the root's has no upper end.
    roots = np.sqrt(path.schedule.alphas)
    alphas = np.append(roots[:-1] * roots[1:], np.inf)
    names = np.unique(labels[data.weights > 0]).tolist()
    unit = loss_unit(path.source, data)
    score_folds = partial(_score_folds, data, labels, grow, path.cost, alphas, unit)
    if len(names) < 2:  # a single row: nothing to hold out, and nothing to choose
        losses: Iterable[Array] = [step_losses(path, data, unit)]
    elif executor is None:
        losses = score_folds(names)
    else:
        shares = np.array_split(names, min(_workers_of(executor), len(names)))
        futures = [executor.submit(score_folds, share.tolist()) for share in shares]
        losses = (fold for future in futures for fold in future.result())
    return select(path, sum(losses, np.zeros(1)), unit, float(data.weights.sum()), rule)


@staged
def fit(
    data: Dataset,
    /,
    *,
    grow: Grower = FULL_CART,
    folds: Folds = 10,
    rule: ChoiceRule = "min",
    seed: int = 0,
    cost: Cost | None = None,
    executor: Executor | None = None,
) -> Tree:
    """Grow a tree and prune it by cross-validation: `cross_validate(data, …).tree`.

    >>> pc.fit(loan).n_leaves
    3
    """
    return cross_validate(
        data, grow=grow, folds=folds, rule=rule, seed=seed, cost=cost, executor=executor
    ).tree


def _score_folds(
    data: Dataset,
    labels: Array,
    grow: Grower,
    cost: Cost,
    alphas: Array,
    unit: float,
    folds: list[int],
) -> list[Array]:
    def score_fold(fold: int) -> Array:
        train = data.take(labels != fold).as_fold_of(data)
        path = pruning_path(grow(train), cost=cost)
        share = train.weights.sum() / data.weights.sum()
        return step_losses(path, data.take(labels == fold), unit)[
            :, path.schedule.steps_at(alphas * share)
        ]

    return list(map(score_fold, folds))


def _fold_labels(data: Dataset, folds: Folds, seed: int) -> Array:
    if isinstance(folds, Integral):
        if int(folds) < 2:
            raise ValueError(f"folds must be at least 2; got {folds}")
        return assign_folds(data, int(folds), seed)
    labels = read_column("folds", folds, as_category=True).values
    if len(labels) != len(data) or np.isnan(labels).any():
        raise ValueError(f"folds must be a count, or a label for each of the {len(data)} rows")
    if len(np.unique(labels[data.weights > 0])) < 2:
        raise ValueError("folds must put the rows in at least two folds")
    return labels.astype(np.intp)


def _workers_of(executor: Any) -> int:
    """One task for each worker sends it the data once. `Executor` has no public way to ask."""
    if client := getattr(executor, "_client", None):
        return max(len(client.nthreads()), 1)
    return int(getattr(executor, "_max_workers", None) or os.cpu_count() or 1)
