"""Many nodes' statistics as arrays."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from attrs import astuple, field, frozen

from purecart.arrays import Array, ranges, read_only, starts_of


@frozen(eq=False)
class NodeStatistics:
    """Each node's weight, and its row of a sparse table whose columns its family defines.

    Node i has the next `sizes[i]` of the `columns` and `values`.
    """

    weight: Array = field(converter=read_only)
    sizes: Array = field(converter=read_only)
    columns: Array = field(converter=read_only)
    values: Array = field(converter=read_only)

    @classmethod
    def joined(cls, parts: Sequence["NodeStatistics"]) -> "NodeStatistics":
        fields = zip(*(astuple(part, recurse=False) for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))

    @classmethod
    def from_dense(cls, table: Array) -> "NodeStatistics":
        n_nodes, width = table.shape
        columns = np.arange(table.size) % width
        return cls(np.ones(n_nodes), np.full(n_nodes, width), columns, table.ravel())

    def __len__(self) -> int:
        return len(self.weight)

    @cached_property
    def nodes(self) -> Array:
        """The node that each value belongs to."""
        return read_only(np.arange(len(self)).repeat(self.sizes))

    @cached_property
    def _starts(self) -> Array:
        return starts_of(self.sizes)

    def take(self, nodes: Array) -> "NodeStatistics":
        sizes = self.sizes[nodes]
        at = ranges(self._starts[nodes], sizes)
        return NodeStatistics(self.weight[nodes], sizes, self.columns[at], self.values[at])

    def with_values(self, values: Array) -> "NodeStatistics":
        return NodeStatistics(self.weight, self.sizes, self.columns, values)

    def total(self, values: Array) -> Array:
        """Each node's sum, given a number in the place of each of its values."""
        return np.bincount(self.nodes, values, len(self)).astype(float, copy=False)

    def look_up(self, nodes: Array, columns: Array, width: int) -> Array:
        """The value at each node and column; 0 where there is none, and in column -1."""
        found: Array
        if len(self) * width <= 8 * (len(nodes) + len(self.values)):
            found = self.dense(width + 1)[nodes, columns]
        else:
            keys, wanted = self.nodes * (width + 1) + self.columns, nodes * (width + 1) + columns
            at = keys.searchsorted(wanted).clip(max=len(keys) - 1)
            found = np.where(keys[at] == wanted, self.values[at], 0.0)
        return found

    def dense(self, width: int) -> Array:
        table = np.zeros((len(self), width))
        table[self.nodes, self.columns] = self.values
        return table
