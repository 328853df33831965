"""What each node would lose, as a leaf, on the rows that reach it."""

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset, require_rows
from purecart.engine.routing import paths
from purecart.prediction.routing import leaves_of, matrix_of
from purecart.tree.tree import Tree

VISITS_AT_ONCE = 2**20


def node_losses(tree: Tree, data: Dataset, unit: float = 1.0) -> Array:
    """Two rows: each node's weighted sum of its rows' losses, and of their squares, in `unit`s."""
    require_rows(data)
    flat, leaves = tree.flat, leaves_of(tree, matrix_of(tree, data))
    truth, totals = data.targets_for(tree.schema), np.zeros((2, len(flat)))
    step = VISITS_AT_ONCE // (tree.depth + 1) + 1
    for start in range(0, len(data), step):
        rows, nodes = paths(flat.parent, flat.depth, leaves, range(len(data))[start : start + step])
        losses = flat.family.losses(truth[rows], flat.outcomes[nodes]) / unit
        weighted = data.total_weights[rows] * losses
        totals[0] += np.bincount(nodes, weighted, len(flat))
        with np.errstate(over="ignore"):
            totals[1] += np.bincount(nodes, weighted * losses, len(flat))
    return totals


def loss_unit(tree: Tree, data: Dataset) -> float:
    """A power of two that keeps the squares of huge squared errors finite."""
    require_rows(data)
    largest = max(np.abs(tree.flat.outcomes).max(), np.abs(data.targets).max())
    return 2.0**400 if largest > 1e50 else 1.0
