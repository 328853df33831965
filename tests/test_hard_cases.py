"""Faults that other tree libraries have had. The export cases are in export/test_code.py."""

import copy
import pickle
from datetime import datetime
from math import inf, isfinite, nan

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import purecart as pc
from purecart import laws
from tests.helpers import chain, fits, rows_of, shape, table

CLOSE = [
    [2e-8, 6e-8],
    [1700000000, 1700000030],
    [1, 1 + 2**-52],
    [1 + 2**-52, 1 + 2**-51],
    [0, 5e-324],
]
HUGE = [[1.2e308, 1.6e308], [1, inf], [-inf, 1], [-inf, inf], [-1.7e308, 1.7e308]]
ROUNDED = [[0.1, 0.2], [0.001, 0.003], [12345671, 12345673]]


@pytest.mark.parametrize("grow", [pc.cart(), pc.id3(), pc.c45(min_samples_leaf=1)], ids=repr)
@pytest.mark.parametrize("x", CLOSE + HUGE + ROUNDED, ids=str)
def test_two_values_are_parted_by_the_finite_cut_that_is_printed(x, grow):
    tree = grow(data := table(x, [0, 1]))
    printed = float(pc.to_text(tree).split("x <= ")[1].split()[0])
    assert (fits(tree, data), isfinite(printed), printed) == (True, True, tree.root.test.threshold)
    assert pc.predict(tree, {"x": [printed, np.nextafter(printed, inf)]}).tolist() == [0, 1]


def test_many_values_that_differ_only_in_their_last_bits():
    order = np.random.default_rng(0).permutation(1000)
    assert pc.cart(table(1 + order * 2.0**-52, order >= 500)).n_leaves == 2


def test_dates_twenty_seconds_apart():
    data = table([datetime(2024, 5, 1, 12, 0, 0), datetime(2024, 5, 1, 12, 0, 20)], [0, 1])
    assert fits(tree := pc.cart(data), data)
    assert "x <= 2024-05-01 12:00:10" in str(tree)


def test_a_target_with_a_large_offset():
    tree = pc.cart(table(range(1, 7), 1e9 + np.array([0, 0, 0, 1, 1, 1])))
    assert (tree.root.test.threshold, tree.root.stats.sse) == (3.5, 1.5)


def test_targets_of_mixed_scales():
    tree = pc.cart(table(range(40), np.repeat([1e9, 1e9 + 1, 1e-3, 2e-3], 10)))
    assert [test.threshold for test in shape(tree).values()] == [19.5, 9.5, 29.5]
    assert [step.n_leaves for step in pc.pruning_path(tree)] == [4, 3, 2, 1]


@pytest.mark.parametrize("value", [0.1, 3.3])
def test_a_constant_target(value):
    assert pc.cart(table([1, 2, 3], [value] * 3)).root == pc.Leaf(value, pc.MeanStats(3, value, 0))


def test_a_split_of_zero_gain():
    path = pc.pruning_path(pc.cart(table([1, 1, 2, 2], [0.1, 0.8, 0.8, 0.1])))
    assert [(step.alpha, step.n_leaves) for step in path] == [(0, 1)]


def test_tied_links():
    tree = pc.cart(table([1, 2, 3, 4], [0.0, 1.0, 10.0, 11.0]))
    assert [(step.alpha, step.n_leaves) for step in pc.pruning_path(tree)] == [
        (0, 4),
        (0.5, 2),
        (100, 1),
    ]
    assert [pc.prune(tree, alpha=alpha).n_leaves for alpha in (0, 0.5, 100)] == [4, 2, 1]


def test_the_optimal_subtree():
    tree = pc.cart(table([1, 2, 3, 4, 5], [5.0, 0.0, 6.0, 2.0, 6.0]))
    assert (
        pc.prune(tree, alpha=7).n_leaves,
        pc.cost_complexity(pc.prune(tree, alpha=7), alpha=7),
    ) == (5, 35)
    assert [step.alpha for step in pc.pruning_path(tree)] == pytest.approx([0, 7.2])
    assert pc.prune(tree, alpha=7.2).n_leaves == 1


