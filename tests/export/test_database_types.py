"""SQL on columns of the databases' own types, against `predict` on what the driver returns."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import purecart as pc
from tests.export.test_code import connect, run_python
from tests.helpers import table


def both_answers(dialect, kind, literals, grow, before=()):
    """`grow` takes the driver's values; the answers are the query's, and then `predict`'s."""
    database = connect(dialect)
    for statement in before:
        database.execute(statement)
    database.execute(f"CREATE TEMPORARY TABLE cases (n INTEGER, x {kind})")
    rows = ", ".join(f"({n}, {literal})" for n, literal in enumerate([*literals, "NULL"]))
    database.execute(f"INSERT INTO cases VALUES {rows}")
    values = [x for (x,) in database.execute("SELECT x FROM cases ORDER BY n").fetchall()]
    tree = pc.from_json(pc.to_json(grow(values)))
    query = f"SELECT {pc.to_sql(tree, dialect=dialect)} FROM cases ORDER BY n"
    said = [label for (label,) in database.execute(query).fetchall()]
    database.close()
    return said, pc.predict(tree, {"x": values}).tolist()


def a_leaf_each(values, **options):
    return pc.cart(table(values, list("abcdefgh"[: len(values)]), **options))


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres"])
@pytest.mark.parametrize(
    ("kind", "literals", "options"),
    [
        ("CHAR(9)", ["'red'", "'blue'", "''", "'turquoise'"], {}),
        ("VARCHAR(9)", ["'red'", "'red '", "''"], {}),
        ("REAL", ["1.2", "1.3", "16777217"], {"categorical": ["x"]}),
        ("BIGINT", ["9007199254740992", "9007199254740993"], {"categorical": ["x"]}),
    ],
)
def test_levels(dialect, kind, literals, options):
    said, predicted = both_answers(dialect, kind, literals, lambda x: a_leaf_each(x, **options))
    assert said == predicted == list("abcdefgh"[: len(said)])


def test_padding_is_ignored_by_a_tree_that_learnt_none():
    tree = a_leaf_each(["red", "blue", None])
    with connect("postgres") as database:
        query = f"SELECT {pc.to_sql(tree, dialect='postgres')} FROM (VALUES ('red'::CHAR(9))) t (x)"
        assert database.execute(query).fetchall() == [("a",)]


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres"])
@pytest.mark.parametrize("kind", ["REAL", "FLOAT8", "DECIMAL(9, 3)", "DECIMAL(38, 30)"])
def test_numbers_on_the_cut(dialect, kind):
    tree = a_leaf_each([0.2, 0.4, 1.0, 1.4, 8.0])
    literals = ["0.3", "0.7", "1.2", "4.7", "1.201", "9"]
    said, predicted = both_answers(dialect, kind, literals, lambda _: tree)
    assert (said, len(set(said)) > 2) == (predicted, True)


@pytest.mark.parametrize(
    ("dialect", "kind", "before"),
    [
        ("sqlite", "TEXT COLLATE NOCASE", []),
        ("sqlite", "TEXT COLLATE RTRIM", []),
        ("duckdb", "TEXT COLLATE NOCASE", []),
        ("duckdb", "TEXT", ["SET default_collation = 'nocase'"]),
        (
            "postgres",
            "TEXT COLLATE pg_temp.nocase",
            [
                "CREATE COLLATION pg_temp.nocase "
                "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
            ],
        ),
    ],
)
def test_a_collation_merges_no_levels(dialect, kind, before):
    said, predicted = both_answers(dialect, kind, ["'a'", "'A'", "'a '"], a_leaf_each, before)
    assert said == predicted == list("abcd")


@pytest.mark.parametrize(
    ("dialect", "names"),
    [("duckdb", "tT"), ("sqlite", "tT"), ("postgres", ["n" * 63 + "1", "n" * 63 + "2"])],
)
def test_names_that_a_database_confuses_are_refused(dialect, names):
    tree = pc.cart(pc.dataset({names[0]: [1, 1], names[1]: [1, 2]}, ["a", "b"]))
    with pytest.raises(ValueError, match="cannot tell the columns"):
        pc.to_sql(tree, dialect=dialect)


@pytest.mark.parametrize("dialect", ["duckdb", "postgres"])
def test_durations(dialect):
    spans = ["-90 seconds", "1.000001 seconds", "1.000002 seconds", "1 month", "1 year"]
    literals = [f"INTERVAL '{span}'" for span in [*spans, "365 days 1 hour"]]
    said, predicted = both_answers(dialect, "INTERVAL", literals, a_leaf_each)
    assert said == predicted == list("abcdefg")


def test_durations_in_sqlite_and_python():
    tree = a_leaf_each([timedelta(seconds=1), timedelta(days=1), None])
    with pytest.raises(ValueError, match="no type for the durations"):
        pc.to_sql(tree, dialect="sqlite")
    values = [np.timedelta64(10**9, "ns"), np.timedelta64(1, "D"), pd.Timedelta(days=1)]
    rows = [{"x": x} for x in [*values, np.timedelta64("NaT", "s"), pd.NaT, np.ma.masked]]
    assert run_python(tree, rows) == [pc.predict_one(tree, row) for row in rows] == list("abbccc")
