"""Every column's best split at every node of a level, in blocks that fit the cache."""

from typing import Any, NamedTuple

import numpy as np
from toolz import groupby

from purecart.arrays import Array
from purecart.data.dataset import Dataset
from purecart.growing.cuts import best_cuts
from purecart.growing.groupings import best_groupings
from purecart.growing.level import Level
from purecart.growing.search_rules import SMALL_BLOCK, Block, Found, SearchRules
from purecart.growing.tally import Tally
from purecart.prediction.switchboard import Cells
from purecart.workers import BLOCK, Workers

CELLS_PER_ROW = 0.3
"""Counting beats sorting while a table has fewer cells than this for each row.

Each dozen channels doubles a cell's cost. An unordered column's empty cells cost a tenth as much.
"""


class Lane(NamedTuple):
    """Columns that can be searched together, those with the fewest values first."""

    columns: Array
    codes: Array
    by_row: Array
    """The same codes transposed, from which scattered rows take fewer cache misses."""
    n_codes: Array
    absent: Array | None
    is_unordered: bool

    def gather(self, span: slice, rows: Array, node_size: int) -> Array:
        width = span.stop - span.start
        if 8 * node_size > len(self.by_row) or 4 * width < min(len(self.columns), 16):
            return self.codes[span].take(rows, axis=1)
        is_most = len(self.columns) <= 4 * width
        picked = self.by_row.take(rows, axis=0)[:, span] if is_most else self.by_row[rows, span]
        return picked.T.copy()


class Job(NamedTuple):
    nodes: slice
    tally: Tally
    lane: Lane
    span: slice
    counted: bool


class Findings:
    """The blocks' results side by side, columns by nodes, in each node's own `unit`."""

    def __init__(
        self, n_columns: int, tallies: list[Tally], results: list[tuple[Job, Found]]
    ) -> None:
        scales = [(t.unit, t.tolerance, t.node_impurity, t.node_weight, t.quantum) for t in tallies]
        scale: Any = scales[0] if len(scales) == 1 else np.concatenate(scales, axis=1)
        self.unit, self.tolerance, self.impurity, self.weight, self.quantum = scale
        self.gain = np.full((n_columns, len(self.unit)), -np.inf)
        self.information = np.zeros(self.gain.shape)
        self.places = np.zeros((3, *self.gain.shape), np.intp)
        """The side for missing values, the last code on the left, and the first on the right."""
        self._groupings = []
        for job, found in results:
            at = found.column * len(self.unit) + np.arange(job.nodes.start, job.nodes.stop)
            self.gain.ravel()[at] = found.gain
            if found.information is not None:
                self.information.ravel()[at] = found.information
            for places, values in zip(
                self.places, (found.missing, found.cut, found.following), strict=True
            ):
                places.ravel()[at] = values
            if found.listed:
                self._groupings.append((at.ravel(), *found.listed))

    def first_best(self, scores: Array, tolerance: Array | float) -> Array:
        """At each node, the first column whose score ties with the top; -1 if there is none."""
        top = scores.max(axis=0)
        return np.where(top > -np.inf, (scores >= top - tolerance).argmax(axis=0), -1)

    def gain_ratio(self) -> Array:
        ratio: Array = self.gain / np.where(self.information > 0, self.information, 1.0)
        return ratio

    def n_levels(self) -> Array:
        """How many levels of each unordered column are present at each node."""
        counts = np.zeros(self.gain.shape, np.intp)
        for places, pairs, _, children in self._groupings:
            counts.ravel()[places] = np.bincount(pairs, children >= 0)
        return counts

    def listed(self, winners: Array) -> Array:
        """Rows of node, code and child, for the levels of the winning unordered columns."""
        parts = [np.empty((3, 0), np.intp)]
        for places, pairs, codes, children in self._groupings:
            columns, nodes = np.divmod(places, len(self.unit))
            at = ((winners.take(nodes) == columns).take(pairs) & (children >= 0)).nonzero()[0]
            parts.append(np.array([nodes.take(pairs.take(at)), codes.take(at), children.take(at)]))
        return np.concatenate(parts, axis=1)


