"""The immutable table that growers and scorers read."""

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from purecart.arrays import Array, read_only
from purecart.data.columns import Column
from purecart.data.ranks import Ranks, rank
from purecart.data.tables import decoded, read_as
from purecart.stage import require_type
from purecart.tree.schema import Schema, Value, some
from purecart.workers import Workers


@frozen(eq=False, repr=False)
class Dataset:
    """Rows with a target and weights, made by `dataset` or `read_csv`.

    >>> len(loan), loan.y[0], loan.take([0, 1]).column("信贷情况").tolist()
    (15, '拒绝', ['一般', '好'])
    """

    schema: Schema
    matrix: Array = field(converter=read_only)
    """Features by rows: numbers, microseconds or level codes, and NaN for missing."""
    targets: Array = field(converter=read_only)
    """Class codes, or numbers."""
    given_weights: Array | None = None
    population: tuple[float, ...] | None = None
    """Class totals that priors refer to, when these rows are a fold of something larger."""
    _ranks: list[Ranks] = field(factory=list, init=False)

    how_to_get: ClassVar = "make one with dataset(X, y) or read_csv"

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def y(self) -> Array:
        classes = self.schema.classes
        return read_only(label_array(classes).take(self.targets)) if classes else self.targets

    @property
    def weights(self) -> Array:
        return read_only(np.ones(len(self)) if self.given_weights is None else self.given_weights)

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
        picked = picked.reshape(-1)
        weights = None if self.given_weights is None else self.given_weights[picked]
        matrix = self.matrix.take(picked, axis=1)
        part = Dataset(self.schema, matrix, self.targets[picked], weights, self.population)
        part._ranks.extend(ranks.take(picked) for ranks in self._ranks[:1])
        return part

    def as_fold_of(self, whole: "Dataset") -> "Dataset":
        fold = Dataset(
            self.schema, self.matrix, self.targets, self.given_weights, whole.class_totals()
        )
        fold._ranks.extend(self._ranks)
        return fold

    def class_totals(self) -> tuple[float, ...] | None:
        if self.population or not self.schema.classes:
            return self.population
        return tuple(np.bincount(self.targets, self.weights, len(self.schema.classes)).tolist())

    def ranks(self, workers: Workers) -> Ranks:
        """The features' sort order, found once and handed down by `take`."""
        if not self._ranks:
            self._ranks.append(rank(self.matrix, workers))
        return self._ranks[0]

    def columns(self) -> dict[str, Column]:
        pairs = zip(self.schema.features, self.matrix, strict=True)
        return {feature.name: Column(feature, values) for feature, values in pairs}

    def targets_for(self, schema: Schema) -> Array:
        """The targets in another schema's codes, with -1 for a class that it lacks."""
        if schema.task != self.schema.task:
            raise ValueError(
                f"the tree is for {schema.task}, but the data is for {self.schema.task}; "
                "read the data with like=tree"
            )
        if schema.classes == self.schema.classes:
            return self.targets
        codes = read_as(schema.outcome, Column(self.schema.outcome, self.targets)).values
        if set(schema.classes).isdisjoint(self.schema.classes):
            raise ValueError(
                f"the data has the classes {some(self.schema.classes)}, "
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
            and np.array_equal(self.matrix, other.matrix, equal_nan=True)
        )

    def __hash__(self) -> int:
        return hash((self.schema, len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, (
            self.schema,
            self.matrix,
            self.targets,
            self.given_weights,
            self.population,
        )

    def __repr__(self) -> str:
        columns = f"{some(self.schema.names, 6)} → {self.schema.target!r}"
        return f"<Dataset of {len(self):,} rows, {self.schema.task}: {columns}>"


def label_array(classes: tuple[Value, ...]) -> Array:
    """Classes as an array that gives each back unchanged."""
    labels = np.array(classes, dtype=object if isinstance(classes[0], str) else None)
    return labels if labels.tolist() == list(classes) else np.array(classes, dtype=object)


def require_rows(data: Dataset) -> None:
    require_type(data, Dataset)
    if not len(data) or (data.given_weights is not None and not data.given_weights.any()):
        raise ValueError("the data has no rows of positive weight")
