"""Leaves and branches, which compare, hash, pickle and print at any depth."""

from collections.abc import Iterable, Sequence
from operator import is_
from typing import Any, TypeAlias

from attrs import evolve, field, frozen

from purecart.families import Stats
from purecart.tree.schema import as_floats, as_tuple
from purecart.tree.tests import Test

Address: TypeAlias = tuple[int, ...]
Proba: TypeAlias = tuple[float, ...] | None


@frozen(repr=False)
class Leaf:
    """A node that predicts `value`; `stats` are facts about the training rows that reached it.

    `value` and `proba` are its forecast. Class probabilities follow from `stats` unless `proba`
    gives them, in the order of `schema.classes`.
    """

    value: Any
    stats: Stats
    proba: Proba = field(default=None, converter=as_floats)

    def __repr__(self) -> str:
        return f"Leaf({_own_fields(self)})"


@frozen(eq=False, repr=False)
class Branch:
    """A node whose `test` picks one of its `children`; the rest is what it would be as a `Leaf`."""

    test: Test
    children: tuple["Node", ...] = field(converter=as_tuple)
    value: Any
    stats: Stats
    proba: Proba = field(default=None, converter=as_floats)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Branch):
            return NotImplemented
        pairs: list[tuple[Node, Node]] = [(self, other)]
        for a, b in pairs:
            if a is not b:
                if label_of(a) != label_of(b):
                    return False
                pairs += zip(children(a), children(b), strict=True)
        return True

    def __hash__(self) -> int:
        return hash(tuple(map(label_of, breadth_first(self))))

    def __reduce__(self) -> tuple[Any, ...]:
        return assemble, (list(map(label_of, breadth_first(self))),)

    def __repr__(self) -> str:
        return _abridged(self, 3)


Node: TypeAlias = Leaf | Branch
Label: TypeAlias = tuple[Any, int, Any, Stats, Proba]
"""A node without its children: its test or None, how many they are, and a leaf's fields."""


def children(node: Node) -> tuple[Node, ...]:
    return node.children if isinstance(node, Branch) else ()


def as_leaf(node: Node) -> Leaf:
    """The node as a leaf, with its own statistics and forecast."""
    return Leaf(node.value, node.stats, node.proba) if isinstance(node, Branch) else node


def label_of(node: Node) -> Label:
    if isinstance(node, Branch):
        return node.test, len(node.children), node.value, node.stats, node.proba
    return None, 0, node.value, node.stats, node.proba


def labelled(label: Label, below: Sequence[Node]) -> Node:
    """The node with this label over these children; a leaf if there are none."""
    test, _, value, stats, proba = label
    return Branch(test, below, value, stats, proba) if below else Leaf(value, stats, proba)


def rebuilt(node: Node, below: Sequence[Node], **changes: Any) -> Node:
    """The node over these children, or as a leaf, with any changes to its other fields."""
    return labelled(label_of(evolve(node, **changes) if changes else node), below)


def breadth_first(root: Node) -> list[Node]:
    nodes = [root]
    for node in nodes:
        if isinstance(node, Branch):
            nodes += node.children
    return nodes


def assemble(labels: Iterable[Label], reusing: Sequence[Node] = ()) -> Node:
    """The tree whose nodes, breadth first, have these labels.

    Old nodes, in the same order, are kept wherever they match.
    """
    nodes: list[Any] = list(labels)
    end = len(nodes)
    for index in reversed(range(len(nodes))):
        start = end - nodes[index][1]
        node, end = labelled(nodes[index], nodes[start:end]), start
        nodes[index] = reusing[index] if reusing and _matches(reusing[index], node) else node
    root: Node = nodes[0]
    return root


def _matches(old: Node, new: Node) -> bool:
    is_alike = (old.stats, old.value, old.proba) == (new.stats, new.value, new.proba)
    return is_alike and all(map(is_, children(old), children(new)))


def _own_fields(node: Node) -> str:
    proba = "" if node.proba is None else f", proba={node.proba}"
    return f"value={node.value!r}, stats={node.stats}{proba}"


def _abridged(node: Node, depth: int) -> str:
    if not isinstance(node, Branch):
        return repr(node)
    below = ", ".join(_abridged(child, depth - 1) for child in node.children) if depth else "..."
    return f"Branch(test={node.test}, children=({below}), {_own_fields(node)})"
