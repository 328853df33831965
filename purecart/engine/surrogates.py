"""Splits on other columns that mimic a node's own, for the rows that it cannot answer."""

from math import inf
from typing import Any

from purecart.arrays import TIE, Array
from purecart.engine.compiler import jitable, optional
from purecart.engine.criterion import first_best
from purecart.engine.sorted_index import POSITION, count_known, differ
from purecart.engine.workspace import MOST_SURROGATES, Workspace
from purecart.tree.split_table import UNKNOWN


@optional
def find_surrogates(
    extras: Any,
    work: Workspace,
    columns: Array,
    index: Array,
    start: int,
    samples: Array,
    primary: Any,
    found: Array,
    halt: Array,
) -> None:
    """Lists the best few that beat going with the majority; their splits stay in `work.best`."""
    state, stop = work.state, start + len(samples)
    left, right = work.children[0].score, work.children[1].score
    majority = (left if left > right else right) / (left + right)
    usual_side = right - left > TIE * right
    for column in range(len(index)):
        keys, best = index[column, start:stop], work.best[column]
        agreeing, best.reverse = 0.0, False
        if (
            column != primary.column
            and not columns[column].sign
            and differ(keys[0], keys[-1])
            and not halt[0]
        ):
            keys = keys[: count_known(keys)]
            if columns[column].is_category:
                agreeing = _mimic_by_levels(keys, samples, work.sides[column], usual_side)
            else:
                agreeing = _mimic_by_cut(keys, samples, work.candidates, best)
        share = agreeing / (left + right)
        best.score = share if share > majority + TIE else -inf
    primary.first_surrogate = state.n_surrogates
    while primary.n_surrogates < MOST_SURROGATES:
        column, _ = first_best(work.best, TIE)
        if column < 0:
            break
        split, best = found[state.n_surrogates], work.best[column]
        split.column, split.missing, split.reverse = column, 0, best.reverse
        split.agreement, split.adjusted = best.score, (best.score - majority) / (1 - majority)
        best.score = -inf
        state.n_surrogates += 1
        primary.n_surrogates += 1


@jitable
def _vote(sample: Any) -> Any:
    """A sample's weight, positive if it goes right and negative if it goes left."""
    return sample.weight * (2 * sample.child - 1) * (sample.child != UNKNOWN)


@jitable
def _mimic_by_levels(keys: Array, samples: Array, sides: Array, usual_side: bool) -> float:
    """The weight that agrees if each level goes as most of its rows do, or else as most do."""
    level, agreeing, weight, lead = 0, 0.0, 0.0, 0.0
    for i in range(len(keys)):
        vote = _vote(samples[keys[i] & POSITION])
        weight, lead = weight + abs(vote), lead + vote
        if i + 1 == len(keys) or differ(keys[i], keys[i + 1]):
            side = usual_side if abs(lead) <= TIE * weight else lead > 0
            sides[level] = side if weight else UNKNOWN
            level, agreeing, weight, lead = level + 1, agreeing + (weight + abs(lead)) / 2, 0.0, 0.0
    return agreeing


@jitable
def _mimic_by_cut(keys: Array, samples: Array, cuts: Array, best: Any) -> float:
    """The weight that agrees with the best cut that has two rows on each side.

    As in rpart, it lies midway to the node's next value, even in a row that has no child yet.
    """
    first, last, rows, weight, lead = len(keys), 0, 0, 0.0, 0.0
    previous = 0
    for i in range(len(keys)):
        sample = samples[keys[i] & POSITION]
        weight, lead = weight + abs(_vote(sample)), lead + _vote(sample)
        cuts[i].weight = lead
        if sample.child != UNKNOWN:
            first = i if rows < 2 <= rows + sample.count else first
            rows, last, previous = rows + sample.count, i if sample.count > 1 else previous, i
    for i in range(first, last):
        margin = abs(cuts[i].weight) + abs(lead - cuts[i].weight)
        cuts[i].score = (weight + margin) / 2 if differ(keys[i], keys[i + 1]) else -inf
    at, top = first_best(cuts[first:last], TIE * weight)
    best.position, best.reverse = first + at + 1, cuts[first + at].weight > 0
    return top
