"""Names and numbers as text."""

import unicodedata
from typing import Any


def shown(value: Any) -> str:
    """A name or label as it is, but for characters that would act on a terminal or break XML."""
    text = str(value)
    if text.isprintable():
        return text or '""'
    hidden = ("Cc", "Cs", "Cn", "Zl", "Zp")
    return "".join(repr(c)[1:-1] if unicodedata.category(c) in hidden else c for c in text)


def figure(number: float, digits: int = 6) -> str:
    """A number to read, not to compute with."""
    return f"{number:.0f}" if 10**digits <= abs(number) < 1e15 else f"{number:.{digits}g}"


def readable(number: float, digits: int) -> str:
    """The same, with its thousands set apart."""
    return f"{number:,.0f}" if 10**digits <= abs(number) < 1e15 else f"{number:,.{digits}g}"
