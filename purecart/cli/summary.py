"""What the command says about the file that it has read."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import fill

import numpy as np
from toolz import groupby

import purecart as pc
from purecart.data.columns import Column
from purecart.display.wording import counted
from purecart.files.amounts import CODE
from purecart.formatting import shown
from purecart.tree.schema import some

HEADINGS = {"number": "numbers", "date": "dates", "category": "categories", "ordered": "ordered"}
MOST_COLUMNS = 60


def what_was_read(columns: Iterable[Column], remarks: Sequence[str]) -> Iterator[str]:
    """A line for each kind of column, and one for each thing that was left out."""
    by_kind = groupby(lambda column: column.feature.kind, columns)
    for kind in filter(by_kind.get, HEADINGS):
        listed = list(map(_described, by_kind[kind][:MOST_COLUMNS]))
        if more := len(by_kind[kind]) - len(listed):
            listed.append(f"and {more:,} more")
        yield _wrapped(f"{HEADINGS[kind]}: {', '.join(listed)}")
    yield from map(_wrapped, remarks)


def target_line(data: pc.Dataset) -> str:
    classes = data.schema.classes
    holds = (
        f"{counted(len(classes), 'class', 'classes')}: {some(classes, 6)}" if classes else "numbers"
    )
    holds += f", over {shown(data.schema.exposure)}" * bool(data.schema.exposure)
    holds += f", censored by {shown(data.schema.event)}" * bool(data.schema.event)
    return _wrapped(f"target: {shown(data.schema.target)} ({holds})")


def unseen_levels(columns: Iterable[Column], schema: pc.Schema) -> Iterator[str]:
    """For columns whose levels begin with the schema's own."""
    is_new = {
        column: column.values >= len(schema[column.feature.name].levels)
        for column in columns
        if column.feature.has_levels
    }
    if rows := int(np.any(list(is_new.values()), axis=0).sum()):
        examples = (
            f"{shown(column.feature.name)} "
            + some([column.feature.levels[code] for code in np.unique(column.codes[mask])[:4]], 3)
            for column, mask in is_new.items()
            if mask.any()
        )
        yield _wrapped(
            f"{counted(rows, 'row')} held levels that the tree never saw, "
            f"which count as missing: {'; '.join(examples)}"
        )


def _described(column: Column) -> str:
    levels, gaps = column.feature.levels, int(np.isnan(column.values).sum())
    is_padded = any(CODE.fullmatch(str(level)) for level in levels[:MOST_COLUMNS])
    facts = [
        *[counted(len(levels), "level")] * bool(levels),
        *["codes with leading zeros, unless in --numeric"] * is_padded,
        *[counted(gaps, "gap")] * bool(gaps),
    ]
    return shown(column.feature.name) + f" ({', '.join(facts)})" * bool(facts)


def _wrapped(line: str) -> str:
    return fill(
        line,
        100,
        initial_indent="  ",
        subsequent_indent="    ",
        break_on_hyphens=False,
        break_long_words=False,
    )
