"""How much each feature does."""

from collections.abc import Iterable

import numpy as np

from purecart.arrays import ROUNDING
from purecart.data.dataset import Dataset
from purecart.prediction.losses import node_losses
from purecart.prediction.score import Metric
from purecart.pruning.costs import Cost, node_costs
from purecart.stage import require_one_of, staged
from purecart.tree.tree import Tree


@staged
def importance(
    tree: Tree,
    /,
    *,
    on: Dataset | None = None,
    metric: Metric | None = None,
    cost: Cost | None = None,
) -> dict[str, float]:
    """The total loss that each feature's tests remove `on` held-out rows, largest first.

    That is the Brier score for classes, unless there is a loss matrix or a `metric`. Without `on`,
    it is the impurity removed in training, which flatters columns of noise in a large tree.
    There, a surrogate earns its branch's gain times its adjusted agreement, as in rpart.

    >>> {name: round(gain, 9) for name, gain in pc.importance(tree).items() if gain}
    {'有工作': 4.0, '有房子': 3.2}
    """
    flat, own = tree.flat, tree.objective.criterion
    if on is not None:
        if cost is not None:
            raise ValueError("cost= is for the training rows; with on=, give metric=")
        return _held_out(tree, on, metric)
    if metric is not None:
        raise ValueError("metric= is for held-out rows, so give those as on=")
    is_usual = cost is None and own in tree.family.criteria
    costs = tree.family.impurities(flat.statistics) if is_usual else node_costs(tree, cost)
    gains = costs - flat.sum_children(costs)
    gains[abs(gains) <= ROUNDING * abs(costs)] = 0.0
    totals = dict.fromkeys(tree.schema.names, 0.0)
    branches = np.flatnonzero(flat.arity)
    columns = branches.tolist(), gains[branches].tolist(), costs[branches].tolist()
    for index, gain, whole in zip(*columns, strict=True):
        test = flat.nodes[index].test
        share = getattr(test, "known_gain", None) if cost in (None, own) else None
        earned = gain if share is None else share * whole
        totals[test.feature] += earned
        for surrogate in test.surrogates:
            totals[surrogate.test.feature] += earned * surrogate.adjusted
    return _largest_first(totals.items())


def _held_out(tree: Tree, data: Dataset, metric: Metric | None) -> dict[str, float]:
    flat, name = tree.flat, metric or tree.family.choosing_metrics(None)[-1]
    require_one_of("metric", name, *tree.family.metrics)
    losses, branches = node_losses(tree, data, [name])[0], flat.arity > 0
    gains = (losses - flat.sum_children(losses))[branches]
    totals = np.bincount(flat.table.splits["column"][branches], gains, len(tree.schema.names))
    return _largest_first(zip(tree.schema.names, map(float, totals), strict=True))


def _largest_first(totals: Iterable[tuple[str, float]]) -> dict[str, float]:
    return dict(sorted(totals, key=lambda pair: -pair[1]))
