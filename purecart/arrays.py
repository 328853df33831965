"""Small numpy idioms that several layers share."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

TIE = 1e-10
"""Scores that differ by less than this share of their scale are tied."""

ROUNDING = 1e-12
"""Costs that differ by less than this share of their size are equal."""


def first_largest(scores: Array) -> Array:
    """The first position along the last axis whose score ties with the largest."""
    top = scores.max(axis=-1, keepdims=True)
    positions: Array = (scores >= top - TIE * abs(top)).argmax(axis=-1)
    return positions


def ratio(part: Array, whole: Array) -> Array:
    """part ÷ whole, where an empty whole gives 0."""
    result: Array = part / np.where(whole > 0, whole, np.inf)
    return result


def starts_of(sizes: Array) -> Array:
    """Where each segment begins, when segments of these sizes lie end to end."""
    starts: Array = sizes.cumsum() - sizes
    return starts


def ranges(starts: Array | int, sizes: Array) -> Array:
    """For each start and size, that many consecutive integers from the start; all end to end."""
    offsets = (starts - starts_of(sizes)).repeat(sizes)
    numbers: Array = np.arange(len(offsets)) + offsets
    return numbers


def stable_order(codes: Array) -> Array:
    """What sorts whole numbers from 0 up; numpy does it in linear time if their type is small."""
    return codes.astype(np.min_scalar_type(codes.max(initial=0))).argsort(kind="stable")


def positions_by_code(codes: Array, n_codes: int = 0) -> list[Array]:
    """For 0, 1, 2 and so on, the positions that hold it."""
    return np.split(stable_order(codes), np.bincount(codes, minlength=n_codes).cumsum()[:-1])


def within(mask: Array, is_kept: Array) -> Array:
    """The mask with only some of its true places left; or one such for each row of `is_kept`."""
    narrower = np.zeros((*is_kept.shape[:-1], len(mask)), bool)
    narrower[..., mask] = is_kept
    return read_only(narrower)


def seeded(seed: int) -> "np.random.Generator":
    if not (isinstance(seed, Integral) and int(seed) >= 0):
        raise ValueError(f"seed must be a whole number, at least 0; got {seed!r}")
    return np.random.default_rng(int(seed))


def read_only(array: Array) -> Array:
    array.setflags(write=False)
    return array


def record(**fields: Any) -> np.dtype[Any]:
    """A type of array element whose fields are attributes, in Python and in compiled code."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))
