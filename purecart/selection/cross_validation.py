"""Choosing α by cross-validation, scored as rpart does."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen

from purecart.arrays import Array
from purecart.composition import pipe
from purecart.data.columns import read_column
from purecart.data.dataset import Dataset, require_rows
from purecart.data.splitting import assign_folds
from purecart.engine.threads import MANY_CELLS, map_jobs, thread_count
from purecart.growing.c45 import c45
from purecart.growing.cart import cart
from purecart.growing.grow import presorted
from purecart.growing.id3 import id3
from purecart.prediction.losses import loss_unit
from purecart.pruning.costs import Cost
from purecart.pruning.path import Path, pruning_path
from purecart.selection.selection import ChoiceRule, Selection, select, step_losses, validate
from purecart.stage import Stage, require_one_of, staged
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
    labels, data = _fold_labels(data, folds, seed), presorted(data, _threads_of(grow))
    path = pipe(data, grow, partial(pruning_path, cost=cost))
    plan = _Plan(data, labels, grow, path.cost, _typical_alphas(path), loss_unit(path.source, data))
    names = np.unique(labels[data.total_weights > 0]).tolist()
    if len(names) < 2:  # a single row: nothing to hold out, and nothing to choose
        return validate(path.source, on=data, rule=rule, cost=cost)
    losses = sum(_shared_out(plan.score_folds, executor, names), np.zeros(1))
    return select(path, losses, plan.unit, float(data.total_weights.sum()), data.sample_size, rule)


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


@frozen
class _Plan:
    """All that it takes to score a fold, here or in another process."""

    data: Dataset
    labels: Array
    grow: Grower
    cost: Cost
    alphas: Array
    unit: float

    def score_folds(self, folds: list[int]) -> list[Array]:
        data = presorted(self.data, _threads_of(self.grow))
        grow, threads = _threads_for_folds(self.grow, data.matrix.size)
        return map_jobs(
            partial(self._score_fold, data, grow),
            folds,
            threads,
            len(folds) * data.matrix.size * (threads > 1),
        )

    def _score_fold(self, data: Dataset, grow: Grower, fold: int) -> Array:
        """The held-out losses of the fold's tree, pruned at each of the alphas."""
        train = data.fold(data.counts * ~(is_held := self.labels == fold))
        path = pipe(train, grow, partial(pruning_path, cost=self.cost))
        steps = path.schedule.steps_at(
            self.alphas * (train.total_weights.sum() / data.total_weights.sum())
        )
        return step_losses(path, data.take(is_held), self.unit)[:, steps]


def _typical_alphas(path: Path) -> Array:
    """Each step stands for the geometric middle of its interval; the root's has no upper end."""
    roots = np.sqrt(path.schedule.alphas)
    return np.append(roots[:-1] * roots[1:], np.inf)


def _shared_out(
    score: Callable[[list[int]], list[Array]], executor: Executor | None, folds: list[int]
) -> Iterable[Array]:
    if executor is None:
        return score(folds)
    shares = np.array_split(folds, min(_workers_of(executor), len(folds)))
    futures = [executor.submit(score, share.tolist()) for share in shares]
    return (fold for future in futures for fold in future.result())


def _threads_for_folds(grow: Grower, cells: int) -> tuple[Grower, int]:
    """On all but large tables, threads do better on a fold each than on one tree together.

    A caller's own function is never run from several threads.
    """
    if not (isinstance(grow, Stage) and grow.function in (cart, id3, c45)):
        return grow, 1
    if cells >= MANY_CELLS or callable(grow.options.get("criterion")):
        return grow, 1
    return partial(grow.function, **{**grow.options, "threads": 1}), thread_count(_threads_of(grow))


def _threads_of(grow: Grower) -> int | None:
    return grow.options.get("threads") if isinstance(grow, Stage) else None


def _fold_labels(data: Dataset, folds: Folds, seed: int) -> Array:
    if isinstance(folds, Integral):
        if int(folds) < 2:
            raise ValueError(f"folds must be at least 2; got {folds}")
        return assign_folds(data, int(folds), seed)
    labels = read_column("folds", folds, as_category=True).values
    if len(labels) != len(data) or np.isnan(labels).any():
        raise ValueError(f"folds must be a count, or a label for each of the {len(data)} rows")
    if len(np.unique(labels[data.total_weights > 0])) < 2:
        raise ValueError("folds must put the rows in at least two folds")
    return labels.astype(np.intp)


def _workers_of(executor: Any) -> int:
    """One task for each worker sends it the data once. `Executor` has no public way to ask."""
    if client := getattr(executor, "_client", None):
        return max(len(client.nthreads()), 1)
    return int(getattr(executor, "_max_workers", None) or os.cpu_count() or 1)
