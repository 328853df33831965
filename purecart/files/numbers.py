"""A column of numbers."""

from collections.abc import Callable

import numpy as np

from purecart.data.columns import EXACT_INTEGERS, Column
from purecart.files.decimals import read_decimals
from purecart.files.texts import Parsed, Texts
from purecart.tree.schema import Feature
from purecart.tree.spelling import TRUTH


def plain_numbers(
    texts: Texts, given: str | None, mark_for: Callable[[Texts], str]
) -> Parsed | None:
    """The column, if it has only digits, signs, one decimal mark and gaps."""
    for mark in given or ".,":
        values, is_read, places = read_decimals(texts.cells, mark)
        if is_read.all() or not ((rest := texts.take(~is_read)).glance().counts or rest.counts):
            break
    else:
        return None
    values[~is_read] = np.nan
    if (np.abs(values) >= EXACT_INTEGERS).any():
        return None
    is_marked = is_read & (places != -1)
    is_whole = not is_marked.any()
    if not is_whole and (places[is_marked] == 3).all():
        sizes = np.abs(values[is_marked])
        if ((sizes >= 1) & (sizes < 1000)).all() and mark_for(texts) != mark:
            return None
    return Parsed(Column(Feature(texts.name), values, is_whole), "" if is_whole else mark)


def read_numbers(texts: Texts, mark_for: Callable[[Texts], str]) -> Parsed:
    """The column, in any notation; true and false alone may stand for 1 and 0."""
    if all(text.lower() in TRUTH for text in texts.counts):
        return Parsed(texts.column({t: int(TRUTH[t.lower()]) for t in texts.counts}, "numbers"))
    amounts = {
        text: each or texts.refuse_stray(text, "numbers") for text, each in texts.amounts.items()
    }
    mark = mark_for(texts)
    values = {text: amount.value(mark) for text, amount in amounts.items()}
    units = {amount.unit: text for text, amount in amounts.items() if values[text]}
    for text in units.values():
        if amounts[text].is_word and len(units) > 1:
            texts.refuse_stray(text, "numbers")
    if len(units) > 1 and (len(units) > 2 or "" not in units or "%" in units):
        raise ValueError(
            f"column {texts.name!r} mixes units: {' and '.join(map(repr, units.values()))}"
        )
    is_marked = any("." in each.digits or "," in each.digits for each in amounts.values())
    unit = max(units or {amount.unit for amount in amounts.values()})
    return Parsed(texts.column(values, "numbers"), mark if is_marked else "", unit)
