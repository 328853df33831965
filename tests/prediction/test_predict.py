from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import strategies
from tests.helpers import table


@given(strategies.trees(), st.data())
def test_every_way_to_predict_agrees(tree, draws):
    rows = draws.draw(st.lists(strategies.rows(tree), min_size=1, max_size=12))
    said, leaves = pc.predict(tree, rows).tolist(), pc.route(tree, rows)
    assert (
        said == [pc.predict_one(tree, row) for row in rows] == [tree[leaf].value for leaf in leaves]
    )
    if tree.schema.classes:
        for blend in (False, True):
            np.testing.assert_allclose(pc.predict_proba(tree, rows, blend=blend).sum(axis=1), 1)


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        lambda X: X.astype(np.float32),
        lambda X: X.repeat(2, 0)[::2],
        np.ndarray.tolist,
        lambda X: X.astype(int),
    ],
)
def test_any_array_predicts_alike(arrange):
    X = np.random.default_rng(0).integers(0, 99, (200, 3)) * 1.0
    tree = pc.cart(pc.dataset(X, y := X.sum(axis=1) + 0.5))
    assert pc.predict(tree, arrange(X)).tolist() == y.tolist()
    assert len(pc.predict(tree, X[:0])) == 0


def test_scores_and_blending_for_regression():
    tree = pc.cart(table([1, 2, 3, 4], [0.0, 0.0, 0.0, 8.0]))
    assert pc.predict(tree, {"x": [None, 4]}, blend=True).tolist() == [2, 8]
    assert pc.score(tree, on=table([1, 4], [2.0, 8.0], weights=[1, 3])) == pytest.approx(1 - 4 / 27)
    assert [pc.score(tree, on=table([1, 2], [y, y])) for y in (0.0, 0.1)] == [1, 0]


def test_an_unknown_class_counts_as_wrong():
    tree, other = pc.cart(table([1, 2], ["b", "c"])), table([1, 1, 2], ["a", "b", "c"])
    assert (pc.score(tree, on=other), pc.validate(tree, on=other).errors[0]) == pytest.approx(
        (2 / 3, 1 / 3)
    )


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda tree: pc.predict(tree, {"x": ["a"]}), TypeError, "'x' holds text"),
        (lambda tree: pc.predict_one(tree, {"x": "1"}), TypeError, "'x' holds text"),
        (lambda tree: pc.predict_one(tree, [1]), TypeError, "a row is a dict"),
        (lambda tree: pc.predict(tree, np.ones((1, 2))), ValueError, "2 columns"),
        (lambda tree: pc.predict(tree.root, {"x": [1]}), TypeError, "expected a Tree"),
        (lambda tree: pc.predict_proba(tree, {"x": [1]}), ValueError, "regression"),
        (pc.score(on=table([1], ["a"])), ValueError, "like=tree"),
    ],
)
def test_bad_predictions_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call(pc.cart(table([1, 2], [0.5, 1.5])))


def test_booleans_stand_for_numbers():
    tree = pc.cart(table([0, 1], ["a", "b"]))
    assert pc.predict(tree, {"x": [True, False]}).tolist() == ["b", "a"]
    assert pc.predict_one(tree, {"x": True}) == "b"


def test_labels_that_share_nothing_with_the_tree_are_refused():
    with pytest.raises(ValueError, match="'A', 'B', but the tree has only 'a', 'b'"):
        pc.score(pc.cart(table([0, 1], ["a", "b"])), on=table([0, 1], ["A", "B"]))


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (pc.Threshold("x", 1), "own levels"),
        (pc.Subset("x", "red", "pink"), "own levels"),
        (pc.Multiway("x", ["red", "green", "blue"]), "one child for each"),
    ],
)
def test_a_tree_written_by_hand_is_checked_before_it_routes(test, message):
    tree = pc.cart(data := table(["red", "green", "blue"], [0, 1, 1]))
    with pytest.raises(ValueError, match=message):
        pc.predict(tree.with_root(pc.Branch(test, tree.root.children, 1, tree.root.stats)), data)
    assert pc.Threshold("x", date(2020, 1, 1)).threshold == datetime(2020, 1, 1)


def test_a_file_with_no_target_is_predicted_as_the_first_was_read(tmp_path):
    (old := tmp_path / "old.csv").write_text("price;sold;y\n1,5;Yes;a\n1,5;No;b\n2000,5;Yes;c\n")
    (new := tmp_path / "new.csv").write_text("Sold;price\nno;1,250\nYES;1,250\nyes;1999\n")
    tree = pc.cart(pc.read_csv(old, target="y"))
    assert pc.predict(tree, new).tolist() == pc.predict(tree, str(new)).tolist() == ["b", "a", "c"]
    assert len(pc.predict_proba(pc.truncate(tree, depth=0), new)) == 3


@pytest.mark.parametrize("body", [",\n1,5\n2,6\n", "1,5\n,\n2,6\n", "1,5\n2,6\nTotal,11\n"])
def test_a_file_is_refused_if_its_predictions_would_not_line_up_with_it(tmp_path, body):
    (path := tmp_path / "new.csv").write_text("id,x\n" + body)
    with pytest.raises(ValueError, match="would not line up"):
        pc.predict(pc.cart(pc.dataset({"x": [5, 6]}, [0, 1])), path)
