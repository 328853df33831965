"""Values from JSON, checked to be what they should be."""

from math import inf, isfinite
from typing import Any


def typed(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise ValueError(f"{value!r:.40} should be {' or '.join(each.__name__ for each in types)}")
    return value


def number(value: Any, least: float = -inf) -> float:
    if not (isfinite(typed(value, float, int)) and value >= least):
        raise ValueError(f"{value} is out of range")
    return float(value)


def amounts(values: Any, n_classes: int) -> tuple[float, ...]:
    if len(typed(values, list)) != n_classes:
        raise ValueError(f"{values!r:.40} should have a number for each of the {n_classes} classes")
    return tuple([number(value, 0) if value != 0 else 0.0 for value in values])
