"""When to stop growing."""

import heapq
from itertools import count
from math import isqrt
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

import numpy as np
from attrs import Attribute, field, frozen

from purecart.arrays import TIE
from purecart.engine.workspace import Rules
from purecart.stage import require_at_least
from purecart.tree.grown import GrownTree

MaxFeatures: TypeAlias = float | Literal["sqrt", "log2"] | None

NO_LIMIT = 2**62


def _at_least(least: int, *, whole: bool = True) -> Any:
    def check(_: object, option: "Attribute[Any]", value: Any) -> None:
        if value is not None or option.default is not None:
            require_at_least(option.name, value, least, whole=whole)

    return check


@frozen
class Limits:
    max_depth: int | None = field(default=None, validator=_at_least(0))
    min_samples_split: int = field(default=2, validator=_at_least(1))
    min_samples_leaf: int = field(default=1, validator=_at_least(1))
    max_leaf_nodes: int | None = field(default=None, validator=_at_least(1))
    min_impurity_decrease: float = field(default=0.0, validator=_at_least(0, whole=False))
    min_impurity: float = field(default=0.0, validator=_at_least(0, whole=False))
    min_weight_leaf: float = field(default=0.0, validator=_at_least(0, whole=False))

    def added_to(self, rules: Rules, total_weight: float) -> Rules:
        by_depth = NO_LIMIT if self.max_depth is None else self.max_depth
        return rules._replace(
            max_depth=min(by_depth, (self.max_leaf_nodes or NO_LIMIT) - 1, NO_LIMIT),
            min_split_rows=min(max(self.min_samples_split, 2 * self.min_samples_leaf), NO_LIMIT),
            min_leaf_rows=min(self.min_samples_leaf, NO_LIMIT),
            min_leaf_weight=self.min_weight_leaf * (1 - TIE) or -np.inf,
            min_impurity=self.min_impurity,
            min_gain=self.min_impurity_decrease * total_weight,
        )


def columns_to_draw(max_features: MaxFeatures, n_columns: int) -> int:
    """As in scikit-learn, a share or a rule is rounded down, but not to none."""
    rules = {None: n_columns, "sqrt": isqrt(n_columns), "log2": n_columns.bit_length() - 1}
    match max_features:
        case None | "sqrt" | "log2":
            return max(rules[max_features], 1)
        case Integral() if int(max_features) >= 1:
            return min(int(max_features), n_columns)
        case Real() if 0 < float(max_features) <= 1:
            return max(int(float(max_features) * n_columns), 1)
    raise ValueError(
        f"max_features must be a count, a share up to 1, 'sqrt' or 'log2'; got {max_features!r}"
    )


def best_first(tree: GrownTree, leaves: int) -> GrownTree:
    """What growing would give if it always took the highest gain, until the leaves ran out."""
    gains, arities, is_cut = tree.gain.tolist(), tree.arity.tolist(), np.zeros(len(tree), bool)
    waiting, arrival, room = [(0.0, 0, 0)], count(1), leaves - 1
    while waiting:
        *_, node = heapq.heappop(waiting)
        if not 0 < arities[node] <= room + 1:
            is_cut[node] = True
            continue
        room -= arities[node] - 1
        for child in tree.children(node):
            heapq.heappush(waiting, (-float(f"{gains[child]:.9e}"), next(arrival), child))
    return tree.without(is_cut)
