"""A sheet's column as values: of the kind that is asked for, or that it seems to be."""

from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from purecart.data.columns import Column, from_codes, read_column
from purecart.data.tables import holds
from purecart.files.amounts import amount_in, is_number, marks_fitting
from purecart.files.cells import Cells
from purecart.files.dates import has_format, read_dates
from purecart.files.kinds import guess_value_type
from purecart.files.levels import one_spelling, read_levels
from purecart.files.numbers import plain_numbers, read_numbers
from purecart.files.sheet import Sheet
from purecart.files.texts import Parsed, Texts
from purecart.tree.notation import Notation
from purecart.tree.schema import Feature

MISSING = ("", "NA", "?", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "NaT", "\\N")


@frozen(slots=False)
class ColumnReader:
    """What is `given` decides. What was `learnt` settles what the sheet leaves in doubt."""

    sheet: Sheet
    given: Notation
    learnt: Notation

    def read(self, name: str, held: str | Feature | None = None) -> Parsed:
        """As a learnt feature; as a type of value, or `"levels"` of any; or as it seems to be."""
        model = held if isinstance(held, Feature) else None
        value_type = holds(held) if isinstance(held, Feature) else held
        if isinstance(raw := self.sheet[name], Cells):
            parsed = self.parse(Texts(name, raw, self.sheet.lines, self.missing(model)), value_type)
        else:
            parsed = Parsed(read_column(name, raw, as_category=value_type == "levels"))
            if held == "numbers" and holds(parsed.column.feature) == "text":
                raise ValueError(f"the file stores {name!r} as text; convert it to numbers there")
        if model and not parsed.column.is_blank:
            _require_unit(name, parsed.unit, dict(self.learnt.units).get(name, ""))
        column = _without(parsed.column, self.markers or ())
        is_text = holds(column.feature) == "text"
        return parsed._replace(column=one_spelling(column, model) if is_text else column)

    @property
    def markers(self) -> tuple[str, ...] | None:
        return self.learnt.missing if self.given.missing is None else self.given.missing

    def missing(self, model: Feature | None = None) -> frozenset[str]:
        """A level that a tree has learnt is not missing, unless the caller says so."""
        usual = frozenset(text for text in MISSING if not (model and text in model.codes))
        return usual if self.markers is None else frozenset(self.markers)

    @cached_property
    def all_texts(self) -> list[Texts]:
        pairs = zip(self.sheet.names, self.sheet.columns, strict=True)
        return [Texts(name, cells, self.sheet.lines, self.missing()) for name, cells in pairs]

    def parse(self, texts: Texts, value_type: str | None) -> Parsed:
        form = self.given.date_format
        if value_type is None and form and has_format(texts.first, form):
            value_type = "dates"
        may_be_plain = value_type in (None, "numbers") and is_number(texts.first)
        if may_be_plain and (plain := plain_numbers(texts, self._decimal, self._mark_for)):
            return plain
        if not texts.counts:
            return Parsed(texts.column({}, "numbers"))
        value_type = value_type or guess_value_type(texts)
        if value_type == "numbers":
            return read_numbers(texts.in_any_case(), self._mark_for)
        if value_type == "dates":
            return read_dates(texts.in_any_case(), self.given, self.learnt)
        return Parsed(read_levels(texts, value_type))

    @property
    def _decimal(self) -> str | None:
        return self.given.decimal or self.sheet.decimal

    def _mark_for(self, texts: Texts) -> str:
        """As given, as the column shows, as the other columns show, or as was learnt."""
        if self._decimal:
            return self._decimal
        marked = [text for text in texts.counts if "." in text or "," in text]
        if not marked:
            return "."
        if len(own := marks_fitting(map(texts.amounts.get, marked))) < 2:
            return min(own, default=".")
        if len(self._marks_shown) == 1:
            return min(self._marks_shown)
        if self.learnt.decimal and self.learnt.delimiter == self.sheet.delimiter:
            return self.learnt.decimal
        if "," in marked[0] or self.sheet.delimiter == ";" or self.learnt.decimal == ",":
            doubt = ", which could have a decimal or a thousands mark"
            texts.refuse(marked[0], f"{doubt}; give the decimal mark with decimal=")
        return "."

    @cached_property
    def _marks_shown(self) -> set[str]:
        """A whole column must fit a mark to show it, but a glance rules out most that do not."""
        shown: set[str] = set()
        for texts in self.all_texts:
            if marks_fitting(texts.glance().amounts.values()) - shown:
                marks = marks_fitting(texts.amounts.values())
                shown |= marks if len(marks) == 1 else set()
        return shown


def _require_unit(name: str, unit: str, learnt: str) -> None:
    """A currency may be left unsaid, but 10 and 10% could be a hundred times apart."""
    is_unsaid = not (unit and learnt) and "%" not in (unit, learnt) and is_number(f"1{unit}")
    if unit != learnt and not is_unsaid:
        now, then = (f"in {each}" if each else "as plain numbers" for each in (unit, learnt))
        raise ValueError(
            f"column {name!r} is written {now}, but the tree learnt it {then}; write it that way"
        )


def _without(column: Column, markers: tuple[str, ...]) -> Column:
    """A marker such as -999 stands for that number, however it is written."""
    feature = column.feature
    numbers = [each.value(each.marks[0]) for each in map(amount_in, markers) if each]
    if feature.kind == "number" and numbers:
        return evolve(
            column, values=np.where(np.isin(column.values, numbers), np.nan, column.values)
        )
    if feature.codes.keys().isdisjoint(gaps := {*markers, *numbers}):
        return column
    levels = [None if level in gaps else level for level in feature.levels]
    is_ordered = feature.kind == "ordered"
    return from_codes(feature.name, column.codes, levels, declared=True, ordered=is_ordered)
