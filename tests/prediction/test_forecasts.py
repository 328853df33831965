"""A node's forecast is apart from its statistics: everything that predicts reads the forecast."""

import sqlite3

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import laws, strategies
from tests.helpers import table

DATA = table([1, 2, 3, 4], list("aaab"))
PLAIN = pc.cart(DATA)
ROWS = {"x": [1, 4, None]}


def with_forecast(tree, at, **forecast):
    return pc.replace(tree, at=at, node=evolve(tree[at], **forecast))


SET = with_forecast(PLAIN, (0,), value="b", proba=(0.4, 0.6))


@pytest.mark.parametrize("blend", [False, True])
def test_prediction_reads_the_forecast(blend):
    mixed = [0.3, 0.7] if blend else [0.4, 0.6]
    assert pc.predict(SET, ROWS, blend=blend).tolist() == ["b"] * 3
    np.testing.assert_allclose(
        pc.predict_proba(SET, ROWS, blend=blend), [[0.4, 0.6], [0, 1], mixed]
    )


def test_blending_keeps_a_value_that_its_probabilities_do_not_give():
    tree = with_forecast(PLAIN, (0,), value="b")
    assert pc.predict(tree, ROWS, blend=True).tolist() == ["b"] * 3
    amounts = with_forecast(pc.cart(table([1, 2], [0.0, 4.0])), (0,), value=2.0)
    assert pc.predict(amounts, ROWS, blend=True).tolist() == [2, 4, 3]


def test_a_node_that_no_row_reached_has_its_parents_set_probabilities():
    tree = pc.split(PLAIN, at=(1,), test=pc.Threshold("x", 9.0), on=DATA)
    tree = with_forecast(tree, (1,), proba=(0.2, 0.8))
    assert pc.predict_proba(tree, {"x": [4, 10]}).tolist() == [[0, 1], [0.2, 0.8]]


def test_selection_questions_pictures_and_exports_read_the_forecast():
    assert pc.validate(SET, on=DATA).errors[0] == 0.75
    falling = with_forecast(SET, (1,), proba=(0.5, 0.5))
    assert pc.monotonic_violation(SET, feature="x", of="b") is None
    assert pc.monotonic_violation(falling, feature="x", of="b")
    assert "60.0%  ├─ x <= 3.5 → b" in str(SET)
    assert pc.to_svg(falling) != pc.to_svg(SET)
    assert [record["proba"] for record in pc.to_records(SET)] == [None, (0.4, 0.6), None]
    query = f"SELECT {pc.to_sql(SET, dialect='sqlite')} FROM (SELECT 1 AS x)"
    assert sqlite3.connect(":memory:").execute(query).fetchall() == [("b",)]
    assert [change.kind for change in pc.diff(SET, falling)] == ["proba"]
    assert not pc.is_pruning_of(falling, SET)


@given(strategies.trees(forecasts=True), st.sampled_from([None, "error"]))
def test_pruning_costs_read_only_the_statistics(tree, cost):
    def plain(node):
        return evolve(node, value=tree.root.value, proba=None)

    paths = (pc.pruning_path(each, cost=cost) for each in (tree, pc.rewrite(tree, fn=plain)))
    ours, theirs = ([(step.alpha, step.cost, step.cut) for step in path] for path in paths)
    assert ours == theirs


@pytest.mark.parametrize(
    "prune",
    [
        pc.collapse(at=()),
        pc.truncate(depth=0),
        pc.prune(alpha=9),
        pc.prune_to(leaves=1),
        pc.prune_bottom_up(alpha=9),
        pc.prune_reduced_error(on=table([1, 2], list("bb"))),
        pc.prune_pessimistic(confidence=0.001),
        pc.prune_pessimistic(confidence=0.001, raise_on=DATA),
    ],
    ids=lambda stage: stage.function.__name__,
)
def test_a_pruner_keeps_the_forecast_of_a_branch_that_it_collapses(prune):
    tree = with_forecast(PLAIN, (), value="b", proba=(0.1, 0.9))
    assert prune(tree).root == pc.Leaf("b", PLAIN.root.stats, (0.1, 0.9))


def test_refit_resets_forecasts_and_a_graft_keeps_them():
    laws.well_formed(SET)
    assert pc.refit(SET, on=DATA) == PLAIN
    host = pc.cart(DATA, priors=[1, 1])
    assert pc.graft(host, at=(), subtree=SET)[(0,)] == SET[(0,)]


def test_a_leaf_prints_its_probabilities_only_if_they_were_set():
    assert [repr(tree[(0,)]).endswith("proba=(0.4, 0.6))") for tree in (SET, PLAIN)] == [
        True,
        False,
    ]


def test_edits_keep_the_forecasts_of_nodes_whose_rows_stay():
    split = pc.split(SET, at=(0,), test=pc.Threshold("x", 1.5), on=DATA)
    assert pc.as_leaf(split[(0,)]) == SET[(0,)]
    empty = pc.Leaf("a", pc.ClassStats(0, (0, 0)), (0.6, 0.4))
    assert pc.replace(PLAIN, at=(0,), node=empty)[(0,)] == empty


def test_merged_leaves_keep_the_probabilities_that_they_shared():
    merged = pc.merge_leaves(with_forecast(SET, (1,), proba=(0.4, 0.6)))
    assert merged.root == pc.Leaf("b", PLAIN.root.stats, (0.4, 0.6))


@pytest.mark.parametrize("proba", [(1.0,), (0.33, 0.66), (2, -1)])
def test_probabilities_that_do_not_fit_are_neither_used_nor_saved(proba):
    for tree in (PLAIN, pc.cart(table([1, 2], [0.0, 4.0]))):
        for use in (pc.to_json, lambda tree: pc.predict(tree, ROWS, blend=True)):
            with pytest.raises(ValueError, match="a probability for each"):
                use(with_forecast(tree, (0,), proba=proba))
