"""One schema for two trees whose data held different levels or classes."""

from attrs import evolve

from purecart.data.tables import holds
from purecart.families import ClassStats
from purecart.tree.nodes import Node, children, rebuilt
from purecart.tree.schema import Feature, Schema, Value, some
from purecart.tree.traversal import refold
from purecart.tree.tree import Tree


def joint_schema(ours: Schema, theirs: Schema) -> Schema:
    """Our features and classes, with any new levels and classes after our own."""
    had_gaps = set(theirs.names) - set(theirs.complete)
    ours = evolve(ours, complete=[name for name in ours.complete if name not in had_gaps])
    if ours == theirs:
        return ours
    odd = [
        feature.name
        for feature in theirs.features
        if feature.name not in ours.names or _kind(feature) != _kind(ours[feature.name])
    ]
    if odd or _kind(ours.outcome) != _kind(theirs.outcome):
        raise ValueError(
            f"the subtree has another schema: it differs in {odd or 'its target'}; "
            "grow it on rows_at(tree, …), or on data read with like=tree"
        )
    features = [_wider(f, theirs[f.name]) if f.name in theirs.names else f for f in ours.features]
    return evolve(ours, features=features, classes=_wider(ours.outcome, theirs.outcome).levels)


def _kind(feature: Feature) -> tuple[bool, str]:
    return feature.has_levels, holds(feature)


def _wider(ours: Feature, theirs: Feature) -> Feature:
    for level in theirs.levels:
        ours.require_own_spelling(level)
    return evolve(ours, levels=dict.fromkeys(ours.levels + theirs.levels))


def root_under(tree: Tree, classes: tuple[Value, ...]) -> Node:
    """The tree's root, with counts and probabilities for these classes, which include its own."""
    own = tree.schema.classes
    if classes == own:
        return tree.root
    if tree.objective.class_totals:
        raise ValueError(
            f"the priors or loss are for {some(own)}, not for {some(classes)}; "
            "grow both trees on data that has all of those classes"
        )

    def spread(amounts: tuple[float, ...]) -> list[float]:
        by_class = dict(zip(own, amounts, strict=True))
        return [by_class.get(label, 0.0) for label in classes]

    def moved(node: Node, below: list[Node]) -> Node:
        assert isinstance(node.stats, ClassStats)
        stats = ClassStats(node.stats.weight, spread(node.stats.counts))
        return rebuilt(node, below, stats=stats, proba=node.proba and spread(node.proba))

    return refold(tree.root, children, moved)
