"""How one row got its forecast."""

from collections.abc import Mapping
from math import fsum
from typing import Any

from attrs import field, frozen
from toolz import groupby

from purecart.prediction.forecasts import class_named, figures_of
from purecart.prediction.single import answer_for, as_row
from purecart.tree.nodes import Address
from purecart.tree.tests import Test
from purecart.tree.tree import Printable, Tree


@frozen
class DecisionStep:
    """The row's `value` of `feature` sent it to `child`, and its forecast from `before` to `after`.

    Where a surrogate of the `test` answered, `feature` is the surrogate's.
    """

    test: Test
    feature: str
    value: Any
    child: int
    before: float
    after: float


@frozen(repr=False)
class Decision(Printable):
    """A row's `steps` from the root's `baseline` to its `leaf`'s `forecast`; it predicts `value`.

    For classes, the figures are the probability of `of`.
    """

    steps: tuple[DecisionStep, ...]
    baseline: float
    forecast: float
    value: Any
    leaf: int
    of: Any
    _tree: Tree = field(hash=False)

    @property
    def tree(self) -> Tree:
        return self._tree

    @property
    def address(self) -> Address:
        return tuple(step.child for step in self.steps)

    @property
    def contributions(self) -> dict[str, float]:
        """Each feature's part of the forecast less the baseline, largest in size first."""
        by_feature = groupby(lambda step: step.feature, self.steps).items()
        parts = ((name, fsum(s.after - s.before for s in steps)) for name, steps in by_feature)
        return dict(sorted(parts, key=lambda pair: -abs(pair[1])))


def explain(tree: Tree, row: Mapping[str, Any], of: Any = None) -> Decision:
    """The row's path in sentences. Of two classes `of` is the rarer, and of more the one predicted.

    >>> pc.explain(tree, {"有房子": "是", "有工作": "否"}).contributions
    {'有房子': -0.4}
    """
    row, flat = as_row(tree, row), tree.flat
    nodes, answers = [0], []
    while flat.arity[nodes[-1]]:
        answers.append(answer_for(flat.labels(nodes[-1:])[0][0], row, tree.schema))
        nodes.append(int(flat.first[nodes[-1]]) + answers[-1][0])
    labels = flat.labels(nodes)
    value, code = labels[-1][2], class_named(tree, of)
    of = tree.schema.classes[code] if code is not None else value if tree.schema.classes else None
    figures = figures_of(tree, of)[nodes].tolist()
    steps = (
        DecisionStep(label[0], feature, row[feature], child, before, after)
        for label, (child, feature), before, after in zip(
            labels, answers, figures, figures[1:], strict=False
        )
    )
    return Decision(
        tuple(steps), figures[0], figures[-1], value, int(flat.leaf_ids[nodes[-1]]), of, tree
    )
