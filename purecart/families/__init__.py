"""One frozen value for each kind of target, which knows all that is particular to that kind."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from purecart.families.class_stats import ClassStats
from purecart.families.classification import Classification
from purecart.families.family import Family
from purecart.families.regression import MeanStats, Regression
from purecart.tree.objective import Objective
from purecart.tree.schema import Schema

__all__ = ["ClassStats", "Family", "MeanStats", "Stats", "family_of", "pool"]

Stats: TypeAlias = ClassStats | MeanStats


def family_of(schema: Schema, objective: Objective | None = None) -> Family:
    """The family of the schema's target, under this objective or its usual one."""
    kind = Classification if schema.classes else Regression
    return kind(schema.classes, objective or Objective(kind.criteria[0]))


def pool(parts: Sequence[Stats]) -> Stats:
    """The statistics of all the parts' rows together.

    >>> pc.pool([pc.MeanStats(1.0, 0.0, 0.0), pc.MeanStats(1.0, 2.0, 0.0)])
    MeanStats(weight=2.0, mean=1.0, sse=2.0)
    """
    kind: Any = type(parts[0])
    pooled: Stats = kind.pooled(parts)
    return pooled
