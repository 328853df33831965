"""Hypothesis strategies for data sets, trees and things about them."""

try:
    import hypothesis as _  # noqa: F401
except ImportError as error:
    raise ImportError(
        "strategies and laws need Hypothesis: install purecart with its [hypothesis] extra"
    ) from error

from purecart.strategies.grown import grown_trees
from purecart.strategies.tables import datasets, rows, schemas
from purecart.strategies.trees import addresses, alphas, prunings, trees
from purecart.strategies.warm_up import warm_up

__all__ = ["addresses", "alphas", "datasets", "grown_trees", "prunings", "rows", "schemas", "trees"]

warm_up()
