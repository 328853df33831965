"""The way in: a file as a Dataset to learn from, or as the columns that a tree is to predict."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

from attrs import evolve

from purecart.data.build import Categorical, Like, Ordered, as_names, as_ordered, dataset, schema_of
from purecart.data.columns import Column, read_column
from purecart.data.dataset import Dataset
from purecart.data.tables import read_as, require_columns
from purecart.files.cells import Cells
from purecart.files.columns import ColumnReader
from purecart.files.sheet import Sheet, open_sheet
from purecart.files.texts import Parsed
from purecart.files.totals import without_totals
from purecart.stage import require_one_of, staged
from purecart.tree.notation import Notation
from purecart.tree.schema import Feature, Schema, Task, some


@staged
def read_csv(
    path: str | PathLike[str],
    /,
    *,
    target: str | None = None,
    names: Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    date_format: str | None = None,
    first_year: int | None = None,
    missing: Collection[str] | None = None,
    drop: Collection[str] = (),
    categorical: Categorical = (),
    ordered: Ordered | None = None,
    numeric: Collection[str] = (),
    weights: str | None = None,
    counts: str | None = None,
    groups: str | None = None,
    exposure: str | None = None,
    event: str | None = None,
    task: Task | None = None,
    like: Like | None = None,
    drop_missing_target: bool = False,
) -> Dataset:
    """A Dataset from a delimited, compressed, Excel or Parquet file; `names` is for no header.

    The delimiter, decimal mark and date format are worked out, and asked for where the file
    leaves them in doubt. `missing` replaces the usual markers of a missing value. Two-digit years
    count from `first_year`. `categorical`, `ordered` and `numeric` overrule a column's kind.

    >>> _ = (folder / "pets.csv").write_text("Pets\\nweight;kind\\n4,5;cat\\n30;dog\\n")
    >>> pc.read_csv(folder / "pets.csv", target="kind").column("weight").tolist()
    [4.5, 30.0]
    """
    model = schema_of(like)
    drop, categorical, numeric = map(as_names, (drop, categorical, numeric))
    ordered = as_ordered(ordered)
    target = model.target if target is None and model else target
    if target is None:
        raise TypeError("give the name of the column to predict as target=")
    if decimal is not None:
        require_one_of("decimal", decimal, ".", ",")
    given = Notation(
        names=names,
        missing=missing,
        sheet=sheet,
        delimiter=delimiter,
        decimal=decimal,
        date_format=date_format,
        first_year=first_year,
    )
    by_row: dict[str, Any] = {"weights": weights, "counts": counts, "groups": groups}
    by_row |= {"exposure": exposure, "event": event}
    companions = [name for name in (model.exposure, model.event) if name] if model else []
    named = [target, *drop, *categorical, *ordered, *numeric, *filter(None, by_row.values())]
    reader = _reader(
        path, [*named, *companions, *(model.names if model else ())], encoding, given, model
    )
    require_columns(reader.sheet.names, named)

    target_task = "regression" if exposure or event else task
    held = _kinds(target, target_task, categorical, ordered, numeric, model)
    held |= dict.fromkeys(filter(None, (groups, event)), "levels")
    table, known = reader.sheet, {*held, *named, *companions}
    wanted = [n for n in table.names if n in known] if model else _named_columns(table)
    parsed = {name: reader.read(name, held.get(name)) for name in wanted if name not in drop}
    data = dataset(
        {name: each.column for name, each in parsed.items()},
        target=target,
        categorical=categorical,
        ordered=ordered,
        task=task,
        like=like,
        drop_missing_target=drop_missing_target,
        **by_row,
    )
    remarks = [*table.remarks, *table.skipped]
    remarks += ["left out the unnamed column of row labels"] * ("" in table.names)
    if unlabelled := len(table.lines) - len(data):
        remarks.append(f"left out rows with no target: {unlabelled:,}")
    schema = evolve(data.schema, notation=_notation(reader, parsed))
    return data.with_private(schema=schema, remarks=tuple(remarks))


class Cases(NamedTuple):
    """A file to predict: all of it as written, and the columns that were asked for as values."""

    reader: ColumnReader
    columns: dict[str, Column]
    notation: Notation

    @property
    def table(self) -> dict[str, Any]:
        """A lone leaf needs no column, but must still be told how many rows there are."""
        return self.columns or {"": self.reader.sheet.lines}


def read_cases(
    path: Path, schema: Schema, needed: Collection[str], encoding: str, given: Notation
) -> Cases:
    reader = _reader(
        path, [*schema.names, *filter(None, [schema.exposure])], encoding, given, schema
    )
    require_columns(reader.sheet.names, needed)
    features = [feature for feature in schema.features if feature.name in needed]
    parsed = {feature.name: reader.read(feature.name, feature) for feature in features}
    columns = {f.name: read_as(f, parsed[f.name].column, spell=True) for f in features}
    return Cases(reader, columns, _notation(reader, parsed))


def table_to_predict(path: Path, schema: Schema, needed: Collection[str]) -> dict[str, Any]:
    """Every row of a file, since the caller will pair them with predictions by position."""
    try:
        cases = read_cases(path, schema, needed, "utf-8", Notation())
    except ValueError as error:
        error.add_note("To predict a file with options for reading, use the command's --load.")
        raise
    for remark in cases.reader.sheet.skipped:
        raise ValueError(
            f"predictions would not line up with {path}, since reading {remark}; delete those, "
            "give a frame, or use the command's --load, which writes each beside its row"
        )
    return cases.table


def _reader(
    path: str | PathLike[str],
    expected: Collection[str],
    encoding: str,
    given: Notation,
    model: Schema | None,
) -> ColumnReader:
    learnt = model.notation if model else Notation()
    sheet = open_sheet(Path(path), list(dict.fromkeys(expected)), encoding, given, learnt)
    return without_totals(ColumnReader(sheet, given, learnt), model)


def _kinds(
    target: str,
    task: Task | None,
    categorical: Categorical,
    ordered: Ordered,
    numeric: Collection[str],
    model: Schema | None,
) -> dict[str, str | Feature]:
    """What each column is to be read as, where that is not left to a guess."""
    if model:
        return dict(zip((*model.names, target), (*model.features, model.outcome), strict=True))
    if both := [name for name in numeric if name in categorical]:
        raise ValueError(f"{some(both)} cannot be both in numeric= and in categorical=")
    held: dict[str, str | Feature] = dict.fromkeys(categorical, "levels")
    if task:
        held[target] = "levels" if task == "classification" else "numbers"
    held |= dict.fromkeys(numeric, "numbers")
    declared = categorical if isinstance(categorical, Mapping) else {}
    for name, levels in {**declared, **ordered}.items():
        held[name] = read_column(name, list(levels), as_category=True).feature
    return held


def _named_columns(sheet: Sheet) -> list[str]:
    """All but the unnamed row labels that pandas and R write."""
    for position, (name, cells) in enumerate(zip(sheet.names, sheet.columns, strict=True)):
        if name or not isinstance(cells, Cells):
            continue
        if position or len(cells.distinct.texts) < len(cells):
            raise ValueError(
                f"column {position + 1} has values but no name; give it one in the header"
            )
    return list(filter(None, sheet.names))


def _notation(reader: ColumnReader, parsed: Mapping[str, Parsed]) -> Notation:
    marks = {each.decimal for each in parsed.values()} - {""}
    return evolve(
        reader.given,
        missing=reader.markers,
        delimiter=reader.sheet.delimiter,
        decimal=min(marks) if len(marks) == 1 else reader.given.decimal,
        first_year=reader.given.first_year or reader.learnt.first_year,
        units=[(name, each.unit) for name, each in parsed.items() if each.unit],
        date_formats=[
            (name, each.date_format) for name, each in parsed.items() if each.date_format
        ],
    )
