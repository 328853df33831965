"""What the command says of a file, and how a saved tree reads the next one."""

import csv
from pathlib import Path

import pytest

import purecart as pc
from purecart.cli import main


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def learn(low, high, *options, delimiter="\t"):
    """Saves a tree that says "low" for the first cells and "high" for the second."""
    rows = [
        f"{x}{delimiter}{y}\n" for y, cells in {"low": low, "high": high}.items() for x in cells
    ]
    Path("old.csv").write_text(f"x{delimiter}y\n" + "".join(rows * 20), "utf-8")
    assert main(["old.csv", "--target=y", "--save=t.json", *options]) == 0


def predicted(*cells, header="x"):
    Path("new.csv").write_text(
        f"{header}\tn\n" + "".join(f"{cell}\t1\n" for cell in cells), "utf-8"
    )
    if main(["new.csv", "--load=t.json", "--output=out.csv"]):
        return None
    rows = csv.DictReader(Path("out.csv").read_text("utf-8").splitlines(), delimiter="\t")
    return [row["predicted y"] for row in rows]


@pytest.mark.parametrize(
    ("low", "high", "given"),
    [
        ("No", "Yes", ["no", "YES "]),
        ("it’s not", "it’s so", ["it's not", "It's so."]),
        ("caf\u00e9", "th\u00e9", ["cafe\u0301", "the\u0301"]),
        ("10-24", "55+", ["10 - 24", "55 +"]),
        ("False", "True", ["0", "1"]),
        ("0", "1", ["FALSE", "true"]),
        ("007", "010", ["7", "10.0"]),
        ("$5", "$15", ["5", "15"]),
    ],
)
def test_a_respelt_value_is_the_learnt_one(low, high, given, capsys):
    learn([low], [high])
    assert predicted(*given, header="X") == ["low", "high"]
    assert "never saw" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("low", "high", "options", "given"),
    [
        (["1", "2"], ["8", "-999"], ["--missing=-999"], ["1", "-999.0"]),
        (["1,5"], ["2.000,5"], [], ["1,250", "1.250"]),
        (["13/01/2024"], ["13/03/2024"], [], ["05/01/2024", "01/05/2024"]),
        (["13/01/40"], ["13/01/90"], ["--first-year=1920"], ["13/01/35", "13/01/95"]),
        (["5%"], ["15%"], [], ["9%", "11%"]),
    ],
)
def test_the_next_file_is_read_as_the_first_was(low, high, options, given):
    learn(low, high, *options)
    assert predicted(*given) == ["low", "high"]


@pytest.mark.parametrize(
    ("low", "high", "given"),
    [("0.10", "0.30", "10%"), ("10%", "30%", "0.1"), ("$1", "$3", "€1"), ("1.5", "3.5", "2 kg")],
)
def test_another_unit_is_refused(low, high, given, capsys):
    learn([low], [high])
    assert predicted(given) is None
    assert "but the tree learnt it" in capsys.readouterr().err


def test_names_and_a_delimiter_are_kept_too(capsys):
    Path("t.csv").write_text("1:low\n9:high\n" * 20)
    assert main(["t.csv", "--names=x,y", "--delimiter=:", "--target=y", "--save=t.json"]) == 0
    assert main(["t.csv", "--load=t.json"]) == 0
    assert "\n1:low:low:0.0:1.0:0\n" in capsys.readouterr().out


def test_a_learnt_level_is_not_taken_for_a_marker():
    Path("t.json").write_text(
        pc.to_json(pc.cart(pc.dataset({"x": ["NA", "FR", "FR"]}, list("abb"))))
    )
    assert predicted("NA", "FR") == ["a", "b"]


def test_rows_with_unseen_levels_are_counted(capsys):
    learn(["red"], ["blue"])
    assert len(predicted("red", "green", "", "green", "pink")) == 5
    said = " ".join(capsys.readouterr().err.split())
    assert "5 rows predicted categories: x (4 levels, 1 gap) 3 rows held levels" in said
    assert said.endswith("x 'green', 'pink'")


def test_it_says_what_it_read_and_leaves_out_identifiers(capsys):
    rows = (
        f"{n},name {n},{n % 5 or ''},{n % 3:02},{2000 + n},{'ab'[n > 8]}\n" for n in range(1, 18)
    )
    Path("t.csv").write_text("n,name,size,hour,year,y\n" + "".join(rows))
    assert main(["t.csv", "--target=y"]) == 0
    assert capsys.readouterr().out.split("\n\n")[0].splitlines() == [
        "t.csv: 12 rows to learn from, 5 held out",
        "  numbers: size (3 gaps), year",
        "  categories: hour (3 levels, codes with leading zeros, unless in --numeric)",
        "  left out n: it numbers the rows (--numeric keeps it)",
        "  left out name: each row has its own text (--categorical keeps it)",
        "  target: y (2 classes: 'a', 'b')",
    ]
    assert main(["t.csv", "--target=y", "--numeric=n,hour", "--categorical=name"]) == 0
    assert "numbers: n, size (3 gaps), hour, year\n  categories: name" in capsys.readouterr().out


