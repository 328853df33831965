"""When each branch collapses: the one routine behind `prune`, the path and the explanations."""

from functools import cached_property

import numpy as np
from attrs import field, frozen

from purecart.arrays import Array, read_only, starts_of
from purecart.engine.links import step_totals, weakest_link_steps
from purecart.pruning.costs import Cost, node_costs, resolve_cost
from purecart.tree.flat import FlatTree
from purecart.tree.tree import Tree


@frozen(eq=False)
class Schedule:
    """The steps of weakest-link pruning. Node i is a leaf, or gone, from step `step[i]` on."""

    flat: FlatTree
    costs: Array = field(converter=read_only)
    step: Array = field(converter=read_only)
    alphas: Array = field(converter=read_only)
    _floors: Array
    """The lowest α that counts as each step's own."""

    @cached_property
    def gone(self) -> Array:
        """The step at which each node's parent becomes a leaf."""
        return read_only(np.append(len(self.alphas), self.step[self.flat.parent[1:]]))

    @property
    def total_weight(self) -> float:
        return float(self.flat.weight[0])

    def step_at(self, unit: str, price: float) -> int:
        per_unit = {"alpha": 1.0, "ccp_alpha": self.total_weight, "cp": abs(self.costs[0])}[unit]
        return int(self._floors.searchsorted(price * per_unit if per_unit else 0, side="right")) - 1

    def cut_at(self, step: int) -> list[int]:
        """The topmost branches that this step collapses."""
        branches, bounds = self._cuts
        return branches[bounds[step] : bounds[step + 1]]

    def leaves_at(self, step: int) -> list[int]:
        """The branches that are leaves of this step's tree."""
        return self._branches((self.step <= step) & (self.gone > step))

    def totals(self, values: Array) -> Array:
        """For each row of values by node: at each step, their sum over the leaves."""
        return step_totals(self.flat.first, self.flat.arity, self.step, len(self.alphas), values)

    @cached_property
    def _cuts(self) -> tuple[list[int], list[int]]:
        branches = np.array(self._branches(self.step < self.gone), np.intp)
        branches = branches[self.step[branches].argsort(kind="stable")]
        bounds = self.step[branches].searchsorted(np.arange(len(self.alphas) + 1))
        return branches.tolist(), bounds.tolist()

    def _branches(self, mask: Array) -> list[int]:
        branches: list[int] = (mask & (self.flat.arity > 0)).nonzero()[0].tolist()
        return branches


def schedule_of(tree: Tree, cost: Cost | None) -> Schedule:
    resolved = resolve_cost(tree, cost)

    def make() -> Schedule:
        flat, costs = tree.flat, read_only(np.ascontiguousarray(node_costs(tree, resolved)))
        return Schedule(flat, costs, *weakest_link_steps(flat.first, flat.arity, costs))

    return make() if callable(resolved) else tree.flat.cached((Schedule, resolved), make)


def totals_at(alphas: Array, arity: Array, costs: Array, values: Array) -> Array:
    """`Schedule.totals` at the step of each α, for a tree given by its arities, breadth first."""
    first, arity = read_only(starts_of(arity) + 1), read_only(arity)
    steps, _, floors = weakest_link_steps(first, arity, read_only(costs))
    totals = step_totals(first, arity, read_only(steps), len(floors), values)
    return totals.take(floors.searchsorted(alphas, side="right") - 1, axis=1)
