"""What must hold of any tree."""

from collections.abc import Callable
from math import fsum, isclose, isfinite
from numbers import Real
from typing import Any

from attrs import asdict

from purecart.families import ClassStats, MeanStats, MedianStats, RateStats
from purecart.laws.oracle import address_of, deviance_at, is_same_mean, nodes_with_trails, report
from purecart.tree.nodes import Branch, Leaf
from purecart.tree.tests import arity, check_test
from purecart.tree.tree import Tree


def well_formed(tree: Tree, /) -> None:
    """Tests and forecasts fit the schema, and children's statistics pool to their parent's.

    >>> laws.well_formed(tree)
    """
    if not isinstance(tree, Tree):
        report("well_formed", f"expected a Tree, not {type(tree).__name__}")
    for node, trail in nodes_with_trails(tree.root):
        problem = _own_fault(tree, node) or (isinstance(node, Branch) and _branch_fault(tree, node))
        if problem:
            report("well_formed", f"{problem}, at {address_of(trail)}: {node!r:.300}")


def _own_fault(tree: Tree, node: Any) -> str | None:
    classes, stats = tree.schema.classes, node.stats
    if not isinstance(stats, tree.family.stats_type):
        return "the statistics are for another kind of target"
    figures = {} if classes else asdict(stats)
    centres = [figures.pop(name) for name in ("mean", "median") if name in figures]
    amounts = (stats.weight, *(stats.counts if classes else figures.values()))
    if not all(isfinite(amount) and amount >= 0 for amount in amounts):
        return "a statistic is negative or not finite"
    if not classes:
        if not (isinstance(node.value, Real) and all(map(isfinite, [node.value, *centres]))):
            return "the value or the mean is not a finite number"
        if not centres and float(node.value) < 0:
            return "a rate is negative"
        return None if node.proba is None else "a regression tree has no class probabilities"
    if len(stats.counts) != len(classes) or not isclose(fsum(stats.counts), stats.weight):
        return "the counts do not match the classes and the weight"
    if node.value not in classes:
        return "the value is not a class"
    if (proba := node.proba) is None:
        return None
    fits = len(proba) == len(classes) and min(proba) >= 0 and isclose(fsum(proba), 1, rel_tol=1e-6)
    return None if fits else "`proba` is not a probability for each class, adding up to 1"


def _branch_fault(tree: Tree, branch: Any) -> str | None:
    try:
        check_test(branch.test, tree.schema)
    except ValueError as error:
        return str(error)
    below = branch.children
    if not all(isinstance(child, Leaf | Branch) for child in below):
        return "a child is not a node"
    if len(below) != arity(branch.test):
        return "the test and the number of children disagree"
    own, parts = branch.stats, [child.stats for child in below]
    if any(type(part) is not type(own) for part in parts):
        return "the statistics are for another kind of target"
    pools = isclose(fsum(part.weight for part in parts), own.weight)
    if not (pools and (not own.weight or POOLS[type(own)](own, parts))):
        return "the children's statistics do not pool to their parent's"
    return None


def _counts_pool(own: ClassStats, parts: list[ClassStats]) -> bool:
    columns = zip(*(part.counts for part in parts), strict=False)
    return all(map(isclose, map(fsum, columns), own.counts))


def _means_pool(own: MeanStats, parts: list[MeanStats]) -> bool:
    shift = fsum(part.weight * (part.mean - own.mean) for part in parts) / own.weight
    sse = fsum(part.sse + part.weight * (part.mean - own.mean) ** 2 for part in parts)
    # A mean is good only to its last digit, which matters under a large offset.
    blur = 1e-15 * abs(own.mean)
    slack = blur * (own.weight * blur + (own.weight * own.sse) ** 0.5)
    return is_same_mean(own.mean + shift, own.mean, own) and isclose(sse, own.sse, abs_tol=slack)


def _rates_pool(own: RateStats, parts: list[RateStats]) -> bool:
    deviance = fsum(deviance_at(part, own.events / (own.exposure or 1)) for part in parts)
    return (
        isclose(fsum(part.events for part in parts), own.events)
        and isclose(fsum(part.exposure for part in parts), own.exposure)
        and isclose(deviance, own.deviance, abs_tol=1e-12 * own.events)
    )


def _medians_could_pool(own: MedianStats, parts: list[MedianStats]) -> bool:
    """Moving a part's centre to the parent's adds at most its weight times that distance."""
    least = fsum(part.sae for part in parts)
    most = least + fsum(part.weight * abs(part.median - own.median) for part in parts)
    return least * (1 - 1e-9) <= own.sae <= most * (1 + 1e-9)


POOLS: dict[type, Callable[[Any, Any], bool]] = {
    ClassStats: _counts_pool,
    MeanStats: _means_pool,
    RateStats: _rates_pool,
    MedianStats: _medians_could_pool,
}
