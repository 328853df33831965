"""What a table's columns are: their names, kinds and levels, and the classes."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal, TypeAlias

import numpy as np
from attrs import field, frozen

from purecart.arrays import Array
from purecart.tree.notation import Notation
from purecart.tree.spelling import gist

Kind: TypeAlias = Literal["number", "date", "category", "ordered"]
Task: TypeAlias = Literal["classification", "regression"]
Value: TypeAlias = str | int | float | bool

EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)


def as_floats(numbers: Iterable[float] | None) -> tuple[float, ...] | None:
    return None if numbers is None else tuple(map(float, numbers))


def as_tuple(items: Iterable[Any]) -> tuple[Any, ...]:
    """One string is one item, not its letters."""
    return (items,) if isinstance(items, str) else tuple(items)


@frozen
class Feature:
    """One column: a `"number"`, a `"date"`, or a `"category"` or `"ordered"` one with levels."""

    name: str
    kind: Kind = "number"
    levels: tuple[Value, ...] = field(default=(), converter=as_tuple)
    is_duration: bool = field(default=False, kw_only=True, eq=False, repr=False)
    """Whether its numbers are the seconds of durations."""

    @property
    def has_levels(self) -> bool:
        return self.kind in ("category", "ordered")

    @cached_property
    def codes(self) -> Mapping[Value, int]:
        """Each level's position."""
        return MappingProxyType({level: code for code, level in enumerate(self.levels)})

    def require_own_spelling(self, level: Value) -> None:
        """A level that is really new may pass, but not one of ours spelt in another way."""
        if isinstance(level, str) and level not in self.codes and gist(level) in self._by_gist:
            raise ValueError(
                f"{self.name!r} holds {level!r}, but the tree learnt that as "
                f"{self._by_gist[gist(level)]!r}; spell it the same way"
            )

    @cached_property
    def _by_gist(self) -> dict[str, str]:
        return {gist(level): level for level in self.levels if isinstance(level, str)}


@frozen
class Schema:
    """The features, looked up by name, and the classes (none for regression).

    >>> loan.schema["有工作"]
    Feature(name='有工作', kind='category', levels=('否', '是'))
    """

    features: tuple[Feature, ...] = field(converter=as_tuple)
    classes: tuple[Value, ...] = field(default=(), converter=as_tuple)
    target: str = field(default="y", eq=False)
    exposure: str | None = field(default=None, kw_only=True, eq=False, repr=False)
    event: str | None = field(default=None, kw_only=True, eq=False, repr=False)
    """The names of the columns that go with a count, and with a time, if the target has one."""
    complete: tuple[str, ...] = field(
        default=(), converter=as_tuple, kw_only=True, eq=False, repr=False
    )
    """The features that are known to have had no gaps."""
    notation: Notation = field(default=Notation(), kw_only=True, eq=False, repr=False)
    """How the file was written, if these came from one."""

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def outcome(self) -> Feature:
        """The target, described as a feature is."""
        return Feature(self.target, "category" if self.classes else "number", self.classes)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @cached_property
    def positions(self) -> Mapping[str, int]:
        return MappingProxyType({name: position for position, name in enumerate(self.names)})

    def class_code(self, of: Any, option: str = "of") -> int:
        if of not in self.classes:
            classes = some(self.classes) or "of which regression has none"
            raise ValueError(f"{option}= must be one of the classes ({classes}); got {of!r}")
        return self.classes.index(of)

    def __getitem__(self, name: str) -> Feature:
        if name not in self.positions:
            raise ValueError(f"there is no feature {name!r}; the features are {some(self.names)}")
        return self.features[self.positions[name]]


def label_array(classes: tuple[Value, ...]) -> Array:
    """Classes as an array that gives each back unchanged."""
    labels = np.array(classes, dtype=object if isinstance(classes[0], str) else None)
    return labels if labels.tolist() == list(classes) else np.array(classes, dtype=object)


def some(values: Sequence[object], most: int = 12) -> str:
    """The first few values, for a message."""
    return ", ".join(map(repr, values[:most])) + (", …" if len(values) > most else "")


def as_moment(day: date) -> datetime:
    return day if isinstance(day, datetime) else datetime(day.year, day.month, day.day)


def microseconds(moment: date) -> int:
    """A date or time as microseconds since 1970; one with a zone counts in UTC."""
    moment = as_moment(moment)
    whole = datetime.__sub__(moment, EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH)
    # Rounding a pandas Timestamp up keeps `<=` exact against a whole-microsecond threshold.
    return whole // MICROSECOND + bool(getattr(moment, "nanosecond", 0))


FIRST_MOMENT, LAST_MOMENT = microseconds(datetime.min), microseconds(datetime.max)


def moment_at(count: float) -> datetime:
    """The inverse of `microseconds`, held to the years that Python has."""
    return EPOCH + MICROSECOND * int(min(max(count, FIRST_MOMENT), LAST_MOMENT) // 1)
