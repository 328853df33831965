"""One row's explanations, against brute force over a grid of every kind of row."""

from datetime import datetime, timedelta
from math import inf, nextafter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import laws, strategies
from tests.analysis.test_questions import axis, grid
from tests.helpers import messy, rows_of, table

SMALL = strategies.trees(max_features=2, max_leaves=8, forecasts=True) | strategies.trees(
    max_leaves=5
)


def figures(tree, rows, of):
    if not tree.schema.classes:
        return pc.predict(tree, rows)
    return pc.predict_proba(tree, rows)[:, tree.schema.classes.index(of)]


def question(tree, draws):
    """Options that define a decision, and a plain way to take it."""
    of = tree.schema.classes[0] if tree.schema.classes else None
    if draws.draw(st.booleans()):
        return {}, lambda rows: pc.predict(tree, rows).tolist()
    return {"of": of, "above": 0.4}, lambda rows: (figures(tree, rows, of) > 0.4).tolist()


@given(SMALL, st.data())
def test_a_sufficient_reason_forces_the_decision_and_needs_all_of_its_values(tree, draws):
    (options, decide), row = question(tree, draws), draws.draw(strategies.rows(tree))
    reason = pc.sufficient_reason(tree, row, **options)

    def forces(values):
        return set(decide([other | values for other in grid(tree)])) == set(decide([row]))

    assert (reason.items() <= row.items(), forces(reason)) == (True, True)
    assert not any(forces({k: v for k, v in reason.items() if k != name}) for name in reason)


def distance(row, other, scale):
    def part(name):
        a, b = row[name], other[name]
        if a == b or b is None or b == "unseen":
            return 0 if a == b else inf
        if a is None or isinstance(a, str):
            return 1
        return abs((a - b) / timedelta(days=1) if isinstance(a, datetime) else a - b) / scale[name]

    return sum(map(part, row))


@given(SMALL, st.data())
def test_no_flip_is_nearer_than_the_nearest(tree, draws):
    (options, decide), row = question(tree, draws), draws.draw(strategies.rows(tree))
    fixed = draws.draw(st.sets(st.sampled_from(tree.schema.names), max_size=1))
    scale = {name: draws.draw(st.sampled_from([1, 0.1, 7])) for name in row}
    others = [row]
    for feature in (each for each in tree.schema.features if each.name not in fixed):
        values = axis(feature, [tree])
        if not feature.has_levels:
            values += [
                v + timedelta(microseconds=1) if feature.kind == "date" else nextafter(v, inf)
                for v in values
            ]
        others += [other | {feature.name: value} for other in others for value in values]
    own, *decisions = decide([row, *others])
    flips = [other for other, decision in zip(others, decisions, strict=True) if decision != own]
    found = pc.nearest_flip(tree, row, **options, fixed=fixed, scale=scale)
    assert (found is None) == (not flips)
    if flips:
        assert (decide([found]) != [own], [found[name] for name in fixed]) == (
            True,
            [row[name] for name in fixed],
        )
        assert distance(row, found, scale) == pytest.approx(
            min(distance(row, each, scale) for each in flips)
        )


def test_a_flip_to_a_named_class():
    tree = pc.cart(table([1, 2, 3], list("abc")))
    assert pc.nearest_flip(tree, {"x": 1, "id": 7}) == {"x": nextafter(1.5, inf), "id": 7}
    assert [pc.nearest_flip(tree, {"x": 3}, to=label) for label in "ac"] == [{"x": 1.5}, {"x": 3}]


@given(SMALL, st.data())
def test_dependence_is_none_exactly_when_the_feature_never_matters(tree, draws):
    name, rows = draws.draw(st.sampled_from(tree.schema.names)), grid(tree)
    of = draws.draw(st.sampled_from([None, *tree.schema.classes]))

    def said(rows):
        return (
            pc.predict(tree, rows) if of is None else figures(tree, rows, of).round(12)
        ).tolist()

    pair = pc.dependence(tree, feature=name, of=of)
    assert (pair is None) == (said(rows) == said([row | {name: None} for row in rows]))
    if pair:
        assert (len(set(said(list(pair)))), pair[0] | {name: 0}) == (2, pair[1] | {name: 0})


