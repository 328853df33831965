"""A delimited file as named columns of text."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from os import PathLike
from typing import NamedTuple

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
            text = file.read().removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"cannot read {path} as {encoding} ({error}); name its encoding with encoding="
        ) from None
    if "\0" in text:
        raise ValueError(
            f"{path} is not {encoding} text; if it is text, name its encoding with encoding="
        )
    if delimiter is not None and len(delimiter) != 1:
        raise ValueError(f"delimiter= must be one character; got {delimiter!r}")
    delimiter = delimiter or max(
        DELIMITERS, key=lambda each: _plausibility(text, each, expected, names)
    )
    records = list(_records(text, delimiter, strict=True))
    if names is None and records:
        start = _header_position([row for _, row in records[:SAMPLE]], expected)
        names, records = [name.strip() for name in records[start][1]], records[start + 1 :]
    header = list(names or ())
    records = [(line, row) for line, row in records if not _repeats(row, header)]
    if not records:
        raise ValueError(f"{path} has no rows")
    while not header[-1]:
        header.pop()
    for line, row in records:
        if len(row) != len(header):
            if len(row) < len(header) or any(map(str.strip, row[len(header) :])):
                raise ValueError(
                    f"line {line} has {len(row)} cells, but the columns are {len(header)}: {some(header)}"
                )
            del row[len(header) :]
    lines, rows = zip(*records, strict=True)
    pairs = zip(header, zip(*rows, strict=True), strict=True)
    kept = [pair for position, pair in enumerate(pairs) if _is_a_column(position, *pair)]
    columns = named_columns(dict(enumerate(cells for _, cells in kept)), [name for name, _ in kept])
    return Grid(columns, list(lines), delimiter)


def _records(text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, after the line on which it starts."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for row in reader:
            if row and (row[0].strip() or any(map(str.strip, row))):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(f"line {line} is not valid CSV ({error}); check its quotes") from None


def _plausibility(
    text: str, delimiter: str, expected: Collection[str], names: Sequence[str] | None
) -> tuple[float, ...]:
    rows = [row for _, row in islice(_records(text[: 2**20], delimiter, strict=False), SAMPLE)]
    if not rows:
        return (0,)
    width, count = Counter(map(len, rows)).most_common(1)[0]
    fits = width == len(names) if names else max(_names_among(row, expected) for row in rows)
    return fits, width > 1, count / len(rows), width


def _header_position(rows: list[list[str]], expected: Collection[str]) -> int:
    """Titles and notes above a table fill fewer cells than its header, or lack its names."""

    def merit(position: int) -> tuple[bool, bool, bool]:
        filled = sum(map(bool, map(str.strip, rows[position])))
        return (
            filled > 1 or width == 1,
            _names_among(rows[position], expected) > 0,
            len(rows[position]) == width,
        )

    width = Counter(map(len, rows)).most_common(1)[0][0]
    named = next(
        (i for i in range(len(rows)) if merit(i)[:2] == (True, True) and len(rows[i]) >= width - 1),
        None,
    )
    return max(range(len(rows)), key=merit) if named is None else named


def _names_among(row: list[str], expected: Collection[str]) -> int:
    return len({cell.strip() for cell in row}.intersection(expected))


def _repeats(row: list[str], header: list[str]) -> bool:
    return row[-1].strip() == header[-1] and list(map(str.strip, row)) == header


def _is_a_column(position: int, name: str, cells: Sequence[str]) -> bool:
    """Not an empty margin, nor the unnamed row labels that pandas and R write first."""
    if name:
        return True
    if not any(map(str.strip, cells)) or (position == 0 and len(set(cells)) == len(cells)):
        return False
    raise ValueError(f"column {position + 1} has values but no name; give it one in the header")
