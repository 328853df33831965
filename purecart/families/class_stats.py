"""What a node remembers of its rows' classes."""

from collections.abc import Iterable, Sequence
from itertools import compress
from math import fsum, isclose
from typing import Any, NamedTuple, Self

from attrs import field, frozen

MOST_DENSE = 32
"""With more classes than this, a node keeps counts only for those that it has."""


class SparseCounts(NamedTuple):
    n_classes: int
    codes: tuple[int, ...]
    counts: tuple[float, ...]


def _stored(counts: Any) -> Any:
    is_batch = getattr(counts, "ndim", 1) > 1  # as a user's criterion takes them
    if is_batch or type(counts) is SparseCounts:
        return counts
    counts = tuple(counts.tolist() if hasattr(counts, "tolist") else counts)
    if len(counts) <= MOST_DENSE:
        return counts
    codes = tuple(compress(range(len(counts)), counts))
    return SparseCounts(len(counts), codes, tuple(filter(None, counts)))


@frozen(repr=False)
class ClassStats:
    """The rows' total `weight`, and their `counts` (weights) in the order of `schema.classes`."""

    weight: float
    _counts: Any = field(converter=_stored)

    __match_args__ = ("weight", "counts")

    @property
    def counts(self) -> tuple[float, ...]:
        stored: tuple[float, ...] = self._counts
        if not isinstance(stored, SparseCounts):
            return stored
        counts = [0.0] * stored.n_classes
        for code, count in zip(stored.codes, stored.counts, strict=True):
            counts[code] = count
        return tuple(counts)

    @property
    def sparse(self) -> tuple[int, Iterable[int], tuple[float, ...]]:
        """The number of classes, and the codes and counts that are stored; the rest are 0."""
        stored = self._counts
        return stored if type(stored) is SparseCounts else (len(stored), range(len(stored)), stored)

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*(part.counts for part in parts), strict=True)
        return cls(fsum(part.weight for part in parts), map(fsum, columns))

    def unreached(self, value: Any) -> Self:
        return self

    def is_close(self, other: Self) -> bool:
        return all(isclose(a, b) for a, b in zip(self.counts, other.counts, strict=True))

    def is_same_value(self, a: Any, b: Any) -> bool:
        return bool(a == b)

    def as_dict(self) -> dict[str, Any]:
        return {"weight": self.weight, "counts": self.counts}

    def saved(self) -> dict[str, Any]:
        if type(self._counts) is not SparseCounts:
            return self.as_dict()
        return {"weight": self.weight, "codes": self._counts.codes, "counts": self._counts.counts}

    def __repr__(self) -> str:
        return f"ClassStats(weight={self.weight!r}, counts={self.counts!r})"
