from datetime import datetime, timedelta
from itertools import combinations, product
from math import inf

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import strategies
from purecart.analysis import search
from tests.helpers import branches, messy, shape, table

SMALL = strategies.trees(max_features=2, max_leaves=8) | strategies.trees(max_leaves=4)


def axis(feature, trees):
    """A value in every stretch that the trees can tell apart, in order."""
    if feature.has_levels:
        return list(feature.levels)
    tests = [test for tree in trees for test in shape(tree).values()]
    tests += [surrogate.test for test in tests for surrogate in test.surrogates]
    cuts = sorted({test.threshold for test in tests if test.feature == feature.name})
    return [*cuts, datetime(2030, 1, 1) if feature.kind == "date" else 1e10]


def grid(*trees):
    features = trees[0].schema.features
    axes = [[*axis(f, trees), None, *["unseen"] * f.has_levels] for f in features]
    return [dict(zip(trees[0].schema.names, values, strict=True)) for values in product(*axes)]


@given(SMALL)
def test_every_row_matches_one_rule_which_gives_the_prediction(tree):
    rules, rows = pc.rules(tree), grid(tree)
    assert len(rules) == tree.n_leaves
    for row, value, address in zip(
        rows, pc.predict(tree, rows).tolist(), pc.route(tree, rows), strict=True
    ):
        assert [(rule.value, rule.address) for rule in rules if rule.matches(row)] == [
            (value, address)
        ]
        assert pc.predict_one(tree, row) == value


def test_rules_merge_conditions_on_one_feature():
    tree = pc.cart(table([1, 2, 3, 4, None], list("abbcc")))
    assert list(map(str, pc.rules(tree))) == [
        "if x <= 1.5 then a  (100% a, 20.0% of rows)",
        "if 1.5 < x <= 3.5 then b  (100% b, 40.0% of rows)",
        "if x > 3.5 or missing then c  (100% c, 40.0% of rows)",
    ]
    assert str(pc.rules(pc.truncate(tree, depth=0))) == "always b  (40.0% b, 100% of rows)"


@given(SMALL, st.data())
def test_disagreement_agrees_with_a_grid(a, draws):
    b = draws.draw(strategies.prunings(a) | strategies.trees(schema=a.schema, max_leaves=4))
    rows, row = grid(a, b), pc.disagreement(a, b)
    assert (row is None) == (pc.predict(a, rows).tolist() == pc.predict(b, rows).tolist())
    assert row is None or pc.predict_one(a, row) != pc.predict_one(b, row)


@given(SMALL, st.data())
def test_counterexample_agrees_with_a_grid(tree, draws):
    feature, rows = draws.draw(st.sampled_from(tree.schema.features)), grid(tree)
    values = axis(feature, [tree])
    low, high = sorted(draws.draw(st.tuples(*[st.integers(0, len(values) - 1)] * 2)))
    wanted, allowed = draws.draw(
        st.sampled_from(
            [
                (None, [None]),
                (values[low], [values[low]]),
                (
                    values[low : high + 1] if feature.has_levels else (values[low], values[high]),
                    values[low : high + 1],
                ),
            ]
        )
    )
    value = tree[draws.draw(strategies.addresses(tree, branches=False))].value
    row = pc.counterexample(tree, where={feature.name: wanted}, predicts=value)
    assert (row is None) == all(
        pc.predict_one(tree, r) == value for r in rows if r[feature.name] in allowed
    )
    if row is not None:
        assert pc.predict_one(tree, row) != value
        assert row[feature.name] in allowed or allowed[0] <= row[feature.name] <= allowed[-1]


@given(
    strategies.trees(kinds=["number", "ordered", "date"], max_features=2, max_leaves=7),
    st.booleans(),
    st.data(),
)
def test_monotonic_violation_agrees_with_a_grid(tree, increasing, draws):
    feature, classes = draws.draw(st.sampled_from(tree.schema.features)), tree.schema.classes
    of, name, values = (
        draws.draw(st.sampled_from([None, *classes])),
        feature.name,
        axis(feature, [tree]),
    )

    followed = classes[1] if of is None and len(classes) == 2 else of

    def scores(rows):
        said = (
            pc.predict(tree, rows).tolist()
            if followed is None
            else pc.predict_proba(tree, rows)[:, classes.index(followed)].round(12)
        )
        return [
            (classes.index(s) if isinstance(s, str) else s) * (1 if increasing else -1)
            for s in said
        ]

    lines = [[row | {name: value} for value in values] for row in grid(tree) if row[name] is None]
    falls = any(a > b for line in lines for a, b in combinations(scores(line), 2))
    pair = pc.monotonic_violation(tree, feature=name, of=of, increasing=increasing)
    assert (pair is not None) == falls
    if pair:
        low, high = pair
        rank = feature.codes.get if feature.has_levels else lambda value: value
        assert (low | {name: high[name]} == high, rank(low[name]) < rank(high[name])) == (
            True,
            True,
        )
        assert scores([low]) > scores([high])


