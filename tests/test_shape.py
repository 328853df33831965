"""The library's own rules: the call shape, its types, its documentation and its layers."""

import ast
import doctest
import inspect
import pickle
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import attrs
import pytest
import toolz

import purecart as pc

SOURCE = Path(pc.__file__).parent
MODULES = [
    pc,
    *(import_module(f"purecart.{name}") for name in ("datasets", "strategies", "laws", "sklearn")),
]
PLAIN = {
    "dataset",
    "predict",
    "predict_proba",
    "predict_one",
    "route",
    "explain",
    "nearest_flip",
    "sufficient_reason",
    "diff",
    "is_pruning_of",
    "disagreement",
    "gini",
    "entropy",
    "pool",
    "as_leaf",
    "staged",
    "pipe",
    "compose_left",
}
LAYERS = [
    {"arrays", "formatting", "parsing", "stage", "composition"},
    {"tree", "families"},
    {"data"},
    {"files"},
    {"engine"},
    {"prediction"},
    {"growing", "editing"},
    {"pruning"},
    {"analysis", "selection"},
    {"display"},
    {"export", "datasets"},
    {"__init__"},
    {"cli", "sklearn", "strategies"},
    {"laws", "__main__"},
]


def test_stages_print_compare_and_pickle(credit):
    priors = {"good": 1, "bad": 2}
    stages = [
        pc.cart(max_depth=6, priors=priors),
        pc.prune(alpha=2.0),
        pc.truncate(depth=4),
        pc.merge_leaves(),
    ]
    priors.clear()
    assert list(map(repr, stages)) == [
        "cart(max_depth=6, priors={'good': 1, 'bad': 2})",
        "prune(alpha=2.0)",
        "truncate(depth=4)",
        "merge_leaves()",
    ]
    assert repr(pc.fit(grow=pc.id3, cost=pc.gini)) == "fit(grow=id3, cost=gini)"
    pipeline = pc.compose_left(*stages)
    copy = pickle.loads(pickle.dumps(pipeline))
    assert (copy, hash(copy), copy(credit)) == (pipeline, hash(pipeline), pc.pipe(credit, *stages))
    assert all(repr(stage) in repr(pipeline) for stage in stages)
    assert pc.prune(alpha=2.0) != pc.prune(alpha=3.0)
    assert (pc.pipe, pc.compose_left) == (toolz.pipe, toolz.compose_left)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pc.truncate(dept=1), "truncate.*'dept'"),
        (lambda: pc.truncate(), "missing.*'depth'"),
        (lambda: pc.prune(), "exactly one of"),
    ],
)
def test_a_wrong_keyword_fails_at_once(call, message):
    with pytest.raises(TypeError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree, data: pc.score(tree, data), r"one Tree and the rest by keyword \(on="),
        (lambda tree, data: pc.to_svg(pc.validate(tree, on=data)), r"not Selection.*\.tree"),
        (lambda tree, data: pc.to_svg(tree, cut=[(1,)]), "leaf already"),
        (lambda tree, data: pc.rows_at(tree, at=(), on={}), "expected a Dataset"),
        (lambda tree, data: pc.fit(data, grow="c45"), r"such as c45\(\)"),
        (lambda tree, data: pc.cart(data, priors="equal"), "class: share"),
        (lambda tree, data: pc.prune(tree, alpha="2"), "must be a number"),
        (lambda tree, data: pc.from_json("tree.json"), "contents"),
        (lambda tree, data: pc.dataset({"x": [1]}, "x"), "target="),
    ],
)
def test_common_slips_name_their_remedy(loan_tree, loan, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(loan_tree, loan)


def test_values_are_frozen_and_can_be_matched(loan_tree):
    match loan_tree.root:
        case pc.Branch(pc.Subset(feature, left), (_, pc.Leaf(value, pc.ClassStats(weight)))):
            assert (feature, left, value, weight) == ("有房子", ("否",), "同意", 6)
        case _:
            pytest.fail("no match")
    for value in (
        loan_tree,
        loan_tree.root,
        loan_tree.root.test,
        loan_tree.root.stats,
        loan_tree.schema,
    ):
        with pytest.raises(attrs.exceptions.FrozenInstanceError):
            setattr(value, attrs.fields(type(value))[0].name, None)
    assert loan_tree.root != loan_tree[(1,)]
    with pytest.raises(TypeError, match="root must be"):
        pc.Tree(None, loan_tree.schema)


TYPED = """
from typing import assert_type
import purecart as pc

data = pc.datasets.loan()
tidy = pc.compose_left(pc.prune(alpha=2.0), pc.truncate(depth=4), pc.merge_leaves())
assert_type(pc.pipe(data, pc.cart(), tidy, pc.score(on=data)), float)
assert_type(pc.pipe(data, pc.cart, pc.pruning_path)[0].tree, pc.Tree)
assert_type(pc.fit(data, grow=pc.compose_left(pc.id3(), tidy)), pc.Tree)
pc.prune(alhpa=2.0)  # wrong
pc.truncate()  # wrong
pc.truncate(data, depth=1)  # wrong
pc.cart(data, missing="drop")  # wrong
pc.pipe(data, pc.prune(alpha=2.0), pc.cart())  # wrong
pc.compose_left(pc.score(on=data), pc.truncate(depth=1))  # wrong
"""


def test_mypy_accepts_right_pipelines_and_rejects_wrong_ones(tmp_path):
    (script := tmp_path / "script.py").write_text(TYPED)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", str(script)]
    report = subprocess.run(command, capture_output=True, text=True, cwd=SOURCE.parent).stdout
    rejected = {
        int(line.split(".py:")[1].split(":")[0])
        for line in report.splitlines()
        if ": error:" in line
    }
    assert rejected == {
        number for number, line in enumerate(TYPED.split("\n"), 1) if "# wrong" in line
    }, report


@pytest.mark.parametrize(
    "name",
    [name for name in pc.__all__ if inspect.isfunction(getattr(pc, name)) and name not in PLAIN],
)
def test_a_function_takes_its_subject_first_and_the_rest_by_keyword(name):
    function = getattr(pc, name)
    subject, *options = inspect.signature(function).parameters.values()
    assert (subject.kind, {option.kind for option in options} - {subject.KEYWORD_ONLY}) == (
        subject.POSITIONAL_ONLY,
        set(),
    )
    assert all(
        option.annotation in (pc.Dataset, pc.Dataset | None)
        for option in options
        if option.name == "on"
    )
    required = {
        option.name: 1
        for option in options
        if option.default is option.empty or option.name == "alpha"
    }
    assert pickle.loads(pickle.dumps(function(**required))) == pc.Stage(function, required)


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_every_public_name_is_documented(module):
    for name in module.__all__:
        assert (getattr(module, name).__doc__ or "").strip(), name


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(SOURCE.rglob("*.py")) if ">>> " in path.read_text("utf-8")],
    ids=lambda path: path.stem,
)
def test_the_docstrings_examples(path, loan, loan_tree, tmp_path):
    module = import_module(".".join(path.relative_to(SOURCE.parent).with_suffix("").parts))
    names = {"pc": pc, "laws": pc.laws, "loan": loan, "tree": loan_tree, "folder": tmp_path}
    failed, attempted = doctest.testmod(module, globs=names, optionflags=doctest.ELLIPSIS)
    assert (failed, attempted > 0) == (0, True)


