"""Trees as flat, versioned JSON. docs/export.md describes the format."""

import json
from datetime import datetime
from math import isfinite
from typing import Any

from attrs import Attribute, asdict

from purecart.stage import staged
from purecart.tree.nodes import Branch, Node
from purecart.tree.tests import Multiway, Subset, Test, check_test
from purecart.tree.tree import Tree

FORMAT, VERSION = "purecart.tree", 2


@staged
def to_json(tree: Tree, /) -> str:
    """The whole tree as JSON, with exact thresholds, which every later release can read.

    >>> pc.from_json(pc.to_json(tree)) == tree
    True
    """
    schema, flat = tree.schema, tree.flat

    def entry(node: Node, first: int) -> dict[str, Any]:
        fields: dict[str, Any] = {"value": node.value, **node.stats.saved()}
        if node.proba is not None:
            fields["proba"] = flat.family.check_proba(node.proba)
        if isinstance(node, Branch):
            check_test(node.test, schema)  # never write what could not be read back
            fields["test"] = _test_entry(node.test)
            fields["children"] = list(range(first, first + len(node.children)))
        return fields

    document = {
        "format": FORMAT,
        "version": VERSION,
        "schema": asdict(schema, filter=_is_worth_saving),
        "objective": asdict(tree.objective, filter=_is_worth_saving),
        "nodes": list(map(entry, flat.nodes, flat.first.tolist())),
    }
    return json.dumps(
        document, ensure_ascii=False, allow_nan=False, default=lambda scalar: scalar.item()
    )


def _is_worth_saving(field: "Attribute[Any]", value: Any) -> bool:
    """A keyword-only field is left out while it has its default."""
    return not field.kw_only or value != field.default


def _test_entry(test: Test) -> dict[str, Any]:
    entry: dict[str, Any] = {"feature": test.feature, "missing": test.missing}
    if isinstance(test, Multiway):
        return entry | {"levels": test.levels}
    if isinstance(test, Subset):
        entry |= {"left": test.left, "right": test.right}
    elif isinstance(test.threshold, datetime):
        entry["threshold"] = test.threshold.isoformat()
    else:
        entry["threshold"] = test.threshold if isfinite(test.threshold) else str(test.threshold)
    if test.surrogates:
        entry["surrogates"] = [
            asdict(s, recurse=False) | {"test": _test_entry(s.test)} for s in test.surrogates
        ]
    if test.known_gain is not None:
        entry["known_gain"] = test.known_gain
    return entry