def test_a_difference_in_an_interval_1e_12_wide_is_found():
    a = pc.cart(table([0, 2], [0.0, 1.0]))
    b = a.with_root(evolve(a.root, test=pc.Threshold("x", 1 + 1e-12)))
    assert 1 < pc.disagreement(a, b)["x"] <= 1 + 1e-12
    assert (
        1
        < pc.counterexample(b, where={"x": (1 + 1e-13, None)}, predicts=(0.5, None))["x"]
        <= 1 + 1e-12
    )
    dip = pc.cart(table([1 - 1e-12, 1, 1 + 1e-12], [5.0, 4.0, 6.0]))
    assert abs(pc.monotonic_violation(dip, feature="x")[1]["x"] - 1) < 1e-12
    assert pc.monotonic_violation(dip, feature="x", where={"x": (1, inf)}) is None


def test_missing_values_unseen_levels_and_extremes_count():
    a = pc.cart(table(["p", "q"], [0, 1]))
    assert pc.disagreement(a, a.with_root(evolve(a.root, test=evolve(a.root.test, missing=1)))) == {
        "x": None
    }
    assert pc.disagreement(a, pc.cart(table(["p", "p", "q", "r"], [0, 0, 1, 1]))) == {"x": "r"}
    for x in (
        [-inf, 0],
        [1e308, inf],
        [datetime(2020, 1, 1), datetime(2020, 1, 1) + timedelta(microseconds=1)],
    ):
        tree = pc.cart(table(x, [0, 1]))
        for label in (0, 1):
            assert (
                pc.predict_one(
                    tree,
                    pc.counterexample(
                        tree, where={"x": (None, None)}, predicts=lambda v, k=label: v != k
                    ),
                )
                == label
            )


def test_too_many_patterns_of_surrogates_are_refused(monkeypatch):
    tree = pc.cart(pc.dataset(*messy(200, seed=0)), missing="surrogate")
    monkeypatch.setattr(search, "MOST_STEPS_WITH_SURROGATES", 2)
    with pytest.raises(ValueError, match="surrogates"):
        pc.disagreement(tree, pc.prune(tree, alpha=0.7))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (pc.counterexample(where={"purpose": "yacht"}, predicts="good"), "no level 'yacht'"),
        (pc.counterexample(where={"purpose": []}, predicts="good"), "no level of"),
        (pc.counterexample(where={}, predicts="great"), "no level 'great'"),
        (pc.counterexample(where={"age": (1, 2, 3)}, predicts="good"), "low, high"),
        (pc.counterexample(where={"age": (2, 1)}, predicts="good"), "is empty"),
        (pc.monotonic_violation(feature="purpose"), "no order"),
        (pc.monotonic_violation(feature="age", of="great"), "one of the classes"),
        (lambda tree: pc.disagreement(tree, pc.cart(table([1], [0.5]))), "regression"),
        (
            lambda tree: pc.disagreement(tree, pc.cart(pc.dataset({"age": ["old"]}, ["bad"]))),
            "'age' differently",
        ),
    ],
)
def test_bad_questions_are_named(credit_tree, ask, message):
    with pytest.raises(ValueError, match=message):
        ask(credit_tree)


@given(strategies.trees(), st.data())
def test_diff_lists_the_topmost_collapses(tree, draws):
    pruned = draws.draw(strategies.prunings(tree))
    expected = [
        at for at, node in pc.walk(pruned) if isinstance(node, pc.Leaf) and at in branches(tree)
    ]
    assert [(c.address, c.kind) for c in pc.diff(tree, pruned)] == [
        (at, "collapsed") for at in expected
    ]
    assert [(c.address, c.kind) for c in pc.diff(pruned, tree)] == [
        (at, "split") for at in expected
    ]
    assert pc.is_pruning_of(pruned, tree)
    assert pc.is_pruning_of(tree, pruned) == (not expected)


def test_diff_names_other_changes(loan, loan_tree):
    refitted = pc.refit(loan_tree, on=loan.take([0, 1, 2]))
    assert [change.kind for change in pc.diff(loan_tree, refitted)] == [
        "value",
        "stats",
        "stats",
        "stats",
        "value",
    ]
    assert not pc.is_pruning_of(refitted, loan_tree)
    assert "(): test changed from Subset" in str(pc.diff(loan_tree, pc.id3(loan)))
    assert (
        str(pc.diff(pc.truncate(loan_tree, depth=0), loan_tree))
        == "(): the leaf 同意 was split on 有房子"
    )
    assert str(pc.diff(loan_tree, loan_tree)) == "no changes"
    amounts = pc.cart(table([1, 2], [0.5, 1.5]))
    assert not pc.is_pruning_of(pc.refit(amounts, on=table([1, 2], [0.5, 1.6])), amounts)


@given(strategies.trees(surrogates=False, priors_and_loss=False))
def test_importances_sum_to_the_impurity_removed(tree):
    before, after = (pc.cost_complexity(t, alpha=0) for t in (pc.truncate(tree, depth=0), tree))
    gains = pc.importance(tree)
    assert (set(gains), sum(gains.values())) == (
        set(tree.schema.names),
        pytest.approx(before - after, abs=1e-9),
    )
    assert list(gains.values()) == sorted(gains.values(), reverse=True)
