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
    assert (run.stdout.split()[-2:], run.stderr) == (
        [str(tree.n_leaves), f"{pc.score(tree, on=test):.1%}"],
        "",
    )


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
    assert ("held-out R²" in out, "growing tree 11 of 11" in err, err.endswith("\r\033[K")) == (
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
    expected = [["note", "n", "predicted y"], ["'-2+3", "-1.5", "'=1+1"], ["plain", "9", "'@x"]]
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
        (["--seed=-1"], "seed"),
        (["--save=nowhere/t.json"], "folder that exists"),
        (["odd.csv", "--target=n", "--html=odd.csv"], "already read"),
        (["--output=out.csv"], "need --load"),
        (["--load=odd.csv"], "damaged"),
        (["--load=t.json", "--save=u.json"], "--save is for"),
        (["--load=t.json", "--output=out.csv"], "needs a FILE"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, capsys):
    Path("odd.csv").write_text("n,gap\n0,\n" + "".join(f"{n},a\n" for n in range(20)))
    assert main(arguments) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), err.startswith("purecart: ")) == ("", 1, True)
    assert message in err
