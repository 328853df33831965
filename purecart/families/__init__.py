"""One frozen value for each kind of target, which knows all that is particular to that kind."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from purecart.families.class_stats import ClassStats
from purecart.families.classification import Classification
from purecart.families.family import Family
from purecart.families.medians import Medians, MedianStats
from purecart.families.rates import Rates, RateStats
from purecart.families.regression import MeanStats, Regression
from purecart.families.survival import Survival
from purecart.tree.objective import Objective
from purecart.tree.schema import Schema

__all__ = [
    "ClassStats",
    "Family",
    "MeanStats",
    "MedianStats",
    "RateStats",
    "Stats",
    "criteria_for",
    "family_of",
    "pool",
]

Stats: TypeAlias = ClassStats | MeanStats | MedianStats | RateStats


def _kinds_for(schema: Schema) -> Sequence[type[Family]]:
    """The families that can take its target, the usual one first."""
    if schema.classes:
        return [Classification]
    if schema.event:
        return [Survival]
    return [Rates] if schema.exposure else [Regression, Rates, Medians]


def criteria_for(schema: Schema) -> list[str]:
    return [name for kind in _kinds_for(schema) for name in kind.criteria]


def family_of(schema: Schema, objective: Objective | None = None) -> Family:
    """The family of the schema's target, under this objective or its usual one."""
    kinds = _kinds_for(schema)
    objective = objective or Objective(kinds[0].criteria[0])
    kind = next((kind for kind in kinds if objective.criterion in kind.criteria), kinds[0])
    return kind(schema.classes, objective)


def pool(parts: Sequence[Stats]) -> Stats:
    """The statistics of all the parts' rows together.

    >>> pc.pool([pc.MeanStats(1.0, 0.0, 0.0), pc.MeanStats(1.0, 2.0, 0.0)])
    MeanStats(weight=2.0, mean=1.0, sse=2.0)
    """
    kind: Any = type(parts[0])
    for other in set(map(type, parts)) - {kind}:
        raise TypeError(f"{kind.__name__} and {other.__name__} cannot be pooled")
    pooled: Stats = kind.pooled(parts)
    return pooled
