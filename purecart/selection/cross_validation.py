"""Choosing α by cross-validation, scored as rpart does."""

from concurrent.futures import Executor
from typing import Any

import numpy as np
from attrs import evolve

from purecart.arrays import Array
from purecart.data.dataset import Dataset
from purecart.growing.cart import cart
from purecart.growing.grow import Grower, grown_by, presorted
from purecart.prediction.score import Metric
from purecart.pruning.costs import Cost
from purecart.pruning.path import Path, pruning_path
from purecart.selection.fold_scores import FoldScorer
from purecart.selection.folds import Folds, folds_of, shared_out
from purecart.selection.leaks import require_grower
from purecart.selection.selection import ChoiceRule, Selection, scorer_for
from purecart.stage import require_one_of, staged
from purecart.tree.grown import GrownTree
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
    require_grower(grow, data)
    parts, data = folds_of(data, folds, seed), presorted(data, grow)
    path = pruning_path(grown_by(grow, data), cost=cost)
    scorer = scorer_for(path.source, path.cost, data, metric)
    if not parts:  # a single row: nothing to hold out, and nothing to choose
        return scorer.select(path, [scorer.losses(path, data)], rule)
    alphas, n_nodes = _typical_alphas(path), len(path.source.flat)
    score_folds = FoldScorer(data, grow, path.cost, alphas, scorer, n_nodes)
    selection = scorer.select(path, shared_out(score_folds, executor, parts), rule)
    return evolve(selection, is_cross_validated=True)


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
    options: Any = {"rule": rule, "seed": seed, "cost": cost, "metric": metric}
    selection = cross_validate(data, grow=grow, folds=folds, executor=executor, **options)
    best, full = selection.best, selection.path.source
    if not isinstance(full.flat, GrownTree):
        return best.tree
    # Nobody else has the full tree, so there are no nodes to share, and none need be built.
    return evolve(full, root=full.flat.without(selection.path.schedule.step <= best.index))


def _typical_alphas(path: Path) -> Array:
    """Each step stands for the geometric middle of its interval; the root's has no upper end."""
    roots = np.sqrt(path.schedule.alphas)
    return np.append(roots[:-1] * roots[1:], np.inf)
