"""`read_csv`: a file as people save it, to a Dataset."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from typing import Literal

from purecart.data.build import Categorical, Like, as_names, dataset, schema_of
from purecart.data.columns import family
from purecart.data.dataset import Dataset
from purecart.data.tables import holds, require_columns
from purecart.files.columns import CellReader
from purecart.files.sheet import read_grid
from purecart.stage import require_one_of, staged
from purecart.tree.schema import Task

MISSING = ("", "NA", "?")


@staged
def read_csv(
    path: str | PathLike[str],
    /,
    *,
    target: str | None = None,
    names: Sequence[str] | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    date_format: str | None = None,
    missing: Collection[str] = MISSING,
    drop: Collection[str] = (),
    categorical: Categorical = (),
    weights: str | None = None,
    counts: str | None = None,
    groups: str | None = None,
    task: Task | None = None,
    like: Like | None = None,
    drop_missing_target: bool = False,
) -> Dataset:
    """A Dataset from a delimited file; `names` is for one with no header.

    The delimiter, decimal mark and date format are worked out, and asked for where the file
    leaves them in doubt. `missing` lists the cells that mean a missing value.

    >>> _ = (folder / "pets.csv").write_text("Pets\\nweight;kind\\n4,5;cat\\n30;dog\\n")
    >>> pc.read_csv(folder / "pets.csv", target="kind").column("weight").tolist()
    [4.5, 30.0]
    """
    model, drop, categorical = schema_of(like), as_names(drop), as_names(categorical)
    target = model.target if target is None and model else target
    if target is None:
        raise TypeError("give the name of the column to predict as target=")
    if decimal is not None:
        require_one_of("decimal", decimal, ".", ",")
    grid = read_grid(path, [target], names=names, encoding=encoding, delimiter=delimiter)
    require_columns(grid.columns, [target, *drop])

    held: dict[str, str] = dict.fromkeys(
        [*categorical, *[target] * (task == "classification")], "levels"
    )
    if isinstance(categorical, Mapping):
        held |= {name: family(next(iter(levels), "")) for name, levels in categorical.items()}
    if task == "regression":
        held[target] = "numbers"
    wanted = [name for name in grid.columns if name not in drop]
    if model:
        held = {feature.name: holds(feature) for feature in model.features}
        held[target] = holds(model.outcome)
        wanted = [name for name in wanted if name in held or name in (weights, counts, groups)]
    if groups is not None:
        held[groups] = "text"
    cells = CellReader(grid, frozenset(as_names(missing)), decimal, date_format)
    return dataset(
        {name: cells.read(name, held.get(name)) for name in wanted},
        target=target,
        categorical=categorical,
        weights=weights,
        counts=counts,
        groups=groups,
        task=task,
        like=like,
        drop_missing_target=drop_missing_target,
    )
