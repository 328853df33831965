"""One column of anything, turned into floats: numbers, microseconds or level codes."""

from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from attrs import frozen

from purecart.arrays import Array
from purecart.tree.schema import FIRST_MOMENT, LAST_MOMENT, Feature, Kind, Value, microseconds

EXACT_INTEGERS = 2**53


@frozen(eq=False)
class Column:
    """A feature and its values, with NaN for missing; `whole` marks a type of integers."""

    feature: Feature
    values: Array
    whole: bool = False

    @property
    def is_blank(self) -> bool:
        return bool(np.isnan(self.values).all())

    @property
    def codes(self) -> Array:
        """Each row's position among the levels, with -1 for missing."""
        codes: Array = np.fmax(self.values, -1).astype(np.intp)
        return codes


def read_column(name: str, raw: Any, *, as_category: bool = False) -> Column:
    """A column from an array, a list, or a series of a frame library."""
    if isinstance(raw, Column):
        return _categorised(name, raw.values) if as_category and not raw.feature.has_levels else raw
    if not isinstance(raw, np.ndarray | list | tuple | range):
        from purecart.data.frames import read_series

        return read_series(name, raw, as_category=as_category)
    if not isinstance(raw, np.ndarray):
        return _from_objects(name, raw, as_category)
    if raw.ndim != 1:
        raise ValueError(f"column {name!r} must have one dimension, not the shape {raw.shape}")
    if isinstance(raw, np.ma.MaskedArray) and raw.dtype.kind in "Mm":
        raw = np.where(raw.mask, np.array("NaT", raw.dtype), raw.data)
    if type(raw) is not np.ndarray or raw.dtype.kind not in "biufMm":
        return _from_objects(name, raw.tolist(), as_category)
    if raw.dtype.kind == "M":
        return _from_times(name, raw, as_category)
    if is_duration := raw.dtype.kind == "m":
        exact, raw = raw, raw / np.timedelta64(1, "s")
        if (np.abs(raw) > 1e6).any():
            known = ~np.isnan(raw)
            _refuse_merging(name, exact[known], raw[known], "round it to microseconds")
    if as_category or raw.dtype.kind == "b":
        return _categorised(name, raw)
    whole = raw.dtype.kind != "f"
    values = _exact(name, raw) if whole else raw.astype(float, copy=False)
    return Column(Feature(name, is_duration=is_duration), values, whole)


def from_codes(
    name: str, codes: Array, levels: Sequence[Any], *, declared: bool = False, ordered: bool = False
) -> Column:
    """A column from positions in `levels`, with -1 for missing; sorted unless declared."""
    if set(map(type, levels)) != {str}:
        levels = [None if is_missing(level) else _as_level(level) for level in levels]
        _one_value_type(name, levels)
    known = [level for level in levels if level is not None]
    kept = tuple(dict.fromkeys(known if declared else sorted(known)))
    feature = Feature(name, "ordered" if ordered else "category", kept)
    recoded = np.array([*map(feature.codes.get, levels), None], dtype=float)
    return Column(feature, recoded.take(codes))


def factorise(values: Sequence[Any]) -> tuple[Array, list[Any]]:
    """Each value's position among the distinct values, and those."""
    positions = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(positions.__getitem__, values), np.intp, len(values)), list(positions)


def is_missing(value: Any) -> bool:
    return (
        value is None
        or type(value).__name__ in ("NAType", "MaskedConstant")
        or bool(value != value)
    )


def value_type(value: Any) -> str:
    """What a message calls values of this type."""
    if isinstance(value, str):
        return "text"
    if isinstance(value, bool | np.bool_):
        return "booleans"
    if isinstance(value, Real | Decimal | timedelta):
        return "numbers"
    return "dates" if isinstance(value, date | np.datetime64) else type(value).__name__


def as_number(value: Any) -> Any:
    """A number, a duration or a date, on the scale that thresholds use."""
    if isinstance(value, np.datetime64):
        return int(_whole_microseconds(np.array([value]))[0])
    if isinstance(value, np.timedelta64):
        return float(value / np.timedelta64(1, "s"))
    if isinstance(value, timedelta):
        return value / timedelta(seconds=1)
    return microseconds(value) if isinstance(value, date) else value


