"""A user's criterion, called on statistics whose fields are arrays."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from purecart.arrays import TIE, Array
from purecart.growing.class_tally import SlotTally
from purecart.growing.level import Level
from purecart.growing.signal_tally import MeanTally
from purecart.growing.tally import Sums, Tally, quantise
from purecart.tree.stats import ClassStats, MeanStats

Criterion: TypeAlias = Callable[[Any], Any]


class CustomClassTally(SlotTally):
    def __init__(
        self, batch: Level, classes: Array, weights: Array | None, criterion: Criterion
    ) -> None:
        super().__init__(batch, classes, batch.summary.table.shape[1], weights)
        self.criterion = criterion
        everything = Sums(self.node_weight, self.counts)
        self.measure_classes(self.impurity(everything, np.arange(len(batch))))

    def impurity(self, sums: Sums, nodes: Array) -> Array:
        quantum = self.quantum.take(nodes)
        counts: Any = sums.channels * quantum
        weight: Any = np.broadcast_to(sums.weight * quantum, counts.shape[1:])
        return _total(self.criterion, ClassStats(weight, counts), sums.weight)


class CustomMeanTally(MeanTally):
    width = 2

    def __init__(self, batch: Level, targets: Array, criterion: Criterion) -> None:
        super().__init__(batch, targets)
        squares, self.square_step = quantise(self.squares, batch)
        self.signal = np.vstack([self.signal, squares])
        self.criterion, self.sse_unit, self.unit = criterion, self.unit, self.quantum
        everything = Sums(self.node_weight, np.add.reduceat(self.signal, batch.starts, axis=1))
        self.node_impurity = self.impurity(everything, np.arange(len(batch)))
        self.tolerance = TIE * abs(self.node_impurity)

    gain, scan = Tally.gain, Tally.scan

    def impurity(self, sums: Sums, nodes: Array) -> Array:
        signal, squares = sums.channels
        shift = signal / np.maximum(sums.weight, 1.0)
        mean = self.batch.summary.table[:, 0].take(nodes) + shift * self.step.take(nodes)
        sse = np.maximum(squares * self.square_step.take(nodes) - shift * signal, 0)
        weight: Any = np.broadcast_to(sums.weight * self.quantum.take(nodes), mean.shape)
        stats = MeanStats(weight, mean, sse * self.sse_unit.take(nodes))
        return _total(self.criterion, stats, sums.weight)


def _total(criterion: Criterion, stats: Any, weight: Array) -> Array:
    try:
        with np.errstate(divide="ignore", invalid="ignore"):
            total: Array = np.broadcast_to(criterion(stats), stats.weight.shape) * weight.astype(
                float
            )
    except (TypeError, ValueError) as error:
        raise TypeError(
            "a criterion takes statistics whose fields are arrays (counts has the classes on its "
            f"first axis) and returns an array of impurities, so write it with numpy: {error}"
        ) from error
    np.copyto(total, 0.0, where=weight == 0)
    if not np.isfinite(total).all():
        raise ValueError("the criterion gave NaN or infinity; does it allow for a count of zero?")
    return total
