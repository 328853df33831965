"""Rows that are equal, and whether chance could have made them so."""

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset

IMPLAUSIBLE = 0.05
"""The chance that a row meets its equal, below which equal rows are taken to be copies."""

CATEGORY_WORTH = 4
"""The most values that one category counts for, since codes and names often say the same thing."""


def fingerprints(columns: Array | list[Array]) -> Array:
    """A 64-bit hash of each row's values."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for values in columns:
        hashes ^= values.view(np.uint64)
        hashes ^= hashes >> 31
        hashes *= 0x9E3779B97F4A7C15
        hashes ^= hashes >> 29
    return hashes


def first_equals(data: Dataset) -> Array:
    """For each row, the position of the first that is equal to it, target and all."""
    columns, rows = [*data.matrix, data.targets.astype(float)], np.arange(len(data))
    _, first, which = np.unique(fingerprints(columns), return_index=True, return_inverse=True)
    equals: Array = first[which]
    later = (equals != rows).nonzero()[0]
    bits = (column.view(np.uint64) for column in columns)
    is_sure = not len(later) or all((each[later] == each[equals[later]]).all() for each in bits)
    return equals if is_sure else rows  # unless two hashes have collided


def copies(data: Dataset) -> Array | None:
    """A code for each row, shared by its copies; None if repeats are absent or to be expected."""
    present = data.total_weights.nonzero()[0]
    hashes = fingerprints(data.matrix)
    _, first, which = np.unique(hashes[present], return_index=True, return_inverse=True)
    if len(first) == data.sample_size:
        return None
    # Copies share their target too. Rows that often do not are separate draws.
    targets, sizes = data.targets[present], np.bincount(which, data.counts[present])
    is_mixed = np.bincount(which, targets != targets[first][which]) > 0
    if 2 * sizes[is_mixed].sum() > sizes[sizes > 1].sum():
        return None
    chance = float(len(first))
    for feature, values in zip(data.schema.features, data.matrix, strict=True):
        chance *= _chance_of_a_match(values[present[first]], feature.has_levels)
        if chance < IMPLAUSIBLE:
            return hashes
    return None


def _chance_of_a_match(values: Array, has_levels: bool) -> float:
    """That two rows agree in a column, judged by its values in the distinct rows."""
    distinct, counts = np.unique(values, return_counts=True)
    n_rows, n_matches = len(values), float(counts @ counts)
    if has_levels:
        return max(n_matches / n_rows**2, 1 / CATEGORY_WORTH)
    # Measurements could have fallen in between, unless they fill a grid.
    between_rows = (n_matches - n_rows + 1) / (n_rows**2 - n_rows + 1)
    gaps = np.diff(distinct[np.isfinite(distinct)] / 2)
    on_grid = 1 / (1 + float(gaps.sum()) / float(gaps.min())) if gaps.all() and len(gaps) else 0.0
    return max(between_rows, min(on_grid, n_matches / n_rows**2))


def is_table_of_counts(data: Dataset) -> bool:
    """Whether its weights look like counts: whole, on categories that repeat only by class."""
    if data.given_weights is None or data.given_counts is not None or not data.schema.classes:
        return False
    is_present = data.weights > 0
    weights, hashes = data.weights[is_present], fingerprints(data.matrix)[is_present]
    return (
        all(feature.has_levels for feature in data.schema.features)
        and bool((weights == np.rint(weights)).all() and weights.min() < weights.max())
        and len(np.unique(hashes)) < len(hashes)
        and len(np.unique(hashes + data.targets[is_present].astype(np.uint64))) == len(hashes)
    )
