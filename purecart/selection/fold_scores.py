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
from purecart.growing.grow import Grower, presorted
from purecart.growing.id3 import id3
from purecart.prediction.losses import node_losses
from purecart.pruning.costs import Cost, node_costs
from purecart.pruning.schedule import schedule_from
from purecart.selection.folds import Fold
from purecart.selection.selection import Losses, Scorer
from purecart.stage import Stage
from purecart.tree.tree import Tree

CELLS_AT_ONCE = 2**21
NEVER_CUT = 1e300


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
        stacks = partition_all(max(size * _can_stack(self.grow, self.cost), 1), folds)
        score = partial(self._score, data, grow)
        return list(concat(map_jobs(score, stacks, threads, len(folds) * cells * (threads > 1))))

    def _score(self, data: Dataset, grow: Grower, folds: tuple[Fold, ...]) -> list[Losses]:
        train, held = map(np.array, zip(*(fold.sides(data) for fold in folds), strict=True))
        top = int(len(folds) > 1)  # the depth of the folds' roots
        tree = grow(data.with_private(stack=train) if top else data.fold(train[0]))
        if not isinstance(tree, Tree):
            raise TypeError(f"grow must return a Tree, not {type(tree).__name__}")
        flat, costs = tree.flat, node_costs(tree, self.cost).copy()
        costs[:top] = NEVER_CUT
        fold_of = (flat.nearest(flat.depth == top) - top)[top:]

        # A fold's tree is pruned at prices scaled to its share of the weight.
        shares = (train * data.weights).sum(axis=1) / data.total_weights.sum()
        prices = schedule_from(flat, costs).leaf_from[top:] / shares[fold_of]
        places = fold_of * len(self.alphas) + self.alphas.searchsorted(prices)

        roots = held.nonzero()[0] + top
        by_node = node_losses(tree, data.part(held), self.scorer.metrics, self.scorer.unit, roots)
        changes = ((values - flat.sum_children(values))[top:] for values in by_node)
        by_step = np.array(
            [np.bincount(places, each, len(folds) * len(self.alphas)) for each in changes]
        )
        sums = by_step.reshape(len(by_node), len(folds), -1).cumsum(axis=2).swapaxes(0, 1)
        sums[:, :, -1] = by_node[:, top : top + len(folds)].T
        sizes = (held * data.weights).sum(axis=1), (held * (data.weights > 0)).sum(axis=1)
        return list(map(Losses, sums, *sizes))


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


def _can_stack(grow: Grower, cost: Cost) -> bool:
    """Whether each node is grown by its own rows alone, and priced without being built."""
    if not (isinstance(grow, Stage) and grow.function in (cart, id3)) or callable(cost):
        return False
    return not any(map(grow.options.get, ("max_leaf_nodes", "min_impurity_decrease")))
