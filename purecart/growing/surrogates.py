"""Tests on other columns that mimic a split, for rows that lack its own."""

from typing import Any

import numpy as np

from purecart.arrays import TIE, Array
from purecart.data.dataset import Dataset
from purecart.data.summary import Visits, summarise
from purecart.growing.findings import Findings
from purecart.growing.level import Level
from purecart.growing.search import Searcher
from purecart.growing.search_rules import SearchRules
from purecart.growing.signal_tally import AgreementTally
from purecart.growing.splits import board_of, board_tests
from purecart.prediction.switchboard import UNKNOWN, Switchboard
from purecart.tree.tests import Surrogate

MOST_SURROGATES = 5


def rule_out_futile(data: Dataset, level: Level, scores: Array, tolerance: Array) -> None:
    """Where nothing gains, bar columns whose known rows are pure: they would be cut for ever."""
    is_idle = scores.max(axis=0) <= tolerance
    visits = level.visits.take(is_idle.take(level.nodes).nonzero()[0])
    for column in np.flatnonzero((scores[:, is_idle] > -np.inf).any(axis=1)):
        known = visits.take((~np.isnan(data.matrix[column, visits.rows])).nonzero()[0])
        mixed = summarise(data.targets, len(data.schema.classes), known, len(level)).mixed
        scores[column, is_idle & ~mixed] = -np.inf


def place_by_surrogates(
    searcher: Searcher, level: Level, findings: Findings, board: Switchboard, answers: Array
) -> dict[int, dict[str, Any]]:
    """Fills in unknown answers where a surrogate can, and returns new fields for nodes' tests."""
    visits = level.visits
    known, unknown = (answers != UNKNOWN).nonzero()[0], (answers == UNKNOWN).nonzero()[0]
    board.surrogates, found = _find(searcher, level, board, visits.take(known), answers[known])
    answers[unknown] = board.answers(searcher.cells, visits.nodes[unknown], visits.rows[unknown])
    extras: dict[int, dict[str, Any]] = {
        node: {"surrogates": tuple(each)} for node, each in enumerate(found) if each
    }
    for node in np.unique(visits.nodes[unknown]).tolist():
        share = findings.gain[board.feature[node], node] / (findings.impurity[node] or 1.0)
        extras.setdefault(node, {})["known_gain"] = float(share)
    return extras


def _find(
    searcher: Searcher, level: Level, primary: Switchboard, known: Visits, answers: Array
) -> tuple[list[Switchboard], list[list[Surrogate]]]:
    """Boards of the best, second best, … surrogates, and the same as values for each node.

    `known` are the visits that `primary` could answer; a node without a split has all of its own.
    """
    data, nodes = searcher.data, np.arange(len(level))
    sides = np.zeros(len(data), np.intp)
    sides[known.rows] = answers
    summary = summarise(sides, 2, known, len(level))
    findings = searcher.fork().search(
        Level(known, np.bincount(known.nodes, minlength=len(level)), summary),
        SearchRules(
            lambda batch: AgreementTally(batch, sides.take(batch.rows), batch.weights),
            "majority",
            known_only=True,
            every_column=True,
            min_rows=2,
        ),
        parents=nodes,
    )
    agreement, majority = (
        findings.gain / findings.weight,
        summary.table.max(axis=1) / summary.weight,
    )
    agreement[primary.feature, nodes] = -np.inf
    agreement[(agreement <= majority + TIE) | (primary.feature < 0)] = -np.inf

    boards: list[Switchboard] = []
    values: list[list[Surrogate]] = [[] for _ in nodes]
    while (
        len(boards) < MOST_SURROGATES
        and (winners := findings.first_best(agreement, TIE)).max() >= 0
    ):
        _follow_among_all_rows(searcher, level, findings, winners)
        boards.append(board := board_of(searcher, findings, winners))
        said = board.answers(searcher.cells, known.nodes, known.rows)
        votes = (
            (1 - 2 * (said != answers))
            * (said != UNKNOWN)
            * (1 if known.weights is None else known.weights)
        )
        board.reverse = np.bincount(known.nodes, votes, len(level)) < 0
        board.missing[:] = 0
        share = agreement[winners, nodes]
        adjusted = (share - majority) / np.maximum(1 - majority, TIE)
        tests = board_tests(board, searcher)
        for kept, test, *facts in zip(
            values, tests, board.reverse.tolist(), share.tolist(), adjusted.tolist(), strict=True
        ):
            if test:
                kept.append(Surrogate(test, *facts))
        agreement[winners[winners >= 0], nodes[winners >= 0]] = -np.inf
    return boards, values


def _follow_among_all_rows(
    searcher: Searcher, level: Level, findings: Findings, winners: Array
) -> None:
    """As in rpart, a cut lies midway to the node's next value, even in a row with no answer."""
    codes, at = searcher.ranks.codes, (winners, np.arange(len(level)))
    past_cut = findings.places[1][at] + 1
    # Unsigned codes at or below the cut wrap round, which leaves the next one up the smallest.
    above = codes.take(level.expand(winners * codes.shape[1]) + level.rows)
    above -= level.expand(past_cut.astype(codes.dtype))
    findings.places[2][at] = past_cut + np.minimum.reduceat(above, level.starts)
