"""What the command says about a tree that it has learnt."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import purecart as pc
from purecart.display.wording import table
from purecart.formatting import figure, shown

MOST_CLASSES = 20


def scores(trees: dict[str, pc.Tree], test: pc.Dataset, metric: Any) -> list[str]:
    """A column for each tree, and a row for each held-out figure."""
    rows = [["leaves", *(str(tree.n_leaves) for tree in trees.values())]]
    rows += _figures(list(trees.values()), test, metric)
    return table(["on held-out rows", *trees], rows, "<" + ">" * len(trees))


def _figures(trees: list[pc.Tree], test: pc.Dataset, metric: Any) -> Iterator[list[str]]:
    family = trees[0].family

    def usual(on: pc.Dataset) -> list[str]:
        # Adding 0 keeps a rounded loss from printing as -0.
        return [
            format(round(pc.score(tree, on=on), 6) + 0.0, family.score_format) for tree in trees
        ]

    yield [family.score_name, *usual(test)]
    if metric := metric or ("absolute_error" if family.metrics[0] == "absolute_error" else None):
        losses = (figure(pc.score(tree, on=test, metric=metric), 4) for tree in trees)
        yield [metric.replace("_", " "), *losses]
    if not family.classes:
        return
    weights = np.bincount(test.targets, test.total_weights)
    if np.count_nonzero(weights) > 1:
        yield ["AUC", *(f"{pc.score(tree, on=test, metric='auc'):.3f}" for tree in trees)]
    present = weights.nonzero()[0]
    for code in present[:MOST_CLASSES]:
        yield [f"recall of {shown(family.classes[code])}", *usual(test.take(test.targets == code))]
    if len(present) > MOST_CLASSES:
        yield [f"… and {len(present) - MOST_CLASSES:,} more classes"]
