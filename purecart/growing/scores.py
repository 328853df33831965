"""The candidate tests at a root, with the figures that a textbook would tabulate."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from attrs import frozen
from toolz import concat, first, second

from purecart.arrays import TIE
from purecart.data.dataset import Dataset
from purecart.engine.workspace import MULTIWAY, Rules
from purecart.families.impurity import entropy
from purecart.growing.cart import CATEGORIES
from purecart.growing.criteria import Criterion, family_under, impurities
from purecart.growing.grow import Method
from purecart.growing.limits import Limits
from purecart.prediction.assignment import stump_statistics
from purecart.stage import require_one_of, staged
from purecart.tree.tests import Subset, Test
from purecart.tree.tree import Printable

SEARCHES = CATEGORIES | {"multiway": MULTIWAY}


@frozen
class SplitScore:
    """A `test`, the mean `impurity` after it, its `gain`, and that ÷ its split information."""

    test: Test
    impurity: float
    gain: float
    gain_ratio: float


class SplitScores(Printable, tuple[SplitScore, ...]):
    """A tuple of `SplitScore` that prints as a table."""

    __slots__ = ()


@staged
def split_scores(
    data: Dataset,
    /,
    *,
    criterion: Criterion = None,
    categories: Literal["subset", "one_vs_rest", "multiway"] = "subset",
) -> SplitScores:
    """Each column's best test (or, one against the rest, each level's), best first.

    >>> best = pc.split_scores(loan, criterion="entropy", categories="multiway")[0]
    >>> best.test.feature, round(best.gain, 3), round(best.gain_ratio, 3)
    ('有房子', 0.42, 0.433)
    """
    require_one_of("categories", categories, *SEARCHES)
    family = family_under(data, criterion)
    rules = Rules(SEARCHES[categories], splits_pure_nodes=True)
    grow_stump = Method(family, rules, Limits(max_depth=1), 1, criterion)

    def scored(test: Test, column: Dataset) -> tuple[float, SplitScore]:
        """After a rank, under which gains that differ only by rounding keep their order."""
        table = stump_statistics(test, column, family)
        if family.objective.criterion in family.criteria:
            costs = family.impurities(table)
        else:
            columns = table.dense(len(family.classes) or 2).T
            with np.errstate(divide="ignore", invalid="ignore"):
                costs = impurities(criterion, family, table.weight, columns) * table.weight
        before, after = float(costs[0] / table.weight[0]), float(costs[1:].sum() / table.weight[0])
        gain = before - after if abs(before - after) > TIE * abs(before) else 0.0
        score = SplitScore(test, max(before - gain, 0.0), gain, gain / entropy(table.weight[1:]))
        return round(gain / (before or 1.0), 10), score

    def scores(column: Dataset) -> Iterator[tuple[float, SplitScore]]:
        ((best, *_),) = grow_stump(column).labels([0])
        has_many = categories == "one_vs_rest" and column.schema.features[0].kind == "category"
        has_many = has_many and best is not None and len(best.left + best.right) > 2
        for tests in _each_level_alone(best, column) if has_many else ():
            yield max((scored(test, column) for test in tests), key=first)
        if best and not (has_many and best.right):  # the best may set missing values apart
            yield scored(best, column)

    ranked = sorted(
        concat(map(scores, map(data.select, data.schema.names))), key=first, reverse=True
    )
    return SplitScores(map(second, ranked))


def _each_level_alone(best: Subset, column: Dataset) -> Iterator[list[Subset]]:
    """For each level, the test with missing values on either side or, if none are, the heavier."""
    (feature,), (codes,), weights = column.schema.features, column.matrix, column.total_weights
    levels = sorted(best.left + best.right, key=feature.codes.__getitem__)
    for level in levels:
        is_light = 2 * weights[codes == feature.codes[level]].sum() < weights.sum() * (1 - TIE)
        sides = (0, 1) if weights[np.isnan(codes)].any() else (int(is_light),)
        others = [other for other in levels if other != level]
        yield [Subset(feature.name, [level], others, side) for side in sides]
