"""What each node would lose, as a leaf, on the rows that reach it."""

from collections.abc import Sequence

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset, require_rows
from purecart.engine.routing import paths
from purecart.prediction.forecasts import forecasts_of
from purecart.prediction.routing import leaves_of, matrix_of
from purecart.tree.tree import Tree

VISITS_AT_ONCE = 2**20


def node_losses(
    tree: Tree, data: Dataset, metrics: Sequence[str], unit: float = 1.0, roots: Array | int = 0
) -> Array:
    """For each metric, two rows by node: the weighted sums of losses in `unit`s, and of squares."""
    require_rows(data)
    flat, leaves = tree.flat, leaves_of(tree, matrix_of(tree, data), roots=roots)
    truth = tree.family.truth(data.observed(tree.schema))
    totals = np.zeros((len(metrics), 2, len(flat)))
    step, forecasts = VISITS_AT_ONCE // (tree.depth + 1) + 1, forecasts_of(flat)
    for start in range(0, len(data), step):
        rows, nodes = paths(flat.parent, flat.depth, leaves, range(len(data))[start : start + step])
        targets, weights = truth[rows], data.total_weights[rows]
        for metric, (sums, squares) in zip(metrics, totals, strict=True):
            losses = flat.family.losses(metric, targets, forecasts, nodes) / unit
            sums += np.bincount(nodes, weighted := weights * losses, len(flat))
            with np.errstate(over="ignore"):
                squares += np.bincount(nodes, weighted * losses, len(flat))
    return totals.reshape(-1, len(flat))


def loss_unit(tree: Tree, data: Dataset) -> float:
    """A power of two that keeps the squares of huge squared errors finite."""
    require_rows(data)
    largest = max(np.abs(tree.flat.outcomes).max(), np.abs(data.targets).max())
    return 2.0**400 if largest > 1e50 else 1.0
