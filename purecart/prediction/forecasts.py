"""What nodes forecast, alone and blended."""

from typing import Any

import numpy as np

from purecart.arrays import TIE, Array, read_only
from purecart.families.family import Forecasts
from purecart.families.statistics import NodeStatistics
from purecart.prediction.assignment import Assignment, Router, shares_of
from purecart.stage import require_at_least
from purecart.tree.flat import FlatTree
from purecart.tree.schema import some
from purecart.tree.tree import Tree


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


def class_named(tree: Tree, of: Any) -> int | None:
    """The code of `of` or, by default, of the rarer of two classes (the second, on a tie)."""
    if of is not None:
        return tree.schema.class_code(of)
    if len(tree.schema.classes) != 2:
        return None
    first, second = tree.flat.statistics.take(np.array([0])).dense(2)[0]
    return int(second <= first * (1 + TIE))


def one_class(tree: Tree, of: Any) -> Any:
    """For figures that are compared between nodes, and so must all be for one class."""
    if of is None and len(tree.schema.classes) > 2:
        raise ValueError(
            f"say whose probability is meant with of= and one of {some(tree.schema.classes)}"
        )
    return of


def tolerance_for(of: Any, within: float) -> float:
    """Equal shares of different weights can round apart, so probabilities always get some."""
    require_at_least("within", within, 0)
    return float(within) + 1e-14 * (of is not None)


def classes_shown(tree: Tree, of: Any) -> Array:
    """For each node, the class that is named, or else its own."""
    code = class_named(tree, of)
    return tree.flat.outcomes if code is None else np.full(len(tree.flat), code)


def figures_of(tree: Tree, of: Any) -> Array:
    """Each node's forecast as one figure: its number, or the probability of the class shown."""
    flat, width = tree.flat, len(tree.schema.classes)

    def figures() -> Array:
        codes = classes_shown(tree, of)
        if not width:
            return codes
        return read_only(
            forecasts_of(flat).expectations().look_up(np.arange(len(flat)), codes, width)
        )

    return flat.cached((figures_of, of), figures)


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
