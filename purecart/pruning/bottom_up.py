"""Pruners that decide each branch once, from the leaves upwards."""

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset
from purecart.prediction.losses import node_losses
from purecart.pruning.costs import ROUNDING, Cost, node_costs, require_alpha
from purecart.stage import staged
from purecart.tree.tree import Tree


def collapse_where_cheaper(
    tree: Tree, costs: Array, slack: Array, *, only_above_leaves: bool = False
) -> Tree:
    """Collapse each branch that costs, less its slack, no more than its pruned subtree does."""
    best, bar = costs.tolist(), (costs - slack).tolist()
    is_leaf, collapsed = (tree.layout.arity == 0).tolist(), []
    for branch, start, end in tree.layout.bottom_up():
        below = sum(best[start:end])
        if bar[branch] <= below and (not only_above_leaves or all(is_leaf[start:end])):
            is_leaf[branch] = True
            collapsed.append(branch)
        else:
            best[branch] = below
    return tree.with_root(tree.layout.collapse(collapsed))


@staged
def prune_bottom_up(tree: Tree, /, *, alpha: float, cost: Cost | None = None) -> Tree:
    """Greedily collapse branches of leaves while C_α does not rise; `prune` can do better.

    >>> pc.prune_bottom_up(tree, alpha=3.8).n_leaves, pc.prune(tree, alpha=3.8).n_leaves
    (3, 1)
    """
    require_alpha(alpha)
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
    errors, _ = node_losses(tree, on)
    return collapse_where_cheaper(tree, errors, ROUNDING * errors)
