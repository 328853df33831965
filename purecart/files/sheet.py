"""The table in a file: its header and columns, without what is written around them."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve, frozen
from toolz import groupby, valmap

from purecart.arrays import Array, ranges
from purecart.files import formats
from purecart.files.amounts import is_number
from purecart.files.delimited import Rows, split_rows
from purecart.files.layout import (
    SAMPLE,
    as_expected,
    find_delimiter,
    header_merit,
    header_position,
    names_among,
    rows_of,
)
from purecart.tree.notation import Notation
from purecart.tree.schema import some

RULE = re.compile(r"[-=_+:| ]*(?:[-=_]{3}|:-|-:)[-=_+:| ]*|```\w*")
"""A line drawn across a table, or a Markdown fence."""
DECORATION_STARTS = np.frombuffer(b"".join([b"--", b"==", b"__", b":-", b"-:", b"# "]), "<u2")
NO_HEADER = "if the file has no header, name its columns with names="


@frozen(eq=False)
class Sheet:
    header: Sequence[str]
    """The columns' names as the file has them."""
    names: Sequence[str]
    """The same, but spelt as the caller does."""
    columns: Sequence[Any]
    """`Cells`, or the typed columns of a Parquet file."""
    lines: Array
    delimiter: str | None = None
    decimal: str | None = None
    """The mark that the file's format settles."""
    remarks: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    """Remarks on rows of the table itself that were left out."""

    def __getitem__(self, name: str) -> Any:
        (_, column), *others = self._by_name[name]
        if others:
            raise ValueError(f"more than one column is called {name!r}; give each its own name")
        return column

    @cached_property
    def _by_name(self) -> Any:
        return groupby(0, zip(self.names, self.columns, strict=True))

    def take(self, rows: Array | slice) -> "Sheet":
        columns = [column.take(rows) for column in self.columns]
        return evolve(self, columns=columns, lines=self.lines[rows])


def open_sheet(
    path: Path, expected: Collection[str], encoding: str, given: Notation, learnt: Notation
) -> Sheet:
    """The table whose header is the first row that has some of the `expected` names."""
    if path.suffix.lower() in formats.PARQUET:
        return _parquet_sheet(path, expected, given.names)
    if path.suffix.lower() in formats.WORKBOOKS:
        return _workbook_sheet(path, expected, given, learnt)
    text = formats.read_text(path, encoding)
    if re.search(r"(?i)\n@attribute\s", text[:100_000]):
        raise ValueError(
            f"{path} is in Weka's ARFF format; save it as CSV, or delete its lines down to "
            "@data and name its columns with names="
        )
    if given.delimiter is not None and len(given.delimiter) != 1:
        raise ValueError(f"delimiter= must be one character; got {given.delimiter!r}")
    delimiter = given.delimiter or find_delimiter(
        text, () if given.names else expected, learnt.delimiter
    )
    sheet = _sheet(rows_of(text, delimiter), path, expected, given.names, learnt.names)
    return evolve(sheet, delimiter=delimiter)


def _workbook_sheet(
    path: Path, expected: Collection[str], given: Notation, learnt: Notation
) -> Sheet:
    mark = given.decimal or "."
    book = valmap(
        partial(split_rows, delimiter="\t", strict=False), formats.read_workbook(path, mark)
    )
    name = given.sheet or max(book, key=lambda name: header_merit(book[name], expected))
    if name not in book:
        raise ValueError(f"there is no sheet {name!r}; the sheets are {some(list(book))}")
    sheet = _sheet(book[name], path, expected, given.names, learnt.names)
    others = [other for other, rows in book.items() if other != name and len(rows.lines)]
    remarks = (f"left out the sheets {some(others)}, and read {name!r}",) * bool(others)
    return evolve(sheet, decimal=mark, remarks=remarks + sheet.remarks)


def _parquet_sheet(path: Path, expected: Collection[str], names: Sequence[str] | None) -> Sheet:
    own, columns = formats.read_parquet(path)
    if names is not None:
        raise ValueError(f"{path} names its own columns, so leave out names=")
    header = ["" if re.fullmatch(r"__index_level_\d+__", name) else name for name in own]
    lines = 1 + np.arange(max(map(len, columns), default=0))
    return Sheet(header, as_expected(header, expected), columns, lines)


