"""Numbers, under absolute error."""

from collections.abc import Sequence
from math import isclose
from typing import ClassVar, NoReturn, Self

from attrs import evolve, frozen

from purecart.families.numeric import Numeric, NumericStats
from purecart.formatting import figure


@frozen
class MedianStats(NumericStats):
    """The rows' total `weight`, their `median`, and `sae`: their absolute error about it."""

    weight: float
    median: float
    sae: float

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> NoReturn:
        raise ValueError(
            "medians do not pool, so an edit must leave each node its rows; first give the tree, "
            "or the new part, the statistics of the same rows with refit(on=…)"
        )

    @property
    def deviation(self) -> float:
        return self.sae / (self.weight or 1)

    def unreached(self, value: float) -> Self:
        return evolve(self, median=value)

    def is_close(self, other: Self) -> bool:
        sizes_match = isclose(self.weight, other.weight) and isclose(self.sae, other.sae)
        return sizes_match and self.median == other.median

    def is_same_value(self, a: float, b: float) -> bool:
        return a == b


@frozen
class Medians(Numeric):
    stats_type: ClassVar = MedianStats
    signed: ClassVar = ("median",)
    criteria: ClassVar = ("absolute_error",)
    metrics: ClassVar = ("absolute_error", "squared_error")
    value_name: ClassVar = "median"

    def stats_heading(self) -> str:
        return "median ± mean error"

    def stats_text(self, stats: MedianStats, digits: int) -> str:
        return f"{figure(stats.median, digits)} ± {figure(stats.deviation, 3)}"
