"""What a search for splits is told, and what it reports for a block of columns."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from attrs import frozen

from purecart.arrays import Array
from purecart.growing.level import Level
from purecart.growing.tally import Tally
from purecart.tree.criteria import CRITERIA

QUINLAN_SLACK = 1e-6
"""How far apart two of C4.5's weights or gains may be and still count as equal."""


@frozen
class SearchRules:
    tally: Callable[[Level], Tally]
    categories: Literal["subset", "one_vs_rest", "multiway", "majority"]
    known_only: bool = False
    """Score a column on the rows that have it, rather than learning where the others go."""
    min_rows: int = 1
    wants_information: bool = False
    quinlan_weight: float | None = None
    """C4.5's least weight for a branch; it also turns on that method's rules for numbers."""


class Block(NamedTuple):
    """Some columns' codes for a batch's rows, all below `n_codes`."""

    codes: Array
    n_codes: int
    absent: Array | None
    """Each column's code for a missing value, if any of them has one."""
    counted: bool
    """Whether a table of nodes by codes is small enough to beat sorting."""


class Found(NamedTuple):
    """The best split of each column at each node; its gain is -inf if there is none."""

    gain: Array
    missing: Array | int
    information: Array | float
    cut: Array | int = 0
    """The highest code that goes left."""
    children: Array | None = None
    """Columns by nodes by cells: the child that a level goes to, or -1."""
    names: Array | None = None
    """The same shape: each cell's code."""


def split_information(parts: Array) -> Array:
    """Weight times the entropy of a split's parts, which lie along the first axis."""
    return CRITERIA["entropy"].total(np.asarray(parts, float))
