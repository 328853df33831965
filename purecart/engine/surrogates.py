"""Splits on other columns that mimic a node's own, for the rows that it cannot answer."""

from math import inf
from typing import Any

from purecart.arrays import TIE, Array
from purecart.engine.compiler import jitable
from purecart.engine.criterion import first_best
from purecart.engine.sorted_index import POSITION, count_known, differ
from purecart.tree.split_table import UNKNOWN


@jitable
def score_surrogate(
    is_category: bool,
    keys: Array,
    samples: Array,
    children: Array,
    sides: Array,
    cuts: Array,
    best: Any,
) -> None:
    """Scores a column by the share of weight that it can send the node's own way.

    That must beat going with the majority. Its `gain` is how much of the way it is to perfect.
    """
    left, right = children[0].score, children[1].score
    majority = (left if left > right else right) / (left + right)
    keys, best.reverse = keys[: count_known(keys)], False
    if is_category:
        share = _mimic_by_levels(keys, samples, sides, right - left > TIE * right) / (left + right)
    else:
        share = _mimic_by_cut(keys, samples, cuts, best) / (left + right)
    if share > majority + TIE:
        best.score, best.gain = share, (share - majority) / (1 - majority)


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
        vote = _vote(samples[keys[i] & POSITION])
        weight, lead = weight + abs(vote), lead + vote
        cuts[i].weight = lead
        if vote:
            rows, last, previous = rows + 1, previous, i
            first = i if rows == 2 else first
    for i in range(first, last):
        margin = abs(cuts[i].weight) + abs(lead - cuts[i].weight)
        cuts[i].score = (weight + margin) / 2 if differ(keys[i], keys[i + 1]) else -inf
    at, top = first_best(cuts[first:last], TIE * weight)
    best.position, best.reverse = first + at + 1, cuts[first + at].weight > 0
    return top
