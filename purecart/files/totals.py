"""Rows of totals at the head or foot of a table, which would pass for its largest cases."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from attrs import evolve

from purecart.files.amounts import amount_in
from purecart.files.cells import Cells
from purecart.files.columns import ColumnReader
from purecart.files.texts import Texts
from purecart.tree.schema import Schema

LABEL = re.compile(
    r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|suma|gesamt|итого|合计|总计|合計"
    r"|mean|average)"
    r"( ?\(.*\))? ?:?",
    re.IGNORECASE,
)
FEW_ROWS = 5
"""Among fewer, a row with no label could be the sum of the others by chance."""


def without_totals(reader: ColumnReader, model: Schema | None) -> ColumnReader:
    sheet = reader.sheet
    if len(sheet.lines) < 3 or not isinstance(sheet.columns[0], Cells):
        return reader
    for row, others in ((-1, slice(-1)), (0, slice(1, None))):
        if _is_total(reader, row, others, model):
            remark = f"left out line {reader.sheet.lines[row]}, a row of totals"
            sheet = evolve(reader.sheet.take(others), remarks=(*reader.sheet.remarks, remark))
            reader = evolve(reader, sheet=sheet)
    return reader


def _is_total(reader: ColumnReader, row: int, others: slice, model: Schema | None) -> bool:
    """By a label and one sum; or with no label, by having nothing but sums and unique words."""
    sheet = reader.sheet
    learnt = {f.name: f.codes for f in (*model.features, model.outcome)} if model else {}
    cells = [(texts, texts.cells.text(row).strip()) for texts in reader.all_texts]
    filled = [(texts, text) for texts, text in cells if text not in texts.missing]
    amounts = [texts for texts, text in filled if amount_in(text)]

    def is_unique(texts: Texts, text: str) -> bool:
        return texts.counts[text] == 1 and text not in learnt.get(texts.name, ())

    def sums() -> Iterator[bool]:
        return (_adds_up(reader, texts, row, others) for texts in amounts)

    for texts, text in filled:
        if LABEL.fullmatch(text) and amounts and is_unique(texts, text):
            if any(sums()):
                return True
            if row == -1:
                texts.refuse(
                    text,
                    ", which looks like a summary; delete the row, or if it is a case, move it up",
                )
    words = (is_unique(texts, text) for texts, text in filled if not amount_in(text))
    return len(sheet.lines) > FEW_ROWS and bool(amounts) and all(sums()) and all(words)


def _adds_up(reader: ColumnReader, texts: Texts, row: int, others: slice) -> bool:
    with suppress(ValueError):
        total = reader.parse(texts.take(np.array([row])), "numbers").column.values[0]
        for part in (texts.take(others).glance(), texts.take(others)):
            values = np.nan_to_num(reader.parse(part, "numbers").column.values, posinf=0, neginf=0)
            if values.min() >= 0 and values.max() >= total:
                return False
        with np.errstate(over="ignore"):
            rounding = 1e-4 * np.abs(values).sum() if (values % 1).any() else 0
            return bool(abs(values.sum() - total) <= rounding and (values != 0).sum() > 1)
    return False
