"""One number as people write it, with its marks and its unit."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from purecart.tree.spelling import look

GROUPING = " '"
CURRENCY_CODES = (
    "AED ARS AUD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR JPY KES KRW MXN "
    "MYR NGN NOK NZD PHP PLN RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
)
CURRENCY = (
    r"[A-Z]{,2}\$|[¢£¤¥֏৳฿៛\u20a0-\u20c0￠￡￥￦]|kr\.?|zł|Kč|Rs\.?|元|円|"
    + CURRENCY_CODES.replace(" ", "|")
)
AMOUNT = re.compile(
    rf"(?P<sign>[+-]?)(?:(?P<before>{CURRENCY}|%) ?(?P<inner_sign>[+-]?))?"
    rf"(?P<digits>[.,]?\d(?:[\d.,{GROUPING}]*[\d.,])?(?:[eE][+-]?\d+)?)"
    rf" ?(?:(?P<after>{CURRENCY}|%)|(?P<word>°?[^\W\d]\S{{,15}}|°))?"
)
NOT_FINITE = re.compile(r"[+-]?(inf|infinity|nan)", re.IGNORECASE | re.ASCII)
ACCOUNTING = re.compile(r"\(([^+-]+)\)|([^+-]+)-")
"""A negative amount as a ledger has it: (5.00) or 5.00-."""
CODE = re.compile(r"[+-]?0[0-9]+")
"""Digits with a leading zero, such as 007."""


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    by_threes = rf"[1-9]\d{{0,2}}(?:[{thousands}{GROUPING}]\d{{3}})+"
    by_lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" * (thousands == ",")
    digits = rf"(?:(?:{by_threes}{by_lakhs}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)"
    return re.compile(rf"[+-]?{digits}(?:e[+-]?\d+)?|{NOT_FINITE.pattern}", re.IGNORECASE)


SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
AS_PYTHON = {
    ".": str.maketrans("", "", f",{GROUPING}"),
    ",": str.maketrans(",", ".", f".{GROUPING}"),
}


class Amount(NamedTuple):
    digits: str
    """With their sign, and any decimal and thousands marks."""
    marks: str
    """The decimal marks under which those are a number."""
    unit: str = ""
    is_word: bool = False
    """Whether the unit is a word such as kg, and not a currency or percent sign."""

    def value(self, mark: str) -> Any:
        if mark not in self.marks:
            return None
        plain = self.digits.translate(AS_PYTHON[mark])
        is_whole = plain.lstrip("+-").isdigit() and len(plain) < 300
        return int(plain) if is_whole else float(plain)


def amount_in(text: str) -> Amount | None:
    if NOT_FINITE.fullmatch(text := look(text)):
        return Amount(text, ".,")
    if ledger := ACCOUNTING.fullmatch(text):
        text = "-" + (ledger[1] or ledger[2])
    if not (found := AMOUNT.fullmatch(text)):
        return None
    digits = found["sign"] + (found["inner_sign"] or "") + found["digits"]
    marks = "".join(mark for mark, spelling in SPELLINGS.items() if spelling.fullmatch(digits))
    unit = (found["before"] or "") + (found["after"] or found["word"] or "")
    return Amount(digits, marks, unit, bool(found["word"])) if marks else None


def is_number(text: str) -> bool:
    return (amount := amount_in(text)) is not None and not amount.is_word


def marks_fitting(amounts: Iterable[Amount | None]) -> set[str]:
    """The decimal marks under which all are numbers."""
    marks = set(SPELLINGS)
    for amount in amounts:
        if not (marks := marks.intersection(amount.marks if amount else "")):
            break
    return marks
