"""The questions that a branch can ask of a row.

Tests are equal when they send rows the same way. What growing measured takes no part in that:
a surrogate's agreement, and `known_gain`, which is the share of its node's impurity that a test
removed among the rows that it could answer, where surrogates had to place the others.
"""

from datetime import date, datetime
from typing import TypeAlias

from attrs import field, frozen

from purecart.tree.schema import Schema, Value, as_moment, as_tuple, microseconds


def _as_cut(cut: float | date) -> float | datetime:
    return as_moment(cut) if isinstance(cut, date) else float(cut)


@frozen
class Threshold:
    """`feature <= threshold` goes to child 0, and a missing value to child `missing`."""

    feature: str
    threshold: float | datetime = field(converter=_as_cut)
    missing: int = 0
    surrogates: tuple["Surrogate", ...] = field(
        default=(), converter=as_tuple, kw_only=True, repr=False
    )
    known_gain: float | None = field(default=None, kw_only=True, repr=False, eq=False)

    @property
    def cut(self) -> float:
        """The threshold as a number: microseconds since 1970 for a date."""
        threshold = self.threshold
        return float(microseconds(threshold) if isinstance(threshold, datetime) else threshold)


@frozen
class Subset:
    """Levels in `left` go to child 0, those in `right` to 1, and anything else to `missing`."""

    feature: str
    left: tuple[Value, ...] = field(converter=as_tuple)
    right: tuple[Value, ...] = field(converter=as_tuple)
    missing: int = 0
    surrogates: tuple["Surrogate", ...] = field(
        default=(), converter=as_tuple, kw_only=True, repr=False
    )
    known_gain: float | None = field(default=None, kw_only=True, repr=False, eq=False)

    @property
    def groups(self) -> tuple[tuple[Value, ...], ...]:
        """The levels that lead to each child."""
        return self.left, self.right


@frozen
class Multiway:
    """Each of `levels` has its own child, and anything else goes to child `missing`."""

    feature: str
    levels: tuple[Value, ...] = field(converter=as_tuple)
    missing: int = 0

    @property
    def groups(self) -> tuple[tuple[Value, ...], ...]:
        """The levels that lead to each child."""
        return tuple(zip(self.levels))

    @property
    def surrogates(self) -> tuple["Surrogate", ...]:
        return ()


@frozen
class Surrogate:
    """A test that stands in when a branch's own has no answer; `reverse` swaps its children.

    `agreement` is the share of weight that it sends the same way as the branch's test, and
    `adjusted` is how much of the way that is from going with the majority to perfect.
    """

    test: Threshold | Subset
    reverse: bool = False
    agreement: float = field(default=1.0, eq=False)
    adjusted: float = field(default=1.0, eq=False)


Test: TypeAlias = Threshold | Subset | Multiway


def arity(test: Test) -> int:
    return len(test.levels) if isinstance(test, Multiway) else 2


def with_surrogates(test: Test) -> list[tuple[Test, bool]]:
    """The test and then its surrogates, each with whether its children are swapped."""
    return [(test, False), *((each.test, each.reverse) for each in test.surrogates)]


def check_test(test: Test, schema: Schema) -> None:
    """Refuse a test that makes no sense for the schema."""
    for each, _ in with_surrogates(test):
        feature = schema[each.feature]
        if isinstance(each, Threshold):
            kind = "date" if isinstance(each.threshold, datetime) else "number"
            fits = feature.kind == kind and each.threshold == each.threshold
        else:
            levels = [level for group in each.groups for level in group]
            fits = feature.has_levels and len(feature.codes.keys() & levels) == len(levels)
        if not fits:
            needs = "its own levels, each listed once" if feature.has_levels else "a threshold"
            raise ValueError(f"{each} does not fit: a {feature.kind} feature needs {needs}")
        if arity(each) < 2 or each.missing not in range(arity(each)):
            raise ValueError(f"{each} needs two children or more, with `missing` one of them")
        if each is not test and (isinstance(each, Multiway) or each.surrogates):
            raise ValueError("a surrogate must be a plain two-way test")
