"""Breiman, Friedman, Olshen and Stone's binary trees."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from purecart.arrays import seeded
from purecart.composition import pipe
from purecart.data.dataset import Dataset
from purecart.engine.workspace import LEARN, ONE_VS_REST, SUBSET, SURROGATE, Rules
from purecart.growing.criteria import Criterion, family_under
from purecart.growing.grow import Method, as_tree
from purecart.growing.limits import Limits, MaxFeatures, columns_to_draw
from purecart.growing.monotone import constraint_for
from purecart.stage import require_one_of, staged
from purecart.tree.objective import Loss, Priors
from purecart.tree.tree import Tree

CATEGORIES = {"subset": SUBSET, "one_vs_rest": ONE_VS_REST}
MISSING = {"learn": LEARN, "surrogate": SURROGATE}
FEW_LEVELS, MANY_LEVELS = 12, 24
"""The guard does nothing up to the first, and comes in evenly until the second."""


@staged
def cart(
    data: Dataset,
    /,
    *,
    criterion: Criterion = None,
    categories: Literal["subset", "one_vs_rest"] = "subset",
    missing: Literal["learn", "surrogate"] = "learn",
    priors: Priors | None = None,
    loss: Loss | None = None,
    monotone: Mapping[str, int] | None = None,
    of: Any = None,
    max_features: MaxFeatures = None,
    seed: int = 0,
    max_depth: int | None = None,
    min_samples_split: int = 2,
    min_samples_leaf: int = 1,
    min_weight_leaf: float = 0.0,
    max_leaf_nodes: int | None = None,
    min_impurity_decrease: float = 0.0,
    min_impurity: float = 0.0,
    threads: int | None = None,
) -> Tree:
    """Grow a binary tree, by Gini impurity or squared error unless `criterion` says otherwise.

    Data with an exposure or an event is grown by Poisson deviance. `monotone` maps features to 1
    or -1, against which the forecast (for classes, the probability of `of`) never moves. With
    `max_features`, each node searches so many columns, drawn by `seed`.

    >>> pc.cart(loan).root.test
    Subset(feature='有房子', left=('否',), right=('是',), missing=0)
    """
    require_one_of("categories", categories, *CATEGORIES)
    require_one_of("missing", missing, *MISSING)
    limits = Limits(
        max_depth,
        min_samples_split,
        min_samples_leaf,
        max_leaf_nodes,
        min_impurity_decrease,
        min_impurity,
        min_weight_leaf,
    )
    family = family_under(data, criterion)
    if priors is not None or loss is not None:
        family = family.with_stakes(priors, loss, data.class_totals())
    rules = Rules(
        CATEGORIES[categories],
        MISSING[missing],
        max_features=columns_to_draw(max_features, len(data.schema.features)),
        seed=0 if max_features is None else int(seeded(seed).integers(2**32)),
    )
    guards = _guards(data.whole or data) if categories == "subset" else {}
    constraint = constraint_for(data.schema, monotone, of)
    grow = Method(family, rules, limits, threads, criterion, guards, constraint)
    return pipe(data, grow, as_tree)


def _guards(data: Dataset) -> dict[str, float]:
    def of_column(column: int) -> float:
        codes = data.matrix[column, data.total_weights > 0]
        in_use = np.count_nonzero(np.bincount(codes[~np.isnan(codes)].astype(np.intp)))
        return min(max(int(in_use) - FEW_LEVELS, 0) / (MANY_LEVELS - FEW_LEVELS), 1.0)

    return {
        feature.name: of_column(column)
        for column, feature in enumerate(data.schema.features)
        if feature.kind == "category" and len(feature.levels) > FEW_LEVELS
    }
