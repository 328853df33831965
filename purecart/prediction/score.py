"""How well a tree does on rows whose targets are known."""

from typing import Literal, TypeAlias

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset, require_rows
from purecart.families.family import Forecasts
from purecart.families.statistics import NodeStatistics
from purecart.prediction.forecasts import blended, forecasts_of
from purecart.prediction.routing import leaves_of, matrix_of
from purecart.stage import require_one_of, staged
from purecart.tree.tree import Tree

Metric: TypeAlias = Literal[
    "error", "brier", "log_loss", "squared_error", "absolute_error", "deviance"
]


@staged
def score(
    tree: Tree,
    /,
    *,
    on: Dataset,
    metric: Metric | Literal["auc"] | None = None,
    blend: bool = False,
) -> float:
    """Weighted accuracy, R², or the share of deviance explained; or a mean loss or the AUC.

    >>> pc.score(tree, on=loan), pc.score(pc.truncate(tree, depth=0), on=loan, metric="brier")
    (1.0, 0.48...)
    """
    require_rows(on)
    family, weights = tree.family, on.total_weights
    truth = family.truth(on.observed(tree.schema))
    if metric is not None:
        require_one_of("metric", metric, *family.metrics, *["auc"] * bool(family.classes))
    if blend:
        mixture, outcomes = blended(tree.flat, matrix_of(tree, on))
        forecasts = Forecasts(outcomes, lambda: NodeStatistics.from_dense(mixture))
        nodes = np.arange(len(on))
    else:
        forecasts, nodes = forecasts_of(tree.flat), leaves_of(tree, matrix_of(tree, on))
    if metric is None:
        return family.score(truth, forecasts.outcomes[nodes], weights)
    if metric == "auc":
        return _auc(forecasts.expectations(), nodes, truth, weights)
    return float(np.average(family.losses(metric, truth, forecasts, nodes), weights=weights))


def _auc(table: NodeStatistics, nodes: Array, truth: Array, weights: Array) -> float:
    """The mean, over the classes that have rows, of each one's area against the rest."""
    present = np.unique(truth[weights > 0])
    if len(present) < 2:
        raise ValueError("the AUC needs rows of at least two classes, in each fold if any")

    def area(code: int) -> float:
        # Equal shares of different weights can round apart, and must still tie.
        by_node = table.total(table.values * (table.columns == code)).round(13)
        ranks = np.unique(by_node, return_inverse=True)[1][nodes]
        ours, others = (
            np.bincount(ranks, weights * is_in) for is_in in (truth == code, truth != code)
        )
        return float(ours / ours.sum() @ (others.cumsum() - others / 2) / others.sum())

    return float(np.mean([area(code) for code in present[present >= 0]]))
