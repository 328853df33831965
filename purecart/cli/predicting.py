"""The command's second job: applying a saved tree."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from itertools import count
from typing import Any

import purecart as pc
from purecart.cli.files import check_outputs, csv_text, write_whole
from purecart.cli.options import NOTATION, SHAPING, class_for, given_flags
from purecart.cli.status import status
from purecart.cli.summary import unseen_levels, what_was_read
from purecart.display.figures import notes_on
from purecart.display.text import PRINTED_ROWS
from purecart.display.wording import counted
from purecart.files.cells import Cells
from purecart.files.formats import COMPRESSED, PARQUET, WORKBOOKS
from purecart.files.layout import ALIGNED
from purecart.files.reading import Cases, read_cases
from purecart.formatting import shown
from purecart.prediction.routing import leaf_ids_of
from purecart.tree.notation import Notation


def apply_saved_tree(options: Namespace) -> None:
    output = None if str(options.output) == "-" else options.output
    if options.save:
        raise ValueError("--save is for a new tree, and --load reads an old one")
    for flag in given_flags(options, SHAPING)[:1]:
        raise ValueError(f"{flag} is for learning a tree, and --load uses one as it was saved")
    if output and not options.file:
        raise ValueError("--output needs a FILE to predict")
    if output and output.suffix.lower() in (*COMPRESSED, *PARQUET, *WORKBOOKS):
        raise ValueError(f"--output writes plain CSV, so its name cannot end in {output.suffix}")
    check_outputs([output, options.html], [options.file, options.load])
    tree = pc.from_json(options.load.read_bytes())
    of = class_for(options.of, tree.schema.classes)
    if options.html:
        write_whole(options.html, pc.to_html(tree, of=of))
    if options.file is None:
        print(pc.to_text(tree, limit=PRINTED_ROWS, of=of))
        return
    given = Notation(**{name: vars(options)[name] for name in NOTATION})
    cases = read_cases(options.file, tree.schema, tree.flat.features, options.encoding, given)
    with status():
        text = _with_forecasts(cases, tree)
    if output:
        write_whole(output, text)
    else:
        print(text.replace("\r\n", "\n"), end="")
    sheet = cases.reader.sheet
    print(
        f"{shown(options.file)}: {counted(len(sheet.lines), 'row')} predicted",
        *what_was_read(cases.columns.values(), sheet.remarks + sheet.skipped),
        *unseen_levels(cases.columns.values(), tree.schema),
        *notes_on(tree, gaps=False),
        sep="\n",
        file=sys.stderr,
    )


def _with_forecasts(cases: Cases, tree: pc.Tree) -> str:
    """The file's own columns, then the prediction, any count or probabilities, and the leaf."""
    sheet, schema, table = cases.reader.sheet, tree.schema, cases.table
    subject = f"{schema.target} per {schema.exposure}" if schema.exposure else schema.target
    added = {f"predicted {'relative hazard' if schema.event else subject}": pc.predict(tree, table)}
    if schema.exposure and schema.exposure in sheet.names:
        (rates,), exposure = added.values(), cases.reader.read(schema.exposure, "numbers").column
        added[f"expected {schema.target}"] = rates * exposure.values
    if schema.classes:
        names = (f"probability of {label}" for label in schema.classes)
        added |= zip(names, pc.predict_proba(tree, table).T, strict=True)
    added["leaf"] = leaf_ids_of(tree, table)
    mark = cases.notation.decimal or "."
    columns = [
        *map(_as_written, sheet.columns),
        *(_marked(v.tolist(), mark) for v in added.values()),
    ]
    header = [*sheet.header, *(_unused(name, sheet.header) for name in added)]
    delimiter = "\t" if sheet.delimiter in ALIGNED else sheet.delimiter or ","
    return csv_text([header, *zip(*columns, strict=True)], delimiter)


def _as_written(column: Any) -> Iterable[Any]:
    if isinstance(column, Cells):
        return column.texts()
    return ("" if value is None else value for value in column.to_pylist())


def _marked(values: list[Any], mark: str) -> Iterable[Any]:
    known = ("" if value != value else value for value in values)
    return (repr(v).replace(".", mark) if isinstance(v, float) else v for v in known)


def _unused(name: str, taken: Iterable[str]) -> str:
    """So that a file of predictions can itself be predicted, and still be read."""
    names = (f"{name} {n}" if n > 1 else name for n in count(1))
    return next(each for each in names if each not in taken)
