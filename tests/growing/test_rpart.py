from functools import cache
from math import log

import numpy as np
import pytest
from attrs import evolve

import purecart as pc
from purecart import laws
from tests.references import cases, load

CASES = cases("rpart")

# Where the two must part, and why. Everything else is compared in full.
OTHER_SPLITS = {
    "airquality_deep": "tied splits",
    "car": "tied splits",
    "car_deep": "tied splits",
    "car_loss": "tied splits",
    "two_classes": "under a least leaf size, the best subset is one that rpart never tries",
    "cu_summary_deep": "rpart drops surrogates that are nearly perfect, so rows go elsewhere",
}
OTHER_CP_TABLE = {
    "airquality_deep": "rpart has two extra rows from rounding",
    "car_loss": "rpart's pruning is not optimal",
    "cu_summary_deep": "another tree",
}
OTHER_CV_ERRORS = OTHER_CP_TABLE | {
    "cu_summary": "the folds have better subsets than rpart tries, and a surrogate that it drops",
    "stagec_deep": "in the folds, rpart drops surrogates and leaves a row at a branch",
    "kyphosis_loss": "rpart transposes the loss",
    "two_classes_loss": "rpart transposes the loss",
}
HELD_OUT_ON_A_CUT = {"stagec", "stagec_information"}
"""A held-out value lies exactly on a clean threshold. We send it below, and rpart above."""


@cache
def setting(name):
    case, data = load(CASES[name])
    given, options = case["settings"], {}
    if data.schema.classes:
        options["criterion"] = {"gini": "gini", "information": "entropy"}[given["criterion"]]
    if name.endswith("priors"):
        options["priors"] = dict(zip(data.schema.classes, given["prior"], strict=True))
    if name.endswith("loss"):
        options["loss"] = given["loss_true_by_predicted"]
    grow = pc.cart(
        missing="surrogate",
        min_samples_split=given["minsplit"],
        min_samples_leaf=given["minbucket"],
        **options,
    )
    return case, data, grow, grow(data)


def is_reversed(test, theirs):
    """Whether rpart's split is ours with the children swapped; None if it is another split."""
    if test.feature != theirs["variable"]:
        return None
    if "threshold" in theirs:
        return (
            theirs["left_if"] != "<"
            if test.threshold == pytest.approx(theirs["threshold"])
            else None
        )
    sides = [set(theirs["left_categories"]), set(theirs["right_categories"])]
    ours = list(map(set, test.groups))
    return False if ours == sides else True if ours == sides[::-1] else None


def improvement(tree, branch):
    """The branch's gain in rpart's units."""
    stump = tree.with_root(
        pc.Branch(branch.test, tuple(map(pc.as_leaf, branch.children)), branch.value, branch.stats)
    )
    gain = pc.importance(stump)[branch.test.feature]
    return (
        gain
        * (log(2) if tree.objective.criterion == "entropy" else 1)
        / getattr(branch.stats, "sse", 1)
    )


def compare_surrogates(ours, theirs, reverse):
    """Returns the features that rpart discards for being nearly perfect categorical surrogates."""
    named = [each["variable"] for each in theirs["surrogates"]]
    extra = [s for s in ours.test.surrogates if s.test.feature not in named]
    for surrogate in extra:
        assert isinstance(surrogate.test, pc.Subset)
        assert (1 - surrogate.agreement) * ours.stats.weight < 2 + 1e-9
    for surrogate, other in zip(
        [s for s in ours.test.surrogates if s not in extra], theirs["surrogates"], strict=True
    ):
        assert is_reversed(surrogate.test, other) == surrogate.reverse ^ reverse
        assert (surrogate.agreement, surrogate.adjusted) == pytest.approx(
            (other["agree"], other["adj"])
        )
    return {surrogate.test.feature for surrogate in extra}


