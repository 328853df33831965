"""Each leaf's Kaplan-Meier curve."""

from bisect import bisect_right
from math import nan

import numpy as np
from attrs import field, frozen

from purecart.arrays import ROUNDING, Array, positions_by_code
from purecart.data.dataset import Dataset, require_rows
from purecart.prediction.routing import leaf_ids_of
from purecart.stage import staged
from purecart.tree.schema import as_tuple
from purecart.tree.tree import Printable, Tree


@frozen
class SurvivalCurve:
    """The share of a `leaf`'s rows still without the event, just after each of their `times`.

    `at_risk` and `events` are the weights that reach each time, and that have the event at it.
    """

    leaf: int
    times: tuple[float, ...] = field(converter=as_tuple)
    survival: tuple[float, ...] = field(converter=as_tuple)
    at_risk: tuple[float, ...] = field(converter=as_tuple)
    events: tuple[float, ...] = field(converter=as_tuple)

    def at(self, time: float) -> float:
        return (1.0, *self.survival)[bisect_right(self.times, time)] if self.times else nan

    @property
    def median(self) -> float | None:
        """The time by which half have had the event, or the middle of a stretch at just half."""
        pairs = list(zip(self.times, self.survival, strict=True))
        start = next((time for time, share in pairs if share <= 0.5 + ROUNDING), None)
        end = next((time for time, share in pairs if share < 0.5 - ROUNDING), None)
        return None if start is None else (start + (end or start)) / 2


class SurvivalCurves(Printable, tuple[SurvivalCurve, ...]):
    """A tuple of `SurvivalCurve`, by leaf id, that prints as a table."""

    __slots__ = ()


@staged
def survival_curves(tree: Tree, /, *, on: Dataset) -> SurvivalCurves:
    """Each leaf's Kaplan-Meier curve on these rows; it is empty for a leaf that none reach.

    >>> data = pc.dataset({"x": [1, 1, 1]}, [2.0, 3.0, 5.0], event=[True, False, True])
    >>> [round(share, 2) for share in pc.survival_curves(pc.cart(data), on=data)[0].survival]
    [0.67, 0.67, 0.0]
    """
    require_rows(on)
    if (event := on.event) is None:
        raise ValueError("survival curves need a target of times; give the data its event=")
    present = on.total_weights.nonzero()[0]
    ids = leaf_ids_of(tree, on)[present]
    by_leaf = map(present.take, positions_by_code(ids, tree.n_leaves))
    return SurvivalCurves(
        _kaplan_meier(leaf, on.targets[own], event[own], on.total_weights[own])
        for leaf, own in enumerate(by_leaf)
    )


def _kaplan_meier(leaf: int, times: Array, event: Array, weights: Array) -> SurvivalCurve:
    times, at = np.unique(times, return_inverse=True)
    at_risk = np.bincount(at, weights)[::-1].cumsum()[::-1]
    events = np.bincount(at, weights * event)
    survival = (1 - events / at_risk).cumprod()
    return SurvivalCurve(leaf, *(each.tolist() for each in (times, survival, at_risk, events)))
