"""When each branch collapses: the one routine behind `prune`, the path and the explanations."""

from bisect import insort
from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.pruning.costs import ROUNDING, Cost, node_costs, resolve_cost
from purecart.tree.bulk import collector_paused
from purecart.tree.layout import Layout
from purecart.tree.tree import Tree


class Schedule:
    """The steps of weakest-link pruning. Node i is a leaf, or gone, from step `step[i]` on."""

    def __init__(self, tree: Tree, cost: Cost) -> None:
        self.layout = layout = tree.layout
        self.costs = node_costs(tree, cost)
        self.total_weight = float(tree.root.stats.weight)
        strength, removed = _link_strengths(layout, self.costs)
        slack = (
            ROUNDING * np.maximum(abs(self.costs), abs(layout.sum_children(self.costs))) / removed
        )
        strength[strength <= slack] = 0.0

        capped = strength.tolist()
        for node, parent in enumerate(layout.parent.tolist()):
            if capped[parent] < capped[node]:
                capped[node] = capped[parent]
        alpha = np.array(capped)
        leads = (alpha > 0) & np.append(True, alpha[1:] < alpha[layout.parent[1:]])
        starts, self.alphas, self._floors = _steps(alpha[leads], slack[leads])
        self.step: Array = starts.searchsorted(alpha, side="right") - 1
        self.gone: Array = np.append(len(starts), self.step[layout.parent[1:]])
        """The step at which each node's parent becomes a leaf."""

    def step_at(self, unit: str, price: float) -> int:
        per_unit = {"alpha": 1.0, "ccp_alpha": self.total_weight, "cp": abs(self.costs[0])}[unit]
        return int(self.steps_at(np.array(price * per_unit if per_unit else 0.0)))

    def steps_at(self, alphas: Array) -> Array:
        steps: Array = self._floors.searchsorted(alphas, side="right") - 1
        return steps

    def cut_at(self, step: int) -> list[int]:
        """The topmost branches that this step collapses."""
        branches, bounds = self._cuts
        return branches[bounds[step] : bounds[step + 1]]

    def leaves_at(self, step: int) -> list[int]:
        """The branches that are leaves of this step's tree."""
        return self._branches((self.step <= step) & (self.gone > step))

    def totals(self, values: Array) -> Array:
        """At each step, the sum of the nodes' values over the leaves.

        It is built up from the full tree, so that a small total is no difference of large ones.
        """
        is_branch = self.layout.arity > 0
        changes = values - self.layout.sum_children(values)
        by_step = np.bincount(self.step[is_branch], changes[is_branch], len(self.alphas))
        totals: Array = values[~is_branch].sum() + by_step.cumsum()
        totals[-1] = values[0]
        return totals

    @cached_property
    def _cuts(self) -> tuple[list[int], list[int]]:
        branches = np.array(self._branches(self.step < self.gone), np.intp)
        branches = branches[self.step[branches].argsort(kind="stable")]
        bounds = self.step[branches].searchsorted(np.arange(len(self.alphas) + 1))
        return branches.tolist(), bounds.tolist()

    def _branches(self, mask: Array) -> list[int]:
        branches: list[int] = (mask & (self.layout.arity > 0)).nonzero()[0].tolist()
        return branches


def schedule_of(tree: Tree, cost: Cost | None) -> Schedule:
    resolved = resolve_cost(tree, cost)
    if callable(resolved):
        return Schedule(tree, resolved)
    return tree.layout.cached((Schedule, resolved), lambda: Schedule(tree, resolved))


@collector_paused()
def _link_strengths(layout: Layout, costs: Array) -> tuple[Array, Array]:
    """Each branch's g(t), and its leaves less one, on the subtree it has when its turn comes.

    A subtree's links wait in a sorted list. A branch absorbs those that would outlast it, and is
    then the strongest itself. Lists merge smaller into larger, so depth costs nothing extra.
    """
    saved = (costs - layout.sum_children(costs)).tolist()
    strength, removed = [0.0] * len(layout), [1] * len(layout)
    waiting: list[Any] = [None] * len(layout)
    for branch, start, end in layout.bottom_up():
        links: list[tuple[float, float, int]] = []
        for others in filter(None, waiting[start:end]):
            links = _merged(links, others) if links else others
        gain, extra = saved[branch], end - start - 1
        while links and links[-1][0] >= gain / extra:
            _, more_gain, more_leaves = links.pop()
            gain += more_gain
            extra += more_leaves
        links.append((gain / extra, gain, extra))
        waiting[branch], strength[branch], removed[branch] = links, gain / extra, extra
    return np.array(strength), np.array(removed)


def _merged(a: list[Any], b: list[Any]) -> list[Any]:
    longer, shorter = (a, b) if len(a) > len(b) else (b, a)
    if 16 * len(shorter) < len(longer):
        for link in shorter:
            insort(longer, link)
    else:
        longer += shorter
        longer.sort()
    shorter.clear()
    return longer


def _steps(strengths: Array, slacks: Array) -> tuple[Array, Array, Array]:
    """Links that are equal up to rounding, in steps: each one's weakest link, α and lowest α.

    A step's α is that of its most exact link, so a vague link cannot join two exact ones.
    """
    order = np.lexsort((slacks, strengths))
    starts, alphas, floors = [0.0], [0.0], [0.0]
    ceiling, best = -inf, 0.0
    for strength, slack in zip(strengths[order].tolist(), slacks[order].tolist(), strict=True):
        if strength - slack > ceiling:
            starts.append(strength)
            floors.append(strength - slack)
            alphas.append(strength)
            ceiling, best = strength + slack, slack
        else:
            ceiling = min(ceiling, strength + slack)
            if slack < best:
                alphas[-1], floors[-1], best = strength, strength - slack, slack
    return (
        np.array(starts),
        np.array(alphas),
        np.maximum(floors, np.append(0.0, np.nextafter(alphas[:-1], inf))),
    )
