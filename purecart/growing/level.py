"""The nodes that are being split together, with their rows laid end to end."""

import numpy as np

from purecart.arrays import Array, row_starts
from purecart.data.summary import Summary, Visits
from purecart.sorting import stable_order


class Runs:
    """Stretches of the last axis of an array, one for each node; every column shares them."""

    def __init__(self, sizes: Array) -> None:
        self.sizes = sizes
        self.ends = sizes.cumsum()
        self.starts = self.ends - sizes

    def __len__(self) -> int:
        return len(self.sizes)

    def expand(self, by_run: Array) -> Array:
        """Each run's value at each of its positions, or something that broadcasts to that."""
        return by_run if len(self.sizes) == 1 else by_run.repeat(self.sizes, axis=-1)

    def running(self, values: Array, *, alike: bool) -> tuple[Array, Array]:
        """Running sums within each run, and the runs' totals; `alike` if all columns' agree.

        The values are integers, so one sum over all the runs loses nothing, even if it wraps.
        They are changed and put back, so no other thread may be reading them.
        """
        # Unless the array is flat, `reduceat` and `cumsum` hold the GIL.
        flat, starts = (
            values.ravel(),
            (self.starts + row_starts(values)).reshape(*values.shape[:-1], -1),
        )
        if alike:
            totals = np.add.reduceat(values[..., :1, :], self.starts, axis=-1, dtype=values.dtype)
        else:
            totals = np.add.reduceat(flat, starts.ravel(), dtype=values.dtype).reshape(starts.shape)
        # For a moment, each run's first value also cancels the run before it.
        firsts, before = starts.ravel()[1:], np.empty(starts.shape, values.dtype)
        before[...] = totals
        flat[firsts] -= before.ravel()[:-1]
        sums = flat.cumsum(dtype=values.dtype).reshape(values.shape)
        flat[firsts] += before.ravel()[:-1]
        return sums, self.expand(totals)

    def best(self, scores: Array, tolerance: Array) -> tuple[Array, Array]:
        """Each run's top score in each column, and the flat position of the first that ties."""
        top, starts = self._tops(scores)
        tied = (scores >= self.expand(top - tolerance)).ravel().nonzero()[0]
        return top, tied.take(tied.searchsorted(starts))

    def best_overall(self, scores: Array, tolerance: Array, columns: Array) -> tuple[Array, Array]:
        """The same with far less work, for the best column alone: the lowest on a tie."""
        top, _ = self._tops(scores)
        order = columns.argsort()
        offsets = (
            order.take((top >= top.max(axis=0) - tolerance)[order].argmax(axis=0)) * scores.shape[1]
        )
        own = scores.take(self.expand(offsets) + np.arange(scores.shape[1]))
        top, at = self.best(own[None], tolerance)
        return top, at + offsets

    def _tops(self, scores: Array) -> tuple[Array, Array]:
        starts = self.starts + row_starts(scores)
        return np.maximum.reduceat(scores.ravel(), starts.ravel()).reshape(starts.shape), starts


class Level(Runs):
    """Nodes, largest first, and the rows at them; a row's order within its node never changes."""

    def __init__(self, visits: Visits, sizes: Array, summary: Summary) -> None:
        super().__init__(sizes)
        self.visits, self.summary = visits, summary
        self.rows, self.nodes, self.weights = visits

    def part(self, nodes: slice) -> "Level":
        if nodes.stop - nodes.start == len(self):
            return self
        span = slice(self.starts[nodes.start], self.ends[nodes.stop - 1])
        weights = None if self.weights is None else self.weights[span]
        visits = Visits(self.rows[span], self.nodes[span] - nodes.start, weights)
        return Level(visits, self.sizes[nodes], self.summary.take(nodes))

    def batches(self, rows: int) -> list[slice]:
        """Nodes of like size, about this many rows at a time."""
        batches, start = [], 0
        while start < len(self):
            stop = int(self.ends.searchsorted(self.starts[start] + rows, side="right"))
            batches.append(slice(start, start := max(stop, start + 1)))
        return batches


def gather(visits: Visits, sizes: Array, summary: Summary, is_open: Array) -> tuple[Level, Array]:
    """The open nodes as a level, and where each of them stood before."""
    before = is_open.nonzero()[0]
    before = before.take((-sizes.take(before)).argsort(kind="stable"))
    place = np.full(len(sizes), len(before))
    place[before] = np.arange(len(before))
    sizes = sizes.take(before)
    order = stable_order(place.take(visits.nodes), len(before) + 1)[: sizes.sum()]
    weights = None if visits.weights is None else visits.weights.take(order)
    grouped = Visits(visits.rows.take(order), np.arange(len(sizes)).repeat(sizes), weights)
    return Level(grouped, sizes, summary.take(before)), before
