"""The two ways to change a tree: at one address, or everywhere from the bottom up."""

from collections.abc import Callable, Sequence
from operator import is_
from typing import Any

from attrs import evolve

from purecart.stage import staged
from purecart.tree.nodes import Address, Branch, Leaf, Node, children, refold
from purecart.tree.stats import MeanStats, pool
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
    return tree.with_root(
        refold(
            tree.root, children, lambda node, below: _checked(fn(with_children(tree, node, below)))
        )
    )


def with_children(tree: Tree, node: Node, below: Sequence[Node]) -> Node:
    """The node over these children: itself if they are its own, re-pooled if their rows differ."""
    if isinstance(node, Leaf) or all(map(is_, below, node.children)):
        return node
    stats, value = node.stats, node.value
    if any(
        new.stats is not old.stats and new.stats != old.stats
        for new, old in zip(below, node.children, strict=True)
    ):
        stats = pool([child.stats for child in below])
        value = tree.objective.value(stats, tree.schema) if stats.weight else value
        below = [child if child.stats.weight else unreached(child, value) for child in below]
    return Branch(node.test, tuple(below), value, stats)


def unreached(top: Node, value: Any) -> Node:
    """A subtree that no row reached, made to predict as its parent."""
    stats = evolve(top.stats, mean=value) if isinstance(top.stats, MeanStats) else top.stats

    def inherit(node: Node, below: list[Node]) -> Node:
        return (
            Branch(node.test, tuple(below), value, stats)
            if isinstance(node, Branch)
            else Leaf(value, stats)
        )

    return top if top.value == value else refold(top, children, inherit)


def _checked(node: object) -> Node:
    if not isinstance(node, Leaf | Branch):
        raise TypeError(f"a node must be a Leaf or a Branch, not {type(node).__name__}")
    return node
