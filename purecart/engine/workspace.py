"""What the kernels that grow a tree are told, and the arrays that they work in."""

from typing import Any, NamedTuple

import numpy as np

from purecart.arrays import Array, record
from purecart.families import Family

CRITERIA = ("gini", "entropy", "squared_error", "poisson", "absolute_error")
GINI, ENTROPY, SQUARED_ERROR, POISSON, ABSOLUTE_ERROR, CUSTOM = range(len(CRITERIA) + 1)
SUBSET, ONE_VS_REST, MULTIWAY = range(3)
LEARN, SURROGATE, SHARE = range(3)
GAIN, GAIN_RATIO, C45 = range(3)

WHOLE, KNOWN, LEFT, RIGHT, LEVELS = range(5)
"""The rows of `sums`: the node, the part of it that a column is scored on, that part's two
sides, and each level present. After those come the questions for a user's criterion."""
ROWS, GIVEN, WEIGHT, SQUARES, SIGNAL = range(5)
"""The columns of `sums`. From SIGNAL on, each class present has a slot."""

MOST_LEVELS_IN_FULL = 12
MOST_SURROGATES = 5
CELLS_ASKED = 2**16
"""A user's criterion is called once its questions fill this many cells of `sums`."""


def code_of(family: Family) -> int:
    name = family.objective.criterion
    return CRITERIA.index(name) if name in family.criteria else CUSTOM


class Rules(NamedTuple):
    """A method and its limits."""

    categories: int = SUBSET
    missing: int = LEARN
    choice: int = GAIN
    criterion: int = GINI
    n_classes: int = 0
    max_depth: float = np.inf
    min_split_rows: float = 2
    min_leaf_rows: int = 1
    min_leaf_weight: float = -np.inf
    limits_exposure: bool = False
    """Whether that least weight is one of exposure."""
    c45_leaf_rows: float = 0.0
    mean_weight: float = 1.0
    """C4.5 takes weights for numbers of rows, so it measures them in this."""
    min_impurity: float = 0.0
    min_gain: float = 0.0
    min_priority: float = -np.inf
    splits_pure_nodes: bool = False
    most_rows_alone: float = np.inf
    has_leaf_budget: bool = False
    max_features: int = 2**62
    seed: int = 0
    followed_class: int = 0
    """The class whose probability is to be monotone."""
    prior_events: float = 0.0
    prior_exposure: float = 0.0


class Progress(NamedTuple):
    """The output so far, and the node in hand: its weights in `quantum`s and gains in `unit`s."""

    n_nodes: int
    n_values: int
    n_surrogates: int
    n_levels: int
    quantum: float
    rows_in_quantum: float
    unit: float
    centre: float
    step: float
    square_step: float
    spread: float
    width: int
    weight: float
    impurity: float
    known_impurity: float
    tolerance: float
    low: float
    high: float
    followed_slot: int
    sign: int
    first_cut: int
    last_cut: int
    first_asked: int
    n_asked: int
    is_answered: bool


STATE = record(**Rules.__annotations__, **Progress.__annotations__)
COLUMN = record(
    n_levels=int, is_category=bool, is_discrete=bool, guard=float, is_averaged=bool, sign=int
)
"""`guard` is the strength, from 0 to 1, of CART's guard against its many levels. `is_averaged`
says whether it counts toward C4.5's average gain."""
SAMPLE = record(row="i4", child="i4", count=int, target=float, exposure=float, weight=float)
"""A row at a node, or C4.5's part of one."""
SCALED = record(weight=float, signal=float, given=float, slot="i4", count="i4")
"""A sample in whole numbers, whose sums are exact and so do not depend on the rows' order.

Its signal is its weight times its residual, or times whether it is of the first class present.
Its weight counts its exposure, priors and loss, and `given` is what `min_leaf_weight` counts.
"""
CANDIDATE = record(score=float, weight=float, position=int, middle=float)
"""A split, with the weight and rows on its left, and the bound that it sets if it is monotone."""
BEST = record(
    score=float,
    gain=float,
    information=float,
    position=int,
    missing=int,
    discount=float,
    middle=float,
    reverse=bool,
    is_drawn=bool,
)
"""A column's best split."""
CHILD = record(score=float, start=int, count=int, filled=int)
"""Its score is its weight, so that the best child is the heaviest."""


class Workspace(NamedTuple):
    state: Any
    counts: Array
    unsorted: Array
    """Keys that take a node's samples as they come, in one run."""
    scaled: Array
    sums: Array
    candidates: Array
    best: Array
    sides: Array
    """For each column's best split, the child that each level present goes to."""
    children: Array
    spare_keys: Array
    spare_samples: Array
    moves: Array


def workspace(rules: Rules, columns: Array, size: int, room: int) -> Workspace:
    """For nodes of up to `size` samples, whose children have up to `room` between them."""
    arity = int(columns["n_levels"].max()) + 2
    n_levels, n_candidates = min(arity, size), 2 * size + 2**MOST_LEVELS_IN_FULL
    n_asked = (CELLS_ASKED // SIGNAL + 4 * n_candidates) * (rules.criterion == CUSTOM)
    state = np.array([rules + (0,) * len(Progress._fields)], STATE)[0]
    state["first_asked"] = LEVELS + n_levels
    return Workspace(
        state,
        np.empty(rules.n_classes),
        np.arange(size),
        np.empty(size, SCALED),
        np.empty((LEVELS + n_levels + n_asked, SIGNAL + max(rules.n_classes, 2))),
        np.empty(n_candidates, CANDIDATE),
        np.empty(len(columns), BEST),
        np.empty((len(columns), n_levels), np.int32),
        np.empty(arity, CHILD),
        np.empty(size, np.int64),
        np.empty(size, SAMPLE),
        np.empty((2, room), np.int32),
    )
