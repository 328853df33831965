"""Columns of pandas, polars and pyarrow. Imported only when one of them arrives."""

import sys
from contextlib import suppress
from typing import Any

import narwhals as nw
import numpy as np

from purecart.arrays import Array
from purecart.data.columns import Column, from_codes, read_column


def frame_columns(table: Any) -> tuple[list[Any], list[Any]]:
    """A frame's column names and its columns."""
    if _is_pandas(table, "DataFrame"):
        return list(table.columns), [series for _, series in table.items()]
    try:
        frame = nw.from_native(table, eager_only=True, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise ValueError(f"each column needs its own name. {error}") from None
    if not isinstance(frame, nw.DataFrame):
        raise TypeError(
            f"cannot read a table from {type(table).__name__}; give a pandas, polars or pyarrow "
            "table, a dict of columns, a 2-D array, or a list of rows or dicts"
        )
    return frame.columns, [series.to_native() for series in frame.iter_columns()]


def _is_pandas(value: Any, kind: str) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), kind, ()))


def read_series(name: str, raw: Any, *, as_category: bool) -> Column:
    # On small tables, going through narwhals would take longer than growing the tree.
    if _is_pandas(raw, "Series"):
        if isinstance(raw.dtype, np.dtype) and raw.dtype.kind in "biuf":
            return read_column(name, raw.to_numpy(), as_category=as_category)
        if raw.dtype.name in ("object", "str") and (texts := _texts(name, raw.values)):
            return texts
    if type(raw).__module__.startswith("pyarrow") and not hasattr(raw, "chunks"):
        import pyarrow as pa

        raw = pa.chunked_array([raw])
    elif type(raw).__module__.startswith("pandas") and np.ndim(raw) == 1:
        import pandas as pd

        raw = raw if isinstance(raw, pd.Series) else pd.Series(raw)
        raw = raw.array.__arrow_array__() if isinstance(raw.dtype, pd.ArrowDtype) else raw
    series = nw.from_native(raw, series_only=True, pass_through=True)
    if not isinstance(series, nw.Series):
        if not hasattr(raw, "__array__"):
            raise TypeError(f"column {name!r} must be a list, array or series, not {raw!r:.40}")
        return read_column(name, np.asarray(raw), as_category=as_category)
    dtype = series.dtype
    if dtype in (nw.Categorical, nw.Enum):
        declared = dtype == nw.Enum or not series.implementation.is_polars()
        ordered = nw.is_ordered_categorical(series)
        return from_codes(name, *_codes(series), declared=declared, ordered=declared and ordered)
    if dtype == nw.String:
        codes, levels = _codes(series)
        if all(isinstance(level, str) for level in levels):  # a column of objects may hide others
            return from_codes(name, codes, levels)
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype in (nw.Int128, nw.UInt128) or not (
        dtype.is_integer() or dtype.is_float() or dtype in (nw.Boolean, nw.Datetime, nw.Duration)
    ):
        return read_column(name, series.to_list(), as_category=as_category)
    # Nulls are set aside first, because `to_numpy` would turn exact integers into floats.
    known = ~series.is_null().to_numpy().astype(bool)
    if known.all():
        return read_column(name, series.to_numpy(), as_category=as_category)
    column = read_column(name, series.drop_nulls().to_numpy(), as_category=as_category)
    values = np.full(len(known), np.nan)
    values[known] = column.values
    return Column(column.feature, values, column.whole)


def _texts(name: str, values: Any) -> Column | None:
    """A pandas column, if all that it holds is text."""
    with suppress(TypeError):  # some values cannot be hashed
        codes, levels = sys.modules["pandas"].factorize(values)
        if set(map(type, levels := levels.tolist())) == {str}:
            return from_codes(name, codes, levels)
    return None


def _codes(series: nw.Series[Any]) -> tuple[Array, list[Any]]:
    """Codes (-1 for null) and levels, by each library's own fast route."""
    native = series.to_native()
    if series.implementation.is_pyarrow():
        coded = native.dictionary_encode().combine_chunks()
        return np.asarray(coded.indices.cast("int64").fill_null(-1)), coded.dictionary.to_pylist()
    if series.implementation.is_polars():
        import polars as pl

        if series.dtype != nw.Enum:
            native = native.cast(pl.String)
            native = native.cast(pl.Enum(native.drop_nulls().unique()))
        codes = native.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return codes, native.dtype.categories.to_list()
    if native.dtype.name == "category":
        return native.cat.codes.to_numpy(), native.cat.categories.tolist()
    codes, levels = native.factorize()
    return codes, levels.tolist()
