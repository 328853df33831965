"""Trees and results as plain dicts."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from attrs import asdict

from purecart.analysis.comparison import Change
from purecart.analysis.leaf_table import LeafRow, Sample
from purecart.analysis.meaning import meaning
from purecart.analysis.rules import Rule, Rules
from purecart.analysis.trace import TraceEntry
from purecart.display.sentences import change_text, conditions_text
from purecart.display.text import result_text, stage_name, test_text
from purecart.display.wording import comparison, condition_text
from purecart.growing.scores import SplitScore
from purecart.pruning.path import Step
from purecart.pruning.reasons import Link
from purecart.selection.selection import Selection
from purecart.selection.tuning import Tuning
from purecart.stage import staged
from purecart.tree.nodes import Address, Branch, Node
from purecart.tree.tests import Threshold
from purecart.tree.tree import Printable, Tree, fold, walk

Record: TypeAlias = dict[str, Any]


@staged
def to_dict(tree: Tree, /) -> Any:
    """The textbook's nested form, `{feature: {answer: subtree}}`, with a value for each leaf.

    >>> pc.to_dict(tree)
    {'有房子': {'否': {'有工作': {'否': '拒绝', '是': '同意'}}, '是': '同意'}}
    """

    def nest(branch: Branch, below: list[Any]) -> dict[str, dict[Any, Any]]:
        test = branch.test
        answers: list[Any]
        if isinstance(test, Threshold):
            answers = [
                comparison(side) if side.has_values else None
                for side in meaning(test, tree.schema).sides
            ]
        else:
            answers = [group[0] if len(group) == 1 else group or None for group in test.groups]
        return {test.feature: dict(zip(answers, below, strict=True))}

    return fold(tree, leaf=lambda leaf: leaf.value, branch=nest)


@staged
def to_records(subject: Printable, /) -> list[dict[str, Any]]:
    """One dict for each node of a tree, or each row of whatever prints as a table or a list.

    >>> list(pc.to_records(tree)[0])
    ['address', 'depth', 'condition', 'is_leaf', 'feature', 'value', 'weight', 'counts']
    """
    match subject:
        case Tree():
            return _node_records(subject)
        case Selection():
            return _with_losses(map(_record, subject.path), subject, subject.best.index)
        case Tuning():
            values = ({"value": value} for value in subject.values)
            return _with_losses(values, subject, subject.best_index)
        case Rules():
            return [{"leaf": leaf, **_record(rule)} for leaf, rule in enumerate(subject)]
        case Printable() if isinstance(subject, Sequence):
            return list(map(_record, subject))
    raise TypeError(
        "to_records takes a Tree, or a result that prints as a table such as a Path or Selection; "
        f"not {type(subject).__name__}"
    )


def _with_losses(records: Iterable[Record], choice: Selection | Tuning, best: int) -> list[Record]:
    columns = {"error": choice.errors, "std_error": choice.std_errors}
    if choice.brier:
        columns |= {"brier": choice.brier, "brier_std_error": choice.brier_std_errors}
    return [
        record
        | {name: column[index] for name, column in columns.items()}
        | {"chosen": index == best}
        for index, record in enumerate(records)
    ]


def _record(row: Any) -> Record:
    own = asdict(row, recurse=False, filter=lambda field, _: not field.name.startswith("_"))
    match row:
        case Step():
            return {"step": own.pop("index"), **own, "cut": row.cut}
        case Link():
            return {"address": row.address, **own}
        case Rule():
            return {
                "address": row.address,
                "rule": conditions_text(row),
                "value": row.value,
                **row.stats.as_dict(),
            }
        case LeafRow():
            record = {"leaf": row.id, "rule": conditions_text(row.rule), "forecast": row.forecast}
            new = _sample_record(row.new, "new_") | {"psi": row.psi} if row.new else {}
            return record | _sample_record(row, "") | new
        case Change():
            return {"address": row.address, "kind": row.kind, "change": change_text(row)}
        case SplitScore():
            return {"feature": row.test.feature, **own, "test": test_text(row.test)}
        case TraceEntry():
            texts = {"stage": stage_name(row.stage), "result": result_text(row.result)}
            return texts | {
                "n_leaves": getattr(row.result, "n_leaves", None),
                "changes": len(row.changes),
            }
    return own


def _sample_record(sample: Sample, prefix: str) -> Record:
    low, high = sample.interval or (None, None)
    figures = {"rows": sample.rows, "share": sample.share, "observed": sample.observed}
    return {prefix + name: value for name, value in (figures | {"low": low, "high": high}).items()}


def _node_records(subject: Tree) -> list[Record]:
    conditions: list[list[str]] = []  # for the children of the latest branch at each depth

    def record(address: Address, node: Node) -> dict[str, Any]:
        depth, test = len(address), getattr(node, "test", None)
        if test:
            conditions[depth:] = [list(map(condition_text, meaning(test, subject.schema).sides))]
        return {
            "address": address,
            "depth": depth,
            "condition": conditions[depth - 1][address[-1]] if depth else None,
            "is_leaf": test is None,
            "feature": test and test.feature,
            "value": node.value,
            **node.stats.as_dict(),
            **({"proba": node.proba} if subject.flat.probas else {}),
        }

    return [record(*pair) for pair in walk(subject)]
