"""Numbers, under squared error."""

from collections.abc import Mapping, Sequence
from math import fsum, isclose
from typing import Any, ClassVar, Self

import numpy as np
from attrs import asdict, evolve, frozen

from purecart.arrays import Array
from purecart.families.family import Family, Forecasts
from purecart.families.statistics import NodeStatistics
from purecart.formatting import figure
from purecart.parsing import number
from purecart.tree.objective import Loss, Priors


@frozen
class MeanStats:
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

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    saved = as_dict


@frozen
class Regression(Family):
    """The statistics' columns are the mean and the squared error."""

    criteria: ClassVar = ("squared_error",)
    metrics: ClassVar = ("squared_error", "absolute_error", "deviance")
    score_name: ClassVar = "R²"
    score_format: ClassVar = ".4f"

    def tabulate(self, stats: Sequence[MeanStats]) -> NodeStatistics:
        weight = np.array([each.weight for each in stats], float)
        values = np.array([figure for each in stats for figure in (each.mean, each.sse)], float)
        return NodeStatistics(weight, np.full(len(stats), 2), np.arange(len(values)) % 2, values)

    def stats(self, table: NodeStatistics) -> list[MeanStats]:
        means, sses = table.values.reshape(-1, 2).T.tolist()
        return list(map(MeanStats, table.weight.tolist(), means, sses))

    def batch(self, weight: Any, columns: Array) -> MeanStats:
        return MeanStats(weight, columns[0], columns[1])

    def outcomes(self, table: NodeStatistics) -> Array:
        return table.values[::2]

    def encode(self, values: Sequence[Any]) -> Array:
        return np.array(values, float)

    def decode(self, outcomes: Array) -> Array:
        return outcomes

    def expectations(self, table: NodeStatistics, outcomes: Array) -> NodeStatistics:
        return NodeStatistics.from_dense(outcomes[:, None])

    def decide(self, expectations: Array) -> Array:
        return expectations[:, 0]

    def with_stakes(self, priors: Priors | None, loss: Loss | None, totals: object) -> Family:
        raise ValueError("priors= and loss= are for classification, and this is regression")

    def impurity_weights(self) -> Array:
        return np.ones(0)

    def costs(self, table: NodeStatistics, name: str) -> Array:
        return table.values[1::2]

    def losses(self, metric: str, truth: Array, forecasts: Forecasts, nodes: Array) -> Array:
        residuals = truth - forecasts.outcomes[nodes]
        losses: Array = abs(residuals) if metric == "absolute_error" else residuals * residuals
        return losses

    def score(self, truth: Array, predicted: Array, weights: Array) -> float:
        error = np.average((truth - predicted) ** 2, weights=weights)
        truth = truth - truth[weights.argmax()]
        spread = np.average((truth - np.average(truth, weights=weights)) ** 2, weights=weights)
        return float(1 - error / spread if spread else error == 0)

    def value_text(self, value: Any) -> str:
        return figure(value)

    def stats_heading(self) -> str:
        return "mean ± sd"

    def stats_text(self, stats: MeanStats) -> str:
        return f"{figure(stats.mean)} ± {figure(stats.deviation, 3)}"

    def read(self, entry: Mapping[str, Any]) -> tuple[float, MeanStats]:
        weight, mean = number(entry["weight"], 0), number(entry["mean"])
        return number(entry["value"]), MeanStats(weight, mean, number(entry["sse"], 0))
