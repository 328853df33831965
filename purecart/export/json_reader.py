"""Reading a saved tree, which may be damaged or from a later release."""

import json
from collections.abc import Callable
from datetime import datetime
from math import isfinite
from typing import Any, get_args

from purecart.data.columns import family
from purecart.export.json_writer import FORMAT, VERSION
from purecart.stage import staged
from purecart.tree.bulk import collector_paused
from purecart.tree.nodes import Label, assemble
from purecart.tree.objective import Objective, read_loss, read_priors
from purecart.tree.schema import Feature, Kind, Schema
from purecart.tree.stats import ClassStats, MeanStats
from purecart.tree.tests import Multiway, Subset, Surrogate, Test, Threshold, arity, check_test
from purecart.tree.tree import Tree


@staged
@collector_paused()
def from_json(text: str | bytes, /) -> Tree:
    """The tree that `to_json` wrote; anything else is a ValueError that says what is wrong.

    >>> pc.from_json('{"format": "purecart.tree", "version": 2}')
    Traceback (most recent call last):
    ValueError: this tree has format version 2, and this release reads up to 1; upgrade purecart
    """
    if not isinstance(text, str | bytes) or str(text[-5:]) == ".json":
        raise ValueError(f"from_json takes a file's contents, not {text!r:.60}")
    document = _reading("the text", json.loads, text)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'this JSON is not a saved tree: it lacks "format": "{FORMAT}"')
    version = _reading("the version", lambda: _typed(document["version"], int))
    if version != VERSION:
        advice = "upgrade purecart" if version > VERSION else "the file is damaged"
        raise ValueError(
            f"this tree has format version {version}, "
            f"and this release reads up to {VERSION}; {advice}"
        )
    schema = _reading("the schema", lambda: _schema(document["schema"]))
    objective = _reading("the objective", lambda: _objective(document["objective"], schema))
    entries = _reading("the list of nodes", lambda: _typed(document["nodes"], list))
    classes = {name: name for name in schema.classes}
    labels, unclaimed = [], 1
    for index, entry in enumerate(entries):
        if index == unclaimed:
            raise ValueError(f"the saved tree is damaged: node {index} is no node's child")
        labels.append(_reading(f"node {index}", _label, entry, schema, classes, unclaimed))
        unclaimed += labels[-1][1]
    if unclaimed != len(entries):
        raise ValueError(
            f"the saved tree is damaged: it needs {unclaimed} nodes and has {len(entries)}"
        )
    return Tree(assemble(reversed(labels)), schema, objective)


def _reading(part: str, read: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return read(*arguments)
    except KeyError as error:
        raise ValueError(f"the saved tree is damaged: {part} lacks {error}") from None
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise ValueError(f"the saved tree is damaged: in {part}, {error}") from None


def _typed(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise ValueError(f"{value!r:.40} should be {' or '.join(each.__name__ for each in types)}")
    return value


def _number(value: Any, least: float = float("-inf")) -> float:
    if not (isfinite(_typed(value, float, int)) and value >= least):
        raise ValueError(f"{value} is out of range")
    return float(value)


def _amounts(values: Any, count: int) -> tuple[float, ...]:
    if len(_typed(values, list)) != count:
        raise ValueError(f"{values!r:.40} should have a number for each of the {count} classes")
    return tuple([_number(value, 0) if value != 0 else 0.0 for value in values])


def _distinct(values: Any) -> tuple[Any, ...]:
    families = {family(_typed(value, str, int, float, bool)) for value in _typed(values, list)}
    if (
        len(set(values)) < len(values)
        or len(families) > 1
        or any(value != value for value in values)
    ):
        raise ValueError(f"{values!r:.40} should be distinct values of one type")
    return tuple(values)


def _schema(entry: Any) -> Schema:
    features = [
        Feature(_typed(each["name"], str), each["kind"], _distinct(each["levels"]))
        for each in _typed(entry["features"], list)
    ]
    _distinct([feature.name for feature in features])
    for feature in features:
        if feature.kind not in get_args(Kind) or (feature.levels and not feature.has_levels):
            raise ValueError(f"{feature.name!r} cannot be of kind {feature.kind!r}")
    return Schema(features, _distinct(entry["classes"]), _typed(entry["target"], str))


def _objective(entry: Any, schema: Schema) -> Objective:
    priors, loss, totals, count = (
        entry["priors"],
        entry["loss"],
        entry["class_totals"],
        len(schema.classes),
    )
    if priors is not None:
        read_priors(priors := _amounts(priors, count), schema.classes, None)
    return Objective(
        _typed(entry["criterion"], str),
        priors,
        None
        if loss is None
        else read_loss([_amounts(row, count) for row in _typed(loss, list)], schema.classes),
        None if totals is None else _amounts(totals, count),
        _typed(entry["fractional"], bool),
    )


def _label(entry: Any, schema: Schema, classes: dict[Any, Any], first_child: int) -> Label:
    weight, value = _number(entry["weight"], 0), entry["value"]
    stats: ClassStats | MeanStats
    if not classes:
        value, stats = (
            _number(value),
            MeanStats(weight, _number(entry["mean"]), _number(entry["sse"], 0)),
        )
    elif value in classes:
        value, stats = classes[value], ClassStats(weight, _amounts(entry["counts"], len(classes)))
    else:
        raise ValueError(f"{value!r:.40} is not one of the classes")
    if "test" not in entry and "children" not in entry:
        return None, 0, value, stats
    test = _test(entry["test"], schema)
    check_test(test, schema)
    expected = list(range(first_child, first_child + arity(test)))
    if entry["children"] != expected:
        raise ValueError(
            f"the children should be {expected}, as nodes are in breadth-first order with no cycles"
        )
    return test, len(expected), value, stats


def _test(entry: Any, schema: Schema) -> Test:
    name, missing = _typed(entry["feature"], str), _typed(entry["missing"], int)
    if "levels" in entry:
        return Multiway(name, _distinct(entry["levels"]), missing)
    extras: dict[str, Any] = {}
    if "surrogates" in entry:
        extras["surrogates"] = tuple(
            _surrogate(each, schema) for each in _typed(entry["surrogates"], list)
        )
    if "known_gain" in entry:
        extras["known_gain"] = _number(entry["known_gain"])
    if "left" in entry:
        return Subset(name, _distinct(entry["left"]), _distinct(entry["right"]), missing, **extras)
    cut = entry["threshold"]
    if schema[name].kind == "date":
        return Threshold(name, datetime.fromisoformat(cut), missing, **extras)
    return Threshold(
        name, float(cut) if cut in ("inf", "-inf") else _number(cut), missing, **extras
    )


def _surrogate(entry: Any, schema: Schema) -> Surrogate:
    test = _test(entry["test"], schema)
    if isinstance(test, Multiway) or test.surrogates:
        raise ValueError("a surrogate must be a plain two-way test")
    return Surrogate(
        test,
        _typed(entry["reverse"], bool),
        _number(entry["agreement"]),
        _number(entry["adjusted"]),
    )
