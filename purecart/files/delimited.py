"""Text cut into rows of cells, by the rules of Python's `csv` module but a whole file at a time."""

from typing import NamedTuple

import numpy as np

from purecart.arrays import Array, ranges
from purecart.files.cells import QUOTE, WIDEST, Cells

NEWLINE, SPACE = b"\n "
FEW_DELIMITERS = 8


class Rows(NamedTuple):
    """Row i has `widths[i]` of the `cells` from `firsts[i]` on, and starts on line `lines[i]`."""

    cells: Cells
    firsts: Array
    widths: Array
    lines: Array
    empty_lines: Array
    """Those that were left out for having nothing but delimiters."""

    def take(self, rows: Array | slice) -> "Rows":
        return self._replace(
            firsts=self.firsts[rows], widths=self.widths[rows], lines=self.lines[rows]
        )

    def column(self, position: int) -> Cells:
        first, step = self.firsts[0] + position, self.widths[0]
        if (np.diff(self.firsts) == step).all():  # a view, which spares a copy of every column
            return self.cells.take(slice(first, self.firsts[-1] + position + 1, step))
        return self.cells.take(self.firsts + position)

    def texts(self, row: int) -> list[str]:
        first = self.firsts[row]
        return list(map(str.strip, self.cells.take(slice(first, first + self.widths[row])).texts()))


def split_rows(text: str, delimiter: str, *, strict: bool = True) -> Rows:
    """The rows that are not empty, without the spaces and quotes around their cells."""
    mark = delimiter.encode()
    utf8 = b"".join([b"\n", text.encode(), b"\n", bytes(WIDEST + 1)])
    data = np.frombuffer(utf8, np.uint8)
    may_break = (data == mark[0]) | (data == NEWLINE)
    breaks = may_break.nonzero()[0]
    is_newline = data.take(breaks) == NEWLINE
    for offset, byte in enumerate(mark[1:], 1):
        is_break = is_newline | (data.take(breaks + offset) == byte)
        breaks, is_newline = breaks[is_break], is_newline[is_break]
    firsts = is_newline.nonzero()[0]
    lines = np.arange(1, len(firsts) + 1)
    if has_quotes := '"' in text:
        opens, closes, faults = _quoted_spans(data, mark)
        has_break = np.logical_or.reduceat(may_break, np.column_stack([opens, closes]).ravel())[::2]
        opens, closes, line_starts = opens[has_break], closes[has_break], breaks[firsts]
        if strict:
            _refuse_stray_quotes(opens, closes, faults, line_starts, np.diff(firsts))
        first = breaks.searchsorted(opens)
        if len(quoted := ranges(first, breaks.searchsorted(closes) - first)):
            breaks, is_newline = np.delete(breaks, quoted), np.delete(is_newline, quoted)
            firsts = is_newline.nonzero()[0]
            lines = line_starts.searchsorted(breaks[firsts]) + 1
    starts, ends = breaks[:-1] + len(mark), breaks[1:]
    starts[firsts[:-1]] -= len(mark) - 1
    if " " in text and delimiter != " ":
        starts = _past_spaces(data, starts, 1)
        ends = np.maximum(_past_spaces(data, ends - 1, -1) + 1, starts)
    if has_quotes:
        is_quoted = (data.take(starts) == QUOTE) & (ends - starts > 1)
        starts, ends = starts + is_quoted, ends - is_quoted
    widths, firsts, lines = np.diff(firsts), firsts[:-1], lines[:-1]
    is_filled = np.logical_or.reduceat(ends > starts, firsts)
    # A table of one column writes a missing value as "".
    is_filled |= (widths == 1) & (data.take(starts[firsts] - 1) == QUOTE)
    rows = Rows(Cells(utf8, starts, ends), firsts, widths, lines, lines[~is_filled & (widths > 1)])
    return rows if is_filled.all() else rows.take(is_filled)


def _past_spaces(data: Array, places: Array, step: int) -> Array:
    """Moves the places, which must be the caller's own array."""
    moving = (data.take(places) == SPACE).nonzero()[0]
    while len(moving):
        places[moving] += step
        moving = moving[data.take(places[moving]) == SPACE]
    return places


def _quoted_spans(data: Array, mark: bytes) -> tuple[Array, Array, Array]:
    """Where quotes open and close, and which of those spans do not end with their cell."""
    quotes = (data == QUOTE).nonzero()[0]
    is_first = np.append(True, np.diff(quotes) > 1)
    firsts, lasts = quotes[is_first], quotes[np.roll(is_first, -1)]

    def is_at_edge(places: Array, step: int) -> Array:
        places = places + step if mark == b" " else _past_spaces(data, places + step, step)
        is_delimiter = [data.take(places + step * n) == byte for n, byte in enumerate(mark[::step])]
        at_edge: Array = (data.take(places) == NEWLINE) | np.logical_and.reduce(is_delimiter)
        return at_edge

    # An even run of quotes changes nothing. An odd one at a cell's start opens or closes a
    # span; any other closes one, or else is text.
    is_odd, can_open = (lasts - firsts) & 1 == 0, is_at_edge(firsts, -1)
    toggles = (is_odd & can_open).cumsum()
    ends_inside = (toggles - np.maximum.accumulate(toggles * (is_odd & ~can_open))) & 1 == 1
    starts_inside = np.append(False, ends_inside[:-1])
    is_opening = can_open & ~starts_inside
    opens, closes = firsts[is_opening], lasts[(starts_inside | is_opening) & ~ends_inside]
    faults = ~is_at_edge(closes, 1)
    return (
        opens[: len(closes)],
        closes,
        np.append(opens[: len(closes)][faults], opens[len(closes) :]),
    )


def _refuse_stray_quotes(
    opens: Array, closes: Array, faults: Array, line_starts: Array, widths: Array
) -> None:
    """`widths` are the lines' numbers of cells if quotes are taken for text."""
    cure = 'check its quotes: one that is text is doubled, in a quoted cell such as """as new"'
    for line in line_starts.searchsorted(faults[:1]):
        raise ValueError(f"line {line} is not valid CSV; {cure}")
    first, last = line_starts.searchsorted(opens), line_starts.searchsorted(closes)
    first, last = first[last > first], last[last > first]
    usual = np.bincount(widths).argmax()
    odd_lines = np.append(0, ((widths != usual) & (np.diff(line_starts) > 1)).cumsum())
    joins_rows = (odd_lines[last] == odd_lines[first - 1]) & (usual > 1)
    # A few delimiters can fall so by chance, as other cells with line breaks would then show.
    is_stray = joins_rows & (joins_rows.all() | ((last - first) * (usual - 1) > FEW_DELIMITERS))
    for span in is_stray.nonzero()[0][:1]:
        raise ValueError(
            f"a quote joins lines {first[span]} to {last[span]}, which look like rows; {cure}"
        )
