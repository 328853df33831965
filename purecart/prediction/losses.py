"""What each node would lose, as a leaf, on the rows that reach it."""

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset, require_rows
from purecart.prediction.predict import node_outcomes
from purecart.prediction.routing import cells_for, leaves_of
from purecart.tree.tree import Tree


def node_losses(tree: Tree, data: Dataset, unit: float = 1.0) -> tuple[Array, Array]:
    """For each node, the weighted sums of its rows' losses and of their squares, in `unit`s."""
    require_rows(data)
    nodes = leaves_of(tree, cells_for(tree, data))
    layout, objective, outcomes = tree.layout, tree.objective, node_outcomes(tree)
    truth, weights = data.targets_for(tree.schema), data.weights
    factors = objective.prior_factors()
    sums, squares = np.zeros((2, len(layout)))
    while len(nodes):
        if tree.schema.classes:
            losses = objective.losses(truth, outcomes.take(nodes))
            if not isinstance(factors, float):
                losses *= np.append(factors, 1.0).take(truth)
        else:
            losses = np.square(truth - outcomes.take(nodes)) / unit
        np.add.at(sums, nodes, weights * losses)
        with np.errstate(over="ignore"):
            np.add.at(squares, nodes, weights * losses * losses)
        going = nodes.nonzero()[0]
        nodes, truth, weights = (
            layout.parent.take(nodes.take(going)),
            truth.take(going),
            weights.take(going),
        )
    return sums, squares


def loss_unit(tree: Tree, data: Dataset) -> float:
    """A power of two that keeps the squares of huge squared errors finite."""
    require_rows(data)
    largest = max(np.abs(node_outcomes(tree)).max(), np.abs(data.targets).max())
    return 2.0**400 if largest > 1e50 else 1.0
