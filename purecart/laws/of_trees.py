"""What must hold of any tree."""

from math import fsum, isfinite
from typing import Any

from purecart.laws.oracle import expected_loss, is_close, nodes_of, require
from purecart.tree.nodes import Branch, Leaf
from purecart.tree.stats import ClassStats, MeanStats
from purecart.tree.tests import arity, check_test
from purecart.tree.tree import Tree


def well_formed(tree: Tree, /) -> None:
    """Tests fit the schema, children's statistics pool to their parent's, and values follow.

    >>> laws.well_formed(tree)
    """
    require(isinstance(tree, Tree), "well_formed", f"expected a Tree, not {type(tree).__name__}")
    for node in nodes_of(tree.root):
        problem = _own_fault(tree, node) or (isinstance(node, Branch) and _family_fault(tree, node))
        require(not problem, "well_formed", f"{problem}, at {node!r:.300}" if problem else "")


def _own_fault(tree: Tree, node: Any) -> str | None:
    classes, stats = tree.schema.classes, node.stats
    if not isinstance(stats, ClassStats if classes else MeanStats):
        return "the statistics are for the other task"
    amounts = (stats.weight, *(stats.counts if isinstance(stats, ClassStats) else [stats.sse]))
    if not all(isfinite(amount) and amount >= 0 for amount in amounts):
        return "a statistic is negative or not finite"
    if isinstance(stats, MeanStats):
        is_mean = is_close(
            float(node.value), float(stats.mean), (stats.sse / (stats.weight or 1)) ** 0.5
        )
        return None if is_mean and isfinite(stats.mean) else "the value is not the mean"
    if len(stats.counts) != len(classes) or not is_close(fsum(stats.counts), float(stats.weight)):
        return "the counts do not match the classes and the weight"
    if node.value not in classes:
        return "the value is not a class"
    losses = {label: float(expected_loss(tree, stats.counts, label)) for label in classes}
    is_best = is_close(losses[node.value], min(losses.values()), max(losses.values()))
    return None if is_best else "the value is not the class with the least loss"


def _family_fault(tree: Tree, branch: Any) -> str | None:
    try:
        check_test(branch.test, tree.schema)
    except ValueError as error:
        return str(error)
    below = branch.children
    if not (isinstance(below, tuple) and all(isinstance(child, Leaf | Branch) for child in below)):
        return "the children are not a tuple of nodes"
    if len(below) != arity(branch.test):
        return "the test and the number of children disagree"
    if any(not child.stats.weight and not is_close(child.value, branch.value) for child in below):
        return "a child that no row reached does not predict as its parent"
    own, parts = branch.stats, [child.stats for child in below]
    if any(type(part) is not type(own) for part in parts):
        return "the statistics are for the other task"
    pools = is_close(fsum(part.weight for part in parts), float(own.weight))
    if isinstance(own, ClassStats):
        columns = zip(*(part.counts for part in parts), strict=False)
        pools &= is_close(tuple(map(fsum, columns)), tuple(map(float, own.counts)))
    elif own.weight:
        # Each mean is good to its last digit, which matters when the targets have a large offset.
        blur = 1e-6 * abs(own.mean) + (own.sse / own.weight) ** 0.5
        pools &= is_close(
            fsum(p.weight * (p.mean - own.mean) for p in parts) / own.weight, 0.0, blur
        )
        sse = fsum(p.sse + p.weight * (p.mean - own.mean) ** 2 for p in parts)
        pools &= is_close(
            sse,
            float(own.sse),
            own.weight * blur * (own.sse / own.weight) ** 0.5 + 1e-9 * own.weight * blur**2,
        )
    return None if pools else "the children's statistics do not pool to their parent's"
