import numpy as np
import pytest
from sklearn import metrics

import purecart as pc
from tests.helpers import messy, table


@pytest.mark.parametrize("blend", [False, True])
@pytest.mark.parametrize("classes", [2, 4, 40])
def test_metrics_for_classes_are_scikit_learns(classes, blend):
    weights = np.random.default_rng(0).random(900)
    train, test = pc.holdout(pc.dataset(*messy(900, seed=0, classes=classes), weights=weights))
    tree = pc.cart(train, min_samples_leaf=9)
    proba, truth = pc.predict_proba(tree, test, blend=blend), test.y[:, None] == tree.schema.classes
    weighted = {"sample_weight": test.weights}
    expected = {
        "error": 1
        - metrics.accuracy_score(test.y, pc.predict(tree, test, blend=blend), **weighted),
        "brier": metrics.mean_squared_error(truth, proba, **weighted) * classes,
        "log_loss": metrics.log_loss(test.y, proba, **weighted),
        "auc": metrics.roc_auc_score(truth, proba.round(13), **weighted),
    }
    assert {m: pc.score(tree, on=test, metric=m, blend=blend) for m in expected} == pytest.approx(
        expected
    )


def test_many_classes_are_looked_up_as_few_are():
    data = table(range(600), np.arange(600) // 2, task="classification")
    tree, few = pc.cart(data, criterion="entropy", max_depth=8), data.take([0, 7, 599])
    right = pc.predict_proba(tree, few)[range(3), few.y]
    assert pc.score(tree, on=few, metric="log_loss") == pytest.approx(-np.log(right).mean())


def test_metrics_for_numbers():
    tree, data = pc.cart(table([1, 2], [0.0, 4.0])), table([1, 2], [1.0, 7.0], counts=[3, 1])
    assert [pc.score(tree, on=data, metric=m) for m in ("squared_error", "absolute_error")] == [
        3,
        1.5,
    ]
    with pytest.raises(ValueError, match="metric must be"):
        pc.score(tree, on=data, metric="auc")


def test_the_auc_needs_two_classes(loan, loan_tree):
    with pytest.raises(ValueError, match="two classes"):
        pc.score(loan_tree, on=loan.take([0]), metric="auc")
