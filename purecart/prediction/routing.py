"""Sending rows down a tree, whole or in parts."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from purecart.arrays import Array, ranges, starts_of
from purecart.data.dataset import Dataset
from purecart.data.summary import Visits
from purecart.data.tables import matrix_for, named_columns
from purecart.prediction.switchboard import UNKNOWN, Cells, Switchboard, wire
from purecart.stage import require_type
from purecart.tree.criteria import ratio
from purecart.tree.layout import Layout
from purecart.tree.nodes import Address, Branch
from purecart.tree.schema import Schema
from purecart.tree.tests import arity as arity_of
from purecart.tree.tests import deciders
from purecart.tree.tree import Tree
from purecart.workers import Workers

ROWS_IN_BLOCK = 2**15
STEPS_BETWEEN_SWEEPS = 4


def cells_for(tree: Tree, X: Any) -> Cells:
    """Any table, in the tree's columns and codes."""
    require_type(tree, Tree)
    return read_cells(tree.schema, X, tree.layout.features)


def read_cells(schema: Schema, X: Any, needed: Collection[str]) -> Cells:
    if isinstance(X, Dataset):
        if X.schema.features == schema.features:
            return Cells(X.matrix)
        return Cells(matrix_for(schema, X.columns(), needed))
    is_ready = type(X) is np.ndarray and X.dtype.kind == "f" and X.shape[1:] == (len(schema.names),)
    if is_ready and all(feature.kind == "number" for feature in schema.features):
        return Cells(X.T)
    return Cells(matrix_for(schema, named_columns(X, usual=schema.names), needed))


def switchboard(tree: Tree) -> Switchboard:
    """The tree's tests, by node number."""

    def wired() -> Switchboard:
        tests = [node.test if isinstance(node, Branch) else None for node in tree.layout.nodes]
        if [arity_of(test) if test else 0 for test in tests] != tree.layout.arity.tolist():
            raise ValueError("a branch must have one child for each answer of its test")
        return wire(tests, tree.schema)

    return tree.layout.cached(Switchboard, wired)


def leaves_of(tree: Tree, cells: Cells, threads: int | None = None) -> Array:
    """The number of the one leaf that each row reaches."""
    layout, board = tree.layout, switchboard(tree)
    is_branch, first = layout.cached(leaves_of, lambda: _onward(layout))
    leaves, depth = np.empty(cells.n_rows, np.intp), tree.depth
    step, by_offset = cells.row_step, cells.by_offset()

    def descend(start: int) -> None:
        rows = np.arange(start, min(start + ROWS_IN_BLOCK, cells.n_rows))
        offsets, nodes = rows * step, np.zeros(len(rows), np.intp)
        while len(rows):
            for _ in range(min(STEPS_BETWEEN_SWEEPS, depth)):
                answers = board.settle(board.answers(by_offset, nodes, offsets), nodes)
                nodes = first.take(nodes)
                nodes += answers
            going = is_branch.take(nodes).nonzero()[0]
            if len(going) < len(rows):
                leaves[rows] = nodes
                rows, nodes = rows.take(going), nodes.take(going)
                offsets = rows * step

    with Workers(threads) as workers:
        workers.map(descend, range(0, cells.n_rows, ROWS_IN_BLOCK), cells.n_rows * depth)
    return leaves


def _onward(layout: Layout) -> tuple[Array, Array]:
    """A leaf leads to itself, so that finished rows need only be swept out now and then."""
    is_branch = layout.arity > 0
    return is_branch, np.where(is_branch, layout.first, np.arange(len(layout)))


def known_weights(visits: Visits, answers: Array, arity: Array) -> Array:
    """The weight that answers send to each child, with the nodes' children end to end."""
    children = (starts_of(arity) + 1).take(visits.nodes)
    children += answers
    if answers.min(initial=0) == UNKNOWN:
        children *= answers != UNKNOWN
    return np.bincount(children, visits.weights, arity.sum() + 1)[1:].astype(float, copy=False)


def shares_of(weights: Array, arity: Array) -> Array:
    """Each child's part of its siblings' weight, or equal parts where they have none."""
    parent = np.arange(len(arity)).repeat(arity)
    totals = np.bincount(parent, weights, len(arity)).take(parent)
    return np.where(totals > 0, ratio(weights, totals), 1 / arity.take(parent))


def spread(visits: Visits, answers: Array, arity: Array, shares: Array | None = None) -> Visits:
    """The visits one level down, where an unknown answer goes to every child in proportion.

    The nodes' children are numbered end to end. The shares default to those of the known weight.
    """
    first, unknown = starts_of(arity), answers == UNKNOWN
    if not unknown.any():
        return visits.at(first.take(visits.nodes) + answers)
    if shares is None:
        shares = shares_of(known_weights(visits, answers, arity), arity)
    open_children = shares.nonzero()[0]
    open_first = open_children.searchsorted(first)
    n_open = np.diff(open_first, append=len(open_children))
    copies = np.where(unknown, n_open.take(visits.nodes), 1)
    source = np.arange(len(copies)).repeat(copies)
    rows, nodes, weights = visits.take(source)
    children = first.take(nodes) + answers.take(source)
    parts = unknown.take(source).nonzero()[0]
    children[parts] = open_children[ranges(open_first[visits.nodes[unknown]], copies[unknown])]
    weights = np.ones(len(rows)) if weights is None else weights
    weights[parts] *= shares.take(children[parts])
    return Visits(rows, children, weights)


def step_down(
    board: Switchboard,
    cells: Cells,
    visits: Visits,
    tests: Array,
    arity: Array,
    *,
    fractional: bool,
    shares: Array | None = None,
) -> Visits:
    """The visits to the children of nodes that have these tests and arities; leaves keep theirs."""
    visits = visits.take(arity.take(visits.nodes).nonzero()[0])
    asked = tests.take(visits.nodes)
    answers = board.answers(cells, asked, visits.rows)
    return spread(visits, answers if fractional else board.settle(answers, asked), arity, shares)


def flow(
    tree: Tree, cells: Cells, visits: Visits, *, fractional: bool, shares: Array | None = None
) -> Iterator[tuple[range, Visits]]:
    """Each level's node numbers, with the visits to them counted from the level's first."""
    layout, board = tree.layout, switchboard(tree)
    level = range(1)
    while level:
        yield level, visits
        arity = layout.arity[level.start : level.stop]
        below = range(level.stop, level.stop + arity.sum())
        tests = np.arange(level.start, level.stop)
        given = None if shares is None else shares[below.start : below.stop]
        visits = step_down(board, cells, visits, tests, arity, fractional=fractional, shares=given)
        level = below


def visits_at(
    tree: Tree, address: Address, data: Dataset, visits: Visits, *, fractional: bool
) -> Visits:
    """Those of the visits to the root that reach an address, reading only the tests on the way."""
    branches: list[Any] = tree.lineage(address)[:-1]
    if not branches:
        return visits
    tests = [branch.test for branch in branches]
    needed = {decider.feature for test in tests for decider, _ in deciders(test)}
    cells, board = read_cells(tree.schema, data, needed), wire(tests, tree.schema)
    for depth, (branch, position) in enumerate(zip(branches, address, strict=True)):
        test, arity = np.array([depth]), np.array([len(branch.children)])
        visits = step_down(board, cells, visits, test, arity, fractional=fractional)
        visits = visits.take((visits.nodes == position).nonzero()[0])
        visits = visits.at(visits.nodes - position)
    return visits
