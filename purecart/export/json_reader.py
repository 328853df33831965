"""Reading a saved tree, which may be damaged or from a later release."""

import json
from collections.abc import Callable
from datetime import datetime
from itertools import chain, pairwise
from math import ulp
from types import NoneType
from typing import Any, get_args

from purecart.data.columns import value_type
from purecart.export.json_writer import FORMAT, VERSION
from purecart.families import Family, family_of
from purecart.parsing import amounts, number, typed
from purecart.stage import staged
from purecart.tree.nodes import Label, assemble
from purecart.tree.notation import Notation
from purecart.tree.objective import Objective, read_loss, read_priors
from purecart.tree.schema import Feature, Kind, Schema
from purecart.tree.tests import Multiway, Subset, Surrogate, Test, Threshold, arity, check_test
from purecart.tree.tree import Tree


@staged
def from_json(text: str | bytes, /) -> Tree:
    """The tree that `to_json` wrote; anything else is a ValueError that says what is wrong.

    >>> pc.from_json('{"format": "purecart.tree", "version": 3}')
    Traceback (most recent call last):
    ValueError: this tree has format version 3, and this release reads up to 2; upgrade purecart
    """
    if not isinstance(text, str | bytes) or str(text[-5:]) == ".json":
        raise ValueError(f"from_json takes a file's contents, not {text!r:.60}")
    document = _reading("the text", json.loads, text)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'this JSON is not a saved tree: it lacks "format": "{FORMAT}"')
    version = _reading("the version", lambda: typed(document["version"], int))
    if not 1 <= version <= VERSION:
        advice = "upgrade purecart" if version > VERSION else "the file is damaged"
        raise ValueError(
            f"this tree has format version {version}, "
            f"and this release reads up to {VERSION}; {advice}"
        )
    schema = _reading("the schema", lambda: _schema(document["schema"]))
    objective = _reading("the objective", lambda: _objective(document["objective"], schema))
    entries = _reading("the list of nodes", lambda: typed(document["nodes"], list))
    family, labels, unclaimed = family_of(schema, objective), [], 1
    for index, entry in enumerate(entries):
        if index == unclaimed:
            raise ValueError(f"the saved tree is damaged: node {index} is no node's child")
        labels.append(_reading(f"node {index}", _label, entry, schema, family, unclaimed))
        unclaimed += labels[-1][1]
    if unclaimed != len(entries):
        raise ValueError(
            f"the saved tree is damaged: it needs {unclaimed} nodes and has {len(entries)}"
        )
    return Tree(assemble(labels), schema, objective)


def _reading(part: str, read: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return read(*arguments)
    except KeyError as error:
        raise ValueError(f"the saved tree is damaged: {part} lacks {error}") from None
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise ValueError(f"the saved tree is damaged: in {part}, {error}") from None


def _distinct(values: Any) -> tuple[Any, ...]:
    types = {value_type(typed(value, str, int, float, bool)) for value in typed(values, list)}
    if len(set(values)) < len(values) or len(types) > 1 or any(value != value for value in values):
        raise ValueError(f"{values!r:.40} should be distinct values of one type")
    return tuple(values)


def _schema(entry: Any) -> Schema:
    features = [
        Feature(
            typed(each["name"], str),
            each["kind"],
            _distinct(each["levels"]),
            is_duration=typed(each.get("is_duration", False), bool),
        )
        for each in typed(entry["features"], list)
    ]
    _distinct([feature.name for feature in features])
    for feature in features:
        if feature.kind not in get_args(Kind) or (feature.levels and not feature.has_levels):
            raise ValueError(f"{feature.name!r} cannot be of kind {feature.kind!r}")
    classes, target = _distinct(entry["classes"]), typed(entry["target"], str)
    companions = {name: typed(entry.get(name), str, NoneType) for name in ("exposure", "event")}
    return Schema(
        features,
        classes,
        target,
        **companions,
        complete=_distinct(entry.get("complete", [])),
        notation=_notation(entry.get("notation", {})),
    )


def _notation(entry: Any) -> Notation:
    notation = Notation(**typed(entry, dict))
    texts = notation.sheet, notation.delimiter, notation.date_format
    for text in chain(texts, *notation.units, *notation.date_formats):
        typed(text, str, NoneType)
    typed(notation.first_year, int, NoneType)
    if notation.decimal not in (None, ".", ","):
        raise ValueError(f"{notation.decimal!r:.40} is no decimal mark")
    return notation


def _objective(entry: Any, schema: Schema) -> Objective:
    priors, loss, totals = entry["priors"], entry["loss"], entry["class_totals"]
    count, of_rates = len(schema.classes), ("prior_rate", "prior_events")
    if priors is not None:
        read_priors(priors := amounts(priors, count), schema.classes, None)
    if loss is not None:
        loss = read_loss([amounts(row, count) for row in typed(loss, list)], schema.classes)
    return Objective(
        typed(entry["criterion"], str),
        priors,
        loss,
        None if totals is None else amounts(totals, count),
        typed(entry["fractional"], bool),
        number(entry.get("mean_weight", 1.0), ulp(0.0)),  # in version 1, weights count rows
        **{key: number(entry[key], ulp(0.0)) for key in of_rates if key in entry},
        baseline=_baseline(entry["baseline"]) if "baseline" in entry else None,
    )


def _baseline(entry: Any) -> list[tuple[float, float]]:
    pairs = [(number(time, 0), number(hazard, 0)) for time, hazard in typed(entry, list)]
    if len(pairs) < 2 or any(a >= c or b > d for (a, b), (c, d) in pairwise(pairs)):
        raise ValueError("the baseline's times and hazards should rise")
    return pairs


def _label(entry: Any, schema: Schema, family: Family, first_child: int) -> Label:
    value, stats = family.read(typed(entry, dict))
    proba = amounts(entry["proba"], len(schema.classes)) if "proba" in entry else None
    own = value, stats, None if proba is None else family.check_proba(proba)
    if "test" not in entry and "children" not in entry:
        return None, 0, *own
    test = _test(entry["test"], schema)
    check_test(test, schema)
    expected = list(range(first_child, first_child + arity(test)))
    if entry["children"] != expected:
        raise ValueError(
            f"the children should be {expected}, as nodes are in breadth-first order with no cycles"
        )
    return test, len(expected), *own


def _test(entry: Any, schema: Schema) -> Test:
    name, missing = typed(entry["feature"], str), typed(entry["missing"], int)
    if "levels" in entry:
        return Multiway(name, _distinct(entry["levels"]), missing)
    extras: dict[str, Any] = {}
    if "surrogates" in entry:
        extras["surrogates"] = tuple(
            _surrogate(each, schema) for each in typed(entry["surrogates"], list)
        )
    if "known_gain" in entry:
        extras["known_gain"] = number(entry["known_gain"])
    if "left" in entry:
        return Subset(name, _distinct(entry["left"]), _distinct(entry["right"]), missing, **extras)
    cut = entry["threshold"]
    if schema[name].kind == "date":
        return Threshold(name, datetime.fromisoformat(cut), missing, **extras)
    return Threshold(name, float(cut) if cut in ("inf", "-inf") else number(cut), missing, **extras)


def _surrogate(entry: Any, schema: Schema) -> Surrogate:
    test: Any = _test(entry["test"], schema)
    return Surrogate(
        test,
        typed(entry["reverse"], bool),
        number(entry["agreement"]),
        number(entry["adjusted"]),
    )
