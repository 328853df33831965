"""The steps that every grower shares: a data set to the engine, and its arrays to a tree."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from attrs import field, frozen

from purecart.arrays import read_only
from purecart.data.dataset import Dataset
from purecart.engine import growth
from purecart.engine.sorted_index import restricted, sorted_index
from purecart.engine.statistics import samples_of
from purecart.engine.threads import thread_count
from purecart.engine.workspace import COLUMN, CRITERIA, CUSTOM, MULTIWAY, Rules
from purecart.families import Family
from purecart.growing.criteria import Criterion, impurities
from purecart.growing.limits import Limits, best_first
from purecart.tree.grown import GrownTree
from purecart.tree.tree import Tree


@frozen
class Method:
    """What makes a grower ID3, C4.5 or CART. Called on a data set, it grows a tree as arrays."""

    family: Family
    rules: Rules
    limits: Limits
    threads: int | None
    criterion: Criterion = None
    wariness: Mapping[str, float] = field(factory=dict)
    """How far, from 0 to 1, the choice of column distrusts each feature for its many levels."""

    def __call__(self, data: Dataset) -> GrownTree:
        threads, weights = thread_count(self.threads), data.total_weights
        rows = weights.nonzero()[0]
        index, is_kept = data.sort_order or (sorted_index(data.matrix, threads), None)
        if is_kept is not None or len(rows) < len(data):
            is_kept = np.ones(len(data), bool) if is_kept is None else is_kept.copy()
            is_kept[is_kept] = weights > 0
            index = restricted(index, is_kept)
        samples = samples_of(rows, data.targets, weights[rows], data.counts[rows])
        nodes, statistics, table = growth.grow(self._problem(data), index, samples, threads)
        shape = nodes["arity"].copy(), nodes["depth"], nodes["gain"]
        tree = GrownTree(data.schema, self.family, *shape, statistics, table)
        return best_first(tree, self.limits.max_leaf_nodes) if self.limits.max_leaf_nodes else tree

    def _problem(self, data: Dataset) -> growth.Problem:
        columns = [
            (len(f.levels), f.kind == "category", f.kind != "number", self.wariness.get(f.name, 0))
            for f in data.schema.features
        ]
        code = CRITERIA.get(self.family.objective.criterion, CUSTOM)
        leaves = self.limits.max_leaf_nodes if self.rules.categories != MULTIWAY else None
        return growth.Problem(
            data.matrix,
            np.array(columns, COLUMN),
            read_only(self.family.impurity_weights()),
            self.limits.added_to(self.rules, data.total_weights.sum())._replace(
                criterion=code, mean_weight=data.mean_weight, n_classes=len(data.schema.classes)
            ),
            partial(impurities, self.criterion, self.family),
            leaves and min(leaves, len(data)) - 1,
        )


def as_tree(grown: GrownTree) -> Tree:
    return Tree(grown, grown.schema, grown.family.objective)


def presorted(data: Dataset, threads: int | None) -> Dataset:
    """The data with its columns sorted once, for a tree and all of its folds' trees."""
    if data.sort_order:
        return data
    return data.sorted_by(read_only(sorted_index(data.matrix, thread_count(threads))))
