"""The command's options."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from math import inf
from pathlib import Path
from typing import Any, NoReturn, get_args

from purecart import __version__
from purecart.growing.criteria import CriterionName
from purecart.prediction.score import Metric
from purecart.tree.spelling import gist

NOTATION = ("names", "missing", "sheet", "delimiter", "decimal", "date_format", "first_year")
FOR_CART = ("criterion", "priors", "monotone", "max_features", "min_weight_leaf")
SHAPING = (*FOR_CART, "method", "rule", "metric", "leaves", "folds", "test", "time_order")


def given_flags(options: Namespace, names: Iterable[str]) -> list[str]:
    """Those of the options that do not have their defaults, as they are typed."""
    defaults = vars(build_parser().parse_args([]))
    return [f"--{n.replace('_', '-')}" for n in names if vars(options)[n] != defaults[n]]


def class_for(text: str | None, classes: tuple[Any, ...]) -> Any:
    spelt = {key(str(label)): label for key in (gist, str) for label in classes}
    return text and spelt.get(text, spelt.get(gist(text), text))


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see purecart --help)")


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _signs(text: str) -> dict[str, int]:
    pairs = [re.fullmatch(r"(.+?) *[=:] *([+-]?1|[+-])", item) for item in _listed(text)]
    if not all(pairs):
        raise ArgumentTypeError(f"give each column with 1 or -1, as in age=1,debt=-1, not {text!r}")
    return {pair[1]: -1 if "-" in pair[2] else 1 for pair in filter(None, pairs)}


def _levels(text: str) -> tuple[str, list[str]]:
    name, _, levels = text.partition("=")
    if not levels:
        raise ArgumentTypeError(f"give a column and its levels, as in size=S,M,L, not {text!r}")
    return name.strip(), _listed(levels)


def _amount(text: str) -> int | float | str:
    return (
        int(text) if text.isdecimal() else float(text) if re.fullmatch(r"\d*\.\d+", text) else text
    )


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="purecart",
        description="Grow a decision tree on a table, prune it by cross-validation, and score "
        "it on held-out rows. With no file, it uses the bundled German credit table.",
    )
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="a delimited, compressed, Excel or Parquet file; or - for standard input",
    )
    parser.add_argument("--version", action="version", version=f"purecart {__version__}")

    add = parser.add_argument_group("learning").add_argument
    add("--target", metavar="COLUMN", help="the column to predict")
    add("--method", choices=["cart", "id3", "c45"], default="cart", help="default: cart")
    add("--criterion", choices=get_args(CriterionName), help="for cart")
    add("--priors", choices=["balanced"], help="for cart: give every class the same weight")
    add(
        "--monotone",
        type=_signs,
        metavar="A=1,B=-1",
        help="for cart: columns with which the forecast may only rise (1) or only fall (-1)",
    )
    add(
        "--of",
        metavar="CLASS",
        help="the class whose probability is shown, and --monotone is about",
    )
    add(
        "--max-features", type=_amount, metavar="N", help="for cart: a count, a share, sqrt or log2"
    )
    add(
        "--min-weight-leaf",
        type=float,
        metavar="W",
        help="for cart: a leaf's least weight or exposure",
    )
    add(
        "--task",
        choices=["classification", "regression"],
        help="default: follows --criterion, or the target",
    )
    add(
        "--rule",
        choices=["min", "1se"],
        default="min",
        help="least error (default), or the smallest tree within a standard error",
    )
    add(
        "--metric",
        choices=get_args(Metric),
        help="the loss that chooses the size (default: error and brier, or squared_error)",
    )
    add("--leaves", "--max-leaves", type=int, default=inf, metavar="N", help="the most to keep")
    add("--folds", type=int, default=10, metavar="N", help="default: 10")
    add("--test", type=float, default=0.3, metavar="SHARE", help="rows to hold out (default: 0.3)")
    add(
        "--time-order",
        action="store_true",
        help="the rows run from oldest to newest: always score on later rows than were learnt from",
    )
    add("--seed", type=int, default=0, metavar="N", help="for the hold-out and folds (default: 0)")

    add = parser.add_argument_group("reading the file").add_argument
    add("--names", type=_listed, metavar="A,B", help="column names, for a file with no header")
    add(
        "--drop",
        type=_listed,
        action="extend",
        default=[],
        metavar="A,B",
        help="columns to leave out",
    )
    add(
        "--categorical",
        type=_listed,
        action="extend",
        default=[],
        metavar="A,B",
        help="columns that are categories, though they look like numbers or identifiers",
    )
    add(
        "--ordered",
        type=_levels,
        action="append",
        default=[],
        metavar="COLUMN=A,B",
        help="a column's levels from lowest to highest; repeat it for each such column",
    )
    add(
        "--numeric",
        type=_listed,
        action="extend",
        default=[],
        metavar="A,B",
        help="columns that are numbers, though they look like codes or row numbers",
    )
    add("--weights", metavar="COLUMN", help="the column of rows' relative importance")
    add("--counts", metavar="COLUMN", help="the column that says how many rows each stands for")
    add("--groups", metavar="COLUMN", help="rows with the same value here are held out together")
    add("--exposure", metavar="COLUMN", help="the time or size over which the target was counted")
    add("--event", metavar="COLUMN", help="false or 0 where the target, a time, is censored")
    add(
        "--missing",
        type=lambda text: ["", *_listed(text)],
        metavar="A,B",
        help="what means missing, besides an empty cell (default: NA, NULL, ? and the like)",
    )
    add("--drop-missing-target", action="store_true", help="leave out rows with no target")
    add("--sheet", metavar="NAME", help="of a workbook (default: the one that has the columns)")
    add("--encoding", default="utf-8", metavar="NAME", help="default: utf-8")
    add(
        "--delimiter",
        type=lambda text: text.replace("\\t", "\t"),
        metavar="CHAR",
        help="default: worked out",
    )
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--date-format", metavar="FORM", help="such as %%d/%%m/%%Y")
    add("--first-year", type=int, metavar="YEAR", help="the earliest that two-digit years can mean")

    add = parser.add_argument_group("saving and predicting").add_argument
    add("--html", type=Path, metavar="PAGE", help="write the pruning explorer")
    add("--save", type=Path, metavar="TREE", help="write the chosen tree as JSON")
    add("--load", type=Path, metavar="TREE", help="predict FILE's rows with a saved tree")
    add(
        "--output",
        type=Path,
        metavar="CSV",
        help="where to write the predictions (default: print them)",
    )
    return parser
