"""Questions decided over every possible row, missing values and unseen levels included."""

from collections.abc import Mapping
from math import inf, nextafter
from typing import Any

from attrs import evolve

from purecart.analysis.regions import (
    Among,
    Condition,
    Region,
    Span,
    anything,
    everything,
    example_of,
)
from purecart.analysis.search import Bounded, Row, find_leaf, find_region
from purecart.data.tables import holds, require_order
from purecart.prediction.forecasts import figures_of, one_class, tolerance_for
from purecart.prediction.single import read_value
from purecart.stage import staged
from purecart.tree.schema import Feature, Schema, some
from purecart.tree.tests import with_surrogates
from purecart.tree.tree import Tree


def disagreement(a: Tree, b: Tree, /, *, of: Any = None, within: float = 0.0) -> Row | None:
    """A row on which the two trees predict differently, or None if there is none.

    With `of` or `within`, that class's probability, or the number, differs there by more.

    >>> pc.disagreement(tree, pc.id3(loan)) is None
    True
    >>> pc.disagreement(tree, pc.truncate(tree, depth=1))["有工作"]
    '是'
    """
    if a.schema.task != b.schema.task:
        raise ValueError("one tree is for classification and the other for regression")
    features = {feature.name: feature for feature in a.schema.features}
    for feature in b.schema.features:
        features[feature.name] = _either(features.get(feature.name, feature), feature)
    # Subtrees that must agree, by being alike or by having one value, get the same number.
    numbers: dict[Any, int] = {}
    (our_scores, their_scores), slack = _compared([a, b], of, within)
    ours, theirs = _behaviours(a, our_scores, numbers), _behaviours(b, their_scores, numbers)
    left = Bounded(a, our_scores if slack else ours)
    right = Bounded(b, their_scores if slack else theirs)

    def must_agree(i: int, j: int, _: Region) -> bool:
        return ours[i] == theirs[j] or (slack > 0 and _widest_gap(left, i, right, j) <= slack)

    region = {name: anything(feature) for name, feature in features.items()}
    found = find_region(left, right, region, must_agree)
    return found and example_of(found)


@staged
def counterexample(tree: Tree, /, *, where: Mapping[str, Any], predicts: Any) -> Row | None:
    """A row that meets `where` but does not get `predicts`, or None if there is none.

    Each requirement is a value, a list or set of levels, or an inclusive `(low, high)` range with
    None for no bound. In `where`, None means missing; `predicts` may also be a predicate.

    >>> pc.counterexample(tree, where={"有房子": "是"}, predicts="同意") is None
    True
    """
    schema, outcome = tree.schema, tree.schema.outcome
    allowed = None if callable(predicts) else _condition(outcome, predicts)
    is_allowed = {
        value: allowed.matches({outcome.name: value}) if allowed else predicts(value)
        for value in {node.value for node in tree.flat.nodes}
    }
    breaks = Bounded(tree, [not is_allowed[node.value] for node in tree.flat.nodes])
    found = find_leaf(breaks, _region(schema, where))
    return found and example_of(found)


@staged
def monotonic_violation(
    tree: Tree,
    /,
    *,
    feature: str,
    of: Any = None,
    increasing: bool = True,
    where: Mapping[str, Any] | None = None,
) -> tuple[Row, Row] | None:
    """Two rows, alike but for a higher `feature` in the second, whose prediction falls; or None.

    `of` names a class, to follow its probability; of two classes, it is by default the second. More
    classes rank in the schema's order. `increasing=False` looks for a rise instead.

    >>> steps = pc.cart(pc.dataset({"x": [1, 2, 3]}, [1.0, 3.0, 2.0]))
    >>> pc.monotonic_violation(steps, feature="x")
    ({'x': 2.5}, {'x': 3.0})
    """
    schema = tree.schema
    require_order(schema[feature])
    if of is None and len(schema.classes) == 2:
        of = schema.classes[1]
    scores = tree.flat.outcomes if of is None else figures_of(tree, of)
    slack = tolerance_for(of, 0.0)
    ranked = (scores if increasing else -scores).tolist()
    raised = (feature, "raised")
    lower, higher = Bounded(tree, ranked), Bounded(tree, ranked, {feature: raised})
    region = _region(schema, where or {})
    region[feature] = region[raised] = evolve(region[feature], missing=False)

    def is_hopeless(i: int, j: int, region: Region) -> bool:
        can_fall = lower.high[i] > higher.low[j] + slack
        return not (can_fall and _can_rise(region[feature], region[raised]))

    found = find_region(lower, higher, region, is_hopeless)
    if found is None:
        return None
    high = found.pop(raised).example(highest=True)
    return example_of(found), example_of(found) | {feature: high}


