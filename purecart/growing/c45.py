"""Quinlan's C4.5, by the rules that Weka's J48 follows."""

from functools import cache

import numpy as np
from attrs import evolve

from purecart.arrays import Array, ranges
from purecart.data.dataset import Dataset
from purecart.growing.engine import grow
from purecart.growing.findings import Findings
from purecart.growing.level import Level
from purecart.growing.limits import Limits
from purecart.growing.measures import measure, require_classes
from purecart.growing.method import Method
from purecart.growing.search_rules import QUINLAN_SLACK, SearchRules
from purecart.prediction.switchboard import Switchboard
from purecart.stage import staged
from purecart.tree.tree import Tree

NEGLIGIBLE = 1e-3


@staged
def c45(
    data: Dataset,
    /,
    *,
    max_depth: int | None = None,
    min_samples_split: int = 2,
    min_samples_leaf: float = 2,
    max_leaf_nodes: int | None = None,
    min_impurity_decrease: float = 0.0,
    min_impurity: float = 0.0,
    threads: int | None = None,
) -> Tree:
    """Grow an unpruned C4.5 tree; two children of each branch weigh `min_samples_leaf` or more.

    >>> pc.pipe(loan, pc.c45(), pc.prune_pessimistic(raise_on=loan)).n_leaves
    3
    """
    require_classes(data, "c45")
    if not min_samples_leaf > 0:
        raise ValueError(f"min_samples_leaf must be a positive weight; got {min_samples_leaf!r}")
    limits = Limits(
        max_depth, min_samples_split, 1, max_leaf_nodes, min_impurity_decrease, min_impurity
    )
    objective, tally = measure(data, "entropy")
    rules = SearchRules(
        tally,
        "multiway",
        known_only=True,
        every_column=True,
        wants_information=True,
        quinlan_weight=min_samples_leaf,
    )
    present = data.weights > 0
    n_levels = np.array([len(f.levels) * (f.kind == "category") for f in data.schema.features])
    is_averaged = (n_levels == 0) | (n_levels < 0.3 * present.sum() - QUINLAN_SLACK)
    is_averaged |= not is_averaged.any()

    def choose(_: Level, findings: Findings) -> Array:
        """The best gain ratio among the columns whose gain is at least average."""
        gain, ratio = findings.gain / findings.weight, findings.gain_ratio()
        counted = (gain > -np.inf) & is_averaged[:, None]
        average = np.where(counted, gain, 0).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
        eligible = (gain >= average - NEGLIGIBLE) & (ratio > QUINLAN_SLACK) & counted.any(axis=0)
        return findings.first_best(np.where(eligible, ratio, -np.inf), QUINLAN_SLACK)

    @cache
    def training_values(column: int) -> Array:
        return np.unique(data.matrix[column, present])

    def adjust(board: Switchboard) -> None:
        """Give every declared level a child, and lower thresholds onto training values."""
        counts = np.where(board.feature >= 0, n_levels[board.feature], 0)
        codes = ranges(0, counts)
        board.listed = np.array([np.arange(len(counts)).repeat(counts), codes, codes])
        for column in set(board.feature[(board.feature >= 0) & (counts == 0)].tolist()):
            at, values = board.feature == column, training_values(column)
            board.threshold[at] = _value_at_or_below(values, board.threshold[at])

    method = Method(evolve(objective, fractional=True), rules, choose, adjust)
    return _collapse_useless(grow(data, method, limits, threads))


def _value_at_or_below(values: Array, midpoints: Array) -> Array:
    at = values.searchsorted(midpoints, side="right") - 1
    below, above = values[at], values.take(at + 1, mode="clip")
    # A value can miss the midpoint by rounding alone; the far neighbour is never that close.
    with np.errstate(invalid="ignore", over="ignore"):
        is_midpoint = (above - midpoints < 1e-9 * (midpoints - below)) & np.isfinite(below)
    return np.where(is_midpoint, above, np.where(np.isfinite(below), below, midpoints))


def _collapse_useless(tree: Tree) -> Tree:
    """Collapse each branch whose leaves make as many training errors as it would alone."""
    layout = tree.layout
    errors = layout.weight - np.array([max(node.stats.counts) for node in layout.nodes])  # type: ignore[union-attr]
    useless = (layout.arity > 0) & (layout.sum_leaves(errors) >= errors - NEGLIGIBLE)
    return tree.with_root(layout.collapse(useless.nonzero()[0].tolist()))
