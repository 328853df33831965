"""purecart's trees behind scikit-learn's interface."""

from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    assert_all_finite,
    check_array,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

import purecart as pc
from purecart.arrays import Array
from purecart.data.tables import named_columns, require_one_order
from purecart.engine.routing import paths
from purecart.growing.grow import Grower, grown_by
from purecart.prediction.routing import leaves_of, matrix_of
from purecart.sklearn.options import grower_for, seed_from, weighted_by_class
from purecart.tree.schema import Task


class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        *,
        method: str | Grower = "cart",
        criterion: Any = None,
        categories: str | None = None,
        missing: str | None = None,
        priors: Any = None,
        loss: Any = None,
        class_weight: Any = None,
        monotone: Any = None,
        monotonic_cst: Any = None,
        of: Any = None,
        categorical: Any = None,
        max_features: Any = None,
        max_depth: int | None = None,
        min_samples_split: float | None = None,
        min_samples_leaf: float | None = None,
        min_weight_leaf: float | None = None,
        min_weight_fraction_leaf: float | None = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float | None = None,
        ccp_alpha: float | None = None,
        folds: Any = None,
        rule: str = "min",
        metric: str | None = None,
        random_state: Any = 0,
        threads: int | None = None,
    ) -> None:
        given = locals()
        for name in self._get_param_names():
            setattr(self, name, given[name])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _fit(self, X: Any, y: Array, weights: Any, task: Task, **companions: Any) -> Self:
        if self.folds is not None and self.ccp_alpha is not None:
            raise ValueError("give folds to choose α, or ccp_alpha to set it, but not both")
        table = self._table(X, reset=True)
        weights = np.full(len(y), weights) if isinstance(weights, Real) else weights
        if self.class_weight is not None:
            weights = weighted_by_class(self.class_weight, X, y, weights, task)
        categorical = () if self.categorical is None else self.categorical
        data = pc.dataset(
            table, y, weights=weights, task=task, categorical=categorical, **companions
        )
        seed = seed_from(self.random_state)
        grow = grower_for(self.get_params(deep=False), data, seed)
        if self.folds is not None:
            folds = self.folds.split(X, y) if hasattr(self.folds, "get_n_splits") else self.folds
            self.selection_ = pc.cross_validate(
                data, grow=grow, folds=folds, rule=self.rule, metric=self.metric, seed=seed
            )
            self.tree_ = self.selection_.tree
        elif self.ccp_alpha is not None:
            self.tree_ = pc.prune(grown_by(grow, data), ccp_alpha=self.ccp_alpha)
        else:
            self.tree_ = grown_by(grow, data)
        return self

    def _table(self, X: Any, *, reset: bool = False) -> Any:
        """Frames and lists keep their own types; arrays get scikit-learn's usual checks."""
        if not reset:
            check_is_fitted(self, "tree_")
        if not (is_frame := hasattr(X, "columns")):
            if isinstance(X, np.ma.MaskedArray):
                X = np.where(X.mask, np.nan, X.data) if X.dtype.kind in "iuf" else X.tolist()
            X = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        if is_frame and not reset and hasattr(self, "feature_names_in_"):
            return X  # its columns are matched by name, so their order and number may differ
        validate_data(self, X, reset=reset, skip_check_array=True)
        if is_frame and not reset:
            return dict(zip(self.tree_.schema.names, named_columns(X).values(), strict=True))
        return X

    def _target(self, X: Any, y: Any) -> Array:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        require_one_order({"X": X, "y": y})
        if np.ma.is_masked(y):
            raise ValueError("y has masked values; leave those rows out")
        target: Array = column_or_1d(y, warn=True)
        assert_all_finite(target, input_name="y")
        return target

    def predict(self, X: Any) -> Array:
        table = self._table(X)
        return pc.predict(self.tree_, table, threads=self.threads)

    def apply(self, X: Any) -> Array:
        """The leaf that each row reaches, by its place among all the nodes in preorder."""
        places: Array = self._places[self._leaves(X)]
        return places

    def decision_path(self, X: Any) -> Any:
        """A sparse matrix with a 1 for each node on each row's way, numbered as in `apply`."""
        leaves = self._leaves(X)
        flat = self.tree_.flat
        rows, nodes = paths(flat.parent, flat.depth, leaves, range(len(leaves)))
        ones = np.ones(len(rows), np.int64)
        return csr_matrix((ones, (rows, self._places[nodes])), (len(leaves), len(flat)))

    def get_depth(self) -> int:
        check_is_fitted(self, "tree_")
        return self.tree_.depth

    def get_n_leaves(self) -> int:
        check_is_fitted(self, "tree_")
        return self.tree_.n_leaves

    def _leaves(self, X: Any) -> Array:
        table = self._table(X)
        return leaves_of(self.tree_, matrix_of(self.tree_, table), self.threads)

    @property
    def _places(self) -> Array:
        check_is_fitted(self, "tree_")
        flat = self.tree_.flat
        return np.lexsort((flat.depth, flat.leaf_ids)).argsort()

    @property
    def feature_importances_(self) -> Array:
        """Each feature's share of the impurity removed."""
        check_is_fitted(self, "tree_")
        gains = np.array(list(map(pc.importance(self.tree_).get, self.tree_.schema.names)))
        shares: Array = gains / (gains.sum() or 1.0)
        return shares


class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    """A classifier that takes frames with strings as they are. The fitted tree is `tree_`.

    It grows a full tree by `method` (a name or any grower), and prunes at `ccp_alpha` or by
    cross-validation with `folds`, if either is given. The other options are the grower's, with None
    for its default; and scikit-learn's `class_weight`, `monotonic_cst` and sizes as shares.

    >>> pc.sklearn.TreeClassifier().fit([["red"], ["blue"]], [1, 0]).predict([["red"]]).tolist()
    [1]
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_classification_targets(y := self._target(X, y))
        self._fit(X, y, sample_weight, "classification")
        self.classes_ = np.array(self.tree_.schema.classes, dtype=y.dtype)
        return self

    def predict(self, X: Any) -> Array:
        return super().predict(X).astype(self.classes_.dtype, copy=False)

    def predict_proba(self, X: Any) -> Array:
        table = self._table(X)
        return pc.predict_proba(self.tree_, table, threads=self.threads)


class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    """`TreeClassifier`'s twin for numbers.

    >>> pc.sklearn.TreeRegressor().fit([[1], [2]], [5, 7]).tree_.root.test
    Threshold(feature='x0', threshold=1.5, missing=0)
    """

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, exposure: Any = None, event: Any = None
    ) -> Self:
        """With `exposure` it predicts a rate, and with `event` a relative hazard."""
        y = self._target(X, y)
        return self._fit(X, y, sample_weight, "regression", exposure=exposure, event=event)

    def score(
        self, X: Any, y: Any, sample_weight: Any = None, *, exposure: Any = None, event: Any = None
    ) -> float:
        """R²; or, for a tree that needs an `exposure` or an `event`, the deviance explained."""
        table, schema = self._table(X), self.tree_.schema
        if not (schema.exposure or schema.event):
            return float(super().score(X, y, sample_weight))
        if exposure is None and event is None:
            name = "exposure" if schema.exposure else "event"
            raise ValueError(
                f"the tree was grown with {name}=, so score needs it too; in a search, turn on "
                f"metadata routing, and give {name}=True to set_fit_request and set_score_request"
            )
        given = {"weights": sample_weight, "exposure": exposure, "event": event}
        return pc.score(self.tree_, on=pc.dataset(table, y, **given, like=schema))
