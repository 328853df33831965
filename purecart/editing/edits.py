"""Everyday edits, each a few lines on the primitives."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from attrs import evolve

from purecart.data.dataset import Dataset, require_rows
from purecart.editing.primitives import following, replace, rewrite, with_children
from purecart.editing.refit import recount
from purecart.editing.widening import joint_schema, root_under
from purecart.families import Family
from purecart.prediction.assignment import Assignment, reaching
from purecart.prediction.forecasts import figures_of, one_class, tolerance_for
from purecart.stage import require_at_least, require_type, staged
from purecart.tree.nodes import Address, Branch, Leaf, Node, as_leaf
from purecart.tree.tests import Test, arity, check_test
from purecart.tree.traversal import refold
from purecart.tree.tree import Tree


@staged
def collapse(tree: Tree, /, *, at: Address) -> Tree:
    """Make the node at this address a leaf.

    >>> pc.collapse(tree, at=(0,)).n_leaves
    2
    """
    return replace(tree, at=at, node=as_leaf(tree[at]))


@staged
def graft(tree: Tree, /, *, at: Address, subtree: Tree) -> Tree:
    """Put another tree of the same features at this address; the schema gains its new levels.

    >>> pc.graft(tree, at=(0,), subtree=pc.id3(pc.rows_at(tree, at=(0,), on=loan)))[(0,)].test
    Multiway(feature='有工作', levels=('否', '是'), missing=0)
    """
    if not isinstance(subtree, Tree):
        raise TypeError(
            f"subtree must be a Tree, not {type(subtree).__name__}; `replace` takes a node"
        )
    schema = joint_schema(tree.schema, subtree.schema)
    host = Tree(root_under(tree, schema.classes), schema, tree.objective)
    guest = Tree(root_under(subtree, schema.classes), schema, subtree.objective)
    is_same_kind = type(subtree.family) is type(tree.family)
    if not (is_same_kind and subtree.objective.baseline == tree.objective.baseline):
        raise ValueError(
            "the subtree's statistics are of another kind, or on another scale of time; "
            "grow it on rows_at(tree, …) with the tree's criterion"
        )
    moved = host.with_root(guest.root)
    if _stakes(guest) != _stakes(host):
        moved = rewrite(moved, fn=lambda node: _revalued(node, guest.family, host.family))
    return replace(host, at=at, node=moved.root)


@staged
def split(tree: Tree, /, *, at: Address, test: Test, on: Dataset) -> Tree:
    """Split the leaf at this address by your own test, counting the rows of `on` that reach it.

    >>> young = pc.Subset("年龄", ["青年"], ["中年", "老年"])
    >>> [leaf.stats.weight for leaf in pc.split(tree, at=(1,), test=young, on=loan)[(1,)].children]
    [1.0, 5.0]
    """
    leaf = tree[at]
    if not isinstance(leaf, Leaf):
        raise ValueError(f"the node at {at} is a branch; collapse it before splitting it anew")
    require_rows(on)
    check_test(test, tree.schema)
    stump = tree.with_root(Branch(test, (leaf,) * arity(test), leaf.value, leaf.stats, leaf.proba))
    rows = reaching(
        tree, at, on, Assignment.at_root(on.total_weights), fractional=tree.objective.fractional
    )
    return replace(tree, at=at, node=recount(stump, on, rows, keep_forecasts=True).root)


@staged
def rows_at(tree: Tree, /, *, at: Address, on: Dataset) -> Dataset:
    """The rows that reach the node at this address.

    >>> len(pc.rows_at(tree, at=(0,), on=loan))
    9
    """
    require_type(on, Dataset)
    everything = Assignment.at_root(np.ones(len(on)))
    rows = on.take(reaching(tree, at, on, everything, fractional=False).rows)
    # A survival tree grown on them then measures time by the same baseline hazard.
    return rows if on.event is None else rows.with_private(whole=on.whole or on)


@staged
def truncate(tree: Tree, /, *, depth: int) -> Tree:
    """Collapse the branches at this depth, so that nothing lies deeper.

    >>> pc.truncate(tree, depth=1).n_leaves
    2
    """
    require_at_least("depth", depth, 0, whole=True)
    return _collapse_from_top(tree, lambda _, at_depth: at_depth >= depth)


@staged
def prune_where(tree: Tree, /, *, predicate: Callable[[Branch], object]) -> Tree:
    """Collapse each topmost branch for which the predicate holds.

    >>> pc.prune_where(tree, predicate=lambda branch: branch.stats.weight < 10).n_leaves
    2
    """
    return _collapse_from_top(tree, lambda branch, _: predicate(branch))


@staged
def merge_leaves(tree: Tree, /, *, of: Any = None, within: float = 0.0) -> Tree:
    """Collapse each branch whose leaves all have one value, which changes no prediction.

    With `of` or `within`, each whose leaves are that close to it in that class's probability, or
    in their number; so no row's changes by more.

    >>> pc.merge_leaves(tree) is tree
    True
    """

    if slack := tolerance_for(of, within):
        flat, figures = tree.flat, figures_of(tree, one_class(tree, of))
        low, high = map(np.array, flat.extremes(figures.tolist()))
        is_close = (np.maximum(high - figures, figures - low) <= slack) & (flat.arity > 0)
        return tree.collapsed(is_close.nonzero()[0].tolist())

    def merge(node: Node) -> Node:
        if isinstance(node, Branch):
            value = node.children[0].value
            if all(isinstance(child, Leaf) and child.value == value for child in node.children):
                shared, *others = {child.proba for child in node.children}
                return Leaf(value, node.stats, node.proba if others else shared or node.proba)
        return node

    return rewrite(tree, fn=merge)


def _collapse_from_top(tree: Tree, collapses: Callable[[Branch, int], object]) -> Tree:
    """Visits only the nodes that stay."""

    def kept(seed: tuple[Node, int]) -> Sequence[tuple[Node, int]]:
        node, depth = seed
        if isinstance(node, Leaf) or collapses(node, depth):
            return ()
        return [(child, depth + 1) for child in node.children]

    def build(seed: tuple[Node, int], below: list[Node]) -> Node:
        return with_children(tree, seed[0], below) if below else as_leaf(seed[0])

    return tree.with_root(refold((tree.root, 0), kept, build))


def _stakes(tree: Tree) -> tuple[object, ...]:
    objective = tree.objective
    return objective.priors, objective.loss, objective.class_totals, tree.family.prior


def _revalued(node: Node, old: Family, new: Family) -> Node:
    """The node with the value that other priors and loss give it, unless its forecast was set."""
    if not node.stats.weight or node.proba or node.value != old.value(node.stats):
        return node
    value = new.value(node.stats)
    if isinstance(node, Branch):
        node = evolve(
            node, children=[following(child, node.value, value) for child in node.children]
        )
    return evolve(node, value=value)
