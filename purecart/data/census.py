"""Summaries of a tree's levels, turned into the values and statistics that nodes hold."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from attrs import evolve

from purecart.arrays import Array
from purecart.data.summary import Summary
from purecart.tree.bulk import collector_paused, many_class_stats, many_mean_stats
from purecart.tree.objective import Objective
from purecart.tree.schema import Schema

MOST_WAITING = 2**21
"""Counts held as arrays. Converting many at once is fast, but arrays cannot share their zeros."""


class Census:
    """Takes each level's summary in turn, from the root down."""

    def __init__(self, schema: Schema, objective: Objective) -> None:
        self._schema, self._objective = schema, objective
        self._values: list[Any] = []
        self._stats: list[Any] = []
        self._unreached: list[int] = []
        self._waiting: list[Summary] = []
        self._cells = 0

    def add(self, summary: Summary) -> None:
        if self._cells > MOST_WAITING:
            self._convert()
        self._waiting.append(summary)
        self._cells += summary.table.size

    def result(self, arity: Array, otherwise: Any = None) -> tuple[list[Any], list[Any]]:
        """Values and statistics, breadth first. An unreached root predicts `otherwise`."""
        self._convert()
        values, stats = self._values, self._stats
        parents = np.arange(len(arity)).repeat(arity).tolist() if self._unreached else []
        for index in self._unreached:
            values[index] = values[parents[index - 1]] if index else otherwise
            if not self._schema.classes:
                stats[index] = evolve(stats[index], mean=values[index])
        return values, stats

    def _convert(self) -> None:
        weight, table, _ = map(np.concatenate, zip(*self._waiting, strict=True))
        self._waiting, self._cells = [], 0
        self._unreached += ((weight == 0).nonzero()[0] + len(self._values)).tolist()
        with collector_paused():
            if classes := self._schema.classes:
                self._values += map(classes.__getitem__, self._objective.decide(table).tolist())
                self._stats += many_class_stats(weight.tolist(), _tuples(table))
            else:
                means, sses = table.T.tolist()
                self._values += means
                self._stats += many_mean_stats(weight.tolist(), means, sses)


def _tuples(counts: Array) -> Iterable[tuple[float, ...]]:
    """With many classes most counts are zero and many leaves alike, so those are shared."""
    if counts.shape[1] <= 4:
        return zip(*counts.T.tolist(), strict=True)
    boxed, present = np.empty(counts.shape, object), (counts > 0).ravel().nonzero()[0]
    boxed.fill(0.0)
    boxed.ravel()[present] = counts.take(present)
    rows = map(tuple, boxed.tolist())
    shared: dict[tuple[float, ...], tuple[float, ...]] = {}
    return (shared.setdefault(row, row) for row in rows) if counts.shape[1] > 64 else rows
