"""When two texts are spellings of one level."""

import re
import unicodedata

FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
UNSEEN = "\u00ad\u200b\u200e\u200f\u2060\ufeff"
LOOK_ALIKES = FULL_WIDTH | str.maketrans("‘’“”‐‑–—−", "''\"\"-----", UNSEEN)
TRUTH = {"true": "1", "false": "0"}
SPACED_SIGN = re.compile(r" ?([-+/<>=&]) ?")
WHOLE_NUMBER = re.compile(r"(-?\d+)\.0")


def look(text: str) -> str:
    """The same for texts that look the same on a screen, however they are spaced."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(LOOK_ALIKES)
    return " ".join(text.split())


def gist(text: str) -> str:
    """The same for texts that differ only in look, spaces at a sign, a final stop or case.

    Case does count in one or two letters, which are codes such as AA and Aa; but "no" is a word.
    True, 1.0 and 1 are one level, as are False and 0.
    """
    plain = SPACED_SIGN.sub(r"\1", look(text)).removesuffix(".")
    if whole := WHOLE_NUMBER.fullmatch(plain):
        return whole[1]
    folded = plain.casefold()
    return TRUTH.get(folded, folded) if len(plain) > 2 or folded == "no" else plain
