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


def ranges(starts: Array | int, sizes: Array) -> Array:
    """For each start and size, that many consecutive integers from the start; all end to end."""
    numbers: Array = np.arange(sizes.sum()) + (starts - starts_of(sizes)).repeat(sizes)
    return numbers


def row_starts(array: Array) -> Array:
    """The flat position at which each row begins, as a column."""
    return np.arange(0, array.size, array.shape[-1])[:, None]


def read_only(array: Array) -> Array:
    array.setflags(write=False)
    return array
