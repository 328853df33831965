"""Every column's best split at every node of a level, in blocks that fit the cache."""

from copy import copy
from math import ceil
from typing import NamedTuple

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset
from purecart.growing.cuts import best_cuts
from purecart.growing.findings import Findings
from purecart.growing.groupings import best_groupings
from purecart.growing.lanes import Lane, lanes_of
from purecart.growing.level import Level
from purecart.growing.search_rules import SMALL_BLOCK, Block, Found, SearchRules
from purecart.growing.tally import Tally
from purecart.prediction.switchboard import Cells
from purecart.workers import BLOCK, Workers

CELLS_PER_ROW = 0.3
"""Counting beats sorting while a table has fewer cells than this for each row.

Each dozen channels doubles a cell's cost. An unordered column's empty cells cost a tenth as much.
"""

ROOT = np.zeros(1, np.intp)


class Job(NamedTuple):
    nodes: slice
    tally: Tally
    lane: Lane
    span: slice
    counted: bool


class Searcher:
    """Searches the levels of one tree."""

    def __init__(self, data: Dataset, workers: Workers, *, fractional: bool = False) -> None:
        self.data, self.workers, self.ranks = data, workers, data.ranks(workers)
        self.cells = Cells(data.matrix)
        self.kinds = np.array([feature.kind for feature in data.schema.features])
        self.is_unordered = self.kinds == "category"
        self.is_number = self.kinds == "number"
        self.is_discrete = ~(self.is_unordered | self.is_number)
        whole_rows = not (fractional and self.ranks.has_missing.any())
        self._lanes = lanes_of(self.ranks, self.is_unordered, workers, whole_rows=whole_rows)
        self._batch_rows = min(max(8 * BLOCK // len(self.kinds), 2**9), 2**16)

    def search(self, level: Level, rules: SearchRules, parents: Array = ROOT) -> Findings:
        """Each of the level's nodes is a part of its parent, a node of the level last searched."""
        batches, elements = level.batches(self._batch_rows), len(level.rows) * len(self.kinds)
        tallies = [rules.tally(level.part(nodes)) for nodes in batches]
        lineups = [lane.lineup for lane in self._lanes if lane.lineup]
        for lineup in lineups:
            lineup.follow(level, parents)
        payloads = self._payload_by_row(tallies) if lineups else np.empty(0)
        jobs = [job for batch in zip(batches, tallies, strict=True) for job in self._jobs(*batch)]
        found = self.workers.map(lambda job: self._run(job, rules, payloads), jobs, elements)
        return Findings(
            len(self.kinds), tallies, zip((job.nodes for job in jobs), found, strict=True)
        )

    def fork(self) -> "Searcher":
        """A searcher that can go on from here to other levels than this one will."""
        other = copy(self)
        other._lanes = [
            lane._replace(lineup=lane.lineup.fork()) if lane.lineup else lane
            for lane in self._lanes
        ]
        return other

    def _payload_by_row(self, tallies: list[Tally]) -> Array:
        bits = max(tally.payload_bits for tally in tallies)
        payloads = np.empty(len(self.data), np.min_scalar_type(2**bits - 1))
        for tally in tallies:
            payloads[tally.batch.rows] = tally.payload
        return payloads

    def _jobs(self, nodes: slice, tally: Tally) -> list[Job]:
        rows, n_nodes = len(tally.batch.rows), len(tally.batch)
        jobs: list[Job] = []
        for lane in self._lanes:
            most = CELLS_PER_ROW * rows / (n_nodes * (1 + tally.width / 12))
            if lane.is_unordered:
                most *= 10
            elif lane.lineup or rows * len(lane.columns) < SMALL_BLOCK:
                most = 0
            few = int(lane.n_codes.searchsorted(most, side="right"))
            for start, stop, counted in ((0, few, True), (few, len(lane.columns), False)):
                if start == stop:
                    continue
                cells = min(n_nodes * int(lane.n_codes[stop - 1]), rows) * tally.width
                size = max(rows, cells // 4) if lane.is_unordered else rows
                step = ceil((stop - start) / self._share_out((stop - start) * size / BLOCK))
                spans = (slice(at, min(at + step, stop)) for at in range(start, stop, step))
                jobs += (Job(nodes, tally, lane, span, counted) for span in spans)
        return jobs

    def _share_out(self, blocks: float) -> int:
        """Jobs of two blocks spend less time on the GIL, but no thread should go without."""
        return max(round(blocks / 2), min(self.workers.threads, ceil(blocks)))

    def _run(self, job: Job, rules: SearchRules, payload_by_row: Array) -> Found:
        nodes, tally, lane, span, counted = job
        batch, absent = tally.batch, None if lane.absent is None else lane.absent[span]

        def find(codes: Array, payload: Array | None = None, may_tie: bool = True) -> Found:
            n_codes = int(lane.n_codes[span.stop - 1])
            block = Block(lane.columns[span], codes, n_codes, absent, counted, payload, may_tie)
            return (best_groupings if lane.is_unordered else best_cuts)(tally, block, rules)

        if not lane.lineup:
            return find(lane.gather(span, batch.rows, batch.sizes[0]))
        rows = lane.lineup.rows(span, nodes, batch.sizes)
        payload = payload_by_row.take(rows)
        if lane.lineup.may_tie or absent is not None:
            offsets = np.arange(span.start, span.stop)[:, None] * lane.codes.shape[1]
            return find(lane.codes.take(rows + offsets), payload)
        # Where no values tie, rows can stand in for their codes until the cuts are chosen.
        found = find(rows, payload, may_tie=False)
        cut, following = self.ranks.codes[found.column, np.array([found.cut, found.following])]
        return found._replace(cut=cut, following=following)
