import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import purecart as pc
from purecart import laws, strategies
from tests.helpers import branches, fits, messy, rows_of, shape, table

SALARIES = [
    1000,
    2000,
    7000,
    7100,
    3000,
    3500,
    3600,
    8000,
    9000,
    9200,
    8600,
    7800,
    10000,
    6500,
    3000,
]
GROWERS = [
    pc.cart(),
    pc.cart(categories="one_vs_rest"),
    pc.id3(),
    pc.id3(gain_ratio=True),
    pc.c45(),
]


def with_salary(loan, **options):
    return pc.dataset(
        [row | {"salary": s} for row, s in zip(rows_of(loan), SALARIES, strict=True)],
        loan.y,
        **options,
    )


def test_the_impurities_of_the_loan_table():
    assert pc.gini([9, 6]) == pytest.approx(12 / 25)
    assert pc.entropy([9, 6]) == pytest.approx(0.970951, abs=1e-6)
    assert pc.gini([0, 0]) == pc.entropy([3, 0]) == 0
    with pytest.raises(ValueError, match="negative"):
        pc.gini([-1, 2])


def test_the_loan_tables_gini_values(loan):
    scores = pc.split_scores(loan, categories="one_vs_rest")
    assert {(s.test.feature, *s.test.left): s.impurity for s in scores} == pytest.approx(
        {
            ("年龄", "青年"): 11 / 25,
            ("年龄", "中年"): 12 / 25,
            ("年龄", "老年"): 11 / 25,
            ("有工作", "否"): 8 / 25,
            ("有房子", "否"): 4 / 15,
            ("信贷情况", "非常好"): 4 / 11,
            ("信贷情况", "好"): 64 / 135,
            ("信贷情况", "一般"): 8 / 25,
        }
    )
    assert [s.test.feature for s in scores[:3]] == ["有房子", "有工作", "信贷情况"]


def test_the_loan_tables_gains_and_ratios(loan):
    scores = pc.split_scores(loan, criterion="entropy", categories="multiway")
    assert [(s.test.feature, round(s.gain, 6), round(s.gain_ratio, 6)) for s in scores] == [
        ("有房子", 0.419973, 0.432538),
        ("信贷情况", 0.362990, 0.231854),
        ("有工作", 0.323650, 0.352447),
        ("年龄", 0.083007, 0.052372),
    ]


@given(strategies.datasets(), st.sampled_from(["subset", "one_vs_rest"]))
@example(table(["a", "a", "b", None, "c"], list("AAABA")), "one_vs_rest")
def test_the_best_score_is_the_gain_of_carts_first_split(data, categories):
    stump, scores = (
        pc.cart(data, categories=categories, max_depth=1),
        pc.split_scores(data, categories=categories),
    )
    if stump.n_leaves == 2:
        weight = data.weights.sum()
        assert scores[0].impurity * weight == pytest.approx(
            pc.cost_complexity(stump, alpha=0), abs=1e-9
        )
        assert scores[0].gain * weight == pytest.approx(
            sum(pc.importance(stump).values()), abs=1e-9
        )
        assert scores[0].test.feature == stump.root.test.feature


@pytest.mark.parametrize("grow", GROWERS, ids=repr)
def test_every_grower_finds_the_textbook_tree(loan, grow):
    assert pc.to_dict(grow(loan)) == {
        "有房子": {"否": {"有工作": {"否": "拒绝", "是": "同意"}}, "是": "同意"}
    }


def test_the_salary_trap(loan):
    trap = with_salary(loan, categorical=["salary"])
    assert [grow(trap).root.test.feature for grow in GROWERS] == [
        "salary",
        "有房子",
        "salary",
        "有房子",
        "有房子",
    ]
    best = pc.split_scores(trap, criterion="entropy", categories="multiway")[0]
    assert (best.gain, best.gain_ratio) == pytest.approx((0.970951, 0.257304), abs=1e-6)
    for grow in (pc.cart, pc.id3):
        assert shape(grow(with_salary(loan))) == {(): pc.Threshold("salary", 5050.0, 1)}


def mean_score(learn, data):
    splits = (pc.holdout(data, seed=seed) for seed in range(20))
    return np.mean(
        [(pc.score(tree := learn(train), on=test), tree.n_leaves) for train, test in splits], axis=0
    )


