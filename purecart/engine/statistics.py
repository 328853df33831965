"""A node's statistics, added up in the order of its rows."""

from typing import Any

import numpy as np

from purecart.arrays import ROUNDING, Array, record
from purecart.engine.compiler import jitable, kernel
from purecart.engine.criterion import deviance
from purecart.engine.workspace import ABSOLUTE_ERROR, POISSON, SAMPLE, code_of
from purecart.families import Family
from purecart.families.statistics import NodeStatistics

NODE = record(weight="f8", gain="f8", priority="f8", depth="i8", arity="i8", n_values="i8")
VALUE = record(column="i8", value="f8")
MOST_NUMBERS = 3
"""In a node's statistics, if it has no classes."""


def samples_of(rows: Array, truth: Array, weights: Array, counts: Array | int = 1) -> Array:
    """A truth is a target, or a target and an exposure."""
    samples, truth = np.empty(len(rows), SAMPLE), truth[rows]
    samples["row"], samples["weight"], samples["count"] = rows, weights, counts
    samples["target"], samples["exposure"] = truth.T if truth.ndim > 1 else (truth, 1.0)
    return samples


def as_statistics(nodes: Array, values: Array) -> NodeStatistics:
    return NodeStatistics(nodes["weight"], nodes["n_values"], values["column"], values["value"])


def statistics(samples: Array, at: Array, n_nodes: int, family: Family) -> NodeStatistics:
    """For samples that are at these nodes."""
    if (criterion := code_of(family)) == ABSOLUTE_ERROR:
        order = samples["target"].argsort(kind="stable")
        samples, at = samples[order], at[order]
    ends = np.bincount(at, minlength=n_nodes).cumsum()
    nodes, values = np.empty(n_nodes, NODE), np.empty(len(samples) + MOST_NUMBERS * n_nodes, VALUE)
    count = _summarise_each(
        samples,
        at,
        ends,
        np.empty_like(samples),
        criterion,
        np.empty(len(family.classes)),
        nodes,
        values,
    )
    return as_statistics(nodes, values[:count].copy())


@kernel
def _summarise_each(
    samples: Array,
    at: Array,
    bounds: Array,
    by_node: Array,
    criterion: int,
    counts: Array,
    nodes: Array,
    values: Array,
) -> int:
    for i in range(len(samples) - 1, -1, -1):
        bounds[at[i]] -= 1
        by_node[bounds[at[i]]] = samples[i]
    count = 0
    for i in range(len(nodes)):
        stop = bounds[i + 1] if i + 1 < len(nodes) else len(samples)
        summarise(by_node[bounds[i] : stop], criterion, counts, nodes[i], values[count:])
        count += nodes[i].n_values
    return count


@jitable
def summarise(samples: Array, criterion: int, counts: Array, node: Any, values: Array) -> None:
    """Writes the count of each class present or, with no classes, the family's numbers."""
    node.weight, node.n_values = 0.0, 0
    if not len(counts):
        if criterion == POISSON:
            node.weight, values[0].value, values[1].value, values[2].value = _rate(samples)
        elif criterion == ABSOLUTE_ERROR:
            node.weight, values[0].value, values[1].value = _median(samples)
        else:
            node.weight, values[0].value, values[1].value = _moments(samples)
        node.n_values = 2 + (criterion == POISSON)
        values[0].column, values[1].column, values[2].column = 0, 1, 2
        return
    for label in range(len(counts)):
        counts[label] = 0.0
    for sample in samples:
        counts[int(sample.target)] += sample.weight
    for label in range(len(counts)):
        if counts[label] > 0:
            values[node.n_values].column, values[node.n_values].value = label, counts[label]
            node.weight += counts[label]
            node.n_values += 1


@jitable
def _moments(samples: Array) -> tuple[float, float, float]:
    weight = total = excess = sse = 0.0
    is_constant = True
    for sample in samples:
        weight += sample.weight
        total += sample.target * sample.weight
        is_constant &= sample.target == samples[0].target
    if is_constant or not weight:
        return weight, samples[0].target + 0.0 if weight else 0.0, 0.0  # never -0.0
    # A second pass over the residuals keeps the digits that a large offset would take.
    rough = total / weight
    for sample in samples:
        excess += (sample.target - rough) * sample.weight
    for sample in samples:
        residual = sample.target - rough - excess / weight
        sse += residual * residual * sample.weight
    return weight, rough + excess / weight, sse


@jitable
def _rate(samples: Array) -> tuple[float, float, float, float]:
    weight = events = exposure = total = 0.0
    is_mixed = False
    for sample in samples:
        weight += sample.weight
        events += sample.target * sample.weight
        exposure += sample.exposure * sample.weight
        is_mixed |= differ_in_target(sample, samples[0])
    for sample in samples[: len(samples) * is_mixed]:
        expected = sample.exposure * (events / exposure)
        total += sample.weight * deviance(expected, sample.target - expected)
    return weight, events, exposure, total


@jitable
def _median(samples: Array) -> tuple[float, float, float]:
    """Of samples in order. If half of the weight lies below a gap, it is the middle of that."""
    weight = below = low = high = error = 0.0
    for sample in samples:
        weight += sample.weight
    for sample in samples:
        low = sample.target if below < weight * (0.5 - ROUNDING) else low
        high = sample.target if below <= weight * (0.5 + ROUNDING) else high
        below += sample.weight
    median = (low + high) / 2 + 0.0  # never -0.0
    for sample in samples:
        error += abs(sample.target - median) * sample.weight
    return weight, median, error


@jitable
def differ_in_target(one: Any, other: Any) -> Any:
    """Or in their rates, where they have an exposure."""
    return one.target * other.exposure != other.target * one.exposure
