"""When to stop growing."""

import heapq
from itertools import count
from numbers import Integral, Real
from typing import Any

import numpy as np
from attrs import Attribute, field, frozen

from purecart.arrays import TIE, Array
from purecart.growing.findings import Findings
from purecart.tree.tree import Tree


def _at_least(least: float, kind: type = Integral) -> Any:
    def check(_: object, option: "Attribute[Any]", value: Any) -> None:
        if value is None and option.default is None:
            return
        if not (isinstance(value, kind) and value >= least):  # type: ignore[operator]
            noun = "a whole number" if kind is Integral else "a number"
            raise ValueError(f"{option.name} must be {noun}, at least {least}; got {value!r}")

    return check


@frozen
class Limits:
    max_depth: int | None = field(default=None, validator=_at_least(0))
    min_samples_split: int = field(default=2, validator=_at_least(1))
    min_samples_leaf: int = field(default=1, validator=_at_least(1))
    max_leaf_nodes: int | None = field(default=None, validator=_at_least(1))
    min_impurity_decrease: float = field(default=0.0, validator=_at_least(0, Real))
    min_impurity: float = field(default=0.0, validator=_at_least(0, Real))

    @property
    def deepest(self) -> float:
        by_depth = np.inf if self.max_depth is None else self.max_depth
        return min(by_depth, (self.max_leaf_nodes or np.inf) - 1)

    @property
    def fewest_rows(self) -> int:
        return max(self.min_samples_split, 2 * self.min_samples_leaf)

    def forbid(self, findings: Findings, gains: Array, total_weight: float) -> Array:
        """Which nodes are too pure to split, or would gain too little."""
        slack = findings.tolerance * findings.unit
        impurity, weight = findings.impurity * findings.unit, findings.weight * findings.quantum
        too_pure = (impurity + slack < self.min_impurity * weight) & (self.min_impurity > 0)
        too_little = gains + slack < self.min_impurity_decrease * total_weight
        forbidden: Array = too_pure | too_little & (self.min_impurity_decrease > 0)
        return forbidden


class LeafBudget:
    """Best-first growth a level at a time: grow all that could make the cut, then choose."""

    def __init__(self, leaves: int) -> None:
        self._splits = leaves - 1
        self._gains: list[float] = []
        self._priority = np.array([np.inf])
        """The least gain on the way to each node of the next level: it cannot come up sooner."""
        self._best = np.empty(0)
        self._is_binary = True

    def hopeful(self) -> Array | bool:
        if len(self._best) < max(self._splits, 1):
            return True
        hopeful: Array = self._priority >= self._best[0] - 100 * TIE * abs(self._best[0])
        return hopeful

    def record(self, gains: Array, arity: Array) -> None:
        self._gains += gains.tolist()
        priority = np.minimum(self._priority, gains)
        # A wide split may be passed over for want of room, so it rules nothing out.
        self._is_binary = self._is_binary and arity.max() <= 2
        if self._is_binary:
            self._best = np.sort(np.append(self._best, priority[arity > 0]))[-self._splits :]
        self._priority = priority.repeat(arity)

    def choose(self, tree: Tree) -> Tree:
        layout, room, arrival = tree.layout, self._splits, count(1)
        gains = self._gains + [0.0] * len(layout)
        waiting, passed_over = [(0.0, 0, 0)], []
        while waiting:
            *_, node = heapq.heappop(waiting)
            arity, first = int(layout.arity[node]), int(layout.first[node])
            if not 0 < arity <= room + 1:
                passed_over.append(node)
                continue
            room -= arity - 1
            for child in range(first, first + arity):
                heapq.heappush(waiting, (-float(f"{gains[child]:.9e}"), next(arrival), child))
        return tree.with_root(layout.collapse(passed_over))
