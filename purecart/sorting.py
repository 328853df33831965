"""Sorting along the last axis, without leaning on one kind of processor.

numpy's usual sort is quick on rows of up to 2 kB. On longer rows its AVX-512 code is
about six times slower on AMD's Zen 4 than its AVX2 code, so these routines avoid those if they can.
"""

import numpy as np

from purecart.arrays import Array, row_starts

SHORT_ROW_BYTES = 2048


def key_type(largest: int) -> type[np.uint32] | type[np.int64]:
    """The narrower type that holds keys up to this size."""
    return np.uint32 if largest < 2**32 else np.int64


def stable_order(keys: Array, bound: int) -> Array:
    """The flat positions that order integers from 0 to below `bound`, with ties left in place."""

    def by_digit(digits: Array, bound: int) -> Array:
        # On 8 or 16 bits, numpy's stable sort is a radix sort.
        narrow = digits.astype(np.uint8 if bound <= 2**8 else np.uint16, copy=False)
        order = narrow.argsort(kind="stable")
        if keys.size > keys.shape[-1]:
            order += row_starts(keys)
        return order

    order = by_digit(keys, bound)
    while bound > 2**16:
        keys, bound = keys >> 16, -(-bound >> 16)
        order = order.take(by_digit(keys.take(order), bound))
    return order


def nearly_sorted(values: Array) -> Array:
    """The flat positions that order rows of floats by the first 31 bits that vary; NaN is last."""
    keys = _as_integers(values)
    keys -= _as_integers(np.fmin.reduce(values, axis=1, keepdims=True))
    if has_missing := (is_missing := np.isnan(values)).any():
        keys *= ~is_missing
    varying = np.bitwise_or.reduce(keys, axis=1, keepdims=True)
    highest, lowest = np.frexp(varying)[1], np.frexp(varying & -varying)[1] - 1
    unused = np.maximum(np.maximum(highest - 31, lowest), 0)
    keys >>= unused.astype(np.uint64)
    keys, top = keys.astype(np.uint32), 1 << int((highest - unused).max())
    if has_missing:
        np.putmask(keys, is_missing, top)
    return stable_order(keys, top + int(has_missing))


def _as_integers(values: Array) -> Array:
    """Floats as integers in the same order, modulo 2⁶⁴, that keep their trailing zeros."""
    bits = values.view(np.int64)
    signs = bits >> 63
    integers: Array = bits & (2**63 - 1)
    integers ^= signs
    integers -= signs
    return integers.view(np.uint64)


def sort_runs(keys: Array, sizes: Array) -> None:
    """Sorts rows of keys that are out of order only within runs, quickest if long runs lead."""
    window, start = SHORT_ROW_BYTES // keys.itemsize, 0
    if keys.shape[1] <= window:
        return keys.sort()
    for size in sizes[: (sizes > window // 2).nonzero()[0].max(initial=-1) + 1].tolist():
        keys[:, start : (start := start + size)].sort()
    # A short run that straddles two windows lies inside one when they are moved by half.
    for rest in (keys[:, start:], keys[:, start + window // 2 :]):
        whole = rest.shape[1] // window * window
        rest[:, :whole].reshape(len(keys), whole // window, window).sort()
        rest[:, whole:].sort()
    return None
