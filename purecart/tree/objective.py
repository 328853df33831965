"""What a tree was grown to minimise."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from attrs import field, frozen

from purecart.tree.schema import Value, as_floats, some

Priors: TypeAlias = Mapping[Any, float] | Sequence[float] | Literal["balanced"]
Loss: TypeAlias = Mapping[Any, Any] | Sequence[Sequence[float]]


def _as_matrix(rows: Iterable[Iterable[float]] | None) -> tuple[tuple[float, ...], ...] | None:
    return None if rows is None else tuple(tuple(map(float, row)) for row in rows)


@frozen
class Objective:
    """The criterion's name, with `priors` and `loss[truth][predicted]` in the classes' order.

    `class_totals` are the training weights that the priors stand in for. `fractional` says that
    the statistics share a row with a missing value among a branch's children, as C4.5's do.
    `mean_weight` is that of a training row, so a node's weight ÷ it is its sample size.
    Rates are shrunk toward `prior_rate` by `prior_events`, or else by `mean_weight`. A survival
    tree's `baseline` pairs times with the cumulative hazard of all its rows.
    """

    criterion: str
    priors: tuple[float, ...] | None = field(default=None, converter=as_floats)
    loss: tuple[tuple[float, ...], ...] | None = field(default=None, converter=_as_matrix)
    class_totals: tuple[float, ...] | None = field(default=None, converter=as_floats)
    fractional: bool = False
    mean_weight: float = 1.0
    prior_rate: float | None = field(default=None, kw_only=True)
    prior_events: float | None = field(default=None, kw_only=True, repr=False)
    baseline: tuple[tuple[float, ...], ...] | None = field(
        default=None, converter=_as_matrix, kw_only=True, repr=False
    )


def read_priors(
    priors: Priors, classes: tuple[Value, ...], totals: Sequence[float] | None
) -> tuple[float, ...]:
    """Priors by class name (or in order), scaled to sum to one; a class with no rows needs none."""
    if isinstance(priors, str) and priors == "balanced" and totals:
        priors = [total > 0 for total in totals]
    if isinstance(priors, Mapping):
        _check_names("priors", list(priors), classes)
        priors = [priors.get(name, 0) for name in classes]
    shares = np.array([] if isinstance(priors, str) else priors, dtype=float)
    is_valid = shares.shape == (len(classes),) and (np.isfinite(shares) & (shares >= 0)).all()
    if not (is_valid and shares.any() and (totals is None or shares[np.array(totals) > 0].all())):
        raise ValueError(
            f"priors= needs 'balanced' or {{class: share}}, above 0 for each of {some(classes)}"
        )
    return tuple((shares / shares.sum()).tolist())


def read_loss(loss: Loss, classes: tuple[Value, ...]) -> tuple[tuple[float, ...], ...]:
    """A matrix from `{truth: {predicted: loss}}` or `{(truth, predicted): loss}`."""
    if isinstance(loss, Mapping):
        matrix = 1 - np.eye(len(classes))
        for key, entry in loss.items():
            is_nested = isinstance(entry, Mapping)
            costs = {(key, k): v for k, v in entry.items()} if is_nested else {key: entry}
            for pair, cost in costs.items():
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
