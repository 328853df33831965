"""A tree as a Python module with no dependencies."""

from collections.abc import Iterable, Iterator
from math import isinf
from typing import Any

from purecart.analysis.meaning import Meaning
from purecart.analysis.regions import Condition, Span
from purecart.export.cases import cases, truths_among
from purecart.prediction.forecasts import expectations
from purecart.stage import staged
from purecart.tree.schema import moment_at
from purecart.tree.tree import Tree

READERS = {
    "level": '''
def _level(value):
    """None for a missing value. A level such as an interval is known by its text."""
    if value is None or type(value).__name__ in ("NAType", "MaskedConstant") or value != value:
        return None
    return value if hasattr(value, "__float__") else str(value)
''',
    "number": """
def _number(value):
    if isinstance(value, (str, bytes)):
        raise TypeError(f"expected a number, not {value!r}")
    if hasattr(value, "total_seconds") and value == value:
        value = value / type(value)(seconds=1)
    if type(value).__name__ == "timedelta64":
        value = value / type(value)(1, "s")
    return None if _level(value) is None else float(value)
""",
    "date": '''
def _date(value):
    """Microseconds since 1970, in UTC."""
    from datetime import datetime, timedelta, timezone

    if _level(value) is None:
        return None
    if hasattr(value, "astype"):
        floor = value.astype("M8[us]")
        return float(int(floor.astype("int64")) + bool(floor < value))
    if not isinstance(value, datetime):
        value = datetime(value.year, value.month, value.day)
    epoch = datetime(1970, 1, 1, tzinfo=timezone.utc if value.tzinfo else None)
    whole = datetime.__sub__(value, epoch) // timedelta(microseconds=1)
    return float(whole + bool(getattr(value, "nanosecond", 0)))
''',
}


@staged
def to_python(tree: Tree, /) -> str:
    """The source of a module whose `predict(row)` gives `predict_one`'s answer.

    It also has `leaf(row)` for the leaf's id and, for `CLASSES`, `predict_proba(row)`.

    >>> module = {}
    >>> exec(pc.to_python(tree), module)
    >>> module["predict"]({"有房子": "是", "有工作": None})
    '同意'
    """
    used = [feature for feature in tree.schema.features if feature.name in tree.flat.features]
    variables = {feature.name: f"x{number}" for number, feature in enumerate(used)}
    readers = {feature.name: "level" if feature.has_levels else feature.kind for feature in used}

    ids, leaves = tree.flat.leaf_ids.tolist(), tree.flat.leaves
    values = [_literal(tree.flat.nodes[leaf].value) for leaf in leaves.tolist()]

    def meets(condition: Condition) -> str:
        variable = variables[condition.feature.name]
        if not isinstance(condition, Span):
            return f"{variable} in {_levels([condition])}"
        sign, cut = condition.bound
        return f"{variable} {sign} {_literal(cut)}"

    def can_answer(question: list[Any]) -> str:
        variable = variables[question[0].feature.name]
        if isinstance(question[0], Span):
            return f"{variable} is not None"
        return f"{variable} in {_levels(question)}"

    def sends(test: Meaning, child: int) -> str:
        own, *others = (question[child] for question in test.questions)
        if not (others or child == test.missing or isinstance(own, Span)):
            return meets(own)
        tries = (f"{meets(each[child])} if {can_answer(each)} else " for each in test.questions)
        return f"({''.join(tries)}{child == test.missing})"

    def block(top: int, indent: str) -> Iterator[str]:
        for test, child, node in cases(tree, top):
            if test:
                own: Any = test.questions[0][child]
                note = f"  # {moment_at(own.bound[1])}" if own.feature.kind == "date" else ""
                yield f"{indent}if {sends(test, child)}:{note}"
                yield from block(node, indent + "    ")
            else:
                yield f"{indent}return {ids[node]}  # {values[ids[node]]}"

    return "\n".join(
        [
            f'"""A {tree.family.title} tree, written by purecart."""\n',
            *(source for name, source in READERS.items() if name in ("level", *readers.values())),
            "\ndef leaf(row):",
            '    """The id of the leaf for a dict from feature to value."""',
            '    row = row._asdict() if hasattr(row, "_asdict") else row',
            *(
                f"    {variables[name]} = _{reader}(row[{name!r}])"
                for name, reader in readers.items()
            ),
            *block(0, "    "),
            *_looked_up("predict", "_VALUES[leaf(row)]", "_VALUES", values),
            *_probabilities(tree),
            "",
        ]
    )


def _probabilities(tree: Tree) -> Iterator[str]:
    if tree.schema.classes:
        rows = map(repr, map(tuple, expectations(tree.flat, tree.flat.leaves).tolist()))
        yield from _looked_up("predict_proba", "list(_PROBAS[leaf(row)])", "_PROBAS", rows)
        yield f"CLASSES = [{', '.join(map(_literal, tree.schema.classes))}]"


def _looked_up(function: str, result: str, table: str, entries: Iterable[str]) -> Iterator[str]:
    yield f"\n\ndef {function}(row):\n    return {result}\n\n\n{table} = ["
    yield from (f"    {entry}," for entry in entries)
    yield "]"


def _levels(conditions: list[Any]) -> str:
    levels = [level for each in conditions for level in each.in_order]
    levels += truths_among(conditions[0].feature, levels)
    return f"{{{', '.join(map(_literal, levels))}}}" if levels else "()"


def _literal(value: Any) -> str:
    value = value.item() if hasattr(value, "item") else value
    return f"float('{value}')" if isinstance(value, float) and isinf(value) else repr(value)
