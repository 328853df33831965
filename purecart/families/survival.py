"""Times to an event, some of them censored, as rpart's exponential method has them."""

from functools import cached_property
from typing import ClassVar

import numpy as np
from attrs import evolve, frozen

from purecart.arrays import Array, ratio
from purecart.families.family import Family, Observed
from purecart.families.rates import Rates

MOST_INTERVALS = 1000


@frozen
class Survival(Rates):
    """A row's exposure is the events that the baseline hazard expects by its time.

    So a node's rate is its hazard relative to that of all the rows.
    """

    title: ClassVar = "survival"
    value_name: ClassVar = "relative hazard"

    def truth(self, observed: Observed) -> Array:
        assert observed.event is not None
        (knots, hazard), times = self._baseline, observed.targets
        slope = (hazard[-1] - hazard[-2]) / (knots[-1] - knots[-2])
        beyond = slope * np.maximum(times - knots[-1], 0)
        return np.column_stack([observed.event, np.interp(times, knots, hazard) + beyond])

    def fitted_to(self, observed: Observed, whole: Observed) -> Family:
        timed = evolve(self, objective=evolve(self.objective, baseline=_baseline_of(whole)))
        return Rates.fitted_to(timed, observed, whole)

    def stats_heading(self) -> str:
        return "events / expected"

    @cached_property
    def _baseline(self) -> Array:
        return np.array(self.objective.baseline or [(0.0, 0.0), (1.0, 1.0)]).T


def _baseline_of(observed: Observed) -> list[tuple[float, float]]:
    """Times and the cumulative hazard at each, for a hazard that is constant between events."""
    assert observed.event is not None
    is_present = observed.weights > 0
    times, weights, event = (
        a[is_present] for a in (observed.targets, observed.weights, observed.event)
    )
    if not event.any():
        raise ValueError("every time is censored; event= must be true where the event happened")
    ends = np.unique(times[event])
    if len(ends) > MOST_INTERVALS:
        ends = np.quantile(ends, np.linspace(0, 1, MOST_INTERVALS + 1))
    knots = np.concatenate([[0], ends[:-1], [times.max()]])
    last, lengths = knots.searchsorted(times) - 1, np.diff(knots)
    outlasting = np.append(np.bincount(last, weights)[:0:-1].cumsum()[::-1], 0)
    at_risk = lengths * outlasting + np.bincount(last, weights * (times - knots[last]))
    hazard = (lengths * ratio(np.bincount(last, weights * event), at_risk)).cumsum()
    return list(zip(knots.tolist(), [0.0, *hazard.tolist()], strict=True))
