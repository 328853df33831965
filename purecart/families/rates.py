"""Counts of events over an exposure, under Poisson deviance."""

from collections.abc import Mapping, Sequence
from math import fsum, isclose
from typing import Any, ClassVar, Self

import numpy as np
from attrs import astuple, evolve, frozen

from purecart.arrays import Array, ratio
from purecart.families.family import Family, Forecasts, Observed
from purecart.families.intervals import for_rate
from purecart.families.numeric import Numeric, NumericStats, residual_losses
from purecart.families.statistics import NodeStatistics
from purecart.formatting import figure

LEAST_SHARE = 2.0**-500
"""Keeps the deviance finite where events happen and none were expected."""


def deviance(events: Array, expected: Array) -> Array:
    floor = np.maximum(expected, events * LEAST_SHARE)
    excess, logs = events - floor, np.zeros(len(events))
    np.log1p(relative := ratio(excess, floor), out=logs, where=relative > -1)
    deviances: Array = 2 * np.maximum(events * logs - excess, 0)
    return deviances


def _one_event(observed: Observed) -> float | None:
    """The weight of an event, if the targets seem to be rates that are weighted by exposure.

    A row of mean weight could then hold hundreds, so it is the least that any row has.
    """
    is_present = observed.weights > 0
    events, counts = observed.targets[is_present], observed.counts[is_present]
    weights = observed.weights[is_present] / counts
    if (events == np.rint(events)).all() or isclose(weights.min(), weights.max()):
        return None
    least = float((weights * events)[events > 0].min(initial=np.inf))
    return least if least < np.average(weights, weights=counts) else None


@frozen
class RateStats(NumericStats):
    """The rows' total `weight`, `events` and `exposure`, and their `deviance` at their own rate."""

    weight: float
    events: float
    exposure: float
    deviance: float

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        weight, events, exposure, within = np.array(list(map(astuple, parts)), float).T
        between = deviance(events, exposure * (fsum(events) / (fsum(exposure) or 1.0)))
        return cls(fsum(weight), fsum(events), fsum(exposure), fsum(within + between))

    def is_close(self, other: Self) -> bool:
        *totals, (ours, theirs) = zip(astuple(self), astuple(other), strict=True)
        is_as_spread = isclose(ours, theirs, abs_tol=1e-14 * self.events)
        return is_as_spread and all(isclose(a, b) for a, b in totals)


@frozen
class Rates(Numeric):
    """A truth is a row's events and exposure. As in rpart, a forecast is shrunk toward the root's
    rate by one more event, over the exposure in which that rate would give one."""

    stats_type: ClassVar = RateStats
    criteria: ClassVar = ("poisson",)
    metrics: ClassVar = ("deviance", "squared_error", "absolute_error")
    title: ClassVar = "Poisson"
    value_name: ClassVar = "rate"
    score_name: ClassVar = "deviance explained"

    def truth(self, observed: Observed) -> Array:
        counts, exposure = observed.targets, observed.exposure
        if observed.event is not None:
            raise ValueError("the data has event=, but this is not a survival tree")
        if (counts < 0).any():
            raise ValueError(f"a Poisson tree needs counts of 0 or more; got {counts.min()}")
        return np.column_stack([counts, np.ones(len(counts)) if exposure is None else exposure])

    def fitted_to(self, observed: Observed, whole: Observed) -> Family:
        events, exposure = observed.weights @ self.truth(observed)
        one_event = _one_event(whole) if whole.event is None else None
        rate = float((events or (one_event or self.objective.mean_weight) / 2) / exposure)
        objective = evolve(self.objective, prior_rate=rate, prior_events=one_event)
        return evolve(self, objective=objective)

    @property
    def prior(self) -> tuple[float, float]:
        rate = self.objective.prior_rate
        events = self.objective.prior_events or self.objective.mean_weight
        return (events, events / rate) if rate else (0.0, 0.0)

    def outcomes(self, table: NodeStatistics) -> Array:
        events, exposure, _ = self.columns(table)
        return ratio(events + self.prior[0], exposure + self.prior[1])

    def impurities(self, table: NodeStatistics) -> Array:
        return super().costs(table, "poisson")

    def costs(self, table: NodeStatistics, name: str) -> Array:
        events, exposure, own = self.columns(table)
        costs: Array = own + deviance(events, exposure * self.outcomes(table))
        return costs

    def losses(self, metric: str, truth: Array, forecasts: Forecasts, nodes: Array) -> Array:
        events, expected = truth[:, 0], truth[:, 1] * forecasts.outcomes[nodes]
        if metric == "deviance":
            return deviance(events, expected)
        return residual_losses(metric, events - expected)

    def score(self, truth: Array, predicted: Array, weights: Array) -> float:
        (events, exposure), (total, time) = truth.T, weights @ truth
        left, whole = (weights @ deviance(events, exposure * r) for r in (predicted, total / time))
        return float(1 - left / whole if whole else left == 0)

    def estimates(self, table: NodeStatistics, one_row: float, codes: Array) -> tuple[Array, ...]:
        events, exposure, _ = self.columns(table) / one_row
        return events / exposure, *for_rate(events, exposure)

    def stats_heading(self) -> str:
        return "events / exposure"

    def stats_text(self, stats: RateStats, digits: int) -> str:
        return f"{figure(stats.events, 4)} / {figure(stats.exposure, 4)}"

    def read(self, entry: Mapping[str, Any]) -> tuple[float, Any]:
        value, stats = super().read(entry)
        if value < 0:
            raise ValueError(f"the rate {value} is negative")
        return value, stats