def test_xor():
    data = pc.dataset([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert (fits(pc.cart(data), data), pc.cart(data).n_leaves) == (True, 4)


def test_row_order():
    data = table([1, 1, 2, 2, 3, 3], [0.6, 0.4, 0.8, 0.4, 0.6, 0.8])
    assert {
        pc.cart(d, max_depth=1).root.test.threshold
        for d in (data, data.take(slice(None, None, -1)))
    } == {1.5}


def test_the_scale_of_weights():
    trees = (
        pc.cart(table(range(1, 7), [1, 1, 0, 1, 0, 0], weights=[w] * 6), max_depth=1)
        for w in (1, 0.1)
    )
    assert {tree.root.test.threshold for tree in trees} == {2.5}


def test_weights_and_repeats():
    x, y, w = np.arange(1, 8), np.array([0.2, 0.1, 0.7, 0.9, 0.7, 0.2, 0.1]), [1, 3, 2, 1, 3, 1, 3]
    assert shape(pc.cart(table(x, y, weights=w))) == shape(pc.cart(table(x.repeat(w), y.repeat(w))))


@pytest.mark.parametrize("y", [[0, 1, 0, 1], [0, 1, 2, 0], [0.0, 1.0, 0.0, 1.0]])
@pytest.mark.parametrize("tiny", [1e-20, 1e-300])
def test_tiny_weights(y, tiny):
    data = table([1, 2, 3, 4], y, weights=[1, 1, tiny, tiny])
    assert fits(pc.prune(pc.cart(data), alpha=0), data)


@pytest.mark.parametrize("weights", [[1, -1], [1, nan], [0, 0], [1, inf]])
def test_bad_weights(weights):
    with pytest.raises(ValueError, match="weights"):
        table([1, 2], [0, 1], weights=weights)


@pytest.mark.parametrize("grow", [pc.cart(), pc.cart(categories="one_vs_rest"), pc.id3()], ids=repr)
@pytest.mark.parametrize("value", [7, inf, "a", True, datetime(2020, 1, 1)])
def test_missing_as_a_signal(grow, value):
    data = table([value, value, None, None], [0, 0, 1, 1])
    assert fits(grow(data), data)
    assert "x is missing" in str(grow(data))


def test_missing_only_later():
    assert pc.predict_one(pc.cart(table([1, 2, 3, 4, 5], [0, 0, 0, 0, 1])), {"x": nan}) == 0


def test_integer_categories():
    test = pc.cart(table(pd.Categorical([10, 20, 30]), [0, 1, 0]), max_depth=1).root.test
    assert test.groups == ((10, 30), (20,))


def test_an_unseen_level():
    assert pc.predict(pc.cart(table(["p", "p", "q"], [0, 0, 1])), {"x": ["r"]}).tolist() == [0]


@pytest.mark.parametrize("levels", [40, 5000])
def test_many_levels(levels):
    codes = np.arange(levels).repeat(3)
    tree = pc.cart(data := table(codes, codes % 3, categorical=["x"]))
    assert (fits(tree, data), tree.n_leaves) == (True, 3)


def test_identifiers(credit):
    def accuracy(extra):
        data = pc.dataset(
            {name: credit.column(name) for name in credit.schema.names} | extra, credit.y
        )
        return np.mean(
            [pc.score(pc.fit(a), on=b) for a, b in (pc.holdout(data, seed=s) for s in range(6))]
        )

    without = accuracy({})
    for codes in (range(1000), np.random.default_rng(0).integers(0, 300, 1000)):
        assert accuracy({"id": [f"r{code}" for code in codes]}) == pytest.approx(without, abs=0.01)


def test_kinds_across_files(car, tmp_path):
    tree, rows = pc.cart(car), car.take(car.column("doors") != "5more")
    pd.DataFrame(rows_of(rows)).assign(**{"class": rows.y}).to_csv(
        path := tmp_path / "test.csv", index=False
    )
    assert fits(tree, pc.read_csv(path, like=tree))
    assert fits(tree, pc.dataset(pd.read_csv(path), like=car))
    with pytest.raises(TypeError, match=r"'doors' holds numbers.*like="):
        pc.predict(tree, pc.read_csv(path, target="class"))


@pytest.mark.parametrize(
    "column",
    [
        pd.array([1, 2, None], "Int64"),
        pd.array([True, False, None], "boolean"),
        pd.array(["a", "b", None], "string"),
        pd.array([0.5, 1.5, None], "double[pyarrow]"),
        pl.Series([1, 2, None]),
        pl.Series([True, False, None]),
        pl.Series(["a", "b", None], dtype=pl.Categorical),
        pa.array([True, False, None]),
        pa.array(["a", "b", None]).dictionary_encode(),
        pa.chunked_array(
            [pa.array(["b"]).dictionary_encode(), pa.array(["a", None]).dictionary_encode()]
        ),
        np.broadcast_to([1, 2, nan], 3),
        np.ma.masked_array([1, 2, 2], [0, 0, 1]),
    ],
    ids=lambda column: type(column).__name__,
)
def test_nullable_columns(column):
    data = table(column, [0, 1, 2])
    assert [row["x"] is None for row in rows_of(data)] == [False, False, True]
    assert pc.predict(pc.cart(data), {"x": column}).tolist() == [0, 1, 2]


def test_columns_at_prediction(loan, loan_tree):
    columns = {"extra": range(15), "有工作": loan.column("有工作"), "有房子": loan.column("有房子")}
    assert pc.predict(loan_tree, columns).tolist() == loan.y.tolist()
    with pytest.raises(ValueError, match="no column '有工作'"):
        pc.predict(loan_tree, {"有房子": ["是"]})
    with pytest.raises(ValueError, match="no column '有工作'"):
        pc.predict_one(loan_tree, {"有房子": "是"})


@pytest.mark.parametrize(
    "x",
    [[1, "two", 3.5], [1, True, 0], pd.Series(["one", 2, "three"]), pd.Series(["a"] * 200 + [1])],
)
def test_mixed_types(x):
    with pytest.raises(TypeError, match="column 'x' mixes"):
        table(x, [0] * len(x))


@pytest.mark.parametrize(
    "data",
    [
        table([1, 2, 3], ["a"] * 3),
        table([1], ["a"]),
        table([1], [0.5]),
        table([5, 5, 5], [0, 1, 0]),
        table([None] * 2, [0.5, 1.5]),
    ],
)
def test_degenerate_tables_give_one_leaf_through_every_function(data):
    growers = [pc.cart(), pc.cart(missing="surrogate"), pc.fit()] + [
        pc.id3(),
        pc.c45(),
        pc.fit(grow=pc.c45()),
    ] * bool(data.schema.classes)
    stages = [
        pc.prune(cp=1),
        pc.prune_to(leaves=2),
        pc.prune_bottom_up(alpha=0),
        pc.prune_reduced_error(on=data),
    ]
    stages += [pc.merge_leaves(), pc.truncate(depth=0), pc.collapse(at=()), pc.refit(on=data)]
    stages += [pc.prune_pessimistic(), pc.prune_pessimistic(raise_on=data)] * bool(
        data.schema.classes
    )
    views = [
        pc.to_text,
        pc.to_svg,
        pc.to_dot,
        pc.to_html,
        pc.to_json,
        pc.to_python,
        pc.to_sql(dialect="sqlite"),
    ]
    views += [
        pc.to_dict,
        pc.to_records,
        pc.rules,
        pc.links,
        pc.importance,
        pc.validate(on=data),
        pc.pruning_path,
    ]
    for tree in (grow(data) for grow in growers):
        assert (pc.pipe(tree, *stages), tree.n_leaves, tree.depth) == (tree, 1, 0)
        assert all(str(view(tree)) for view in views)
        assert (pc.route(tree, data), pc.disagreement(tree, tree)) == ([()] * len(data), None)
        assert pc.predict(tree, data, blend=True).tolist() == [tree.root.value] * len(data)
        assert isfinite(pc.score(tree, on=data))
    assert len(pc.split_scores(data)) == (len(set(data.column("x").tolist())) == 3)


@pytest.mark.parametrize("X", [{"x": []}, [], np.empty((0, 2)), pd.DataFrame({"x": []})])
def test_no_rows(X):
    with pytest.raises(ValueError, match="no rows"):
        pc.dataset(X, [])


def test_everything_works_at_depth_1499():
    data = table(range(1500), np.arange(1500) % 2)
    tree, bottom = pc.cart(data), (1,) * 1498
    assert (tree.depth, fits(tree, data), pc.refit(tree, on=data) is tree) == (1499, True, True)
    laws.well_formed(tree)
    cut = pc.collapse(tree, at=bottom)
    assert pc.split(cut, at=bottom, test=tree[bottom].test, on=data) == tree
    assert pc.graft(cut, at=bottom, subtree=pc.cart(pc.rows_at(tree, at=bottom, on=data))) == tree
    assert ([c.address for c in pc.diff(tree, cut)], pc.disagreement(tree, cut)) == (
        [bottom],
        {"x": 1499},
    )
    assert pc.explain_pruning(tree, at=bottom).alpha == pc.pruning_path(tree)[-1].alpha
    assert (len(pc.rules(tree)), len(pc.links(tree)), len(pc.to_records(tree))) == (
        1500,
        1499,
        2999,
    )
    assert pc.monotonic_violation(tree, feature="x")
    for stage in (
        pc.prune_to(leaves=50),
        pc.merge_leaves(),
        pc.prune_reduced_error(on=data),
        pc.prune_pessimistic(),
    ):
        assert pc.is_pruning_of(stage(tree), tree)
    for view in (
        pc.to_text(limit=None),
        pc.to_svg,
        pc.to_dot,
        pc.to_html,
        pc.to_dict,
        pc.to_python,
        pc.to_sql(dialect="duckdb"),
    ):
        assert view(tree)


def test_a_chain_100_000_deep():
    tree = chain(100_000)
    twin = pickle.loads(pickle.dumps(tree))
    assert (twin == tree, hash(twin), copy.deepcopy(tree.root) == tree.root) == (
        True,
        hash(tree),
        True,
    )
    assert pc.from_json(pc.to_json(tree)) == tree != chain(3)
    assert max(len(repr(tree)), len(repr(tree.root))) < 20_000
    assert (pc.prune(tree, alpha=1).n_leaves, pc.prune(tree, alpha=0).depth) == (1, 100_000)
    assert (pc.predict(tree, {"x": [0, 1]}).tolist(), pc.predict_one(tree, {"x": 1})) == ([0, 1], 1)


def test_the_callers_arrays_are_not_aliased():
    X, y, weights = np.array([[1.0], [2.0]]), np.array([0.5, 1.5]), np.array([1.0, 2.0])
    data = pc.dataset(X, y, weights=weights)
    X[:], y[:], weights[:] = 7, 7, 7
    assert data == pc.dataset([[1], [2]], [0.5, 1.5], weights=[1, 2])
    assert not any(array.flags.writeable for array in (data.y, data.weights, data.column("x0")))
