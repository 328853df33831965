"""When two texts are spellings of one level."""

import unicodedata

LOOK_ALIKES = str.maketrans("\u00a0’", " '")


def look(text: str) -> str:
    """The same for texts that look the same on a screen."""
    return unicodedata.normalize("NFC", text).translate(LOOK_ALIKES)


def gist(text: str) -> str:
    """The same for texts that differ only in look, spacing, a final full stop or letter case.

    Case does count in one or two letters, which are codes such as AA and Aa; but "no" is a word.
    """
    plain = " ".join(look(text).split()).removesuffix(".")
    return plain.casefold() if len(plain) > 2 or plain.casefold() == "no" else plain
