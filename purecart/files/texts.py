"""One column's distinct texts, each parsed once, and errors that name the line at fault."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import numpy as np
from attrs import evolve, frozen

from purecart.arrays import Array
from purecart.data.columns import Column, from_codes, read_column
from purecart.files.amounts import Amount, amount_in
from purecart.files.cells import Cells

ESCAPED_FORMULA = re.compile(r"^'(?=\s*[=+@-])")
"""The apostrophe that keeps a spreadsheet from running a cell."""


class Parsed(NamedTuple):
    """A column, and how it was written."""

    column: Column
    decimal: str = ""
    unit: str = ""
    date_format: str = ""


@frozen(slots=False, eq=False)
class Texts:
    name: str
    cells: Cells
    lines: Array
    missing: frozenset[str]

    @cached_property
    def _bare(self) -> list[str]:
        return [ESCAPED_FORMULA.sub("", text.strip()) for text in self.cells.distinct.texts]

    @cached_property
    def counts(self) -> Counter[str]:
        """The rows that have each text that is not missing, in the order first met."""
        counts: Counter[str] = Counter()
        for text, rows in zip(
            self._bare, np.bincount(self.cells.distinct.codes).tolist(), strict=True
        ):
            if text not in self.missing:
                counts[text] += rows
        return counts

    @cached_property
    def amounts(self) -> dict[str, Amount | None]:
        return {text: amount_in(text) for text in self.counts}

    def take(self, rows: Array | slice) -> "Texts":
        return evolve(self, cells=self.cells.take(rows), lines=self.lines[rows])

    @property
    def first(self) -> str:
        """The first text that is not missing, or an empty one."""
        text = self.cells.text(0).strip() if len(self.cells) else ""
        return next(iter(self.glance().counts or self.counts), "") if text in self.missing else text

    def glance(self) -> "Texts":
        """The first few rows, which are often enough to rule something out."""
        return self.take(slice(32))

    def in_any_case(self) -> "Texts":
        """Among numbers or dates, "Null" and "na" can only be markers too."""
        markers = set(map(str.casefold, self.missing))
        others = {text for text in self.counts if text.casefold() in markers}
        return evolve(self, missing=self.missing | others) if others else self

    def column(self, values: Mapping[str, Any], value_type: str) -> Column:
        """From each known text's value, which is None for one that is not of that type."""
        for text in (text for text, value in values.items() if value is None):
            self.refuse_stray(text, value_type)
        codes, by_code = self.cells.distinct.codes, list(map(values.get, self._bare))
        if value_type not in ("numbers", "dates"):
            return from_codes(self.name, codes, by_code)
        column = read_column(self.name, by_code)
        return evolve(column, values=column.values.take(codes))

    def rows_of(self, text: str) -> Array:
        return np.flatnonzero(self.cells.distinct.codes == self._bare.index(text))

    def refuse_stray(self, text: str, value_type: str) -> NoReturn:
        cure = "correct it, list it in missing=, or name the column in categorical="
        self.refuse(text, f" among {value_type}; {cure}")

    def refuse(self, text: str, why: str) -> NoReturn:
        line = self.lines[self.rows_of(text)[0]]
        raise ValueError(f"line {line}: column {self.name!r} has {text!r:.80}{why}")
