"""Rows of totals at the head or foot of a table, which would pass for its largest cases."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import starmap, takewhile

import numpy as np
from attrs import evolve

from purecart.files.amounts import amount_in
from purecart.files.cells import Cells
from purecart.files.columns import ColumnReader
from purecart.files.texts import Texts
from purecart.tree.schema import Schema

TOTAL = r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|suma|gesamt|итого|合计|总计|合計)"
SURE_LABEL = re.compile(rf"{TOTAL}( ?\(.*\))? ?:?", re.IGNORECASE)
LABEL = re.compile(rf"(.* )?({TOTAL}|all|overall|mean|average)\b.*", re.IGNORECASE)
MOST_NOTES = 10
FEW_TERMS = 10
"""With fewer in all its sums, a row with no label could match them by chance."""


def without_totals(reader: ColumnReader, model: Schema | None) -> ColumnReader:
    """Notes under a total go with it."""
    sheet = reader.sheet
    if len(sheet.lines) < 3 or not isinstance(sheet.columns[0], Cells):
        return reader
    last = len(sheet.lines) - 1
    while last > max(2, len(sheet.lines) - MOST_NOTES) and _is_note(reader, last):
        last -= 1
    for row, others in ((last, slice(last)), (0, slice(1, None))):
        if _is_total(reader, row, others, model):
            lines = reader.sheet.lines
            remark = f"left out line {lines[row]}, a row of totals"
            remark += ", and the notes under it" * (0 < row < len(lines) - 1)
            sheet = evolve(reader.sheet.take(others), skipped=(*reader.sheet.skipped, remark))
            reader = evolve(reader, sheet=sheet)
    return reader


def _filled(reader: ColumnReader, row: int) -> list[tuple[Texts, str]]:
    cells = ((texts, texts.cells.text(row).strip()) for texts in reader.all_texts)
    return [(texts, text) for texts, text in cells if text not in texts.missing]


def _is_note(reader: ColumnReader, row: int) -> bool:
    filled = _filled(reader, row)
    return len(filled) == 1 < len(reader.all_texts) and not amount_in(filled[0][1])


def _is_total(reader: ColumnReader, row: int, others: slice, model: Schema | None) -> bool:
    """By a label and one sum or mean; or with no label, by nothing but sums and unique words."""
    learnt = {f.name: f.codes for f in (*model.features, model.outcome)} if model else {}
    filled = _filled(reader, row)
    amounts = [texts for texts, text in filled if amount_in(text)]
    words = [(texts, text) for texts, text in filled if not amount_in(text)]

    def is_unique(texts: Texts, text: str) -> bool:
        return texts.counts[text] == 1 and text not in learnt.get(texts.name, ())

    def terms(among: slice, *, is_mean: bool = False) -> Iterator[int]:
        return (_terms_of(reader, texts, row, among, is_mean) for texts in amounts)

    for texts, text in words if amounts else ():
        if LABEL.fullmatch(text) and is_unique(texts, text):
            if any(terms(others, is_mean=text.lower().startswith(("mean", "average")))):
                return True
            if SURE_LABEL.fullmatch(text):
                cure = "delete the row, or if it is a case, move it away from the end"
                texts.refuse(text, f", which looks like a summary; {cure}")
        elif SURE_LABEL.fullmatch(text) and row and any(terms(_since_last(texts, text, row))):
            texts.refuse(text, ", which looks like a subtotal; delete those rows")
    found = list(takewhile(bool, terms(others)))
    return len(found) == len(amounts) and sum(found) >= FEW_TERMS and all(starmap(is_unique, words))


def _since_last(texts: Texts, text: str, row: int) -> slice:
    rows = texts.rows_of(text)
    return slice(rows[rows < row].max(initial=-1) + 1, row)


def _terms_of(reader: ColumnReader, texts: Texts, row: int, among: slice, is_mean: bool) -> int:
    """How many numbers, zeros aside, make up the row's as their sum or mean; 0 if they do not."""
    with suppress(ValueError), np.errstate(over="ignore", invalid="ignore"):
        total = reader.parse(texts.take(np.array([row])), "numbers").column.values[0]
        for part in (texts.take(among).glance(), texts.take(among)):
            values = reader.parse(part, "numbers").column.values
            values = values[np.isfinite(values)]
            if not (is_mean or abs(total) > np.abs(values).max()):
                return 0
        total *= len(values) if is_mean else 1
        rounding = (5e-3 if is_mean else 1e-4 * (values % 1).any()) * np.abs(values).sum()
        return int(np.count_nonzero(values)) * bool(abs(values.sum() - total) <= rounding)
    return 0
