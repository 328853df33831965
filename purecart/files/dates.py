"""Dates as people write them."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

ISO = "ISO 8601"
DAYS = (
    *("%Y/%m/%d", "%Y-%m-%d", "%Y.%m.%d", "%Y年%m月%d日"),
    *(
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d/%m/%y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d.%m.%y",
        "%d-%m-%Y",
        "%m-%d-%Y",
    ),
    *("%d-%m-%y", "%m-%d-%y", "%y-%m-%d"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y"),
)
TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")

SHAPE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d[.-]\d\d[.-]\d\d"
    r"|\d\d?[- ]{month}[- ]\d\d(\d\d)?|{month} \d\d?,? \d{4})([T ]\d\d?:.*)?".replace(
        "{month}", "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
    ),
    re.IGNORECASE,
)


def parse_date(text: str, form: str) -> datetime | None:
    """The moment that the text means in this form; the time of day may take any usual form."""
    if form == ISO:
        try:
            return datetime.fromisoformat(text.replace(" UTC", "Z")) if text[4:5] == "-" else None
        except ValueError:
            return None
    for clock in TIMES[1:] if ":" in text and ":" not in form else TIMES[:1]:
        try:
            return datetime.strptime(text, form + clock)
        except ValueError:
            continue
    return None


def forms_fitting(texts: Sequence[str]) -> tuple[list[str], str | None]:
    """The forms that read every text or, if none does, the text that defeats the last of them."""
    forms = [form for form in (ISO, *DAYS) if parse_date(texts[0], form)]
    if ISO in forms and all(parse_date(text, ISO) for text in texts):
        return [ISO], None
    for text in texts:
        if not (forms := [form for form in forms if parse_date(text, form)]):
            return [], text
    return forms, None


def doubt_about(moments: Mapping[str, datetime | None], form: str) -> tuple[str, str] | None:
    """A text whose reading may be wrong, and why."""
    finer: dict[datetime | None, str] = {}
    for text, moment in moments.items():
        if "%y" in form and moment and moment.year >= 2050:
            return text, "whose century is in doubt; write years in full, or give date_format="
        if re.search(r"\.\d{7}", text) and finer.setdefault(moment, text) != text:
            return text, f"which is too close to {finer[moment]!r}; round it to microseconds"
    return None
