"""`weights=` are relative, and `counts=` stand for the expanded table."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostClassifier

import purecart as pc
from purecart import strategies
from purecart.sklearn import TreeClassifier
from tests.helpers import messy, rows_of, shape, table

SCALES = [1 / 700, 0.1, 1000.0, 1e-30, 1e30]


def remade(data, **by_row):
    return pc.dataset(rows_of(data), data.y, like=data, **by_row)


def growers(data):
    limits = st.sampled_from(
        [
            {},
            {"min_samples_leaf": 3},
            {"min_samples_split": 7},
            {"max_leaf_nodes": 3},
            {"min_impurity_decrease": 0.013},
        ]
    )
    methods = [
        (pc.cart, {}),
        (pc.cart, {"missing": "surrogate"}),
        (pc.cart, {"categories": "one_vs_rest"}),
    ]
    if classes := data.schema.classes:
        methods += [(pc.id3, {}), (pc.id3, {"gain_ratio": True}), (pc.c45, {})]
        methods += [(pc.cart, {"priors": list(range(1, len(classes) + 1))})]
    return st.builds(lambda m, limit: m[0](**m[1], **limit), st.sampled_from(methods), limits)


def results(grow, data):
    """The tests of a tree, and of what each pruner and rule makes of it."""
    tree = grow(data)
    stages = [
        pc.prune(cp=0.07),
        pc.prune(ccp_alpha=0.03),
        pc.prune_to(leaves=3),
        pc.prune_reduced_error(on=data),
    ]
    stages += [pc.prune_pessimistic(), pc.prune_pessimistic(raise_on=data)] * bool(
        data.schema.classes
    )
    trees = [tree, *(stage(tree) for stage in stages), pc.validate(tree, on=data, rule="1se").tree]
    return tree.n_rows, list(map(shape, trees))


@given(strategies.datasets(), st.sampled_from(SCALES), st.data())
def test_the_scale_of_the_weights_changes_no_grower_or_pruner(data, scale, draws):
    grow = draws.draw(growers(data))
    assert results(grow, remade(data, weights=data.weights * scale)) == results(grow, data)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("grow", [pc.cart(), pc.c45()], ids=repr)
def test_the_scale_of_the_weights_changes_no_choice_on_credit(credit, grow, scale):
    scaled = remade(credit, weights=np.full(1000, scale))
    assert results(grow, scaled) == results(grow, credit)
    ours, plain = (pc.cross_validate(data, grow=grow, rule="1se") for data in (scaled, credit))
    assert (shape(ours.tree), ours.std_errors) == (
        shape(plain.tree),
        pytest.approx(plain.std_errors),
    )
    assert ours.tree.root.stats.weight == pytest.approx(1000 * scale)
    assert pc.from_json(pc.to_json(ours.tree)).n_rows == 1000


def test_boosting_c45_learns():
    X = np.random.default_rng(0).normal(size=(300, 2))
    model = AdaBoostClassifier(TreeClassifier(method="c45", max_depth=2), n_estimators=5)
    first = model.fit(X, y := X[:, 0] * X[:, 1] > X[:, 0]).estimators_[0].tree_
    assert shape(first) == shape(pc.c45(pc.dataset(X, y), max_depth=2)) != {}


def counted_and_expanded(data, counts):
    counted = remade(data, weights=data.weights, counts=counts)
    return counted, data.take(np.arange(len(data)).repeat(counts))


@given(strategies.datasets(), st.data())
def test_counts_grow_and_prune_as_the_expanded_table_does(data, draws):
    counts = [1 + draws.draw(st.integers(0, 2))]
    counts += [draws.draw(st.integers(0, 4)) for _ in range(len(data) - 1)]
    grow, (counted, expanded) = draws.draw(growers(data)), counted_and_expanded(data, counts)
    assert results(grow, counted) == results(grow, expanded)


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize("missing", ["learn", "surrogate"])
def test_counts_act_as_the_expanded_table_on_many_levels(classes, missing):
    data = pc.dataset(*messy(300, seed=3, classes=classes, levels=40))
    counted, expanded = counted_and_expanded(data, np.random.default_rng(0).integers(0, 5, 300))
    grow = pc.cart(missing=missing, min_samples_leaf=4)
    assert results(grow, counted) == results(grow, expanded)


@pytest.mark.parametrize(
    ("by_row", "message"),
    [
        ({"counts": [1, -1]}, "whole numbers.*row 1"),
        ({"counts": [1.5, 1]}, "whole numbers.*row 0"),
        ({"counts": [1, None]}, "whole numbers"),
        ({"counts": [1, 3e9]}, "to 2,000,000,000"),
        ({"counts": [0, 0]}, "counts are all zero"),
        ({"counts": [0, 1], "weights": [1, 0]}, "counts or weights are all zero"),
        ({"counts": [1]}, "differ in length"),
        ({"groups": ["a", None]}, "every row"),
        ({"groups": "absent"}, "no column 'absent'"),
    ],
)
def test_bad_counts_and_groups_are_named(by_row, message):
    with pytest.raises(ValueError, match=message):
        table([1, 2], [0, 1], **by_row)


def test_levels_with_one_median_line_up_alike_under_any_weights():
    grow = pc.cart(criterion="absolute_error", min_samples_leaf=3, max_depth=2)
    for seed in range(400):
        random = np.random.default_rng(seed)
        X, y = {"level": random.choice(list("abcdefghijklmnop"), 40)}, random.poisson(2, 40)
        weights, counts = random.random(40), random.integers(1, 4, 40)
        counted = pc.dataset(X, y, weights=weights, counts=counts, task="regression")
        scaled = pc.dataset(X, y, weights=3 * weights, task="regression")
        changes = pc.diff(grow(counted), grow(scaled.take(np.arange(40).repeat(counts))))
        assert {change.kind for change in changes} == {"stats"}, seed
