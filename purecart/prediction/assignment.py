"""Sending rows down a tree one depth at a time, whole or in parts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from purecart.arrays import Array, ranges, ratio, starts_of
from purecart.data.dataset import Dataset
from purecart.engine.routing import answers
from purecart.engine.statistics import samples_of, statistics
from purecart.families import Family
from purecart.families.statistics import NodeStatistics
from purecart.prediction.routing import read_matrix
from purecart.tree.nodes import Address
from purecart.tree.split_table import UNKNOWN, SplitTable, split_table
from purecart.tree.tests import Test, arity, with_surrogates
from purecart.tree.tree import Tree


class Assignment(NamedTuple):
    """Which row is at which node of a frontier, with what weight.

    C4.5 sends parts of a row several ways, so a row may appear more than once.
    """

    rows: Array
    nodes: Array
    weights: Array

    @classmethod
    def at_root(cls, weights: Array) -> "Assignment":
        rows = weights.nonzero()[0]
        return cls(rows, np.zeros(len(rows), np.intp), weights[rows])

    def take(self, which: Array) -> "Assignment":
        return Assignment(self.rows.take(which), self.nodes.take(which), self.weights.take(which))

    def only(self, kept: Array, n_nodes: int) -> "Assignment":
        """The rows at some of the nodes, with those numbered afresh."""
        place = np.full(n_nodes, -1)
        place[kept] = np.arange(len(kept))
        moved = self._replace(nodes=place.take(self.nodes))
        return moved.take((moved.nodes >= 0).nonzero()[0])

    def statistics(self, truth: Array, family: Family, n_nodes: int) -> NodeStatistics:
        return statistics(samples_of(self.rows, truth, self.weights), self.nodes, n_nodes, family)


class Router(NamedTuple):
    """Splits and the rows' values. If `fractional`, a row with no answer goes to every child."""

    table: SplitTable
    matrix: Array
    fractional: bool

    def step_down(
        self, here: Assignment, splits: Array, arity: Array, shares: Array | None = None
    ) -> Assignment:
        """From nodes with these splits and arities to their children, numbered end to end.

        The children's shares of a row default to their shares of the weight that has an answer.
        """
        here = here.take(arity.take(here.nodes).nonzero()[0])
        asked, first = splits.take(here.nodes), starts_of(arity).take(here.nodes)
        said = answers(self.table, self.matrix, asked, here.rows)
        is_unknown = said == UNKNOWN
        if not (self.fractional and is_unknown.any()):
            said[is_unknown] = self.table.splits["missing"][asked[is_unknown]]
            return here._replace(nodes=first + said)
        if shares is None:
            known = np.bincount((first + said)[~is_unknown], here.weights[~is_unknown], arity.sum())
            shares = shares_of(known, arity)
        return _shared_out(here, first + said, is_unknown, arity, shares)

    def flow(
        self, arity: Array, here: Assignment, shares: Array | None = None
    ) -> Iterator[tuple[range, Assignment]]:
        """Each depth's node numbers, with the rows at them counted from the first."""
        frontier = range(1)
        while frontier:
            yield frontier, here
            nodes = np.arange(frontier.start, frontier.stop)
            frontier = range(frontier.stop, frontier.stop + arity[nodes].sum())
            given = None if shares is None else shares[frontier.start : frontier.stop]
            here = self.step_down(here, nodes, arity[nodes], given)


def shares_of(weights: Array, arity: Array) -> Array:
    """Each child's part of its siblings' weight, or equal parts where they have none."""
    parent = np.arange(len(arity)).repeat(arity)
    totals = np.bincount(parent, weights, len(arity)).take(parent)
    return np.where(totals > 0, ratio(weights, totals), 1 / arity.take(parent))


def _shared_out(
    here: Assignment, children: Array, is_unknown: Array, arity: Array, shares: Array
) -> Assignment:
    open_children = shares.nonzero()[0]
    open_first = open_children.searchsorted(starts_of(arity))
    n_open = np.diff(open_first, append=len(open_children))
    copies = np.where(is_unknown, n_open.take(here.nodes), 1)
    rows, children, weights = (each.repeat(copies) for each in (here.rows, children, here.weights))
    parts = is_unknown.repeat(copies)
    children[parts] = open_children[ranges(open_first[here.nodes[is_unknown]], copies[is_unknown])]
    weights[parts] *= shares.take(children[parts])
    return Assignment(rows, children, weights)


def reaching(
    tree: Tree, address: Address, data: Dataset, here: Assignment, *, fractional: bool
) -> Assignment:
    """Those of the rows at the root that reach an address, reading only the tests on the way."""
    branches: list[Any] = tree.lineage(address)[:-1]
    if not branches:
        return here
    tests = [branch.test for branch in branches]
    needed = {each.feature for test in tests for each, _ in with_surrogates(test)}
    matrix = read_matrix(tree.schema, data, lambda: needed)
    router = Router(split_table(tests, tree.schema), matrix, fractional)
    for depth, (test, position) in enumerate(zip(tests, address, strict=True)):
        below = router.step_down(here, np.array([depth]), np.array([arity(test)]))
        here = below.only(np.array([position]), arity(test))
    return here


def children_of(test: Test, data: Dataset) -> Assignment:
    """The child that each row present goes to."""
    router = Router(split_table([test], data.schema), data.matrix, fractional=False)
    root = Assignment.at_root(data.total_weights)
    return router.step_down(root, np.array([0]), np.array([arity(test)]))


def stump_statistics(test: Test, data: Dataset, family: Family) -> NodeStatistics:
    """Those of all the rows, and then of each of the test's children."""
    truth = family.truth(data.observed(data.schema))
    parts = (Assignment.at_root(data.total_weights), 1), (children_of(test, data), arity(test))
    return NodeStatistics.joined([a.statistics(truth, family, n) for a, n in parts])
