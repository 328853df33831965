"""What the rest of the library may ask about a kind of target."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from math import fsum, isclose
from typing import Any, ClassVar, NamedTuple

from attrs import frozen

from purecart.arrays import Array
from purecart.families.statistics import NodeStatistics
from purecart.tree.objective import Loss, Objective, Priors
from purecart.tree.schema import Value


class Forecasts(NamedTuple):
    """Each node's outcome, and a way to get its expectations."""

    outcomes: Array
    expectations: Callable[[], NodeStatistics]


class Observed(NamedTuple):
    """What some rows say of their target: its codes or numbers, and what comes with those."""

    targets: Array
    weights: Array
    exposure: Array | None
    event: Array | None
    counts: Array
    """The weights are already multiplied by these."""


@frozen
class Family(ABC):
    """A kind of target under an objective. In arrays, a node's value is an `outcome`: a number."""

    classes: tuple[Value, ...]
    objective: Objective

    stats_type: ClassVar[Any]
    criteria: ClassVar[tuple[str, ...]]
    """The names of its impurities, the usual one first."""
    metrics: ClassVar[tuple[str, ...]]
    """The names of the losses on a held-out row, the usual one first."""

    # Data

    def truth(self, observed: Observed) -> Array:
        """The rows' targets, in the form that statistics and losses take."""
        if observed.exposure is not None or observed.event is not None:
            raise ValueError(
                f"exposure= and event= are for Poisson deviance, not {self.objective.criterion}"
            )
        return observed.targets

    def fitted_to(self, observed: Observed, whole: Observed) -> "Family":
        """With what its objective takes from the training rows, or the table they are a fold of."""
        return self

    @property
    def prior(self) -> tuple[float, float]:
        """The total and the weight that a forecast adds to its rows'."""
        return 0.0, 0.0

    # Statistics

    @abstractmethod
    def tabulate(self, stats: Sequence[Any]) -> NodeStatistics:
        """Nodes' statistics as arrays."""

    @abstractmethod
    def stats(self, table: NodeStatistics) -> list[Any]:
        """The inverse of `tabulate`."""

    @abstractmethod
    def batch(self, weight: Array, columns: Array) -> Any:
        """Statistics whose fields are arrays, as a user's criterion takes them."""

    # Forecasts

    @abstractmethod
    def outcomes(self, table: NodeStatistics) -> Array:
        """What the statistics say that each node should predict."""

    @abstractmethod
    def encode(self, values: Sequence[Any]) -> Array:
        """Values as outcomes."""

    @abstractmethod
    def decode(self, outcomes: Array) -> Array:
        """Outcomes as values."""

    @abstractmethod
    def expectations(self, table: NodeStatistics, outcomes: Array) -> NodeStatistics:
        """A row for each node that can be averaged with others: probabilities, or a mean."""

    @abstractmethod
    def decide(self, expectations: Array) -> Array:
        """The best outcome under each row of expectations."""

    @abstractmethod
    def expectation(self, value: Any, stats: Any, proba: tuple[float, ...] | None) -> Any:
        """One node's probabilities or number; None if it has only its parent's."""

    @abstractmethod
    def forecast(self, expectation: Any) -> tuple[Any, tuple[float, ...] | None]:
        """The value and the `proba` of a node that expects this."""

    def check_proba(self, proba: tuple[float, ...]) -> tuple[float, ...]:
        is_shaped = len(proba) == len(self.classes) > 0 and min(proba) >= 0
        if not (is_shaped and isclose(fsum(proba), 1, rel_tol=1e-6)):
            raise ValueError(
                f"proba={proba!r:.60} should be a probability for each of the "
                f"{len(self.classes)} classes, adding up to 1"
            )
        return proba

    def value(self, stats: Any) -> Any:
        """What a node with these statistics predicts, unless a transform says otherwise."""
        return self.decode(self.outcomes(self.tabulate([stats]))).tolist()[0]

    # Costs and losses

    @abstractmethod
    def with_stakes(
        self, priors: Priors | None, loss: Loss | None, totals: tuple[float, ...] | None
    ) -> "Family":
        """The same under a caller's priors and loss, for data with these class totals."""

    @abstractmethod
    def impurity_weights(self) -> Array:
        """What a row of each class counts for in an impurity."""

    @abstractmethod
    def costs(self, table: NodeStatistics, name: str) -> Array:
        """Each node's whole cost as a leaf, by one of the `criteria` or by "error"."""

    def impurities(self, table: NodeStatistics) -> Array:
        """Each node's total impurity, as growing sees it."""
        return self.costs(table, self.objective.criterion)

    @abstractmethod
    def losses(self, metric: str, truth: Array, forecasts: Forecasts, nodes: Array) -> Array:
        """What the forecasts at these nodes lose on held-out rows with these targets."""

    def choosing_metrics(self, cost: object) -> tuple[str, ...]:
        """What chooses among the steps of a path under this cost, unless a caller says."""
        return self.metrics[:1]

    @abstractmethod
    def score(self, truth: Array, predicted: Array, weights: Array) -> float:
        """The usual figure of merit, of which 1 is the best."""

    @abstractmethod
    def estimates(self, table: NodeStatistics, one_row: float, codes: Array) -> tuple[Array, ...]:
        """What the rows show, and its interval's two ends; for classes, the share of these ones."""

    # Printing and saving

    title: ClassVar[str]
    score_name: ClassVar[str]
    score_format: ClassVar[str]

    @abstractmethod
    def stats_heading(self) -> str: ...

    @abstractmethod
    def stats_text(self, stats: Any, digits: int) -> str:
        """With so many digits of a figure that is a forecast."""

    @abstractmethod
    def read(self, entry: Mapping[str, Any]) -> tuple[Any, Any]:
        """The value and the statistics in a saved node."""
