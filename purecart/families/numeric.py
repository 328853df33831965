"""What the families whose forecast is a number have in common."""

from collections.abc import Mapping, Sequence
from math import isclose
from operator import attrgetter
from typing import Any, ClassVar, Self

import numpy as np
from attrs import asdict, fields_dict, frozen
from toolz import concat

from purecart.arrays import Array
from purecart.families.family import Family, Forecasts
from purecart.families.statistics import NodeStatistics
from purecart.parsing import number
from purecart.tree.objective import Loss, Priors


class NumericStats:
    """Statistics that are a few numbers, the weight first."""

    __slots__ = ()

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)  # type: ignore[arg-type]

    saved = as_dict

    def unreached(self, value: float) -> Self:
        """Those of a node that has no rows, and predicts this."""
        return self

    def is_close(self, other: Self) -> bool:
        return all(map(isclose, self.as_dict().values(), other.as_dict().values()))

    def is_same_value(self, a: float, b: float) -> bool:
        return isclose(a, b)


@frozen
class Numeric(Family):
    """The statistics' columns are the fields of `stats_type` after the weight."""

    signed: ClassVar[tuple[str, ...]] = ()
    """The fields that may be negative."""
    value_name: ClassVar[str]
    title: ClassVar[str] = "regression"
    score_name: ClassVar[str] = "R²"
    score_format: ClassVar[str] = ".4f"

    def columns(self, table: NodeStatistics) -> Array:
        return table.values.reshape(len(table), -1).T

    def tabulate(self, stats: Sequence[Any]) -> NodeStatistics:
        _, *names = fields_dict(self.stats_type)
        for stray in set(map(type, stats)) - {self.stats_type}:
            raise ValueError(f"every node needs {self.stats_type.__name__}, not {stray.__name__}")
        weight, width = np.array([each.weight for each in stats], float), len(names)
        values = np.fromiter(concat(map(attrgetter(*names), stats)), float)
        return NodeStatistics(
            weight, np.full(len(stats), width), np.arange(len(values)) % width, values
        )

    def stats(self, table: NodeStatistics) -> list[Any]:
        return list(map(self.stats_type, table.weight.tolist(), *self.columns(table).tolist()))

    def batch(self, weight: Any, columns: Array) -> Any:
        return self.stats_type(weight, *columns)

    def outcomes(self, table: NodeStatistics) -> Array:
        first: Array = self.columns(table)[0]
        return first

    def encode(self, values: Sequence[Any]) -> Array:
        return np.array(values, float)

    def decode(self, outcomes: Array) -> Array:
        return outcomes

    def expectations(self, table: NodeStatistics, outcomes: Array) -> NodeStatistics:
        return NodeStatistics.from_dense(outcomes[:, None])

    def decide(self, expectations: Array) -> Array:
        return expectations[:, 0]

    def expectation(self, value: Any, stats: Any, proba: tuple[float, ...] | None) -> Any:
        return value

    def forecast(self, expectation: Any) -> tuple[Any, None]:
        return float(expectation), None

    def with_stakes(self, priors: Priors | None, loss: Loss | None, totals: object) -> Family:
        raise ValueError("priors= and loss= are for classification, and this is regression")

    def impurity_weights(self) -> Array:
        return np.ones(0)

    def costs(self, table: NodeStatistics, name: str) -> Array:
        last: Array = self.columns(table)[-1]
        return last

    def losses(self, metric: str, truth: Array, forecasts: Forecasts, nodes: Array) -> Array:
        return residual_losses(metric, truth - forecasts.outcomes[nodes])

    def score(self, truth: Array, predicted: Array, weights: Array) -> float:
        error = np.average((truth - predicted) ** 2, weights=weights)
        truth = truth - truth[weights.argmax()]
        spread = np.average((truth - np.average(truth, weights=weights)) ** 2, weights=weights)
        return float(1 - error / spread if spread else error == 0)

    def estimates(self, table: NodeStatistics, one_row: float, codes: Array) -> tuple[Array, ...]:
        """With no interval, which may need the rows themselves."""
        return self.outcomes(table), *np.full((2, len(table)), np.nan)

    def read(self, entry: Mapping[str, Any]) -> tuple[float, Any]:
        figures = (
            number(entry[name], -np.inf if name in self.signed else 0)
            for name in fields_dict(self.stats_type)
        )
        return number(entry["value"]), self.stats_type(*figures)


def residual_losses(metric: str, residuals: Array) -> Array:
    losses: Array = abs(residuals) if metric == "absolute_error" else residuals * residuals
    return losses
