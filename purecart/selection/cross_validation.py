"""Choosing α by cross-validation, scored as rpart does."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen

from purecart.arrays import Array
from purecart.composition import pipe
from purecart.data.dataset import Dataset, require_rows
from purecart.engine.threads import MANY_CELLS, map_jobs, thread_count
from purecart.growing.c45 import c45
from purecart.growing.cart import cart
from purecart.growing.grow import presorted
from purecart.growing.id3 import id3
from purecart.prediction.score import Metric
from purecart.pruning.costs import Cost
from purecart.pruning.path import Path, pruning_path
from purecart.selection.folds import Fold, Folds, folds_of
from purecart.selection.leaks import refuse_leaks
from purecart.selection.selection import ChoiceRule, Losses, Scorer, Selection, scorer_for
from purecart.stage import Stage, require_one_of, staged
from purecart.tree.tree import Tree

Grower: TypeAlias = Callable[[Dataset], Tree]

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
    metric: Metric | None = None,
    executor: Executor | None = None,
) -> Selection:
    """Grow a tree, and estimate each pruning step's error from one more tree for each fold.

    `folds` is a count, a label for each row, or pairs of (train, test) positions. `rule="1se"`
    takes the smallest tree within a standard error of the best. For classes, the default is the
    larger of the trees that misclassification and the Brier score choose.

    >>> pc.cross_validate(loan, folds=5).best.n_leaves
    3
    """
    require_one_of("rule", rule, "min", "1se")
    require_rows(data)
    if not callable(grow):
        raise TypeError(f"grow must be a grower such as c45() or cart(max_depth=5), not {grow!r}")
    refuse_leaks(grow, data)
    parts, data = folds_of(data, folds, seed), presorted(data, _threads_of(grow))
    path = pipe(data, grow, partial(pruning_path, cost=cost))
    scorer = scorer_for(path, data, metric)
    if not parts:  # a single row: nothing to hold out, and nothing to choose
        return scorer.select(path, [scorer.losses(path, data)], rule)
    plan = _Plan(data, grow, path.cost, _typical_alphas(path), scorer)
    return scorer.select(path, _shared_out(plan.score_folds, executor, parts), rule)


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
    metric: Metric | None = None,
    executor: Executor | None = None,
) -> Tree:
    """Grow a tree and prune it by cross-validation: `cross_validate(data, …).tree`.

    >>> pc.fit(loan).n_leaves
    3
    """
    return cross_validate(
        data,
        grow=grow,
        folds=folds,
        rule=rule,
        seed=seed,
        cost=cost,
        metric=metric,
        executor=executor,
    ).tree


@frozen
class _Plan:
    """All that it takes to score a fold, here or in another process."""

    data: Dataset
    grow: Grower
    cost: Cost
    alphas: Array
    scorer: Scorer

    def score_folds(self, folds: list[Fold]) -> list[Losses]:
        data = presorted(self.data, _threads_of(self.grow))
        grow, threads = _threads_for_folds(self.grow, data.matrix.size)
        cells = len(folds) * data.matrix.size * (threads > 1)
        return map_jobs(partial(self._score_fold, data, grow), folds, threads, cells)

    def _score_fold(self, data: Dataset, grow: Grower, fold: Fold) -> Losses:
        """The held-out losses of the fold's tree, pruned at each of the alphas."""
        train, test = fold.parts(data)
        path = pipe(train, grow, partial(pruning_path, cost=self.cost))
        share, losses = (
            train.total_weights.sum() / data.total_weights.sum(),
            self.scorer.losses(path, test),
        )
        return losses._replace(sums=losses.sums[:, path.schedule.steps_at(self.alphas * share)])


def _typical_alphas(path: Path) -> Array:
    """Each step stands for the geometric middle of its interval; the root's has no upper end."""
    roots = np.sqrt(path.schedule.alphas)
    return np.append(roots[:-1] * roots[1:], np.inf)


def _shared_out(
    score: Callable[[list[Fold]], list[Losses]], executor: Executor | None, folds: list[Fold]
) -> Iterable[Losses]:
    if executor is None:
        return score(folds)
    shares = np.array_split(range(len(folds)), min(_workers_of(executor), len(folds)))
    futures = [executor.submit(score, [folds[i] for i in share]) for share in shares]
    return (losses for future in futures for losses in future.result())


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


def _workers_of(executor: Any) -> int:
    """One task for each worker sends it the data once. `Executor` has no public way to ask."""
    if client := getattr(executor, "_client", None):
        return max(len(client.nthreads()), 1)
    return int(getattr(executor, "_max_workers", None) or os.cpu_count() or 1)
