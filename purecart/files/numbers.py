"""Numbers as people write them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.data.columns import EXACT_INTEGERS, Column
from purecart.tree.schema import Feature

SPACES = " '’\u00a0\u202f"
SYMBOLS = "$€£¥%"
CODE = re.compile(r"\n *[+-]?0[0-9]+ *(?=\n)")
"""A line of digits with a leading zero, such as 007."""


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}{SPACES}]\d{{3}})+"
    digits = rf"(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[+-]?\d+)?"
    sign, symbol = r"[+\-−]?", rf"(?:[ \u00a0]?[{SYMBOLS}][ \u00a0]?)?"
    return re.compile(
        rf"(?:{sign}{symbol}|{symbol}{sign}){digits}{symbol}|{sign}(?:inf|infinity|nan)",
        re.IGNORECASE,
    )


SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def plain_numbers(name: str, cells: Sequence[str], missing: frozenset[str]) -> Column | None:
    """The quick way, for a column that `float` reads just as the careful way would."""
    values = None if any(map(is_number, missing)) else _floats(cells)
    if (
        values is None
        and _floats([next((cell for cell in cells if cell not in missing), "")]) is not None
    ):
        values = _floats(cells := ["nan" if cell.strip() in missing else cell for cell in cells])
    if values is None:
        return None
    text = "\n" + "\n".join(cells) + "\n"
    whole = not any(mark in text for mark in ".eEiI")
    if "_" in text or (np.abs(values) >= EXACT_INTEGERS).any() or CODE.search(text):
        return None
    return Column(Feature(name), values, whole)


def _floats(cells: Sequence[str]) -> Array | None:
    try:
        return np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        return None


def is_number(text: str) -> bool:
    return any(spelling.fullmatch(text) for spelling in SPELLINGS.values())


def reads_back(text: str) -> bool:
    """Whether the text is a number as Python writes it, so that 1.1 and 1.10 can stay apart."""
    return bool(SPELLINGS["."].fullmatch(text)) and str(parse_number(text, ".")) == text


def is_code(text: str) -> bool:
    return bool(CODE.match(f"\n{text}\n"))


def parse_number(text: str, decimal: str) -> Any:
    dropped = SPACES + SYMBOLS + ("," if decimal == "." else ".")
    plain = text.translate(str.maketrans({**dict.fromkeys(dropped), decimal: ".", "−": "-"}))
    return int(plain) if plain.lstrip("+-").isdigit() else float(plain)


def fits_mark(cells: Sequence[str], mark: str, missing: frozenset[str]) -> bool:
    """Whether every known cell is a number, if this is the decimal mark."""
    return all(
        SPELLINGS[mark].fullmatch(text) for text in map(str.strip, cells) if text not in missing
    )


def marks_fitting(cells: Sequence[str], missing: frozenset[str]) -> set[str]:
    return {mark for mark in SPELLINGS if fits_mark(cells, mark, missing)}
