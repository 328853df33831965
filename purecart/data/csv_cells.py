"""Deciding what a column of text holds: numbers, dates or levels."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from attrs import define

from purecart.data.columns import Column, factorise, from_codes, read_column
from purecart.data.csv_dates import SHAPE, doubt_about, forms_fitting, parse_date
from purecart.data.csv_grid import Grid
from purecart.data.csv_numbers import (
    SPELLINGS,
    SYMBOLS,
    fits_mark,
    is_code,
    is_number,
    marks_fitting,
    parse_number,
    plain_numbers,
)

PLACEHOLDER = re.compile(
    r"\W*|#.*|n\.?/?a\.?|n\.?d\.?|null|nil|none|unknown|missing|error|tbd|x", re.IGNORECASE
)
FEW_NUMBERS = 10
LOOK_ALIKES = str.maketrans("\u00a0’", " '")
TRUTH = {"true": True, "false": False}


@define(slots=False)
class CellReader:
    grid: Grid
    missing: frozenset[str]
    decimal: str | None
    date_format: str | None

    def read(self, name: str, held: str | None) -> Column:
        """A column of the family `held`; of `"levels"` of any family; or of what it seems to be."""
        cells = self.grid.columns[name]
        held = "dates" if held is None and self._has_given_format(cells) else held
        plain = plain_numbers(name, cells, self.missing) if held in (None, "numbers") else None
        if plain and (plain.whole or not self._has_thousands_points(name)):
            return plain
        codes, distinct = factorise(cells)
        texts = [text.strip() for text in distinct]
        known = [text for text in dict.fromkeys(texts) if text not in self.missing]
        if held == "levels":
            # Only numbers that read back as written, so that 1.1 and 1.10 stay apart.
            is_plain = all(
                SPELLINGS["."].fullmatch(t) and str(parse_number(t, ".")) == t for t in known
            )
            values = {text: parse_number(text, ".") if is_plain else text for text in known}
        elif known:
            counts = dict.fromkeys(texts, 0)
            for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
                counts[text] += count
            values = self._parse(name, known, held or self._guess(known, counts))
        else:
            return read_column(name, np.full(len(cells), np.nan))
        if held is None and isinstance(values[known[0]], str):
            values = _one_spelling(known, counts)
        parsed = list(map(values.get, texts))
        if held == "levels" or isinstance(values[known[0]], str | bool):
            return from_codes(name, codes, parsed)
        column = read_column(name, parsed)
        return Column(column.feature, column.values.take(codes), column.whole)

    def _guess(self, known: list[str], counts: dict[str, int]) -> str:
        dates = sum(bool(SHAPE.fullmatch(text)) for text in known)
        if 2 * dates > len(known):
            return "dates"
        numbers = [text for text in known if is_number(text) and not text.isalpha()]
        words = [text for text in known if not is_number(text)]
        codes = [text for text in numbers if is_code(text)]
        number_rows, word_rows, code_rows = (
            sum(map(counts.__getitem__, each)) for each in (numbers, words, codes)
        )
        are_codes = codes and (20 * code_rows >= number_rows or len(set(map(len, numbers))) == 1)
        real_words = [word for word in words if not PLACEHOLDER.fullmatch(word)]
        if (
            not numbers
            or are_codes
            or (len(real_words) > len(numbers) and 2 * word_rows > number_rows)
        ):
            return "text"
        # A scale such as 2, 3, 4, 5more: a few whole numbers and a word, all of them common.
        is_scale = len(numbers) <= FEW_NUMBERS and all(map(str.isdigit, numbers))
        is_common = word_rows >= max(2, number_rows / 4 / len(numbers)) and number_rows >= 2 * len(
            numbers
        )
        return "text" if words and words == real_words and is_scale and is_common else "numbers"

    def _parse(self, name: str, known: list[str], held: str) -> dict[str, Any]:
        if held == "text":
            return dict(zip(known, known, strict=True))
        if held == "dates":
            form = self._form_for(name, known)
            values: dict[str, Any] = {text: parse_date(text, form) for text in known}
            if doubt := doubt_about(values, form if form != self.date_format else ""):
                raise ValueError(f"{self._place(name, doubt[0])}, {doubt[1]}")
        elif held == "booleans":
            values = {text: TRUTH.get(text.lower()) for text in known}
        else:
            for text in (text for text in known if not is_number(text)):
                self._refuse_stray(name, text, held)
            mark = self._mark_for(name)
            values = {
                t: parse_number(t, mark) if SPELLINGS[mark].fullmatch(t) else None for t in known
            }
            units = {
                "".join(c for c in text if c in SYMBOLS): text
                for text in known
                if parse_number(text, mark)
            }
            if len(units) > 1 and (len(units) > 2 or "" not in units or "%" in units):
                raise ValueError(
                    f"column {name!r} mixes units: {' and '.join(map(repr, units.values()))}"
                )
        for text in (text for text, value in values.items() if value is None):
            self._refuse_stray(name, text, held)
        return values

    def _mark_for(self, name: str) -> str:
        """The column's decimal mark: as given, as it shows itself, or as the other columns show."""
        if self.decimal:
            return self.decimal
        cells = self.grid.columns[name]
        text = next(
            (
                cell.strip()
                for cell in cells
                if ("." in cell or "," in cell) and cell.strip() not in self.missing
            ),
            None,
        )
        if text is None or len(own := marks_fitting(cells, self.missing)) == 0:
            return "."
        for marks in (own, self._marks_shown):
            if len(marks) == 1:
                return min(marks)
        if "," not in text and self.grid.delimiter != ";":
            return "."
        raise ValueError(
            f"{self._place(name, text)}, which could have a decimal or a thousands mark; "
            "give the decimal mark with decimal="
        )

    @cached_property
    def _marks_shown(self) -> set[str]:
        fitting = (marks_fitting(cells, self.missing) for cells in self.grid.columns.values())
        return {min(marks) for marks in fitting if len(marks) == 1}

    def _has_thousands_points(self, name: str) -> bool:
        return fits_mark(self.grid.columns[name], ",", self.missing) and self._mark_for(name) == ","

    def _has_given_format(self, cells: Sequence[str]) -> bool:
        form = self.date_format
        first = form and next(
            (text for text in map(str.strip, cells) if text not in self.missing), ""
        )
        moment = parse_date(first, form) if first and form else None
        return bool(
            form and first and moment and (not first.isdigit() or moment.strftime(form) == first)
        )

    def _form_for(self, name: str, known: list[str]) -> str:
        if self.date_format and parse_date(known[0], self.date_format):
            return self.date_format
        forms, stray = forms_fitting(sorted(known, key=lambda text: not SHAPE.fullmatch(text)))
        if stray is not None:
            self._refuse_stray(name, stray, "dates")
        for text in known if len(forms) > 1 else ():
            if len({parse_date(text, form) for form in forms}) > 1:
                raise ValueError(
                    f"{self._place(name, text)}, which could be {' or '.join(forms)}; "
                    "say which with date_format="
                )
        return forms[0]

    def _refuse_stray(self, name: str, text: str, held: str) -> NoReturn:
        raise ValueError(
            f"{self._place(name, text)} among {held}; correct it, list it in missing=, "
            "or name the column in categorical="
        )

    def _place(self, name: str, text: str) -> str:
        cells: Sequence[str] = self.grid.columns[name]
        line = self.grid.lines[list(map(str.strip, cells)).index(text)]
        return f"line {line}: column {name!r} has {text!r}"


def _one_spelling(known: list[str], counts: dict[str, int]) -> dict[str, str]:
    """Levels that look the same on a screen become the commonest of their spellings."""
    looks = {
        t: t if t.isascii() else unicodedata.normalize("NFC", t).translate(LOOK_ALIKES)
        for t in known
    }
    commonest = {looks[text]: text for text in sorted(known, key=counts.__getitem__)}
    return {text: commonest[look] for text, look in looks.items()}
