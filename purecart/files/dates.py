"""Dates as people write them."""

import re
from calendar import isleap
from datetime import datetime

from purecart.files.texts import Parsed, Texts
from purecart.tree.notation import Notation
from purecart.tree.spelling import look

ISO = "ISO 8601"
DAYS = (
    *("%Y/%m/%d", "%Y-%m-%d", "%Y.%m.%d", "%Y年%m月%d日"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y"),
    *("%d.%m.%Y", "%d.%m.%y", "%d-%m-%Y", "%m-%d-%Y"),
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

SEPTEMBER = re.compile(r"\bSept\b")
DOUBTFUL_YEARS = range(2030, 2069)
"""Two-digit years that Excel puts in the 1900s, and Python in the 2000s."""


def read_dates(texts: Texts, given: Notation, learnt: Notation) -> Parsed:
    if not texts.counts:
        return Parsed(texts.column({}, "dates"))
    form = _form_for(texts, given.date_format, dict(learnt.date_formats).get(texts.name))
    moments = {
        text: parse_date(text, form) or texts.refuse_stray(text, "dates") for text in texts.counts
    }
    if "%y" in form:
        moments = _in_their_century(texts, moments, given.first_year or learnt.first_year)
    finer: dict[datetime, str] = {}
    for text, moment in moments.items():
        if re.search(r"\.\d{7}", text) and finer.setdefault(moment, text) != text:
            texts.refuse(
                text, f", which is too close to {finer[moment]!r}; round it to microseconds"
            )
    return Parsed(texts.column(moments, "dates"), date_format=form)


def has_format(text: str, form: str) -> bool:
    """Digits alone must be just as the format writes them, or many numbers would pass."""
    moment = parse_date(text, form)
    return moment is not None and (not text.isdigit() or moment.strftime(form) == text)


def parse_date(text: str, form: str) -> datetime | None:
    """The moment that the text means in this form; the time of day may take any usual form."""
    text = SEPTEMBER.sub("Sep", text if text.isascii() else look(text))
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
        except re.error:
            raise ValueError(f"date_format= has a field twice: {form!r}") from None
    return None


def _form_for(texts: Texts, given: str | None, learnt: str | None) -> str:
    """As given, as the column shows, or as was learnt."""
    known = sorted(texts.counts, key=lambda text: not SHAPE.fullmatch(text))
    if given and parse_date(known[0], given):
        return given
    # A few misfits are slips, which must not turn every other day into a month.
    most_slips = min(1 + len(known) // 4, len(known) - 1)
    if learnt and sum(not parse_date(text, learnt) for text in known) <= most_slips:
        return learnt
    forms = [ISO] if all(parse_date(text, ISO) for text in known) else [ISO, *DAYS]
    for text in known if len(forms) > 1 else ():
        if not (forms := [form for form in forms if parse_date(text, form)]):
            texts.refuse_stray(text, "dates")
    for text in known if len(forms) > 1 else ():
        if len({parse_date(text, form) for form in forms}) > 1:
            texts.refuse(
                text, f", which could be {' or '.join(forms)}; say which with date_format="
            )
    return forms[0]


def _in_their_century(
    texts: Texts, moments: dict[str, datetime], first_year: int | None
) -> dict[str, datetime]:
    if first_year:
        years = {
            text: first_year + (each.year - first_year) % 100 for text, each in moments.items()
        }
        for text, moment in moments.items():
            if (moment.month, moment.day) == (2, 29) and not isleap(years[text]):
                texts.refuse(text, f", but {years[text]} had no such day; check first_year=")
        return {text: moment.replace(year=years[text]) for text, moment in moments.items()}
    years = {text: moment.year for text, moment in moments.items()}
    latest = max(years, key=years.__getitem__)
    if years[latest] in DOUBTFUL_YEARS or years[latest] - min(years.values()) > 50:
        texts.refuse(
            latest,
            ", whose century is in doubt; write years in full, or give the earliest that it "
            "could hold with first_year=",
        )
    return moments
