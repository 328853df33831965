"""Leaving out columns that only tell rows apart, which a tree would learn by heart."""

import re
from collections.abc import Collection

import numpy as np
from attrs import evolve

import purecart as pc
from purecart.data.columns import Column
from purecart.formatting import shown

FEW_ROWS = 8
FIRST_YEAR, LAST_YEAR = 1500, 2200
ID_NAME = re.compile(r"(?i:(.*[\W_])?id|index|rownames|row|unnamed: 0)|.*[a-z](Id|ID)")


def without_identifiers(data: pc.Dataset, keep: Collection[str]) -> pc.Dataset:
    """In a table of counts, or one with no other column, each row may well have its own value."""
    if len(data) < FEW_ROWS or data.given_counts is not None:
        return data
    found = {
        name: _identifies(column) for name, column in data.columns().items() if name not in keep
    }
    found = {name: why for name, why in found.items() if why}
    kept = [at for at, name in enumerate(data.schema.names) if name not in found]
    if not found or not kept:
        return data
    return data.with_private(
        schema=evolve(data.schema, features=[data.schema.features[at] for at in kept]),
        matrix=data.matrix[kept],
        remarks=(*data.remarks, *(f"left out {shown(name)}: {why}" for name, why in found.items())),
    )


def _identifies(column: Column) -> str:
    """Why the column is taken for an identifier, if it is."""
    feature, values = column.feature, column.values[~np.isnan(column.values)]
    if feature.kind == "category" and len(feature.levels) >= len(values) > len(column.values) / 2:
        is_distinct = len(np.unique(values)) == len(values)
        return "each row has its own text (--categorical keeps it)" if is_distinct else ""
    if feature.kind != "number" or len(values) < FEW_ROWS or (values != np.rint(values)).any():
        return ""
    steps = (np.mean(values[1:] == values[:-1] + step) for step in (1, -1))
    is_counting = max(steps) > 0.9 and not FIRST_YEAR <= values.min() <= values.max() <= LAST_YEAR
    if (is_counting or ID_NAME.fullmatch(feature.name)) and len(np.unique(values)) == len(values):
        return "it numbers the rows (--numeric keeps it)"
    return ""
