"""How a file writes its values, which a tree keeps so as to read the next file alike."""

from collections.abc import Iterable

from attrs import field, frozen
from attrs.converters import optional


def _as_texts(texts: Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(map(str, texts))


def _as_pairs(pairs: Iterable[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    return tuple(dict(pairs).items())


@frozen(kw_only=True)
class Notation:
    """Options of `read_csv`, as given or worked out; and columns' units and date formats."""

    names: tuple[str, ...] | None = field(default=None, converter=optional(_as_texts))
    missing: tuple[str, ...] | None = field(default=None, converter=optional(_as_texts))
    sheet: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    first_year: int | None = None
    units: tuple[tuple[str, str], ...] = field(default=(), converter=_as_pairs)
    date_formats: tuple[tuple[str, str], ...] = field(default=(), converter=_as_pairs)
