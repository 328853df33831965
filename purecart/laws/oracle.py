"""Slow, plain definitions, apart from the code that the laws check."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import fsum, isclose, log, log1p
from operator import mul
from typing import Any, TypeAlias

from attrs import astuple

from purecart.analysis.comparison import diff
from purecart.pruning.costs import Cost
from purecart.tree.nodes import Address, Branch, Leaf, Node, as_leaf, children, rebuilt
from purecart.tree.traversal import refold
from purecart.tree.tree import Tree

SURELY_EQUAL, SURELY_APART = Fraction(1, 10**13), Fraction(1, 10**10)
"""Relative gaps within which two costs surely are equal, and beyond which they surely differ."""


def report(law: str, problem: str | None, **exhibits: Any) -> None:
    """Raises, if there is a problem."""
    if problem:
        shown = (
            f"{name}:\n{_drawn(value)}" if isinstance(value, Tree) else f"{name} = {value!r}"
            for name, value in exhibits.items()
        )
        raise AssertionError("\n".join([f"{law} is broken: {problem}", *shown]))


def _drawn(tree: Tree) -> str:
    try:
        return str(tree)
    except (ValueError, TypeError, AttributeError, IndexError):  # it is too malformed to draw
        return repr(tree.root)


Trail: TypeAlias = "tuple[Trail, int] | None"
"""An address that shares its parent's, so that a deep tree's take little room."""


def address_of(trail: Trail) -> Address:
    positions = []
    while trail:
        trail, position = trail
        positions.append(position)
    return tuple(reversed(positions))


def nodes_with_trails(root: Node) -> Iterator[tuple[Node, Trail]]:
    waiting: list[tuple[Node, Trail]] = [(root, None)]
    while waiting:
        node, trail = waiting.pop()
        yield node, trail
        waiting += ((child, (trail, position)) for position, child in enumerate(children(node)))


def nodes_of(root: Node) -> Iterator[Node]:
    return (node for node, _ in nodes_with_trails(root))


def first_difference(a: Tree, b: Tree) -> str:
    changes = diff(a, b)
    return f"at {changes[0].address}" if changes else "in their schema or objective"


def count_leaves(tree: Tree) -> int:
    return sum(isinstance(node, Leaf) for node in nodes_of(tree.root))


def is_same_mean(a: float, b: float, stats: Any) -> bool:
    """Judged by the spread and the last digit, since a large offset would hide much."""
    return isclose(a, b, rel_tol=1e-15, abs_tol=1e-9 * (stats.sse / (stats.weight or 1)) ** 0.5)


def _says_the_same(a: Any, b: Any) -> bool:
    ours, theirs = a.stats, b.stats
    if type(ours) is not type(theirs) or a.proba != b.proba:
        return False
    if not isclose(ours.weight, theirs.weight):
        return False
    if hasattr(theirs, "counts"):
        is_alike = a.value == b.value and len(ours.counts) == len(theirs.counts)
        return is_alike and all(map(isclose, ours.counts, theirs.counts))
    if not hasattr(theirs, "sse"):
        is_near = partial(isclose, abs_tol=1e-14 * getattr(theirs, "events", 0))
        return isclose(a.value, b.value) and all(map(is_near, astuple(ours), astuple(theirs)))
    means = (a.value, b.value), (ours.mean, theirs.mean)
    return isclose(ours.sse, theirs.sse) and all(is_same_mean(x, y, theirs) for x, y in means)


def why_not_a_pruning(small: Tree, large: Tree) -> str | None:
    if (small.schema, small.objective) != (large.schema, large.objective):
        return "the schema or objective changed"
    pairs: list[tuple[Node, Node, Trail]] = [(small.root, large.root, None)]
    for a, b, trail in pairs:
        if a is b:
            continue
        if not _says_the_same(a, b):
            return f"the node at {address_of(trail)} was {as_leaf(b)}, and is now {as_leaf(a)}"
        if isinstance(a, Branch):
            if not isinstance(b, Branch) or (a.test, len(a.children)) != (b.test, len(b.children)):
                return f"the original has no branch with {a.test} at {address_of(trail)}"
            trails = ((trail, position) for position in range(len(a.children)))
            pairs += zip(a.children, b.children, trails, strict=True)
    return None


def prior_counts(tree: Tree, counts: tuple[float, ...]) -> list[Fraction]:
    priors, totals = tree.objective.priors, tree.objective.class_totals
    if priors is None or totals is None:
        return list(map(Fraction, counts))
    return [
        Fraction(count) * Fraction(prior) * Fraction(fsum(totals)) / Fraction(total)
        if total
        else Fraction(count)
        for count, prior, total in zip(counts, priors, totals, strict=True)
    ]


def expected_loss(tree: Tree, counts: tuple[float, ...], label: Any) -> Fraction:
    said, loss = tree.schema.classes.index(label), tree.objective.loss
    losses = [row[said] for row in loss] if loss else [code != said for code in range(len(counts))]
    return sum(map(mul, prior_counts(tree, counts), map(Fraction, losses)), Fraction())


def deviance_at(stats: Any, rate: float) -> float:
    """That of a node's rows, were they all given this rate."""
    events, expected = stats.events, stats.exposure * rate
    share = (events - expected) / expected if expected else 0.0
    surprise = events * log1p(share) if share > -1 else 0.0
    return float(stats.deviance + 2 * max(surprise - (events - expected), 0))