@given(SMALL, st.sampled_from([0, 0.05, 0.3, 2]), st.data())
def test_trees_are_compared_and_merged_to_a_tolerance(tree, within, draws):
    of, rows = tree.schema.classes[0] if tree.schema.classes else None, grid(tree)
    other = draws.draw(strategies.prunings(tree))
    gaps = abs(figures(tree, rows, of) - figures(other, rows, of))
    row = pc.disagreement(tree, other, of=of, within=within)
    assert (row is None) == (gaps.max() <= within + 1e-14 * bool(of))
    if row:
        assert abs(figures(tree, [row], of) - figures(other, [row], of)) > within
    laws.preserves_predictions(pc.merge_leaves(of=of, within=within), tree, of=of, within=within)


def test_merging_by_probability_keeps_risks_that_labels_would_lose():
    tree = pc.cart(
        table(
            [1] * 10 + [2] * 10 + [3] * 10, list("a" * 9 + "b" + "a" * 9 + "b" + "a" * 6 + "b" * 4)
        )
    )
    sizes = [
        pc.merge_leaves(tree, **options).n_leaves for options in ({"of": "b"}, {"within": 0.21}, {})
    ]
    assert (tree.n_leaves, sizes) == (3, [2, 1, 1])


@given(strategies.trees(forecasts=True), st.data())
def test_contributions_add_up_to_the_forecast(tree, draws):
    why = pc.explain(tree, row := draws.draw(strategies.rows(tree)))
    assert why.baseline + sum(why.contributions.values()) == pytest.approx(
        figures(tree, [row], why.of)[0]
    )
    assert (why.value, why.address) == (pc.predict_one(tree, row), pc.route(tree, [row])[0])
    assert pc.rules(tree)[why.leaf].address == why.address
    assert len([line for line in str(why).splitlines() if ", so it " in line]) == len(why.steps)


def test_a_surrogate_that_answers_gets_the_credit():
    data = pc.dataset(*messy(300, seed=0, classes=2))
    tree = pc.cart(data.take(range(300)), missing="surrogate", max_depth=1)
    (first, *_), name = tree.root.test.surrogates, tree.root.test.feature
    row = next(row for row in rows_of(data) if row[first.test.feature] is not None) | {name: None}
    assert list(pc.explain(tree, row).contributions) == [first.test.feature]
    assert f"{name} gives no answer, but {first.test.feature} is" in str(pc.explain(tree, row))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree, row: pc.sufficient_reason(tree, row, above=0.5), "with of="),
        (lambda tree, row: pc.sufficient_reason(tree, row, of="a"), "give both"),
        (lambda tree, row: pc.nearest_flip(tree, row, to="z"), "to= must be one of"),
        (lambda tree, row: pc.nearest_flip(tree, row, fixed="z"), "no feature 'z'"),
        (lambda tree, row: pc.nearest_flip(tree, row, scale={"x": 0}), "above 0"),
        (lambda tree, row: pc.explain(tree, {}), "no column 'x'"),
        (lambda tree, row: pc.merge_leaves(tree, of="a", within=-1), "at least 0"),
        (lambda tree, row: pc.to_sql(tree, dialect="sqlite", output="proba"), "with of="),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call(pc.cart(table([1, 2, 3], list("abc"))), {"x": 1})


def test_a_flip_measures_and_returns_durations_as_it_does_dates():
    hour = timedelta(hours=1)
    data = pc.dataset({"x": [0, 10, 0, 10], "wait": [hour, hour, 3 * hour, 3 * hour]}, list("abbb"))
    tree, row = pc.cart(data), {"x": 0, "wait": hour}
    assert pc.nearest_flip(tree, row) == {"x": 0, "wait": 2 * hour + timedelta(microseconds=1)}
    assert pc.nearest_flip(tree, {"x": 0, "wait": 3 * hour}) == {"x": 0, "wait": 2 * hour}
    assert "wait is 3600 (<= 7200)" in str(pc.explain(tree, row))
    with pytest.raises(ValueError, match="to= is True"):
        pc.nearest_flip(tree, row, above=0.5, to="b")


def test_a_value_just_past_a_cut_is_not_rounded_onto_it():
    tree = pc.cart(table([2, 3], ["a", "b"]))
    assert "x is 2.5000001 (> 2.5)" in str(pc.explain(tree, {"x": 2.5000001}))
