"""Pruners that decide each branch once, from the leaves upwards."""

import numpy as np

from purecart.arrays import ROUNDING, Array
from purecart.data.dataset import Dataset
from purecart.prediction.losses import node_losses
from purecart.pruning.costs import Cost, node_costs
from purecart.stage import require_at_least, staged
from purecart.tree.tree import Tree


def collapse_where_cheaper(
    tree: Tree, costs: Array, slack: Array, *, only_above_leaves: bool = False
) -> Tree:
    """Collapse each branch that costs, less its slack, no more than its pruned subtree does."""
    as_leaves, bar = [(cost, True) for cost in costs.tolist()], (costs - slack).tolist()

    def cheapest(branch: int, below: list[tuple[float, bool]]) -> tuple[float, bool]:
        """The pruned subtree's cost, and whether it is a leaf."""
        subtree_costs, are_leaves = zip(*below, strict=True)
        may_collapse, kept = all(are_leaves) or not only_above_leaves, sum(subtree_costs)
        return as_leaves[branch] if may_collapse and bar[branch] <= kept else (kept, False)

    is_leaf = np.array([is_leaf for _, is_leaf in tree.flat.fold(as_leaves, cheapest)])
    return tree.collapsed((is_leaf & (tree.flat.arity > 0)).nonzero()[0].tolist())


@staged
def prune_bottom_up(tree: Tree, /, *, alpha: float, cost: Cost | None = None) -> Tree:
    """Greedily collapse branches of leaves while C_α does not rise; `prune` can do better.

    >>> pc.prune_bottom_up(tree, alpha=3.8).n_leaves, pc.prune(tree, alpha=3.8).n_leaves
    (3, 1)
    """
    require_at_least("alpha", alpha, 0)
    costs = node_costs(tree, cost)
    return collapse_where_cheaper(
        tree, costs + alpha, ROUNDING * np.abs(costs), only_above_leaves=True
    )


@staged
def prune_reduced_error(tree: Tree, /, *, on: Dataset) -> Tree:
    """The smallest subtree with the least error on held-out data.

    >>> pc.prune_reduced_error(tree, on=loan.take([0, 1, 3])).n_leaves
    2
    """
    errors, _ = node_losses(tree, on, tree.family.metrics[:1])
    return collapse_where_cheaper(tree, errors, ROUNDING * errors)
