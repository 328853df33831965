"""Monotone trees: the signs that a caller gives, and the bounds that keep forecasts to them."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import frozen

from purecart.arrays import Array, ratio
from purecart.data.tables import require_order
from purecart.prediction.forecasts import expectations
from purecart.tree.grown import GrownTree
from purecart.tree.schema import Schema, some


@frozen
class Constraint:
    """A sign for each feature, or 0; and the column of the expectations that follows them."""

    signs: tuple[int, ...]
    followed: int = 0


def constraint_for(
    schema: Schema, monotone: Mapping[str, int] | None, of: Any
) -> Constraint | None:
    if monotone is None:
        if of is not None:
            raise ValueError("of= names the class that monotone= is about, so give both")
        return None
    if not isinstance(monotone, Mapping) or any(s not in (-1, 0, 1) for s in monotone.values()):
        raise ValueError(f"monotone= maps features to 1 (rising) or -1 (falling); got {monotone!r}")
    for name, sign in monotone.items():
        if schema[name] and sign:
            require_order(schema[name])
    if not any(monotone.values()):
        return None
    if schema.classes and of is None:
        raise ValueError(
            f"say whose probability is to be monotone with of= and one of {some(schema.classes)}"
        )
    followed = schema.class_code(of) if schema.classes or of is not None else 0
    return Constraint(tuple(int(monotone.get(name, 0)) for name in schema.names), followed)


def bounded(tree: GrownTree, constraint: Constraint) -> GrownTree:
    """Holds all that is below each side of a constrained cut to that side of their middle."""
    expected = expectations(tree, np.arange(len(tree)))
    own = expected[:, constraint.followed]
    held = own.clip(*_bounds(tree, own, np.array(constraint.signs)))
    if not tree.schema.classes:
        return tree.with_forecasts(held, {})
    moved, outcomes = (held != own).nonzero()[0], tree.outcomes.copy()
    probas = _with_share(expected[moved], constraint.followed, held[moved])
    outcomes[moved] = tree.family.decide(probas)
    return tree.with_forecasts(
        outcomes, dict(zip(moved.tolist(), map(tuple, probas.tolist()), strict=True))
    )


def _bounds(tree: GrownTree, own: Array, signs: Array) -> Array:
    splits, bounds = tree.table.splits, np.tile([[-np.inf], [np.inf]], len(tree))
    # A cut at infinity only sets missing values apart, and those have no order.
    sign = signs[splits["column"]] * ((tree.arity > 0) & (splits["threshold"] != np.inf))
    for start, stop in pairwise(tree.depth.searchsorted(np.arange(tree.depth[-1] + 2))):
        bounds[:, start:stop] = bounds[:, tree.parent[start:stop]]
        children = np.arange(start or stop, stop)
        left = children[::2][sign[tree.parent[children[::2]]] != 0]
        is_falling = sign[tree.parent[left]] < 0
        lower, upper = left + is_falling, left + ~is_falling
        low, high = bounds[:, left]
        middle = (own[lower].clip(low, high) / 2 + own[upper].clip(low, high) / 2).clip(low, high)
        bounds[1, lower] = bounds[0, upper] = middle
    return bounds


def _with_share(probas: Array, code: int, shares: Array) -> Array:
    """The other classes divide the rest as they did, or evenly if they had none."""
    is_other = np.arange(probas.shape[1]) != code
    others = probas * is_other
    others = np.where(others.any(axis=1, keepdims=True), others, is_other)
    rest = ratio(others, others.sum(axis=1, keepdims=True)) * (1 - shares[:, None])
    return np.where(is_other, rest, shares[:, None])
