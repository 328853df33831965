"""Plainly written numbers, read a column at a time and rounded exactly as `float` rounds them."""

from typing import Any, NamedTuple

import numpy as np

from purecart.arrays import Array
from purecart.files.cells import Cells

MOST_DIGITS = 19
"""So many fit in 64 bits."""
OVERFLOW = 2**64 - 1
LONGEST = 32
CELLS_AT_ONCE = 2**14
"""Few enough to stay in the processor's cache."""


class Decimals(NamedTuple):
    values: Array
    is_read: Array
    """False for a cell that is anything else, or is a code with a leading zero such as 007."""
    places: Array
    """The number of digits after the decimal mark; -1 for a whole number, -2 with an exponent."""


def read_decimals(cells: Cells, mark: str) -> Decimals:
    starts = range(0, len(cells) or 1, CELLS_AT_ONCE)
    blocks = (_read_block(cells.take(slice(at, at + CELLS_AT_ONCE)), mark) for at in starts)
    return Decimals(*map(np.concatenate, zip(*blocks, strict=True)))


def _read_block(cells: Cells, mark: str) -> Decimals:
    chars = _characters(cells)
    digits, is_negative, places, is_read = _read_digits(chars, cells.lengths, mark)
    powers = -np.maximum(places, 0)
    unread = (~is_read).nonzero()[0]
    at, of_unread = ((chars[:, unread] | 32) == ord("e")).nonzero()
    if len(rows := unread[of_unread]):
        e = cells.starts[rows] + at
        before = Cells(cells.utf8, cells.starts[rows], e)
        after = Cells(cells.utf8, e + 1, cells.ends[rows])
        digits[rows], _, own_places, has_digits = _read_digits(
            _characters(before), before.lengths, mark
        )
        power, is_small, of_power, has_power = _read_digits(_characters(after), after.lengths, mark)
        power = np.minimum(power, 999).astype(np.intp)
        powers[rows] = np.where(is_small, -power, power) - np.maximum(own_places, 0)
        is_read[rows], places[rows] = has_digits & has_power & (of_power < 0), -2
    values, is_exact = _scaled(digits * is_read, powers * is_read)
    inexact = (is_read & ~is_exact).nonzero()[0]
    values[inexact] = [abs(float(text.replace(mark, "."))) for text in cells.take(inexact).texts()]
    if len(chars) > 1:
        first = np.where(chars[0] < ord("0"), chars[1], chars[0])
        is_read &= (first != ord("0")) | (places != -1) | (cells.lengths == 1 + (chars[0] != first))
    return Decimals(values * (1 - 2 * is_negative.view(np.int8)), is_read, places)


def _characters(cells: Cells) -> Array:
    """A row of bytes for each position in the cells."""
    longest = cells.lengths.max(initial=1)
    return np.ascontiguousarray(cells.words(LONGEST).view(np.uint8).T[:longest])


def _read_digits(chars: Array, lengths: Array, mark: str) -> tuple[Array, Array, Array, Array]:
    """The digits as one integer, the sign, the decimal places, and whether that is all there is."""
    digits = chars - np.uint8(ord("0"))
    is_digit, is_mark = (digits < 10).view(np.uint8), (chars == ord(mark)).view(np.uint8)
    n_digits, n_marks = is_digit.sum(0, np.uint8), is_mark.sum(0, np.uint8)
    is_negative = chars[0] == ord("-")
    is_all = n_digits + n_marks + (is_negative | (chars[0] == ord("+"))) == lengths
    mark_at = (is_mark * np.arange(len(chars), dtype=np.uint8)[:, None]).sum(0, np.uint8)
    places = (lengths.astype(np.int16) - mark_at) * n_marks - 1
    digits *= is_digit
    factors, number = 1 + 9 * is_digit, np.zeros(len(lengths), np.uint64)
    for start in range(0, len(chars), 4):  # four digits at a time, in narrower integers
        part, scale = digits[start].astype(np.uint16), factors[start].astype(np.uint16)
        for digit, factor in zip(digits[start + 1 : start + 4], factors[start + 1 :], strict=False):
            part *= factor
            part += digit
            scale *= factor
        number *= scale
        number += part
    number[n_digits > MOST_DIGITS] = OVERFLOW
    return number, is_negative, places, is_all & (n_marks <= 1) & (n_digits > 0)


def _scaled(digits: Array, powers: Array) -> tuple[Array, Array]:
    """digits × 10 ** powers, and whether each is sure to be the nearest float.

    One operation on exact operands rounds once. From a wider type it rounds again, which does no
    harm unless the first result lay midway between two floats.
    """
    if not powers.any():
        return digits.astype(float), digits < 2**53
    is_short = digits.max(initial=0) < 2**53 and np.abs(powers).max(initial=0) <= 22
    wide: Any = np.float64 if is_short else np.longdouble
    bits = int(np.finfo(wide).nmant) + 1
    tens = np.array([1] + [10] * int(bits / np.log2(5)), wide).cumprod()
    scaled = digits.astype(wide) / tens.take(-powers, mode="clip")
    if powers.max(initial=0) > 0:
        scaled *= tens.take(powers, mode="clip")
    values = scaled.astype(float)
    if is_short:
        return values, np.ones(len(values), bool)
    error = 2 * (scaled - values).astype(float)
    is_midway = (error != 0) & ((values + error) - values == error)
    return values, ~is_midway & (np.abs(powers) < len(tens)) & (digits < min(2**bits, OVERFLOW))
