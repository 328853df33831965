"""Trees drawn directly, with consistent statistics, and things to ask about them."""

from collections.abc import Collection
from functools import partial
from math import inf
from typing import Any

from attrs import evolve
from hypothesis import strategies as st

from purecart.editing.primitives import rewrite, unreached
from purecart.families import ClassStats, MeanStats, Stats, pool
from purecart.families.impurity import IMPURITIES
from purecart.growing.criteria import CriterionName
from purecart.pruning.costs import Cost
from purecart.pruning.path import pruning_path
from purecart.strategies.statistics import restated
from purecart.strategies.tables import AMOUNTS, KINDS, WEIGHTS, known_values, schemas
from purecart.tree.nodes import Address, Branch, Leaf, Node
from purecart.tree.objective import Objective
from purecart.tree.schema import Feature, Kind, Schema, Task
from purecart.tree.tests import Multiway, Subset, Surrogate, Test, Threshold, arity
from purecart.tree.tree import Tree

RARELY = st.integers(0, 4).map(lambda die: die == 4)


@st.composite
def trees(
    draw: st.DrawFn,
    *,
    schema: Schema | None = None,
    task: Task | None = None,
    criterion: CriterionName | None = None,
    kinds: Collection[Kind] = KINDS,
    max_leaves: int = 12,
    max_depth: int = 6,
    max_features: int = 3,
    max_classes: int = 3,
    multiway: bool = True,
    weights: bool = True,
    empty_leaves: bool = True,
    surrogates: bool = True,
    priors_and_loss: bool = True,
    forecasts: bool = False,
) -> Tree:
    """Well-formed trees that often have tied links, splits that gain nothing, and the like.

    Each switch allows a feature in some of the trees; turn it off to keep it out of all. With
    `forecasts`, some have values and probabilities that do not follow from their statistics.
    Trees of rates or medians are drawn only when `criterion` asks for them.
    """
    if criterion:
        task = "classification" if criterion in IMPURITIES else "regression"
    schema = schema or draw(
        schemas(task=task, kinds=kinds, max_features=max_features, max_classes=max_classes)
    )
    objective = Objective(
        criterion
        or (draw(st.sampled_from(list(IMPURITIES))) if schema.classes else "squared_error")
    )
    scales = WEIGHTS if weights and draw(RARELY) else st.just(1.0)
    usable = [
        feature for feature in schema.features if len(feature.levels) > 0 or not feature.has_levels
    ]

    def node(depth: int, room: int) -> tuple[Node, int]:
        """A node of at most `room` leaves, and how many it has. Values are decided later."""
        if (
            room < 2
            or depth == max_depth
            or not usable
            or draw(st.integers(0, 9)) < (1, 3, 5)[min(depth, 2)]
        ):
            is_empty = empty_leaves and depth > 0 and draw(st.integers(0, 9)) == 9
            return Leaf(None, _stats(draw, schema, 0.0 if is_empty else draw(scales))), 1
        test = _test(draw, draw(st.sampled_from(usable)), room if multiway else 0)
        if surrogates and not isinstance(test, Multiway) and draw(RARELY):
            test = _with_surrogates(draw, test, usable)
        below: list[Node] = []
        used = size = 0
        for later in reversed(range(arity(test))):
            # A twin of the previous sibling makes links tie, which chance alone seldom does.
            if below and size <= room - used - later and draw(st.integers(0, 3)) == 3:
                below.append(_mirrored(below[-1]))
            else:
                child, size = node(depth + 1, room - used - later)
                below.append(child)
            used += size
        return Branch(test, tuple(below), None, pool([child.stats for child in below])), used

    root, _ = node(0, max_leaves)
    if not root.stats.weight:
        root = Leaf(None, _stats(draw, schema, 1.0))
    if schema.classes and priors_and_loss and draw(RARELY):
        objective = _with_stakes(draw, objective, len(schema.classes))
    if criterion == "poisson":
        objective = evolve(objective, prior_rate=draw(st.sampled_from([1.0, 0.1, None])))
    root = restated(root, criterion) if criterion in ("poisson", "absolute_error") else root
    draft = Tree(root, schema, objective)
    tree = draft.with_root(_decided(root, draft))
    return rewrite(tree, fn=partial(_with_forecast, schema)) if forecasts and draw(RARELY) else tree


def addresses(
    tree: Tree, /, *, leaves: bool = True, branches: bool = True
) -> st.SearchStrategy[Address]:
    """The addresses of the tree's nodes."""
    flat = tree.flat
    wanted = [index for index, count in enumerate(flat.arity) if (branches if count else leaves)]
    return st.sampled_from(wanted).map(flat.address) if wanted else st.nothing()


