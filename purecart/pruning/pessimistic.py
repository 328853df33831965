"""C4.5's pruning, which trusts training errors only up to a confidence bound."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import numpy as np

from purecart.arrays import TIE, Array, ranges
from purecart.data.dataset import Dataset, require_rows
from purecart.data.summary import Visits, summarise
from purecart.editing.refit import refit, training_targets
from purecart.prediction.predict import node_outcomes
from purecart.prediction.routing import cells_for, step_down, switchboard
from purecart.pruning.bottom_up import collapse_where_cheaper
from purecart.stage import staged
from purecart.tree.nodes import Branch, Node, as_leaf, refold
from purecart.tree.tree import Tree

SIMPLER_WITHIN = 0.1 + 1e-6
"""A simpler tree wins unless it is estimated to make this many more errors."""


@staged
def prune_pessimistic(
    tree: Tree, /, *, confidence: float = 0.25, raise_on: Dataset | None = None
) -> Tree:
    """C4.5's pruning; given the training data as `raise_on`, it also raises subtrees.

    >>> pc.prune_pessimistic(tree, confidence=0.001).n_leaves
    3
    """
    if not 0 < confidence <= 0.5:
        raise ValueError(f"confidence must be above 0 and at most 0.5; got {confidence!r}")
    if not tree.schema.classes:
        raise ValueError("prune_pessimistic counts wrong classes; use prune for regression")
    if raise_on is not None:
        return _Raising(tree, raise_on, confidence).result()
    layout, codes = tree.layout, node_outcomes(tree).tolist()
    stats: list[Any] = [node.stats for node in layout.nodes]
    right = np.array([each.counts[code] for each, code in zip(stats, codes, strict=True)])
    estimates = estimated_errors(layout.weight, layout.weight - right, confidence)
    return collapse_where_cheaper(tree, estimates, np.full(len(layout), SIMPLER_WITHIN))


def estimated_errors(weight: Array, errors: Array, confidence: float) -> Array:
    """The most errors that leaves with these weights and training errors plausibly make."""
    n, z = np.maximum(weight, 1e-100), NormalDist().inv_cdf(1 - confidence)
    whole = np.maximum(errors, 1.0)
    rate = np.minimum((whole + 0.5) / n, 1.0)
    wilson = (rate * n + z * z / 2 + z * np.sqrt(rate * (1 - rate) * n + z * z / 4)) / (
        1 + z * z / n
    )
    added = np.where(whole + 0.5 >= n, np.maximum(n - whole, 0), wilson - whole)
    added_to_none = weight * (1 - confidence ** (1 / n))
    estimates: Array = errors + added_to_none + np.minimum(errors, 1.0) * (added - added_to_none)
    return estimates


class _Raising:
    """Prunes a level at a time. Node i now holds the test and children of node `holds[i]`."""

    def __init__(self, tree: Tree, data: Dataset, confidence: float) -> None:
        require_rows(data)
        self.tree, self.data, self.confidence = tree, data, confidence
        self.cells, self.board = cells_for(tree, data), switchboard(tree)
        self.targets = training_targets(tree, data)
        self.holds, self.arity = np.arange(len(tree.layout)), tree.layout.arity.copy()
        self.estimate, self.weight = np.zeros((2, len(tree.layout)))

    def result(self) -> Tree:
        # Generators stand in for recursion: each yields the forests to prune before it goes on.
        pending = [self._prune(np.zeros(1, np.intp), Visits.at_root(self.data))]
        while pending:
            if (forest := next(pending[-1], None)) is None:
                pending.pop()
            else:
                pending.append(self._prune(*forest))
        layout, holds, arity = self.tree.layout, self.holds.tolist(), self.arity.tolist()

        def build(index: int, below: list[Node]) -> Node:
            node: Any = layout.nodes[holds[index]]
            if not below:
                return as_leaf(node)
            return Branch(node.test, tuple(below), node.value, node.stats)

        first = layout.first[self.holds].tolist()
        root = refold(0, lambda i: range(first[i], first[i] + arity[i]), build)
        return refit(self.tree.with_root(root), on=self.data)

    def _prune(self, roots: Array, visits: Visits) -> Iterator[tuple[Array, Visits]]:
        levels = list(self._levels(roots, visits))
        for nodes, here in reversed(levels):
            self.weight[nodes], alone = self._as_leaves(here, len(nodes))
            self.estimate[nodes], arity = alone, self.arity[nodes]
            if not arity.any():
                continue
            children, parent = self._children(nodes), np.arange(len(nodes)).repeat(arity)
            as_tree = np.bincount(parent, self.estimate[children], len(nodes))
            top, heaviest = np.zeros(len(nodes)), nodes.copy()
            np.maximum.at(top, parent, self.weight[children])
            is_top = (self.weight[children] >= top[parent] * (1 - TIE)).nonzero()[0]
            heaviest[arity > 0] = 0
            np.maximum.at(heaviest, parent[is_top], children[is_top])

            # A leaf that is raised is the branch as a leaf, so only true subtrees are tried.
            as_raised, tried = (
                alone.copy(),
                ((arity > 0) & (self.arity[heaviest] > 0)).nonzero()[0],
            )
            as_raised[tried] = self._as_trees(heaviest[tried], _only(here, tried, len(nodes)))
            is_leaf = (arity == 0) | (alone <= np.minimum(as_tree, as_raised) + SIMPLER_WITHIN)
            self.arity[nodes[is_leaf]] = 0
            self.estimate[nodes] = np.where(is_leaf, alone, as_tree)
            if len(raised := (~is_leaf & (as_raised <= as_tree + SIMPLER_WITHIN)).nonzero()[0]):
                self.holds[nodes[raised]] = self.holds[heaviest[raised]]
                self.arity[nodes[raised]] = self.arity[heaviest[raised]]
                yield nodes[raised], _only(here, raised, len(nodes))

    def _as_trees(self, roots: Array, visits: Visits) -> Array:
        """Each subtree's estimated errors, were it fed these rows."""
        totals, owner = np.zeros(len(roots)), np.arange(len(roots))
        for nodes, here in self._levels(roots, visits):
            arity = self.arity[nodes]
            if not arity.all():
                totals += np.bincount(
                    owner, self._as_leaves(here, len(nodes))[1] * (arity == 0), len(roots)
                )
            owner = owner.repeat(arity)
        return totals

    def _as_leaves(self, visits: Visits, count: int) -> tuple[Array, Array]:
        weight, counts, _ = summarise(self.targets, len(self.tree.schema.classes), visits, count)
        right = counts[np.arange(count), self.tree.objective.decide(counts)]
        return weight, estimated_errors(weight, weight - right, self.confidence)

    def _levels(self, nodes: Array, visits: Visits) -> Iterator[tuple[Array, Visits]]:
        fractional = self.tree.objective.fractional
        while len(nodes):
            yield nodes, visits
            tests, arity = self.holds[nodes], self.arity[nodes]
            visits = step_down(self.board, self.cells, visits, tests, arity, fractional=fractional)
            nodes = self._children(nodes)

    def _children(self, nodes: Array) -> Array:
        return ranges(self.tree.layout.first[self.holds[nodes]], self.arity[nodes])


def _only(visits: Visits, kept: Array, count: int) -> Visits:
    """The visits to some of `count` nodes, with those numbered afresh."""
    place = np.full(count, -1)
    place[kept] = np.arange(len(kept))
    visits = visits.at(place.take(visits.nodes))
    return visits.take((visits.nodes >= 0).nonzero()[0])
