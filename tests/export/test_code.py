"""Generated SQL and Python must give `predict`'s answers when they are really run."""

import os
import sqlite3
from contextlib import closing
from datetime import date, datetime
from math import inf, nan

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import strategies
from purecart.data.tables import holds
from tests.helpers import AWKWARD, chain, messy, needs, rows_of, table

TYPES = {"numbers": "FLOAT8", "text": "TEXT", "dates": "TIMESTAMP", "booleans": "BOOLEAN"}


def connect(dialect):
    if dialect != "postgres":
        return {"sqlite": sqlite3, "duckdb": duckdb}[dialect].connect(":memory:")
    address = needs(
        os.environ.get("PURECART_POSTGRES"), "a PostgreSQL server named by PURECART_POSTGRES"
    )
    import psycopg

    return psycopg.connect(address, autocommit=True)


def run_python(tree, rows, output="value", of=None):
    exec(pc.to_python(tree), module := {})
    if output == "proba":
        return [module["predict_proba"](row)[module["CLASSES"].index(of)] for row in rows]
    return list(map(module["predict" if output == "value" else "leaf"], rows))


@pytest.fixture(scope="module", params=["python", "sqlite", "duckdb", "postgres"])
def run(request):
    if (dialect := request.param) == "python":
        yield run_python
        return

    def stored(value):
        return value.isoformat() if dialect == "sqlite" and isinstance(value, datetime) else value

    def run_sql(tree, rows, **output):
        features = tree.schema.features
        kinds = {name: "booleans" for name, value in rows[0].items() if value is True}
        columns = ", ".join(
            '"{}" {}'.format(f.name.replace('"', '""'), TYPES[kinds.get(f.name, holds(f))])
            for f in features
        )
        database.execute("DROP TABLE IF EXISTS cases")
        database.execute(f"CREATE TEMPORARY TABLE cases (place INTEGER, {columns})")
        marks = ", ".join(["%s" if dialect == "postgres" else "?"] * (len(features) + 1))
        values = [
            value
            for place, row in enumerate(rows)
            for value in (place, *(stored(row[f.name]) for f in features))
        ]
        database.execute(
            f"INSERT INTO cases VALUES {', '.join([f'({marks})'] * len(rows))}", values
        )
        return [
            said
            for (said,) in database.execute(
                f"SELECT {pc.to_sql(tree, dialect=dialect, **output)} FROM cases ORDER BY place"
            ).fetchall()
        ]

    database = connect(dialect)
    yield run_sql
    database.close()


def assert_agrees(run, tree, rows):
    assert run(tree, rows) == pc.predict(tree, rows).tolist()


def test_random_trees(run):
    @given(strategies.trees(), st.data())
    def check(tree, draws):
        assert_agrees(
            run, tree, draws.draw(st.lists(strategies.rows(tree), min_size=8, max_size=16))
        )

    check()


@pytest.mark.parametrize("grow", [pc.cart(missing="surrogate"), pc.c45(), pc.id3()], ids=repr)
def test_grown_trees(run, grow):
    tree = grow(pc.dataset(*messy(200, seed=0)))
    assert_agrees(run, tree, rows_of(pc.dataset(*messy(200, seed=1, missing=0.4, levels=7))))


def test_thresholds_and_values_are_exact_to_the_last_bit(run):
    random = np.random.default_rng(0)
    x = np.concatenate(
        [
            random.normal(size=60) * 10.0 ** random.integers(-300, 300, 60),
            random.random(60).round(4),
            [0, 5e-324, inf, -inf],
        ]
    )
    tree = pc.cart(table(x, random.normal(size=len(x))))
    cuts = np.array(
        [node.test.threshold for _, node in pc.walk(tree) if isinstance(node, pc.Branch)]
    )
    assert_agrees(
        run,
        tree,
        [
            {"x": v}
            for v in [*cuts.tolist(), *np.nextafter(cuts, inf).tolist(), inf, -inf, nan, None]
        ],
    )


@pytest.mark.parametrize(
    "x",
    [
        [1, 1, 2, 2, None],
        [7, 7, 7, 7, None],
        [True, True, False, False, None],
        [datetime(2020, 1, 1)] * 4 + [None],
    ],
    ids=str,
)
def test_where_missing_values_go(run, x):
    for k in (0, 1):
        tree = pc.cart(table(x, [0, 0, 1, 1, k] if x[0] != x[2] else [1 - k] * 4 + [k]))
        assert run(tree, [{"x": None}]) == [k]
        assert_agrees(run, tree, [{"x": value} for value in x])


@pytest.mark.parametrize(
    "view", [pc.to_text, pc.to_python, pc.to_sql(dialect="sqlite"), pc.to_dot, pc.to_svg, pc.rules]
)
def test_the_missing_side_shows_in_every_text(view):
    tree = pc.cart(table([1, 1, 2, 2, nan], [0, 0, 1, 1, 0]))
    flipped = pc.Branch(
        pc.Threshold("x", 1.5, 1), tree.root.children, tree.root.value, tree.root.stats
    )
    assert flipped.test == pc.cart(table([1, 1, 2, 2, nan], [0, 0, 1, 1, 1])).root.test
    assert str(view(tree)) != str(view(tree.with_root(flipped)))


def test_depth_200(run):
    assert run(chain(200), [{"x": x} for x in range(201)]) == [x % 2 for x in range(201)]


def test_a_bushy_tree_of_4096_leaves(run):
    tree = pc.cart(table(range(4096), np.arange(4096.0)))
    assert_agrees(run, tree, [{"x": x} for x in range(0, 4096, 41)])


