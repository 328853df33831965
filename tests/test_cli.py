import csv
import subprocess
import sys
from pathlib import Path

import pytest

import purecart as pc
from purecart.cli import main
from purecart.cli.files import write_whole

CAR = str(Path(pc.datasets.__file__).with_name("car.csv"))


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_with_no_arguments_it_runs_on_the_credit_table(credit):
    run = subprocess.run(
        [sys.executable, "-X", "utf8", "-m", "purecart"],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    train, test = pc.holdout(credit)
    assert "← chosen" in run.stdout
    assert str(tree := pc.fit(train)) in run.stdout
    full, good = pc.cart(train), test.take(test.y == "good")
    lines = [line.split() for line in run.stdout.split("\n\n")[1].splitlines()]
    assert lines[1:4] == [
        ["leaves", str(tree.n_leaves), str(full.n_leaves), "1"],
        ["accuracy", *(f"{pc.score(t, on=test):.1%}" for t in (tree, full)), "70.0%"],
        ["AUC", *(f"{pc.score(t, on=test, metric='auc'):.3f}" for t in (tree, full)), "0.500"],
    ]
    assert lines[5][2:] == [
        "good",
        *(f"{pc.score(t, on=good):.1%}" for t in (tree, full)),
        "100.0%",
    ]
    assert (run.stdout.index(str(tree)) < run.stdout.index("← chosen"), run.stderr) == (True, "")


def test_options_for_choosing_reach_the_library(credit, capsys):
    options = ["--criterion=entropy", "--priors=balanced", "--metric=log_loss", "--leaves=3"]
    assert main([*options, "--save=t.json"]) == 0
    grow = pc.cart(criterion="entropy", priors="balanced")
    chosen = pc.fit(pc.holdout(credit)[0], grow=grow, metric="log_loss")
    assert pc.from_json(Path("t.json").read_bytes()) == pc.prune_to(chosen, leaves=3)
    assert "\nlog loss " in capsys.readouterr().out
    assert main(["--leaves=2"]) == 0
    assert "then pruned to 2 leaves" in capsys.readouterr().out


def test_counts_groups_and_time_order_reach_the_library(capsys):
    rows = (f"{n % 7},{n // 4:03},{1 + n % 3},{'ab'[n % 7 > 2]}\n" for n in range(40))
    Path("t.csv").write_text("x,visit,n,y\n" + "".join(rows))
    assert main(["t.csv", "--target=y", "--counts=n", "--groups=visit", "--save=t.json"]) == 0
    train, test = pc.holdout(pc.read_csv("t.csv", target="y", counts="n", groups="visit"))
    assert (pc.from_json(Path("t.json").read_bytes()), len(test)) == (pc.fit(train), 12)
    assert f"{train.counts.sum()} rows to learn from" in capsys.readouterr().out

    assert main(["t.csv", "--target=y", "--time-order", "--folds=3", "--save=t.json"]) == 0
    folds = [(range(start), range(start, start + 7)) for start in (7, 14, 21)]
    past = pc.read_csv("t.csv", target="y").take(range(28))
    assert str(pc.cross_validate(past, folds=folds)) in capsys.readouterr().out


def test_time_order_cuts_between_groups(capsys):
    rows = (f"{n % 5},{n // 9},{n % 2},{'ab'[n % 5 > 1]}\n" for n in range(40))
    Path("t.csv").write_text("x,visit,shift,y\n" + "".join(rows))
    command = ["t.csv", "--target=y", "--time-order", "--folds=2"]
    assert main([*command, "--groups=visit"]) == 0
    past = pc.read_csv("t.csv", target="y", groups="visit").take(range(27))
    folds = [(range(start), range(start, start + 9)) for start in (9, 18)]
    assert str(pc.cross_validate(past, folds=folds)) in capsys.readouterr().out
    assert main([*command, "--groups=shift"]) == 1
    assert "without parting the --groups" in capsys.readouterr().err


def test_options_reach_the_library(capsys):
    assert (
        main(
            [
                CAR,
                "--target=class",
                "--method=id3",
                "--rule=1se",
                "--seed=3",
                "--drop=doors, maint",
                "--folds=4",
                "--save=t.json",
                "--html=t.html",
            ]
        )
        == 0
    )
    train, _ = pc.holdout(pc.read_csv(CAR, target="class", drop=["doors", "maint"]), seed=3)
    selection = pc.cross_validate(train, grow=pc.id3(), rule="1se", seed=3, folds=4)
    assert pc.from_json(Path("t.json").read_bytes()) == selection.tree
    assert Path("t.html").read_text("utf-8") == pc.to_html(selection)
    capsys.readouterr()
    assert main(["--load=t.json", "--html=again.html"]) == 0
    assert capsys.readouterr().out == f"{selection.tree}\n"


def test_regression_without_a_header_shows_progress_on_a_terminal(capsys, monkeypatch):
    Path("t.csv").write_text("".join(f"{n},{n // 2}\n" for n in range(40)))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["t.csv", "--names=a,b", "--target=b", "--task=regression"]) == 0
    out, err = capsys.readouterr()
    assert ("\nR² " in out, "growing tree 11 of 11" in err, err.endswith("\r\033[K")) == (
        True,
        True,
        True,
    )


