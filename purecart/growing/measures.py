"""From the `criterion=`, `priors=` and `loss=` that a caller gives to an objective and a tally."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from purecart.data.dataset import Dataset, require_rows
from purecart.growing.class_tally import ClassTally
from purecart.growing.custom_tally import Criterion, CustomClassTally, CustomMeanTally
from purecart.growing.level import Level
from purecart.growing.signal_tally import MeanTally, TwoClassTally
from purecart.growing.tally import Tally
from purecart.tree.criteria import CRITERIA, entropy, gini
from purecart.tree.objective import Loss, Objective, Priors, read_loss, read_priors

CriterionOption: TypeAlias = Literal["gini", "entropy", "squared_error"] | Criterion | None

CUSTOM = "custom"


def measure(
    data: Dataset,
    criterion: CriterionOption,
    priors: Priors | None = None,
    loss: Loss | None = None,
) -> tuple[Objective, Callable[[Level], Tally]]:
    require_rows(data)
    classes = data.schema.classes
    known = list(CRITERIA) if classes else ["squared_error"]
    if callable(criterion):
        name = criterion.__name__ if criterion in (gini, entropy) else CUSTOM
    else:
        name = criterion or known[0]
    if name not in known and not (name == CUSTOM and callable(criterion)):
        raise ValueError(
            f"criterion for {data.schema.task} must be a function or in {known}, not {name!r}"
        )
    own = criterion if name == CUSTOM and callable(criterion) else None
    reweighted = priors is not None or loss is not None
    if not classes:
        if reweighted:
            raise ValueError("priors= and loss= are for classification, and this is regression")
        return (
            Objective(name),
            lambda batch: (
                CustomMeanTally(batch, data.targets, own) if own else MeanTally(batch, data.targets)
            ),
        )

    objective = Objective(
        name,
        None if priors is None else read_priors(priors, classes, data.class_totals()),
        None if loss is None else read_loss(loss, classes),
        data.class_totals() if reweighted else None,
    )
    factors = objective.impurity_factors()

    def tally(batch: Level) -> Tally:
        labels, weights = data.targets.take(batch.rows), batch.weights
        if not isinstance(factors, float):
            weights = factors.take(labels) * (1 if weights is None else weights)
        if own:
            return CustomClassTally(batch, labels, weights, own)
        if name == "gini" and len(classes) == 2:
            return TwoClassTally(batch, labels, weights)
        return ClassTally(batch, labels, weights, CRITERIA[name])

    return objective, tally


def require_classes(data: Dataset, method: str) -> None:
    require_rows(data)
    if not data.schema.classes:
        raise ValueError(
            f"{method} needs classes, but {data.schema.target!r} is a regression target; "
            "use cart, or read the data with task='classification'"
        )
