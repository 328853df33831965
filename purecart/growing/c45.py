"""Quinlan's C4.5, by the rules that Weka's J48 follows."""

from functools import partial

import numpy as np

from purecart.arrays import Array
from purecart.composition import pipe
from purecart.data.dataset import Dataset
from purecart.engine.c45 import NEGLIGIBLE, SLACK
from purecart.engine.workspace import C45, MULTIWAY, SHARE, Rules
from purecart.growing.criteria import family_under, require_classes
from purecart.growing.grow import Method, as_tree
from purecart.growing.limits import Limits
from purecart.stage import staged
from purecart.tree.grown import GrownTree
from purecart.tree.tree import Tree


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
    """Grow an unpruned C4.5 tree; two children of each branch have `min_samples_leaf` rows' weight.

    >>> pc.pipe(loan, pc.c45(), pc.prune_pessimistic(raise_on=loan)).n_leaves
    3
    """
    require_classes(data, "c45")
    if not min_samples_leaf > 0:
        raise ValueError(f"min_samples_leaf must be above 0; got {min_samples_leaf!r}")
    limits = Limits(
        max_depth, min_samples_split, 1, max_leaf_nodes, min_impurity_decrease, min_impurity
    )
    family = family_under(data, "entropy", fractional=True)
    rules = Rules(MULTIWAY, SHARE, C45, c45_leaf_rows=min_samples_leaf)
    grow = Method(family, rules, limits, threads, left_out_of_average=_left_out_of_average(data))
    return pipe(data, grow, _collapse_useless, partial(_lower_thresholds, data), as_tree)


def _left_out_of_average(data: Dataset) -> set[str]:
    """Columns with nearly a level for every third row, unless all are so."""
    features, most = data.schema.features, 0.3 * data.sample_size - SLACK
    is_absent = data.total_weights == 0

    def n_levels(column: int) -> int:
        """Declared levels count, as in Weka, unless only absent rows hold them."""
        codes, declared = data.matrix[column], len(features[column].levels)
        if not is_absent.any():
            return declared
        return declared - int(np.isfinite(np.setdiff1d(codes[is_absent], codes[~is_absent])).sum())

    names = {f.name for i, f in enumerate(features) if f.kind == "category" and n_levels(i) >= most}
    return names if len(names) < len(features) else set()


def _lower_thresholds(data: Dataset, tree: GrownTree) -> GrownTree:
    """Moves each down to a value in the training data, which sends no training row elsewhere."""
    splits = tree.table.splits.copy()
    columns, thresholds = splits["column"], splits["threshold"]
    for column in set(columns[(columns >= 0) & ~np.isnan(thresholds)].tolist()):
        at, values = columns == column, np.unique(data.matrix[column, data.total_weights > 0])
        thresholds[at] = _value_at_or_below(values, thresholds[at])
    return tree.with_table(tree.table._replace(splits=splits))


def _value_at_or_below(values: Array, midpoints: Array) -> Array:
    at = values.searchsorted(midpoints, side="right") - 1
    below, above = values[at], values.take(at + 1, mode="clip")
    # A value can miss the midpoint by rounding alone; the far neighbour is never that close.
    with np.errstate(invalid="ignore", over="ignore"):
        is_midpoint = (above - midpoints < 1e-9 * (midpoints - below)) & np.isfinite(below)
    return np.where(is_midpoint, above, np.where(np.isfinite(below), below, midpoints))


def _collapse_useless(tree: GrownTree) -> GrownTree:
    """Collapses each branch whose leaves make as many training errors as it would alone."""
    errors = tree.family.costs(tree.statistics, "error") / tree.family.objective.mean_weight
    return tree.without(tree.sum_leaves(errors) >= errors - NEGLIGIBLE)