def _sheet(
    rows: Rows,
    path: Path,
    expected: Collection[str],
    names: Sequence[str] | None,
    learnt_names: Sequence[str] | None,
) -> Sheet:
    lines = rows.lines
    header, rows = _header_and_body(rows, expected, names, learnt_names)
    above = len(lines) - len(rows.lines) - 1
    header_line = lines[above] if above >= 0 else 0
    remarks = (f"left out rows above the header: {above}",) * (above > 0)
    if header[:1] == ["#"] and (rows.widths == len(header) - 1).all():  # as numpy writes it
        header = header[1:]
    if (is_decoration := _is_decoration(rows, header)).any():
        rows = rows.take(~is_decoration)
    if not len(rows.lines):
        raise ValueError(f"{path} has no rows")
    empty = int(np.diff(rows.empty_lines.searchsorted([header_line, rows.lines[-1]]))[0])
    skipped = (f"left out empty rows within the table: {empty:,}",) * bool(empty)
    if _has_row_labels(rows, len(header)):
        header = ["", *header]
    while len(header) > rows.widths.min() and not header[-1]:
        header.pop()
    _require_width(rows, header)
    kept = [at for at, name in enumerate(header) if name or rows.column(at).lengths.any()]
    header = [header[at] for at in kept]
    columns = list(map(rows.column, kept))
    spelt = as_expected(header, expected)
    return Sheet(header, spelt, columns, rows.lines, remarks=remarks, skipped=skipped)


def _header_and_body(
    rows: Rows,
    expected: Collection[str],
    names: Sequence[str] | None,
    learnt_names: Sequence[str] | None,
) -> tuple[list[str], Rows]:
    if names is not None or not len(rows.lines):
        return [name.strip() for name in names or ()], rows
    start = header_position(rows, expected)
    header, below = rows.texts(start), rows.take(slice(start + 1, None))
    is_named = names_among(header, expected) > 0
    if learnt_names and not is_named and len(header) == len(learnt_names):
        return list(learnt_names), rows
    if not is_named and any(map(is_number, header)):
        raise ValueError(
            f"there is no column {some(list(expected))} among {some(header)}; {NO_HEADER}"
        )
    if _is_like_data(header, below):
        raise ValueError(f"the first row, {some(header)}, looks like data; {NO_HEADER}")
    return header, below


def _is_like_data(header: list[str], below: Rows) -> bool:
    """Whether each name is a number or one of its own column's values, and they do not count up."""
    names = {position: name for position, name in enumerate(header) if name}
    words = [position for position, name in names.items() if not is_number(name)]
    sample = below.take((below.widths[:SAMPLE] == len(header)).nonzero()[0])
    whole = [int(name) for name in header if name.isdecimal()]
    is_counting = len(whole) == len(names) - len(words) > 1 and set(np.diff(whole)) == {1}
    if len(names) < 2 or is_counting or not words or not len(sample.lines):
        return False
    recurs = (header[at] in sample.column(at).texts() for at in words)
    return all(recurs) and header not in map(sample.texts, range(len(sample.lines)))


def _is_decoration(rows: Rows, header: list[str]) -> Array:
    """Repeats of the header, and in a table of several columns also rules and comments."""

    def is_decoration(row: int) -> bool:
        cells = rows.texts(row)
        if cells[: len(header)] == header:
            return True
        is_rule = all(map(RULE.fullmatch, filter(None, cells)))
        is_comment = cells[0].startswith("#" if len(cells) == 1 else "# ")
        return len(header) > 1 and (is_rule or (is_comment and len(cells) < len(header)))

    is_suspect = rows.widths < len(header)
    for position in [at for at, name in enumerate(header) if name][:1]:
        cells = rows.cells.take(rows.firsts + np.minimum(position, rows.widths - 1))
        opening, name = cells.words(8)[:, 0], header[position].encode()
        is_suspect |= (opening == int.from_bytes(name[:8], "little")) & (cells.lengths == len(name))
        is_suspect |= np.isin(opening.astype(np.uint16), DECORATION_STARTS)
    is_suspect[is_suspect] = list(map(is_decoration, is_suspect.nonzero()[0].tolist()))
    suspects: Array = is_suspect
    return suspects


def _has_row_labels(rows: Rows, width: int) -> bool:
    """R's `write.table` numbers the rows or quotes their names, with no cell in the header."""
    if (rows.widths != width + 1).any() or not rows.column(width).lengths.any():
        return False
    cells = rows.column(0)
    labels = cells.texts()
    if cells.is_quoted(0) and len(set(labels)) == len(labels) > 1:
        return True
    return labels in ([str(start + n) for n in range(len(labels))] for start in (0, 1))


def _require_width(rows: Rows, header: list[str]) -> None:
    """Cells beyond the header's must be empty."""
    extra = np.maximum(rows.widths - len(header), 0)
    is_filled = rows.cells.take(ranges(rows.firsts + len(header), extra)).lengths > 0
    long_rows = np.arange(len(extra)).repeat(extra)[is_filled]
    for row in sorted([*(rows.widths < len(header)).nonzero()[0][:1], *long_rows[:1]]):
        raise ValueError(
            f"line {rows.lines[row]} has {rows.widths[row]} cells, "
            f"not the {len(header)} of {some(header)}"
        )
