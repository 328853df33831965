"""What a tree was grown to minimise, and so what its nodes predict."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen

from purecart.arrays import Array, first_largest
from purecart.tree.criteria import ratio
from purecart.tree.schema import Schema, Value, some
from purecart.tree.stats import ClassStats, Stats

Priors: TypeAlias = Mapping[Any, float] | Sequence[float]
Loss: TypeAlias = Mapping[Any, Any] | Sequence[Sequence[float]]


@frozen
class Objective:
    """The criterion's name, with `priors` and `loss[truth][predicted]` in the classes' order.

    `class_totals` are the training weights that the priors stand in for. `fractional` says that
    the statistics share a row with a missing value among a branch's children, as C4.5's do.
    """

    criterion: str
    priors: tuple[float, ...] | None = None
    loss: tuple[tuple[float, ...], ...] | None = None
    class_totals: tuple[float, ...] | None = None
    fractional: bool = False

    def prior_factors(self) -> Array | float:
        """What each class's weight is multiplied by, so that the classes meet their priors."""
        if self.priors is None:
            return 1.0
        totals = np.array(self.class_totals)
        return np.where(totals > 0, ratio(np.array(self.priors) * totals.sum(), totals), 1.0)

    def impurity_factors(self) -> Array | float:
        """The same for impurity, where a class also counts by the losses that it can cause."""
        if self.loss is None:
            return self.prior_factors()
        factors, totals = self.prior_factors() * np.sum(self.loss, 1), np.array(self.class_totals)
        return ratio(factors * totals.sum(), factors @ totals)

    def decide(self, counts: Array) -> Array:
        """The class with the least expected loss, for each row of counts."""
        if self.priors is not None:
            counts = counts * self.prior_factors()
        return first_largest(counts if self.loss is None else -counts @ np.array(self.loss))

    def losses(self, truth: Array, predicted: Array) -> Array:
        """What each prediction costs; a truth of -1, an unknown class, costs the most."""
        if self.loss is None:
            return np.not_equal(truth, predicted).astype(float)
        loss = np.array(self.loss)
        losses: Array = np.vstack([loss, loss.max(axis=0)])[truth, predicted]
        return losses

    def value(self, stats: Stats, schema: Schema) -> Value:
        """What a node with these statistics predicts."""
        if isinstance(stats, ClassStats):
            return schema.classes[int(self.decide(np.array(stats.counts)))]
        return stats.mean


def read_priors(
    priors: Priors, classes: tuple[Value, ...], totals: Sequence[float] | None
) -> tuple[float, ...]:
    """Priors by class name (or in order), scaled to sum to one; a class with no rows needs none."""
    if isinstance(priors, Mapping):
        _check_names("priors", list(priors), classes)
        priors = [priors.get(name, 0) for name in classes]
    shares = np.array([] if isinstance(priors, str) else priors, dtype=float)
    is_valid = shares.shape == (len(classes),) and (np.isfinite(shares) & (shares >= 0)).all()
    if not (is_valid and shares.any() and (totals is None or shares[np.array(totals) > 0].all())):
        raise ValueError(f"priors= needs {{class: share}}, above 0 for each of {some(classes)}")
    return tuple((shares / shares.sum()).tolist())


def read_loss(loss: Loss, classes: tuple[Value, ...]) -> tuple[tuple[float, ...], ...]:
    """A matrix from `{truth: {predicted: loss}}` or `{(truth, predicted): loss}`."""
    if isinstance(loss, Mapping):
        matrix = 1 - np.eye(len(classes))
        for key, entry in loss.items():
            nested = isinstance(entry, Mapping)
            for pair, cost in (
                {(key, k): v for k, v in entry.items()} if nested else {key: entry}
            ).items():
                if not (isinstance(pair, tuple) and len(pair) == 2):
                    raise TypeError(f"loss= needs {{truth: {{predicted: loss}}}}; got {pair!r}")
                _check_names("loss", pair, classes)
                matrix[classes.index(pair[0]), classes.index(pair[1])] = cost
    else:
        matrix = np.array(loss, dtype=float)
    if matrix.shape != (len(classes),) * 2 or not (np.isfinite(matrix) & (matrix >= 0)).all():
        raise ValueError(f"loss= needs a number, 0 or more, for each pair of {some(classes)}")
    if matrix.diagonal().any() or not (matrix.any() or len(classes) == 1):
        raise ValueError("loss= must be 0 for right answers, and positive for some wrong one")
    return tuple(map(tuple, matrix.tolist()))


def _check_names(option: str, names: Sequence[Any], classes: tuple[Value, ...]) -> None:
    for name in names:
        if name not in classes:
            raise ValueError(f"{option}= names {name!r}, but the classes are {some(classes)}")
