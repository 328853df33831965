import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import purecart as pc
from purecart.sklearn import TreeClassifier
from tests.helpers import rows_of

FOLDS = np.arange(1000) % 4


def by_depth(depth):
    return pc.cart(max_depth=depth)


@pytest.mark.parametrize("metric", [None, "brier", "auc"])
def test_cross_score_is_a_plain_loop(credit, metric):
    grow = pc.compose_left(pc.c45(), pc.shrink(strength=20))
    expected = tuple(
        pc.score(grow(credit.take(fold != FOLDS)), on=credit.take(fold == FOLDS), metric=metric)
        for fold in range(4)
    )
    with ThreadPoolExecutor(2) as executor:
        assert (
            pc.cross_score(credit, grow=grow, folds=FOLDS, metric=metric, executor=executor)
            == expected
        )


@pytest.mark.parametrize("metric", ["error", "log_loss", "auc"])
def test_tune_takes_the_simplest_value_of_least_loss(credit, metric):
    tuning = pc.tune(credit, grow=by_depth, over=range(6), folds=FOLDS, metric=metric)
    means = np.array(
        [
            np.mean(pc.cross_score(credit, grow=by_depth(d), folds=FOLDS, metric=metric))
            for d in range(6)
        ]
    )
    assert tuning.errors == pytest.approx(1 - means if metric == "auc" else means)
    assert tuning.best == np.argmin(tuning.errors) > 0
    assert (tuning.tree, pickle.loads(pickle.dumps(tuning))) == (
        by_depth(tuning.best)(credit),
        tuning,
    )
    modest = pc.tune(credit, grow=by_depth, over=range(6), folds=FOLDS, metric=metric, rule="1se")
    assert modest.best == np.argmax(np.array(tuning.errors) <= modest.ceiling) <= tuning.best


def test_a_tuning_prints_and_plots(credit):
    tuning = pc.tune(credit, grow=by_depth, over=[0, 2, 20], folds=3)
    _, header, *rows = str(tuning).splitlines()
    assert ("Brier" in header, ["chosen" in row for row in rows]) == (True, [False, True, False])
    assert [label.get_text() for label in pc.plot(tuning).get_xticklabels()] == ["0", "2", "20"]
    assert [record["chosen"] for record in pc.to_records(tuning)] == [False, True, False]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda data: pc.cross_score(data, grow=pc.compose_left(pc.cart, pc.refit(on=data))),
            "with_data",
        ),
        (
            lambda data: pc.tune(
                data, grow=lambda _: pc.compose_left(pc.cart, pc.refit(on=data)), over=[1]
            ),
            "with_data",
        ),
        (
            lambda data: pc.tune(data, grow=pc.cart(), over=[1]),
            "takes a value and returns a grower",
        ),
        (lambda data: pc.tune(data, grow=by_depth, over=[]), "at least one"),
        (
            lambda data: pc.tune(data, grow=lambda p: pc.cart(priors=p), over=[None, "balanced"]),
            "different units",
        ),
        (lambda data: pc.cross_score(data, grow=pc.cross_validate), "must return a Tree"),
        (lambda data: pc.cross_score(data, grow=pc.prune(alpha=2)), "put a grower first"),
        (
            lambda data: pc.cross_score(
                data, grow=pc.compose_left(pc.cart, pc.prune_reduced_error(on=data))
            ),
            "takes a holdout",
        ),
        (lambda data: pc.cross_score(data.take([0])), "at least two rows"),
    ],
)
def test_slips_are_refused(loan, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(loan)


def test_a_trace_flattens_pipelines(credit):
    tidy = pc.compose_left(pc.prune(alpha=5.0), pc.merge_leaves())
    trace = pc.trace(credit, through=[pc.compose_left(pc.cart, tidy), pc.score(on=credit)])
    full, pruned, merged, accuracy = (entry.result for entry in trace)
    assert (merged, accuracy) == (tidy(pc.cart(credit)), pc.score(merged, on=credit))
    assert [entry.changes for entry in trace] == [
        (),
        pc.diff(full, pruned),
        pc.diff(pruned, merged),
        (),
    ]
    assert str(trace).splitlines()[2].split()[:3] == [
        "prune(alpha=5.0)",
        str(pruned.n_leaves),
        "leaves",
    ]


def test_whatever_prints_as_a_table_makes_a_frame(loan, loan_tree):
    stump = pc.truncate(depth=1)
    for subject, column, first in [
        (pc.links(loan_tree), "address", ()),
        (pc.rules(loan_tree), "leaf", 0),
        (pc.diff(loan_tree, stump(loan_tree)), "kind", "collapsed"),
        (pc.split_scores(loan), "feature", "有房子"),
        (pc.trace(loan_tree, through=stump), "n_leaves", 2),
    ]:
        frame = pd.DataFrame(pc.to_records(subject))
        assert (len(frame), frame[column][0]) == (len(subject), first)


def test_an_estimator_takes_any_grower(credit):
    frame, grow = pd.DataFrame(rows_of(credit)), pc.compose_left(pc.c45(), pc.shrink(strength=9))
    assert clone(TreeClassifier(method=grow)).fit(frame, credit.y).tree_ == grow(credit)
    model = clone(TreeClassifier(method=pc.id3(gain_ratio=True), max_depth=2))
    assert model.fit(frame, credit.y).tree_ == pc.id3(credit, gain_ratio=True, max_depth=2)
    with pytest.raises(ValueError, match="give it max_depth yourself"):
        TreeClassifier(method=grow, max_depth=2).fit(frame, credit.y)
