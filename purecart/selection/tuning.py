"""Cross-validating whole learners: any grower's scores, and the best of a family of growers."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from functools import partial
from typing import Any, Literal

import numpy as np
from attrs import field, frozen

from purecart.data.dataset import Dataset
from purecart.growing.grow import Grower, grown_by, presorted
from purecart.prediction.losses import node_losses
from purecart.prediction.score import Metric, score
from purecart.selection.cross_validation import FULL_CART
from purecart.selection.folds import Fold, Folds, folds_of, shared_out
from purecart.selection.leaks import require_grower
from purecart.selection.selection import ChoiceRule, Losses, Scorer, ceiling_of, chosen, scorer_for
from purecart.stage import Stage, require_one_of, staged
from purecart.tree.schema import as_tuple
from purecart.tree.tree import Printable, Tree


@staged
def cross_score(
    data: Dataset,
    /,
    *,
    grow: Grower = FULL_CART,
    folds: Folds = 10,
    metric: Metric | Literal["auc"] | None = None,
    seed: int = 0,
    executor: Executor | None = None,
) -> tuple[float, ...]:
    """For each fold, the `score` on its test rows of the tree that `grow` makes of the others.

    >>> pc.cross_score(loan, grow=pc.cart(max_depth=0), folds=3)
    (0.6, 0.6, 0.6)
    """
    require_grower(grow, data)
    judge = partial(_scores, metric)
    return tuple(each for (each,) in _by_fold(data, [grow], judge, folds, seed, executor))


@frozen(repr=False)
class Tuning(Printable):
    """Each of the `values`' mean held-out loss by `metric` (1 − the AUC, for that), as in a
    `Selection`. `tree` is grown on all the rows with the `best` of them."""

    values: tuple[Any, ...] = field(converter=as_tuple)
    best: Any
    tree: Tree
    rule: ChoiceRule
    metric: str
    errors: tuple[float, ...] = field(converter=as_tuple)
    std_errors: tuple[float, ...] = field(converter=as_tuple)
    brier: tuple[float, ...] = field(default=(), converter=as_tuple)
    brier_std_errors: tuple[float, ...] = field(default=(), converter=as_tuple)

    @property
    def ceiling(self) -> float:
        """The highest of the `errors` that the rule accepts."""
        return ceiling_of(self.errors[::-1], self.std_errors[::-1], self.rule)

    @property
    def best_index(self) -> int:
        return _simplest(
            [self.errors, self.std_errors, self.brier, self.brier_std_errors], self.rule
        )


@staged
def tune(
    data: Dataset,
    /,
    *,
    grow: Callable[[Any], Grower],
    over: Iterable[Any],
    rule: ChoiceRule = "min",
    folds: Folds = 10,
    metric: Metric | Literal["auc"] | None = None,
    seed: int = 0,
    executor: Executor | None = None,
) -> Tuning:
    """Cross-validate the grower `grow(value)` for each value, listed from simplest to most complex.

    The options are `cross_validate`'s, and a tie goes to the simpler value. Here `metric` may also
    be `"auc"`, which alone can compare growers that differ in priors or loss.

    >>> pc.tune(loan, grow=lambda depth: pc.cart(max_depth=depth), over=range(5), folds=5).best
    3
    """
    require_one_of("rule", rule, "min", "1se")
    if not (values := tuple(over)):
        raise ValueError("over= needs at least one value")
    if isinstance(grow, Stage):
        raise TypeError(
            "grow= takes a value and returns a grower, as in lambda d: cart(max_depth=d)"
        )
    growers = list(map(grow, values))
    for each in growers:
        require_grower(each, data)
    if metric == "auc":
        shortfalls = 1 - np.array(
            _by_fold(data, growers, partial(_scores, metric), folds, seed, executor)
        )
        spreads = shortfalls.std(axis=0) / np.sqrt(max(len(shortfalls) - 1, 1))
        name, figures = "auc", [shortfalls.mean(axis=0).tolist(), spreads.tolist()]
    else:
        scorer = scorer_for(grown_by(growers[0], data), None, data, metric)
        parts = _by_fold(data, growers, partial(_losses, scorer), folds, seed, executor)
        name, figures = scorer.metrics[0], scorer.figures(parts)
    best = _simplest(figures, rule)
    return Tuning(values, values[best], grown_by(growers[best], data), rule, name, *figures)


def _simplest(figures: Any, rule: ChoiceRule) -> int:
    """A path lists its simplest tree last."""
    return len(figures[0]) - 1 - chosen([column[::-1] for column in figures], rule)


def _by_fold(
    data: Dataset,
    growers: list[Grower],
    judge: Callable[[Iterable[Tree], Dataset], Any],
    folds: Folds,
    seed: int,
    executor: Executor | None,
) -> list[Any]:
    """What the judge says of each fold's trees and test rows."""
    if not (parts := folds_of(data, folds, seed)):
        raise ValueError("it takes at least two rows to hold some out")
    return list(shared_out(partial(_judged, data, growers, judge), executor, parts))


def _judged(data: Dataset, growers: list[Grower], judge: Any, folds: list[Fold]) -> list[Any]:
    data = presorted(data, growers[0])
    sides = ((data.fold(train), data.part(test)) for train, test in (f.sides(data) for f in folds))
    return [judge((grown_by(grow, train) for grow in growers), test) for train, test in sides]


def _scores(metric: Any, trees: Iterable[Tree], test: Dataset) -> list[float]:
    return [score(tree, on=test, metric=metric) for tree in trees]


def _losses(scorer: Scorer, trees: Iterable[Tree], test: Dataset) -> Losses:
    stakes, sums = set(), []
    for tree in trees:
        stakes.add((tree.objective.priors, tree.objective.loss))
        sums.append(node_losses(tree, test, scorer.metrics, scorer.unit) @ (tree.flat.arity == 0))
    if len(stakes) > 1:
        raise ValueError(
            "these growers differ in priors or loss, so their errors are in different units; "
            "compare them with metric='auc'"
        )
    return Losses(np.transpose(sums), float(test.total_weights.sum()), test.sample_size)
