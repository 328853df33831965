import pickle
import sqlite3
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import strategies
from purecart.data import build
from tests.helpers import fits, messy, rows_of, table

COLUMNS, Y = messy(120, seed=0)
COLUMNS |= {
    "count": [None if row % 7 == 0 else row % 5 for row in range(120)],
    "truth": [None if row % 9 == 0 else row % 3 == 0 for row in range(120)],
    "time": [
        None if row % 8 == 0 else datetime(2020, 1, 1) + timedelta(hours=row) for row in range(120)
    ],
    "day": [date(2021, 1, 1 + row % 28) for row in range(120)],
    "span": [timedelta(seconds=row % 11) for row in range(120)],
    "y": Y,
}
ROWS = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: ROWS,
        lambda: pd.DataFrame(COLUMNS),
        lambda: pd.DataFrame(COLUMNS).convert_dtypes(),
        lambda: pd.DataFrame(COLUMNS).astype({"kind": "category", "flag": object}),
        lambda: pa.table(COLUMNS).to_pandas(types_mapper=pd.ArrowDtype),
        lambda: pl.DataFrame(COLUMNS),
        lambda: pl.DataFrame(COLUMNS).cast({"kind": pl.Categorical}),
        lambda: pa.table(COLUMNS),
        lambda: pa.concat_tables([pa.table(COLUMNS)[:50], pa.table(COLUMNS)[50:]]),
    ],
)
def test_one_table_gives_one_tree_from_every_library(make):
    expected = pc.dataset(COLUMNS, target="y")
    assert pc.dataset(make(), target="y") == expected
    assert fits(tree := pc.cart(expected), expected)
    assert pc.predict(tree, make()).tolist() == [pc.predict_one(tree, row) for row in ROWS] == Y


def test_unnamed_tables():
    data = pc.dataset([(1, "a"), (2, "b")], [0, 1])
    assert data.schema.features == (pc.Feature("x0"), pc.Feature("x1", "category", ["a", "b"]))
    assert data == pc.dataset(np.array([[1, "a"], [2, "b"]], object), np.array([0, 1]))
    assert data == pc.dataset(
        np.array([(1, "a", 0), (2, "b", 1)], [("x0", int), ("x1", "U1"), ("y", int)]), target="y"
    )
    named = pc.dataset([[1, 5, 0], [2, 6, 1]], names=["a", "b", "y"], target="y", drop="b")
    assert named == pc.dataset({"a": [Decimal(1), Decimal(2)]}, pd.Index([0, 1]))


@pytest.mark.parametrize(
    "column",
    [
        pd.Categorical(["b", "c"], ["c", "z", "b"], ordered=True),
        pl.Series(["b", "c"], dtype=pl.Enum(["c", "z", "b"])),
        pa.DictionaryArray.from_arrays([2, 0], ["c", "z", "b"], ordered=True),
    ],
)
def test_declared_order_and_unused_levels_are_kept(column):
    data = table(column, column)
    assert (data.schema["x"], data.schema.classes) == (
        pc.Feature("x", "ordered", list("czb")),
        ("c", "z", "b"),
    )
    assert data.y.tolist() == data.column("x").tolist() == ["b", "c"]


def test_times_with_zones_count_in_utc():
    noon = datetime(2020, 1, 1, 12, tzinfo=timezone(timedelta(hours=2)))
    for column in ([noon], pd.Series([noon]), pl.Series([noon.astimezone(UTC)]), pa.array([noon])):
        assert table(column, [0]).column("x").tolist() == [datetime(2020, 1, 1, 10)]


def test_large_integers_stay_exact_as_levels():
    data = table(
        pd.array([2**60, 2**60 + 1, None], "Int64"),
        [2**60, 2**60 + 1, 0],
        categorical=["x"],
        task="classification",
    )
    assert (data.schema["x"].levels, fits(pc.cart(data), data)) == ((2**60, 2**60 + 1), True)


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (list(range(10)), "classification"),
        (list(range(51)), "regression"),
        ([0.0, 1.0] * 25, "regression"),
        ([0.0, 1.0] * 26, "classification"),
        ([0.5, 1.0] * 26, "regression"),
        ([float(n % 11) for n in range(60)], "regression"),
        ([True, False], "classification"),
    ],
)
def test_the_task_follows_the_target(y, task):
    assert table(range(len(y)), y).schema.task == task
    assert task in str(pc.cart(table(range(len(y)), y)))


def test_rows_without_a_target_can_be_dropped():
    data = pc.dataset(
        {"x": [1, 2, 3], "w": [4, 5, 6], "y": ["a", None, "b"]},
        target="y",
        weights="w",
        drop_missing_target=True,
    )
    assert data == table([1, 3], ["a", "b"], weights=[4, 6])


