"""Large trees, grown on random tables."""

from itertools import count

import numpy as np
from hypothesis import strategies as st

from purecart.arrays import seeded
from purecart.data.build import dataset
from purecart.families.impurity import IMPURITIES
from purecart.growing.cart import cart
from purecart.growing.criteria import CriterionName
from purecart.growing.id3 import id3
from purecart.tree.schema import Task
from purecart.tree.tree import Tree


@st.composite
def grown_trees(
    draw: st.DrawFn,
    *,
    task: Task | None = None,
    criterion: CriterionName | None = None,
    min_leaves: int = 50,
) -> Tree:
    """Full trees of at least so many leaves, for faults that no small tree shows."""
    if criterion:
        task = "classification" if criterion in IMPURITIES else "regression"
    has_classes = draw(st.booleans()) if task is None else task == "classification"
    grow = (
        id3()
        if has_classes and not criterion and draw(st.booleans())
        else cart(criterion=criterion)
    )
    random = seeded(draw(st.integers(0, 2**16)))

    def grown(rows: int) -> Tree:
        x, level = random.normal(size=(2, rows)).round(1), random.integers(0, 4, rows)
        y = np.abs(x[0] + level % 2 + random.normal(size=rows)).round(1)
        columns = {
            "x0": x[0],
            "x1": np.where(x[1] > 1, np.nan, x[1]),
            "x2": np.array([*"abcd"])[level],
        }
        labels = np.array([*"ABC"])[np.digitize(y, [0.6, 1.5])]
        return grow(
            dataset(
                columns,
                labels if has_classes else y,
                task="classification" if has_classes else "regression",
            )
        )

    return next(
        tree
        for tree in map(grown, count(min_leaves + 1, min_leaves // 4 + 1))
        if tree.n_leaves >= min_leaves
    )
