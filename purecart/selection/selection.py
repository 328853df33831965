"""A path with an error for each step, and the step that a rule picks."""

from typing import Literal, TypeAlias

import numpy as np
from attrs import field, frozen

from purecart.arrays import ROUNDING, Array
from purecart.data.dataset import Dataset
from purecart.prediction.losses import loss_unit, node_losses
from purecart.pruning.costs import Cost
from purecart.pruning.path import Path, Step, pruning_path
from purecart.stage import require_one_of, staged
from purecart.tree.schema import as_tuple
from purecart.tree.tree import Printable, Tree

ChoiceRule: TypeAlias = Literal["min", "1se"]


@frozen(repr=False)
class Selection(Printable):
    """Each step's mean held-out loss and its standard error; `best` is the step chosen.

    `tree` is that step's tree, and `path.source` the full one.
    """

    path: Path
    errors: tuple[float, ...] = field(converter=as_tuple)
    std_errors: tuple[float, ...] = field(converter=as_tuple)
    rule: ChoiceRule = "min"

    @property
    def ceiling(self) -> float:
        """The highest error that the rule accepts; it picks the smallest tree within that."""
        errors = np.array(self.errors)
        least = _last_within(errors, errors.min())
        return self.errors[least] + (self.std_errors[least] if self.rule == "1se" else 0.0)

    @property
    def best(self) -> Step:
        return self.path[_last_within(np.array(self.errors), self.ceiling)]

    @property
    def tree(self) -> Tree:
        return self.best.tree


@staged
def validate(
    tree: Tree, /, *, on: Dataset, rule: ChoiceRule = "min", cost: Cost | None = None
) -> Selection:
    """Score every step of the tree's pruning path on held-out data.

    >>> pc.validate(tree, on=loan).errors
    (0.0, 0.4)
    """
    require_one_of("rule", rule, "min", "1se")
    path = pruning_path(tree, cost=cost)
    unit = loss_unit(tree, on)
    return select(
        path, step_losses(path, on, unit), unit, float(on.total_weights.sum()), on.sample_size, rule
    )


def step_losses(path: Path, data: Dataset, unit: float) -> Array:
    """Two rows: each step's weighted sum of losses, and of squared losses."""
    return path.schedule.totals(node_losses(path.source, data, unit))


def select(
    path: Path, losses: Array, unit: float, weight: float, rows: int, rule: ChoiceRule
) -> Selection:
    errors, squares = np.maximum(losses, 0) / weight
    std_errors = np.sqrt(np.maximum(squares - errors**2, 0) / rows)
    return Selection(path, (errors * unit).tolist(), (std_errors * unit).tolist(), rule)


def _last_within(errors: Array, ceiling: float) -> int:
    return int((errors <= ceiling * (1 + ROUNDING)).nonzero()[0][-1])
