"""What nodes forecast, alone and blended."""

import numpy as np

from purecart.arrays import Array
from purecart.prediction.assignment import Assignment, Router, shares_of
from purecart.tree.flat import FlatTree


def expectations(flat: FlatTree, nodes: Array) -> Array:
    """Each of these nodes' class probabilities, or its number, as a row.

    A node that no row reached has its parent's probabilities, unless it was given its own.
    """
    is_wanted = np.bincount(nodes, minlength=len(flat)) > 0
    wanted = is_wanted.nonzero()[0]
    sources = flat.cached(expectations, lambda: _sources(flat))[wanted]
    found = flat.family.expectations(flat.statistics.take(sources), flat.outcomes[wanted])
    for row, source in enumerate(sources.tolist() if flat.probas else ()):
        found[row] = flat.probas.get(source, found[row])
    place: Array = is_wanted.cumsum() - 1
    return found.take(place.take(nodes), axis=0)


def _sources(flat: FlatTree) -> Array:
    has_own = flat.weight > 0
    has_own[list(flat.probas)] = True
    return flat.nearest(has_own)


def blended(flat: FlatTree, matrix: Array) -> tuple[Array, Array]:
    """Each row's mean of its leaves' expectations, weighted by its parts, and its outcome.

    That is its leaves' own where they all agree, and otherwise the best under the mean.
    """
    n_rows, shares = matrix.shape[1], np.append(1.0, shares_of(flat.weight[1:], flat.arity))
    mixture = np.zeros((n_rows, expectations(flat, np.array([0])).shape[1]))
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
