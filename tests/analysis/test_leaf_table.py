from math import log

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import purecart as pc
from tests.growing.test_kinds import setting
from tests.helpers import messy, table


def test_a_classes_interval_is_wilsons(credit):
    train, test = pc.holdout(credit)
    tree = pc.cart(train, max_depth=3, priors="balanced")
    for row in pc.leaf_table(tree, on=test):
        for sample, data in ((row, train), (row.new, test)):
            y = pc.rows_at(tree, at=row.rule.address, on=data).y
            assert (sample.rows, sample.share) == pytest.approx((len(y), len(y) / len(data)))
            if len(y):
                expected = stats.binomtest((y == "bad").sum(), len(y)).proportion_ci(
                    method="wilson"
                )
                assert (sample.observed, *sample.interval) == pytest.approx(
                    ((y == "bad").mean(), *expected)
                )
        rows = pc.rows_at(tree, at=row.rule.address, on=train)
        assert row.forecast == pc.predict_proba(tree, rows)[0, 0]


@pytest.mark.parametrize("rows", [2, 3, 10, 5000])
def test_a_means_interval_is_students(rows):
    y = np.random.default_rng(0).normal(size=rows)
    (row,) = pc.leaf_table(pc.cart(table([1] * rows, y)))
    assert row.interval == pytest.approx(tuple(stats.ttest_1samp(y, 0).confidence_interval()))


def test_a_rates_interval_inverts_the_score_test():
    (row,) = pc.leaf_table(pc.cart(table([1, 1], [3, 4], exposure=[10, 30])))
    scores = [(7 - 40 * end) / (40 * end) ** 0.5 for end in row.interval]
    assert scores == pytest.approx(stats.norm.interval(0.95)[::-1])


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_counts_are_rows_and_the_scale_of_weights_is_nothing(classes):
    columns, y, counts = *messy(200, 0, classes), np.arange(200) % 4

    def figures(data):
        frame = pd.DataFrame(pc.to_records(pc.leaf_table(pc.cart(data, max_depth=2), on=data)))
        return frame.drop(columns="rule").to_numpy(float)

    expanded = pc.dataset(columns, y).take(np.arange(200).repeat(counts))
    np.testing.assert_allclose(
        figures(pc.dataset(columns, y, counts=counts)), figures(expanded), atol=1e-12
    )
    light, heavy = (figures(pc.dataset(columns, y, weights=counts * s)) for s in (1e-3, 50))
    np.testing.assert_allclose(light, heavy, atol=1e-12)


def test_the_stability_index_and_leaves_with_too_few_rows():
    tree = pc.cart(table([1, 1, 1, 2], [0.5, 0.5, 0.5, 7]))
    leaves = pc.leaf_table(tree, on=table([1, 2, 2, 2], [1.5] * 4))
    assert (leaves.psi, leaves[1].interval, pc.leaf_table(tree).psi) == (
        pytest.approx(log(3)),
        None,
        None,
    )
    lopsided = pc.leaf_table(tree, on=table([1] * 4, [1.5] * 4))
    assert (lopsided[1].new, lopsided[1].psi) == (
        pc.Sample(0, 0, None, None),
        pytest.approx(log(2) / 8),
    )


@pytest.mark.parametrize("kind", ["poisson", "survival", "median"])
def test_every_kind_has_a_table(kind):
    data, grow = setting(kind)
    leaves = pc.leaf_table(pc.truncate(grow(data), depth=2), on=data)
    assert [row.new.observed for row in leaves] == pytest.approx([row.observed for row in leaves])
    assert "Population stability index: 0\n" in f"{leaves}\n"


def test_held_out_importance_sees_through_noise():
    random = np.random.default_rng(0)
    flag, noise = random.integers(0, 2, 2000), random.random(2000)
    data = pc.dataset({"flag": flag, "noise": noise}, random.random(2000) < 0.3 + 0.3 * flag)
    train, test = pc.holdout(data)
    tree = pc.cart(train)
    gains = pc.importance(tree, on=test)
    assert (next(iter(pc.importance(tree))), gains["flag"] > 0 > gains["noise"]) == ("noise", True)
    loss = pc.score(on=test, metric="brier")
    assert sum(gains.values()) == pytest.approx(
        len(test) * (loss(pc.truncate(tree, depth=0)) - loss(tree))
    )
    assert pc.importance(tree, on=train) == pytest.approx(pc.importance(tree))


@pytest.mark.parametrize("rows", range(1, 30))
def test_a_pure_leafs_interval_reaches_its_end(rows):
    tree = pc.cart(pc.dataset({"x": range(2 * rows)}, ["a"] * rows + ["b"] * rows))
    none, every = (row.interval for row in pc.leaf_table(tree, of="b"))
    assert (none[0], every[1]) == (0, 1)
