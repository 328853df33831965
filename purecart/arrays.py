"""Small numpy idioms that several layers share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

TIE = 1e-10
"""Scores that differ by less than this share of their scale are tied."""


def first_largest(scores: Array) -> Array:
    """The first position along the last axis whose score ties with the largest."""
    top = scores.max(axis=-1, keepdims=True)
    positions: Array = (scores >= top - TIE * abs(top)).argmax(axis=-1)
    return positions


def starts_of(sizes: Array) -> Array:
    """Where each run begins, when runs of these sizes lie end to end."""
    starts: Array = sizes.cumsum() - sizes
    return starts


def positions_within(sizes: Array) -> Array:
    """0, 1, 2, … within each run."""
    positions: Array = np.arange(sizes.sum()) - starts_of(sizes).repeat(sizes)
    return positions


def read_only(array: Array) -> Array:
    array.setflags(write=False)
    return array
