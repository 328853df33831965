"""Laws of trees and of transforms. A broken one raises AssertionError with its name."""

from purecart.laws.checks import check_alpha_pruner, check_nested_pruners, check_pruner
from purecart.laws.of_pruning import (
    alphas_increase,
    path_is_nested,
    pruning_composes,
    pruning_is_monotone,
    pruning_is_optimal,
)
from purecart.laws.of_transforms import idempotent, nested, only_prunes, preserves_predictions
from purecart.laws.of_trees import well_formed

__all__ = [
    "alphas_increase",
    "check_alpha_pruner",
    "check_nested_pruners",
    "check_pruner",
    "idempotent",
    "nested",
    "only_prunes",
    "path_is_nested",
    "preserves_predictions",
    "pruning_composes",
    "pruning_is_monotone",
    "pruning_is_optimal",
    "well_formed",
]
