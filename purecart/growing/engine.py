"""Grows a tree one whole level at a time, for every method."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import evolve, frozen

from purecart.arrays import TIE, Array
from purecart.data.dataset import Dataset
from purecart.data.summary import Visits, summarise
from purecart.growing.level import Level, Runs, gather
from purecart.growing.limits import LeafBudget, Limits
from purecart.growing.search import Findings, Searcher
from purecart.growing.search_rules import SearchRules
from purecart.growing.splits import board_of, board_tests
from purecart.growing.surrogates import find_surrogates
from purecart.prediction.routing import known_weights, spread
from purecart.prediction.switchboard import UNKNOWN, Cells, Switchboard
from purecart.tree.nodes import Label, assemble
from purecart.tree.objective import Objective
from purecart.tree.tree import Tree
from purecart.workers import Workers


@frozen
class Method:
    """What makes a grower ID3, C4.5 or CART."""

    objective: Objective
    rules: SearchRules
    choose: Callable[[Level, Findings], Array]
    """Each node's winning column, or -1."""
    adjust: Callable[[Switchboard], None] = lambda _: None
    surrogates: bool = False


def grow(data: Dataset, method: Method, limits: Limits, threads: int | None) -> Tree:
    schema, objective = data.schema, method.objective
    budget = None if limits.max_leaf_nodes is None else LeafBudget(limits.max_leaf_nodes)
    labels: list[Label] = []
    values: list[Any] = []
    visits, arity, depth = Visits.at_root(data), np.ones(1, np.intp), 0
    with Workers(threads) as workers:
        searcher = Searcher(data, workers)
        while n_nodes := int(arity.sum()):
            summary = summarise(data.targets, len(schema.classes), visits, n_nodes)
            values, stats = summary.describe(schema, objective, values, arity)
            if not depth:
                total_weight = float(summary.weight[0])
            sizes = np.bincount(visits.nodes, minlength=n_nodes)
            is_open = summary.mixed & (sizes >= limits.fewest_rows) & (depth < limits.deepest)
            if budget:
                is_open &= budget.hopeful()
            arity, gains, tests = (
                np.zeros(n_nodes, np.intp),
                np.zeros(n_nodes),
                np.full(n_nodes, None),
            )
            if is_open.any():
                level, places = gather(visits, sizes, summary, is_open)
                findings = searcher.search(level, method.rules)
                winners = method.choose(level, findings)
                if budget or limits.min_impurity or limits.min_impurity_decrease:
                    gains[places] = (
                        np.maximum(findings.gain[winners, np.arange(len(level))], 0) * findings.unit
                    )
                    winners[limits.forbid(findings, gains[places], total_weight)] = -1
                if winners.max() >= 0:
                    board = board_of(searcher, level, findings, winners)
                    tests[places], arity[places], visits, answers = split_level(
                        searcher, level, findings, board, method
                    )
                    visits = spread(visits.at(places.take(visits.nodes)), answers, arity)
            if budget:
                budget.record(gains, arity)
            labels += zip(tests.tolist(), arity.tolist(), values, stats, strict=True)
            depth += 1
    tree = Tree(assemble(labels), schema, objective)
    return budget.choose(tree) if budget else tree


def split_level(
    searcher: Searcher, level: Level, findings: Findings, board: Switchboard, method: Method
) -> tuple[list[Any], Array, Visits, Array]:
    """The level's tests and numbers of children, and the visits that go on, with their answers."""
    method.adjust(board)
    visits, cells, splits = level.visits, Cells(searcher.data.matrix), board.feature >= 0
    arity = np.full(len(level), 2)
    multiway = method.rules.categories == "multiway"
    if multiway:
        np.maximum.at(arity, board.listed[0], board.listed[2] + 1)
    answers = board.answers(cells, visits.nodes, visits.rows)
    if not (all_split := splits.all()):
        answers *= splits.take(visits.nodes)

    children, weights = Runs(arity), known_weights(visits, answers, arity)
    heaviest = children.best(weights[None], TIE * level.summary.weight)[1][0] - children.starts
    learnt, board.missing = board.missing, heaviest
    if not method.rules.known_only and answers.min() == UNKNOWN:
        saw_missing = visits.nodes[answers == UNKNOWN]
        board.missing[saw_missing] = learnt[saw_missing]
    tests = board_tests(board, searcher.data.schema, multiway=multiway)

    if method.surrogates:
        known = (answers != UNKNOWN).nonzero()[0]
        board.surrogates, found = find_surrogates(
            searcher, level, board, visits.take(known), answers[known]
        )
        tests = [
            evolve(t, surrogates=tuple(s)) if s else t for t, s in zip(tests, found, strict=True)
        ]
        unknown = (answers == UNKNOWN).nonzero()[0]
        for node in np.unique(visits.nodes[unknown]).tolist():
            share = findings.gain[board.feature[node], node] / (findings.impurity[node] or 1.0)
            tests[node] = evolve(tests[node], known_gain=float(share))
        answers[unknown] = board.answers(cells, visits.nodes[unknown], visits.rows[unknown])
    if not method.objective.fractional:
        answers = board.settle(answers, visits.nodes)
    if not all_split:
        going = splits.take(visits.nodes).nonzero()[0]
        visits, answers = visits.take(going), answers.take(going)
    return tests, arity * splits, visits, answers
