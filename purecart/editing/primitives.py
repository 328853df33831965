"""The three ways to change a tree: at one address, from the bottom up, or from the top down."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import is_
from typing import Any

from purecart.families import pool
from purecart.stage import staged
from purecart.tree.nodes import Address, Branch, Leaf, Node, children, rebuilt
from purecart.tree.traversal import refold
from purecart.tree.tree import Tree


@staged
def replace(tree: Tree, /, *, at: Address, node: Node) -> Tree:
    """The tree with another node at this address; the statistics above it follow.

    >>> pc.replace(tree, at=(0,), node=tree[(0, 0)]).root.stats.weight
    12.0
    """
    ancestors: list[Any] = tree.lineage(at)[:-1]
    for parent, position in zip(reversed(ancestors), reversed(at), strict=True):
        below = (*parent.children[:position], _checked(node), *parent.children[position + 1 :])
        node = with_children(tree, parent, below)
    return tree.with_root(node)


@staged
def rewrite(tree: Tree, /, *, fn: Callable[[Node], Node]) -> Tree:
    """Put `fn(node)` in each node's place, children first; the statistics above follow.

    >>> pc.rewrite(tree, fn=lambda node: pc.as_leaf(node) if node.stats.weight < 10 else node).depth
    1
    """

    def visit(node: Node, below: list[Node]) -> Node:
        return _checked(fn(with_children(tree, node, below)))

    return tree.with_root(refold(tree.root, children, visit))


@staged
def descend(tree: Tree, /, *, fn: Callable[[Node, Any], tuple[Node, Any]], start: Any) -> Tree:
    """Put a new node in each one's place, parents first; `fn(node, state)` returns it with the
    state for its children. The root's state is `start`, and the statistics above a change follow.

    >>> def stump(node, depth):
    ...     return pc.as_leaf(node) if depth else node, depth + 1
    >>> pc.descend(tree, fn=stump, start=0).n_leaves
    2
    """

    def visit(node: Node, state: Any) -> tuple[Node, Any]:
        if not (isinstance(result := fn(node, state), tuple) and len(result) == 2):
            raise TypeError(f"fn must return a node and its children's state, not {result!r:.60}")
        return _checked(result[0]), result[1]

    return tree.with_root(
        refold(
            visit(tree.root, start),
            lambda visited: [visit(child, visited[1]) for child in children(visited[0])],
            lambda visited, below: with_children(tree, visited[0], below),
        )
    )


def with_children(tree: Tree, node: Node, below: Sequence[Node]) -> Node:
    """The node over these children; if their rows differ, it is pooled and forecasts anew."""
    if isinstance(node, Leaf) or all(map(is_, below, node.children)):
        return node
    pairs = zip(below, node.children, strict=True)
    if all(new.stats is old.stats or new.stats == old.stats for new, old in pairs):
        return rebuilt(node, below)
    stats = pool([child.stats for child in below])
    value = tree.family.value(stats) if stats.weight else node.value
    return Branch(node.test, [following(child, node.value, value) for child in below], value, stats)


def following(child: Node, before: Any, after: Any) -> Node:
    """A child that no row reached goes on predicting as its parent, if that is what it did."""
    follows = not child.stats.weight and child.proba is None and child.value == before
    return unreached(child, after) if follows else child


def unreached(top: Node, value: Any) -> Node:
    """A subtree that no row reached, made to predict as its parent."""
    inherit = partial(rebuilt, value=value, stats=top.stats.unreached(value), proba=None)
    return top if top.value == value else refold(top, children, inherit)


def _checked(node: object) -> Node:
    if not isinstance(node, Leaf | Branch):
        raise TypeError(f"a node must be a Leaf or a Branch, not {type(node).__name__}")
    return node
