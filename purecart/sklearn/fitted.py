"""A tree that scikit-learn has fitted, as a Tree."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import (
    check_is_fitted,
)

import purecart as pc
from purecart.arrays import Array
from purecart.tree.traversal import refold


def from_sklearn(
    model: Any, /, *, names: Sequence[str] | None = None, target: str = "y"
) -> pc.Tree:
    """A fitted scikit-learn tree as a Tree that predicts the same, to prune, edit or verify.

    scikit-learn rounds inputs to float32, so each threshold moves to the last float64 that it
    sends left. To a regression tree's squared errors, `refit` can restore the digits it lost.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> pc.sklearn.from_sklearn(DecisionTreeClassifier().fit([[0], [1]], ["a", "b"])).n_leaves
    2
    """
    check_is_fitted(model)
    source = getattr(model, "tree_", None)
    if source is None or not hasattr(source, "children_left"):
        raise TypeError(
            f"from_sklearn takes one of scikit-learn's decision trees, not {type(model).__name__}"
        )
    is_categorical = np.any(getattr(model, "is_categorical_", None))
    criterion = {"log_loss": "entropy", "friedman_mse": "squared_error"}.get(
        model.criterion, model.criterion
    )
    if (
        source.n_outputs > 1
        or is_categorical
        or criterion not in ("gini", "entropy", "squared_error")
    ):
        raise ValueError(
            "from_sklearn takes trees with one output and numeric splits, "
            "grown on Gini, entropy or squared error"
        )
    if getattr(model, "monotonic_cst", None) is not None:
        raise ValueError(
            "a tree with monotonic constraints stores clipped values, not its rows' statistics"
        )
    usual = getattr(model, "feature_names_in_", [f"x{i}" for i in range(source.n_features)])
    names = list(map(str, usual if names is None else names))
    if len(set(names)) != len(names) or len(names) != source.n_features:
        raise ValueError(f"names= needs {source.n_features} different names")
    classes = model.classes_.tolist() if hasattr(model, "classes_") else []
    schema = pc.Schema(map(pc.Feature, names), classes, target)

    weights, values = source.weighted_n_node_samples, source.value[:, 0]
    counts = values * weights[:, None]
    counts = np.where(np.isclose(counts, counts.round(), 1e-12, 0), counts.round(), counts).tolist()
    said, sse = values.argmax(axis=1).tolist(), np.maximum(source.impurity * weights, 0).tolist()
    below = np.column_stack([source.children_left, source.children_right]).tolist()
    features, cuts = source.feature.tolist(), _last_sent_left(source.threshold).tolist()
    goes_left, weights = source.missing_go_to_left.tolist(), weights.tolist()

    def build(i: int, children: list[pc.Node]) -> pc.Node:
        value = classes[said[i]] if classes else float(values[i, 0])
        stats = (
            pc.ClassStats(weights[i], tuple(counts[i]))
            if classes
            else pc.MeanStats(weights[i], value, sse[i])
        )
        if not children:
            return pc.Leaf(value, stats)
        if not classes:  # its own sums of squares cancel badly, and need not pool
            stats = pc.pool([child.stats for child in children])
            value = stats.mean  # type: ignore[union-attr]
        return pc.Branch(
            pc.Threshold(names[features[i]], cuts[i], int(not goes_left[i])),
            tuple(children),
            value,
            stats,
        )

    return pc.Tree(
        refold(0, lambda i: below[i] if below[i][0] >= 0 else (), build),
        schema,
        pc.Objective(criterion),
    )


def _last_sent_left(thresholds: Array) -> Array:
    """The largest float64 x with float32(x) <= threshold."""
    with np.errstate(over="ignore"):
        low = thresholds.astype(np.float32)
        low = np.where(low > thresholds, np.nextafter(low, np.float32(-np.inf)), low)
        middle = low.astype(float) / 2 + np.nextafter(low, np.float32(np.inf)).astype(float) / 2
        is_left = middle.astype(np.float32) <= low
    cuts: Array = np.where(is_left, middle, np.nextafter(middle, -np.inf))
    return cuts
