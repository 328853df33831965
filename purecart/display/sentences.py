"""Rules, changes and explanations as sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

from purecart.analysis.comparison import Change
from purecart.analysis.decision import Decision, DecisionStep
from purecart.analysis.edges import edges_of
from purecart.analysis.meaning import meaning
from purecart.analysis.regions import Among, Span
from purecart.analysis.rules import Rule, Sent
from purecart.data.columns import is_missing
from purecart.display.figures import (
    chance_text,
    figure_name,
    figure_text,
    notes_on,
    percent,
    share_text,
    value_text,
)
from purecart.display.wording import (
    MOST_LEVELS,
    address_text,
    comparison,
    condition_text,
    cut_text,
    price,
    scalar_text,
    sent_text,
)
from purecart.formatting import figure, shown
from purecart.prediction.forecasts import class_named, figures_of
from purecart.prediction.single import read_value
from purecart.pruning.reasons import Explanation
from purecart.tree.nodes import Address
from purecart.tree.tree import Tree

MOVES = {1: "rises to", 0: "stays at", -1: "falls to"}


def sentence(subject: Any) -> str:
    match subject:
        case Span() | Among():
            return condition_text(subject)
        case Sent(test, child, schema):
            return sent_text(meaning(test, schema), child)
        case Rule():
            return _rule(subject)
        case Change():
            return f"{address_text(subject.address)}: {change_text(subject)}"
        case Explanation():
            return _explanation(subject)
        case Decision():
            return "\n".join(_decision(subject))
    raise TypeError(f"cannot write {type(subject).__name__} as text")


def offers_choice(condition: object) -> bool:
    return isinstance(condition, Span | Among) and condition.missing and condition.has_values


def conjunction(conditions: Sequence[Any]) -> str:
    return " and ".join(
        f"({sentence(each)})" if offers_choice(each) and len(conditions) > 1 else sentence(each)
        for each in conditions
    )


def conditions_text(rule: Rule) -> str:
    plain = edges_of(rule.tree).rule(rule.tree.flat.index(rule.address))
    return conjunction(rule.conditions if rule.shows_surrogates else plain)


def rule_notes(rules: Sequence[Rule]) -> Iterator[str]:
    for rule in rules[:1]:
        yield from notes_on(rule.tree, gaps=not rule.shows_surrogates)
        tests = (getattr(node, "test", None) for node in rule.tree.flat.nodes)
        if not rule.shows_surrogates and any(test and test.surrogates for test in tests):
            yield "Surrogates place a row that lacks a value; rules(surrogates=True) lists them."


def _rule(rule: Rule) -> str:
    tree, node = rule.tree, rule.tree.flat.index(rule.address)
    facts = [f"{share_text(tree, node)} of rows"]
    if tree.schema.classes:
        code = class_named(tree, rule.of)
        name = shown(rule.value if code is None else tree.schema.classes[code])
        facts.insert(0, chance_text(percent(figures_of(tree, rule.of)[node]), name))
    lead = f"if {conditions_text(rule)} then" if rule.conditions else "always"
    return f"{lead} {value_text(tree, rule.value)}  ({', '.join(facts)})"


def change_text(change: Change) -> str:
    before: Any = change.before
    after: Any = change.after
    if change.kind == "collapsed":
        value = value_text(change.trees[0], after.value)
        return f"the branch on {shown(before.test.feature)} was collapsed to {value}"
    if change.kind == "split":
        value = value_text(change.trees[0], before.value)
        return f"the leaf {value} was split on {shown(after.test.feature)}"
    if change.kind == "test":
        return f"test changed from {before.test!r} to {after.test!r}"
    old, new = (dict(_node_facts(tree, change)) for tree in change.trees)
    moved = [
        f"{name} {old[name]} → {new[name]}" for name in old if old[name] != new.get(name, old[name])
    ]
    return ", ".join(moved) or f"{change.kind} changed, by less than is shown"


def _node_facts(tree: Tree, change: Change) -> Iterator[tuple[str, str]]:
    node, first = tree[change.address], change.trees[0]
    yield "weight", figure(node.stats.weight, 4)
    if tree.schema.classes:
        code = class_named(first, None)
        of = change.before.value if code is None else first.schema.classes[code]
        if of in tree.schema.classes:
            yield (
                figure_name(tree, of),
                percent(figures_of(tree, of)[tree.flat.index(change.address)]),
            )
    yield "prediction", value_text(tree, node.value)


def _decision(decision: Decision) -> Iterator[str]:
    tree, address = decision.tree, decision.address
    name, node = figure_name(tree, decision.of), 0
    yield f"Over all rows, {name} is {figure_text(tree, decision.baseline)}."
    for step, child in zip(decision.steps, address, strict=True):
        node = int(tree.flat.first[node]) + child
        way = MOVES[(step.after > step.before) - (step.after < step.before)]
        yield f"{_reason(tree, step, node)}, so it {way} {figure_text(tree, step.after)}."
    share = share_text(tree, node)
    value = value_text(tree, decision.value)
    yield f"That is leaf {decision.leaf}, with {share} of the rows, which predicts {value}."
    yield from notes_on(tree, gaps=False)


def _reason(tree: Tree, step: DecisionStep, node: int) -> str:
    name, side = shown(step.feature), edges_of(tree).side(node)
    said = f"{name} is {'missing' if is_missing(step.value) else scalar_text(step.value)}"
    if step.feature != step.test.feature:
        return f"{shown(step.test.feature)} gives no answer, but {said}"
    if is_missing(step.value):
        return said
    if isinstance(side, Among):
        is_listed = any(step.value in group for group in step.test.groups)  # type: ignore[union-attr]
        return said if is_listed else f"{said}, which no training row here had"
    if side.feature.kind == "number":  # as exact as the cut, and in its unit
        said = f"{name} is {cut_text(side.feature, float(read_value(side.feature, step.value)))}"
    return f"{said} ({comparison(side, MOST_LEVELS)})"


def _place(address: Address) -> str:
    return address_text(address) if address else "the root"


def _explanation(why: Explanation) -> str:
    g, own, below = map(figure, (why.g, why.leaf_cost, why.subtree_cost))
    lines = [
        f"The branch on {shown(why.feature)} at {_place(why.address)} "
        f"goes at α = {price(why.alpha)}, in step {why.step}.",
        f"By then it has |T_t| = {why.n_leaves} leaves costing C(T_t) = {below}; "
        f"as a leaf it would cost C(t) = {own}.",
        f"So each extra leaf saves g(t) = ({own} − {below}) / ({why.n_leaves} − 1) = {g}.",
    ]
    if why.ancestor is not None:
        lines.append(
            f"Its ancestor at {_place(why.ancestor)} is the weakest link, and takes it along."
        )
    elif why.step:
        lines.append("No link is weaker, and from that α on a leaf costs as much as it saves.")
    else:
        lines.append("Its leaves save nothing, so it goes even when they are free.")
    return "\n".join(lines)
