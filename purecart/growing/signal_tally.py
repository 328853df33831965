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
            return payload.astype(np.int32)[None]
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
        return _between(left.channels[0], *_expectation(left.weight, total))

    def scan(self, payload: Array, known: Array | None, left: Array, total: Array) -> Array:
        """Without weights or gaps, the columns differ only in the signal so far."""
        if known is not None or self.weights is not None:
            return super().scan(payload, known, left, total)

        def expectation() -> tuple[Array, Array]:
            sums = np.add.reduceat(self.signal, self.batch.starts, axis=1)
            return _expectation(left, Sums(total, self.batch.expand(sums)))

        so_far, _ = self.batch.running(self.channels(payload)[0], alike=True)
        return _between(so_far, *self.shared("expectation", expectation))

    def orderings(self, levels: Sums, nodes: Array) -> Array:
        means: Array = levels.channels[:1] / (
            np.maximum(levels.weight, 1.0) * self.spread.take(nodes)
        )
        return means


def _expectation(left_weight: Array, total: Sums) -> tuple[Array, Array]:
    """The signal that a left side would have by chance, and what its squared excess is worth."""
    whole = np.maximum(total.weight, 1.0)
    worth = whole / np.maximum(left_weight * (whole - left_weight), 1.0)
    return left_weight * (total.channels[0] / whole), worth


def _between(signal: Array, expected: Array, worth: Array) -> Array:
    """The sum of squares between the two sides."""
    gain: Array = signal - expected
    gain *= gain
    gain *= worth
    return gain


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

    scan = Tally.scan

    def gain(self, left: Sums, total: Sums, nodes: Array) -> Array:
        lead = 2 * left.channels[0] - left.weight
        agreement: Array = (
            abs(lead) + abs(2 * total.channels[0] - total.weight - lead) + total.weight
        ) * 0.5
        return agreement
