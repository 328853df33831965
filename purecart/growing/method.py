"""What sets the growers apart, and how a level's chosen tests send its rows on."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen

from purecart.arrays import TIE, Array
from purecart.data.summary import Visits
from purecart.growing.findings import Findings
from purecart.growing.level import Level, Runs
from purecart.growing.search import Searcher
from purecart.growing.search_rules import SearchRules
from purecart.growing.surrogates import place_by_surrogates
from purecart.prediction.routing import known_weights
from purecart.prediction.switchboard import UNKNOWN, Switchboard
from purecart.tree.objective import Objective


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