@staged
def dependence(tree: Tree, /, *, feature: str, of: Any = None) -> tuple[Row, Row] | None:
    """Two rows, alike but for this feature, that are predicted differently; or else None.

    With `of`, they differ in that class's probability.

    >>> pc.dependence(tree, feature="年龄") is None
    True
    """
    flat, other = tree.flat, (feature, "other")
    (scores,), slack = _compared([tree], of, 0.0)
    ranks = scores if slack else flat.outcomes.tolist()
    one, twin = Bounded(tree, ranks), Bounded(tree, ranks, {feature: other})
    behaviours = _behaviours(tree, scores, {})

    def reads_it(branch: int, below: list[bool]) -> bool:
        tests = with_surrogates(flat.nodes[branch].test)
        return any(below) or any(test.feature == feature for test, _ in tests)

    reads = flat.fold([False] * len(flat), reads_it)

    def must_agree(i: int, j: int, _: Region) -> bool:
        is_blind = behaviours[i] == behaviours[j] and not (reads[i] or reads[j])
        return is_blind or _widest_gap(one, i, twin, j) <= slack

    region = everything(tree.schema) | {other: anything(tree.schema[feature])}
    if (found := find_region(one, twin, region, must_agree)) is None:
        return None
    value = found.pop(other).example()
    return example_of(found), example_of(found) | {feature: value}


def _compared(trees: list[Tree], of: Any, within: float) -> tuple[list[list[Any]], float]:
    """Each tree's nodes' values or, with room for them to differ, their figures; and that room."""
    if not (slack := tolerance_for(of, within)):
        return [[node.value for node in tree.flat.nodes] for tree in trees], slack
    if one_class(trees[0], of) is None and trees[0].schema.classes:
        of = trees[0].schema.classes[0]
    return [figures_of(tree, of).tolist() for tree in trees], slack


def _widest_gap(a: Bounded, i: int, b: Bounded, j: int) -> Any:
    """Between a leaf below one node and a leaf below the other."""
    return max(a.high[i] - b.low[j], b.high[j] - a.low[i])


def _can_rise(low: Any, high: Any) -> bool:
    if not (low.has_values and high.has_values):
        return False
    if isinstance(low, Span):
        return low.above is None or bool(low.above < high.at_most)
    return bool(low.feature.codes[low.example()] < low.feature.codes[high.example(highest=True)])


def _behaviours(tree: Tree, scores: list[Any], numbers: dict[Any, int]) -> list[int]:
    def number(key: Any) -> int:
        return numbers.setdefault(key, len(numbers))

    def of_branch(branch: int, below: list[int]) -> int:
        is_moot = min(below) == max(below)
        return below[0] if is_moot else number((tree.flat.nodes[branch].test, *below))

    return tree.flat.fold(map(number, scores), of_branch)


def _either(a: Feature, b: Feature) -> Feature:
    if (holds(a), a.has_levels) != (holds(b), b.has_levels):
        raise ValueError(
            f"the trees read {a.name!r} differently: "
            f"as {holds(a)} ({a.kind}) and as {holds(b)} ({b.kind})"
        )
    return evolve(a, levels=tuple(dict.fromkeys(a.levels + b.levels)))


def _region(schema: Schema, where: Mapping[str, Any]) -> Region:
    return everything(schema) | {
        name: _condition(schema[name], wanted) for name, wanted in where.items()
    }


def _condition(feature: Feature, wanted: Any) -> Condition:
    is_several = isinstance(wanted, tuple | list | set | frozenset)
    if feature.has_levels:
        levels = {read_value(feature, level) for level in (wanted if is_several else [wanted])}
        if strays := levels - {None, *feature.levels}:
            raise ValueError(
                f"{feature.name!r} has no level {strays.pop()!r}, only {some(feature.levels)}"
            )
        if not levels:
            raise ValueError(f"no level of {feature.name!r} was given")
        return Among(feature, frozenset(levels - {None}), None in levels)
    if is_several and (len(wanted) != 2 or not isinstance(wanted, tuple | list)):
        raise ValueError(f"{feature.name!r} takes a value or a (low, high) range; got {wanted!r}")
    low, high = (read_value(feature, bound) for bound in (wanted if is_several else [wanted] * 2))
    if low is None and not is_several:
        return Span(feature, inf, inf, True)
    if None not in (low, high) and low > high:
        raise ValueError(f"the range {wanted!r} for {feature.name!r} is empty")
    above = None if low in (None, -inf) else nextafter(low, -inf)
    whole: Any = anything(feature)
    return Span(feature, above, whole.at_most if high is None else high, False)