@pytest.mark.parametrize("name", CASES)
def test_splits_surrogates_and_importances(name):
    case, _, _, tree = setting(name)
    laws.well_formed(tree)
    nodes = {node["id"]: node for node in case["full_tree"]["nodes"]}
    pairs, parted, dropped = [(tree.root, 1)], False, set()
    for ours, number in pairs:
        theirs = nodes[number]
        assert ours.stats.weight == theirs["n"]
        lone = tree.with_root(pc.as_leaf(ours))
        assert pc.cost_complexity(lone, alpha=0, cost="error") == pytest.approx(
            theirs["risk"], rel=1e-12, abs=1e-9
        )
        assert isinstance(ours, pc.Leaf) == theirs["leaf"]
        if theirs["leaf"]:
            continue
        assert improvement(tree, ours) >= theirs["improve"] * (1 - 1e-9)
        if (reverse := is_reversed(ours.test, theirs)) is None:
            parted = True
            continue
        dropped |= (extra := compare_surrogates(ours, theirs, reverse))
        if name == "cu_summary_deep" and (
            extra
            or [c.stats.weight for c in ours.children][reverse] != nodes[2 * number]["n"]
            or nodes[2 * number]["n"] + nodes[2 * number + 1]["n"] < theirs["n"]
        ):
            parted = True
            continue
        pairs += (ours.children[reverse], 2 * number), (ours.children[not reverse], 2 * number + 1)
    assert parted == (name in OTHER_SPLITS)
    if not parted:
        unit = log(2) if tree.objective.criterion == "entropy" else 1
        for feature, gain in pc.importance(tree).items():
            expected = case["full_tree"]["variable_importance"].get(feature, 0)
            assert (
                gain * unit > expected
                if feature in dropped
                else gain * unit == pytest.approx(expected)
            )


@pytest.mark.parametrize("name", CASES)
def test_cp_table(name):
    case, _, _, tree = setting(name)
    rows, scale = case["cptable"][::-1], case["root_risk"]
    if name not in OTHER_CP_TABLE:
        ours = [
            (step.n_leaves - 1, step.cp, step.cost / scale)
            for step in pc.pruning_path(tree, cost="error")
        ]
        np.testing.assert_allclose(
            ours, [(r["nsplit"], r["CP"], r["rel_error"]) for r in rows], atol=1e-9
        )
    elif name != "cu_summary_deep":
        for row in rows:
            alpha = row["CP"] * scale
            ours = pc.cost_complexity(
                pc.prune(tree, cp=row["CP"], cost="error"), alpha=alpha, cost="error"
            )
            assert ours <= row["rel_error"] * scale + alpha * (row["nsplit"] + 1) + 1e-6


def with_the_cut_above(node):
    if isinstance(node, pc.Branch) and isinstance(test := node.test, pc.Threshold):
        return evolve(node, test=evolve(test, threshold=np.nextafter(test.threshold, -np.inf)))
    return node


@pytest.mark.parametrize("name", [name for name in CASES if name not in OTHER_CV_ERRORS])
def test_cross_validated_errors(name):
    case, data, grow, _ = setting(name)
    if name in HELD_OUT_ON_A_CUT:
        grow = pc.compose_left(grow, pc.rewrite(fn=with_the_cut_above))
    selection = pc.cross_validate(data, grow=grow, folds=case["settings"]["folds"], cost="error")
    ours = np.array([selection.errors, selection.std_errors]).T * len(data) / case["root_risk"]
    np.testing.assert_allclose(
        ours[::-1], [(row["xerror"], row["xstd"]) for row in case["cptable"]], atol=1e-9
    )


@pytest.mark.parametrize("name", [name for name in CASES if name.endswith("loss")])
def test_the_roots_cross_validated_loss_is_its_own(name):
    case, data, grow, _ = setting(name)
    selection = pc.cross_validate(data, grow=grow, folds=case["settings"]["folds"])
    assert selection.errors[-1] * len(data) == pytest.approx(case["root_risk"])


@pytest.mark.parametrize("name", CASES)
def test_the_laws_hold_with_surrogates(name):
    tree = setting(name)[-1]
    for law in (laws.alphas_increase, laws.path_is_nested, laws.pruning_is_optimal):
        law(tree)
