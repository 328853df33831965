import json
import pickle
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import purecart as pc
from purecart import laws, strategies
from tests.helpers import AWKWARD, table

# Written once by format version 1, and never to be rewritten.
SAVED = sorted((Path(__file__).parents[1] / "saved").glob("v1_*.json"))


@given(strategies.trees(forecasts=True))
def test_a_tree_comes_back_whole(tree):
    back = pc.from_json(text := pc.to_json(tree))
    assert (back, pc.to_json(back)) == (tree, text)
    assert pickle.loads(pickle.dumps(tree)) == tree


@pytest.mark.parametrize(
    "x", [[0.1, 0.2], [7, None], [datetime(2020, 1, 1), None], [True, False], AWKWARD[:2]]
)
def test_the_json_is_strict_and_exact(x):
    tree = pc.cart(pc.dataset({AWKWARD[3]: x}, AWKWARD[2:4]))
    json.loads(text := pc.to_json(tree), parse_constant=pytest.fail)
    assert pc.from_json(text.encode("utf-8-sig")) == tree


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_version_1_files_still_open(path):
    tree = pc.from_json(path.read_bytes())
    laws.well_formed(tree)
    saved = json.loads(path.read_bytes())
    added = {"version": 2, "objective": saved["objective"] | {"mean_weight": 1}}
    assert json.loads(pc.to_json(tree)) == saved | added
    assert tree.n_rows == pytest.approx(tree.root.stats.weight)
    expected = json.loads(path.with_name("predictions.json").read_bytes())
    rows = [
        row | {"time": row["time"] and datetime.fromisoformat(row["time"])}
        for row in expected["rows"]
    ]
    assert pc.predict(tree, rows).tolist() == expected[path.stem]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 2', '"version": 3', "upgrade purecart"),
        ('"version": 2', '"version": 0', "damaged"),
        ('"weight": 15.0', '"proba": [0.5, 0.6], "weight": 15.0', "adding up to 1"),
        ('"weight": 15.0', '"codes": [0, 2], "weight": 15.0', "positions among the classes"),
        ('"version": 2', '"version": "2"', "should be int"),
        ("purecart.tree", "other", "not a saved tree"),
        ('"children": [3, 4]', '"children": [0, 4]', "node 1.*no cycles"),
        ('"children": [3, 4]', '"children": [3, 3]', "node 1"),
        ('"weight": 15.0, ', "", "node 0 lacks 'weight'"),
        ('"weight": 15.0', '"weight": NaN', "out of range"),
        ("[9.0, 6.0]", "[9.0]", "each of the 2 classes"),
        ('"value": "同意"', '"value": "?"', "not one of the classes"),
        ('"left": ["否"]', '"left": ["?"]', "its own levels"),
        ('"kind": "category"', '"kind": "colour"', "kind 'colour'"),
        (
            '"nodes": [',
            '"nodes": [{"value": "同意", "weight": 1, "counts": [1, 0]}, ',
            "no node's child",
        ),
        ('"nodes": [', '"nodes": [], "rest": [', "needs 1 nodes and has 0"),
        ("}]}", "", "damaged: in the text"),
        ("{", "[" * 100_000, "damaged: in the text"),
    ],
    ids=lambda text: text[:20],
)
def test_damage_is_named(loan_tree, old, new, message):
    with pytest.raises(ValueError, match=message):
        pc.from_json(pc.to_json(loan_tree).replace(old, new))


def slots(value):
    keys = (
        list(value)
        if isinstance(value, dict)
        else range(len(value))
        if isinstance(value, list)
        else []
    )
    return [slot for key in keys for slot in [(value, key), *slots(value[key])]]


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 5)
    | st.floats()
    | st.just(10**400)
    | st.sampled_from(["", "inf", "kind", "date"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["test", "levels"]), inner)
    ),
    max_leaves=3,
)


@settings(max_examples=5 * settings().max_examples)
@given(st.sampled_from(SAVED), st.randoms(use_true_random=True), st.lists(JUNK, max_size=1))
def test_a_damaged_file_gives_a_value_error_or_a_usable_tree(path, random, junk):
    holder, key = random.choice(slots(document := json.loads(path.read_bytes())))
    if junk:
        holder[key] = junk[0]
    else:
        del holder[key]
    try:
        tree = pc.from_json(json.dumps(document))
    except ValueError:
        return
    assert pc.from_json(pc.to_json(tree)) == tree
    assert str(tree)
    assert len(pc.predict(tree, [dict.fromkeys(tree.schema.names)])) == 1


def test_a_tree_that_could_not_be_read_back_is_not_written():
    tree = pc.cart(table(["a", "b"], [0, 1]))
    with pytest.raises(ValueError, match="its own levels"):
        pc.to_json(pc.Tree(tree.root, pc.Schema([pc.Feature("x", "category", ["a"])], [0, 1])))
