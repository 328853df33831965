"""The same tests, with statistics from other data."""

import numpy as np
from attrs import evolve

from purecart.arrays import Array
from purecart.data.census import Census
from purecart.data.dataset import Dataset, require_rows
from purecart.data.summary import Visits, summarise
from purecart.prediction.routing import cells_for, flow
from purecart.stage import staged
from purecart.tree.bulk import collector_paused
from purecart.tree.nodes import Leaf, Node, assemble
from purecart.tree.schema import some
from purecart.tree.stats import Stats
from purecart.tree.tests import Multiway, Test
from purecart.tree.tree import Tree


@staged
def refit(tree: Tree, /, *, on: Dataset) -> Tree:
    """The tree with the statistics and values that this data gives its nodes.

    >>> pc.refit(tree, on=loan.take(range(5))).root.stats
    ClassStats(weight=5.0, counts=(2.0, 3.0))
    """
    require_rows(on)
    objective = tree.objective
    if objective.class_totals:
        totals = np.bincount(training_targets(tree, on), on.weights, len(tree.schema.classes))
        objective = evolve(objective, class_totals=tuple(totals.tolist()))
    return recount(
        Tree(tree.root, tree.schema, objective) if objective != tree.objective else tree,
        on,
        Visits.at_root(on),
    )


@collector_paused()
def recount(tree: Tree, data: Dataset, visits: Visits) -> Tree:
    """The tree with the statistics of these visits to its root, sharing what they leave as is."""
    schema, objective, layout = tree.schema, tree.objective, tree.layout
    targets, census = training_targets(tree, data), Census(schema, objective)
    for level, here in flow(tree, cells_for(tree, data), visits, fractional=objective.fractional):
        census.add(summarise(targets, len(schema.classes), here, len(level)))
    values, stats = census.result(layout.arity, otherwise=tree.root.value)
    labels = list(
        zip(
            map(_test_under, layout.nodes, stats), layout.arity.tolist(), values, stats, strict=True
        )
    )
    return tree.with_root(assemble(reversed(labels), reusing=layout.nodes[::-1]))


def _test_under(node: Node, stats: Stats) -> Test | None:
    """The node's test, without a gain that was measured on other rows."""
    if isinstance(node, Leaf):
        return None
    if isinstance(node.test, Multiway) or node.test.known_gain is None or stats == node.stats:
        return node.test
    return evolve(node.test, known_gain=None)


def training_targets(tree: Tree, data: Dataset) -> Array:
    """The data's targets in the tree's codes; a class that the tree lacks has nowhere to count."""
    targets = data.targets_for(tree.schema)
    if not tree.schema.classes:
        return targets
    if len(unknown := data.y[(targets < 0) & (data.weights > 0)]):
        raise ValueError(
            f"the data has the class {unknown[0]!r}, "
            f"but the tree has only {some(tree.schema.classes)}"
        )
    return np.maximum(targets, 0)
