"""From the codes that a search found to thresholds, levels and tests."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.growing.level import Level
from purecart.growing.search import Findings, Searcher
from purecart.prediction.switchboard import Switchboard
from purecart.tree.schema import Feature, Schema, moment_at
from purecart.tree.tests import Multiway, Subset, Test, Threshold


def board_of(searcher: Searcher, level: Level, findings: Findings, winners: Array) -> Switchboard:
    """Each node's split on its winning column; `missing` is the side that the search learnt."""
    ranks, columns = searcher.ranks, np.maximum(winners, 0)
    at = columns * len(level) + np.arange(len(level))
    cut = findings.cut.take(at)
    # Unsigned codes at or below the cut wrap round, which leaves the next one up the smallest.
    above = ranks.codes.take(level.expand(columns * ranks.codes.shape[1]) + level.rows)
    above -= level.expand((cut + 1).astype(np.uint32))
    following = np.minimum(
        cut + 1 + np.minimum.reduceat(above, level.starts), ranks.absent.take(columns)
    )
    threshold = midpoints(ranks.values(columns, cut), ranks.values(columns, following))
    np.floor(threshold, out=threshold, where=searcher.is_discrete.take(columns))
    threshold[searcher.is_unordered.take(columns)] = np.nan
    listed = findings.listed(winners)
    if listed.size:
        listed[1] = ranks.values(columns.take(listed[0]), listed[1])
    return Switchboard(winners, threshold, listed, findings.missing.take(at))


def midpoints(low: Array, high: Array) -> Array:
    """A cut with low <= cut < high, finite where that can be; infinite if `high` is missing."""
    with np.errstate(invalid="ignore", over="ignore"):
        middle = low / 2 + high / 2
        is_good = (low < middle) & (middle < high)
        if not is_good.all():
            below = np.where(high == np.inf, 0.0, np.nextafter(high, -np.inf))
            middle = np.where(is_good, middle, np.where(low == -np.inf, below, low))
            middle[np.isnan(high)] = np.inf
    cuts: Array = middle + 0.0  # never -0.0
    return cuts


def board_tests(board: Switchboard, schema: Schema, *, multiway: bool = False) -> list[Any]:
    """The board's tests as values, with None where it has none."""
    groups: dict[int, tuple[list[int], list[int]]] = {}
    for index, code, child in board.listed.T.tolist():
        groups.setdefault(index, ([], []))[0 if multiway else child].append(code)
    features = schema.features
    columns = zip(
        board.feature.tolist(), board.threshold.tolist(), board.missing.tolist(), strict=True
    )
    return [
        None
        if column < 0
        else Threshold(feature.name, cut, missing)
        if (feature := features[column]).kind == "number"
        else _other_test(feature, cut, groups.get(index, ()), missing, multiway=multiway)
        for index, (column, cut, missing) in enumerate(columns)
    ]


def _other_test(
    feature: Feature, cut: float, sides: Sequence[list[int]], missing: int, *, multiway: bool
) -> Test:
    name, levels = feature.name, feature.levels
    if feature.kind == "date":
        return Threshold(name, moment_at(cut), missing)
    if feature.kind == "ordered":
        count = int(min(cut + 1, len(levels)))
        return Subset(name, levels[:count], levels[count:], missing)
    left, right = (map(levels.__getitem__, codes) for codes in sides)
    if multiway and len(sides[0]) > 1:
        return Multiway(name, left, missing)
    return Subset(name, left, right, missing)