@pytest.mark.parametrize(
    ("learn", "least"), [(pc.cart(), 0.968), (pc.fit(), 0.965), (pc.id3(), 0.90)], ids=repr
)
def test_accuracy_on_car(car, learn, least):
    assert mean_score(learn, car)[0] >= least


def test_pruning_pays_on_credit(credit):
    (full, full_leaves), (pruned, pruned_leaves) = (
        mean_score(pc.cart, credit),
        mean_score(pc.fit, credit),
    )
    assert pruned > full + 0.02
    assert pruned_leaves < full_leaves / 5


@pytest.mark.parametrize(
    "limit",
    [
        {"max_depth": 3},
        {"min_samples_split": 60},
        {"min_samples_leaf": 25},
        {"max_leaf_nodes": 13},
        {"min_impurity_decrease": 0.004},
    ],
    ids=repr,
)
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_limits_mean_what_they_do_in_scikit_learn(limit, criterion):
    random = np.random.default_rng(3)
    X, weights = random.random((600, 4)).astype(np.float32), random.random(600) + 0.5
    y = X[:, 0] + X[:, 1] * X[:, 2] + random.normal(size=600) / 4
    y, peer = (
        (y, DecisionTreeRegressor)
        if criterion == "squared_error"
        else (np.digitize(y, [0.5, 1]), DecisionTreeClassifier)
    )
    limit = {"min_samples_leaf": 8} | limit
    ours = pc.cart(pc.dataset(X, y, weights=weights), criterion=criterion, **limit)
    theirs = peer(criterion=criterion, **limit).fit(X, y, weights)
    assert ours.n_leaves == theirs.get_n_leaves()
    np.testing.assert_allclose(pc.predict(ours, X), theirs.predict(X))


def test_min_impurity_leaves_purer_nodes_alone(credit, credit_tree):
    expected = pc.prune_where(credit_tree, predicate=lambda node: pc.gini(node.stats) < 0.3)
    assert pc.cart(credit, min_impurity=0.3) == expected != credit_tree


@pytest.mark.parametrize("leaves", [1, 2, 3, 7, 20])
def test_multiway_trees_keep_to_a_leaf_budget(car, leaves):
    tree = pc.id3(car, max_leaf_nodes=leaves)
    assert leaves - 2 < tree.n_leaves <= leaves
    assert pc.is_pruning_of(tree, pc.id3(car))


@given(strategies.datasets(task="classification"))
def test_c45_and_surrogate_trees_obey_the_laws(data):
    grown = pc.c45(data, min_samples_leaf=1)
    for tree in (
        grown,
        pc.prune_pessimistic(grown, raise_on=data),
        pc.cart(data, missing="surrogate"),
    ):
        for law in (
            laws.well_formed,
            laws.alphas_increase,
            laws.path_is_nested,
            laws.pruning_is_optimal,
            laws.pruning_is_monotone,
        ):
            law(tree)


def test_c45_lowers_a_threshold_to_a_training_value():
    assert pc.c45(table([1, 2, 3, 10, 11, 12], list("aaabbb"))).root.test.threshold == 3
    assert fits(pc.c45(data := table([-np.inf] * 3 + [1] * 3, list("aaabbb"))), data)


def test_surrogates_stand_in_for_a_missing_value():
    data = pc.dataset(
        {"a": [1, 2, 3, 4, 5, 6, None], "b": [9, 8, 7, 3, 2, 1, 1]}, list("xxxyyyy"), drop=[]
    )
    tree = pc.cart(data.take(range(6)), missing="surrogate")
    assert tree.root.test.surrogates == (pc.Surrogate(pc.Threshold("b", 5.0), reverse=True),)
    assert pc.predict(tree, {"a": [None] * 3, "b": [9, 1, None]}).tolist() == ["x", "y", "x"]


def test_priors_and_loss_go_by_class_name(credit):
    lone = pc.cart(credit, max_depth=0, priors={"good": 1, "bad": 3})
    assert (lone.root.value, lone.objective.priors) == ("bad", (0.75, 0.25))
    np.testing.assert_allclose(pc.predict_proba(lone, credit.take([0])), [[0.75, 0.25]])
    wary = pc.cart(credit, max_depth=0, loss={"bad": {"good": 5}})
    assert wary == pc.cart(credit, max_depth=0, loss={("bad", "good"): 5})
    assert (wary.root.value, pc.cost_complexity(wary, alpha=0)) == ("bad", 700)
    assert pc.predict(wary, credit.take([0]), blend=True).tolist() == ["bad"]
    np.testing.assert_allclose(pc.predict_proba(wary, credit.take([0])), [[0.3, 0.7]])