def test_like_takes_kinds_and_task_and_adds_new_levels():
    model = pc.dataset({"x": [1, 2], "k": ["b", "c"]}, [1, 2], task="regression", categorical=["x"])
    data = pc.dataset({"other": [0, 0], "k": ["a", "c"], "x": [2.0, None], "y": [1, 1]}, like=model)
    assert (data.schema.task, data.schema["k"].levels) == ("regression", ("b", "c", "a"))
    assert rows_of(data) == [{"x": 2, "k": "a"}, {"x": None, "k": "c"}]
    assert pc.dataset([[1, "b"], [2, "c"]], [1, 2], like=pc.cart(model)) == model


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: pc.dataset({"x": [1]}), TypeError, "either y"),
        (lambda: pc.dataset({"x": [1]}, target="z"), ValueError, "no column 'z'"),
        (lambda: pc.dataset({"x": [1]}, target="x"), ValueError, "no features"),
        (lambda: pc.dataset("file.csv", [1]), TypeError, "cannot read a table from str"),
        (lambda: pc.dataset(np.ones(3), [1]), ValueError, "rows and columns"),
        (lambda: pc.dataset([1, 2], [1, 2]), TypeError, "row 0"),
        (lambda: pc.dataset([[1, 2], [1]], [1, 2]), ValueError, "row 1 has 1 values"),
        (lambda: pc.dataset([[1, 2]], [1], names=["a"]), ValueError, "2 columns"),
        (lambda: pc.dataset([[1, 2]], [1], names=["a", "a"]), ValueError, "called 'a'"),
        (
            lambda: pc.dataset(pd.DataFrame([[1, 2]], columns=["a", "a"]), [1]),
            ValueError,
            "own name",
        ),
        (lambda: table(5, [1]), TypeError, "column 'x' must be"),
        (lambda: table(np.ones((1, 1)), [1]), ValueError, "one dimension"),
        (lambda: table([[1]], [1]), TypeError, "column 'x' holds list"),
        (lambda: table([1, 2], [1]), ValueError, "differ in length"),
        (lambda: table([1, 2], [1, None]), ValueError, "1 of 2 rows.*drop_missing_target="),
        (lambda: table(range(11), range(11)), ValueError, "task="),
        (lambda: table([1], [1], task="ranking"), ValueError, "task must be"),
        (lambda: table([1], ["a"], task="regression"), ValueError, "needs numbers"),
        (lambda: table([1], [np.inf]), ValueError, "holds inf"),
        (lambda: table([1], [date(2020, 1, 1)]), ValueError, "holds dates"),
        (lambda: table([1], [1], weights=["a"]), TypeError, "weights must be numbers"),
        (lambda: table([2**53, 2**53 + 1], [0, 1]), ValueError, "too close"),
        (lambda: table(np.array([2**63, 2**63 + 1], np.uint64), [0, 1]), ValueError, "too close"),
        (lambda: table([10**400], [0]), ValueError, "too large"),
        (lambda: table(np.array([1, 2], "M8[ns]"), [0, 1]), ValueError, "round it to microseconds"),
        (lambda: table(["a"], [0], categorical={"x": ["b"]}), ValueError, "does not list"),
        (
            lambda: table(range(2001), range(2001), task="classification"),
            ValueError,
            "limit is 2,000",
        ),
        (
            lambda: pc.dataset(np.broadcast_to(0.0, (10**9, 2)), [0]),
            ValueError,
            "limit is 100,000,000",
        ),
        (lambda: table([1], [1]).take([3]), ValueError, "of 1 rows"),
        (lambda: pc.cart({"x": [1]}), TypeError, "expected a Dataset"),
        (lambda: pc.holdout(table([1], [1])), ValueError, "two rows"),
        (lambda: pc.holdout(table([1], [1]), test=30), ValueError, "between 0 and 1"),
    ],
)
def test_bad_tables_are_named(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_too_many_levels_are_refused(monkeypatch):
    monkeypatch.setattr(build, "MOST_LEVELS", 2)
    with pytest.raises(ValueError, match="'x' has 3 levels"):
        table(list("abc"), [0, 0, 0])


@given(
    st.lists(st.sampled_from("abc"), min_size=2, max_size=60),
    st.floats(0.05, 0.95),
    st.integers(0, 9),
)
def test_holdout_is_stratified_and_loses_no_row(y, share, seed):
    train, test = pc.holdout(data := table(range(len(y)), y), test=share, seed=seed)
    assert sorted([*train.column("x"), *test.column("x")]) == list(range(len(y)))
    assert (train, test) == pc.holdout(data, test=share, seed=seed)
    assert min(len(train), len(test)) >= 1
    assert all(
        abs((test.y == label).sum() - y.count(label) * len(test) / len(y)) <= 1 for label in "abc"
    )


@given(strategies.datasets())
def test_a_dataset_is_a_value(data):
    copy = pickle.loads(pickle.dumps(data))
    assert (copy, hash(copy)) == (data, hash(data))
    assert data != data.take([]) != "rows"


def test_a_series_names_the_target_and_cannot_also_be_a_feature():
    frame = pd.DataFrame({"x": [1, 2], "sold": [0, 1]})
    assert pc.dataset(frame[["x"]], frame["sold"]).schema.target == "sold"
    assert pc.dataset(frame, 1 - frame["sold"]).schema.names == ("x", "sold")
    with pytest.raises(ValueError, match="'sold' is also among the features"):
        pc.dataset(frame, frame["sold"])


@pytest.mark.parametrize(
    ("levels", "given"),
    [(["FALSE", "TRUE"], [False, True]), (["01", "02"], [1, 2.0]), (["2", "4"], ["2.0", "04"])],
)
def test_like_finds_levels_however_they_are_spelt(levels, given):
    model = table(levels, levels)
    assert table(given, given, like=model) == model
    with pytest.raises(ValueError, match="any of '007', '7'"):
        table([7], ["a"], like=table(["007", "7"], ["a", "b"]))


@pytest.mark.parametrize(
    "column",
    [
        pd.cut([1, 5], [0, 2, 9]),
        pd.Series(["a", "b"], dtype=pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))),
        [pd.Timedelta(1), pd.Timedelta(500)],
    ],
)
def test_less_common_columns(column):
    tree = pc.cart(table(column, [0, 1]))
    assert (
        pc.predict(tree, {"x": column}).tolist()
        == [pc.predict_one(tree, {"x": v}) for v in column]
        == [0, 1]
    )


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (np.array([2**60, 2**60 + 1], "m8[ns]"), "too close"),
        (np.array(["12000", "13000"], "M8[Y]"), "years 1 to 9999"),
    ],
)
def test_times_that_cannot_be_kept_are_refused(column, message):
    with pytest.raises(ValueError, match=message):
        table(column, [0, 1])