def test_predictions_stay_text_in_a_spreadsheet(capsys):
    tree = pc.cart(pc.dataset({"n": [-1.5, 2], "code": ["007", "7"]}, ["=1+1", "@x"]))
    Path("t.json").write_text(pc.to_json(tree))
    Path("in.csv").write_text("note,n\n-2+3,-1.5\nplain,9\n")
    assert (
        main(["in.csv", "--load=t.json", "--output=out.csv"])
        == main(["in.csv", "--load=t.json"])
        == 0
    )
    expected = [
        ["note", "n", "predicted y", "probability of =1+1", "probability of @x", "leaf"],
        ["'-2+3", "-1.5", "'=1+1", "1.0", "0.0", "0"],
        ["plain", "9", "'@x", "0.0", "1.0", "1"],
    ]
    for text in (Path("out.csv").read_text(), capsys.readouterr().out):
        assert list(csv.reader(text.splitlines())) == expected


def test_a_failed_write_leaves_the_old_file_and_no_other():
    write_whole(path := Path("kept.txt"), "old")
    with pytest.raises(UnicodeError):
        write_whole(path, "new \ud800")
    assert [(file.name, file.read_text()) for file in Path().iterdir()] == [("kept.txt", "old")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv", "--target=y"], "absent.csv: No such file"),
        ([CAR], "--target"),
        (["--target=class"], "needs a FILE"),
        ([CAR, "--target=klass"], "no column 'klass'"),
        (["odd.csv", "--target=n"], "--task classification or --task regression"),
        (["odd.csv", "--target=gap"], "with --drop-missing-target"),
        (["odd.csv", "--target=n", "--encoding=utf-16"], "with --encoding"),
        (["--method=forest"], "invalid choice"),
        (["--method=c45", "--priors=balanced"], "--priors is for --method cart"),
        (["--leaves=0"], "at least 1"),
        (["--metric=squared_error"], "metric must be"),
        (["--time-order", "--folds=700"], "fewer than its 700 rows"),
        (["--time-order", "--test=1"], "between 0 and 1"),
        (["counts.csv", "--target=y", "--weights=n"], "as --counts instead"),
        (["--seed=-1"], "seed"),
        (["--save=nowhere/t.json"], "folder that exists"),
        (["odd.csv", "--target=n", "--html=odd.csv"], "already read"),
        (["--output=out.csv"], "need --load"),
        (["--load=odd.csv"], "damaged"),
        (["--load=t.json", "--save=u.json"], "--save is for"),
        (["--load=t.json", "--leaves=3"], "--leaves is for learning"),
        (["--load=t.json", "--output=out.csv"], "needs a FILE"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, capsys):
    Path("odd.csv").write_text("n,gap\n0,\n" + "".join(f"{n},a\n" for n in range(20)))
    Path("counts.csv").write_text("sex,y,n\nf,yes,9\nf,no,2\nm,yes,3\nm,no,8\n")
    assert main(arguments) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), err.startswith("purecart: ")) == ("", 1, True)
    assert message in err