def test_a_users_criterion_grows_the_tree_and_then_asks_for_a_cost(credit):
    tree = pc.cart(
        credit, criterion=lambda stats: 1 - stats.counts.max(axis=0) / stats.weight, max_depth=1
    )
    assert pc.cost_complexity(tree, alpha=0, cost="error") == 283
    with pytest.raises(ValueError, match="cost="):
        pc.prune(tree, alpha=1)
    assert pc.cart(credit, criterion=pc.entropy) == pc.cart(credit, criterion="entropy")


def test_ordered_levels_split_in_order():
    import pandas as pd

    sizes = pd.Categorical(["S", "M", "L", "S"], ["S", "M", "L", "XL"], ordered=True)
    tree = pc.cart(table(sizes, [0, 1, 0, 0]))
    assert [test.left for test in shape(tree).values()] == [("S",), ("S", "M")]
    assert pc.predict(tree, {"x": ["XL", "M"]}).tolist() == [0, 1]


def test_a_real_signal_in_many_levels_is_still_found():
    columns, _ = messy(3000, seed=0, levels=60, missing=0)
    y = [int(level[1:]) % 2 ^ (row % 10 == 0) for row, level in enumerate(columns["kind"])]
    columns["id"] = [f"r{row}" for row in range(3000)]
    assert pc.cart(pc.dataset(columns, y), max_depth=1).root.test.feature == "kind"


def test_a_thousand_classes():
    data = pc.dataset(np.arange(3000.0)[:, None], np.arange(3000) // 3, task="classification")
    tree = pc.cart(data, criterion="entropy")
    assert (len(branches(tree)), fits(tree, data)) == (999, True)


@pytest.mark.parametrize(
    ("grow", "error", "message"),
    [
        (pc.cart(criterion="squared_error"), ValueError, "criterion for classification"),
        (pc.cart(categories="multiway"), ValueError, "categories must be"),
        (pc.cart(missing="drop"), ValueError, "missing must be"),
        (pc.cart(max_depth=-1), ValueError, "max_depth"),
        (pc.cart(min_samples_leaf=0.1), ValueError, "min_samples_leaf must be a whole number"),
        (pc.c45(min_samples_leaf=0), ValueError, "min_samples_leaf"),
        (pc.cart(threads=0), ValueError, "threads"),
        (pc.cart(priors={"同意": 1}), ValueError, "each of"),
        (pc.cart(priors={"yes": 1}), ValueError, "names 'yes'"),
        (pc.cart(loss={"同意": 1}), TypeError, "truth"),
        (pc.cart(loss=[[1, 1], [1, 0]]), ValueError, "0 for right answers"),
        (pc.cart(loss=[[0, -1], [1, 0]]), ValueError, "0 or more"),
        (pc.cart(criterion=lambda stats: float(max(stats.counts))), TypeError, "numpy"),
        (
            pc.cart(criterion=lambda stats: (stats.counts * np.log(stats.counts)).sum(0)),
            ValueError,
            "NaN",
        ),
    ],
    ids=repr,
)
def test_bad_options_are_named(loan, grow, error, message):
    with pytest.raises(error, match=message):
        grow(loan)


@pytest.mark.parametrize("grow", [pc.id3(), pc.c45(), pc.cart(priors=[1, 1])], ids=repr)
def test_some_methods_need_classes(grow):
    with pytest.raises(ValueError, match="regression"):
        grow(table([1, 2], [0.5, 1.5]))


@pytest.mark.parametrize("grow", [pc.cart(), pc.cart(missing="surrogate")], ids=repr)
def test_a_node_with_no_split_reads_no_column(grow):
    data = pc.dataset({"c": list("aabc"), "v": [-100.0] * 4}, [0.0, 1.0, 10.0, 11.0])
    assert grow(data).n_leaves == 3


def test_surrogates_do_not_chase_a_row_that_no_cut_can_reach():
    assert pc.cart(table([*range(50), None], [0] * 50 + [1]), missing="surrogate").n_leaves == 1


def test_a_class_with_no_rows_needs_no_prior_and_still_counts_as_an_error():
    data = table([1, 2, 3], list("abc"))
    tree = pc.cart(data.take([0, 1]), priors={"a": 1, "b": 2})
    assert pc.validate(tree, on=data.take([2])).errors == (1, 1)
