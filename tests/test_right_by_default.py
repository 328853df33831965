"""Ordinary tables on which a tree library's defaults can quietly give a useless tree."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import laws
from purecart.sklearn import TreeClassifier
from tests.helpers import fits, table


@pytest.mark.parametrize("labels", [["lo.", "hi."], ["lo", "HI "], ["small", "large"]])
def test_classes_that_are_foreign_to_the_tree_are_refused(labels):
    tree = pc.cart(table([1, 2, 3], ["lo", "HI", "HI"]))
    for use in (pc.score, pc.validate, pc.prune_reduced_error, pc.refit):
        with pytest.raises(ValueError, match=r"the tree (has only|learnt that as)"):
            use(tree, on=table([1, 2], labels, like=tree))


@pytest.mark.parametrize("level", ["yes", "YES", "Yes ", "NO", "it’s", "cafe\u0301", "Yes."])
def test_a_respelt_level_is_refused(level):
    tree = pc.id3(table(["Yes", "No", "it's", "café"], [0, 1, 2, 3]))
    for use in (
        lambda: pc.predict(tree, pd.DataFrame({"x": ["Yes", level]})),
        lambda: pc.predict_one(tree, {"x": level}),
        lambda: table([level], [0], like=tree),
        lambda: pc.score(tree, on=table([level], [0])),
    ):
        with pytest.raises(ValueError, match="spell it the same way"):
            use()


def test_a_level_that_is_really_new_goes_the_missing_way():
    tree = pc.cart(table(["AA", "AA", "Yes"], [0, 0, 1]))
    unused = pd.Categorical(["Aa", "Maybe"], ["Aa", "Maybe", "yes"])
    assert pc.predict(tree, {"x": unused}).tolist() == [0, 0]


def test_monotonicity_follows_the_risk_where_every_leaf_says_good():
    bad = [3, 1, 4]
    y = [label for count in bad for label in ["bad"] * count + ["good"] * (10 - count)]
    tree = pc.cart(table(np.repeat([1, 2, 3], 10), y))
    assert set(pc.predict(tree, {"x": [1, 2, 3]})) == {"good"}
    for increasing in (True, False):
        assert pc.monotonic_violation(tree, feature="x", increasing=increasing)


@pytest.mark.parametrize("like", [True, False])
@pytest.mark.parametrize("label", ["no", "maybe"])
def test_a_graft_brings_its_new_levels_and_classes(like, label):
    tree = pc.cart(pc.dataset({"x": [1, 2], "town": ["Ayr"] * 2}, ["no", "yes"]))
    rows = pc.dataset(
        {"x": [2, 2], "town": ["Ayr", "Wick"]}, ["yes", label], like=tree if like else None
    )
    grafted = pc.graft(tree, at=(1,), subtree=pc.cart(rows))
    laws.well_formed(grafted)
    assert (fits(grafted, rows), pc.predict_one(grafted, {"x": 1, "town": "Wick"})) == (True, "no")
    assert pc.from_json(pc.to_json(grafted)) == grafted


def test_a_graft_cannot_bring_a_class_that_the_priors_lack():
    tree = pc.cart(table([1, 2], ["no", "yes"]), priors=[1, 3])
    with pytest.raises(ValueError, match="priors or loss are for"):
        pc.graft(tree, at=(1,), subtree=pc.cart(table([2], ["maybe"])))


@pytest.mark.parametrize(("x", "cut"), [([5.3, 5.6], "5.45"), ([34.8, 34.9], "34.85")])
def test_a_threshold_is_the_clean_number_that_is_shown(x, cut):
    tree = pc.cart(table(x, [0, 1]))
    assert (tree.root.test.threshold, f"x <= {cut} " in str(tree)) == (float(cut), True)


@given(st.sets(st.integers(-(10**7), 10**7), min_size=2, max_size=2), st.integers(-20, 28))
def test_a_threshold_between_decimals_is_their_decimal_midpoint(digits, exponent):
    low, high = (Decimal(each).scaleb(exponent) for each in sorted(digits))
    tree = pc.cart(table([float(low), float(high)], [0, 1]))
    assert tree.root.test.threshold == float((low + high) / 2)


def coded(rows, levels, classes, noise_columns, seed=0):
    """The class is a function of a code."""
    random = np.random.default_rng(seed)
    code, class_of = random.integers(0, levels, rows), random.permutation(levels) % classes
    columns = {f"noise{i}": random.normal(size=rows) for i in range(noise_columns)}
    return pc.dataset(
        columns | {"code": code}, class_of[code], categorical=["code"], task="classification"
    )


@pytest.mark.parametrize("size", [(10_000, 1_000, 50), (5_000, 500, 10), (1_000, 50, 50)], ids=str)
def test_noise_columns_do_not_hide_a_signal_in_many_levels(size):
    parts = (pc.holdout(coded(*size, noise_columns)) for noise_columns in (0, 3))
    alone, with_noise = (pc.score(pc.fit(train), on=test) for train, test in parts)
    assert (alone > 0.98, with_noise) == (True, pytest.approx(alone, abs=0.01))


STAKES = [{}, {"priors": "balanced"}, {"loss": {(1, 0): 19}}, {"criterion": "entropy"}]


@pytest.mark.parametrize("options", [*STAKES, {"weights": 19}], ids=str)
def test_noise_levels_win_no_more_often_than_a_noise_number(options):
    options = dict(options)
    heavy, wins = options.pop("weights", 1), 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        y = (random.random(5000) < 0.05) * 1
        columns = {"levels": random.integers(0, 50, 5000), "number": random.normal(size=5000)}
        data = pc.dataset(columns, y, categorical=["levels"], weights=np.where(y, heavy, 1))
        wins += pc.cart(data, max_depth=1, **options).root.test.feature == "levels"
    assert wins <= 10


def test_balanced_priors_are_equal_among_the_classes_that_have_rows(credit):
    assert pc.cart(credit, priors="balanced") == pc.cart(credit, priors={"good": 1, "bad": 1})
    two_of_three = table([1, 2, 3, 4], list("aabc")).take([0, 1, 2])
    assert pc.cart(two_of_three, priors="balanced").objective.priors == (0.5, 0.5, 0)


def test_a_rare_class_gets_the_split_that_changes_its_risk():
    random = np.random.default_rng(0)
    a, b = random.random((2, 5000))
    data = pc.dataset({"b": b, "a": a}, random.random(5000) < np.where(a > 0.8, 0.25, 0.01))
    test = pc.fit(data).root.test
    assert (test.feature, test.threshold) == ("a", pytest.approx(0.8, abs=0.01))


def test_a_shuffled_index_is_refused():
    frame = pd.DataFrame({"x": [1, 2, 3]}, index=list("abc"))
    y = pd.Series([0, 0, 1], index=list("abc"))
    shuffled = y.iloc[[2, 0, 1]]
    for make in (
        lambda: pc.dataset(frame, shuffled),
        lambda: pc.dataset(frame, y, weights=shuffled + 1),
        lambda: pc.dataset(frame.to_numpy(), y, groups=shuffled),
        lambda: pc.dataset({"x": frame["x"], "z": shuffled}, [0, 0, 1]),
        lambda: TreeClassifier().fit(frame, shuffled),
        lambda: TreeClassifier().fit(frame, y, sample_weight=shuffled + 1),
    ):
        with pytest.raises(ValueError, match="another order"):
            make()
    assert pc.dataset(frame, y.reset_index(drop=True)) == pc.dataset(frame, y)


@pytest.mark.parametrize(
    "options",
    [{}, {"priors": "balanced"}, {"loss": {("bad", "good"): 5}}, {"criterion": "entropy"}],
    ids=str,
)
def test_identifiers_and_noise_levels_cost_less_than_a_point(credit, options):
    def error(extra):
        columns = {name: credit.column(name) for name in credit.schema.names}
        parts = (pc.holdout(pc.dataset(extra | columns, credit.y), seed=seed) for seed in range(10))
        grow = pc.cart(**options)
        return np.mean([pc.score(pc.fit(a, grow=grow), on=b, metric="error") for a, b in parts])

    without = error({})
    for codes in (range(1000), np.random.default_rng(0).integers(0, 300, 1000)):
        assert error({"id": [f"r{code}" for code in codes]}) < without + 0.01


@pytest.mark.parametrize("option", ["weights", "counts"])
def test_the_levels_of_absent_rows_do_not_cost_c45_a_column(option):
    X, y = {"c": [*"aabb" * 3, "y", "z"], "x": [0] * 14}, [*"ppqq" * 3, "p", "p"]
    data = pc.dataset(X, y, **{option: [1] * 12 + [0, 0]})
    assert pc.score(pc.c45(data), on=data) == 1


def test_prune_to_breaks_ties_the_same_way_at_any_scale():
    for seed in range(300):
        y = np.random.default_rng(seed).integers(0, 3, 12)
        trees = (pc.cart(table(range(12), y, weights=[unit] * 12)) for unit in (1, 0.1, 37.3))
        assert len({str(pc.rules(pc.prune_to(tree, leaves=5))) for tree in trees}) == 1
