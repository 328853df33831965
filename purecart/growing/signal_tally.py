"""Targets that one number a row describes: regression, two classes, and a surrogate's side."""

import numpy as np

from purecart.arrays import TIE, Array
from purecart.growing.level import Level
from purecart.growing.tally import Sums, Tally, add_up, quantise


class SquaresTally(Tally):
    """Squared error, which for a target of 0s and 1s is also half of Gini impurity."""

    width = 1
    signal: Array
    """Channels by rows: weight times target."""
    spread: Array
    """The scale of each node's targets."""
    is_bit = False

    def channels(self, payload: Array) -> Array:
        if self.is_bit:
            return payload.view(np.int32 if payload.itemsize == 4 else np.int64)[None]
        return self.signal.take(payload, axis=1)

    def table(self, cells: Array, size: int) -> Sums:
        if self.is_bit:
            cells += self.signal[0] * size
            counts = add_up(cells, None, 2 * size).reshape(2, size)
            return Sums(counts[0] + counts[1], counts[1:])
        channels = np.array([add_up(cells, channel, size) for channel in self.signal])
        return Sums(add_up(cells, self.weights, size), channels)

    def impurity(self, sums: Sums, nodes: Array) -> Array:
        impurity: Array = -np.square(sums.channels[0], dtype=float) / np.maximum(sums.weight, 1.0)
        return impurity

    def gain(self, left: Sums, total: Sums, nodes: Array) -> Array:
        # In this form all but three operations are on arrays that the columns share.
        whole = np.maximum(total.weight, 1.0)
        gain: Array = left.channels[0].astype(float)
        gain -= left.weight * (total.channels[0] / whole)
        gain *= gain
        gain *= whole / np.maximum(left.weight * (whole - left.weight), 1.0)
        return gain

    def orderings(self, levels: Sums, nodes: Array) -> Array:
        means: Array = levels.channels[:1] / (
            np.maximum(levels.weight, 1.0) * self.spread.take(nodes)
        )
        return means


class MeanTally(SquaresTally):
    def __init__(self, batch: Level, targets: Array) -> None:
        super().__init__(batch, batch.weights)
        residuals = targets.take(batch.rows) - batch.expand(batch.summary.table[:, 0])
        weights = 1 if self.weights is None else self.weights
        signal, self.step = quantise(residuals * weights, batch)
        self.signal = signal[None]
        self.squares = np.square(signal, dtype=float) / weights
        self.node_impurity = np.add.reduceat(self.squares, batch.starts)
        self.tolerance = TIE * self.node_impurity
        self.spread = np.sqrt(np.maximum(self.node_impurity, 1.0) / self.node_weight)
        self.unit = self.step**2 * self.quantum
        self.carry(None)


class TwoClassTally(SquaresTally):
    def __init__(self, batch: Level, classes: Array, weights: Array | None) -> None:
        super().__init__(batch, weights)
        self.is_bit, self.spread = self.weights is None, np.ones(len(batch))
        self.signal = (classes if self.weights is None else classes * self.weights)[None]
        ones = np.add.reduceat(self.signal[0], batch.starts)
        self.measure_classes(ones * (self.node_weight - ones) / self.node_weight, unit=2.0)
        self.carry(classes, 2)


class AgreementTally(TwoClassTally):
    """Scores a split by the weight that goes with the majority on each side of it."""

    def gain(self, left: Sums, total: Sums, nodes: Array) -> Array:
        lead = 2 * left.channels[0] - left.weight
        agreement: Array = (
            abs(lead) + abs(2 * total.channels[0] - total.weight - lead) + total.weight
        ) * 0.5
        return agreement
