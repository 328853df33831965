"""A random forest of our own trees, which is `distil`'s usual teacher."""

from functools import reduce
from itertools import product
from operator import add

import numpy as np
from attrs import frozen

from purecart.arrays import Array, ratio, seeded
from purecart.data.dataset import Dataset
from purecart.engine.threads import map_jobs, thread_count
from purecart.families.family import Forecasts
from purecart.families.statistics import NodeStatistics
from purecart.growing.cart import cart
from purecart.prediction.forecasts import expectations
from purecart.prediction.routing import leaves_of
from purecart.tree.tree import Tree

N_TREES = 40
COLUMN_SHARES, LEAF_SIZES = (0.3, 0.7), (1, 5)


@frozen
class Forest:
    trees: tuple[Tree, ...]
    loss: float
    """On each training row, by the trees that were grown without it."""

    def __call__(self, data: Dataset) -> Array:
        """The mean of the trees' probabilities or numbers, on rows of their own schema."""
        mean: Array = reduce(add, (_expected(tree, data) for tree in self.trees)) / len(self.trees)
        return mean


def best_forest(data: Dataset, seed: int) -> Forest:
    """Of a few, since noisy tables want few columns and large leaves, and clean ones do not."""
    settings = product(COLUMN_SHARES, LEAF_SIZES)
    return min((_forest(data, *setting, seed) for setting in settings), key=lambda each: each.loss)


def _forest(data: Dataset, columns: float, leaf: int, seed: int) -> Forest:
    shares = data.present_counts / data.sample_size

    def grown(own_seed: int) -> tuple[Tree, Array]:
        counts = seeded(own_seed).multinomial(data.sample_size, shares)
        grow = cart(max_features=columns, min_samples_leaf=leaf, seed=own_seed, threads=1)
        return grow(data.fold(counts)), counts == 0

    seeds, threads = seeded(seed).integers(2**32, size=N_TREES).tolist(), thread_count(None)
    pairs = map_jobs(grown, seeds, threads, N_TREES * data.matrix.size)
    votes = np.sum([is_out for _, is_out in pairs], axis=0)
    total = reduce(add, (_expected(tree, data) * is_out[:, None] for tree, is_out in pairs))
    mean = ratio(total, votes[:, None])
    return Forest(tuple(tree for tree, _ in pairs), _loss(pairs[0][0], mean, data, votes > 0))


def _expected(tree: Tree, data: Dataset) -> Array:
    return expectations(tree.flat, leaves_of(tree, data.matrix))


def _loss(tree: Tree, expected: Array, data: Dataset, is_scored: Array) -> float:
    family = tree.family
    forecasts = Forecasts(family.decide(expected), lambda: NodeStatistics.from_dense(expected))
    metric, truth = family.choosing_metrics(None)[-1], family.truth(data.observed(data.schema))
    losses = family.losses(metric, truth, forecasts, np.arange(len(data)))
    return float(losses @ (data.total_weights * is_scored))
