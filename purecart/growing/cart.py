"""Breiman, Friedman, Olshen and Stone's binary trees."""

from typing import Literal

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset
from purecart.growing.engine import grow
from purecart.growing.findings import Findings
from purecart.growing.level import Level
from purecart.growing.limits import Limits
from purecart.growing.measures import CriterionOption, measure
from purecart.growing.method import Method
from purecart.growing.search_rules import SearchRules
from purecart.growing.surrogates import rule_out_futile
from purecart.stage import require_one_of, staged
from purecart.tree.objective import Loss, Priors
from purecart.tree.tree import Tree

MANY_LEVELS = 32


@staged
def cart(
    data: Dataset,
    /,
    *,
    criterion: CriterionOption = None,
    categories: Literal["subset", "one_vs_rest"] = "subset",
    missing: Literal["learn", "surrogate"] = "learn",
    priors: Priors | None = None,
    loss: Loss | None = None,
    max_depth: int | None = None,
    min_samples_split: int = 2,
    min_samples_leaf: int = 1,
    max_leaf_nodes: int | None = None,
    min_impurity_decrease: float = 0.0,
    min_impurity: float = 0.0,
    threads: int | None = None,
) -> Tree:
    """Grow a binary tree, by Gini impurity or squared error unless `criterion` says otherwise.

    >>> pc.cart(loan).root.test
    Subset(feature='有房子', left=('否',), right=('是',), missing=0)
    """
    require_one_of("categories", categories, "subset", "one_vs_rest")
    require_one_of("missing", missing, "learn", "surrogate")
    limits = Limits(
        max_depth,
        min_samples_split,
        min_samples_leaf,
        max_leaf_nodes,
        min_impurity_decrease,
        min_impurity,
    )
    objective, tally = measure(data, criterion, priors, loss)
    surrogates = missing == "surrogate"
    rules = SearchRules(
        tally, categories, known_only=surrogates, every_column=surrogates, min_rows=min_samples_leaf
    )
    guarded = _with_many_levels(data) if categories == "subset" else []

    def choose(level: Level, findings: Findings) -> Array:
        scores = findings.gain.copy() if guarded or surrogates else findings.gain
        if guarded:
            # What the best subset would gain if the levels meant nothing.
            levels = findings.n_levels()[guarded]
            scores[guarded] -= (levels - 1) * findings.impurity / (level.sizes - 1)
        if surrogates:
            rule_out_futile(data, level, scores, findings.tolerance)
        return findings.first_best(scores, findings.tolerance)

    return grow(data, Method(objective, rules, choose, surrogates=surrogates), limits, threads)


def _with_many_levels(data: Dataset) -> list[int]:
    def levels_in_use(column: int) -> int:
        codes = data.matrix[column, data.weights > 0]
        return int(np.count_nonzero(np.bincount(codes[~np.isnan(codes)].astype(np.intp))))

    return [
        column
        for column, feature in enumerate(data.schema.features)
        if feature.kind == "category" and len(feature.levels) > MANY_LEVELS < levels_in_use(column)
    ]
