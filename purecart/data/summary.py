"""Rows gathered at nodes, and the statistics that they give."""

from typing import NamedTuple

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset
from purecart.tree.criteria import ratio


class Visits(NamedTuple):
    """Which row is at which node, with what weight (None for all ones).

    C4.5 sends parts of a row several ways, so a row may appear more than once.
    """

    rows: Array
    nodes: Array
    weights: Array | None

    @classmethod
    def at_root(cls, data: Dataset) -> "Visits":
        weights = data.given_weights
        rows = np.arange(len(data)) if weights is None else weights.nonzero()[0]
        return cls(rows, np.zeros(len(rows), np.intp), None if weights is None else weights[rows])

    def take(self, which: Array) -> "Visits":
        weights = None if self.weights is None else self.weights.take(which)
        return Visits(self.rows.take(which), self.nodes.take(which), weights)

    def at(self, nodes: Array) -> "Visits":
        return Visits(self.rows, nodes, self.weights)


class Summary(NamedTuple):
    """For each node: its weight, its class counts (or mean and SSE), and if its targets differ."""

    weight: Array
    table: Array
    mixed: Array

    def take(self, nodes: Array | slice) -> "Summary":
        return Summary(self.weight[nodes], self.table[nodes], self.mixed[nodes])


def summarise(targets: Array, n_classes: int, visits: Visits, n_nodes: int) -> Summary:
    rows, nodes, weights = visits
    y = targets.take(rows)
    if n_classes:
        counts = np.bincount(nodes * n_classes + y, weights, n_nodes * n_classes)
        counts = counts.reshape(n_nodes, n_classes).astype(float, copy=False)
        by_class = counts.T.copy()  # reducing along a short last axis is slow
        return Summary(by_class.sum(axis=0), counts, (by_class > 0).sum(axis=0) > 1)

    def total(values: Array) -> Array:
        return np.bincount(nodes, values if weights is None else values * weights, n_nodes)

    weight = np.bincount(nodes, weights, n_nodes).astype(float, copy=False)
    example = np.zeros(n_nodes)
    example[nodes] = y
    mixed = np.bincount(nodes, y != example.take(nodes), n_nodes) > 0
    # A second pass over the residuals keeps the digits that a large offset would take.
    rough = np.where(mixed, ratio(total(y), weight), example)
    y -= rough.take(nodes)
    correction = ratio(total(y), weight)
    y -= correction.take(nodes)
    return Summary(weight, np.column_stack([rough + correction, total(y * y)]), mixed)
