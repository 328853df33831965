"""Estimators for scikit-learn, and a way to bring its fitted trees in."""

try:
    import sklearn as _  # noqa: F401
except ImportError as error:
    raise ImportError("purecart.sklearn needs purecart's [sklearn] extra") from error

from purecart.sklearn.estimators import TreeClassifier, TreeRegressor
from purecart.sklearn.fitted import from_sklearn

__all__ = ["TreeClassifier", "TreeRegressor", "from_sklearn"]
