"""A tree's nodes numbered breadth first, for the algorithms that work on arrays."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from purecart.arrays import Array, starts_of
from purecart.tree.nodes import Address, Branch, Node, as_leaf, breadth_first
from purecart.tree.tests import deciders

T = TypeVar("T")


class Layout:
    """The root is node 0, and node i's children are the `arity[i]` nodes from `first[i]` on."""

    def __init__(self, root: Node) -> None:
        self.nodes = breadth_first(root)
        self.arity: Array = np.array(
            [len(node.children) if isinstance(node, Branch) else 0 for node in self.nodes]
        )
        self.first = starts_of(self.arity) + 1
        self.parent: Array = np.append(0, np.arange(len(self)).repeat(self.arity))
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.nodes)

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """Something derived from the tree, made once."""
        if key not in self._derived:
            self._derived[key] = make()
        made: T = self._derived[key]
        return made

    @cached_property
    def depth(self) -> Array:
        bounds = [0, 1]
        while bounds[-1] < len(self):
            bounds.append(int(self.first[bounds[-1]]))
        return np.arange(len(bounds) - 1).repeat(np.diff(bounds))

    @cached_property
    def weight(self) -> Array:
        return np.array([node.stats.weight for node in self.nodes], dtype=float)

    @cached_property
    def n_leaves(self) -> Array:
        return self.sum_leaves(np.ones(len(self), np.intp))

    @cached_property
    def features(self) -> frozenset[str]:
        """The features that any test or surrogate reads."""
        tests = [node.test for node in self.nodes if isinstance(node, Branch)]
        stand_ins = (each for test in tests if test.surrogates for each, _ in deciders(test))
        return frozenset(test.feature for test in (*tests, *stand_ins))

    def children(self, index: int) -> range:
        return range(self.first[index], self.first[index] + self.arity[index])

    def bottom_up(self) -> Iterable[tuple[int, int, int]]:
        """Each branch with the start and end of its children, children before parents."""
        branches = self.arity.nonzero()[0][::-1]
        start = self.first[branches]
        end = start + self.arity[branches]
        return zip(branches.tolist(), start.tolist(), end.tolist(), strict=True)

    def sum_children(self, values: Array) -> Array:
        return np.bincount(self.parent[1:], values[1:], minlength=len(self))

    def sum_leaves(self, values: Array) -> Array:
        """For each node, the sum of the values of the leaves at or below it."""
        sums = values.tolist()
        for branch, start, end in self.bottom_up():
            sums[branch] = sum(sums[start:end])
        return np.array(sums)

    def address(self, index: int) -> Address:
        parent, first = self._links
        path = []
        while index:
            path.append(index - first[parent[index]])
            index = parent[index]
        return tuple(reversed(path))

    def index(self, address: Address) -> int:
        index = 0
        for position in address:
            index = int(self.first[index]) + position
        return index

    def collapse(self, branches: Iterable[int]) -> Node:
        """The root with these branches made leaves, sharing all that is untouched."""
        parent, first = self._links
        changed: dict[int, Node] = {index: as_leaf(self.nodes[index]) for index in branches}
        above: set[int] = set()
        for index in changed:
            while index and (index := parent[index]) not in above:
                above.add(index)
        for index in sorted(above - changed.keys(), reverse=True):
            node: Any = self.nodes[index]
            below = [changed.get(i, old) for i, old in enumerate(node.children, first[index])]
            changed[index] = Branch(node.test, tuple(below), node.value, node.stats)
        return changed.get(0, self.nodes[0])

    @cached_property
    def _links(self) -> tuple[list[int], list[int]]:
        return self.parent.tolist(), self.first.tolist()
