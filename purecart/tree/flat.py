"""A tree's nodes numbered breadth first, for the algorithms that work on arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, TypeVar

import numpy as np

from purecart.arrays import Array, read_only, starts_of
from purecart.families import Family
from purecart.families.statistics import NodeStatistics
from purecart.tree.nodes import Address, Branch, Label, Node, breadth_first, label_of, labelled
from purecart.tree.schema import Schema
from purecart.tree.split_table import SplitTable, split_table
from purecart.tree.tests import arity, with_surrogates

T = TypeVar("T")


class FlatTree(ABC):
    """The root is node 0, and node i's children are the `arity[i]` nodes from `first[i]` on.

    A subclass starts from nodes or from arrays, and derives the other on first use.
    """

    nodes: Sequence[Any]
    statistics: NodeStatistics
    table: SplitTable
    depth: Array
    outcomes: Array
    """Each node's value as a number: for classes, its code."""
    probas: Mapping[int, tuple[float, ...]]
    """The class probabilities that transforms have set."""
    features: frozenset[str]
    """The features that any test or surrogate reads."""

    def __init__(self, schema: Schema, family: Family, arity: Array) -> None:
        self.schema, self.family, self.arity = schema, family, read_only(arity)
        self.first = read_only(starts_of(arity) + 1)
        self.parent = read_only(np.concatenate([[0], np.arange(len(arity)).repeat(arity)]))
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.arity)

    @abstractmethod
    def subtrees(self, indices: Sequence[int]) -> list[Node]:
        """The nodes with these numbers, the same objects each time."""

    @abstractmethod
    def labels(self, indices: Sequence[int]) -> list[Label]:
        """Those nodes without their children."""

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """Something derived from the tree, made once."""
        if key not in self._derived:
            self._derived[key] = make()
        made: T = self._derived[key]
        return made

    @property
    def weight(self) -> Array:
        return self.statistics.weight

    @cached_property
    def n_leaves(self) -> Array:
        return read_only(self.sum_leaves(np.ones(len(self), np.intp)))

    @cached_property
    def leaf_ids(self) -> Array:
        """For each node, the number of leaves before it in preorder."""
        ids = starts_of(self.n_leaves)
        ids -= ids[np.append(0, self.first[self.parent[1:]])]
        above = self.parent
        while above.any():  # each round doubles the number of ancestors that are counted
            ids, above = ids + ids[above], above[above]
        return read_only(ids)

    @cached_property
    def leaves(self) -> Array:
        """The leaves' numbers, in the order of their ids."""
        leaves = (self.arity == 0).nonzero()[0]
        return read_only(leaves[self.leaf_ids[leaves].argsort()])

    def children(self, index: int) -> range:
        _, first = self._links
        return range(first[index], first[index + 1])

    def fold(self, leaves: Iterable[T], branch: Callable[[int, list[T]], T]) -> list[T]:
        """Every node's result: a leaf's as given, and `branch(node, its children's results)`."""
        results, (_, first) = list(leaves), self._links
        for node in self.arity.nonzero()[0][::-1].tolist():
            results[node] = branch(node, results[first[node] : first[node + 1]])
        return results

    def extremes(self, values: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        """For each node, the lowest and the highest value of the leaves at or below it."""
        lowest = self.fold(values, lambda _, below: min(below))
        return lowest, self.fold(values, lambda _, below: max(below))

    def sum_children(self, values: Array) -> Array:
        return np.bincount(self.parent[1:], values[1:], minlength=len(self))

    def sum_leaves(self, values: Array) -> Array:
        """For each node, the sum of the values of the leaves at or below it."""
        return np.array(self.fold(values.tolist(), lambda _, below: sum(below)))

    def nearest(self, is_wanted: Array) -> Array:
        """For each node, the first wanted one from itself upwards; failing that, the root."""
        found = np.where(is_wanted, np.arange(len(self)), self.parent)
        while ((further := found[found]) != found).any():
            found = further
        return found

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
        (parent, _), cut = self._links, set(branches)
        above: set[int] = set()
        for index in cut:
            while index and (index := parent[index]) not in above:
                above.add(index)
        changed, opened, kept = cut | above, above - cut, [0]
        for index in kept:
            kept += self.children(index) if index in opened else ()
        untouched = [index for index in kept if index not in changed]
        remade = [index for index in reversed(kept) if index in changed]
        nodes = dict(zip(untouched, self.subtrees(untouched), strict=True))
        for index, label in zip(remade, self.labels(remade), strict=True):
            below = [nodes[child] for child in self.children(index)] if index in opened else ()
            nodes[index] = labelled(label, below)
        return nodes[0]

    @cached_property
    def _links(self) -> tuple[list[int], list[int]]:
        return self.parent.tolist(), [*self.first.tolist(), len(self)]


class FlattenedTree(FlatTree):
    """A flat tree that starts from nodes."""

    def __init__(self, root: Node, schema: Schema, family: Family) -> None:
        self.nodes = tuple(breadth_first(root))
        sizes = [len(node.children) if isinstance(node, Branch) else 0 for node in self.nodes]
        super().__init__(schema, family, np.array(sizes))

    def subtrees(self, indices: Sequence[int]) -> list[Node]:
        return [self.nodes[index] for index in indices]

    def labels(self, indices: Sequence[int]) -> list[Label]:
        return list(map(label_of, self.subtrees(indices)))

    @cached_property
    def statistics(self) -> NodeStatistics:  # type: ignore[override]
        return self.family.tabulate([node.stats for node in self.nodes])

    @cached_property
    def table(self) -> SplitTable:  # type: ignore[override]
        """The engine checks no bounds, so a tree that could lead it astray stops here."""
        tests = [node.test if isinstance(node, Branch) else None for node in self.nodes]
        if [arity(test) if test else 0 for test in tests] != self.arity.tolist():
            raise ValueError("a branch must have one child for each answer of its test")
        return split_table(tests, self.schema)

    @cached_property
    def depth(self) -> Array:  # type: ignore[override]
        bounds = [0, 1]
        while bounds[-1] < len(self):
            bounds.append(int(self.first[bounds[-1]]))
        return read_only(np.arange(len(bounds) - 1).repeat(np.diff(bounds)))

    @cached_property
    def outcomes(self) -> Array:  # type: ignore[override]
        return read_only(self.family.encode([node.value for node in self.nodes]))

    @cached_property
    def probas(self) -> Mapping[int, tuple[float, ...]]:  # type: ignore[override]
        given = ((i, node.proba) for i, node in enumerate(self.nodes) if node.proba is not None)
        return MappingProxyType({i: self.family.check_proba(proba) for i, proba in given})

    @cached_property
    def features(self) -> frozenset[str]:  # type: ignore[override]
        tests = (node.test for node in self.nodes if isinstance(node, Branch))
        return frozenset(each.feature for test in tests for each, _ in with_surrogates(test))
