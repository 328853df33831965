"""Statistics of rates and medians for a drawn tree, from the means that it was drawn with."""

from itertools import accumulate
from math import fsum
from typing import Any, TypeAlias

from toolz import concat

from purecart.families import MedianStats, RateStats, Stats, pool
from purecart.tree.nodes import Node, children, rebuilt
from purecart.tree.traversal import refold

Rows: TypeAlias = list[tuple[float, float]]
"""Targets with their weights."""


def restated(root: Node, criterion: str) -> Node:
    """A leaf stands for two rows that have its mean and its spread."""

    def restate(node: Any, below: list[tuple[Node, Rows]]) -> tuple[Node, Rows]:
        mean, spread, half = node.stats.mean, node.stats.deviation, node.stats.weight / 2
        own = [(mean - spread, half), (mean + spread, half)] * bool(half)
        rows = sorted(concat(rows for _, rows in below)) if below else own
        stats = _rate(rows) if criterion == "poisson" else _median(rows)
        return rebuilt(node, [child for child, _ in below], stats=stats), rows

    return refold(root, children, restate)[0]


def _rate(rows: Rows) -> Stats:
    each = [RateStats(weight, weight * abs(y), weight * (1 + (y < 0)), 0.0) for y, weight in rows]
    return pool(each or [RateStats(0.0, 0.0, 0.0, 0.0)])


def _median(rows: Rows) -> Stats:
    total, so_far = fsum(weight for _, weight in rows), accumulate(weight for _, weight in rows)
    median = next(
        (y for (y, _), below in zip(rows, so_far, strict=True) if below >= total / 2), 0.0
    )
    return MedianStats(total, median, fsum(weight * abs(y - median) for y, weight in rows))
