"""A node's statistics, added up in the order of its rows."""

from typing import Any

import numpy as np

from purecart.arrays import Array, record
from purecart.engine.compiler import jitable, kernel
from purecart.engine.workspace import SAMPLE
from purecart.families.statistics import NodeStatistics

NODE = record(weight="f8", gain="f8", priority="f8", depth="i8", arity="i8", n_values="i8")
VALUE = record(column="i8", value="f8")


def samples_of(rows: Array, targets: Array, weights: Array, counts: Array | int = 1) -> Array:
    samples = np.empty(len(rows), SAMPLE)
    samples["row"], samples["target"], samples["weight"] = rows, targets[rows], weights
    samples["count"] = counts
    return samples


def as_statistics(nodes: Array, values: Array) -> NodeStatistics:
    return NodeStatistics(nodes["weight"], nodes["n_values"], values["column"], values["value"])


def statistics(samples: Array, at: Array, n_nodes: int, n_classes: int) -> NodeStatistics:
    """For samples that are at these nodes."""
    ends = np.bincount(at, minlength=n_nodes).cumsum()
    nodes, values = np.empty(n_nodes, NODE), np.empty(len(samples) + 2 * n_nodes, VALUE)
    count = _summarise_each(
        samples, at, ends, np.empty_like(samples), np.empty(n_classes), nodes, values
    )
    return as_statistics(nodes, values[:count].copy())


@kernel
def _summarise_each(
    samples: Array,
    at: Array,
    bounds: Array,
    by_node: Array,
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
        summarise(by_node[bounds[i] : stop], counts, nodes[i], values[count:])
        count += nodes[i].n_values
    return count


@jitable
def summarise(samples: Array, counts: Array, node: Any, values: Array) -> None:
    """Writes the count of each class present or, with no classes, the mean and squared error."""
    node.weight, node.n_values = 0.0, 0
    if not len(counts):
        node.weight, values[0].value, values[1].value = _moments(samples)
        node.n_values, values[0].column, values[1].column = 2, 0, 1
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
