"""What forces one row's decision, and what would change it. Both are decided, not sampled."""

import heapq
from collections.abc import Collection, Mapping
from datetime import timedelta
from itertools import count
from math import fsum, inf, nextafter
from numbers import Real
from typing import Any

import numpy as np
from attrs import evolve

from purecart.analysis.decision import explain
from purecart.analysis.regions import Among, Condition, Region, Span, anything, divide, everything
from purecart.analysis.search import Bounded, Row, find_leaf, require_few_steps
from purecart.arrays import Array
from purecart.prediction.forecasts import figures_of, one_class
from purecart.prediction.single import as_row, read_value
from purecart.tree.schema import MICROSECOND, Feature, as_tuple, moment_at
from purecart.tree.tests import with_surrogates
from purecart.tree.tree import Tree

DAY = timedelta(days=1)


def sufficient_reason(
    tree: Tree, row: Mapping[str, Any], of: Any = None, above: float | None = None
) -> Row:
    """Those of the row's values that alone force its decision, none of which can be left out.

    That is the prediction or, with `above`, whether the number or `of`'s probability is more.

    >>> pc.sufficient_reason(tree, {"有房子": "否", "有工作": "是"})
    {'有工作': '是'}
    """
    row, decisions, path = as_row(tree, row), _decisions(tree, of, above), explain(tree, row)
    differs = Bounded(tree, (decisions != decisions[tree.flat.index(path.address)]).tolist())
    names = dict.fromkeys(
        each.feature for step in path.steps for each, _ in with_surrogates(step.test)
    )
    fixed = {name: _exactly(tree.schema[name], row[name]) for name in names}
    free = everything(tree.schema)
    for name in reversed(names):
        fewer = {other: condition for other, condition in fixed.items() if other != name}
        fixed = fixed if find_leaf(differs, free | fewer) else fewer
    return {name: row[name] for name in fixed}


def nearest_flip(
    tree: Tree,
    row: Mapping[str, Any],
    of: Any = None,
    above: float | None = None,
    to: Any = None,
    fixed: Collection[str] = (),
    scale: Mapping[str, float | timedelta] | None = None,
) -> Row | None:
    """The nearest row with another decision (or with the decision `to`), or None if there is none.

    The distance adds up each change ÷ the feature's `scale` (by default 1, or a day), and 1 for a
    changed category or a filled gap. The `fixed` features stay, and no known value goes missing.

    >>> pc.nearest_flip(tree, {"有房子": "否", "有工作": "否"}, fixed=["有房子"])
    {'有房子': '否', '有工作': '是'}
    """
    row, schema, decisions = as_row(tree, row), tree.schema, _decisions(tree, of, above)
    if to is None:
        is_wanted = decisions != decisions[tree.flat.index(explain(tree, row).address)]
    elif above is not None and not isinstance(to, bool | np.bool_):
        raise ValueError(f"with above=, to= is True for above it or False for not; got {to!r}")
    else:
        is_class = schema.classes and above is None
        is_wanted = decisions == (schema.class_code(to, "to") if is_class else to)
    scales = dict.fromkeys(tree.flat.features) | dict(scale or {})
    units = {name: _unit(schema[name], given) for name, given in scales.items()}
    held = {schema[name].name for name in as_tuple(fixed)}
    values = {name: _known(schema[name], row[name]) for name in tree.flat.features}
    start = {
        name: _exactly(schema[name], row[name])
        if name in held
        else evolve(anything(schema[name]), missing=value is None)
        for name, value in values.items()
    }
    region = _nearest(Bounded(tree, is_wanted.tolist()), start, values, units)
    if region is None:
        return None
    moves = {name: _move(condition, values[name], units) for name, condition in region.items()}
    return dict(row) | {name: move[1] for name, move in moves.items() if move}


def _nearest(
    wanted: Bounded, start: Region, values: Row, units: Mapping[str, float]
) -> Region | None:
    """Best first: a region only narrows on the way down, so its distance only grows."""
    waiting: list[Any] = [(0.0, 0, 0, start, {})]
    arrival, steps = count(1), 0
    while waiting:
        *_, node, region, lengths = heapq.heappop(waiting)
        if not wanted.high[node]:
            continue
        if wanted.leaves[node] == 1:
            return region  # type: ignore[no-any-return]
        test = wanted.nodes[node].test
        require_few_steps(steps := steps + bool(test.surrogates))
        names = [each.feature for each, _ in with_surrogates(test)]
        for child, part in divide(region, test, {}):
            own = lengths | {
                name: (_move(part[name], values[name], units) or [0.0])[0] for name in names
            }
            heapq.heappush(
                waiting, (fsum(own.values()), next(arrival), wanted.first[node] + child, part, own)
            )
    return None


def _move(condition: Condition, value: Any, units: Mapping[str, float]) -> tuple[float, Any] | None:
    """How far the nearest value that meets the condition is, and it; None if this one does."""
    feature = condition.feature
    if value is None or isinstance(condition, Among):
        is_met = condition.missing if value is None else value in condition.levels  # type: ignore[union-attr]
        return None if is_met else (1.0, condition.example())
    is_date, least = feature.kind == "date", -inf
    if condition.above is not None:
        least = max(nextafter(condition.above, inf), condition.above + is_date)
    if (nearest := min(max(value, least), condition.at_most)) == value:
        return None
    distance = abs(nearest - value) / units[feature.name]
    if feature.is_duration:
        return distance, _duration_near(nearest, condition)
    return distance, moment_at(nearest) if is_date else nearest


def _duration_near(seconds: float, span: Span) -> timedelta | float:
    """To the microsecond, unless none of those is in the span."""
    if not abs(seconds) < timedelta.max.total_seconds() / 2:
        return seconds
    near = (timedelta(seconds=seconds) + timedelta(microseconds=step) for step in (0, 1, -1))
    return next((each for each in near if span.matches({span.feature.name: each})), seconds)


def _decisions(tree: Tree, of: Any, above: float | None) -> Array:
    if above is not None:
        if not isinstance(above, Real) or above != above:
            raise ValueError(f"above must be a number; got {above!r}")
        is_above: Array = np.greater(figures_of(tree, one_class(tree, of)), float(above))
        return is_above
    if of is not None:
        raise ValueError("of= names the class whose probability is compared with above=; give both")
    return tree.flat.outcomes


def _known(feature: Feature, value: Any) -> Any:
    """A level that the tree never saw is as good as missing."""
    value = read_value(feature, value)
    return None if feature.has_levels and value not in feature.codes else value


def _exactly(feature: Feature, value: Any) -> Condition:
    known = _known(feature, value)
    if feature.has_levels:
        return Among(feature, frozenset({known} - {None}), known is None)
    if known is None:
        return Span(feature, inf, inf, True)
    return Span(feature, None if known == -inf else nextafter(known, -inf), known, False)


def _unit(feature: Feature, scale: float | timedelta | None) -> float:
    """In the terms of its cuts: microseconds for a date, and seconds for a duration."""
    is_date = feature.kind == "date"
    if scale is None:
        scale = DAY if is_date or feature.is_duration else 1.0
    if isinstance(scale, timedelta):
        scale = scale / DAY if is_date else scale.total_seconds()
    if not (isinstance(scale, Real) and 0 < float(scale) < inf):
        raise ValueError(f"the scale of {feature.name!r} must be above 0; got {scale!r}")
    return float(scale) * (DAY / MICROSECOND if is_date else 1.0)
