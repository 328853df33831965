"""How much each feature does."""

import numpy as np

from purecart.arrays import ROUNDING
from purecart.pruning.costs import Cost, node_costs
from purecart.stage import staged
from purecart.tree.tree import Tree


@staged
def importance(tree: Tree, /, *, cost: Cost | None = None) -> dict[str, float]:
    """The total impurity that each feature's tests remove, largest first.

    A surrogate earns its branch's gain times its adjusted agreement, as in rpart.

    >>> {name: round(gain, 9) for name, gain in pc.importance(tree).items() if gain}
    {'有工作': 4.0, '有房子': 3.2}
    """
    flat, own = tree.flat, tree.objective.criterion
    is_usual = cost is None and own in tree.family.criteria
    costs = tree.family.impurities(flat.statistics) if is_usual else node_costs(tree, cost)
    gains = costs - flat.sum_children(costs)
    gains[abs(gains) <= ROUNDING * abs(costs)] = 0.0
    totals = dict.fromkeys(tree.schema.names, 0.0)
    branches = np.flatnonzero(flat.arity)
    nodes = flat.nodes
    for index, gain, whole in zip(
        branches.tolist(), gains[branches].tolist(), costs[branches].tolist(), strict=True
    ):
        test = nodes[index].test
        share = getattr(test, "known_gain", None) if cost in (None, own) else None
        earned = gain if share is None else share * whole
        totals[test.feature] += earned
        for surrogate in test.surrogates:
            totals[surrogate.test.feature] += earned * surrogate.adjusted
    return dict(sorted(totals.items(), key=lambda pair: -pair[1]))