@pytest.mark.parametrize("unit", ["m8[ns]", "M8[ns]", "m8[D]"])
def test_masked_times_keep_their_unit(unit):
    times = np.array([10**3, 2 * 10**3, 3 * 10**3]).astype(unit)
    masked, times[1] = np.ma.array(times.copy(), mask=[0, 1, 0]), "NaT"
    assert pc.dataset({"x": masked}, [0, 1, 0]) == pc.dataset({"x": times}, [0, 1, 0])


def test_an_hour_that_the_clocks_repeat_is_two_moments():
    first = datetime(2023, 10, 29, 1, 30, tzinfo=ZoneInfo("Europe/London"))
    moments = pc.dataset({"x": [first, first.replace(fold=1)]}, [0, 1]).column("x")
    assert np.diff(moments) == np.timedelta64(1, "h")


def test_rows_that_name_their_values_match_by_name():
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [3, 2, 1]})
    tree = pc.cart(pc.dataset(frame, ["p", "q", "r"]))
    (database := sqlite3.connect(":memory:")).row_factory = sqlite3.Row
    query = "SELECT 4 - column1 AS b, column1 AS a FROM (VALUES (1), (2), (3))"
    exec(pc.to_python(tree), module := {})
    for rows in (list(frame[["b", "a"]].itertuples()), database.execute(query).fetchall()):
        assert pc.dataset(rows, ["p", "q", "r"]).schema.names == ("b", "a")
        assert pc.predict(tree, iter(rows)).tolist() == ["p", "q", "r"]
        assert pc.predict_one(tree, rows[0]) == module["predict"](rows[0]) == "p"
    database.close()


def test_fields_that_are_not_the_features_names_match_by_position():
    frame = pd.DataFrame({"a": [1, 1], "two words": [1, 2]})
    for X in (frame, frame.to_numpy()):
        tree = pc.cart(pc.dataset(X, ["p", "q"]))
        assert pc.predict(tree, frame.itertuples()).tolist() == ["p", "q"]


def test_ordered_takes_each_columns_levels():
    data = pc.dataset({"size": ["L", "S", None]}, [1, 0, 0], ordered={"size": ["S", "M", "L"]})
    assert data.schema["size"] == pc.Feature("size", "ordered", ("S", "M", "L"))
    assert data.column("size").tolist() == ["L", "S", None]
    with pytest.raises(TypeError, match="maps names to their levels"):
        pc.dataset({"size": ["L"]}, [1], ordered=["size"])
