"""Values and conditions in words, and how wide those are."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from datetime import time
from decimal import ROUND_CEILING, Context
from math import inf
from typing import Any

from purecart.analysis.meaning import Meaning
from purecart.analysis.regions import Among, Condition, Span
from purecart.formatting import figure, shown
from purecart.tree.nodes import Address
from purecart.tree.schema import LAST_MOMENT, Feature, moment_at

MOST_LEVELS = 12


def width(text: str) -> int:
    """Columns on a terminal."""
    if text.isascii():
        return len(text)
    return sum(
        0
        if unicodedata.category(c) in ("Mn", "Me", "Cf")
        else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def price(alpha: float) -> str:
    """α rounded up, so that typing it back in gives the step that it is printed for."""
    return figure(float(Context(6, ROUND_CEILING).create_decimal(alpha * (1 - 1e-13))))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def scalar_text(value: Any) -> str:
    """For a value that is no tree's forecast, such as a row's or a tuned one."""
    return figure(value) if isinstance(value, float) else shown(value)


def address_text(address: Address) -> str:
    if len(address) <= 12:
        return str(address)
    return f"{str(address[:4])[:-1]}, … {len(address) - 8} more, {str(address[-4:])[1:]}"


def cut_text(feature: Feature, cut: float) -> str:
    """A threshold with every digit that it takes to say where each value goes."""
    if feature.kind != "date":
        return repr(cut).removesuffix(".0")
    moment = moment_at(cut)
    return str(moment.date() if moment.time() == time() else moment)


def level_text(level: Any) -> str:
    """In quotes, if a list would not show where it ends."""
    text = shown(level)
    return '"' + text.replace('"', '""') + '"' if re.search(r"[,{}，、]", text) else text


def comparison(condition: Condition, most_levels: int | None = None) -> str:
    """The condition on known values, without the feature's name."""
    if isinstance(condition, Among):
        levels = list(map(level_text, condition.in_order))
        if most_levels and len(levels) > most_levels:
            levels[most_levels:] = [f"… {len(levels) - most_levels} more"]
        return f"= {levels[0]}" if len(levels) == 1 else f"in {{{', '.join(levels)}}}"
    if _has_ceiling(condition):
        return f"<= {cut_text(condition.feature, condition.at_most)}"
    if condition.above is None:
        return "is known"
    return f"> {cut_text(condition.feature, condition.above)}"


def condition_text(condition: Condition, most_levels: int | None = None) -> str:
    name = shown(condition.feature.name)
    if not condition.has_values:
        return f"{name} is missing" if condition.missing else f"{name} has no possible value"
    text = f"{name} {comparison(condition, most_levels)}"
    if isinstance(condition, Span) and condition.above is not None and _has_ceiling(condition):
        text = f"{cut_text(condition.feature, condition.above)} < {text}"
    return text + " or missing" * condition.missing


def sent_text(test: Meaning, child: int) -> str:
    """How a test and then its surrogates, in turn, send a row to this child."""
    own, *others = (question[child] for question in test.questions)
    tried = [
        *(condition_text(each, MOST_LEVELS) for each in others),
        "yes" if child == test.missing else "no",
    ]
    return f"{condition_text(own)} (if missing: {'; then '.join(tried)})"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], align: str) -> list[str]:
    """Lines of cells, each column aligned left (`<`) or right (`>`); a lone cell spans them all."""
    lines = [header, *rows]
    widths = [max(width(line[i]) for line in lines if len(line) > 1) for i in range(len(header))]

    def padded(cell: str, size: int, side: str) -> str:
        room = " " * (size - width(cell))
        return cell + room if side == "<" else room + cell

    return [
        "  ".join(map(padded, line, widths, align)).rstrip() if len(line) > 1 else line[0]
        for line in lines
    ]


def _has_ceiling(span: Span) -> bool:
    return span.at_most < (LAST_MOMENT if span.feature.kind == "date" else inf)


def abridged(
    count: int, limit: int | None, row: Callable[[int], list[str]], focus: int = 0
) -> list[list[str]]:
    """All the rows, or those at both ends and around the focus, with the gaps marked."""
    wanted: Sequence[int] = range(count)
    if limit is not None and count > limit:
        third = max(limit // 3, 1)
        near = range(max(focus - third // 2, 0), min(focus + third // 2 + 1, count))
        wanted = sorted({*range(third), *near, *range(count - third, count)})
    rows = []
    for previous, index in zip([-1, *wanted], wanted, strict=False):
        rows += [[f"… {index - previous - 1:,} more"]] * (index > previous + 1) + [row(index)]
    return rows
