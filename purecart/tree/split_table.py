"""A tree's tests as arrays, which is how the engine makes them and sends rows down them."""

from collections.abc import Sequence
from math import isnan, nan
from typing import Any, NamedTuple

import numpy as np

from purecart.arrays import Array, read_only, record
from purecart.tree.schema import Schema, moment_at
from purecart.tree.tests import Multiway, Subset, Surrogate, Test, Threshold, check_test


class Split(NamedTuple):
    """One row of the table. It compares with its `threshold` or, if that is NaN, lists levels."""

    threshold: float = nan
    column: int = -1
    missing: int = 0
    first_level: int = 0
    n_levels: int = 0
    first_surrogate: int = 0
    n_surrogates: int = 0
    reverse: bool = False
    is_multiway: bool = False
    known_gain: float = nan
    agreement: float = nan
    adjusted: float = nan


SPLIT = record(**{name: "i4" if t is int else t for name, t in Split.__annotations__.items()})
LEVEL = record(code="i4", child="i4")

UNKNOWN = -1
"""The answer of a split that cannot say which child a row takes."""


class SplitTable(NamedTuple):
    """Each node's primary split, and the surrogates and levels (by code) that splits point to."""

    splits: Array
    surrogates: Array
    levels: Array


def split_table(tests: Sequence[Test | None], schema: Schema) -> SplitTable:
    """The tests as a table, in which every answer is a child that its test has."""
    levels: list[tuple[int, int]] = []
    surrogates: list[Split] = []
    leaf = Split()

    def row(test: Test | None, reverse: bool = False) -> Split:
        if test is None:
            return leaf
        stand_ins = [row(each.test, bool(each.reverse)) for each in test.surrogates]
        cut, listed = _cut_or_levels(test, schema)
        spans = len(levels), len(listed), len(surrogates), len(stand_ins)
        levels.extend(listed)
        surrogates.extend(stand_ins)
        return Split(cut, schema.positions[test.feature], int(test.missing), *spans, reverse)

    for test in filter(None, tests):
        check_test(test, schema)
    tables = (list(map(row, tests)), SPLIT), (surrogates, SPLIT), (levels, LEVEL)
    return SplitTable(*(read_only(np.array(rows, dtype)) for rows, dtype in tables))


def _cut_or_levels(test: Test, schema: Schema) -> tuple[float, list[tuple[int, int]]]:
    if isinstance(test, Threshold):
        return test.cut, []
    feature = schema[test.feature]
    if isinstance(test, Subset) and feature.levels and test.left + test.right == feature.levels:
        return len(test.left) - 1, []  # in order, so no level need be listed
    groups = enumerate(test.groups)
    return nan, sorted((feature.codes[level], child) for child, group in groups for level in group)


def tests_of(table: SplitTable, branches: Array, schema: Schema) -> list[Test]:
    """Some branches' tests, from a table that the engine made."""

    def surrogate(split: Split) -> Surrogate:
        return Surrogate(test(split), split.reverse, split.agreement, split.adjusted)

    def test(split: Split) -> Any:
        feature, cut, missing = schema.features[split.column], split.threshold, split.missing
        name, levels = feature.name, feature.levels
        extras: dict[str, Any] = {} if isnan(split.known_gain) else {"known_gain": split.known_gain}
        if split.n_surrogates:
            stand_ins = table.surrogates[split.first_surrogate :][: split.n_surrogates]
            extras["surrogates"] = map(surrogate, map(Split._make, stand_ins.tolist()))
        if not feature.has_levels:
            threshold = moment_at(cut) if feature.kind == "date" else cut
            return Threshold(name, threshold, missing, **extras)
        if not isnan(cut):
            count = int(min(cut + 1, len(levels)))
            return Subset(name, levels[:count], levels[count:], missing, **extras)
        listed = table.levels[split.first_level :][: split.n_levels].tolist()
        if split.is_multiway and len(listed) > 1:
            return Multiway(name, [levels[code] for code, _ in listed], missing)
        left, right = ([levels[code] for code, child in listed if child == side] for side in (0, 1))
        return Subset(name, left, right, missing, **extras)

    return list(map(test, map(Split._make, table.splits[branches].tolist())))
