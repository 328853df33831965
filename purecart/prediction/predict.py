"""What a tree says about the rows of a table."""

from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset, label_array, require_rows
from purecart.data.summary import Visits
from purecart.prediction.routing import cells_for, flow, leaves_of, shares_of
from purecart.prediction.switchboard import Cells
from purecart.stage import staged
from purecart.tree.criteria import ratio
from purecart.tree.nodes import Address
from purecart.tree.tree import Tree


def predict(tree: Tree, X: Any, /, *, blend: bool = False, threads: int | None = None) -> Array:
    """The class or number for each row; `blend` mixes the branches where a value is missing.

    >>> pc.predict(tree, {"有房子": ["否", "是"], "有工作": ["否", None]}).tolist()
    ['拒绝', '同意']
    """
    outcomes = _outcomes(tree, cells_for(tree, X), blend, threads)
    return label_array(tree.schema.classes).take(outcomes) if tree.schema.classes else outcomes


def predict_proba(
    tree: Tree, X: Any, /, *, blend: bool = False, threads: int | None = None
) -> Array:
    """Each row's class probabilities, in the order of `schema.classes`.

    >>> pc.predict_proba(tree, [{"有房子": None, "有工作": "否"}], blend=True).tolist()
    [[0.4, 0.6]]
    """
    cells = cells_for(tree, X)
    if not tree.schema.classes:
        raise ValueError("a regression tree has no class probabilities; use predict")
    return _blended(tree, cells) if blend else probabilities(tree, leaves_of(tree, cells, threads))


def route(tree: Tree, X: Any, /, *, threads: int | None = None) -> list[Address]:
    """The address of the leaf that each row reaches.

    >>> pc.route(tree, loan)[:4]
    [(0, 0), (0, 0), (0, 1), (1,)]
    """
    leaves = leaves_of(tree, cells_for(tree, X), threads).tolist()
    addresses = {leaf: tree.layout.address(leaf) for leaf in set(leaves)}
    return list(map(addresses.__getitem__, leaves))


@staged
def score(tree: Tree, /, *, on: Dataset, blend: bool = False) -> float:
    """Weighted accuracy, or R² for regression.

    >>> pc.score(tree, on=loan)
    1.0
    """
    require_rows(on)
    predicted = _outcomes(tree, cells_for(tree, on), blend, None)
    truth, weights = on.targets_for(tree.schema), on.weights
    if tree.schema.classes:
        return float(np.average(predicted == truth, weights=weights))
    error = np.average((truth - predicted) ** 2, weights=weights)
    truth = truth - truth[weights.argmax()]
    spread = np.average((truth - np.average(truth, weights=weights)) ** 2, weights=weights)
    return float(1 - error / spread if spread else error == 0)


def node_outcomes(tree: Tree) -> Array:
    """Each node's value: a class's code, or a number."""

    def gather() -> Array:
        values = [node.value for node in tree.layout.nodes]
        codes = {label: code for code, label in enumerate(tree.schema.classes)}
        return np.array([codes[value] for value in values]) if codes else np.array(values, float)

    return tree.layout.cached(node_outcomes, gather)


def probabilities(tree: Tree, nodes: Array) -> Array:
    """Class probabilities under the priors; a node that no row reached has its parent's."""
    layout = tree.layout
    is_wanted = np.bincount(nodes, minlength=len(layout)) > 0
    sources = is_wanted.nonzero()[0]
    while (empty := (layout.weight[sources] == 0) & (sources > 0)).any():
        sources[empty] = layout.parent[sources[empty]]
    stats: list[Any] = [layout.nodes[index].stats for index in sources.tolist()]
    counts = np.array([each.counts for each in stats], float).reshape(-1, len(tree.schema.classes))
    counts *= tree.objective.prior_factors()
    shares = ratio(counts, counts.sum(axis=1, keepdims=True))
    place: Array = is_wanted.cumsum() - 1
    return shares.take(place.take(nodes), axis=0)


def _outcomes(tree: Tree, cells: Cells, blend: bool, threads: int | None) -> Array:
    if not blend:
        return node_outcomes(tree).take(leaves_of(tree, cells, threads))
    mixture = _blended(tree, cells)
    if not tree.schema.classes:
        return mixture[:, 0]
    return tree.objective.decide(ratio(mixture, np.asarray(tree.objective.prior_factors())))


def _blended(tree: Tree, cells: Cells) -> Array:
    """For each row, the mean of its leaves' probabilities or values, weighted by its parts."""
    layout, classes = tree.layout, tree.schema.classes
    shares = np.append(1.0, shares_of(layout.weight[1:], layout.arity))
    mixture = np.zeros((cells.n_rows, len(classes) or 1))
    start = Visits(np.arange(cells.n_rows), np.zeros(cells.n_rows, np.intp), np.ones(cells.n_rows))
    for level, visits in flow(tree, cells, start, fractional=True, shares=shares):
        rows, nodes, parts = visits.take(
            (layout.arity[visits.nodes + level.start] == 0).nonzero()[0]
        )
        if len(rows) and parts is not None:
            leaves = nodes + level.start
            said = probabilities(tree, leaves) if classes else node_outcomes(tree)[leaves, None]
            np.add.at(mixture, rows, said * parts[:, None])
    return mixture