def test_imports_run_one_way():
    rank = {name: position for position, layer in enumerate(LAYERS) for name in layer}
    upward = set()
    for path in SOURCE.rglob("*.py"):
        own = path.relative_to(SOURCE).with_suffix("").parts[0]
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for package, part, *_ in (
                    f"{prefix}{alias.name}.".split(".") for alias in node.names
                ):
                    other = part if part in rank else "__init__"
                    is_own = {own, other} in ({own}, {"tree", "families"})
                    if package == "purecart" and not is_own and rank[other] >= rank[own]:
                        upward.add((path.name, other, node.col_offset > 0))
    assert upward == {("tree.py", "display", True)}  # the printing hooks, from inside their methods


def test_importing_loads_no_extra():
    code = "import sys, purecart; purecart.fit(purecart.datasets.loan()); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"narwhals", "pandas", "hypothesis", "sklearn", "matplotlib"}.isdisjoint(loaded)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy from Python 3.14")
def test_a_stage_may_be_annotated_with_names_that_only_a_type_checker_has(loan_tree):
    @pc.staged
    def size(tree: pc.Tree, *, unit: Unimported) -> Unimported:  # noqa: F821
        return tree.n_leaves * unit

    assert size(unit=2)(loan_tree) == 6
    with pytest.raises(TypeError, match="expected a Tree"):
        size(3, unit=2)
