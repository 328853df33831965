"""What a search for splits is told, and what it reports for a block of columns."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from attrs import frozen

from purecart.arrays import Array
from purecart.growing.level import Level
from purecart.growing.tally import Tally
from purecart.tree.criteria import CRITERIA

SMALL_BLOCK = 2**11
"""Below this many elements it is the calls that take the time, so the route with fewest wins."""

QUINLAN_SLACK = 1e-6
"""How far apart two of C4.5's weights or gains may be and still count as equal."""


@frozen
class SearchRules:
    tally: Callable[[Level], Tally]
    categories: Literal["subset", "one_vs_rest", "multiway", "majority"]
    known_only: bool = False
    """Score a column on the rows that have it, rather than learning where the others go."""
    min_rows: int = 1
    every_column: bool = False
    """Report each column's best cut, not just those that could have the highest gain."""
    wants_information: bool = False
    quinlan_weight: float | None = None
    """C4.5's least weight for a branch; it also turns on that method's rules for numbers."""


class Block(NamedTuple):
    """Some columns' codes for a batch's rows, all below `n_codes`."""

    columns: Array
    codes: Array
    n_codes: int
    absent: Array | None
    """Each column's code for a missing value, if any of them has one."""
    counted: bool
    """Whether a table of nodes by codes is small enough to beat sorting."""
    payload: Array | None = None
    """Once the codes ascend within each node, the tally's payload in the same order."""
    may_tie: bool = True


class Found(NamedTuple):
    """The best splits, by nodes along the last axis; a gain of -inf means none."""

    column: Array
    gain: Array
    information: Array | None
    missing: Array | int
    cut: Array | int = 0
    """The last code on the left."""
    following: Array | int = 0
    """The first code on the right."""
    listed: tuple[Array, Array, Array] | None = None
    """For unordered columns: each level's pair of column and node, code, and child or -1."""


def split_information(parts: Array) -> Array:
    """Weight times the entropy of a split's parts, which lie along the first axis."""
    return CRITERIA["entropy"].total(np.asarray(parts, float))
