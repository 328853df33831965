"""Everything as plain text."""

from collections import Counter
from collections.abc import Callable, Sequence
from textwrap import shorten
from typing import Any

from purecart.analysis.comparison import Change, Changes
from purecart.analysis.meaning import meaning
from purecart.analysis.regions import Among, Span
from purecart.analysis.rules import Rule, Rules, Sent
from purecart.analysis.survival import SurvivalCurves
from purecart.analysis.trace import Trace
from purecart.display.outline import outline
from purecart.display.wording import (
    MOST_LEVELS,
    condition_text,
    counted,
    prediction,
    price,
    sent_text,
    table,
)
from purecart.formatting import figure, shown
from purecart.growing.scores import SplitScores
from purecart.pruning.path import Path
from purecart.pruning.reasons import Explanation, Links
from purecart.selection.selection import Selection
from purecart.selection.tuning import Tuning
from purecart.stage import staged
from purecart.tree.nodes import Address
from purecart.tree.tests import Multiway, Subset, Test
from purecart.tree.tree import Printable, Tree

PRINTED_ROWS = 60


@staged
def to_text(subject: Printable, /, *, limit: int | None = 500, depth: int | None = None) -> str:
    """A tree, path, selection or other result as text, of at most `limit` nodes or rows.

    >>> print(pc.to_text(tree, depth=1))
    classification tree for 类别: 3 leaves, depth 2
    weight  同意 / 拒绝
        15  9 / 6        all rows
         9  3 / 6        ├─ 有房子 = 否 or missing → 拒绝  (… 2 leaves not shown)
         6  6 / 0        └─ 有房子 = 是 → 同意
    """
    match subject:
        case Tree():
            lines = outline(subject, limit, depth)
        case Path():
            lines = _path(subject, limit)
        case Selection():
            lines = _selection(subject, limit)
        case Tuning():
            lines = _tuning(subject, limit)
        case Trace():
            lines = _trace(subject, limit)
        case Links():
            lines = _links(subject, limit)
        case SplitScores():
            lines = _scores(subject, limit)
        case SurvivalCurves():
            lines = _curves(subject, limit)
        case Rules() | Changes():
            lines = [
                row[0] for row in _rows(len(subject), limit, lambda i: [_sentence(subject[i])])
            ]
        case _:
            lines = [_sentence(subject)]
    return "\n".join(lines or ["no changes"])


def describe(subject: Printable) -> str:
    return to_text(subject, limit=PRINTED_ROWS)


def cost_name(path: Path) -> str:
    return path.cost if isinstance(path.cost, str) else getattr(path.cost, "__name__", "custom")


def loss_name(selection: Selection | Tuning) -> str:
    names = {"squared_error": "error", "brier": "Brier", "auc": "1 − AUC"}
    return names.get(selection.metric, selection.metric.replace("_", " "))


