"""Trees and results as plain dicts."""

from typing import Any

from attrs import asdict

from purecart.analysis.meaning import meaning
from purecart.display.wording import comparison, condition_text
from purecart.pruning.path import Path, Step
from purecart.selection.selection import Selection
from purecart.stage import staged
from purecart.tree.nodes import Address, Branch, Node
from purecart.tree.tests import Threshold
from purecart.tree.tree import Tree, fold, walk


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
def to_records(subject: Tree | Path | Selection, /) -> list[dict[str, Any]]:
    """One dict for each node of a tree, or each step of a path or selection, ready for a frame.

    >>> list(pc.to_records(tree)[0])
    ['address', 'depth', 'condition', 'is_leaf', 'feature', 'value', 'weight', 'counts']
    """
    if isinstance(subject, Path):
        return list(map(_step_record, subject))
    if isinstance(subject, Selection):
        columns = {"error": subject.errors, "std_error": subject.std_errors}
        if subject.brier:
            columns |= {"brier": subject.brier, "brier_std_error": subject.brier_std_errors}
        best = subject.best.index
        return [
            _step_record(step)
            | {name: column[step.index] for name, column in columns.items()}
            | {"chosen": step.index == best}
            for step in subject.path
        ]
    if not isinstance(subject, Tree):
        raise TypeError(f"to_records takes a Tree, Path or Selection, not {type(subject).__name__}")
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


def _step_record(step: Step) -> dict[str, Any]:
    figures = asdict(step, recurse=False, filter=lambda field, _: not field.name.startswith("_"))
    return {"step": figures.pop("index"), **figures, "cut": step.cut}
