"""Looks for a row that reaches a wanted pair of leaves, by dividing regions, never by sampling."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from purecart.analysis.regions import Region, divide
from purecart.tree.tree import Tree

Row: TypeAlias = dict[str, Any]

MOST_STEPS_WITH_SURROGATES = 300_000


class Bounded:
    """A tree with the lowest and highest score among the leaves below each node."""

    def __init__(
        self, tree: Tree, scores: Sequence[float], keys: Mapping[str, Any] | None = None
    ) -> None:
        flat = tree.flat
        self.nodes = flat.nodes
        self.first, self.keys = flat.first.tolist(), keys or {}
        self.leaves = flat.n_leaves.tolist()
        self.low, self.high = flat.extremes(scores)


def require_few_steps(steps: int) -> None:
    if steps > MOST_STEPS_WITH_SURROGATES:
        raise ValueError(
            "the surrogates give too many patterns of missing values to decide this; "
            "prune first, or grow with missing='learn'"
        )


def find_leaf(wanted: Bounded, region: Region) -> Region | None:
    """A part of the region that reaches a leaf with a true score, or None if there is none."""
    return find_region(wanted, wanted, region, lambda i, *_: not wanted.high[i], alone=True)


def find_region(
    a: Bounded,
    b: Bounded,
    region: Region,
    is_hopeless: Callable[[int, int, Region], bool],
    *,
    alone: bool = False,
) -> Region | None:
    """A region whose rows all reach two leaves that are not hopeless, or None if there is none."""
    waiting, steps = [(0, len(b.leaves) - 1 if alone else 0, region)], 0  # the last node is a leaf
    while waiting:
        i, j, region = waiting.pop()
        if is_hopeless(i, j, region):
            continue
        if a.leaves[i] == b.leaves[j] == 1:
            return region
        in_a = a.leaves[i] >= b.leaves[j]
        tree, node = (a, i) if in_a else (b, j)
        test, first = tree.nodes[node].test, tree.first[node]
        require_few_steps(steps := steps + bool(test.surrogates))
        for child, part in reversed(list(divide(region, test, tree.keys))):
            waiting.append((first + child, j, part) if in_a else (i, first + child, part))
    return None
