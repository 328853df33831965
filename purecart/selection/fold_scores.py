"""Growing each fold's tree, and scoring it at the prices of the whole tree's steps."""

from functools import partial

import numpy as np
from attrs import frozen
from toolz import concat, partition_all

from purecart.arrays import Array
from purecart.data.dataset import Dataset
from purecart.engine.threads import MANY_CELLS, map_jobs, thread_count
from purecart.growing.c45 import c45
from purecart.growing.cart import cart
from purecart.growing.grow import Grower, grown_by, presorted
from purecart.growing.id3 import id3
from purecart.prediction.losses import node_losses
from purecart.pruning.costs import Cost, node_costs
from purecart.pruning.schedule import totals_at
from purecart.selection.folds import Fold
from purecart.selection.selection import Losses, Scorer
from purecart.stage import Stage

CELLS_AT_ONCE = 2**21
WHOLE_TREE_OPTIONS = ("max_leaf_nodes", "min_impurity_decrease", "monotone")


@frozen
class FoldScorer:
    """All that it takes to score folds, here or in another process."""

    data: Dataset
    grow: Grower
    cost: Cost
    alphas: Array
    scorer: Scorer

    def __call__(self, folds: list[Fold]) -> list[Losses]:
        """On small tables, Python would take longer than growing did, so folds go in stacks."""
        data, cells = presorted(self.data, self.grow), self.data.matrix.size
        grow, threads = _threads_for_folds(self.grow, cells)
        size = min(CELLS_AT_ONCE // cells, -(-len(folds) // threads))
        stacks = partition_all(max(size * _can_stack(self.grow, self.cost, data), 1), folds)
        score = partial(self._score, data, grow)
        return list(concat(map_jobs(score, stacks, threads, len(folds) * cells * (threads > 1))))

    def _score(self, data: Dataset, grow: Grower, folds: tuple[Fold, ...]) -> list[Losses]:
        train, held = map(np.array, zip(*(fold.sides(data) for fold in folds), strict=True))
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


def _threads_for_folds(grow: Grower, cells: int) -> tuple[Grower, int]:
    """On all but large tables, threads do better on folds of their own than on one tree together.

    A caller's own function is never run from several threads.
    """
    if not (isinstance(grow, Stage) and grow.function in (cart, id3, c45)):
        return grow, 1
    if cells >= MANY_CELLS or callable(grow.options.get("criterion")):
        return grow, 1
    alone = partial(grow.function, **{**grow.options, "threads": 1})
    return alone, thread_count(grow.options.get("threads"))


def _can_stack(grow: Grower, cost: Cost, data: Dataset) -> bool:
    """Whether each node is grown by its own rows alone, and priced without being built."""
    if not (isinstance(grow, Stage) and grow.function in (cart, id3)) or callable(cost):
        return False
    has_prior = (
        data.schema.exposure or data.schema.event or grow.options.get("criterion") == "poisson"
    )
    return not (has_prior or any(map(grow.options.get, WHOLE_TREE_OPTIONS)))
