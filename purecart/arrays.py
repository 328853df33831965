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


def key_type(largest: int) -> type[np.uint32] | type[np.int64]:
    """The type that sorts keys up to this size fastest."""
    return np.uint32 if largest < 2**32 else np.int64


def sorted_with_order(keys: Array, bound: int) -> tuple[Array, Array]:
    """Integers below `bound` stably sorted along the last axis, and where each came from.

    Sorting each key packed with its position is several times faster than `argsort`.
    """
    bits = (keys.shape[-1] - 1).bit_length()
    packed: Array = keys.astype(key_type(bound << bits))
    packed <<= bits
    packed |= np.arange(keys.shape[-1], dtype=packed.dtype)
    packed.sort()
    return packed >> bits, (packed & ((1 << bits) - 1)).astype(np.intp, copy=False)


def nearly_sorted(values: Array) -> Array:
    """The order of floats along the last axis by their leading bits, NaN last, ties in place.

    A value's position takes the place of its last bits, which is far faster than `argsort`.
    """
    low = (1 << (values.shape[-1] - 1).bit_length()) - 1
    bits = values.view(np.int64)
    keys: Array = bits ^ ((bits >> 63) & (2**63 - 1))
    if (missing := np.isnan(values)).any():
        keys[missing] = 2**63 - 1
    keys &= ~low
    keys |= np.arange(values.shape[-1])
    keys.sort()
    keys &= low
    return keys


def read_only(array: Array) -> Array:
    array.setflags(write=False)
    return array
