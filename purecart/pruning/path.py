"""Cost-complexity pruning: one tree for one α, or every step as data."""

from collections.abc import Sequence
from functools import cached_property
from math import inf
from typing import overload

import numpy as np
from attrs import field, frozen

from purecart.arrays import Array
from purecart.pruning.costs import Cost, one_price, resolve_cost
from purecart.pruning.schedule import Schedule, schedule_of
from purecart.stage import checked_by, staged
from purecart.tree.nodes import Address
from purecart.tree.tree import Printable, Tree


@frozen
class Step:
    """The best subtree for every α from `alpha` up to, but not including, `next_alpha`.

    `cost` leaves the α term out. `ccp_alpha` and `cp` are `alpha` in scikit-learn's and rpart's
    units. `cut` and `tree` are built when asked for.
    """

    index: int
    alpha: float
    next_alpha: float
    ccp_alpha: float
    cp: float
    n_leaves: int
    cost: float
    _path: "Path" = field(repr=False, hash=False)

    @property
    def cut(self) -> tuple[Address, ...]:
        """The addresses of the topmost branches that this step collapses."""
        schedule = self._path.schedule
        return tuple(sorted(map(schedule.flat.address, schedule.cut_at(self.index))))

    @property
    def tree(self) -> Tree:
        return _tree_at(self._path.source, self._path.schedule, self.index)


@frozen(repr=False)
class Path(Printable, Sequence[Step]):
    """The `Step`s of pruning `source` under `cost`, from α = 0 to the lone root."""

    source: Tree
    cost: Cost

    @cached_property
    def schedule(self) -> Schedule:
        return schedule_of(self.source, self.cost)

    @cached_property
    def _sizes_and_costs(self) -> Array:
        schedule = self.schedule
        return schedule.totals(np.array([np.ones(len(schedule.flat)), schedule.costs]))

    def __len__(self) -> int:
        return len(self.schedule.alphas)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Step, ...]: ...
    def __getitem__(self, index: int | slice) -> Step | tuple[Step, ...]:
        if isinstance(index, slice):
            return tuple(map(self.__getitem__, range(len(self))[index]))
        index = range(len(self))[index]
        schedule = self.schedule
        sizes, costs = self._sizes_and_costs
        alpha = float(schedule.alphas[index])
        return Step(
            index,
            alpha,
            float(schedule.alphas[index + 1]) if index + 1 < len(self) else inf,
            alpha / (schedule.total_weight or 1.0),
            alpha / (abs(float(schedule.costs[0])) or 1.0),
            int(sizes[index]),
            float(costs[index]),
            self,
        )

    def at(
        self, *, alpha: float | None = None, ccp_alpha: float | None = None, cp: float | None = None
    ) -> Step:
        """The step in force at this price for a leaf."""
        price = one_price({"alpha": alpha, "ccp_alpha": ccp_alpha, "cp": cp})
        return self[self.schedule.step_at(*price)]


@staged
def pruning_path(tree: Tree, /, *, cost: Cost | None = None) -> Path:
    """Every tree that `prune` can return, with the α at which it takes over.

    >>> [(round(step.alpha, 9), step.n_leaves, step.cut) for step in pc.pruning_path(tree)]
    [(0.0, 3, ()), (3.6, 1, ((),))]
    """
    path = Path(tree, resolve_cost(tree, cost))
    len(path)  # does the work now, so that a bad cost fails here
    return path


@staged
@checked_by(one_price)
def prune(
    tree: Tree,
    /,
    *,
    alpha: float | None = None,
    ccp_alpha: float | None = None,
    cp: float | None = None,
    cost: Cost | None = None,
) -> Tree:
    """The smallest subtree that minimises its cost plus `alpha` for each leaf.

    >>> pc.prune(tree, alpha=3.5).n_leaves, pc.prune(tree, alpha=3.6).n_leaves
    (3, 1)
    """
    price = one_price({"alpha": alpha, "ccp_alpha": ccp_alpha, "cp": cp})
    schedule = schedule_of(tree, cost)
    return _tree_at(tree, schedule, schedule.step_at(*price))


def _tree_at(tree: Tree, schedule: Schedule, step: int) -> Tree:
    return tree.collapsed(schedule.leaves_at(step))
