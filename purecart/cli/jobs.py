"""The command's two jobs: learning a tree, and applying a saved one."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

import purecart as pc
from purecart.cli.files import check_outputs, csv_text, write_whole
from purecart.data.csv_cells import CellReader
from purecart.data.csv_grid import read_grid
from purecart.data.tables import holds, read_as, require_columns
from purecart.display.wording import counted, table
from purecart.engine.compiler import on_compiling
from purecart.formatting import shown

COMPILING = "compiling, which happens once and takes some seconds"


def learn(options: Namespace) -> None:
    if options.output:
        raise ValueError("--output is for predictions, which need --load")
    check_outputs([options.html, options.save], [options.file])
    grower = getattr(pc, options.method)
    with _status() as say, on_compiling(lambda: say(COMPILING)):
        say("reading")
        train, test = pc.holdout(_read(options), test=options.test, seed=options.seed)
        grown = count(1)

        def grow(data: pc.Dataset) -> pc.Tree:
            say(f"growing tree {next(grown)} of {min(options.folds, len(train)) + 1}")
            return grower(data)  # type: ignore[no-any-return]

        selection = pc.cross_validate(
            train, grow=grow, folds=options.folds, rule=options.rule, seed=options.seed
        )
    trees = {"full tree": selection.path.source, "pruned tree": selection.tree}
    if options.save:
        write_whole(options.save, pc.to_json(selection.tree))
    if options.html:
        write_whole(options.html, pc.to_html(selection))

    source = shown(options.file or "German credit (H. Hofmann, UCI, CC BY 4.0)")
    print(f"{source}: {counted(len(train), 'row')} to learn from, {len(test):,} held out\n")
    print(pc.to_text(selection, limit=24), selection.tree, sep="\n\n", end="\n\n")
    measure, form = selection.tree.family.score_name, selection.tree.family.score_format
    scores = (
        [name, str(tree.n_leaves), format(pc.score(tree, on=test), form)]
        for name, tree in trees.items()
    )
    print(*table(["", "leaves", f"held-out {measure}"], scores, "<>>"), sep="\n")


def _read(options: Namespace) -> pc.Dataset:
    passed = ("target", "names", "drop", "categorical", "weights", "task", "drop_missing_target")
    if options.file is None:
        for name in filter(vars(options).get, passed):
            raise ValueError(f"--{name.replace('_', '-')} needs a FILE to read")
        return pc.datasets.credit()
    if options.target is None:
        raise ValueError("name the column to predict with --target")
    spelling = ("encoding", "delimiter", "decimal", "date_format", "missing")
    data: pc.Dataset = pc.read_csv(
        options.file, **{name: vars(options)[name] for name in passed + spelling}
    )
    return data


def apply_saved_tree(options: Namespace) -> None:
    if options.save:
        raise ValueError("--save is for a new tree, and --load reads an old one")
    if options.output and not options.file:
        raise ValueError("--output needs a FILE to predict")
    check_outputs([options.output, options.html], [options.file, options.load])
    tree = pc.from_json(options.load.read_bytes())
    if options.html:
        write_whole(options.html, pc.to_html(tree))
    if options.file is None:
        print(tree)
        return
    schema = tree.schema
    grid = read_grid(
        options.file,
        schema.names,
        names=options.names,
        encoding=options.encoding,
        delimiter=options.delimiter,
    )
    require_columns(grid.columns, tree.flat.features)
    cells = CellReader(grid, frozenset(options.missing), options.decimal, options.date_format)
    columns = {
        name: read_as(schema[name], cells.read(name, holds(schema[name])), spell=True)
        for name in tree.flat.features
    }
    with _status() as say, on_compiling(lambda: say(COMPILING)):
        predicted = pc.predict(tree, columns or {"": grid.lines}).tolist()
    header = [*grid.columns, f"predicted {schema.target}"]
    text = csv_text([header, *zip(*grid.columns.values(), predicted, strict=True)], grid.delimiter)
    if options.output:
        write_whole(options.output, text)
    else:
        print(text.replace("\r\n", "\n"), end="")


@contextmanager
def _status() -> Iterator[Callable[[str], None]]:
    """One line on a terminal that says what is going on, and is wiped at the end."""

    def say(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)

    try:
        yield say
    finally:
        say("")
