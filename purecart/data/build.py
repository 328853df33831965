"""`dataset`: from a caller's table to a checked Dataset."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias, get_args

import numpy as np
from attrs import evolve

from purecart.arrays import Array
from purecart.data.by_row import LARGEST, READERS, observed_rows
from purecart.data.columns import Column, read_column
from purecart.data.dataset import Dataset
from purecart.data.tables import (
    common_length,
    named_columns,
    read_as,
    require_columns,
    require_one_order,
)
from purecart.stage import require_one_of
from purecart.tree.schema import Feature, Kind, Schema, Task, some
from purecart.tree.tree import Tree

Categorical: TypeAlias = Collection[str] | Mapping[str, Sequence[Any]]
Ordered: TypeAlias = Mapping[str, Sequence[Any]]
Like: TypeAlias = Tree | Dataset | Schema

MOST_ROWS = 100_000_000
MOST_CLASSES = 2_000
MOST_LEVELS = 1_000_000


def dataset(
    X: Any,
    y: Any = None,
    *,
    target: str | None = None,
    names: Sequence[str] | None = None,
    drop: Collection[str] = (),
    categorical: Categorical = (),
    ordered: Ordered | None = None,
    weights: Any = None,
    counts: Any = None,
    groups: Any = None,
    exposure: Any = None,
    event: Any = None,
    task: Task | None = None,
    like: Like | None = None,
    drop_missing_target: bool = False,
) -> Dataset:
    """A Dataset from a frame, a dict of columns, a 2-D array, or a list of rows or dicts.

    Give `y`, or the `target` column's name. `weights` (relative importance), `counts` (how many
    rows each stands for) and `groups` (rows that are held out together) are each an array or a
    column's name; so are the `exposure` of a target that counts events, and the `event` that is
    false where a target of times is censored. `categorical` names columns of codes, or maps names
    to their levels. `ordered` maps names to levels from lowest to highest, which are then split in
    order. `like` takes the features, their kinds and the task from a tree or data set.

    >>> pc.dataset({"size": [1.5, 2.5], "colour": ["red", None]}, ["no", "yes"])
    <Dataset of 2 rows, classification: 'size', 'colour' → 'y'>
    """
    model = schema_of(like)
    if isinstance(X, np.ndarray) and X.ndim:
        _limit("the table", len(X), MOST_ROWS, "rows")
    table = named_columns(X, names, model.names if model and y is not None else None)
    if y is None and target is None and model:
        target = model.target
    if (y is None) == (target is None) or isinstance(y, str):
        raise TypeError("give either y, or the name of the target column as target=")
    target = None if target is None else str(target)
    drop, categorical, ordered = as_names(drop), as_names(categorical), as_ordered(ordered)
    companions = _companions({"exposure": exposure, "event": event}, model, table)
    if companions and task == "classification":
        raise ValueError(f"{min(companions)}= is for a target of numbers, not of classes")
    task = "regression" if companions else task
    by_row = {"weights": weights, "counts": counts, "groups": groups, **companions}
    set_aside = [name for name in (target, *by_row.values()) if isinstance(name, str)]
    require_columns(table, [*set_aside, *drop, *categorical, *ordered])
    y = y if target is None else table[target]
    by_row = {k: table[v] if isinstance(v, str) else v for k, v in by_row.items() if v is not None}
    parts = {f"column {name!r}": raw for name, raw in table.items()}
    require_one_order(
        ({"the table": X} if hasattr(X, "iloc") else parts) | {"the target": y} | by_row
    )
    kept = [name for name in table if name not in set_aside and name not in drop]

    if target is None and isinstance(own_name := getattr(y, "name", None), str) and own_name:
        target = own_name
    columns = _features({name: table[name] for name in kept}, model, categorical, ordered)
    outcome = _read_target(target or (model.target if model else "y"), y, task, model, categorical)
    if any(column.feature.name == target and _is_same(column, outcome) for column in columns):
        raise ValueError(f"the target {target!r} is also among the features; give target= for y")
    by_row = {name: READERS[name](raw) for name, raw in by_row.items()}
    lengths = {column.feature.name: column.values for column in columns}
    lengths |= {"the target": outcome.values} | by_row
    _limit("the table", common_length(lengths), MOST_ROWS, "rows")

    rows = _labelled_rows(outcome, drop_missing_target)
    schema = Schema([c.feature for c in columns], outcome.feature.levels, outcome.feature.name)
    named: dict[str, Any] = {k: v if isinstance(v, str) else k for k, v in companions.items()}
    complete = [column.feature.name for column in columns if not np.isnan(column.values.min())]
    schema = evolve(schema, **named, complete=complete, notation=(model or schema).notation)
    if companions:
        is_observed = observed_rows(outcome.values, by_row.get("exposure"), by_row.get("event"))
        if not is_observed[rows].all():
            by_row["weights"] = by_row.get("weights", 1.0) * is_observed
    by_row = {name: values[rows] for name, values in by_row.items()}
    data = Dataset.unchecked(
        schema=schema,
        matrix=np.array([column.values[rows] for column in columns], float),
        targets=outcome.values[rows].astype(np.intp if schema.classes else float),
        given_weights=by_row.get("weights"),
        given_counts=by_row.get("counts"),
        groups=by_row.get("groups"),
        exposure=by_row.get("exposure"),
        event=by_row.get("event"),
    )
    if by_row and not data.sample_size:
        sizes = sorted(by_row.keys() - {"groups", "event"})
        raise ValueError(f"the {' or '.join(sizes)} are all zero")
    return data


def schema_of(like: Like | None) -> Schema | None:
    return like if like is None or isinstance(like, Schema) else like.schema


def as_names(names: Any) -> Any:
    """One name means that column, not its letters."""
    if isinstance(names, str):
        return [names]
    return names if isinstance(names, Mapping) else list(map(str, names))


def as_ordered(ordered: Ordered | None) -> Ordered:
    if not isinstance(ordered, Mapping | None):
        raise TypeError(f"ordered= maps names to their levels, lowest first; got {ordered!r}")
    return ordered or {}


def _companions(
    given: dict[str, Any], model: Schema | None, table: Collection[str]
) -> dict[str, Any]:
    """The exposure or event as given, or else the column that the model had for it."""
    found = {name: value for name, value in given.items() if value is not None}
    if len(found) > 1:
        raise ValueError("give exposure= for counts or event= for times, but not both")
    learnt = {name: getattr(model, name, None) for name in given}
    return found or {name: column for name, column in learnt.items() if column in table}


def _features(
    table: Mapping[str, Any], model: Schema | None, categorical: Categorical, ordered: Ordered
) -> list[Column]:
    if model:
        columns = [read_as(f, table[f.name], spell=True) for f in model.features if f.name in table]
    else:
        columns = [
            _declared(name, raw, ordered[name], "ordered")
            if name in ordered
            else _read(name, raw, categorical)
            for name, raw in table.items()
        ]
    if not columns:
        wanted = f" of {some(model.names)}" if model else ""
        raise ValueError(f"the table has no features{wanted}")
    for column in columns:
        _limit(f"column {column.feature.name!r}", len(column.feature.levels), MOST_LEVELS, "levels")
    return columns


def _is_same(column: Column, target: Column) -> bool:
    as_target = read_column("", column, as_category=target.feature.has_levels)
    is_alike = as_target.feature.levels == target.feature.levels
    return is_alike and np.array_equal(as_target.values, target.values, equal_nan=True)


def _read(name: str, raw: Any, categorical: Categorical) -> Column:
    if isinstance(categorical, Mapping) and name in categorical:
        return _declared(name, raw, categorical[name], "category")
    return read_column(name, raw, as_category=name in categorical)


def _declared(name: str, raw: Any, listed: Sequence[Any], kind: Kind) -> Column:
    declared = read_column(name, list(listed), as_category=True)
    levels = [declared.feature.levels[int(code)] for code in declared.values]
    column = read_as(Feature(name, kind, tuple(dict.fromkeys(levels))), raw, spell=True)
    if strays := [level for level in column.feature.levels if level not in declared.feature.codes]:
        option = "categorical" if kind == "category" else "ordered"
        raise ValueError(f"column {name!r} holds {some(strays)}, which {option}= does not list")
    return column


def _read_target(
    name: str, raw: Any, task: Task | None, model: Schema | None, categorical: Categorical
) -> Column:
    if task is not None:
        require_one_of("task", task, *get_args(Task))
    if model and task in (None, model.task):
        column = read_as(evolve(model.outcome, name=name), raw, spell=True)
        task = model.task
    else:
        needs_levels = task == "classification" and name not in categorical
        column = _read(name, raw, [name] if needs_levels else categorical)
    if not len(column.values):
        raise ValueError("the table has no rows")
    if column.feature.has_levels and task == "regression":
        raise ValueError(
            f"regression needs numbers, but {name!r} holds {some(column.feature.levels, 3)}"
        )
    if column.feature.kind == "date":
        raise ValueError(f"the target {name!r} holds dates; convert them to numbers or text")
    if not column.feature.has_levels:
        if (task or _infer_task(column)) == "classification":
            column = read_column(name, raw, as_category=True)
        elif (too_large := np.abs(column.values) > LARGEST).any():
            raise ValueError(
                f"the target {name!r} holds {column.values[too_large][0]}; the limit is ±{LARGEST}"
            )
    _limit(f"the target {name!r}", len(column.feature.levels), MOST_CLASSES, "classes")
    return column


def _infer_task(target: Column) -> Task:
    values = target.values[~np.isnan(target.values)]
    if not target.whole and (len(values) <= 50 or (values != np.rint(values)).any()):
        return "regression"
    values.sort()
    distinct = 1 + np.count_nonzero(values[1:] != values[:-1])
    if target.whole and 10 < distinct <= 50:
        raise ValueError(
            f"the target {target.feature.name!r} has {distinct} distinct integers, which could be "
            "classes or amounts; say which with task='classification' or task='regression'"
        )
    return "classification" if distinct <= 10 and np.isfinite(values).all() else "regression"


def _labelled_rows(target: Column, drop_missing: bool) -> Array | slice:
    missing = np.isnan(target.values)
    if not missing.any():
        return slice(None)
    if missing.all() or not drop_missing:
        raise ValueError(
            f"the target {target.feature.name!r} is missing "
            f"in {missing.sum()} of {len(missing)} rows"
            + ("" if missing.all() else "; leave them out with drop_missing_target=True")
        )
    return ~missing


def _limit(subject: str, count: int, most: int, unit: str) -> None:
    if count > most:
        raise ValueError(f"{subject} has {count:,} {unit}, and the limit is {most:,}")