@pytest.mark.parametrize(
    "name", [*AWKWARD, "'); DROP TABLE cases; --", '"""\nraise SystemExit\n"""']
)
def test_names_stay_text(run, name):
    labels = [name, *(other for other in AWKWARD if other != name)]
    tree = pc.id3(pc.dataset({name: labels}, labels))
    assert run(tree, [{name: label} for label in labels]) == labels


def test_generated_python_takes_what_predict_one_takes():
    tree = pc.cart(pc.dataset({"t": [datetime(2020, 1, 1), datetime(2020, 1, 3), None]}, [0, 1, 2]))
    cut = pd.Timestamp("2020-01-02")
    values = [
        date(2020, 1, 2),
        cut,
        cut + pd.Timedelta(1),
        cut.tz_localize("Etc/GMT+1"),
        np.datetime64("2020-01-03"),
        pd.NaT,
        pd.NA,
    ]
    rows = [{"t": value} for value in values]
    assert (
        run_python(tree, rows)
        == [pc.predict_one(tree, row) for row in rows]
        == [0, 0, 1, 1, 1, 2, 2]
    )
    with pytest.raises(TypeError, match="expected a number"):
        run_python(chain(1), [{"x": "1"}])


@pytest.mark.parametrize("dialect", ["duckdb", "postgres"])
def test_the_sessions_time_zone_changes_nothing(dialect):
    tree = pc.cart(table([datetime(2020, 1, 1, 1), datetime(2020, 1, 1, 3)], [0, 1]))
    with connect(dialect) as database:
        database.execute("SET TimeZone = 'Asia/Tokyo'")
        times = (
            "VALUES (TIMESTAMPTZ '2020-01-01 10:00:00+09'), (TIMESTAMPTZ '2020-01-01 12:00:00+09')"
        )
        query = f"SELECT {pc.to_sql(tree, dialect=dialect)} FROM ({times}) AS t (x)"
        assert database.execute(query).fetchall() == [(0,), (1,)]


def test_sql_refuses_what_it_cannot_say(loan_tree):
    with pytest.raises(ValueError, match="dialect must be"):
        pc.to_sql(loan_tree, dialect="oracle")
    with pytest.raises(ValueError, match="NUL"):
        pc.to_sql(pc.cart(table([1], ["a\0"])), dialect="sqlite")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        connect("sqlite").execute(f"SELECT {pc.to_sql(loan_tree, dialect='sqlite')}")


def test_dicts_and_records(loan_tree, credit):
    assert pc.to_dict(pc.cart(table([1, 2, None], list("abc")))) == {
        "x": {"<= 1.5": {"x": {"is known": "a", None: "c"}}, "> 1.5": "b"}
    }
    nodes = pd.DataFrame(pc.to_records(loan_tree))
    assert nodes["condition"].tolist()[1:] == [
        "有房子 = 否 or missing",
        "有工作 = 否 or missing",
        "有工作 = 是",
        "有房子 = 是",
    ]
    assert nodes[nodes["is_leaf"]]["weight"].tolist() == [6, 3, 6]
    selection = pc.validate(pc.cart(credit.take(range(200))), on=credit)
    steps = pd.DataFrame(pc.to_records(selection))
    assert steps[steps["chosen"]]["n_leaves"].tolist() == [selection.tree.n_leaves]
    assert [record["cut"] for record in pc.to_records(selection.path)] == [
        step.cut for step in selection.path
    ]


@pytest.mark.parametrize("classes", [0, 3])
def test_a_shrunk_tree_gives_its_own_forecasts(run, classes):
    data = pc.dataset(*messy(100, seed=0, classes=classes))
    shrunk = pc.from_json(pc.to_json(pc.shrink(pc.cart(data), strength=50)))
    assert run(shrunk, rows_of(data)) == pc.predict(shrunk, data).tolist() != data.y.tolist()


@pytest.mark.parametrize(
    "grow",
    [
        pc.cart(missing="surrogate", priors="balanced", max_depth=5),
        pc.c45(),
        pc.compose_left(pc.cart(), pc.shrink(strength=20)),
        pc.cart(monotone={"smooth": 1, "coarse": -1}, of="c01"),
    ],
    ids=["priors", "c45", "shrunk", "monotone"],
)
def test_probabilities_and_leaf_ids(run, grow):
    tree, rows = (
        grow(pc.dataset(*messy(200, seed=0))),
        rows_of(pc.dataset(*messy(200, 1, levels=7))),
    )
    assert run(tree, rows, output="proba", of="c01") == pc.predict_proba(tree, rows)[:, 1].tolist()
    leaves = pc.leaf_table(tree)
    assert [leaves[id].rule.address for id in run(tree, rows, output="leaf")] == pc.route(
        tree, rows
    )


@pytest.mark.parametrize("words", [("True", "False"), ("TRUE", "FALSE"), ("true", "false")])
def test_a_files_booleans_may_be_stored_as_text_or_as_booleans(run, words, tmp_path):
    (file := tmp_path / "table.csv").write_text("x,y\n{},a\n{},b\n,c\n".format(*words))
    tree = pc.cart(pc.read_csv(file, target="y"))
    for values in (words, (True, False)):
        assert run(tree, [{"x": value} for value in (*values, None)]) == ["a", "b", "c"]


def test_sqlite_takes_the_empty_text_of_an_imported_file_for_missing():
    days = [datetime(2020, 1, day) for day in (1, 2, 3)]
    for values in ([0, 1, 2], days):
        tree = pc.cart(pc.dataset({"x": [*values, None]}, list("abcc")))
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE TABLE t (x TEXT)")
            database.executemany("INSERT INTO t VALUES (?)", zip([*map(str, values), ""]))
            found = database.execute(f"SELECT {pc.to_sql(tree, dialect='sqlite')} FROM t")
            assert [value for (value,) in found] == list("abcc")
