"""A delimited file as named columns of text."""

import csv
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, compress
from os import PathLike
from typing import Any, NamedTuple

from purecart.data.tables import named_columns
from purecart.tree.schema import some

DELIMITERS = (",", ";", "\t", "|")
SAMPLE = 100
"""Rows among which to look for the delimiter and the header."""


class Grid(NamedTuple):
    columns: dict[str, Sequence[str]]
    lines: list[int]
    """Each row's line in the file, for messages."""
    delimiter: str


def read_grid(
    path: str | PathLike[str],
    expected: Collection[str],
    *,
    names: Sequence[str] | None,
    encoding: str,
    delimiter: str | None,
) -> Grid:
    """The table in a file, whose header is the first row that has the `expected` names."""
    try:
        with open(path, encoding=encoding, newline="") as file:
            text = [file.readline().removeprefix("\ufeff"), *file]
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"cannot read {path} as {encoding} ({error}); name its encoding with encoding="
        ) from None
    if "\0" in "".join(text[:SAMPLE]):
        raise ValueError(
            f"{path} is not {encoding} text; if it is text, name its encoding with encoding="
        )
    if delimiter is not None and len(delimiter) != 1:
        raise ValueError(f"delimiter= must be one character; got {delimiter!r}")
    delimiter = delimiter or max(
        DELIMITERS, key=lambda each: _plausibility(text, each, expected, names)
    )
    lines, rows = _rows(text, delimiter)
    if names is None and rows:
        start = _header_position(rows[:SAMPLE], expected)
        names, lines, rows = rows[start], lines[start + 1 :], rows[start + 1 :]
    header = [name.strip() for name in names or ()]
    while header and not header[-1]:
        header.pop()
    is_data = [row[0].strip() != header[0] or not _repeats(row, header) for row in rows]
    lines, rows = list(compress(lines, is_data)), list(compress(rows, is_data))
    if not rows:
        raise ValueError(f"{path} has no rows")
    width = len(header)
    for line, row in zip(lines, rows, strict=True) if set(map(len, rows)) != {width} else ():
        if len(row) < width or any(map(str.strip, row[width:])):
            raise ValueError(f"line {line} has {len(row)} cells, not the {width} of {some(header)}")
        del row[width:]
    cells = list(chain.from_iterable(rows))
    pairs = ((name, cells[position::width]) for position, name in enumerate(header))
    kept = [pair for position, pair in enumerate(pairs) if _is_a_column(position, *pair)]
    columns = named_columns(dict(enumerate(cells for _, cells in kept)), [name for name, _ in kept])
    return Grid(columns, lines, delimiter)


def _reader(text: list[str], delimiter: str, *, strict: bool) -> Any:
    return csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _rows(text: list[str], delimiter: str) -> tuple[list[int], list[list[str]]]:
    """The rows that are not empty, and the lines on which they start."""
    reader, line, lines, rows = _reader(text, delimiter, strict=True), 1, [], []
    try:
        for row in reader:
            if row and (row[0].strip() or any(map(str.strip, row))):
                lines.append(line)
                rows.append(row)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} is not valid CSV ({error}); check its quotes") from None
    return lines, rows


def _plausibility(
    text: list[str], delimiter: str, expected: Collection[str], names: Sequence[str] | None
) -> tuple[float, ...]:
    try:
        rows = [
            row for row in _reader(text[:SAMPLE], delimiter, strict=False) if "".join(row).strip()
        ]
    except csv.Error:  # a long line with none of this delimiter makes too large a cell
        rows = []
    if not rows:
        return (0,)
    width, count = Counter(map(len, rows)).most_common(1)[0]
    fits = width == len(names) if names else max(_names_among(row, expected) for row in rows)
    return fits, width > 1, count / len(rows), width


def _header_position(rows: list[list[str]], expected: Collection[str]) -> int:
    """Titles and notes above a table fill fewer cells than its header, or lack its names."""

    width = Counter(map(len, rows)).most_common(1)[0][0]

    def merit(row: list[str]) -> tuple[bool, bool, bool]:
        is_named = _names_among(row, expected) > 0 and len(row) >= width - 1
        return is_named, sum(map(bool, map(str.strip, row))) > 1, is_named or len(row) == width

    return rows.index(max(rows, key=merit))


def _names_among(row: list[str], expected: Collection[str]) -> int:
    return len({cell.strip() for cell in row}.intersection(expected))


def _repeats(row: list[str], header: list[str]) -> bool:
    return list(map(str.strip, row[: len(header)])) == header


def _is_a_column(position: int, name: str, cells: Sequence[str]) -> bool:
    """Not an empty margin, nor the unnamed row labels that pandas and R write first."""
    if name:
        return True
    if not any(map(str.strip, cells)) or (position == 0 and len(set(cells)) == len(cells)):
        return False
    raise ValueError(f"column {position + 1} has values but no name; give it one in the header")
