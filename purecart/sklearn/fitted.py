"""A tree that scikit-learn has fitted, as a Tree."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

import purecart as pc
from purecart.arrays import Array
from purecart.data.columns import from_codes
from purecart.families import criteria_for
from purecart.tree.traversal import refold

CRITERIA = {"log_loss": "entropy", "friedman_mse": "squared_error"}
LISTS_LEVELS = 1
"""The kind of split that has a bit for each level that goes left."""


def from_sklearn(
    model: Any, /, *, names: Sequence[str] | None = None, target: str = "y"
) -> pc.Tree:
    """A fitted scikit-learn tree as a Tree that predicts the same, to prune, edit or verify.

    scikit-learn rounds inputs to float32, so each threshold moves to the last float64 that it
    sends left. It keeps no statistics for a node that a monotonic constraint clipped, and few
    digits of a squared error; `refit` restores those.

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
    if source.n_outputs > 1:
        raise ValueError("from_sklearn takes trees with one output")
    usual = getattr(model, "feature_names_in_", [f"x{i}" for i in range(source.n_features)])
    names = list(map(str, usual if names is None else names))
    if len(set(names)) != len(names) or len(names) != source.n_features:
        raise ValueError(f"names= needs {source.n_features} different names")
    classes = model.classes_.tolist() if hasattr(model, "classes_") else []
    schema = pc.Schema(_features(model, names), classes, target)
    criterion = CRITERIA.get(model.criterion, model.criterion)
    if criterion not in criteria_for(schema):
        raise ValueError(f"from_sklearn does not know the criterion {criterion!r}")

    tests, (values, stats) = _tests(source, schema), _values_and_stats(source, classes, criterion)
    is_clipped = getattr(model, "monotonic_cst", None) is not None
    probas = source.value[:, 0].tolist() if is_clipped and classes else [None] * len(values)
    below = np.column_stack([source.children_left, source.children_right]).tolist()

    def build(i: int, children: list[pc.Node]) -> pc.Node:
        if not children:
            return pc.Leaf(values[i], stats[i])
        # Its own sums of squares cancel badly, and a clipped value is no longer its rows'.
        needs_pooling = criterion != "absolute_error" and (is_clipped or not classes)
        own = pc.pool([child.stats for child in children]) if needs_pooling else stats[i]
        return pc.Branch(tests[i], tuple(children), values[i], own, probas[i])

    root = refold(0, lambda i: below[i] if below[i][0] >= 0 else (), build)
    return pc.Tree(root, schema, pc.Objective(criterion))


def _features(model: Any, names: list[str]) -> list[pc.Feature]:
    features = list(map(pc.Feature, names))
    for place, column in enumerate(np.flatnonzero(vars(model).get("is_categorical_", False))):
        encoder = model._categorical_encoder  # a forest's trees have none, and take codes
        levels = encoder.categories_[place] if encoder else range(model._categorical_counts[column])
        features[column] = from_codes(
            names[column], np.empty(0, int), list(levels), declared=True
        ).feature
    return features


def _tests(source: Any, schema: pc.Schema) -> list[Any]:
    nodes = source.__getstate__()["nodes"]

    def test(node: int, column: int, cut: float, goes_left: int) -> Any:
        if column < 0 or not (feature := schema.features[column]).has_levels:
            return column >= 0 and pc.Threshold(feature.name, cut, 1 - goes_left)
        if nodes["split_kind"][node] != LISTS_LEVELS:
            raise ValueError("from_sklearn cannot take splitter='random' on categorical features")
        bits = int.from_bytes(nodes["left_cat_bitset"][node].astype("<u4").tobytes(), "little")
        sides = (
            [v for v, code in feature.codes.items() if bits >> code & 1 == bit] for bit in (1, 0)
        )
        return pc.Subset(feature.name, next(sides), next(sides), 1 - goes_left)

    columns = source.feature, _last_sent_left(source.threshold), source.missing_go_to_left
    return list(map(test, range(len(nodes)), *(each.tolist() for each in columns)))


def _values_and_stats(
    source: Any, classes: list[Any], criterion: str
) -> tuple[list[Any], list[Any]]:
    weights, values = source.weighted_n_node_samples, source.value[:, 0]
    if classes:
        counts = values * weights[:, None]
        counts = np.where(np.isclose(counts, counts.round(), 1e-12, 0), counts.round(), counts)
        said = [classes[code] for code in values.argmax(axis=1).tolist()]
        return said, list(map(pc.ClassStats, weights.tolist(), counts.tolist()))
    centres, losses = values[:, 0], np.maximum(source.impurity * weights, 0)
    kinds: dict[str, Any] = {
        "squared_error": (pc.MeanStats, centres, losses),
        "absolute_error": (pc.MedianStats, centres, losses),
        "poisson": (pc.RateStats, centres * weights, weights, 2 * losses),  # it halves the deviance
    }
    kind, *columns = kinds[criterion]
    return centres.tolist(), list(map(kind, *(each.tolist() for each in (weights, *columns))))


def _last_sent_left(thresholds: Array) -> Array:
    """The largest float64 x with float32(x) <= threshold."""
    with np.errstate(over="ignore"):
        low = thresholds.astype(np.float32)
        low = np.where(low > thresholds, np.nextafter(low, np.float32(-np.inf)), low)
        middle = low.astype(float) / 2 + np.nextafter(low, np.float32(np.inf)).astype(float) / 2
        is_left = middle.astype(np.float32) <= low
    cuts: Array = np.where(is_left, middle, np.nextafter(middle, -np.inf))
    return cuts
