"""The candidate tests at a root, with the figures that a textbook would tabulate."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from attrs import evolve, frozen

from purecart.data.dataset import Dataset
from purecart.data.summary import Visits, summarise
from purecart.growing.level import gather
from purecart.growing.measures import CriterionOption, measure
from purecart.growing.method import Method, split_level
from purecart.growing.search import Searcher
from purecart.growing.search_rules import SearchRules, split_information
from purecart.growing.splits import board_of, board_tests
from purecart.growing.tally import Sums
from purecart.prediction.switchboard import Switchboard
from purecart.stage import require_one_of, staged
from purecart.tree.tests import Test
from purecart.tree.tree import Printable
from purecart.workers import Workers


@frozen
class SplitScore:
    """A `test`, the mean `impurity` after it, its `gain`, and that ÷ its split information."""

    test: Test
    impurity: float
    gain: float
    gain_ratio: float


class SplitScores(Printable, tuple[SplitScore, ...]):
    """A tuple of `SplitScore` that prints as a table."""

    __slots__ = ()


@staged
def split_scores(
    data: Dataset,
    /,
    *,
    criterion: CriterionOption = None,
    categories: Literal["subset", "one_vs_rest", "multiway"] = "subset",
) -> SplitScores:
    """Each column's best test (or, one against the rest, each level's), best first.

    >>> best = pc.split_scores(loan, criterion="entropy", categories="multiway")[0]
    >>> best.test.feature, round(best.gain, 3), round(best.gain_ratio, 3)
    ('有房子', 0.42, 0.433)
    """
    require_one_of("categories", categories, "subset", "one_vs_rest", "multiway")
    objective, tally = measure(data, criterion)
    method = Method(
        objective, SearchRules(tally, categories, every_column=True), lambda _, found: found.gain
    )
    visits = Visits.at_root(data)
    summary = summarise(data.targets, len(data.schema.classes), visits, 1)
    root, _ = gather(visits, np.array([len(visits.rows)]), summary, np.array([True]))
    searcher = Searcher(data, Workers(1))
    findings, whole = searcher.search(root, method.rules), tally(root)
    before = float(findings.impurity[0] * findings.unit[0] / summary.weight[0])

    def scored(board: Switchboard) -> SplitScore:
        _, (arity,), _, answers, _ = split_level(searcher, root, findings, board, method)
        (test,) = board_tests(board, searcher, multiway=categories == "multiway")
        parts, at_root = whole.table(answers[None].astype(np.intp), arity), np.zeros(1, np.intp)
        total = Sums(*(sums.sum(axis=-1, keepdims=True) for sums in parts))
        removed = whole.impurity(total, at_root).sum() - whole.impurity(parts, at_root).sum()
        is_nothing = abs(removed) <= whole.tolerance[0]
        gain = 0.0 if is_nothing else float(removed * whole.unit[0] / summary.weight[0])
        information = float(split_information(parts.weight) / whole.node_weight[0])
        return SplitScore(test, max(before - gain, 0.0), gain, gain / information)

    scores = []
    for column in (findings.gain[:, 0] > -np.inf).nonzero()[0]:
        board = board_of(searcher, findings, np.array([column]))
        has_many = categories == "one_vs_rest" and board.listed.shape[1] > 2
        for pair in _each_level_alone(board) if has_many else ():
            scores.append(max(map(scored, pair), key=_rank(before)))
        if not (has_many and board.listed[2].any()):  # the best may set missing values apart
            scores.append(scored(board))
    return SplitScores(sorted(scores, key=_rank(before), reverse=True))


def _each_level_alone(board: Switchboard) -> Iterator[list[Switchboard]]:
    """For each level, the test with missing values on its side and on the other."""
    tests, codes, _ = board.listed
    for code in codes:
        listed = np.array([tests, codes, codes != code])
        yield [evolve(board, listed=listed, missing=np.array([side])) for side in (0, 1)]


def _rank(before: float) -> Any:
    """A sort key under which gains that differ only by rounding keep their order."""
    return lambda score: round(score.gain / (before or 1.0), 10)
