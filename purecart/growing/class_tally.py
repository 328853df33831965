"""Any number of classes, under Gini impurity or entropy."""

import numpy as np

from purecart.arrays import Array
from purecart.growing.level import Level, Runs
from purecart.growing.tally import Sums, Tally, add_up
from purecart.sorting import stable_order
from purecart.tree.criteria import ClassCriterion

MOST_ORDERINGS = 4


class SlotTally(Tally):
    """Each class has a slot: a channel that holds its weight."""

    def __init__(self, batch: Level, slots: Array, width: int, weights: Array | None) -> None:
        super().__init__(batch, weights)
        self.slots, self.width = slots.astype(np.min_scalar_type(width - 1)), width
        self.slot_nodes = slots * len(batch) + batch.nodes
        self.counts = add_up(self.slot_nodes, self.weights, width * len(batch)).reshape(width, -1)
        self.carry(slots, width)

    def sorted_slots(self, payload: Array) -> Array:
        return (
            payload.astype(self.slots.dtype, copy=False)
            if self.weights is None
            else self.slots.take(payload)
        )

    def channels(self, payload: Array) -> Array:
        is_in: Array = self.sorted_slots(payload) == np.arange(self.width)[:, None, None]
        return (
            is_in.astype(np.int32) if self.weights is None else is_in * self.weights.take(payload)
        )

    def table(self, cells: Array, size: int) -> Sums:
        cells += self.slots.astype(np.intp) * size
        counts = add_up(cells, self.weights, self.width * size).reshape(self.width, size)
        return Sums(counts.sum(axis=0), counts)

    def orderings(self, levels: Sums, nodes: Array) -> Array:
        """The levels' shares of the second class, or of each of the node's heaviest classes."""
        picked = levels.channels[-1:]
        if self.batch.summary.table.shape[1] > 2:
            shares = np.rint(self.counts / self.node_weight * 2**30)
            heaviest = (-shares).argsort(axis=0, kind="stable")[:MOST_ORDERINGS]
            heaviest = np.where(
                np.take_along_axis(self.counts, heaviest, 0) > 0, heaviest, heaviest[0]
            )
            picked = np.take_along_axis(levels.channels, heaviest.take(nodes, axis=1), 0)
        keys: Array = picked / np.maximum(levels.weight, 1.0)
        return keys


class ClassTally(SlotTally):
    """Gives slots only to the classes that are present in each node."""

    def __init__(
        self, batch: Level, classes: Array, weights: Array | None, criterion: ClassCriterion
    ) -> None:
        slots = (batch.summary.table > 0).cumsum(axis=1) - 1
        own = slots.take(batch.nodes * slots.shape[1] + classes)
        super().__init__(batch, own, int(slots[:, -1].max()) + 1, weights)
        self.criterion, most = criterion, self.node_weight.max()
        # The finest power of two in whose multiples every sum of terms fits an int64.
        self._step = 2.0 ** (int(most * criterion.factor(most)).bit_length() - 62)
        self.measure_classes(self.impurity(Sums(self.node_weight, self.counts), batch.nodes))

    def impurity(self, sums: Sums, nodes: Array) -> Array:
        counts = sums.channels.astype(float, copy=False)
        terms = np.einsum("k...,k...->...", counts, self.criterion.factor(counts))
        most, worth = self._bounds(sums.weight)
        impurity: Array = most - terms * worth
        return impurity

    def scan(self, payload: Array, known: Array | None, left: Array, total: Array) -> Array:
        """A row that crosses the cut changes one class's term, so more classes cost no more."""
        by_class = stable_order(self.sorted_slots(payload), self.width)
        if is_plain := self.weights is None and known is None:
            changes = self.shared(
                "changes",
                lambda: self._changes(np.ones((1, len(self.slots)), np.int64), alike=True),
            )
        else:
            weights = (
                np.ones(payload.shape, np.int64)
                if self.weights is None
                else self.weights.take(payload)
            )
            weights = (weights if known is None else weights * known).take(by_class)
            changes = self._changes(weights, alike=known is None)
        (gained, whole), (lost, _) = (
            self.batch.running(_placed(change, by_class), alike=known is None) for change in changes
        )

        def coefficients() -> tuple[Array, Array | float, Array | float]:
            (most, worth), (most_left, to_left), (most_right, to_right) = map(
                self._bounds, (total, left, total - left)
            )
            base = most - most_left - most_right + whole * ((to_right - worth) * self._step)
            return base, to_left * self._step, to_right * self._step

        base, to_left, to_right = self.shared("gain", coefficients) if is_plain else coefficients()
        gain: Array = gained * to_left
        gain -= lost * to_right
        gain += base
        return gain

    def _bounds(self, weight: Array) -> tuple[Array, Array | float]:
        """The impurity that this weight has but for its classes' terms, and what each takes off."""
        weight = weight.astype(float, copy=False)
        worth = self.criterion.worth(weight)
        return weight * self.criterion.factor(weight) * worth, worth

    def _changes(self, weights: Array, *, alike: bool) -> tuple[Array, Array]:
        """What each row, in class order, adds to the left's terms and takes from the right's."""

        def term(count: Array) -> Array:
            terms: Array = count / self._step * self.criterion.factor(count)
            return terms.astype(np.int64)

        after, total = self.shared("class runs", self._class_runs).running(weights, alike=alike)
        rest = total - after
        return term(after) - term(after - weights), term(rest + weights) - term(rest)

    def _class_runs(self) -> Runs:
        sizes = self.counts.ravel() if self.weights is None else np.bincount(self.slot_nodes)
        return Runs(sizes[sizes > 0])


def _placed(values: Array, positions: Array) -> Array:
    placed = np.empty(positions.shape, values.dtype)
    placed.ravel()[positions.ravel()] = np.broadcast_to(values, positions.shape).ravel()
    return placed
