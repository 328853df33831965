"""A row for each leaf: its rule, its rows, its forecast, and how sure those are."""

from math import fsum, isnan
from typing import Any

import numpy as np
from attrs import astuple, field, frozen

from purecart.analysis.rules import Rule, rules
from purecart.arrays import Array, ratio
from purecart.data.dataset import Dataset, require_rows
from purecart.editing.refit import training_targets
from purecart.families.statistics import NodeStatistics
from purecart.prediction.assignment import Assignment
from purecart.prediction.forecasts import classes_shown, figures_of
from purecart.prediction.routing import leaf_ids_of
from purecart.stage import staged
from purecart.tree.tree import Printable, Tree


@frozen
class Sample:
    """Some `rows` at a leaf, their `share`, what was `observed` there, and its 95% `interval`.

    The last two are None where the rows are too few to give them.
    """

    rows: float
    share: float
    observed: float | None
    interval: tuple[float, float] | None


@frozen
class LeafRow(Sample):
    """The training `Sample` of the leaf with this `id` and `rule`, and its `forecast`.

    With new rows, `new` is their sample and `psi` the leaf's term in the stability index.
    """

    id: int = field(kw_only=True)
    rule: Rule = field(kw_only=True)
    forecast: float = field(kw_only=True)
    new: Sample | None = field(default=None, kw_only=True)
    psi: float | None = field(default=None, kw_only=True)


class LeafTable(Printable, tuple[LeafRow, ...]):
    """A tuple of `LeafRow` that prints as a table."""

    __slots__ = ()

    @property
    def psi(self) -> float | None:
        """The population stability index of the new rows, if there are any."""
        return fsum(row.psi or 0.0 for row in self) if self[0].new else None


@staged
def leaf_table(tree: Tree, /, *, on: Dataset | None = None, of: Any = None) -> LeafTable:
    """Each leaf's rule, rows and forecast; with `on`, the same for those rows, and a `psi`.

    For classes, the figures are the probability of `of`: by default the rarer of two, or else the
    leaf's own class.

    >>> [(row.id, row.rows, row.forecast) for row in pc.leaf_table(tree, of="同意")]
    [(0, 6.0, 0.0), (1, 3.0, 1.0), (2, 6.0, 1.0)]
    """
    flat = tree.flat
    leaves, codes = flat.leaves, classes_shown(tree, of)[flat.leaves]
    own = _samples(tree, flat.statistics.take(leaves), tree.objective.mean_weight, codes)
    new: list[Any] = [None] * len(own)
    terms = new
    if on is not None:
        new = _samples(tree, _statistics_on(tree, on), on.mean_weight, codes)
        terms = _stability_terms(own, new).tolist()
    columns = own, rules(tree, of=of), figures_of(tree, of)[leaves].tolist(), new, terms
    return LeafTable(
        LeafRow(*astuple(at, recurse=False), id=id, rule=rule, forecast=forecast, new=new, psi=psi)
        for id, (at, rule, forecast, new, psi) in enumerate(zip(*columns, strict=True))
    )


def _statistics_on(tree: Tree, data: Dataset) -> NodeStatistics:
    require_rows(data)
    present = Assignment.at_root(data.total_weights)
    at_leaves = present._replace(nodes=leaf_ids_of(tree, data)[present.rows])
    return at_leaves.statistics(training_targets(tree, data), tree.family, tree.n_leaves)


def _samples(tree: Tree, table: NodeStatistics, one_row: float, codes: Array) -> list[Sample]:
    with np.errstate(divide="ignore", invalid="ignore"):
        estimates = tree.family.estimates(table, one_row, codes)
    columns = table.weight / one_row, ratio(table.weight, table.weight.sum()), *estimates
    return list(map(_sample, *(each.tolist() for each in columns)))


def _sample(rows: float, share: float, observed: float, low: float, high: float) -> Sample:
    if not rows:
        return Sample(0.0, share, None, None)
    return Sample(float(f"{rows:.13g}"), share, observed, None if isnan(low) else (low, high))


def _stability_terms(old: list[Sample], new: list[Sample]) -> Array:
    """A leaf that only one of the two reaches is given half a row of the other."""
    rows = np.array([[sample.rows for sample in each] for each in (old, new)])
    before, after = ratio(np.where(rows > 0, rows, 0.5), rows.sum(axis=1, keepdims=True).clip(0.5))
    terms: Array = (after - before) * np.log(after / before) * rows.any(axis=0)
    return terms
