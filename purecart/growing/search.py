"""Every column's best split at every node of a level, in blocks that fit the cache."""

from typing import NamedTuple

import numpy as np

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


class Job(NamedTuple):
    nodes: slice
    tally: Tally
    lane: Lane
    span: slice
    counted: bool


class Searcher:
    """Searches the levels of one tree."""

    def __init__(self, data: Dataset, workers: Workers) -> None:
        self.data, self.workers, self.ranks = data, workers, data.ranks(workers)
        self.cells = Cells(data.matrix)
        self.kinds = np.array([feature.kind for feature in data.schema.features])
        self.is_unordered = self.kinds == "category"
        self.is_number = self.kinds == "number"
        self.is_discrete = ~(self.is_unordered | self.is_number)
        self._lanes = lanes_of(self.ranks, self.is_unordered)
        self._batch_rows = min(max(BLOCK // len(self.kinds), 2**9), 2**16)

    def search(self, level: Level, rules: SearchRules) -> Findings:
        def run(job: Job) -> tuple[slice, Found]:
            lane, span = job.lane, job.span
            block = Block(
                lane.columns[span],
                lane.gather(span, job.tally.batch.rows, job.tally.batch.sizes[0]),
                int(lane.n_codes[span.stop - 1]),
                None if lane.absent is None else lane.absent[span],
                job.counted,
            )
            find = best_groupings if lane.is_unordered else best_cuts
            return job.nodes, find(job.tally, block, rules)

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
