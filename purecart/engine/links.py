"""Weakest-link pruning: the α at which each branch goes, and the steps that those make."""

from math import inf, nextafter
from typing import Any

import numpy as np

from purecart.arrays import ROUNDING, Array, record
from purecart.engine.compiler import jitable, kernel

LINK = record(saved=float, removed=float, slack=float, alpha=float, left=int, right=int)
"""The cost that a branch saves, and the leaves that go with it, when its turn comes."""


@jitable
def link_strength(saved: Any, removed: Any, own: Any, below: Any) -> tuple[Any, Any]:
    """g(t), the cost saved for each leaf removed, and how far rounding may have moved it.

    That depends on the costs that were subtracted: the branch's `own`, and that `below` it.
    """
    g, slack = saved / removed, ROUNDING * np.maximum(abs(own), abs(below)) / removed
    return g * (abs(g) > slack) + 0.0, slack


def weakest_link_steps(first: Array, arity: Array, costs: Array) -> tuple[Array, Array, Array]:
    """The step from which each node is a leaf; each step's α, and the least that counts as it."""
    links, leaders = np.empty(len(costs) + 1, LINK), np.empty(len(costs), np.intp)
    leaders = leaders[: _price(first, arity, costs, links, leaders)]
    order = leaders[links["alpha"][leaders].argsort()]
    steps, prices = np.zeros(len(costs), np.intp), np.zeros((2, len(order) + 1))
    n_steps = _group(first, arity, links, order, steps, prices)
    return steps, prices[0, :n_steps], prices[1, :n_steps]


def step_totals(first: Array, arity: Array, steps: Array, n_steps: int, values: Array) -> Array:
    """Built up from the full tree, so that a small total is no difference of large ones."""
    totals = np.zeros((len(values), n_steps))
    _add_up(first, arity, steps, values, totals)
    return totals


@kernel
def _add_up(first: Array, arity: Array, steps: Array, values: Array, totals: Array) -> None:
    for row in range(len(values)):
        for node in range(len(first)):
            below = 0.0
            for child in range(first[node], first[node] + arity[node]):
                below += values[row, child]
            totals[row, steps[node]] += values[row, node] - below
        for step in range(1, totals.shape[1]):
            totals[row, step] += totals[row, step - 1]
        totals[row, -1] = values[row, 0]


@kernel
def _price(first: Array, arity: Array, costs: Array, links: Array, leaders: Array) -> int:
    """A branch absorbs the links below it that would outlast it, and is then the strongest itself.

    So it tops a skew heap of its subtree's links. The `leaders` go before their parents do.
    """
    for node in range(len(first) - 1, -1, -1):
        link, top, below = links[node], -1, 0.0
        link.alpha = 0.0
        if not arity[node]:
            continue
        for child in range(first[node], first[node] + arity[node]):
            top, below = _merge(links, top, child if arity[child] else -1), below + costs[child]
        link.saved, link.removed = costs[node] - below, arity[node] - 1
        while top >= 0 and links[top].saved / links[top].removed >= link.saved / link.removed:
            link.saved += links[top].saved
            link.removed += links[top].removed
            top = _merge(links, links[top].left, links[top].right)
        link.alpha, link.slack = link_strength(link.saved, link.removed, costs[node], below)
        link.left, link.right = top, -1
    leaders[0], count = 0, 1 if links[0].alpha > 0 else 0
    for node in range(len(first)):
        for child in range(first[node], first[node] + arity[node]):
            if links[child].alpha >= links[node].alpha:
                links[child].alpha = links[node].alpha
            elif links[child].alpha > 0:
                leaders[count], count = child, count + 1
    return count


@jitable
def _merge(links: Array, a: int, b: int) -> Any:
    last = links[-1]  # a spare, under which the heap is put together
    while a >= 0 and b >= 0:
        one, other = links[a], links[b]
        if (one.saved / one.removed, one.saved) < (other.saved / other.removed, other.saved):
            a, b = b, a
        last.left, last = a, links[a]
        a, last.right = last.right, last.left
    last.left = a if a >= 0 else b
    return links[-1].left


@kernel
def _group(
    first: Array, arity: Array, links: Array, order: Array, steps: Array, prices: Array
) -> int:
    """Links that tie up to rounding share a step.

    Its α is that of its most exact link, so a vague link cannot join two exact ones.
    """
    step, ceiling, least = 0, -inf, 0.0
    alpha = slack = 0.0
    for i in range(len(order)):
        if links[order[i]].alpha != alpha:  # links of one α share their least slack
            alpha, slack = links[order[i]].alpha, inf
            for node in order[i:]:
                if links[node].alpha != alpha:
                    break
                slack = links[node].slack if links[node].slack < slack else slack
        if alpha - slack > ceiling:
            step, ceiling, least = step + 1, inf, inf
        if alpha + slack < ceiling:
            ceiling = alpha + slack
        if slack < least:
            before = prices[0, step - 1]
            lowest = alpha - slack if alpha - slack > before else nextafter(before, inf)
            prices[0, step], prices[1, step], least = alpha, lowest, slack
        steps[order[i]] = step
    for node in range(len(first)):
        for child in range(first[node], first[node] + arity[node]):
            if links[child].alpha == links[node].alpha:
                steps[child] = steps[node]
    return step + 1
