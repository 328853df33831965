"""Choosing α by cross-validation, scored as rpart does."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.composition import pipe
from purecart.data.dataset import Dataset, require_rows
from purecart.growing.cart import cart
from purecart.growing.grow import Grower, presorted
from purecart.prediction.score import Metric
from purecart.pruning.costs import Cost
from purecart.pruning.path import Path, pruning_path
from purecart.selection.fold_scores import FoldScorer
from purecart.selection.folds import Fold, Folds, folds_of
from purecart.selection.leaks import refuse_leaks
from purecart.selection.selection import ChoiceRule, Losses, Selection, scorer_for
from purecart.stage import require_one_of, staged
from purecart.tree.tree import Tree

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
    parts, data = folds_of(data, folds, seed), presorted(data, grow)
    path = pipe(data, grow, partial(pruning_path, cost=cost))
    scorer = scorer_for(path, data, metric)
    if not parts:  # a single row: nothing to hold out, and nothing to choose
        return scorer.select(path, [scorer.losses(path, data)], rule)
    score_folds = FoldScorer(data, grow, path.cost, _typical_alphas(path), scorer)
    return scorer.select(path, _shared_out(score_folds, executor, parts), rule)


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


def _workers_of(executor: Any) -> int:
    """One task for each worker sends it the data once. `Executor` has no public way to ask."""
    if client := getattr(executor, "_client", None):
        return max(len(client.nthreads()), 1)
    return int(getattr(executor, "_max_workers", None) or os.cpu_count() or 1)
