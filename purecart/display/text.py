"""Everything as plain text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from math import isclose
from textwrap import shorten
from typing import Any

from attrs import evolve

from purecart.analysis.comparison import Changes
from purecart.analysis.leaf_table import LeafTable, Sample
from purecart.analysis.rules import Rules
from purecart.analysis.survival import SurvivalCurves
from purecart.analysis.trace import Trace
from purecart.display.figures import figure_name, figure_text, percent
from purecart.display.outline import outline
from purecart.display.pruning_tables import links_table, path_table, selection_table, tuning_table
from purecart.display.sentences import conditions_text, rule_notes, sentence
from purecart.display.wording import MOST_LEVELS, abridged, counted, level_text, scalar_text, table
from purecart.formatting import figure, shown
from purecart.growing.scores import SplitScores
from purecart.pruning.path import Path
from purecart.pruning.reasons import Links
from purecart.selection.selection import Selection
from purecart.selection.tuning import Tuning
from purecart.stage import staged
from purecart.tree.tests import Test, Threshold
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
            lines = path_table(subject, limit)
        case Selection():
            lines = selection_table(subject, limit)
        case Tuning():
            lines = tuning_table(subject, limit)
        case Trace():
            lines = _trace(subject, limit)
        case Links():
            lines = links_table(subject, limit)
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


def _sentences(items: Sequence[Any], limit: int | None) -> list[str]:
    return [line for (line,) in abridged(len(items), limit, lambda index: [sentence(items[index])])]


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
    lines = table([*header, "rule"], abridged(len(leaves), limit, row), ">" * len(header) + "<")
    lines += [f"Population stability index: {figure(leaves.psi or 0.0, 3)}"] * has_new
    return [*lines, *rule_notes([leaves[0].rule])]


def _trace(trace: Trace, limit: int | None) -> list[str]:
    def row(index: int) -> list[str]:
        entry = trace[index]
        kinds = Counter(change.kind for change in entry.changes)
        changes = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
        return [stage_name(entry.stage), result_text(entry.result), changes]

    return table(["stage", "result", "changes"], abridged(len(trace), limit, row), "<<<")


def stage_name(stage: Any) -> str:
    return shown(shorten(getattr(stage, "__name__", None) or repr(stage), 60, placeholder=" …"))


def result_text(result: Any) -> str:
    if isinstance(result, Tree):
        return counted(result.n_leaves, "leaf", "leaves")
    return scalar_text(result) if isinstance(result, int | float) else type(result).__name__


def _scores(scores: SplitScores, limit: int | None) -> list[str]:
    def row(index: int) -> list[str]:
        score = scores[index]
        return [test_text(score.test), *map(figure, (score.impurity, score.gain, score.gain_ratio))]

    return table(
        ["test", "impurity", "gain", "gain ratio"], abridged(len(scores), limit, row), "<>>>"
    )


def _curves(curves: SurvivalCurves, limit: int | None) -> list[str]:
    def row(leaf: int) -> list[str]:
        curve = curves[leaf]
        median = "not reached" * bool(curve.times) if curve.median is None else figure(curve.median)
        return [str(leaf), figure(max(curve.at_risk, default=0)), figure(sum(curve.events)), median]

    return table(
        ["leaf", "weight", "events", "median time"], abridged(len(curves), limit, row), ">>>>"
    )


def test_text(test: Test) -> str:
    if isinstance(test, Threshold):
        return f"{shown(test.feature)} <= {test.threshold}"
    groups = [_first_few(", ", map(level_text, group)) for group in test.groups]
    return f"{shown(test.feature)}: {_first_few(' | ', groups)}"


def _first_few(separator: str, texts: Iterable[str]) -> str:
    few = list(islice(texts, MOST_LEVELS + 1))
    return separator.join(few[:MOST_LEVELS] + ["…"] * (len(few) > MOST_LEVELS))
