"""The cheapest subtree of a given size: a knapsack over the tree."""

from itertools import accumulate
from numbers import Integral

import numpy as np

from purecart.arrays import Array
from purecart.pruning.costs import ROUNDING, Cost, node_costs
from purecart.stage import staged
from purecart.tree.tree import Tree


@staged
def prune_to(tree: Tree, /, *, leaves: int, cost: Cost | None = None) -> Tree:
    """The cheapest subtree with at most this many leaves; the smallest, if several tie.

    >>> pc.prune_to(tree, leaves=2).n_leaves
    2
    """
    if not (isinstance(leaves, Integral) and int(leaves) >= 1):
        raise ValueError(f"leaves must be a whole number, at least 1; got {leaves!r}")
    costs, layout = node_costs(tree, cost), tree.layout
    # least[node][k] is the lowest cost with k + 1 leaves. Each level down uses up one or more.
    least, room = list(costs[:, None]), (min(leaves, tree.n_leaves) - layout.depth).tolist()

    def forests(branch: int) -> list[Array]:
        """The same for the branch's first child, its first two together, and so on."""
        first, arity = layout.first[branch], layout.arity[branch]
        most = room[branch] - arity + 1
        return list(accumulate(least[first : first + arity], lambda a, b: _together(a, b, most)))

    for branch, start, end in layout.bottom_up():
        if end - start <= room[branch]:
            least[branch] = np.concatenate(
                [least[branch], [np.inf] * (end - start - 2), forests(branch)[-1]]
            )

    collapsed, waiting = [], [(0, _first_least(least[0]))]
    for node, extra in waiting:
        if not extra:
            collapsed.append(node)
            continue
        first, parts = int(layout.first[node]), forests(node)
        left = extra - len(parts) + 1
        for position in range(len(parts) - 1, 0, -1):
            earlier, own = parts[position - 1], least[first + position]
            shares = np.arange(max(0, left - len(earlier) + 1), min(left + 1, len(own)))
            share = int(shares[(own[shares] + earlier[left - shares]).argmin()])
            waiting.append((first + position, share))
            left -= share
        waiting.append((first, left))
    return tree.with_root(layout.collapse(node for node in collapsed if layout.arity[node]))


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
