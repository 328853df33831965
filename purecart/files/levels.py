"""A column of levels, with one for all the spellings of it that a file has."""

import numpy as np
from toolz import groupby

from purecart.data.columns import Column, from_codes
from purecart.data.tables import meaning_of, spellings_in
from purecart.files.texts import Texts
from purecart.tree.schema import Feature, Value
from purecart.tree.spelling import gist


def read_levels(texts: Texts, value_type: str) -> Column:
    """Booleans or text; or for `"levels"`, numbers, unless that would lose a zero as in 1.10."""
    if value_type == "booleans":
        truth = {"1": True, "0": False}
        return texts.column({text: truth.get(gist(text)) for text in texts.counts}, value_type)
    if value_type == "levels":
        numbers = {text: each and each.value(".") for text, each in texts.amounts.items()}
        if all(value is not None and str(value) == text for text, value in numbers.items()):
            return texts.column(numbers, value_type)
    return texts.column({text: text for text in texts.counts}, value_type)


def one_spelling(column: Column, learnt: Feature | None) -> Column:
    """Each level as it was learnt or, failing that, in the commonest of its spellings."""
    feature = column.feature
    codes = column.codes
    texts = [level for level in feature.levels if isinstance(level, str)]
    rows = dict(zip(texts, np.bincount(codes + 1, minlength=len(texts) + 1)[1:], strict=False))
    respelt: dict[Value, Value] = {}
    for spellings in groupby(gist, texts).values():
        respelt |= dict.fromkeys(spellings, max(spellings, key=rows.__getitem__))
    if learnt:
        as_learnt = spellings_in(learnt, gist, meaning_of)
        respelt |= {text: own for text in texts if (own := as_learnt(text)) is not None}
    if all(text == level for text, level in respelt.items()):
        return column
    is_ordered, levels = feature.kind == "ordered", list(map(respelt.get, feature.levels))
    return from_codes(feature.name, codes, levels, declared=is_ordered, ordered=is_ordered)
