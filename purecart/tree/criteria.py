"""Gini impurity and entropy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import frozen

from purecart.arrays import Array


@frozen
class ClassCriterion:
    """An impurity as a sum over classes.

    `share(count, rest)` is a class's part of a node's total impurity. With `term(count)` as
    `count * factor(count)`, the same total is `(term(weight) - sum of terms) * worth(weight)`.
    A scan can update that class by class, but it subtracts large numbers, so whatever is
    reported comes from `share`.
    """

    share: Callable[[Array, Array], Array]
    factor: Callable[[Array], Array]
    worth: Callable[[Array], Array | float]

    def total(self, counts: Array) -> Array:
        """Weight times impurity, for counts whose first axis is the class."""
        weight = counts.sum(axis=0)
        # Summing the others keeps a tiny minority from vanishing beside the largest class.
        largest = counts > weight / 2
        rest = np.where(largest, (counts * ~largest).sum(axis=0), weight - counts)
        total: Array = self.share(counts, rest).sum(axis=0)
        return total


def ratio(part: Array, whole: Array) -> Array:
    """part ÷ whole, where an empty whole gives 0."""
    result: Array = part / np.where(whole > 0, whole, np.inf)
    return result


def _bits(count: Array) -> Array:
    bits: Array = np.log2(np.maximum(count, 1.0))
    return bits


CRITERIA = {
    "gini": ClassCriterion(
        share=lambda count, rest: count * ratio(rest, count + rest),
        factor=lambda count: count,
        worth=lambda weight: 1 / np.maximum(weight, 1.0),
    ),
    "entropy": ClassCriterion(
        share=lambda count, rest: count * np.log1p(ratio(rest, count)) / np.log(2),
        factor=_bits,
        worth=lambda weight: 1.0,
    ),
}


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
    impurity = ratio(CRITERIA[name].total(counts), counts.sum(axis=0))
    return impurity if impurity.ndim else float(impurity)
