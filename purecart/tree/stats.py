"""What a node remembers of the training rows that reached it."""

from collections.abc import Sequence
from math import fsum
from typing import TypeAlias, cast

from attrs import frozen


@frozen
class ClassStats:
    """The rows' total `weight`, and their `counts` (weights) in the order of `schema.classes`."""

    weight: float
    counts: tuple[float, ...]


@frozen
class MeanStats:
    """The rows' total `weight`, their `mean`, and `sse`: their squared error about it."""

    weight: float
    mean: float
    sse: float


Stats: TypeAlias = ClassStats | MeanStats


def pool(parts: Sequence[Stats]) -> Stats:
    """The statistics of all the parts' rows together.

    >>> pc.pool([pc.MeanStats(1.0, 0.0, 0.0), pc.MeanStats(1.0, 2.0, 0.0)])
    MeanStats(weight=2.0, mean=1.0, sse=2.0)
    """
    weight = fsum(part.weight for part in parts)
    if isinstance(parts[0], ClassStats):
        columns = zip(*(part.counts for part in cast("list[ClassStats]", parts)), strict=True)
        return ClassStats(weight, tuple(map(fsum, columns)))
    means = cast("list[MeanStats]", parts)
    base = max(means, key=lambda part: part.weight).mean
    shift = fsum(part.weight * (part.mean - base) for part in means) / (weight or 1.0)
    sse = fsum(part.sse + part.weight * (part.mean - base - shift) ** 2 for part in means)
    return MeanStats(weight, base + shift, sse)
