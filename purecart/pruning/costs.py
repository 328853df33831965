"""What a node costs as a leaf, and what a tree costs."""

from collections.abc import Callable, Mapping
from math import fsum
from typing import Any, Literal, TypeAlias

import numpy as np

from purecart.arrays import Array, read_only
from purecart.growing.criteria import CriterionName
from purecart.stage import require_at_least, staged
from purecart.tree.nodes import Node
from purecart.tree.tree import Tree

Cost: TypeAlias = CriterionName | Literal["error"] | Callable[[Node], float]
UNITS = ("alpha", "ccp_alpha", "cp")


def resolve_cost(tree: Tree, cost: Cost | None) -> Cost:
    """The cost that was asked for, or else the tree's own."""
    if callable(cost):
        return cost
    known = [*tree.family.criteria, "error"]
    name: Any = cost or ("error" if tree.objective.loss else tree.objective.criterion)
    if name not in known:
        problem = f"got {cost!r}" if cost else f"this tree was grown on a {name} criterion"
        raise ValueError(f"give cost= as a function or one of {known}: {problem}")
    resolved: Cost = name
    return resolved


def node_costs(tree: Tree, cost: Cost | None) -> Array:
    """Each node's whole cost as a leaf, by node number."""
    cost, flat = resolve_cost(tree, cost), tree.flat
    if not callable(cost):
        return flat.cached(
            (node_costs, cost), lambda: read_only(flat.family.costs(flat.statistics, str(cost)))
        )
    costs = np.array([float(cost(node)) for node in flat.nodes])
    for index in (~np.isfinite(costs)).nonzero()[0][:1]:
        raise ValueError(f"cost= gave {costs[index]} for the node at {flat.address(int(index))}")
    return costs


def one_price(options: Mapping[str, Any]) -> tuple[str, float]:
    """The unit and amount of the one price for a leaf that the options give."""
    given = [unit for unit in UNITS if options.get(unit) is not None]
    if len(given) != 1:
        raise TypeError("give exactly one of alpha=, ccp_alpha= (scikit-learn's) and cp= (rpart's)")
    require_at_least(given[0], options[given[0]], 0)
    return given[0], float(options[given[0]])


@staged
def cost_complexity(tree: Tree, /, *, alpha: float, cost: Cost | None = None) -> float:
    """C_α(T): the sum of the leaves' costs, plus `alpha` for each leaf.

    >>> pc.cost_complexity(tree, alpha=2.0)
    6.0
    """
    require_at_least("alpha", alpha, 0)
    return fsum(node_costs(tree, cost)[tree.flat.arity == 0]) + alpha * tree.n_leaves