def numeric_cost(tree: Tree, stats: Any) -> float:
    if not hasattr(stats, "deviance"):
        return float(stats.sse if hasattr(stats, "sse") else stats.sae)
    prior = tree.objective.prior_rate
    one = tree.objective.prior_events or tree.objective.mean_weight
    if prior is None:
        return float(stats.deviance)
    return deviance_at(stats, (stats.events + one) / (stats.exposure + one / prior))


def leaf_cost(tree: Tree, node: Any, cost: Cost | None) -> Fraction:
    objective = tree.objective
    cost = cost or ("error" if objective.loss else objective.criterion)  # type: ignore[assignment]
    if callable(cost):
        return Fraction(cost(node))
    if not tree.schema.classes:
        return Fraction(numeric_cost(tree, node.stats))
    if cost == "error":
        return min(expected_loss(tree, node.stats.counts, label) for label in tree.schema.classes)
    counts = prior_counts(tree, node.stats.counts)
    if objective.loss and objective.class_totals:
        stakes = [sum(map(Fraction, row)) for row in objective.loss]
        at_stake = sum(map(mul, prior_counts(tree, objective.class_totals), stakes))
        scale = Fraction(fsum(objective.class_totals)) / (at_stake or 1)
        counts = [count * stake * scale for count, stake in zip(counts, stakes, strict=True)]
    weight = sum(counts)
    if cost == "gini":
        return sum((count * (1 - count / weight) for count in counts if count), Fraction())
    return Fraction(fsum(count * log1p(weight / count - 1) for count in counts if count) / log(2))


def penalised_cost(tree: Tree, alpha: float, cost: Cost | None) -> Fraction:
    leaves = (node for node in nodes_of(tree.root) if isinstance(node, Leaf))
    return sum((leaf_cost(tree, leaf, cost) + Fraction(alpha) for leaf in leaves), Fraction())


def optimum(tree: Tree, alpha: float, cost: Cost | None, slack: Fraction) -> tuple[Fraction, Tree]:
    """The least C_α and the smallest subtree that has it, by Breiman's recurrence in fractions."""

    def best(node: Node, below: list[tuple[Fraction, Node]]) -> tuple[Fraction, Node]:
        own = leaf_cost(tree, node, cost)
        kept = sum((each for each, _ in below), Fraction())
        if not below or own + Fraction(alpha) <= kept + slack * abs(own):
            return own + Fraction(alpha), as_leaf(node)
        return kept, rebuilt(node, [child for _, child in below])

    least, root = refold(tree.root, children, best)
    return least, tree.with_root(root)


def spread_out(values: list[float], most: int = 12) -> list[float]:
    """A few of the values, the first and last among them, and the midpoints between those."""
    kept = sorted({*values[:: 1 + len(values) // most], values[-1]})
    return sorted([*kept, *((a + b) / 2 for a, b in pairwise(kept)), 2 * kept[-1] + 1])


def with_just_below(alphas: list[float]) -> list[float]:
    """A pruner that allows too much for rounding goes wrong only just below a breakpoint."""
    return sorted({*alphas, *(alpha * (1 - 1e-6) for alpha in alphas)})
