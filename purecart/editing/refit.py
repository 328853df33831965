"""The same tests, with statistics from other data."""

from typing import Any

import numpy as np
from attrs import evolve

from purecart.arrays import Array
from purecart.data.dataset import Dataset, require_rows
from purecart.families import Stats
from purecart.families.statistics import NodeStatistics
from purecart.prediction.assignment import Assignment, Router
from purecart.prediction.routing import matrix_of
from purecart.stage import staged
from purecart.tree.nodes import Label, Leaf, Node, assemble
from purecart.tree.schema import some
from purecart.tree.tests import Multiway, Test
from purecart.tree.tree import Tree


@staged
def refit(tree: Tree, /, *, on: Dataset) -> Tree:
    """The tree with the statistics that this data gives its nodes, and the forecasts that follow.

    Those are not bounded, so this can undo `monotone=`.

    >>> pc.refit(tree, on=loan.take(range(5))).root.stats
    ClassStats(weight=5.0, counts=(2.0, 3.0))
    """
    require_rows(on)
    return recount(with_totals_of(tree, on), on, Assignment.at_root(on.total_weights))


def with_totals_of(tree: Tree, data: Dataset) -> Tree:
    """The tree with all that its objective takes from the rows, such as class totals."""
    objective = evolve(tree.objective, mean_weight=data.mean_weight)
    if objective.class_totals:
        targets, n_classes = training_targets(tree, data), len(tree.schema.classes)
        objective = evolve(
            objective, class_totals=np.bincount(targets, data.total_weights, n_classes)
        )
    observed = (rows.observed(tree.schema) for rows in (data, data.whole or data))
    objective = evolve(tree.family, objective=objective).fitted_to(*observed).objective
    return tree if objective == tree.objective else evolve(tree, objective=objective)


def recount(tree: Tree, data: Dataset, start: Assignment, *, keep_forecasts: bool = False) -> Tree:
    """The tree with the statistics of these rows, sharing what they leave as it is.

    With `keep_forecasts`, a node whose statistics stay keeps its forecast too.
    """
    flat, truth = tree.flat, training_targets(tree, data)
    router = Router(flat.table, matrix_of(tree, data), tree.objective.fractional)
    table = NodeStatistics.joined(
        [
            here.statistics(truth, flat.family, len(frontier))
            for frontier, here in router.flow(flat.arity, start)
        ]
    )
    # A node that no row reached predicts as its parent, and an unreached root as it did.
    outcomes = np.where(table.weight > 0, flat.family.outcomes(table), flat.outcomes[0])
    values = flat.family.decode(outcomes[flat.nearest(table.weight > 0)]).tolist()

    def label(node: Node, arity: int, value: Any, stats: Stats) -> Label:
        if keep_forecasts and (stats.weight or node.proba) and stats == node.stats:
            return _test_under(node, stats), arity, node.value, stats, node.proba
        stats = stats if stats.weight else stats.unreached(value)
        return _test_under(node, stats), arity, value, stats, None

    labels = map(label, flat.nodes, flat.arity.tolist(), values, flat.family.stats(table))
    return tree.with_root(assemble(labels, reusing=flat.nodes))


def _test_under(node: Node, stats: Stats) -> Test | None:
    """The node's test, without a gain that was measured on other rows."""
    if isinstance(node, Leaf):
        return None
    if isinstance(node.test, Multiway) or node.test.known_gain is None or stats == node.stats:
        return node.test
    return evolve(node.test, known_gain=None)


def training_targets(tree: Tree, data: Dataset) -> Array:
    """The data's targets in the tree's codes; a class that the tree lacks has nowhere to count."""
    targets = tree.family.truth(data.observed(tree.schema))
    if not tree.schema.classes:
        return targets
    if len(unknown := data.y[(targets < 0) & (data.total_weights > 0)]):
        raise ValueError(
            f"the data has the class {unknown[0]!r}, "
            f"but the tree has only {some(tree.schema.classes)}"
        )
    return np.maximum(targets, 0)
