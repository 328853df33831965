"""Sets of rows, as one condition for each feature, and how a test divides them."""

from collections.abc import Iterator, Mapping
from math import inf, nextafter
from typing import Any, TypeAlias

from attrs import evolve, field, frozen

from purecart.prediction.single import read_value
from purecart.tree.schema import LAST_MOMENT, Feature, Schema, Value, moment_at
from purecart.tree.tests import Test, with_surrogates
from purecart.tree.tree import Printable


@frozen(repr=False)
class Span(Printable):
    """Numbers or dates over `above` (None for no bound) and up to `at_most`; or `missing`."""

    feature: Feature
    above: float | None
    at_most: float
    missing: bool

    @property
    def has_values(self) -> bool:
        return self.above is None or self.above < self.at_most

    @property
    def bound(self) -> tuple[str, float]:
        """The sign and the number of a span that is one side of a threshold."""
        return ("<=", self.at_most) if self.above is None else (">", self.above)

    def matches(self, row: Mapping[str, Any]) -> bool:
        value = read_value(self.feature, row[self.feature.name])
        if value is None:
            return self.missing
        return bool((self.above is None or self.above < value) and value <= self.at_most)

    def parts(self, test: Any, missing: int | None) -> list["Condition"]:
        """What goes to each child, with missing values sent to one of them or to none."""
        above, cut = self.above, test.cut
        floor = cut if above is None else max(above, cut)
        return [
            Span(self.feature, above, min(self.at_most, cut), self.missing and missing == 0),
            Span(self.feature, floor, self.at_most, self.missing and missing == 1),
        ]

    def unanswered(self, test: Any) -> "Span":
        return Span(self.feature, inf, inf, self.missing)

    def example(self, *, highest: bool = False) -> Any:
        if not self.has_values:
            return None
        value = self.at_most
        if value >= (LAST_MOMENT if self.feature.kind == "date" else inf):
            tidy = 0.0 if self.above in (None, -inf) else self.above // 1 + 1
            value = min(
                value, tidy if self.above is None or tidy > self.above else nextafter(tidy, inf)
            )
        return moment_at(value) if self.feature.kind == "date" else value


@frozen(repr=False)
class Among(Printable):
    """One of `levels`; or, if `missing`, a missing value or a level that the schema lacks."""

    feature: Feature = field(hash=False)
    levels: frozenset[Value]
    missing: bool

    @property
    def has_values(self) -> bool:
        return bool(self.levels)

    @property
    def in_order(self) -> list[Value]:
        return sorted(self.levels, key=self.feature.codes.__getitem__)

    def matches(self, row: Mapping[str, Any]) -> bool:
        value = read_value(self.feature, row[self.feature.name])
        return value in self.levels if value in self.feature.codes else self.missing

    def parts(self, test: Any, missing: int | None) -> list["Condition"]:
        parts: list[Any] = [
            Among(self.feature, self.levels.intersection(g), False) for g in test.groups
        ]
        if missing is not None:
            others = self.unanswered(test)
            parts[missing] = evolve(others, levels=others.levels | parts[missing].levels)
        return parts

    def unanswered(self, test: Any) -> "Among":
        return Among(self.feature, self.levels.difference(*test.groups), self.missing)

    def example(self, *, highest: bool = False) -> Any:
        return (max if highest else min)(
            self.levels, key=self.feature.codes.__getitem__, default=None
        )


Condition: TypeAlias = Span | Among
Region: TypeAlias = dict[Any, Condition]


def anything(feature: Feature) -> Condition:
    if feature.has_levels:
        return Among(feature, frozenset(feature.levels), True)
    return Span(feature, None, float(LAST_MOMENT) if feature.kind == "date" else inf, True)


def everything(schema: Schema) -> Region:
    return {feature.name: anything(feature) for feature in schema.features}


def example_of(region: Region) -> dict[str, Any]:
    return {name: condition.example() for name, condition in region.items()}


def divide(region: Region, test: Test, keys: Mapping[str, Any]) -> Iterator[tuple[int, Region]]:
    """The region's non-empty parts, each with its child; `keys` may rename features."""
    chain = with_surrogates(test)
    for rank, (decider, reverse) in enumerate(chain, 1):
        key, is_last = keys.get(decider.feature, decider.feature), rank == len(chain)
        whole = region[key]
        for child, part in enumerate(
            whole.parts(decider, test.missing ^ reverse if is_last else None)
        ):
            if part.has_values or part.missing:
                yield child ^ reverse, {**region, key: part}
        if is_last or not ((rest := whole.unanswered(decider)).has_values or rest.missing):
            return
        region = {**region, key: rest}
