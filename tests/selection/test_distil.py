import numpy as np
import pytest

import purecart as pc
from purecart import laws
from tests.growing.test_kinds import setting
from tests.helpers import messy, table


@pytest.mark.parametrize(("classes", "metric"), [(0, "squared_error"), (6, "brier")])
def test_it_beats_fit_with_the_real_rows_statistics(classes, metric):
    train, test = pc.holdout(pc.dataset(*messy(4000, seed=0, classes=classes)), test=0.9)
    laws.well_formed(tree := pc.distil(train))
    fitted, loss = pc.fit(train), pc.score(on=test, metric=metric)
    assert (loss(tree) < loss(fitted), tree.n_leaves <= 2 * fitted.n_leaves) == (True, True)
    assert {change.kind for change in pc.diff(tree, pc.refit(tree, on=train))} <= {"value", "proba"}
    assert pc.distil(train) == tree != pc.distil(train, seed=1)


def test_a_table_with_no_noise_loses_nothing(car):
    train, test = pc.holdout(car)
    assert pc.score(pc.distil(train), on=test) > pc.score(pc.fit(train), on=test) - 0.01


def test_the_forecasts_are_the_teachers_and_absent_rows_teach_nothing():
    def teacher(rows):
        assert rows.column("x").max() < 50
        return np.where(rows.column("x")[:, None] < 20, [0.999, 0.001], [0.3, 0.7])

    tree = pc.distil(
        table(range(100), [0, 1] * 50, counts=[2] * 50 + [0] * 50), teacher=teacher, leaves=2
    )
    assert pc.predict_proba(tree, {"x": [19, 20]})[:, 1] == pytest.approx([0.001, 0.7])
    assert tree[(0,)].stats == pc.ClassStats(40, (20, 20))
    with pytest.raises(ValueError, match="probabilities of the 2 classes"):
        pc.distil(table([1, 2], [0, 1]), teacher=lambda rows: rows.y)


@pytest.mark.parametrize("kind", ["poisson", "survival"])
def test_rates_are_distilled_too(kind):
    data, _ = setting(kind)
    laws.well_formed(tree := pc.distil(data, leaves=4))
    assert (tree.n_leaves, pc.score(tree, on=data) > 0.1) == (4, True)


@pytest.mark.parametrize("y", [["a"], [1.5], ["a", "a"], [1.5, 2.5]])
def test_tiny_tables(y):
    assert pc.distil(table([1] * len(y), y)).n_leaves == 1
