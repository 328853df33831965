"""What may come with each row besides its values: a weight, a count and a group."""

from collections.abc import Callable
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.data.columns import read_column

LARGEST = 1e100
"""Targets and weights stay below this, so that weighted squares cannot overflow."""

LARGEST_COUNT = 2_000_000_000


def _weights(raw: Any) -> Array:
    weights = _numbers("weights", raw)
    _require("weights", weights, (weights >= 0) & (weights <= LARGEST), f"between 0 and {LARGEST}")
    return weights


def _counts(raw: Any) -> Array:
    counts = _numbers("counts", raw)
    is_count = (counts >= 0) & (counts <= LARGEST_COUNT) & (counts == np.rint(counts))
    _require("counts", counts, is_count, f"whole numbers from 0 to {LARGEST_COUNT:,}")
    return counts.astype(np.int64)


def _groups(raw: Any) -> Array:
    try:
        values = read_column("groups", raw).values
    except ValueError:  # identifiers that are too long for float64
        values = read_column("groups", raw, as_category=True).values
    _require("groups", values, ~np.isnan(values), "given for every row")
    return np.unique(values, return_inverse=True)[1]


def _numbers(name: str, raw: Any) -> Array:
    column = read_column(name, raw)
    if column.feature.kind != "number":
        raise TypeError(f"{name} must be numbers")
    return column.values.copy()


def _require(name: str, values: Array, is_right: Array, what: str) -> None:
    for row in (~is_right).nonzero()[0][:1]:
        raise ValueError(f"{name} must be {what}, but row {row} has {values[row]}")


READERS: dict[str, Callable[[Any], Array]] = {
    "weights": _weights,
    "counts": _counts,
    "groups": _groups,
}
