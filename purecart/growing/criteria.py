"""From the `criterion=` that a caller gives to a family, and to a function for the engine."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset, require_rows
from purecart.families import Family, family_of
from purecart.families.impurity import entropy, gini
from purecart.tree.objective import Objective

Criterion: TypeAlias = Literal["gini", "entropy", "squared_error"] | Callable[[Any], Any] | None


def family_under(data: Dataset, criterion: Criterion, *, fractional: bool = False) -> Family:
    require_rows(data)
    known = family_of(data.schema).criteria
    is_own = callable(criterion) and criterion not in (gini, entropy)
    name: Any = "custom" if is_own else getattr(criterion, "__name__", criterion or known[0])
    if name not in known and not is_own:
        raise ValueError(
            f"criterion for {data.schema.task} must be a function or in {list(known)}, not {name!r}"
        )
    return family_of(
        data.schema, Objective(name, fractional=fractional, mean_weight=data.mean_weight)
    )


def impurities(criterion: Any, family: Family, weight: Array, columns: Array) -> Array:
    """What a user's criterion says of many statistics at once."""
    try:
        found = np.empty(len(weight))
        found[:] = criterion(family.batch(weight, columns))
    except (TypeError, ValueError) as error:
        raise TypeError(
            "a criterion takes statistics whose fields are arrays (counts has the classes on its "
            f"first axis) and returns an array of impurities, so write it with numpy: {error}"
        ) from error
    if not np.isfinite(found).all():
        raise ValueError("the criterion gave NaN or infinity; does it allow for a count of zero?")
    return found


def require_classes(data: Dataset, method: str) -> None:
    require_rows(data)
    if not data.schema.classes:
        raise ValueError(
            f"{method} needs classes, but {data.schema.target!r} is a regression target; "
            "use cart, or read the data with task='classification'"
        )