def _from_objects(name: str, values: Sequence[Any], as_category: bool) -> Column:
    types = set(map(type, values))
    if types <= {float, np.float64, type(None)} and not as_category:
        return Column(Feature(name), np.array(values, dtype=float))
    # One value of each type, since True and 1 would count as one distinct value.
    held = _one_value_type(
        name, [next((v for v in values if type(v) is t and not is_missing(v)), None) for t in types]
    )
    if held == "dates" and not as_category and any(getattr(value, "fold", 0) for value in values):
        # An hour that a clock change repeats compares equal to the first, so each stays apart.
        codes, distinct = np.arange(len(values)), list(values)
    else:
        codes, distinct = factorise(values)
    if as_category or held in ("text", "booleans"):
        return from_codes(name, codes, distinct)
    known = {code: as_number(v) for code, v in enumerate(distinct) if not is_missing(v)}
    numbers = np.full(len(distinct), np.nan)
    numbers[list(known)] = _exact(name, np.array(list(known.values()), dtype=object))
    kind: Kind = "date" if held == "dates" else "number"
    whole = all(isinstance(number, Integral) for number in known.values())
    is_duration = any(isinstance(distinct[code], timedelta | np.timedelta64) for code in known)
    return Column(Feature(name, kind, is_duration=is_duration), numbers.take(codes), whole)


def _one_value_type(name: str, values: Sequence[Any]) -> str:
    examples = {value_type(value): value for value in values if value is not None}
    if len(examples) > 1:
        mixed = " and ".join(f"{held} ({value!r})" for held, value in sorted(examples.items()))
        raise TypeError(f"column {name!r} mixes {mixed}; make its values one type")
    held = next(iter(examples), "numbers")
    if held not in ("text", "booleans", "numbers", "dates"):
        raise TypeError(
            f"column {name!r} holds {held} values; convert it, or leave it out with drop="
        )
    return held


def _from_times(name: str, times: Array, as_category: bool) -> Column:
    if as_category:
        raise TypeError(
            f"column {name!r} holds dates, which split in order; for levels, make them text"
        )
    known = ~np.isnat(times)
    counts = _whole_microseconds(times[known])
    if ((counts < FIRST_MOMENT) | (counts > LAST_MOMENT)).any():
        raise ValueError(f"column {name!r} holds dates outside the years 1 to 9999")
    if (counts.view("M8[us]") != times[known]).any():
        _refuse_merging(name, times[known], counts, "round it to microseconds")
    values = np.full(len(times), np.nan)
    values[known] = _exact(name, counts)
    return Column(Feature(name, "date"), values)


def _whole_microseconds(times: Array) -> Array:
    floor = times.astype("M8[us]")
    counts: Array = floor.view(np.int64) + (floor < times)
    return counts


def _exact(name: str, numbers: Array) -> Array:
    try:
        floats = numbers.astype(float)
    except OverflowError:
        raise ValueError(f"column {name!r} holds a number too large for float64") from None
    if np.abs(floats).max(initial=0) >= EXACT_INTEGERS:
        _refuse_merging(name, numbers, floats, "subtract an offset, or name it in categorical=")
    return floats


def _refuse_merging(name: str, exact: Array, rounded: Array, remedy: str) -> None:
    distinct, first = np.unique(exact, return_index=True)
    for at in (rounded[first[1:]] == rounded[first[:-1]]).nonzero()[0][:1]:
        raise ValueError(
            f"column {name!r} holds {distinct[at]} and {distinct[at + 1]}, "
            f"which are too close for float64 to tell apart; {remedy}"
        )


def _categorised(name: str, values: Array) -> Column:
    levels = np.unique(values)
    return from_codes(name, levels.searchsorted(values), levels.tolist())


def _as_level(value: Any) -> Value:
    """A plain Python scalar; 2.0 is the level 2, as it would be in a column with no gaps."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool):
        return value
    if isinstance(value, Real | Decimal):
        whole = isinstance(value, Integral) or float(value).is_integer()
        return int(value) if whole else float(value)  # type: ignore[arg-type]
    return str.__str__(value) if isinstance(value, str) else str(value)