class Searcher:
    """Searches the levels of one tree."""

    def __init__(self, data: Dataset, workers: Workers) -> None:
        self.data, self.workers, self.ranks = data, workers, data.ranks(workers)
        self.cells = Cells(data.matrix)
        self.kinds = np.array([feature.kind for feature in data.schema.features])
        self.is_unordered = self.kinds == "category"
        self.is_number = self.kinds == "number"
        self.is_discrete = ~(self.is_unordered | self.is_number)
        self._lanes = self._sort_into_lanes()
        self._batch_rows = min(max(BLOCK // len(self.kinds), 2**9), 2**16)

    def search(self, level: Level, rules: SearchRules) -> Findings:
        def run(job: Job) -> tuple[Job, Found]:
            lane, span = job.lane, job.span
            block = Block(
                lane.columns[span],
                lane.gather(span, job.tally.batch.rows, job.tally.batch.sizes[0]),
                int(lane.n_codes[span.stop - 1]),
                None if lane.absent is None else lane.absent[span],
                job.counted,
            )
            return job, (best_groupings if lane.is_unordered else best_cuts)(
                job.tally, block, rules
            )

        batches, elements = level.batches(self._batch_rows), len(level.rows) * len(self.kinds)
        tallies = [rules.tally(level.part(nodes)) for nodes in batches]
        jobs = [job for batch in zip(batches, tallies, strict=True) for job in self._jobs(*batch)]
        return Findings(len(self.kinds), tallies, self.workers.map(run, jobs, elements))

    def _jobs(self, nodes: slice, tally: Tally) -> list[Job]:
        rows, n_nodes = len(tally.batch.rows), len(tally.batch)
        jobs: list[Job] = []
        for lane in self._lanes:
            most = CELLS_PER_ROW * rows / (n_nodes * (1 + tally.width / 12))
            if lane.is_unordered:
                most *= 10
            elif rows * len(lane.columns) < SMALL_BLOCK:
                most = 0
            few = int(lane.n_codes.searchsorted(most, side="right"))
            for start, stop, counted in ((0, few, True), (few, len(lane.columns), False)):
                if start == stop:
                    continue
                cells = min(n_nodes * int(lane.n_codes[stop - 1]), rows) * tally.width
                size = max(rows, cells // 4) if lane.is_unordered else rows
                step = -((start - stop) // max(round((stop - start) * size / BLOCK), 1))
                spans = (slice(at, min(at + step, stop)) for at in range(start, stop, step))
                jobs += (Job(nodes, tally, lane, span, counted) for span in spans)
        return jobs

    def _sort_into_lanes(self) -> list[Lane]:
        ranks = self.ranks
        n_codes = np.maximum(ranks.absent + ranks.has_missing, 2)
        bits = np.frexp(n_codes - 1)[1]
        order = bits.argsort(kind="stable")
        kinds = (2 * self.is_unordered + ranks.has_missing).tolist()
        lanes = []
        for members in groupby(kinds.__getitem__, order.tolist()).values():
            columns, first = np.array(members), members[0]
            codes = ranks.codes if members == list(range(len(kinds))) else ranks.codes[columns]
            codes = codes.astype(np.min_scalar_type(n_codes[columns].max()), copy=False)
            absent = (
                ranks.absent[columns, None].astype(codes.dtype)
                if ranks.has_missing[first]
                else None
            )
            bounds = np.maximum.accumulate(n_codes[columns])
            lanes.append(
                Lane(columns, codes, _by_row(codes), bounds, absent, self.is_unordered[first])
            )
        return lanes


def _by_row(codes: Array) -> Array:
    """The transpose, with short rows padded to a power of two, which `take` copies far faster."""
    width = 1 << (len(codes) - 1).bit_length()
    by_row = np.empty(
        (codes.shape[1], width if width * codes.itemsize <= 32 else len(codes)), codes.dtype
    )
    by_row[:, : len(codes)] = codes.T
    return by_row
