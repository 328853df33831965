"""What nodes forecast, alone and blended."""

import numpy as np

from purecart.arrays import Array
from purecart.families.family import Forecasts
from purecart.families.statistics import NodeStatistics
from purecart.prediction.assignment import Assignment, Router, shares_of
from purecart.tree.flat import FlatTree


def forecasts_of(flat: FlatTree) -> Forecasts:
    return Forecasts(flat.outcomes, lambda: flat.cached(Forecasts, lambda: _expectations(flat)))


def _expectations(flat: FlatTree) -> NodeStatistics:
    """A node that no row reached has its parent's probabilities, unless it was given its own."""
    table, has_own = flat.family.expectations(flat.statistics, flat.outcomes), flat.weight > 0
    if not flat.probas and (has_own.all() or not flat.schema.classes):
        return table
    given, sources = list(flat.probas), np.arange(len(flat))
    if given:
        has_own[given], sources[given] = True, len(flat) + np.arange(len(given))
        rows = NodeStatistics.from_dense(np.array(list(flat.probas.values())))
        table = NodeStatistics.joined([table, rows])
    return table.take(sources[flat.nearest(has_own)])


def expectations(flat: FlatTree, nodes: Array) -> Array:
    """Each of these nodes' class probabilities, or its number, as a row."""
    is_wanted = np.bincount(nodes, minlength=len(flat)) > 0
    table = forecasts_of(flat).expectations().take(is_wanted.nonzero()[0])
    place: Array = is_wanted.cumsum() - 1
    return table.dense(len(flat.schema.classes) or 1).take(place.take(nodes), axis=0)


def blended(flat: FlatTree, matrix: Array) -> tuple[Array, Array]:
    """Each row's mean of its leaves' expectations, weighted by its parts, and its outcome.

    That is its leaves' own where they all agree, and otherwise the best under the mean.
    """
    n_rows, shares = matrix.shape[1], np.append(1.0, shares_of(flat.weight[1:], flat.arity))
    mixture = np.zeros((n_rows, len(flat.schema.classes) or 1))
    lowest, highest = np.full(n_rows, flat.outcomes.max()), np.full(n_rows, flat.outcomes.min())
    router, start = Router(flat.table, matrix, fractional=True), Assignment.at_root(np.ones(n_rows))
    for frontier, here in router.flow(flat.arity, start, shares):
        rows, nodes, parts = here.take((flat.arity[here.nodes + frontier.start] == 0).nonzero()[0])
        if len(rows):
            leaves = nodes + frontier.start
            np.add.at(mixture, rows, expectations(flat, leaves) * parts[:, None])
            np.minimum.at(lowest, rows, flat.outcomes[leaves])
            np.maximum.at(highest, rows, flat.outcomes[leaves])
    return mixture, np.where(lowest == highest, lowest, flat.family.decide(mixture))
