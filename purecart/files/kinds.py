"""Deciding what a column of text holds: numbers, dates or levels."""

import re
from collections.abc import Mapping

from purecart.files.dates import SHAPE
from purecart.files.numbers import (
    is_code,
    is_number,
)
from purecart.tree.spelling import look

PLACEHOLDER = re.compile(
    r"\W*|#.*|n\.?/?a\.?|n\.?d\.?|null|nil|none|unknown|missing|error|tbd|x", re.IGNORECASE
)
FEW_NUMBERS = 10


def guess_family(counts: Mapping[str, int]) -> str:
    """From the rows that have each text. Doubt goes to numbers, where a stray word is an error."""

    def rows(texts: list[str]) -> int:
        return sum(map(counts.__getitem__, texts))

    if 2 * sum(bool(SHAPE.fullmatch(text)) for text in counts) > len(counts):
        return "dates"
    numbers = [text for text in counts if is_number(text) and not text.isalpha()]
    words = [text for text in counts if not is_number(text)]
    real_words = [word for word in words if not PLACEHOLDER.fullmatch(word)]
    if not numbers or (len(real_words) > len(numbers) and 2 * rows(words) > rows(numbers)):
        return "text"
    codes, is_one_width = list(filter(is_code, numbers)), len(set(map(len, numbers))) == 1
    if codes and (is_one_width or 20 * rows(codes) >= rows(numbers)):
        return "text"
    # A scale such as 2, 3, 4, 5more: a few whole numbers and a word, all of them common.
    is_scale = len(numbers) <= FEW_NUMBERS and all(map(str.isdigit, numbers))
    usual = rows(numbers) / len(numbers)
    is_common = usual >= 2 and rows(words) >= max(2, usual / 4)
    return "text" if is_scale and is_common and words == real_words else "numbers"


def one_spelling(counts: Mapping[str, int]) -> dict[str, str]:
    """Levels that look the same on a screen become the commonest of their spellings."""
    looks = {text: look(text) for text in counts}
    commonest = {looks[text]: text for text in sorted(counts, key=counts.__getitem__)}
    return {text: commonest[looks[text]] for text in counts}
