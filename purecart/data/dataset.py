"""The immutable table that growers and scorers read."""

from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np
from attrs import evolve, field, fields_dict, frozen
from attrs.converters import optional

from purecart.arrays import Array, read_only, within
from purecart.data.columns import Column
from purecart.data.tables import decoded, read_as
from purecart.families.family import Observed
from purecart.stage import require_type
from purecart.tree.schema import Schema, label_array, some

BY_ROW = ("given_weights", "given_counts", "groups", "exposure", "event")


def _as_matrix(values: Array) -> Array:
    return read_only(np.ascontiguousarray(values, float))


@frozen(eq=False, repr=False)
class Dataset:
    """Rows with a target and weights, made by `dataset` or `read_csv`.

    `y` is the target and `column(name)` a feature's values. `take(rows)` gives the rows at some
    positions, or where a mask is true. `remarks` say what was left out of a file.

    >>> len(loan), loan.y[0], loan.take([0, 1]).column("信贷情况").tolist()
    (15, '拒绝', ['一般', '好'])
    """

    schema: Schema
    matrix: Array = field(converter=_as_matrix)
    """Features by rows: numbers, microseconds or level codes, and NaN for missing."""
    targets: Array = field(converter=read_only)
    """Class codes, or numbers."""
    given_weights: Array | None = field(default=None, converter=optional(read_only))
    population: tuple[float, ...] | None = None
    """Class totals that priors refer to, when these rows are a fold of something larger."""
    given_counts: Array | None = field(default=None, converter=optional(read_only), kw_only=True)
    groups: Array | None = field(default=None, converter=optional(read_only), kw_only=True)
    """A code for each row's group."""
    exposure: Array | None = field(default=None, converter=optional(read_only), kw_only=True)
    event: Array | None = field(default=None, converter=optional(read_only), kw_only=True)
    sort_order: tuple[Array, Array] | None = field(default=None, init=False)
    """The engine's sorted index of a table that these rows are from, and a mask of them in it."""
    whole: "Dataset | None" = field(default=None, init=False)
    """The table that these rows are a fold of."""
    stack: Array | None = field(default=None, init=False)
    """Several folds' counts of these rows, on which a grower is to grow a tree each."""
    remarks: tuple[str, ...] = field(default=(), init=False)
    """What `read_csv` left out of the file."""

    how_to_get: ClassVar = "make one with dataset(X, y) or read_csv"

    def __attrs_post_init__(self) -> None:
        """The engine checks no bounds, so arrays that could lead it astray stop here."""
        features = (*self.schema.features, self.schema.outcome)
        columns = (*self.matrix, self.targets)
        shapes = {each.shape for each in (*columns, *self._by_row.values())}
        if len(columns) != len(features) or shapes != {(len(self),)}:
            raise ValueError(f"the arrays do not fit the schema or each other; {self.how_to_get}")
        if not ((self.counts >= 0) & (self.weights >= 0)).all():
            raise ValueError(f"weights and counts cannot be negative; {self.how_to_get}")
        for feature, values in zip(features, columns, strict=True):
            known = values if values is self.targets else values[~np.isnan(values)]
            if feature.has_levels and not np.isin(known, np.arange(len(feature.levels))).all():
                raise ValueError(f"{feature.name!r} holds codes of no level; {self.how_to_get}")

    @classmethod
    def unchecked(cls, **given: Any) -> "Dataset":
        """From arrays that the library itself has made, since checking would slow every fold."""
        data = object.__new__(cls)
        for name in FIELDS:
            value = given.get(name, () if name == "remarks" else None)
            object.__setattr__(data, name, read_only(value) if type(value) is np.ndarray else value)
        return data

    def with_private(self, **fields: Any) -> "Dataset":
        return self.unchecked(**{name: getattr(self, name) for name in FIELDS} | fields)

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def y(self) -> Array:
        classes = self.schema.classes
        return read_only(label_array(classes).take(self.targets)) if classes else self.targets

    @cached_property
    def weights(self) -> Array:
        return read_only(np.ones(len(self)) if self.given_weights is None else self.given_weights)

    @cached_property
    def counts(self) -> Array:
        """How many rows each stands for."""
        counts = self.given_counts
        return read_only(np.ones(len(self), np.int64) if counts is None else counts)

    @cached_property
    def total_weights(self) -> Array:
        """Each row's weight times its count. At 0, a row is absent."""
        return self.weights if self.given_counts is None else read_only(self.weights * self.counts)

    @cached_property
    def present_counts(self) -> Array:
        """The counts, with 0 for a row of no weight."""
        has_weights = self.given_weights is not None
        return read_only(self.counts * (self.weights > 0)) if has_weights else self.counts

    @cached_property
    def sample_size(self) -> int:
        return int(self.present_counts.sum())

    @property
    def mean_weight(self) -> float:
        if self.given_weights is None:
            return 1.0
        return float(self.total_weights.sum() / self.sample_size)

    def column(self, name: str) -> Array:
        """A feature's values, with NaN, NaT or (among levels) None where they are missing."""
        feature = self.schema[name]
        values: Array = self.matrix[self.schema.positions[name]]
        if feature.has_levels:
            return read_only(decoded(np.array([*feature.levels, None], dtype=object), values))
        return read_only(values.astype("M8[us]")) if feature.kind == "date" else values

    def take(self, rows: Any) -> "Dataset":
        """The rows at these positions, or where this mask is true, under the same schema."""
        try:
            picked = np.arange(len(self))[list(rows) if isinstance(rows, tuple) else rows]
        except IndexError as error:
            raise ValueError(f"cannot take those of {len(self)} rows: {error}") from None
        return self._at(picked.reshape(-1))

    def select(self, name: str) -> "Dataset":
        """The same rows with one feature."""
        schema = evolve(self.schema, features=[self.schema[name]])
        column = self.matrix[self.schema.positions[name], None]
        return evolve(self, schema=schema, matrix=column)

    def part(self, counts: Array, **fields: Any) -> "Dataset":
        """So many of each row's copies, leaving out those with none; or such parts end to end."""
        at = counts.nonzero()
        is_plain = self.given_counts is None and counts.max() == 1
        return self._at(at[-1], given_counts=None if is_plain else counts[at], **fields)

    def fold(self, counts: Array) -> "Dataset":
        """A part to train on, which keeps the whole's class totals and needs no sorting."""
        order = self.sort_order and (self.sort_order[0], within(self.sort_order[1], counts > 0))
        whole = self.whole or self
        return self.part(counts, population=self.class_totals(), sort_order=order, whole=whole)

    @property
    def _by_row(self) -> dict[str, Any]:
        return {name: values for name in BY_ROW if (values := getattr(self, name)) is not None}

    def _at(self, rows: Array, **fields: Any) -> "Dataset":
        taken = {name: values[rows] for name, values in self._by_row.items()}
        fields = {"population": self.population, **taken, **fields}
        matrix, targets = self.matrix.take(rows, axis=1), self.targets[rows]
        return self.unchecked(schema=self.schema, matrix=matrix, targets=targets, **fields)

    def class_totals(self) -> tuple[float, ...] | None:
        if self.population or not self.schema.classes:
            return self.population
        return tuple(
            np.bincount(self.targets, self.total_weights, len(self.schema.classes)).tolist()
        )

    def columns(self) -> dict[str, Column]:
        pairs = zip(self.schema.features, self.matrix, strict=True)
        return {feature.name: Column(feature, values) for feature, values in pairs}

    def observed(self, schema: Schema) -> Observed:
        """The targets in a tree's codes, with -1 for a class that it lacks, and their company."""
        for name in ("exposure", "event"):
            if getattr(schema, name) and getattr(self, name) is None:
                raise ValueError(f"the tree was grown with {name}=, so give the data one too")
        targets = self._targets_for(schema)
        return Observed(targets, self.total_weights, self.exposure, self.event, self.counts)

    def _targets_for(self, schema: Schema) -> Array:
        if schema.task != self.schema.task:
            raise ValueError(
                f"the tree is for {schema.task}, but the data is for {self.schema.task}; "
                "read the data with like=tree"
            )
        if schema.classes == self.schema.classes:
            return self.targets
        codes = read_as(schema.outcome, Column(self.schema.outcome, self.targets)).values
        if len(codes) and (codes >= len(schema.classes)).all():
            raise ValueError(
                f"the data has the classes {some(list(dict.fromkeys(self.y.tolist())))}, "
                f"but the tree has only {some(schema.classes)}"
            )
        return np.where(codes < len(schema.classes), codes, -1).astype(np.intp)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Dataset):
            return NotImplemented
        return (
            (self.schema, self.population) == (other.schema, other.population)
            and np.array_equal(self.targets, other.targets)
            and np.array_equal(self.weights, other.weights)
            and np.array_equal(self.counts, other.counts)
            and all(
                np.array_equal(getattr(self, name), getattr(other, name)) for name in BY_ROW[2:]
            )
            and np.array_equal(self.matrix, other.matrix, equal_nan=True)
        )

    def __hash__(self) -> int:
        return hash((self.schema, len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        make = partial(Dataset, population=self.population, **self._by_row)
        return make, (self.schema, self.matrix, self.targets)

    def __repr__(self) -> str:
        columns = f"{some(self.schema.names, 6)} → {self.schema.target!r}"
        return f"<Dataset of {len(self):,} rows, {self.schema.task}: {columns}>"


FIELDS = tuple(fields_dict(Dataset))


def require_rows(data: Dataset) -> None:
    require_type(data, Dataset)
    if not data.sample_size:
        raise ValueError("the data has no rows of positive weight")
