"""C4.5's pruning, which trusts training errors only up to a confidence bound."""

from statistics import NormalDist

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset, require_rows
from purecart.families.statistics import NodeStatistics
from purecart.pruning.bottom_up import collapse_where_cheaper
from purecart.pruning.raising import prune_and_raise
from purecart.stage import staged
from purecart.tree.tree import Tree

SIMPLER_WITHIN = 0.1 + 1e-6
"""A simpler tree wins unless it is estimated to make this many more errors."""


@staged
def prune_pessimistic(
    tree: Tree, /, *, confidence: float = 0.25, raise_on: Dataset | None = None
) -> Tree:
    """C4.5's pruning; given the training data as `raise_on`, it also raises subtrees.

    Raising recounts the nodes, which can undo `monotone=`.

    >>> pc.prune_pessimistic(tree, confidence=0.001).n_leaves
    3
    """
    if not 0 < confidence <= 0.5:
        raise ValueError(f"confidence must be above 0 and at most 0.5; got {confidence!r}")
    if not tree.schema.classes:
        raise ValueError("prune_pessimistic counts wrong classes; use prune for regression")
    one_row = tree.objective.mean_weight
    if raise_on is not None:
        require_rows(raise_on)
        one_row = raise_on.mean_weight

    def estimate(table: NodeStatistics) -> Array:
        is_right = table.columns == tree.family.outcomes(table)[table.nodes]
        errors = table.weight - table.total(table.values * is_right)
        return estimated_errors(table.weight / one_row, errors / one_row, confidence)

    if raise_on is not None:
        return prune_and_raise(tree, raise_on, estimate, SIMPLER_WITHIN)
    slack = np.full(len(tree.flat), SIMPLER_WITHIN)
    return collapse_where_cheaper(tree, estimate(tree.flat.statistics), slack)


def estimated_errors(weight: Array, errors: Array, confidence: float) -> Array:
    """The most errors that leaves with these weights and training errors plausibly make."""
    n, z = np.maximum(weight, 1e-100), NormalDist().inv_cdf(1 - confidence)
    whole = np.maximum(errors, 1.0)
    rate = np.minimum((whole + 0.5) / n, 1.0)
    reach = z * np.sqrt(rate * (1 - rate) * n + z * z / 4)
    wilson = (rate * n + z * z / 2 + reach) / (1 + z * z / n)
    added = np.where(whole + 0.5 >= n, np.maximum(n - whole, 0), wilson - whole)
    added_to_none = weight * (1 - confidence ** (1 / n))
    estimates: Array = errors + added_to_none + np.minimum(errors, 1.0) * (added - added_to_none)
    return estimates
