"""What may come with each row besides its values: a weight, a count, a group and so on."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.data.columns import read_column
from purecart.tree.spelling import gist

LARGEST = 1e100
"""Targets and weights stay below this, so that weighted squares cannot overflow."""

LARGEST_COUNT = 2_000_000_000
EVENTS = {"1": 1.0, "yes": 1.0, "0": 0.0, "no": 0.0}


def _sizes(name: str, raw: Any) -> Array:
    sizes = _numbers(name, raw)
    _require(name, sizes, (sizes >= 0) & (sizes <= LARGEST), f"between 0 and {LARGEST}")
    return sizes


def _event(raw: Any) -> Array:
    column = read_column("event", raw, as_category=True)
    levels = np.array([*column.feature.levels, None], object)
    meanings = np.array([EVENTS.get(gist(str(level)), np.nan) for level in levels])[column.codes]
    _require(
        "event",
        levels[column.codes],
        ~np.isnan(meanings),
        "true or false, or 1 or 0 (for R's status of 1 or 2, give status == 2)",
    )
    happened: Array = meanings == 1
    return happened


def observed_rows(targets: Array, exposure: Array | None, event: Array | None) -> Array:
    """Those that had any time in which an event could happen."""
    events, time = (event, targets) if exposure is None else (targets, exposure)
    assert events is not None
    name = "the time" if exposure is None else "exposure"
    _require("the target", targets, ~(targets < 0), "0 or more")
    _require(name, time, (time != 0) | ~(events > 0), "above 0 where there are events")
    _require(name, time, ~((time > 0) & (time < 1 / LARGEST)), f"0, or at least {1 / LARGEST}")
    is_observed: Array = time > 0
    return is_observed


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
    "weights": partial(_sizes, "weights"),
    "counts": _counts,
    "groups": _groups,
    "exposure": partial(_sizes, "exposure"),
    "event": _event,
}
