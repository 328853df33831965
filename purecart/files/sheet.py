"""A delimited file as named columns of text."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

from toolz import partition_all

from purecart.data.tables import named_columns
from purecart.files.cells import Texts
from purecart.tree.schema import some

DELIMITERS = (",", ";", "\t", "|")
SAMPLE = 100
"""Rows among which to look for the delimiter and the header."""
ROWS_AT_ONCE = 512

Record: TypeAlias = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


class Grid(NamedTuple):
    columns: dict[str, Texts]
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
    records = _records(text, delimiter)
    sample = list(islice(records, SAMPLE))
    if names is None and sample:
        start = _header_position([row for _, row in sample], expected)
        names, sample = sample[start][1], sample[start + 1 :]
    header = [name.strip() for name in names or ()]
    while header and not header[-1]:
        header.pop()
    lines, texts = _columns(chain(sample, records), header)
    if not lines:
        raise ValueError(f"{path} has no rows")
    kept = [at for at, name in enumerate(header) if _is_a_column(at, name, texts[at])]
    columns = named_columns({at: texts[at] for at in kept}, [header[at] for at in kept])
    return Grid(columns, lines, delimiter)


def _columns(records: Iterable[Record], header: list[str]) -> tuple[list[int], list[Texts]]:
    """The rows' lines and their cells by column, without any repeats of the header."""
    lines: list[int] = []
    columns, width, first = [Texts() for _ in header], len(header), header[0] if header else None
    for some_records in partition_all(ROWS_AT_ONCE, records):
        rows = []
        for line, row in some_records:
            if row[0].strip() == first and list(map(str.strip, row[:width])) == header:
                continue
            if len(row) != width and (len(row) < width or any(map(str.strip, row[width:]))):
                raise ValueError(
                    f"line {line} has {len(row)} cells, not the {width} of {some(header)}"
                )
            lines.append(line)
            rows.append(row)
        for column, cells in zip(columns, zip(*rows, strict=False), strict=False):
            column.extend(cells)
    return lines, columns


def _reader(text: list[str], delimiter: str, *, strict: bool) -> Any:
    return csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _records(text: list[str], delimiter: str) -> Iterator[Record]:
    """The rows that are not empty."""
    reader, line = _reader(text, delimiter, strict=True), 1
    try:
        for row in reader:
            if row and (row[0].strip() or any(map(str.strip, row))):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} is not valid CSV ({error}); check its quotes") from None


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


def _is_a_column(position: int, name: str, cells: Texts) -> bool:
    """Not an empty margin, nor the unnamed row labels that pandas and R write first."""
    if name:
        return True
    texts = set(cells.spellings)
    if not any(map(str.strip, texts)) or (position == 0 and len(texts) == len(cells)):
        return False
    raise ValueError(f"column {position + 1} has values but no name; give it one in the header")
