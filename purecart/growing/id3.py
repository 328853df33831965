"""Quinlan's first method: a child for each level, by information gain."""

import numpy as np

from purecart.arrays import TIE, Array
from purecart.data.dataset import Dataset
from purecart.growing.engine import grow
from purecart.growing.findings import Findings
from purecart.growing.level import Level
from purecart.growing.limits import Limits
from purecart.growing.measures import measure, require_classes
from purecart.growing.method import Method
from purecart.growing.search_rules import SearchRules
from purecart.stage import staged
from purecart.tree.tree import Tree


@staged
def id3(
    data: Dataset,
    /,
    *,
    gain_ratio: bool = False,
    max_depth: int | None = None,
    min_samples_split: int = 2,
    min_samples_leaf: int = 1,
    max_leaf_nodes: int | None = None,
    min_impurity_decrease: float = 0.0,
    min_impurity: float = 0.0,
    threads: int | None = None,
) -> Tree:
    """Grow a multiway tree by information gain or gain ratio; numbers get thresholds.

    >>> pc.id3(loan).root.test
    Multiway(feature='有房子', levels=('否', '是'), missing=0)
    """
    require_classes(data, "id3")
    limits = Limits(
        max_depth,
        min_samples_split,
        min_samples_leaf,
        max_leaf_nodes,
        min_impurity_decrease,
        min_impurity,
    )
    objective, tally = measure(data, "entropy")
    rules = SearchRules(
        tally,
        "multiway",
        min_rows=min_samples_leaf,
        every_column=gain_ratio,
        wants_information=gain_ratio,
    )

    def choose(_: Level, findings: Findings) -> Array:
        if gain_ratio:
            is_nothing = abs(findings.gain) <= findings.tolerance
            return findings.first_best(np.where(is_nothing, 0.0, findings.gain_ratio()), TIE)
        return findings.first_best(findings.gain, findings.tolerance)

    return grow(data, Method(objective, rules, choose), limits, threads)