def test_the_output_keeps_every_column_and_can_be_read_back():
    data = pc.dataset({"x": [-5, 5], "rate": [1, 1]}, ["-", "+"])
    Path("t.json").write_text(pc.to_json(pc.cart(data)))
    Path("new.csv").write_text(",x,rate,note\nfirst,-$5.00,-5%,=A1\nsecond,$5.00,5%,+b\n")
    assert main(["new.csv", "--load=t.json", "--output=out.csv"]) == 0
    assert Path("out.csv").read_text().splitlines() == [
        ",x,rate,note,predicted y,probability of +,probability of -,leaf",
        "first,-$5.00,-5%,'=A1,-,0.0,1.0,0",
        "second,$5.00,5%,'+b,+,1.0,0.0,1",
    ]
    assert main(["out.csv", "--load=t.json", "--output=again.csv"]) == 0
    again = pc.read_csv("again.csv", target="predicted y 2")
    assert (again.y.tolist(), again.column("note").tolist()) == (["-", "+"], ["=A1", "+b"])


def test_forecasts_are_written_with_the_files_decimal_mark(capsys):
    Path("t.json").write_text(pc.to_json(pc.cart(pc.dataset({"x": [1, 2]}, [1.125, 2.5]))))
    Path("new.csv").write_text("x;n\n0,5;a\n")
    assert main(["new.csv", "--load=t.json"]) == 0
    assert capsys.readouterr().out == "x;n;predicted y;leaf\n0,5;a;1,125;0\n"


def test_a_leafs_id_is_its_place_in_preorder(credit, credit_tree, capsys):
    Path("t.json").write_text(pc.to_json(credit_tree))
    assert main([str(Path(pc.datasets.__file__).with_name("credit.csv")), "--load=t.json"]) == 0
    leaves = [address for address, node in pc.walk(credit_tree) if isinstance(node, pc.Leaf)]
    rows = csv.DictReader(capsys.readouterr().out.splitlines())
    assert [leaves[int(row["leaf"])] for row in rows] == pc.route(credit_tree, credit)


def test_one_odd_date_does_not_turn_the_others_days_into_months(capsys):
    learn(["13/01/2020"], ["13/09/2020"])
    assert predicted("01/09/2020", "02/13/2020") is None
    assert "line 3" in capsys.readouterr().err
    assert predicted("01/09/2020", "02/13/2020", "09/14/2020") == ["low", "low", "high"]


def test_a_gap_in_a_table_of_one_column_is_a_row(capsys):
    learn(["1"], ["9"])
    Path("new.csv").write_text('x\n1\n""\n9\n')
    assert main(["new.csv", "--load=t.json"]) == 0
    assert "3 rows predicted" in capsys.readouterr().err


def test_a_criterion_for_numbers_reads_a_few_whole_numbers_as_amounts():
    Path("t.csv").write_text("x,claims\n" + "1,0\n2,1\n3,2\n" * 20)
    assert main(["t.csv", "--target=claims", "--criterion=poisson", "--save=t.json"]) == 0
    assert pc.from_json(Path("t.json").read_bytes()).objective.criterion == "poisson"


@pytest.mark.parametrize(
    ("common", "flags", "criterion"),
    [(20, [], "entropy"), (20, ["--criterion=gini"], "gini"), (3, [], "gini")],
)
def test_a_rare_class_is_grown_by_entropy_unless_told_otherwise(common, flags, criterion, capsys):
    Path("t.csv").write_text("x,y\n" + ("1,no\n" * common + "2,yes\n") * 10)
    assert main(["t.csv", "--target=y", "--save=t.json", *flags]) == 0
    assert pc.from_json(Path("t.json").read_bytes()).objective.criterion == criterion
    assert ("a class is rare" in capsys.readouterr().out) == (criterion == "entropy")


def test_text_is_given_an_order_and_can_then_be_monotone(capsys):
    Path("t.csv").write_text("age,y\n" + "<25,9.5\n25-35,5.5\n>35,1.5\n>35 ,2.5\n" * 20)
    run = ["t.csv", "--target=y", "--monotone=age=-1", "--save=t.json"]
    assert main(run) == 1
    assert "list them in --ordered" in capsys.readouterr().err
    assert main([*run, "--ordered=age=<25,>35"]) == 1
    assert "holds '25-35', which --ordered does not list" in capsys.readouterr().err
    assert main([*run, "--ordered=age=<25,25-35,>35"]) == 0
    tree = pc.from_json(Path("t.json").read_bytes())
    assert tree.schema["age"] == pc.Feature("age", "ordered", ("<25", "25-35", ">35"))
    assert tree.n_leaves == 3
    assert pc.monotonic_violation(tree, feature="age", increasing=False) is None


def test_rates_come_with_expected_counts_where_the_file_has_the_exposure(capsys):
    data = pc.dataset({"x": [1, 1], "years": [1, 3]}, [1, 1], exposure="years")
    Path("t.json").write_text(pc.to_json(pc.cart(data)))
    Path("new.csv").write_text("x,Years\n1,3\n1,\n")
    assert main(["new.csv", "--load=t.json"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "x,Years,predicted y per years,expected y,leaf",
        "1,3,0.5,1.5,0",
        "1,,0.5,,0",
    ]


def test_predicting_says_that_the_probabilities_are_under_priors(capsys):
    learn(["1"], ["2", "3"], "--priors=balanced")
    assert predicted("1") == ["low"]
    assert "under priors" in capsys.readouterr().err
