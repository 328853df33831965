"""Grows a tree one whole level at a time, for every method."""

from typing import Any

import numpy as np
from attrs import evolve

from purecart.arrays import Array
from purecart.data.census import Census
from purecart.data.dataset import Dataset
from purecart.data.summary import Visits, summarise
from purecart.growing.findings import Findings
from purecart.growing.level import Level, gather
from purecart.growing.limits import LeafBudget, Limits
from purecart.growing.method import Method, split_level
from purecart.growing.search import ROOT, Searcher
from purecart.growing.splits import board_of, board_tests, joined
from purecart.prediction.routing import spread
from purecart.prediction.switchboard import Switchboard
from purecart.tree.bulk import collector_paused
from purecart.tree.nodes import assemble
from purecart.tree.tree import Tree
from purecart.workers import Workers


def grow(data: Dataset, method: Method, limits: Limits, threads: int | None) -> Tree:
    with Workers(threads) as workers:
        searcher = Searcher(data, workers, fractional=method.objective.fractional)
        growth = _Growth(searcher, method, limits)
        visits: Visits | None = Visits.at_root(data)
        while visits is not None:
            visits = growth.add_level(visits)
    return growth.tree()


class _Growth:
    """A tree so far, as arrays. Its nodes are numbered breadth first, and built at the end."""

    def __init__(self, searcher: Searcher, method: Method, limits: Limits) -> None:
        self.searcher, self.data, self.method, self.limits = searcher, searcher.data, method, limits
        self.budget = None if limits.max_leaf_nodes is None else LeafBudget(limits.max_leaf_nodes)
        self.census = Census(self.data.schema, method.objective)
        self.arities: list[Array] = []
        self.boards: list[tuple[Array, Switchboard]] = []
        self.extras: dict[int, dict[str, Any]] = {}
        self.first, self.parents = 0, ROOT

    def add_level(self, visits: Visits) -> Visits | None:
        """Records the nodes that these visits are to; returns the visits to their children."""
        data, width = self.data, len(self.parents)
        summary = summarise(data.targets, len(data.schema.classes), visits, width)
        self.census.add(summary)
        self.arities.append(arity := np.zeros(width, np.intp))
        is_counted = visits.weights is None
        sizes = (
            summary.weight.astype(np.intp) if is_counted else np.bincount(visits.nodes, None, width)
        )
        is_open = summary.mixed & (sizes >= self.limits.fewest_rows)
        if self.budget:
            is_open &= self.budget.hopeful()
        if len(self.arities) > self.limits.deepest or not is_open.any():
            return None

        level, places = gather(visits, sizes, summary, is_open)
        findings = self.searcher.search(level, self.method.rules, self.parents.take(places))
        winners, gains = self._choose(level, findings)
        if winners.max() < 0:
            return None
        split = split_level(
            self.searcher, level, findings, board_of(self.searcher, findings, winners), self.method
        )
        arity[places], numbers = split.arity, self.first + places
        self.boards.append((numbers, split.board))
        self.extras.update((int(numbers[node]), fields) for node, fields in split.extras.items())
        self.first += width
        in_level = np.zeros(width, np.intp)
        in_level[places] = np.arange(len(level))
        self.parents = in_level.repeat(arity)
        if self.budget:
            self.budget.record(np.bincount(places, gains, width), arity)
        return spread(split.visits.at(places.take(split.visits.nodes)), split.answers, arity)

    def _choose(self, level: Level, findings: Findings) -> tuple[Array, Array | None]:
        """Each node's winning column or -1; and its gain, if any limit needs that."""
        limits, winners = self.limits, self.method.choose(level, findings)
        if not (self.budget or limits.min_impurity or limits.min_impurity_decrease):
            return winners, None
        gains = np.maximum(findings.gain[winners, np.arange(len(level))], 0) * findings.unit
        winners[limits.forbid(findings, gains, float(self.data.weights.sum()))] = -1
        return winners, gains

    @collector_paused()
    def tree(self) -> Tree:
        arity, multiway = np.concatenate(self.arities), self.method.rules.categories == "multiway"
        tests = board_tests(joined(self.boards, len(arity)), self.searcher, multiway=multiway)
        for number, fields in self.extras.items():
            tests[number] = evolve(tests[number], **fields)
        columns = tests, arity.tolist(), *self.census.result(arity)
        labels: Any = zip(*map(reversed, columns), strict=True)
        tree = Tree(assemble(labels), self.data.schema, self.method.objective)
        return self.budget.choose(tree) if self.budget else tree
