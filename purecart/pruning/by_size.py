"""The cheapest subtree of a given size: a knapsack over the tree."""

from itertools import accumulate

import numpy as np

from purecart.arrays import ROUNDING, Array
from purecart.pruning.costs import Cost, node_costs
from purecart.stage import require_at_least, staged
from purecart.tree.tree import Tree


@staged
def prune_to(tree: Tree, /, *, leaves: int, cost: Cost | None = None) -> Tree:
    """The cheapest subtree with at most this many leaves; the smallest, if several tie.

    >>> pc.prune_to(tree, leaves=2).n_leaves
    2
    """
    require_at_least("leaves", leaves, 1, whole=True)
    costs, flat = node_costs(tree, cost), tree.flat
    # A node's costs are its lowest with 1, 2, … leaves. Each level down uses up one or more.
    room = (min(leaves, tree.n_leaves) - flat.depth).tolist()

    def forests(branch: int, below: list[Array]) -> list[Array]:
        """The costs of the branch's first child, its first two together, and so on."""
        most = room[branch] - len(below) + 1
        return list(accumulate(below, lambda a, b: _together(a, b, most)))

    def cheapest(branch: int, below: list[Array]) -> Array:
        alone: Array = costs[branch : branch + 1]
        if len(below) > room[branch]:
            return alone
        return np.concatenate([alone, [np.inf] * (len(below) - 2), forests(branch, below)[-1]])

    least = flat.fold(costs[:, None], cheapest)
    collapsed, waiting = [], [(0, _first_least(least[0]))]
    for node, extra in waiting:
        if not extra:
            collapsed.append(node)
            continue
        first = int(flat.first[node])
        parts = forests(node, least[first : first + flat.arity[node]])
        left = extra - len(parts) + 1
        for position in range(len(parts) - 1, 0, -1):
            earlier, own = parts[position - 1], least[first + position]
            shares = np.arange(max(0, left - len(earlier) + 1), min(left + 1, len(own)))
            share = int(shares[_first_least(own[shares] + earlier[left - shares])])
            waiting.append((first + position, share))
            left -= share
        waiting.append((first, left))
    return tree.collapsed([node for node in collapsed if flat.arity[node]])


def _together(a: Array, b: Array, most: int) -> Array:
    """The least cost for each number of extra leaves, shared out between two parts."""
    short, long = (a, b) if len(a) < len(b) else (b, a)
    if len(short) == 1:
        return long[:most] + short[0]  # type: ignore[no-any-return]
    least = np.full(min(len(a) + len(b) - 1, most), np.inf)
    for extra, cost in enumerate(short[:most].tolist()):
        window = least[extra : extra + len(long)]
        np.minimum(window, long[: len(window)] + cost, out=window)
    return least


def _first_least(costs: Array) -> int:
    return int((costs <= costs.min() + ROUNDING * abs(costs.min())).argmax())
