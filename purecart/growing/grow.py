"""The steps that every grower shares: a data set to the engine, and its arrays to a tree."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TypeAlias

import numpy as np
from attrs import field, frozen

from purecart.arrays import read_only, within
from purecart.data.dataset import Dataset
from purecart.engine import growth
from purecart.engine.sorted_index import restricted, sorted_index
from purecart.engine.statistics import samples_of
from purecart.engine.threads import thread_count
from purecart.engine.workspace import ABSOLUTE_ERROR, COLUMN, MULTIWAY, Rules, code_of
from purecart.families import Family
from purecart.growing.criteria import Criterion, impurities
from purecart.growing.limits import Limits, best_first
from purecart.growing.monotone import Constraint, bounded
from purecart.stage import Stage
from purecart.tree.grown import GrownTree
from purecart.tree.schema import Feature
from purecart.tree.tree import Tree

Grower: TypeAlias = Callable[[Dataset], Tree]


@frozen
class Method:
    """What makes a grower ID3, C4.5 or CART. Called on a data set, it grows a tree as arrays."""

    family: Family
    rules: Rules
    limits: Limits
    threads: int | None
    criterion: Criterion = None
    guards: Mapping[str, float] = field(factory=dict)
    """How strongly, from 0 to 1, each feature's gain is discounted for its many levels."""
    constraint: Constraint | None = None
    left_out_of_average: Collection[str] = ()

    def __call__(self, data: Dataset) -> GrownTree:
        """For a stack of folds, their trees are the children of a root that only holds them."""
        threads = thread_count(self.threads)
        data = _by_target(data) if code_of(self.family) == ABSOLUTE_ERROR else data
        counts = (data.counts[None] if data.stack is None else data.stack) * (data.weights > 0)
        index, mask = data.sort_order or (sorted_index(data.matrix, threads), None)
        if mask is not None or len(counts) > 1 or not counts.all():
            index = restricted(index, counts > 0 if mask is None else within(mask, counts > 0))
        parts, rows = counts.nonzero()
        counts = counts[parts, rows]
        truth = self.family.truth(data.observed(data.schema))
        samples = samples_of(rows, truth, data.weights[rows] * counts, counts)
        nodes, statistics, table = growth.grow(
            self._problem(data), index, samples, np.bincount(parts), threads
        )
        shape = nodes["arity"].copy(), nodes["depth"], nodes["gain"]
        tree = GrownTree(data.schema, self.family, *shape, statistics, table)
        tree = best_first(tree, self.limits.max_leaf_nodes) if self.limits.max_leaf_nodes else tree
        return bounded(tree, self.constraint) if self.constraint else tree

    def _problem(self, data: Dataset) -> growth.Problem:
        def column(feature: Feature, sign: int) -> tuple[float, ...]:
            is_category = feature.kind == "category" and not sign
            is_discrete, guard = feature.kind != "number", self.guards.get(feature.name, 0)
            is_averaged = feature.name not in self.left_out_of_average
            return len(feature.levels), is_category, is_discrete, guard, is_averaged, sign

        constraint = self.constraint or Constraint((0,) * len(data.schema.features))
        columns = list(map(column, data.schema.features, constraint.signs))
        leaves = self.limits.max_leaf_nodes if self.rules.categories != MULTIWAY else None
        return growth.Problem(
            data.matrix,
            np.array(columns, COLUMN),
            read_only(self.family.impurity_weights()),
            self.limits.added_to(self.rules, data.total_weights.sum())._replace(
                criterion=code_of(self.family),
                mean_weight=data.mean_weight,
                n_classes=len(data.schema.classes),
                followed_class=constraint.followed,
                prior_events=self.family.prior[0],
                prior_exposure=self.family.prior[1],
                limits_exposure=data.exposure is not None,
            ),
            partial(impurities, self.criterion, self.family),
            leaves and min(leaves, len(data)) - 1,
        )


def _by_target(data: Dataset) -> Dataset:
    """The engine keeps each node's rows in order, and finds medians by that."""
    order = data.targets.argsort(kind="stable")
    stack = None if data.stack is None else data.stack.take(order, axis=1)
    return data.take(order).with_private(stack=stack)


def as_tree(grown: GrownTree) -> Tree:
    return Tree(grown, grown.schema, grown.family.objective)


def grown_by(grow: Grower, data: Dataset) -> Tree:
    if not isinstance(tree := grow(data), Tree):
        raise TypeError(f"grow must return a Tree, not {type(tree).__name__}")
    return tree


def threads_of(grow: Grower) -> int:
    return thread_count(grow.options.get("threads") if isinstance(grow, Stage) else None)


def presorted(data: Dataset, grow: Grower) -> Dataset:
    """The data with its columns sorted once, for a tree and all of its folds' trees."""
    if data.sort_order:
        return data
    index = read_only(sorted_index(data.matrix, threads_of(grow)))
    return data.with_private(sort_order=(index, np.ones(len(data), bool)))
