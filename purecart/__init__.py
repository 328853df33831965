"""Decision trees as immutable values."""

from purecart import datasets
from purecart.analysis.comparison import Change, diff, is_pruning_of
from purecart.analysis.counterfactuals import nearest_flip, sufficient_reason
from purecart.analysis.decision import Decision, DecisionStep, explain
from purecart.analysis.importance import importance
from purecart.analysis.leaf_table import LeafRow, Sample, leaf_table
from purecart.analysis.questions import (
    counterexample,
    dependence,
    disagreement,
    monotonic_violation,
)
from purecart.analysis.rules import Rule, rules
from purecart.analysis.survival import SurvivalCurve, survival_curves
from purecart.analysis.trace import TraceEntry, trace
from purecart.composition import compose_left, pipe
from purecart.data.build import dataset
from purecart.data.dataset import Dataset
from purecart.data.splitting import holdout
from purecart.display.explorer import to_html
from purecart.display.plot import plot
from purecart.display.svg import to_svg
from purecart.display.text import to_text
from purecart.editing.edits import (
    collapse,
    graft,
    merge_leaves,
    prune_where,
    rows_at,
    split,
    truncate,
)
from purecart.editing.primitives import descend, replace, rewrite
from purecart.editing.refit import refit
from purecart.editing.shrink import shrink
from purecart.export.dot import to_dot
from purecart.export.json_reader import from_json
from purecart.export.json_writer import to_json
from purecart.export.python import to_python
from purecart.export.records import to_dict, to_records
from purecart.export.sql import to_sql
from purecart.families import ClassStats, MeanStats, MedianStats, RateStats, pool
from purecart.families.impurity import entropy, gini
from purecart.files.reading import read_csv
from purecart.growing.c45 import c45
from purecart.growing.cart import cart
from purecart.growing.id3 import id3
from purecart.growing.scores import SplitScore, split_scores
from purecart.growing.unfold import unfold
from purecart.prediction.predict import predict, predict_proba, route
from purecart.prediction.score import score
from purecart.prediction.single import predict_one
from purecart.pruning.bottom_up import prune_bottom_up, prune_reduced_error
from purecart.pruning.by_size import prune_to
from purecart.pruning.costs import cost_complexity
from purecart.pruning.path import Path, Step, prune, pruning_path
from purecart.pruning.pessimistic import prune_pessimistic
from purecart.pruning.reasons import Explanation, Link, explain_pruning, links
from purecart.selection.cross_validation import cross_validate, fit
from purecart.selection.distil import distil
from purecart.selection.leaks import with_data
from purecart.selection.selection import Selection, validate
from purecart.selection.tuning import Tuning, cross_score, tune
from purecart.stage import Stage, staged
from purecart.tree.nodes import Address, Branch, Leaf, Node, as_leaf
from purecart.tree.objective import Objective
from purecart.tree.schema import Feature, Schema
from purecart.tree.tests import Multiway, Subset, Surrogate, Threshold
from purecart.tree.tree import Tree, fold, walk

__version__ = "0.2.0"

__all__ = [
    "Address",
    "Branch",
    "Change",
    "ClassStats",
    "Dataset",
    "Decision",
    "DecisionStep",
    "Explanation",
    "Feature",
    "Leaf",
    "LeafRow",
    "Link",
    "MeanStats",
    "MedianStats",
    "Multiway",
    "Node",
    "Objective",
    "Path",
    "RateStats",
    "Rule",
    "Sample",
    "Schema",
    "Selection",
    "SplitScore",
    "Stage",
    "Step",
    "Subset",
    "Surrogate",
    "SurvivalCurve",
    "Threshold",
    "TraceEntry",
    "Tree",
    "Tuning",
    "as_leaf",
    "c45",
    "cart",
    "collapse",
    "compose_left",
    "cost_complexity",
    "counterexample",
    "cross_score",
    "cross_validate",
    "dataset",
    "datasets",
    "dependence",
    "descend",
    "diff",
    "disagreement",
    "distil",
    "entropy",
    "explain",
    "explain_pruning",
    "fit",
    "fold",
    "from_json",
    "gini",
    "graft",
    "holdout",
    "id3",
    "importance",
    "is_pruning_of",
    "leaf_table",
    "links",
    "merge_leaves",
    "monotonic_violation",
    "nearest_flip",
    "pipe",
    "plot",
    "pool",
    "predict",
    "predict_one",
    "predict_proba",
    "prune",
    "prune_bottom_up",
    "prune_pessimistic",
    "prune_reduced_error",
    "prune_to",
    "prune_where",
    "pruning_path",
    "read_csv",
    "refit",
    "replace",
    "rewrite",
    "route",
    "rows_at",
    "rules",
    "score",
    "shrink",
    "split",
    "split_scores",
    "staged",
    "sufficient_reason",
    "survival_curves",
    "to_dict",
    "to_dot",
    "to_html",
    "to_json",
    "to_python",
    "to_records",
    "to_sql",
    "to_svg",
    "to_text",
    "trace",
    "truncate",
    "tune",
    "unfold",
    "validate",
    "walk",
    "with_data",
]
