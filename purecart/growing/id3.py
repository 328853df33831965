"""Quinlan's first method: a child for each level, by information gain."""

from purecart.composition import pipe
from purecart.data.dataset import Dataset
from purecart.engine.workspace import GAIN, GAIN_RATIO, LEARN, MULTIWAY, Rules
from purecart.growing.criteria import family_under, require_classes
from purecart.growing.grow import Method, as_tree
from purecart.growing.limits import Limits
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
    rules = Rules(MULTIWAY, LEARN, GAIN_RATIO if gain_ratio else GAIN)
    return pipe(data, Method(family_under(data, "entropy"), rules, limits, threads), as_tree)
