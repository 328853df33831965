"""Everything as plain text."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import isclose
from textwrap import shorten
from typing import Any

from attrs import evolve

from purecart.analysis.comparison import Changes
from purecart.analysis.leaf_table import LeafTable, Sample
from purecart.analysis.rules import Rules
from purecart.analysis.survival import SurvivalCurves
from purecart.analysis.trace import Trace
from purecart.display.outline import outline
from purecart.display.rates import figure_name, figure_text, percent
from purecart.display.sentences import conditions_text, rule_notes, sentence
from purecart.display.wording import (
    MOST_LEVELS,
    address_text,
    counted,
    level_text,
    prediction,
    price,
    table,
)
from purecart.formatting import figure, shown
from purecart.growing.scores import SplitScores
from purecart.pruning.path import Path
from purecart.pruning.reasons import Links
from purecart.selection.selection import Selection
from purecart.selection.tuning import Tuning
from purecart.stage import staged
from purecart.tree.tests import Multiway, Subset, Test
from purecart.tree.tree import Printable, Tree

PRINTED_ROWS = 60


@staged
def to_text(
    subject: Printable, /, *, limit: int | None = 500, depth: int | None = None, of: Any = None
) -> str:
    """A tree, path, selection or other result as text, of at most `limit` nodes or rows.

    A tree or its rules give the probability of the class `of`: by default the rarer of two, or else
    the one predicted.

    >>> print(pc.to_text(tree, depth=1))
    classification tree for 类别: 3 leaves, depth 2
    weight  share  同意 / 拒绝  P(拒绝)
        15   100%  9 / 6          40.0%  all rows
         9  60.0%  3 / 6          66.7%  ├─ 有房子 = 否 → 拒绝  (… 2 leaves not shown)
         6  40.0%  6 / 0             0%  └─ 有房子 = 是 → 同意
    A missing value that no condition mentions takes the heavier side.
    """
    match subject:
        case Tree():
            lines = outline(subject, limit, depth, of)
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
        case LeafTable():
            lines = _leaves(subject, limit)
        case Rules():
            rules = subject if of is None else [evolve(rule, of=of) for rule in subject]
            lines = [*_sentences(rules, limit), *rule_notes(rules)]
        case Changes():
            lines = _sentences(subject, limit)
        case _:
            lines = [sentence(subject)]
    return "\n".join(lines or ["no changes"])


def describe(subject: Printable) -> str:
    return to_text(subject, limit=PRINTED_ROWS)


def cost_name(path: Path) -> str:
    return path.cost if isinstance(path.cost, str) else getattr(path.cost, "__name__", "custom")


def loss_name(selection: Selection | Tuning) -> str:
    names = {"squared_error": "error", "brier": "Brier", "auc": "1 − AUC"}
    return names.get(selection.metric, selection.metric.replace("_", " "))


def loss_title(choice: Selection | Tuning) -> str:
    return f"{_how_scored(choice)} {loss_name(choice)}"


def _how_scored(choice: Selection | Tuning) -> str:
    return "cross-validated" if getattr(choice, "is_cross_validated", True) else "held-out"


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


def _sentences(items: Sequence[Any], limit: int | None) -> list[str]:
    return [line for (line,) in _rows(len(items), limit, lambda index: [sentence(items[index])])]


def _leaves(leaves: LeafTable, limit: int | None) -> list[str]:
    tree, has_new = leaves[0].rule.tree, leaves.psi is not None
    name = figure_name(tree, leaves[0].rule.of)
    is_set = any(row.rows and not isclose(row.observed or 0, row.forecast) for row in leaves)

    def cells(sample: Sample, *, observed: bool) -> list[str]:
        seen = "" if sample.observed is None else figure_text(tree, sample.observed)
        interval = " to ".join(figure_text(tree, end) for end in sample.interval or ())
        return [figure(sample.rows, 4), percent(sample.share), *[seen] * observed, interval]

    def row(index: int) -> list[str]:
        leaf = leaves[index]
        new = cells(leaf.new, observed=True) if leaf.new else []
        rule = conditions_text(leaf.rule) or "all rows"
        return [
            str(index),
            figure_text(tree, leaf.forecast),
            *cells(leaf, observed=is_set),
            *new,
            rule,
        ]

    header = ["leaf", name, "rows", "share", *["observed"] * is_set, "95% interval"]
    header += ["new rows", "share", "observed", "95% interval"] * has_new
    lines = table([*header, "rule"], _rows(len(leaves), limit, row), ">" * len(header) + "<")
    lines += [f"Population stability index: {figure(leaves.psi or 0.0, 3)}"] * has_new
    return [*lines, *rule_notes([leaves[0].rule])]


def _path(path: Path, limit: int | None) -> list[str]:
    schedule = path.schedule

    def row(index: int) -> list[str]:
        step, cut = path[index], schedule.cut_at(index)
        named = " ".join(map(address_text, sorted(map(schedule.flat.address, cut[:3]))))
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
        f"pruning path by {cost_name(path)} cost, with {_how_scored(selection)} errors "
        f"(rule: {selection.rule})"
    )
    return [
        heading,
        *table(header, _rows(len(path), limit, row, best), ">" * (len(header) - 1) + "<"),
    ]


def _links(links: Links, limit: int | None) -> list[str]:
    def row(index: int) -> list[str]:
        link = links[index]
        terms = map(figure, (link.leaf_cost, link.subtree_cost, link.n_leaves, link.g))
        return [address_text(link.address), *terms, "← weakest" * link.is_weakest]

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
            ", ".join(map(level_text, group[:MOST_LEVELS])) + ", …" * (len(group) > MOST_LEVELS)
            for group in test.groups
        ]
        return f"{shown(test.feature)}: {' | '.join(groups[:MOST_LEVELS])}" + " | …" * (
            len(groups) > MOST_LEVELS
        )
    return f"{shown(test.feature)} <= {test.threshold}"
