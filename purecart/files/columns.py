"""A column of text as values, or an error that names the line at fault."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from attrs import define, evolve

from purecart.data.columns import Column, from_codes, read_column
from purecart.files.dates import SHAPE, doubt_about, forms_fitting, parse_date
from purecart.files.kinds import guess_family, one_spelling
from purecart.files.numbers import (
    SPELLINGS,
    SYMBOLS,
    fits_mark,
    is_number,
    marks_fitting,
    parse_number,
    plain_numbers,
    reads_back,
)
from purecart.files.sheet import Grid

TRUTH = {"true": True, "false": False}


@define(slots=False)
class CellReader:
    grid: Grid
    missing: frozenset[str]
    decimal: str | None
    date_format: str | None

    def read(self, name: str, held: str | None) -> Column:
        """A column of the family `held`; of `"levels"` of any family; or of what it seems to be."""
        cells, codes = self.grid.columns[name].spellings, self.grid.columns[name].codes
        held = "dates" if held is None and self._has_given_format(cells) else held
        plain = plain_numbers(name, cells, self.missing) if held in (None, "numbers") else None
        if plain and (plain.whole or not self._has_thousands_points(name)):
            return evolve(plain, values=plain.values.take(codes))
        texts = [text.strip() for text in cells]
        counts: Counter[str] = Counter()
        for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
            if text not in self.missing:
                counts[text] += count
        if not counts:
            return read_column(name, np.full(len(codes), np.nan))
        family = held or guess_family(counts)
        is_guessed_text = held is None and family == "text"
        values = (
            one_spelling(counts) if is_guessed_text else self._parse(name, list(counts), family)
        )
        parsed = list(map(values.get, texts))
        if family not in ("numbers", "dates"):
            return from_codes(name, codes, parsed)
        column = read_column(name, parsed)
        return evolve(column, values=column.values.take(codes))

    def _parse(self, name: str, known: list[str], held: str) -> dict[str, Any]:
        if held in ("text", "levels"):
            are_numbers = held == "levels" and all(map(reads_back, known))
            return {text: parse_number(text, ".") if are_numbers else text for text in known}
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
        cells = self.grid.columns[name].spellings
        text = next((text for text in self._known(cells) if "." in text or "," in text), None)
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
        fitting = (
            marks_fitting(each.spellings, self.missing) for each in self.grid.columns.values()
        )
        return {min(marks) for marks in fitting if len(marks) == 1}

    def _has_thousands_points(self, name: str) -> bool:
        return (
            fits_mark(self.grid.columns[name].spellings, ",", self.missing)
            and self._mark_for(name) == ","
        )

    def _has_given_format(self, cells: Sequence[str]) -> bool:
        if not (form := self.date_format):
            return False
        moment = parse_date(first := next(self._known(cells), ""), form)
        return moment is not None and (not first.isdigit() or moment.strftime(form) == first)

    def _known(self, cells: Sequence[str]) -> Iterator[str]:
        return (text for text in map(str.strip, cells) if text not in self.missing)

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
        line = self.grid.lines[list(map(str.strip, self.grid.columns[name])).index(text)]
        return f"line {line}: column {name!r} has {text!r}"
