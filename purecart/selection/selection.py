"""A path with an error for each step, and the step that a rule picks."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from attrs import field, frozen
from toolz import partition

from purecart.arrays import ROUNDING, Array
from purecart.data.dataset import Dataset
from purecart.prediction.losses import loss_unit, node_losses
from purecart.prediction.score import Metric
from purecart.pruning.costs import Cost
from purecart.pruning.path import Path, Step, pruning_path
from purecart.stage import require_one_of, staged
from purecart.tree.schema import as_tuple
from purecart.tree.tree import Printable, Tree

ChoiceRule: TypeAlias = Literal["min", "1se"]


@frozen(repr=False)
class Selection(Printable):
    """Each step's mean held-out loss by `metric`, and its standard error; `best` is the one chosen.

    Where the `brier` score chose too, `best` is the larger of the two choices. `tree` is its tree,
    and `path.source` the full one.
    """

    path: Path
    errors: tuple[float, ...] = field(converter=as_tuple)
    std_errors: tuple[float, ...] = field(converter=as_tuple)
    rule: ChoiceRule = "min"
    metric: str = "error"
    brier: tuple[float, ...] = field(default=(), converter=as_tuple)
    brier_std_errors: tuple[float, ...] = field(default=(), converter=as_tuple)
    is_cross_validated: bool = field(default=False, kw_only=True)

    @property
    def ceiling(self) -> float:
        """The highest of the `errors` that the rule accepts."""
        return ceiling_of(self.errors, self.std_errors, self.rule)

    @property
    def best(self) -> Step:
        """The rule picks the smallest tree within its ceiling."""
        figures = self.errors, self.std_errors, self.brier, self.brier_std_errors
        return self.path[chosen(figures, self.rule)]

    @property
    def tree(self) -> Tree:
        return self.best.tree


@staged
def validate(
    tree: Tree,
    /,
    *,
    on: Dataset,
    rule: ChoiceRule = "min",
    cost: Cost | None = None,
    metric: Metric | None = None,
) -> Selection:
    """Score every step of the tree's pruning path on held-out data.

    >>> pc.validate(tree, on=loan).errors
    (0.0, 0.4)
    """
    require_one_of("rule", rule, "min", "1se")
    path = pruning_path(tree, cost=cost)
    scorer = scorer_for(tree, path.cost, on, metric)
    return scorer.select(path, [scorer.losses(path, on)], rule)


class Losses(NamedTuple):
    """Two rows for each metric: each step's weighted sum of losses, and of their squares."""

    sums: Array
    weight: float
    rows: int


@frozen
class Scorer:
    metrics: tuple[str, ...]
    unit: float

    def losses(self, path: Path, data: Dataset) -> Losses:
        sums = path.schedule.totals(node_losses(path.source, data, self.metrics, self.unit))
        return Losses(sums, float(data.total_weights.sum()), data.sample_size)

    def select(self, path: Path, parts: Iterable[Losses], rule: ChoiceRule) -> Selection:
        errors, std_errors, *others = self.figures(parts)
        return Selection(path, errors, std_errors, rule, self.metrics[0], *others)

    def figures(self, parts: Iterable[Losses]) -> Any:
        """For each metric, a list of mean losses and then one of their standard errors."""
        total = reduce(lambda a, b: Losses._make(map(add, a, b)), parts)
        means = np.maximum(total.sums, 0) / total.weight
        errors, squares = means[::2], means[1::2]
        spreads = np.sqrt(np.maximum(squares - errors**2, 0) / total.rows)
        return (np.stack([errors, spreads], axis=1) * self.unit).reshape(len(means), -1).tolist()


def scorer_for(tree: Tree, cost: Cost | None, data: Dataset, metric: Metric | None) -> Scorer:
    family = tree.family
    if str(metric) == "auc":
        raise ValueError(
            "the AUC is no sum over rows, so it cannot score a path; choose by metric='brier', "
            "or give metric='auc' to tune or cross_score"
        )
    if metric is not None:
        require_one_of("metric", metric, *family.metrics)
    metrics = (metric,) if metric else family.choosing_metrics(cost)
    return Scorer(metrics, loss_unit(tree, data))


def chosen(figures: Sequence[Sequence[float]], rule: ChoiceRule) -> int:
    """The last position that the rule accepts; or of several metrics' choices, the first."""
    return min(
        _last_within(errors, ceiling_of(errors, std_errors, rule))
        for errors, std_errors in partition(2, figures)
        if errors
    )


def ceiling_of(errors: Sequence[float], std_errors: Sequence[float], rule: ChoiceRule) -> float:
    least = _last_within(errors, min(errors))
    return errors[least] + (std_errors[least] if rule == "1se" else 0.0)


def _last_within(errors: Sequence[float], ceiling: float) -> int:
    return int((np.array(errors) <= ceiling * (1 + ROUNDING)).nonzero()[0][-1])
