"""Deciding what a column of text holds: numbers, dates or levels."""

import re

from purecart.files.amounts import CODE
from purecart.files.dates import SHAPE
from purecart.files.texts import Texts

PLACEHOLDER = re.compile(
    r"\W*|#.*|n\.?/?a\.?|n\.?d\.?|null|nil|none|unknown|missing|error|tbd|x", re.IGNORECASE
)
SERIAL = re.compile(r"[A-Z](?![a-z]{2})\D*\d.*|[a-z]{1,3}-?\d+|\d{4,}[-/]?[A-Za-z]\w*")
"""Letters and digits that make a code and not a misspelt number: A/5 21171, V57 or 85123A."""
GRADE = re.compile(r"\(\d+\)|\d+-")
"""Among few values or no other numbers, (2) and 2- are labels and not a ledger's negatives."""
FEW_NUMBERS = 10


def guess_value_type(texts: Texts) -> str:
    """Doubt goes to numbers, where a stray word is an error."""
    counts = texts.counts

    def rows(some_texts: list[str]) -> int:
        return sum(map(counts.__getitem__, some_texts))

    if 2 * sum(bool(SHAPE.fullmatch(text)) for text in counts) > len(counts):
        return "dates"
    if _share_a_unit(texts):
        return "numbers"
    numeric = [text for text, amount in texts.amounts.items() if amount and not amount.is_word]
    if len(counts) <= FEW_NUMBERS or all(map(GRADE.fullmatch, numeric)):
        numeric = [text for text in numeric if not GRADE.fullmatch(text)]
    numbers = [text for text in numeric if not text.isalpha()]
    words = list(counts.keys() - numeric)
    real_words = [word for word in words if not PLACEHOLDER.fullmatch(word)]
    if not numbers or (len(real_words) > len(numbers) and 2 * rows(words) > rows(numbers)):
        return "text"
    codes, is_one_width = list(filter(CODE.fullmatch, numbers)), len(set(map(len, numbers))) == 1
    if codes and (is_one_width or 20 * rows(codes) >= rows(numbers)):
        return "text"
    if sum(bool(SERIAL.fullmatch(word)) for word in words) >= max(2, len(numbers) / 20):
        return "text"
    # A scale such as 2, 3, 4, 5more: a few whole numbers and a word, all of them common.
    is_scale = len(numbers) <= FEW_NUMBERS and all(re.fullmatch(r"\d+(\.0+)?", n) for n in numbers)
    usual = rows(numbers) / len(numbers)
    is_common = usual >= 2 and rows(words) >= max(2, usual / 4)
    return "text" if is_scale and is_common and words == real_words else "numbers"


def _share_a_unit(texts: Texts) -> bool:
    """Such as 1.5 kg and 12 kg; a few whole ones, such as 36 months, serve as well as levels."""
    units = {amount and amount.is_word and amount.unit for amount in texts.amounts.values()}
    if len(units) > 1 or not all(units):
        return False
    return len(texts.counts) > FEW_NUMBERS or any(re.search(r"\d[.,]\d", t) for t in texts.counts)
