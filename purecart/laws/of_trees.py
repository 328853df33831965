"""What must hold of any tree."""

from math import fsum, isclose, isfinite
from numbers import Real
from typing import Any

from purecart.families import ClassStats, MeanStats
from purecart.laws.oracle import is_same_mean, nodes_of, require
from purecart.tree.nodes import Branch, Leaf
from purecart.tree.tests import arity, check_test
from purecart.tree.tree import Tree


def well_formed(tree: Tree, /) -> None:
    """Tests and forecasts fit the schema, and children's statistics pool to their parent's.

    >>> laws.well_formed(tree)
    """
    require(isinstance(tree, Tree), "well_formed", f"expected a Tree, not {type(tree).__name__}")
    for node in nodes_of(tree.root):
        problem = _own_fault(tree, node) or (isinstance(node, Branch) and _branch_fault(tree, node))
        require(not problem, "well_formed", f"{problem}, at {node!r:.300}" if problem else "")


def _own_fault(tree: Tree, node: Any) -> str | None:
    classes, stats = tree.schema.classes, node.stats
    if not isinstance(stats, ClassStats if classes else MeanStats):
        return "the statistics are for the other task"
    amounts = (stats.weight, *(stats.counts if isinstance(stats, ClassStats) else [stats.sse]))
    if not all(isfinite(amount) and amount >= 0 for amount in amounts):
        return "a statistic is negative or not finite"
    if isinstance(stats, MeanStats):
        if not (isinstance(node.value, Real) and isfinite(node.value) and isfinite(stats.mean)):
            return "the value or the mean is not a finite number"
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
        return "the statistics are for the other task"
    pools = isclose(fsum(part.weight for part in parts), own.weight)
    if isinstance(own, ClassStats):
        columns = zip(*(part.counts for part in parts), strict=False)
        pools &= all(map(isclose, map(fsum, columns), own.counts))
    elif own.weight:
        shift = fsum(part.weight * (part.mean - own.mean) for part in parts) / own.weight
        sse = fsum(part.sse + part.weight * (part.mean - own.mean) ** 2 for part in parts)
        # A mean is good only to its last digit, which matters under a large offset.
        blur = 1e-15 * abs(own.mean)
        slack = blur * (own.weight * blur + (own.weight * own.sse) ** 0.5)
        pools &= is_same_mean(own.mean + shift, own.mean, own) and isclose(
            sse, own.sse, abs_tol=slack
        )
    return None if pools else "the children's statistics do not pool to their parent's"
