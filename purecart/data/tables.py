"""Any table as named columns, and columns made to match a schema."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from numbers import Integral
from typing import Any

import numpy as np
from toolz import groupby

from purecart.arrays import Array
from purecart.data.columns import Column, from_codes, read_column, value_type
from purecart.tree.schema import Feature, Schema, Value, some
from purecart.tree.spelling import gist

NUMBER = re.compile(r"[+-]?\d+(\.\d*)?")


def named_columns(
    table: Any, names: Sequence[str] | None = None, usual: Sequence[str] | None = None
) -> dict[str, Any]:
    """The table's columns, called `names`, or else what it calls them, `usual`, or x0, x1, …"""
    table = list(table) if isinstance(table, Iterator) else table
    own, columns = _columns(table)
    if names is not None:
        own = list(names)
    elif own is None or (usual is not None and _are_positions(own, usual, table)):
        own = list(usual) if usual is not None else [f"x{i}" for i in range(len(columns))]
    if len(own) != len(columns):
        raise ValueError(f"the table has {len(columns)} columns, not the {len(own)} of {some(own)}")
    named = dict(zip(map(str, own), columns, strict=True))
    if len(named) < len(own):
        repeated = Counter(map(str, own)).most_common(1)[0][0]
        raise ValueError(f"more than one column is called {repeated!r}; give each its own name")
    return named


def _are_positions(own: Sequence[Any], usual: Sequence[str], table: Any) -> bool:
    """Whether labels say nothing: integers that no column was known by, or a tuple's fields.

    `itertuples` calls a column `_2` if its name is no identifier.
    """
    if len(own) != len(usual):
        return False
    if all(isinstance(label, Integral) for label in own):
        return not any(name.lstrip("-").isdigit() for name in usual)
    if not isinstance(table, list | tuple) or isinstance(table[0], Mapping):
        return False
    pairs = zip(own, usual, strict=True)
    return set(own).isdisjoint(usual) or all(a == b or re.fullmatch(r"_\d+", a) for a, b in pairs)


def as_mapping(row: Any) -> Any:
    """A row that names its values, as a dict; any other as it is."""
    if hasattr(row, "_fields"):
        is_from_pandas = type(row).__name__ == "Pandas"
        pairs = zip(row._fields, row, strict=True)
        return {name: value for name, value in pairs if not (is_from_pandas and name == "Index")}
    if hasattr(row, "keys") and not hasattr(row, "items"):  # such as sqlite3.Row
        return dict(zip(row.keys(), row, strict=True))
    return row


def _columns(table: Any) -> tuple[list[Any] | None, list[Any]]:
    if isinstance(table, Mapping):
        return list(table), list(table.values())
    if isinstance(table, np.ndarray):
        if table.dtype.names:
            return list(table.dtype.names), [table[name] for name in table.dtype.names]
        if table.ndim != 2:
            raise ValueError(f"an array needs rows and columns, not the shape {table.shape}")
        return None, list((np.asarray(table) if isinstance(table, np.matrix) else table).T)
    if not isinstance(table, list | tuple):
        from purecart.data.frames import frame_columns

        return frame_columns(table)
    if not table:
        raise ValueError("the table has no rows")
    if as_mapping(table[0]) is not table[0]:
        table = list(map(as_mapping, table))
    if all(isinstance(row, Mapping) for row in table):
        keys = list(dict.fromkeys(key for row in table for key in row))
        return keys, [[row.get(key) for row in table] for key in keys]
    for number, row in enumerate(table):
        if not isinstance(row, list | tuple | np.ndarray):
            raise TypeError(f"row {number} is {row!r}; rows must be all lists or all dicts")
        if len(row) != len(table[0]):
            raise ValueError(f"row {number} has {len(row)} values, but row 0 has {len(table[0])}")
    return None, list(zip(*table, strict=True))


def require_one_order(columns: Mapping[str, Any]) -> None:
    """Rows pair by position, so pandas indexes of the same labels must agree on their order."""
    indexes = [(name, raw.index) for name, raw in columns.items() if hasattr(raw, "iloc")]
    for name, index in indexes[1:]:
        first, labels = indexes[0]
        is_alike = index is not labels and len(index) == len(labels) and not index.equals(labels)
        is_alike = is_alike and index.nlevels == labels.nlevels
        if is_alike and index.isin(labels).all() and labels.isin(index).all():
            raise ValueError(
                f"{name} has the index labels of {first} in another order; match them with "
                "reindex, or pair the rows by position with to_numpy()"
            )


def common_length(columns: Mapping[str, Array]) -> int:
    lengths = {len(values): name for name, values in columns.items()}
    if len(lengths) > 1:
        found = ", ".join(f"{name!r} has {length}" for length, name in lengths.items())
        raise ValueError(f"the columns differ in length: {found}")
    return next(iter(lengths), 0)


