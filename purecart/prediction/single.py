"""One row through the nodes themselves, which beats any array for a single answer."""

from collections.abc import Mapping
from typing import Any

from purecart.data.columns import as_number, is_missing, value_type
from purecart.data.tables import as_mapping, can_stand_for, require_columns, wrong_kind
from purecart.tree.nodes import Branch
from purecart.tree.schema import Feature, Schema
from purecart.tree.tests import Test, Threshold, with_surrogates
from purecart.tree.tree import Tree


def predict_one(tree: Tree, row: Mapping[str, Any], /) -> Any:
    """The class or number for one row, given as a dict or a named tuple.

    >>> pc.predict_one(tree, {"有房子": "否", "有工作": "是"})
    '同意'
    """
    row = as_row(tree, row)
    node = tree.root
    while type(node) is Branch:
        test = node.test
        if type(test) is Threshold and type(cut := test.threshold) is float:
            value = row[test.feature]
            if (isinstance(value, float) and value == value) or type(value) is int:
                node = node.children[0 if float(value) <= cut else 1]
                continue
        node = node.children[answer_for(test, row, tree.schema)[0]]
    return node.value


def as_row(tree: Tree, row: Any) -> Mapping[str, Any]:
    named: Mapping[str, Any] = row if type(row) is dict else as_mapping(row)
    if not hasattr(named, "keys") or hasattr(named, "columns"):
        raise TypeError(f"a row is a dict from feature to value, not {type(row).__name__}")
    if not all(map(named.__contains__, tree.flat.features)):
        require_columns(named.keys(), tree.flat.features)
    return named


def answer_for(test: Test, row: Mapping[str, Any], schema: Schema) -> tuple[int, str]:
    """The row's child, and the feature that decided it."""
    for decider, reverse in with_surrogates(test):
        value = read_value(schema[decider.feature], row[decider.feature])
        if value is None:
            continue
        if isinstance(decider, Threshold):
            return int(value > decider.cut) ^ reverse, decider.feature
        for child, group in enumerate(decider.groups):
            if value in group:
                return child ^ reverse, decider.feature
    return test.missing, test.feature


def read_value(feature: Feature, value: Any) -> Any:
    """A level, or a float to compare with a cut, or None for a missing value."""
    if is_missing(value):
        return None
    found = value_type(value)
    if found not in ("text", "numbers", "booleans") and str(value) in feature.codes:
        return str(value)  # a category of another type, such as an interval, is known by its text
    if not can_stand_for(found, feature):
        raise wrong_kind(feature, f"{found} ({value!r})")
    if not feature.has_levels:
        return float(as_number(value))
    feature.require_own_spelling(value)
    return value
