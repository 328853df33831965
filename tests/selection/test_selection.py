import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from math import inf, sqrt
from multiprocessing import get_context

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import strategies
from tests.helpers import messy, needs


def losses(tree, data, metric=None):
    said = pc.predict(tree, data)
    if not tree.schema.classes:
        return abs(said - data.y) if metric == "absolute_error" else (said - data.y) ** 2
    if metric in (None, "error"):
        return (said != data.y) * 1.0
    proba, truth = pc.predict_proba(tree, data), data.y[:, None] == tree.schema.classes
    if metric == "brier":
        return np.square(proba - truth).sum(axis=1)
    return -np.log(proba[truth].clip(np.finfo(float).eps)) * (1 + (metric == "deviance"))


def summed_up(losses, weights):
    error = np.average(losses, weights=weights)
    return error, sqrt(np.average((losses - error) ** 2, weights=weights) / len(weights))


@given(strategies.trees(priors_and_loss=False, forecasts=True), st.data())
def test_validate_scores_each_steps_tree(tree, draws):
    data = draws.draw(strategies.datasets(schema=tree.schema))
    metric = draws.draw(st.sampled_from(tree.family.metrics))
    selection = pc.validate(tree, on=data, metric=metric)
    expected = [summed_up(losses(step.tree, data, metric), data.weights) for step in selection.path]
    np.testing.assert_allclose(
        np.transpose([selection.errors, selection.std_errors]), expected, atol=1e-5
    )
    assert (
        selection.tree
        == min(selection.path[::-1], key=lambda step: round(expected[step.index][0], 9)).tree
    )
    assert pc.score(selection.tree, on=data, metric=metric) == pytest.approx(min(selection.errors))


@pytest.mark.parametrize("rule", ["min", "1se"])
def test_the_default_for_classes_is_the_larger_of_two_choices(rule):
    larger = set()
    for seed in range(8):
        data = pc.dataset(*messy(200, seed=seed, classes=2))
        both, *each = (
            pc.cross_validate(data, rule=rule, metric=metric) for metric in (None, "error", "brier")
        )
        assert (both.errors, both.brier) == (each[0].errors, each[1].errors)
        sizes = [selection.best.n_leaves for selection in each]
        assert both.best.n_leaves == max(sizes)
        larger.add(np.sign(sizes[0] - sizes[1]))
    assert larger - {0}


def test_one_loss_decides_under_the_error_cost_or_a_loss_matrix(credit):
    for options in (
        {"cost": "error"},
        {"grow": pc.cart(loss={"bad": {"good": 5}}), "cost": "gini"},
    ):
        assert pc.cross_validate(credit, **options) == pc.cross_validate(
            credit, metric="error", **options
        )


@pytest.mark.parametrize("classes", [0, 3])
def test_cross_validation_redone_by_hand(classes):
    data = pc.dataset(*messy(90, seed=1, classes=classes), weights=np.arange(90) % 4 + 0.5)
    folds, grow = np.array(list("abc") * 30), pc.compose_left(pc.cart(), pc.truncate(depth=4))
    selection = pc.cross_validate(data, grow=grow, folds=folds)
    trees = {fold: grow(data.take(folds != fold)) for fold in "abc"}
    for step in selection.path:
        middle, held_out = (
            inf if step.n_leaves == 1 else sqrt(step.alpha * step.next_alpha),
            np.zeros(90),
        )
        for fold, tree in trees.items():
            pruned = pc.prune(tree, alpha=middle * tree.root.stats.weight / data.weights.sum())
            held_out[folds == fold] = losses(pruned, data.take(folds == fold))
        assert (selection.errors[step.index], selection.std_errors[step.index]) == pytest.approx(
            summed_up(held_out, data.weights)
        )


def test_the_one_standard_error_rule(credit):
    least, simple = (
        pc.cross_validate(credit, rule=rule, metric="error") for rule in ("min", "1se")
    )
    ceiling = min(least.errors) + least.std_errors[least.best.index]
    assert (
        simple.best.index
        == max(i for i, error in enumerate(least.errors) if error <= ceiling)
        > least.best.index
    )
    assert pc.fit(credit, rule="1se", metric="error") == simple.tree
    assert (
        pickle.loads(pickle.dumps(simple))
        == simple
        != pc.cross_validate(credit, rule="1se", metric="error", seed=1)
    )


def test_folds_are_stratified_and_fewer_when_rows_are_few(loan):
    seen = []
    pc.cross_validate(loan, grow=lambda data: seen.append(data) or pc.cart(data), folds=3)
    assert sorted((data.y == "同意").sum() for data in seen) == [6, 6, 6, 9]
    assert pc.cross_validate(loan, folds=100) == pc.cross_validate(loan, folds=range(15))


@pytest.mark.parametrize(
    "make", [lambda: ThreadPoolExecutor(3), lambda: ProcessPoolExecutor(2, get_context("spawn"))]
)
def test_an_executor_gives_the_same_selection_from_one_task_a_worker(credit, make, monkeypatch):
    with make() as executor:
        tasks, submit = [], executor.submit
        monkeypatch.setattr(executor, "submit", lambda *task: tasks.append(task) or submit(*task))
        assert pc.cross_validate(credit, executor=executor) == pc.cross_validate(credit)
        assert len(tasks) == executor._max_workers


def test_a_dask_cluster_gives_the_same_selection():
    from importlib.util import find_spec

    needs(find_spec("distributed"), "Dask's distributed")
    from distributed import Client, get_task_stream

    data, grow = (
        pc.dataset(*messy(500, seed=0, classes=0)),
        pc.cart(missing="surrogate", max_depth=5),
    )
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        with get_task_stream(client) as stream:
            assert pc.cross_validate(
                data, grow=grow, executor=client.get_executor()
            ) == pc.cross_validate(data, grow=grow)
        assert len(stream.data) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "at least 2"),
        ({"folds": [1, 2]}, "each of the 15 rows"),
        ({"folds": [1] * 15}, "two folds"),
        ({"metric": "auc"}, "cannot score a path.*tune"),
        ({"metric": "gini"}, "metric must be one of 'error'"),
        ({"metric": "squared_error"}, "metric must be"),
        ({"folds": [([0, 1], [15])]}, "positions below 15"),
        ({"folds": [([0, 1], [2], [3])]}, "two lists"),
        ({"folds": [([0, 1], [1, 2])]}, "trains and tests on row 1"),
        ({"rule": "max"}, "rule must be"),
    ],
)
def test_bad_options_are_named(loan, options, message):
    with pytest.raises(ValueError, match=message):
        pc.cross_validate(loan, **options)


def test_huge_targets_choose_the_same_step():
    columns, y = messy(80, seed=0, classes=0)
    small, huge = (pc.cross_validate(pc.dataset(columns, y * k), rule="1se") for k in (1, 2.0**300))
    assert huge.best.index == small.best.index
    assert np.divide(huge.std_errors, 2.0**600) == pytest.approx(small.std_errors)


@pytest.mark.parametrize(
    "grow",
    [pc.cart(), pc.c45(), pc.cart(missing="surrogate"), pc.cart(monotone={"age": -1}, of="bad")],
)
def test_fit_gives_the_tree_of_the_chosen_step_with_its_forecasts(credit, grow):
    tree, chosen = pc.fit(credit, grow=grow), pc.cross_validate(credit, grow=grow).tree
    assert (pc.predict_proba(tree, credit) == pc.predict_proba(chosen, credit)).all()
    assert tree.flat.features == chosen.flat.features
    assert pc.to_json(tree) == pc.to_json(chosen)
