"""Numbers, under squared error."""

from collections.abc import Sequence
from math import fsum, isclose
from typing import ClassVar, Self

from attrs import evolve, frozen

from purecart.arrays import Array
from purecart.families.intervals import for_mean
from purecart.families.numeric import Numeric, NumericStats
from purecart.families.statistics import NodeStatistics
from purecart.formatting import figure


@frozen
class MeanStats(NumericStats):
    """The rows' total `weight`, their `mean`, and `sse`: their squared error about it."""

    weight: float
    mean: float
    sse: float

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        weight = fsum(part.weight for part in parts)
        base = max(parts, key=lambda part: part.weight).mean
        shift = fsum(part.weight * (part.mean - base) for part in parts) / (weight or 1.0)
        sse = fsum(part.sse + part.weight * (part.mean - base - shift) ** 2 for part in parts)
        return cls(weight, base + shift, sse)

    @property
    def deviation(self) -> float:
        return float((self.sse / (self.weight or 1)) ** 0.5)

    def unreached(self, value: float) -> Self:
        """With no rows there is no mean, so the node's value stands in."""
        return evolve(self, mean=value)

    def is_close(self, other: Self) -> bool:
        sizes_match = isclose(self.weight, other.weight) and isclose(self.sse, other.sse)
        return sizes_match and self.is_same_value(self.mean, other.mean)

    def is_same_value(self, a: float, b: float) -> bool:
        return isclose(a, b, rel_tol=1e-15, abs_tol=1e-9 * self.deviation)


@frozen
class Regression(Numeric):
    stats_type: ClassVar = MeanStats
    signed: ClassVar = ("mean",)
    criteria: ClassVar = ("squared_error",)
    metrics: ClassVar = ("squared_error", "absolute_error", "deviance")
    value_name: ClassVar = "mean"

    def estimates(self, table: NodeStatistics, one_row: float, codes: Array) -> tuple[Array, ...]:
        means, sses = self.columns(table)
        return means, *for_mean(means, sses / table.weight, table.weight / one_row)

    def stats_heading(self) -> str:
        return "mean ± sd"

    def stats_text(self, stats: MeanStats, digits: int) -> str:
        return f"{figure(stats.mean, digits)} ± {figure(stats.deviation, 3)}"
