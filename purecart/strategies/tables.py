"""Schemas, rows and data sets, drawn from few values so that ties are common."""

from collections.abc import Collection
from datetime import datetime
from math import inf, nextafter
from typing import Any

import numpy as np
from hypothesis import strategies as st

from purecart.data.build import dataset
from purecart.data.dataset import Dataset
from purecart.data.tables import holds
from purecart.tree.nodes import Branch
from purecart.tree.schema import Feature, Kind, Schema, Task, moment_at
from purecart.tree.tests import Threshold, with_surrogates
from purecart.tree.tree import Tree

KINDS: tuple[Kind, ...] = ("number", "category", "ordered", "date")
NUMBERS = st.sampled_from([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, -100.0, 0.1, 2.5, 1e9])
DATES = st.integers(1, 6).map(lambda day: datetime(2020, 1, day))
AMOUNTS = st.sampled_from([0.0, 1.0, 2.0, 3.0, 5.0, 10.0, -4.0, 0.5, 0.1, 0.7])
COUNTS = st.sampled_from([0.0, 1.0, 0.0, 2.0, 3.0, 10.0])
TIMES = st.sampled_from([1.0, 2.0, 3.0, 0.5, 5.0, 0.1])
WEIGHTS = st.sampled_from([1.0, 2.0, 3.0, 0.5, 0.1, 10.0])


@st.composite
def schemas(
    draw: st.DrawFn,
    *,
    task: Task | None = None,
    kinds: Collection[Kind] = KINDS,
    max_features: int = 3,
    max_classes: int = 3,
    max_levels: int = 4,
) -> Schema:
    """Schemas of these kinds of feature, for either task unless one is given."""
    features = []
    for position, kind in enumerate(
        draw(st.lists(st.sampled_from(list(kinds)), min_size=1, max_size=max_features))
    ):
        count = draw(st.integers(2, max_levels)) if kind in ("category", "ordered") else 0
        features.append(Feature(f"x{position}", kind, _letters("a", count)))
    is_regression = draw(st.booleans()) if task is None else task == "regression"
    return Schema(
        features, () if is_regression else _letters("A", draw(st.integers(2, max_classes)))
    )


def rows(
    source: Schema | Tree, /, *, missing: bool = True, unseen: bool = True
) -> st.SearchStrategy[dict[str, Any]]:
    """Rows for a schema; given a tree, also values on and just past its thresholds."""
    schema = source.schema if isinstance(source, Tree) else source
    cuts: dict[str, list[float]] = {}
    for node in source.flat.nodes if isinstance(source, Tree) else ():
        for test, _ in with_surrogates(node.test) if isinstance(node, Branch) else ():
            if isinstance(test, Threshold):
                step = 1 if isinstance(test.threshold, datetime) else 0
                cuts.setdefault(test.feature, []).extend(
                    [test.cut, max(nextafter(test.cut, inf), test.cut + step)]
                )

    def values(feature: Feature) -> st.SearchStrategy[Any]:
        usual = known_values(feature)
        if near := cuts.get(feature.name):
            usual |= st.sampled_from(near).map(moment_at if feature.kind == "date" else float)
        if unseen and feature.has_levels and holds(feature) != "booleans":
            levels: Any = feature.levels
            stranger = (
                max(levels, default="") + "?" if holds(feature) == "text" else max(levels) + 1
            )
            usual = st.sampled_from([*levels, stranger])
        return _or_missing(usual) if missing else usual

    return st.fixed_dictionaries({feature.name: values(feature) for feature in schema.features})


@st.composite
def datasets(
    draw: st.DrawFn,
    *,
    schema: Schema | None = None,
    task: Task | None = None,
    kinds: Collection[Kind] = KINDS,
    min_rows: int = 1,
    max_rows: int = 20,
    max_features: int = 3,
    max_classes: int = 3,
    max_levels: int = 4,
    missing: bool = True,
    weights: bool = True,
    exposure: bool = False,
    event: bool = False,
) -> Dataset:
    """Small data sets, some with missing values and some with weights unless those are off.

    With `exposure` the target is a count, and with `event` a time that may be censored.
    """
    task = "regression" if exposure or event else task
    amounts = COUNTS if exposure else TIMES if event else AMOUNTS
    schema = schema or draw(
        schemas(
            task=task,
            kinds=kinds,
            max_features=max_features,
            max_classes=max_classes,
            max_levels=max_levels,
        )
    )
    row = st.tuples(
        rows(schema, missing=missing and draw(st.booleans()), unseen=False),
        st.sampled_from(schema.classes) if schema.classes else amounts,
        WEIGHTS if weights and draw(st.booleans()) else st.just(1.0),
    )
    # Left alone, Hypothesis draws lists too short to grow anything on.
    least = draw(st.integers(min_rows, max(min_rows, max_rows * 3 // 4)))
    X, y, given = zip(*draw(st.lists(row, min_size=least, max_size=max_rows)), strict=True)
    return dataset(
        X,
        y,
        weights=given if np.any(np.array(given) != 1) else None,
        exposure=[draw(TIMES) for _ in y] if exposure else None,
        event=[True, *(draw(st.booleans()) for _ in y[1:])] if event else None,
        like=schema,
    )


def known_values(feature: Feature) -> st.SearchStrategy[Any]:
    if feature.has_levels:
        return st.sampled_from(feature.levels or [None])
    return DATES if feature.kind == "date" else NUMBERS


def _or_missing(values: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    return st.integers(0, 3).flatmap(lambda die: st.none() if die == 3 else values)


def _letters(first: str, count: int) -> list[str]:
    return [chr(ord(first) + index % 26) * (1 + index // 26) for index in range(count)]