def _rows(
    count: int, limit: int | None, row: Callable[[int], list[str]], focus: int = 0
) -> list[list[str]]:
    """All the rows, or those at both ends and around the focus, with the gaps marked."""
    wanted: Sequence[int] = range(count)
    if limit is not None and count > limit:
        third = max(limit // 3, 1)
        near = range(max(focus - third // 2, 0), min(focus + third // 2 + 1, count))
        wanted = sorted({*range(third), *near, *range(count - third, count)})
    rows = []
    for previous, index in zip([-1, *wanted], wanted, strict=False):
        rows += [[f"… {index - previous - 1:,} more"]] * (index > previous + 1) + [row(index)]
    return rows


def _address(address: Address) -> str:
    if len(address) <= 12:
        return str(address)
    return f"{str(address[:4])[:-1]}, … {len(address) - 8} more, {str(address[-4:])[1:]}"


def _path(path: Path, limit: int | None) -> list[str]:
    schedule = path.schedule

    def row(index: int) -> list[str]:
        step, cut = path[index], schedule.cut_at(index)
        named = " ".join(map(_address, sorted(map(schedule.flat.address, cut[:3]))))
        named += f" and {len(cut) - 3:,} more" if len(cut) > 3 else ""
        return [
            str(index),
            price(step.alpha),
            price(step.cp),
            str(step.n_leaves),
            figure(step.cost),
            named,
        ]

    header = ["step", "alpha", "cp", "leaves", "cost", "cut"]
    heading = f"pruning path by {cost_name(path)} cost: {counted(len(path), 'step')}"
    return [heading, *table(header, _rows(len(path), limit, row), ">>>>><")]


def _losses(choice: Selection | Tuning) -> tuple[list[str], list[tuple[float, ...]]]:
    names = [loss_name(choice), "std error", *["Brier", "std error"] * bool(choice.brier)]
    return names, [choice.errors, choice.std_errors, choice.brier, choice.brier_std_errors][
        : len(names)
    ]


def _tuning(tuning: Tuning, limit: int | None) -> list[str]:
    (names, losses), best = _losses(tuning), tuning.best_index

    def row(index: int) -> list[str]:
        figures = (figure(column[index], 4) for column in losses)
        return [prediction(tuning.values[index]), *figures, "← chosen" * (index == best)]

    rows = _rows(len(tuning.values), limit, row, best)
    heading = f"values with cross-validated errors (rule: {tuning.rule})"
    return [heading, *table(["value", *names, ""], rows, ">" * (1 + len(names)) + "<")]


def _trace(trace: Trace, limit: int | None) -> list[str]:
    def row(index: int) -> list[str]:
        entry = trace[index]
        kinds = Counter(change.kind for change in entry.changes)
        changes = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
        return [stage_name(entry.stage), result_text(entry.result), changes]

    return table(["stage", "result", "changes"], _rows(len(trace), limit, row), "<<<")


def stage_name(stage: Any) -> str:
    return shown(shorten(getattr(stage, "__name__", None) or repr(stage), 60, placeholder=" …"))


def result_text(result: Any) -> str:
    if isinstance(result, Tree):
        return counted(result.n_leaves, "leaf", "leaves")
    return prediction(result) if isinstance(result, int | float) else type(result).__name__


def _selection(selection: Selection, limit: int | None) -> list[str]:
    path, best, (names, losses) = selection.path, selection.best.index, _losses(selection)

    def row(index: int) -> list[str]:
        step = path[index]
        figures = [price(step.alpha), str(step.n_leaves), figure(step.cost)]
        figures += (figure(column[index], 4) for column in losses)
        return [str(index), *figures, "← chosen" * (index == best)]

    header = ["step", "alpha", "leaves", "cost", *names, ""]
    heading = (
        f"pruning path by {cost_name(path)} cost, with held-out errors (rule: {selection.rule})"
    )
    return [
        heading,
        *table(header, _rows(len(path), limit, row, best), ">" * (len(header) - 1) + "<"),
    ]


def _links(links: Links, limit: int | None) -> list[str]:
    def row(index: int) -> list[str]:
        link = links[index]
        terms = map(figure, (link.leaf_cost, link.subtree_cost, link.n_leaves, link.g))
        return [_address(link.address), *terms, "← weakest" * link.is_weakest]

    return table(
        ["branch t", "C(t)", "C(T_t)", "|T_t|", "g(t)", ""], _rows(len(links), limit, row), "<>>>><"
    )


def _scores(scores: SplitScores, limit: int | None) -> list[str]:
    def row(index: int) -> list[str]:
        score = scores[index]
        return [test_text(score.test), *map(figure, (score.impurity, score.gain, score.gain_ratio))]

    return table(["test", "impurity", "gain", "gain ratio"], _rows(len(scores), limit, row), "<>>>")


def _curves(curves: SurvivalCurves, limit: int | None) -> list[str]:
    def row(leaf: int) -> list[str]:
        curve = curves[leaf]
        median = "not reached" * bool(curve.times) if curve.median is None else figure(curve.median)
        return [str(leaf), figure(max(curve.at_risk, default=0)), figure(sum(curve.events)), median]

    return table(
        ["leaf", "weight", "events", "median time"], _rows(len(curves), limit, row), ">>>>"
    )


def test_text(test: Test) -> str:
    if isinstance(test, Multiway | Subset):
        groups = [
            ", ".join(map(shown, group[:MOST_LEVELS])) + ", …" * (len(group) > MOST_LEVELS)
            for group in test.groups
        ]
        return f"{shown(test.feature)}: {' | '.join(groups[:MOST_LEVELS])}" + " | …" * (
            len(groups) > MOST_LEVELS
        )
    return f"{shown(test.feature)} <= {test.threshold}"


def _sentence(subject: Any) -> str:
    match subject:
        case Span() | Among():
            return condition_text(subject)
        case Sent(test, child, schema):
            return sent_text(meaning(test, schema), child)
        case Rule():
            value = prediction(subject.value)
            return (
                f"if {conditions_text(subject)} then {value}"
                if subject.conditions
                else f"always {value}"
            )
        case Change():
            return f"{_address(subject.address)}: {change_text(subject)}"
        case Explanation():
            return _explanation(subject)
    raise TypeError(f"cannot write {type(subject).__name__} as text")


def conditions_text(rule: Rule) -> str:
    is_alone = len(rule.conditions) == 1
    return " and ".join(
        f"({_sentence(each)})" if _offers_choice(each) and not is_alone else _sentence(each)
        for each in rule.conditions
    )


def _offers_choice(condition: object) -> bool:
    return isinstance(condition, Span | Among) and condition.missing and condition.has_values


def change_text(change: Any) -> str:
    before, after, kind = change.before, change.after, change.kind
    if kind == "collapsed":
        feature, value = shown(before.test.feature), prediction(after.value)
        return f"the branch on {feature} was collapsed to {value}"
    if kind == "split":
        return f"the leaf {prediction(before.value)} was split on {shown(after.test.feature)}"
    return f"{kind} changed from {getattr(before, kind)!r} to {getattr(after, kind)!r}"


def _explanation(why: Explanation) -> str:
    g, own, below = map(figure, (why.g, why.leaf_cost, why.subtree_cost))
    lines = [
        f"The branch on {shown(why.feature)} at {_address(why.address)} "
        f"goes at α = {price(why.alpha)}, in step {why.step}.",
        f"By then it has |T_t| = {why.n_leaves} leaves costing C(T_t) = {below}; "
        f"as a leaf it would cost C(t) = {own}.",
        f"So each extra leaf saves g(t) = ({own} − {below}) / ({why.n_leaves} − 1) = {g}.",
    ]
    if why.ancestor is not None:
        lines.append(
            f"Its ancestor at {_address(why.ancestor)} is the weakest link, and takes it along."
        )
    elif why.step:
        lines.append("No link is weaker, and from that α on a leaf costs as much as it saves.")
    else:
        lines.append("Its leaves save nothing, so it goes even when they are free.")
    return "\n".join(lines)
