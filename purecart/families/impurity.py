"""Gini impurity and entropy."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from purecart.arrays import Array, ratio

IMPURITIES: dict[str, Callable[[Array, Array], Array]] = {
    "gini": lambda count, rest: count * ratio(rest, count + rest),
    "entropy": lambda count, rest: count * np.log1p(ratio(rest, count)) / np.log(2),
}
"""A class's part of a node's total impurity, from its count and that of all the others."""


def total_impurity(name: str, nodes: Array, counts: Array, n_nodes: int) -> Array:
    """Each node's weight times its impurity, from class counts and the nodes that they are at."""
    weight = np.bincount(nodes, counts)[nodes]
    # Summing the others keeps a tiny minority from vanishing beside the largest class.
    is_largest = counts > weight / 2
    rest = np.where(is_largest, np.bincount(nodes, counts * ~is_largest)[nodes], weight - counts)
    return np.bincount(nodes, IMPURITIES[name](counts, rest), n_nodes).astype(float, copy=False)


def gini(counts: Any) -> Any:
    """The Gini impurity of class counts, or of statistics that have them.

    >>> round(pc.gini([9, 6]), 2)
    0.48
    """
    return _impurity("gini", counts)


def entropy(counts: Any) -> Any:
    """The entropy in bits of class counts, or of statistics that have them.

    >>> pc.entropy([5, 5])
    1.0
    """
    return _impurity("entropy", counts)


def _impurity(name: str, given: Any) -> Any:
    counts = np.asarray(getattr(given, "counts", given), dtype=float)
    if not (counts >= 0).all():
        raise ValueError(f"counts cannot be negative or missing; got {given!r}")
    n_nodes = prod(counts.shape[1:])
    total = total_impurity(name, np.arange(counts.size) % n_nodes, counts.ravel(), n_nodes)
    impurity = ratio(total.reshape(counts.shape[1:]), counts.sum(axis=0))
    return impurity if impurity.ndim else float(impurity)
