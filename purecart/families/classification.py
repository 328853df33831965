"""Classes, under Gini impurity or entropy, with priors and losses."""

import heapq
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, ClassVar

import numpy as np
from attrs import evolve, frozen
from toolz import concat, first

from purecart.arrays import TIE, Array, first_largest, ratio, read_only
from purecart.families.class_stats import MOST_DENSE, ClassStats, SparseCounts
from purecart.families.family import Family, Forecasts
from purecart.families.impurity import IMPURITIES, total_impurity
from purecart.families.intervals import for_share
from purecart.families.statistics import NodeStatistics
from purecart.formatting import figure, shown
from purecart.parsing import amounts, number, typed
from purecart.tree.objective import Loss, Priors, read_loss, read_priors
from purecart.tree.schema import Value, label_array, some

MOST_CLASSES_IN_FULL = 6
LEAST_PROBABILITY = 2.0**-52
"""Keeps the log loss finite where a leaf has never seen a row's class."""


@frozen
class Classification(Family):
    """The statistics have a column for each class, and an outcome is a class's code."""

    stats_type: ClassVar = ClassStats
    criteria: ClassVar = tuple(IMPURITIES)
    metrics: ClassVar = ("error", "brier", "log_loss", "deviance")
    title: ClassVar = "classification"
    score_name: ClassVar = "accuracy"
    score_format: ClassVar = ".1%"

    def tabulate(self, stats: Sequence[ClassStats]) -> NodeStatistics:
        widths, codes, counts = zip(*(each.sparse for each in stats), strict=True)
        if set(widths) != {len(self.classes)}:
            raise ValueError(f"every node needs a count for each of {some(self.classes)}")
        return NodeStatistics(
            np.array([each.weight for each in stats], float),
            np.fromiter(map(len, counts), np.intp),
            np.fromiter(concat(codes), np.intp),
            np.fromiter(concat(counts), float),
        )

    def stats(self, table: NodeStatistics) -> list[ClassStats]:
        width, weights = len(self.classes), table.weight.tolist()
        if width <= MOST_DENSE:
            return list(map(ClassStats, weights, zip(*table.dense(width).T.tolist(), strict=True)))
        # Through a table of objects, all the nodes share one int for each code.
        codes = tuple(np.array(range(width), object)[table.columns].tolist())
        counts, ends = tuple(table.values.tolist()), accumulate(table.sizes.tolist(), initial=0)
        sparse = (SparseCounts(width, codes[a:b], counts[a:b]) for a, b in pairwise(ends))
        return list(map(ClassStats, weights, sparse))

    def batch(self, weight: Any, columns: Array) -> ClassStats:
        return ClassStats(weight, columns)

    def outcomes(self, table: NodeStatistics) -> Array:
        counts = self._under_priors(table)
        if self.objective.loss is not None:
            return first_largest(-table.with_values(counts).dense(len(self.classes)) @ self._loss)
        top, outcomes = np.zeros(len(table)), np.full(len(table), len(self.classes) - 1)
        np.maximum.at(top, table.nodes, counts)
        tied = (counts >= (top - TIE * top)[table.nodes]).nonzero()[0]
        np.minimum.at(outcomes, table.nodes[tied], table.columns[tied])
        return outcomes

    def encode(self, values: Sequence[Any]) -> Array:
        try:
            return np.array(list(map(self._codes.__getitem__, values)))
        except KeyError as error:
            raise ValueError(f"a node predicts {error}, not one of {some(self.classes)}") from None

    def decode(self, outcomes: Array) -> Array:
        return self._labels.take(outcomes)

    def expectations(self, table: NodeStatistics, outcomes: Array) -> NodeStatistics:
        counts = self._under_priors(table)
        return table.with_values(ratio(counts, table.total(counts)[table.nodes]))

    def decide(self, expectations: Array) -> Array:
        has_loss = self.objective.loss is not None
        return first_largest(-expectations @ self._loss if has_loss else expectations)

    def expectation(self, value: Any, stats: Any, proba: tuple[float, ...] | None) -> Any:
        if proba:
            return np.array(proba)
        counts = self._prior_weights * stats.counts
        return counts / total if (total := counts.sum()) else None

    def forecast(self, expectation: Any) -> tuple[Any, tuple[float, ...]]:
        proba = tuple(np.maximum(expectation, 0).tolist())
        return self.classes[int(self.decide(expectation))], proba

    def with_stakes(
        self, priors: Priors | None, loss: Loss | None, totals: tuple[float, ...] | None
    ) -> Family:
        objective = evolve(
            self.objective,
            priors=None if priors is None else read_priors(priors, self.classes, totals),
            loss=None if loss is None else read_loss(loss, self.classes),
            class_totals=totals,
        )
        return evolve(self, objective=objective)

    def impurity_weights(self) -> Array:
        """A class counts by its prior, and by the losses that it can cause."""
        if self.objective.loss is None:
            return self._prior_weights
        weights = self._prior_weights * self._loss.sum(axis=1)
        totals = np.array(self.objective.class_totals)
        return ratio(weights * totals.sum(), weights @ totals)

    def costs(self, table: NodeStatistics, name: str) -> Array:
        if name != "error":
            counts = table.values * self.impurity_weights()[table.columns]
            return total_impurity(name, table.nodes, counts, len(table))
        losses = self._unit_losses(table.columns, self.outcomes(table)[table.nodes])
        return table.total(self._under_priors(table) * losses)

    def choosing_metrics(self, cost: object) -> tuple[str, ...]:
        """Where a class is rare, no split changes a label, but many change a probability."""
        return ("error",) if cost == "error" or self.objective.loss else ("error", "brier")

    def losses(self, metric: str, truth: Array, forecasts: Forecasts, nodes: Array) -> Array:
        if metric == "error":
            losses = self._unit_losses(truth, forecasts.outcomes[nodes])
        else:
            table = forecasts.expectations()
            right = table.look_up(nodes, truth, len(self.classes))
            if metric == "brier":
                losses = 1 - 2 * right + table.total(table.values * table.values)[nodes]
            else:
                losses = -np.log(right.clip(LEAST_PROBABILITY)) * (2 if metric == "deviance" else 1)
        if self.objective.priors is None:
            return losses
        weighted: Array = losses * np.append(self._prior_weights, 1.0)[truth]
        return weighted

    def score(self, truth: Array, predicted: Array, weights: Array) -> float:
        return float(np.average(predicted == truth, weights=weights))

    def estimates(self, table: NodeStatistics, one_row: float, codes: Array) -> tuple[Array, ...]:
        shares = table.look_up(np.arange(len(table)), codes, len(self.classes)) / table.weight
        return shares, *for_share(shares.clip(0, 1), table.weight / one_row)

    def stats_heading(self) -> str:
        is_many = len(self.classes) > MOST_CLASSES_IN_FULL
        return "largest classes" if is_many else " / ".join(map(shown, self.classes))

    def stats_text(self, stats: ClassStats, digits: int) -> str:
        """The count of each class, or of the largest few."""
        if len(self.classes) <= MOST_CLASSES_IN_FULL:
            return " / ".join(figure(count, 4) for count in stats.counts)
        top = heapq.nlargest(3, zip(stats.counts, self.classes, strict=True), key=first)
        return ", ".join(f"{shown(name)} {figure(count, 4)}" for count, name in top if count)

    def read(self, entry: Mapping[str, Any]) -> tuple[Any, ClassStats]:
        weight, value = number(entry["weight"], 0), entry["value"]
        if value not in self._codes:
            raise ValueError(f"{value!r:.40} is not one of the classes")
        return self.classes[self._codes[value]], ClassStats(weight, self._counts(entry))

    def _counts(self, entry: Mapping[str, Any]) -> Sequence[float]:
        if "codes" not in entry:
            return amounts(entry["counts"], len(self.classes))
        codes, counts = typed(entry["codes"], list), [0.0] * len(self.classes)
        for code, count in zip(codes, amounts(entry["counts"], len(codes)), strict=True):
            if typed(code, int) not in range(len(counts)) or counts[code]:
                raise ValueError(f"{codes!r:.40} should be distinct positions among the classes")
            counts[code] = count
        return counts

    def _unit_losses(self, truth: Array, predicted: Array) -> Array:
        """A truth of -1, an unknown class, costs the most."""
        if self.objective.loss is None:
            return np.not_equal(truth, predicted).astype(float)
        losses: Array = np.vstack([self._loss, self._loss.max(axis=0)])[truth, predicted]
        return losses

    def _under_priors(self, table: NodeStatistics) -> Array:
        if self.objective.priors is None:
            return table.values
        counts: Array = table.values * self._prior_weights[table.columns]
        return counts

    @cached_property
    def _prior_weights(self) -> Array:
        """What each class's weight is multiplied by, so that the classes meet their priors."""
        if self.objective.priors is None:
            return read_only(np.ones(len(self.classes)))
        priors, totals = np.array(self.objective.priors), np.array(self.objective.class_totals)
        return read_only(np.where(totals > 0, ratio(priors * totals.sum(), totals), 1.0))

    @cached_property
    def _loss(self) -> Array:
        return np.array(self.objective.loss)

    @cached_property
    def _codes(self) -> dict[Value, int]:
        return {label: code for code, label in enumerate(self.classes)}

    @cached_property
    def _labels(self) -> Array:
        return label_array(self.classes)
