"""A tree as the engine grows it: arrays, whose nodes are built only when someone asks."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import count
from types import MappingProxyType
from typing import Any

import numpy as np

from purecart.arrays import Array, ranges, read_only
from purecart.families import Family
from purecart.families.statistics import NodeStatistics
from purecart.tree.flat import FlatTree
from purecart.tree.nodes import Label, Node, labelled
from purecart.tree.schema import Schema
from purecart.tree.split_table import SplitTable, tests_of

BUILT_AT_ONCE = 2**12


class GrownTree(FlatTree):
    """`gain` is the impurity that each node's split was found to remove."""

    probas: Mapping[int, tuple[float, ...]] = MappingProxyType({})

    def __init__(
        self,
        schema: Schema,
        family: Family,
        arity: Array,
        depth: Array,
        gain: Array,
        statistics: NodeStatistics,
        table: SplitTable,
    ) -> None:
        super().__init__(schema, family, arity)
        self.depth, self.gain = read_only(depth), read_only(gain)
        self.statistics, self.table = statistics, SplitTable(*map(read_only, table))
        self._built: dict[int, Node] = {}

    def subtrees(self, indices: Sequence[int]) -> list[Node]:
        built, (_, first) = self._built, self._links
        wanted = [index for index in indices if index not in built]
        for index in wanted:
            wanted += (i for i in range(first[index], first[index + 1]) if i not in built)
        wanted.reverse()
        for start in range(0, len(wanted), BUILT_AT_ONCE):
            batch = wanted[start : start + BUILT_AT_ONCE]
            for index, label in zip(batch, self.labels(batch), strict=True):
                below = [built[child] for child in range(first[index], first[index + 1])]
                built.setdefault(index, labelled(label, below))  # unless another thread just has
        return [built[index] for index in indices]

    def labels(self, indices: Sequence[int]) -> list[Label]:
        at = np.array(indices, np.intp)
        arities, values = self.arity[at], self.family.decode(self.outcomes[at]).tolist()
        of_branches = iter(tests_of(self.table, at[arities > 0], self.schema))
        tests = [next(of_branches) if arity else None for arity in arities.tolist()]
        stats = self.family.stats(self.statistics.take(at))
        probas = map(self.probas.get, indices)
        return list(zip(tests, arities.tolist(), values, stats, probas, strict=True))

    def with_table(self, table: SplitTable) -> "GrownTree":
        shape = self.arity, self.depth, self.gain
        return GrownTree(self.schema, self.family, *shape, self.statistics, table)

    def with_forecasts(self, outcomes: Array, probas: dict[int, tuple[float, ...]]) -> "GrownTree":
        tree = self.with_table(self.table)
        tree.outcomes, tree.probas = read_only(outcomes), MappingProxyType(probas)
        return tree

    def without(self, is_cut: Array) -> "GrownTree":
        """The tree with these branches made leaves, still as arrays."""
        is_gone = is_cut[self.nearest(is_cut)[self.parent]]
        kept = np.append(0, (~is_gone[1:]).nonzero()[0] + 1)
        splits = self.table.splits[kept]
        splits["column"][is_cut[kept]] = -1
        shape = (self.arity * ~is_cut)[kept], self.depth[kept], self.gain[kept]
        table = self.table._replace(splits=splits)
        tree = GrownTree(self.schema, self.family, *shape, self.statistics.take(kept), table)
        places = dict(zip(kept.tolist(), count())) if self.probas else {}
        probas = {places[node]: proba for node, proba in self.probas.items() if node in places}
        tree.outcomes, tree.probas = read_only(self.outcomes[kept]), MappingProxyType(probas)
        return tree

    @cached_property
    def nodes(self) -> Sequence[Any]:  # type: ignore[override]
        self.subtrees([0])
        return tuple(map(self._built.__getitem__, range(len(self))))

    @cached_property
    def outcomes(self) -> Array:  # type: ignore[override]
        """A node that no row reached predicts as its parent."""
        own = self.family.outcomes(self.statistics)
        return read_only(own if self.weight.all() else own[self.nearest(self.weight > 0)])

    @cached_property
    def features(self) -> frozenset[str]:  # type: ignore[override]
        splits = self.table.splits[self.arity > 0]
        surrogates = ranges(splits["first_surrogate"], splits["n_surrogates"])
        columns = np.append(splits["column"], self.table.surrogates["column"][surrogates])
        return frozenset(self.schema.names[column] for column in set(columns.tolist()))
