"""Working out a text's delimiter, and which of its rows is the header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from purecart.files.amounts import is_number
from purecart.files.delimited import Rows, split_rows
from purecart.tree.spelling import gist

DELIMITERS = (",", ";", "\t", "|")
ALIGNED = {"  ": r"\t[ \t]*| [ \t]+", " ": r"\t[ \t]*| [ \t]*"}
"""Columns that are lined up are apart by two spaces or more, or else by any."""

SAMPLE = 100
"""Rows among which to look for the delimiter and the header."""
FIRST_LINES = re.compile(rf"(?:\s*[^\n]*\n?){{,{SAMPLE}}}")


@lru_cache(2**12)
def name_key(name: str) -> str:
    """The same for spellings of one column's name."""
    return re.sub(r"[\s_.-]+", "", gist(name).casefold()) or name


def rows_of(text: str, delimiter: str, *, strict: bool = True) -> Rows:
    if delimiter in ALIGNED:
        gaps = rf'("[^"\n]*")|{ALIGNED[delimiter]}'
        text = "\n".join(map(str.strip, text.split("\n")))
        text = re.sub(gaps, lambda found: found[1] or "\t", text)
    return split_rows(text, "\t" if delimiter in ALIGNED else delimiter, strict=strict)


def find_delimiter(text: str, expected: Collection[str], also: str | None) -> str:
    start = FIRST_LINES.match(text)[0]  # type: ignore[index]
    present = [each for each in (also, *DELIMITERS, *ALIGNED) if each and each in start]
    candidates = list(dict.fromkeys([*present, ","]))
    if len(candidates) == 1:
        return candidates[0]
    return max(candidates, key=lambda each: _plausibility(start, each, expected))


def _plausibility(text: str, delimiter: str, expected: Collection[str]) -> tuple[float, ...]:
    """First by the names that a delimiter brings out, then by how even it makes the rows."""
    if not len((rows := rows_of(text, delimiter, strict=False)).lines):
        return (0,)
    start = header_position(rows, expected)
    width, named = rows.widths[start], names_among(rows.texts(start), expected)
    evenness = (rows.widths[start:] == width).mean()
    return named, width > 1, delimiter not in ALIGNED, evenness, width


def header_position(rows: Rows, expected: Collection[str]) -> int:
    """Titles and notes above a table fill fewer cells than its header, or lack its names."""
    width = Counter(rows.widths[:SAMPLE].tolist()).most_common(1)[0][0]
    merits = []
    for position in range(min(len(rows.lines), SAMPLE)):
        row = rows.texts(position)
        is_named = len(row) >= width - 1 and names_among(row, expected) > 0
        is_named = is_named and not _continues_a_table(rows, position)
        is_wide, is_comment = sum(map(bool, row)) > 1, is_named and row[0].startswith("# ")
        merits.append((is_named, is_wide, is_named or len(row) == width, not is_comment))
        if all(merits[-1]):
            break
    return merits.index(max(merits))


def _continues_a_table(rows: Rows, position: int) -> bool:
    """A row of data can hold a column's name. It lies right under full rows like itself."""
    row = rows.texts(position)

    def is_full(up: int) -> bool:
        is_next = position >= up and rows.lines[position] - rows.lines[position - up] == up
        return bool(is_next and len(above := rows.texts(position - up)) == len(row) and all(above))

    return len(row) > 1 and is_full(1) and (is_full(2) or any(map(is_number, row)))


def header_merit(rows: Rows, expected: Collection[str]) -> tuple[int, int]:
    """The names that the header has, and then its width, since a list of the names is narrow."""
    header = rows.texts(header_position(rows, expected)) if len(rows.lines) else []
    return names_among(header, expected), sum(map(bool, header))


def names_among(row: list[str], expected: Collection[str]) -> int:
    return len(set(map(name_key, row)).intersection(map(name_key, expected)))


def as_expected(header: Sequence[str], expected: Collection[str]) -> list[str]:
    """The header, with each expected name that it lacks in place of its one other spelling."""
    present, expected = set(header), dict.fromkeys(expected)
    absent = {name_key(name): name for name in expected if name not in present}
    others = Counter(name_key(name) for name in header if name not in expected)
    return [
        name if name in expected or others[key] > 1 else absent.get(key, name)
        for name, key in zip(header, map(name_key, header), strict=True)
    ]