def holds(feature: Feature) -> str:
    """The type of a feature's values."""
    if feature.has_levels:
        return value_type(feature.levels[0]) if feature.levels else "text"
    return "dates" if feature.kind == "date" else "numbers"


def require_order(feature: Feature) -> None:
    if feature.kind == "category" and holds(feature) != "booleans":
        raise ValueError(
            f"the levels of {feature.name!r} have no order; list them in ordered= when reading"
        )


def can_stand_for(found: str, feature: Feature) -> bool:
    """Booleans also serve as the numbers 0 and 1, as in a table of dummies."""
    return found == holds(feature) or (found, feature.kind) == ("booleans", "number")


def wrong_kind(feature: Feature, found: str) -> TypeError:
    return TypeError(
        f"column {feature.name!r} holds {found}, but the tree learnt it as {holds(feature)}; "
        + "convert it"
        + ", or read the table with like=tree" * (holds(feature) == "text")
    )


def read_as(feature: Feature, raw: Any, *, spell: bool = False) -> Column:
    """A column of the feature's kind, whose levels begin with the feature's own.

    With `spell`, numbers and booleans may stand for levels that are text, however spelt.
    """
    column = read_column(
        feature.name, raw, as_category=feature.has_levels and holds(feature) != "text"
    )
    if column.feature == feature:
        return column
    if column.is_blank:
        return Column(feature, column.values)
    if spell and holds(feature) == "text" and holds(column.feature) != "dates":
        column = _respelt(read_column(feature.name, raw, as_category=True), feature)
    if not can_stand_for(holds(column.feature), feature):
        raise wrong_kind(feature, holds(column.feature))
    if not column.feature.has_levels:
        return column
    if not feature.has_levels:
        return Column(feature, decoded(np.array([*column.feature.levels, np.nan]), column.values))
    levels = tuple(dict.fromkeys(feature.levels + column.feature.levels))
    if len(levels) > len(feature.levels):  # of which a declared one may be in no row
        for code in np.unique(column.values[~np.isnan(column.values)]).astype(np.intp).tolist():
            feature.require_own_spelling(column.feature.levels[code])
    wider = Feature(feature.name, feature.kind, levels)
    recoded = np.array([*map(wider.codes.get, column.feature.levels), None], dtype=float)
    return Column(wider, decoded(recoded, column.values))


def _respelt(column: Column, feature: Feature) -> Column:
    """Numbers as the feature spells them: 1 or "1.0" for its "01", and True for its "TRUE"."""
    as_learnt = spellings_in(feature, meaning_of)

    def respelt(level: Value) -> str:
        is_words = isinstance(level, str) and not NUMBER.fullmatch(level)
        return str(level if is_words else as_learnt(level) or level)

    return from_codes(feature.name, column.codes, list(map(respelt, column.feature.levels)))


def spellings_in(feature: Feature, *keys: Callable[[str], object]) -> Callable[[Value], str | None]:
    """Finds the feature's level that a value spells, by the first of the keys to match one."""
    levels_by = cache(lambda key: groupby(key, map(str, feature.levels)))

    def level_for(value: Value) -> str | None:
        if value in feature.codes:
            return str(value)
        matches = (levels_by(key).get(key(str(value))) for key in keys)
        found: list[str] = next(filter(None, matches), [])
        if len(found) > 1:
            raise ValueError(
                f"column {feature.name!r} holds {value!r}, which could be any of {some(found)}"
            )
        return found[0] if found else None

    return level_for


def meaning_of(text: str) -> object:
    """The number that a level spells, or else its gist."""
    return Decimal(plain) if NUMBER.fullmatch(plain := gist(text)) else plain


def decoded(by_code: Array, codes: Array) -> Array:
    """What each code stands for; the last entry is for missing values."""
    return by_code.take(np.fmin(codes, len(by_code) - 1).astype(np.intp))


def matrix_for(schema: Schema, columns: Mapping[str, Any], needed: Collection[str]) -> Array:
    """Columns by rows, in the schema's order and codes; an unseen level is missing."""
    require_columns(columns, needed)
    read = {f.name: read_as(f, columns[f.name]) for f in schema.features if f.name in columns}
    sized = read or {name: read_column(name, raw) for name, raw in columns.items()}
    rows = common_length({name: column.values for name, column in sized.items()})
    matrix = np.zeros((max(len(schema.features), 1), rows))
    for name in needed:
        values = matrix[schema.positions[name]]
        values[:] = read[name].values
        if read[name].feature.levels != schema[name].levels:
            values[values >= len(schema[name].levels)] = np.nan
    return matrix


def require_columns(columns: Collection[str], needed: Collection[str]) -> None:
    if absent := sorted(name for name in needed if name not in columns):
        raise ValueError(
            f"there is no column {some(absent)}; the columns are {some(list(columns))}"
        )
