"""Grows a tree one whole level at a time, for every method."""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve, frozen

from purecart.arrays import TIE, Array
from purecart.data.census import Census
from purecart.data.dataset import Dataset
from purecart.data.summary import Visits, summarise
from purecart.growing.level import Level, Runs, gather
from purecart.growing.limits import LeafBudget, Limits
from purecart.growing.search import Findings, Searcher
from purecart.growing.search_rules import SearchRules
from purecart.growing.splits import board_of, board_tests, joined
from purecart.growing.surrogates import place_by_surrogates
from purecart.prediction.routing import known_weights, spread
from purecart.prediction.switchboard import UNKNOWN, Switchboard
from purecart.tree.bulk import collector_paused
from purecart.tree.nodes import assemble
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


class Split(NamedTuple):
    """A level's tests and numbers of children, and the visits that go on, with their answers."""

    board: Switchboard
    arity: Array
    visits: Visits
    answers: Array
    extras: dict[int, dict[str, Any]]
    """More fields for some nodes' tests."""


def grow(data: Dataset, method: Method, limits: Limits, threads: int | None) -> Tree:
    budget = None if limits.max_leaf_nodes is None else LeafBudget(limits.max_leaf_nodes)
    needs_gains = bool(budget or limits.min_impurity or limits.min_impurity_decrease)
    census, visits = Census(data.schema, method.objective), Visits.at_root(data)
    total_weight = float(data.weights.sum()) if needs_gains else 0.0
    arities, boards, numbers = [], [], []
    extras: dict[int, dict[str, Any]] = {}
    first, n_nodes = 0, 1
    with Workers(threads) as workers:
        searcher = Searcher(data, workers)
        for depth in count():
            census.add(
                summary := summarise(data.targets, len(data.schema.classes), visits, n_nodes)
            )
            arities.append(arity := np.zeros(n_nodes, np.intp))
            sizes = (
                summary.weight.astype(np.intp)
                if visits.weights is None
                else np.bincount(visits.nodes, minlength=n_nodes)
            )
            is_open = summary.mixed & (sizes >= limits.fewest_rows)
            if budget:
                is_open &= budget.hopeful()
            if depth >= limits.deepest or not is_open.any():
                break
            level, places = gather(visits, sizes, summary, is_open)
            findings = searcher.search(level, method.rules)
            winners, gains = method.choose(level, findings), np.zeros(n_nodes)
            if needs_gains:
                gains[places] = (
                    np.maximum(findings.gain[winners, np.arange(len(level))], 0) * findings.unit
                )
                winners[limits.forbid(findings, gains[places], total_weight)] = -1
            if winners.max() < 0:
                break
            split = split_level(
                searcher, level, findings, board_of(searcher, findings, winners), method
            )
            arity[places] = split.arity
            visits = spread(split.visits.at(places.take(split.visits.nodes)), split.answers, arity)
            boards.append(split.board)
            numbers.append(first + places)
            extras.update(
                (first + int(places[node]), fields) for node, fields in split.extras.items()
            )
            first, n_nodes = first + n_nodes, int(arity.sum())
            if budget:
                budget.record(gains, arity)

    with collector_paused():
        arity = np.concatenate(arities)
        tests = board_tests(
            joined(boards, numbers, len(arity)),
            searcher,
            multiway=method.rules.categories == "multiway",
        )
        for number, fields in extras.items():
            tests[number] = evolve(tests[number], **fields)
        labels: Any = zip(
            *map(reversed, (tests, arity.tolist(), *census.result(arity))), strict=True
        )
        tree = Tree(assemble(labels), data.schema, method.objective)
    return budget.choose(tree) if budget else tree


def split_level(
    searcher: Searcher, level: Level, findings: Findings, board: Switchboard, method: Method
) -> Split:
    method.adjust(board)
    visits, splits = level.visits, board.feature >= 0
    arity = np.full(len(level), 2)
    if method.rules.categories == "multiway":
        np.maximum.at(arity, board.listed[0], board.listed[2] + 1)
    answers = board.answers(searcher.cells, visits.nodes, visits.rows)
    if not (all_split := splits.all()):
        answers *= splits.take(visits.nodes)

    children, weights = Runs(arity), known_weights(visits, answers, arity)
    heaviest = children.best(weights[None], TIE * level.summary.weight)[1][0] - children.starts
    learnt, board.missing = board.missing, heaviest
    if not method.rules.known_only and answers.min() == UNKNOWN:
        saw_missing = visits.nodes[answers == UNKNOWN]
        board.missing[saw_missing] = learnt[saw_missing]
    extras = (
        place_by_surrogates(searcher, level, findings, board, answers) if method.surrogates else {}
    )
    if not method.objective.fractional:
        answers = board.settle(answers, visits.nodes)
    if not all_split:
        going = splits.take(visits.nodes).nonzero()[0]
        visits, answers = visits.take(going), answers.take(going)
    return Split(board, arity * splits, visits, answers, extras)
