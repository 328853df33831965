"""From the `criterion=` that a caller gives to a family, and to a function for the engine."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset, require_rows
from purecart.families import Family, criteria_for, family_of
from purecart.families.impurity import entropy, gini
from purecart.tree.objective import Objective

CriterionName: TypeAlias = Literal["gini", "entropy", "squared_error", "absolute_error", "poisson"]
Criterion: TypeAlias = CriterionName | Callable[[Any], Any] | None


def family_under(data: Dataset, criterion: Criterion, *, fractional: bool = False) -> Family:
    require_rows(data)
    schema, known = data.schema, criteria_for(data.schema)
    is_own = callable(criterion) and criterion not in (gini, entropy)
    name: Any = "custom" if is_own else getattr(criterion, "__name__", criterion or known[0])
    if name not in known and (schema.exposure or schema.event):
        raise ValueError(f"with exposure= or event=, the criterion must be 'poisson', not {name!r}")
    if name not in known and not is_own:
        is_for_numbers = schema.classes and name in get_args(CriterionName)
        raise ValueError(
            f"criterion for {schema.task} must be a function or in {known}, not {name!r}"
            + f"; if {schema.target!r} holds amounts, read it with task='regression'"
            * bool(is_for_numbers)
        )
    family = family_of(schema, Objective(name, fractional=fractional, mean_weight=data.mean_weight))
    return family.fitted_to(data.observed(schema), (data.whole or data).observed(schema))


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
