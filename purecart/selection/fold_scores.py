"""Growing each fold's tree, and scoring it at the prices of the whole tree's steps."""

from functools import partial
from math import ceil

import numpy as np
from attrs import frozen
from toolz import concat, partition_all

from purecart.arrays import Array
from purecart.data.copies import first_equals
from purecart.data.dataset import Dataset
from purecart.engine.threads import FEW_CELLS, MANY_CELLS, map_jobs
from purecart.growing.c45 import c45
from purecart.growing.cart import cart
from purecart.growing.grow import Grower, grown_by, presorted, threads_of
from purecart.growing.id3 import id3
from purecart.prediction.losses import node_losses
from purecart.pruning.costs import Cost, node_costs
from purecart.pruning.schedule import totals_at
from purecart.selection.folds import Fold
from purecart.selection.selection import Losses, Scorer
from purecart.stage import Stage

CELLS_AT_ONCE = 2**21
LARGEST_STACKED = 10_000
"""Beyond so many nodes in a tree, joining a stack's arrays costs more than stacking saves."""
FEW_REPEATS = 0.1
WHOLE_TREE_OPTIONS = ("max_leaf_nodes", "min_impurity_decrease", "monotone")


@frozen
class FoldScorer:
    """All that it takes to score folds, here or in another process."""

    data: Dataset
    grow: Grower
    cost: Cost
    alphas: Array
    scorer: Scorer
    n_nodes: int

    def __call__(self, folds: list[Fold]) -> list[Losses]:
        """On small tables, Python would take longer than growing did, so folds go in stacks."""
        data, cells = presorted(self.data, self.grow), self.data.matrix.size
        can_stack = _can_stack(self.grow, self.cost, data)
        grow, threads = _threads_for_folds(self.grow, cells)
        if can_stack and len(folds) * cells < 2 * FEW_CELLS:
            grow, threads = self.grow, 1  # one stack, whose trees the engine's threads share
        size = 1
        if can_stack and self.n_nodes <= LARGEST_STACKED:
            size = min(CELLS_AT_ONCE // cells or 1, ceil(len(folds) / threads))
        score = partial(self._score, data, grow, _rows_standing_in(data) if can_stack else None)
        shared_cells = len(folds) * cells if threads > 1 else 0
        return list(concat(map_jobs(score, partition_all(size, folds), threads, shared_cells)))

    def _score(
        self, data: Dataset, grow: Grower, stand_ins: Array | None, folds: tuple[Fold, ...]
    ) -> list[Losses]:
        train, held = map(np.array, zip(*(fold.sides(data) for fold in folds), strict=True))
        if stand_ins is not None:
            train = np.array([np.bincount(stand_ins, each, len(data)) for each in train], np.int64)
        top = int(len(folds) > 1)  # the depth of the folds' roots
        tree = grown_by(grow, data.with_private(stack=train) if top else data.fold(train[0]))
        flat, costs, roots = tree.flat, node_costs(tree, self.cost), held.nonzero()[0] + top
        losses = node_losses(tree, data.part(held), self.scorer.metrics, self.scorer.unit, roots)
        root_of, total = flat.nearest(flat.depth == top), data.total_weights.sum()

        def of_fold(fold: int) -> Losses:
            """Its tree is pruned at prices scaled to its share of the weight."""
            nodes = (root_of == fold + top).nonzero()[0]
            prices = self.alphas * ((train[fold] * data.weights).sum() / total)
            sums = totals_at(prices, flat.arity[nodes], costs[nodes], losses.take(nodes, axis=1))
            return Losses(sums, (held[fold] * data.weights).sum(), held[fold] @ (data.weights > 0))

        return list(map(of_fold, range(len(folds))))


def _rows_standing_in(data: Dataset) -> Array | None:
    """Equal rows grow as one with a count, if many are equal and that changes no sum's rounding."""
    if not data.schema.classes or data.given_weights is not None or data.given_counts is not None:
        return None
    equals = first_equals(data)
    return equals if (equals != np.arange(len(data))).mean() > FEW_REPEATS else None


def _threads_for_folds(grow: Grower, cells: int) -> tuple[Grower, int]:
    """On all but large tables, threads do better on folds of their own than on one tree together.

    A caller's own function is never run from several threads.
    """
    if not (isinstance(grow, Stage) and grow.function in (cart, id3, c45)):
        return grow, 1
    if cells >= MANY_CELLS or callable(grow.options.get("criterion")):
        return grow, 1
    alone = partial(grow.function, **{**grow.options, "threads": 1})
    return alone, threads_of(grow)


def _can_stack(grow: Grower, cost: Cost, data: Dataset) -> bool:
    """Whether each node is grown by its own rows alone, and priced without being built."""
    if not (isinstance(grow, Stage) and grow.function in (cart, id3)) or callable(cost):
        return False
    if data.schema.exposure or data.schema.event or grow.options.get("criterion") == "poisson":
        return False  # each fold's rates are shrunk toward its own
    return not any(map(grow.options.get, WHOLE_TREE_OPTIONS))
