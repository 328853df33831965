"""Leaves and branches, which compare, hash, pickle and print at any depth."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import is_
from typing import Any, TypeAlias, TypeVar

from attrs import frozen

from purecart.tree.bulk import collector_paused, draft_of
from purecart.tree.stats import Stats
from purecart.tree.tests import Test

S = TypeVar("S")
R = TypeVar("R")

Address: TypeAlias = tuple[int, ...]


@frozen
class Leaf:
    """A node that predicts `value`."""

    value: Any
    stats: Stats


@frozen(eq=False, repr=False)
class Branch:
    """A node whose `test` picks one of its `children`; `value` is what it would say as a leaf."""

    test: Test
    children: tuple["Node", ...]
    value: Any
    stats: Stats

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Branch):
            return NotImplemented
        pairs: list[tuple[Node, Node]] = [(self, other)]
        for a, b in pairs:
            if a is not b:
                if _label(a) != _label(b):
                    return False
                pairs += zip(children(a), children(b), strict=True)
        return True

    def __hash__(self) -> int:
        return hash(tuple(map(_label, breadth_first(self))))

    def __reduce__(self) -> tuple[Any, ...]:
        return assemble, ([_label(node) for node in reversed(breadth_first(self))],)

    def __repr__(self) -> str:
        return _abridged(self, 3)


Node: TypeAlias = Leaf | Branch
Label: TypeAlias = tuple[Test | None, int, Any, Stats]
"""A node without its children: its test, how many they are, its value and its statistics."""


def children(node: Node) -> tuple[Node, ...]:
    return node.children if isinstance(node, Branch) else ()


def as_leaf(node: Node) -> Leaf:
    """The node as a leaf, which needs no data."""
    return Leaf(node.value, node.stats) if isinstance(node, Branch) else node


def breadth_first(root: Node) -> list[Node]:
    nodes = [root]
    for node in nodes:
        if isinstance(node, Branch):
            nodes += node.children
    return nodes


_LEAF, _BRANCH = draft_of(Leaf), draft_of(Branch)


def assemble(labels: Iterable[Label], reusing: Sequence[Node] = ()) -> Node:
    """The tree whose nodes, breadth first from the last, have these labels.

    Old nodes, in the same order, are kept wherever they match.
    """
    nodes: list[Any] = []
    claimed = 0
    with collector_paused():
        for test, count, value, stats in labels:
            node = _BRANCH() if count else _LEAF()
            node.value, node.stats = value, stats
            if count:
                node.test = test
                node.children = (
                    (nodes[claimed + 1], nodes[claimed])
                    if count == 2
                    else tuple(reversed(nodes[claimed : claimed + count]))
                )
                claimed += count
            node.__class__ = Branch if count else Leaf
            nodes.append(old if reusing and _matches(old := reusing[len(nodes)], node) else node)
    root: Node = nodes[-1]
    return root


def _matches(old: Node, new: Node) -> bool:
    is_alike = old.stats == new.stats and old.value == new.value
    return is_alike and all(map(is_, children(old), children(new)))


def preorder(seed: S, expand: Callable[[S], Sequence[S]]) -> Iterator[S]:
    """The seed and all that it expands to, parents first, without recursion."""
    waiting = [seed]
    while waiting:
        yield (seed := waiting.pop())
        waiting += reversed(expand(seed))


def refold(seed: S, expand: Callable[[S], Sequence[S]], combine: Callable[[S, list[R]], R]) -> R:
    """Expand a seed from the top, then combine results from the bottom, without recursion."""
    expanded, waiting = [], [seed]
    while waiting:
        below = expand(seed := waiting.pop())
        expanded.append((seed, len(below)))
        waiting += below
    results: list[R] = []
    for seed, count in reversed(expanded):
        start = len(results) - count
        results[start:] = [combine(seed, results[start:])]
    return results[0]


def _label(node: Node) -> Label:
    if isinstance(node, Branch):
        return node.test, len(node.children), node.value, node.stats
    return None, 0, node.value, node.stats


def _abridged(node: Node, depth: int) -> str:
    if isinstance(node, Leaf):
        return repr(node)
    below = ", ".join(_abridged(child, depth - 1) for child in node.children) if depth else "..."
    return f"Branch(test={node.test}, children=({below}), value={node.value!r}, stats={node.stats})"