def prunings(tree: Tree, /) -> st.SearchStrategy[Tree]:
    """The tree with any of its branches collapsed."""
    flat = tree.flat
    branches = flat.arity.nonzero()[0].tolist()[::-1]
    chosen = (
        st.sets(st.sampled_from(branches), max_size=len(branches) // 2 + 1)
        if branches
        else st.just(set[int]())
    )
    return chosen.map(lambda some: tree.collapsed(list(some)))


def alphas(tree: Tree, /, *, cost: Cost | None = None) -> st.SearchStrategy[float]:
    """Values of α exactly at the tree's breakpoints, just around them, between and beyond."""

    def within(step: Any, share: float) -> float:
        end = 2 * step.alpha + 1 if step.next_alpha == inf else step.next_alpha
        return float(step.alpha + share * (end - step.alpha))

    steps = st.sampled_from(list(pruning_path(tree, cost=cost)))
    return st.builds(within, steps, st.sampled_from([0.0, 0.5, 0.0, 0.99, 0.01]))


def _stats(draw: st.DrawFn, schema: Schema, scale: float) -> Stats:
    if schema.classes:
        counts = [draw(st.sampled_from([0, 1, 2, 3, 0, 4, 8])) for _ in schema.classes]
        counts[0] += not any(counts)
        return ClassStats(
            sum(count * scale for count in counts), tuple(count * scale for count in counts)
        )
    size = draw(st.integers(1, 4))
    return MeanStats(
        size * scale, draw(AMOUNTS), scale * draw(st.sampled_from([0, 1, 6])) * (size > 1)
    )


def _test(draw: st.DrawFn, feature: Feature, most_ways: int) -> Test:
    if not feature.has_levels:
        return Threshold(feature.name, draw(known_values(feature)), draw(st.integers(0, 1)))
    if (widest := min(most_ways, len(feature.levels))) >= 2 and draw(st.booleans()):
        ways = widest - draw(st.integers(0, widest - 2))
        return Multiway(feature.name, feature.levels[:ways], draw(st.integers(0, ways - 1)))
    places = [0, *(draw(st.sampled_from([1, 0, 1, None])) for _ in feature.levels[1:])]
    left, right = (
        [v for v, place in zip(feature.levels, places, strict=True) if place == side]
        for side in (0, 1)
    )
    return Subset(feature.name, left, right, draw(st.integers(0, 1)) if right else 1)


def _with_surrogates(draw: st.DrawFn, test: Threshold | Subset, features: list[Feature]) -> Test:
    others = [feature for feature in features if feature.name != test.feature]
    tests: list[Any] = [_test(draw, feature, 0) for feature in others[:3] if not draw(RARELY)]
    return evolve(
        test, surrogates=tuple(Surrogate(each, draw(st.booleans()), 0.75, 0.5) for each in tests)
    )


def _with_stakes(draw: st.DrawFn, objective: Objective, n_classes: int) -> Objective:
    stakes, classes = st.integers(1, 4).map(float), range(n_classes)
    if draw(st.booleans()):
        return evolve(
            objective, loss=tuple(tuple(draw(stakes) * (i != j) for j in classes) for i in classes)
        )
    priors = [draw(stakes) for _ in classes]
    return evolve(objective, priors=tuple(prior / sum(priors) for prior in priors))


def _mirrored(node: Node) -> Node:
    """A copy with the classes reversed, or the means negated: the same links, other predictions."""
    stats: Any = node.stats
    stats = (
        evolve(stats, counts=stats.counts[::-1])
        if isinstance(stats, ClassStats)
        else evolve(stats, mean=0 - stats.mean)
    )
    if isinstance(node, Leaf):
        return Leaf(None, stats)
    return Branch(node.test, tuple(map(_mirrored, node.children)), None, stats)


def _with_forecast(schema: Schema, node: Node) -> Node:
    """The next class, with most of the probability, or a larger number."""
    if not (classes := schema.classes):
        return evolve(node, value=node.value + 1)
    value = classes[(classes.index(node.value) + 1) % len(classes)]
    proba = [(1 + len(classes) * (label == value)) / (2 * len(classes)) for label in classes]
    return evolve(node, value=value, proba=proba)


def _decided(node: Node, tree: Tree) -> Node:
    value = tree.family.value(node.stats)
    if isinstance(node, Leaf):
        return Leaf(value, node.stats)
    below = (
        _decided(child, tree) if child.stats.weight else unreached(child, value)
        for child in node.children
    )
    return Branch(node.test, tuple(below), value, node.stats)
