"""Probabilities and shares in words, and the notes that a tree's figures need."""

from collections.abc import Iterator
from math import log10
from numbers import Real
from typing import Any

from purecart.analysis.edges import edges_of
from purecart.formatting import figure, shown
from purecart.prediction.forecasts import class_named
from purecart.tree.tree import Tree

MOST_STAKES = 6


def percent(share: float) -> str:
    """Only nothing is 0% and only all is 100%."""
    if share in (0, 1):
        return f"{share:.0%}"
    if 0.0095 <= share < 0.9995:
        return f"{share:.1%}"
    return f"{share:.2%}" if 5e-5 <= share < 0.99995 else "<0.01%" if share < 0.5 else ">99.99%"


def figure_name(tree: Tree, of: Any) -> str:
    """What `figures_of` gives."""
    if not tree.schema.classes:
        return str(getattr(tree.family, "value_name", ""))
    code = class_named(tree, of)
    return f"P({'predicted' if code is None else shown(tree.schema.classes[code])})"


def figure_text(tree: Tree, number: float) -> str:
    return percent(number) if tree.schema.classes else figure(number, digits_for(tree))


def value_text(tree: Tree, value: Any) -> str:
    is_number = isinstance(value, Real) and not tree.schema.classes
    return figure(value, max(digits_for(tree), 6)) if is_number else shown(value)


def stats_text(tree: Tree, stats: Any) -> str:
    return tree.family.stats_text(stats, max(digits_for(tree), 6))


def digits_for(tree: Tree) -> int:
    """Four significant digits, or more where the forecasts all begin with the same ones."""

    def count() -> int:
        low, high = float(tree.flat.outcomes.min()), float(tree.flat.outcomes.max())
        is_offset = 0 < high - low < (size := min(abs(low), abs(high)))
        return min(4 + int(log10(size / (high - low))), 15) if is_offset else 4

    return tree.flat.cached(digits_for, count)


def chance_text(share: str, name: str) -> str:
    """Two figures side by side, as in 8% 1, would not show which is the class."""
    return f"P({name}) {share}" if name.lstrip("+-.")[:1].isdigit() else f"{share} {name}"


def share_text(tree: Tree, node: int) -> str:
    return percent(min(tree.flat.weight[node] / (tree.flat.weight[0] or 1.0), 1.0))


def notes_on(tree: Tree, *, gaps: bool = True) -> Iterator[str]:
    """What would otherwise look like a mistake, or go unsaid."""
    priors, loss = tree.objective.priors, tree.objective.loss
    names = list(map(shown, tree.schema.classes))
    if priors:
        listed = _listed([f"{name} {percent(p)}" for name, p in zip(names, priors, strict=True)])
        yield f"Probabilities and predictions are under priors: {listed}."
    if loss:
        costs = [
            f"{names[said]} for {names[truth]} costs {figure(cost)}"
            for truth, row in enumerate(loss)
            for said, cost in enumerate(row)
            if truth != said and cost != 1
        ]
        yield f"Predictions have the least loss: {_listed([*costs, 'another error costs 1'])}."
    if gaps and edges_of(tree).gapless:
        yield "A missing value that no condition mentions takes the heavier side."


def _listed(items: list[str]) -> str:
    return ", ".join(items[:MOST_STAKES]) + ", …" * (len(items) > MOST_STAKES)
