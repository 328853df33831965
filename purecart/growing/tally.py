"""A batch's targets as integers that add exactly, and what a split of them gains.

Weights are whole multiples of a small `quantum` of their node's weight. So no sum depends on the
rows' order, one node cannot swamp another, and numpy's fast integer `cumsum` does the work.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from purecart.arrays import TIE, Array
from purecart.growing.level import Level

T = TypeVar("T")

RESOLUTION = 2.0**51
"""Quanta in a node, at most: float64 holds every sum of them exactly."""

NOISE = 1e-14
"""The share of a node's weight below which class impurities cannot be told apart."""


class Sums(NamedTuple):
    """The weight of some rows, and their targets summed in channels along the first axis."""

    weight: Array
    channels: Array

    def less(self, part: "Sums") -> "Sums":
        return Sums(self.weight - part.weight, self.channels - part.channels)


class Tally(ABC):
    """What every criterion provides. `unit` turns a node's gains into total impurity."""

    width: int
    payload: Array
    """What a sort must carry along for each row: a small code, or else the row's position."""
    payload_bits: int
    unit: Array
    node_impurity: Array
    tolerance: Array

    def __init__(self, batch: Level, weights: Array | None) -> None:
        self.batch = batch
        self._shared: dict[str, Any] = {}
        self.weights: Array | None = None
        if weights is None:
            self.quantum, self.node_weight = np.ones(len(batch)), batch.sizes.astype(float)
        else:
            self.weights, self.quantum = quantise(weights, batch, least=1)
            self.node_weight = np.add.reduceat(self.weights, batch.starts).astype(float)

    def shared(self, name: str, make: Callable[[], T]) -> T:
        """What all the batch's blocks need, made once; `cached_property` makes threads queue."""
        if name not in self._shared:
            self._shared[name] = make()
        made: T = self._shared[name]
        return made

    def carry(self, codes: Array | None, count: int = 0) -> None:
        """Sort with these codes if they say all there is about a row, since short keys are fast."""
        if codes is None or self.weights is not None:
            codes, count = np.arange(len(self.batch.rows)), len(self.batch.rows)
        self.payload, self.payload_bits = codes, (count - 1).bit_length()

    @abstractmethod
    def channels(self, payload: Array) -> Array:
        """The channels of single rows, in the order that a sort has left them."""

    @abstractmethod
    def table(self, cells: Array, size: int) -> Sums:
        """The sums in each cell, given each column's cell for each row; may overwrite `cells`."""

    @abstractmethod
    def impurity(self, sums: Sums, nodes: Array) -> Array:
        """Total impurity, give or take anything that simply adds over rows."""

    @abstractmethod
    def orderings(self, levels: Sums, nodes: Array) -> Array:
        """One or more rows of keys, about 1 in size, by which to line up each node's levels."""

    def gain(self, left: Sums, total: Sums, nodes: Array) -> Array:
        left, total = (
            Sums(sums.weight, sums.channels.astype(float, copy=False)) for sums in (left, total)
        )
        gain: Array = self.impurity(total, nodes) - self.impurity(left, nodes)
        gain -= self.impurity(total.less(left), nodes)
        return gain

    def scan(self, payload: Array, known: Array | None, left: Array, total: Array) -> Array:
        """The gain of cutting after each sorted row, given the weight so far and in all."""
        channels = self.channels(payload)
        channels = channels if known is None else channels * known
        so_far, in_all = self.batch.running(channels, alike=known is None)
        return self.gain(Sums(left, so_far), Sums(total, in_all), self.batch.nodes)

    def measure_classes(self, impurity: Array, unit: float = 1.0) -> None:
        self.node_impurity, self.unit = impurity, unit * self.quantum
        self.tolerance = TIE * abs(impurity) + NOISE * self.node_weight


def quantise(values: Array, batch: Level, *, least: int | None = None) -> tuple[Array, Array]:
    """The values as integers, and each node's quantum: a power of two, so integers stay exact."""
    size = np.ldexp(1.0, np.frexp(np.add.reduceat(np.abs(values), batch.starts))[1])
    quanta = np.rint(values / batch.expand(size) * RESOLUTION).astype(np.int64)
    return quanta if least is None else np.maximum(quanta, least), size / RESOLUTION


def add_up(cells: Array, values: Array | None, size: int) -> Array:
    """The integer sum (or count) of the rows' values in each cell, over every column."""
    if values is None:
        return np.bincount(cells.ravel(), minlength=size)
    repeated = np.empty(cells.shape)
    repeated[:] = values
    return np.bincount(cells.ravel(), repeated.ravel(), size).astype(np.int64)
