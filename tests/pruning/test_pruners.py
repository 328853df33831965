import pickle
from itertools import pairwise
from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import purecart as pc
from purecart import strategies
from tests import plain
from tests.helpers import table

XOR = pc.cart(pc.dataset([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]))


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_between_breakpoints_scikit_learn_agrees(criterion):
    random = np.random.default_rng(1)
    X, weights = random.random((300, 3)).astype(np.float32), random.random(300) + 0.5
    y = X.sum(axis=1) + random.normal(size=300) / 2
    y, peer = (
        (y, DecisionTreeRegressor)
        if criterion == "squared_error"
        else (y > 1.5, DecisionTreeClassifier)
    )
    tree = pc.cart(pc.dataset(X, y, weights=weights), criterion=criterion, min_samples_leaf=5)
    path = pc.pruning_path(tree)
    assert len(path) > 15
    for step, following in pairwise(path):
        middle = (step.ccp_alpha + following.ccp_alpha) / 2
        theirs = (
            peer(criterion=criterion, min_samples_leaf=5, ccp_alpha=middle).fit(X, y, weights).tree_
        )
        cost = (theirs.impurity * theirs.weighted_n_node_samples)[theirs.children_left < 0].sum()
        assert (pc.prune(tree, ccp_alpha=middle).n_leaves, step.cost) == (
            theirs.n_leaves,
            pytest.approx(cost),
        )


def stumps(*pairs):
    """A root over one stump for each (gain, cost of the stump's leaves), as a tree and a cost."""
    leaf = pc.Leaf(0.0, pc.MeanStats(1.0, 0.0, 0.0))
    below = [
        pc.Branch(
            pc.Threshold("x", 0.0),
            (pc.Leaf(0.0, pc.MeanStats(1.0, 0.0, rest)), leaf),
            0.0,
            pc.MeanStats(2.0, 0.0, gain + rest),
        )
        for gain, rest in pairs
    ]
    root = pc.Branch(
        pc.Multiway("k", range(len(below))), tuple(below), 0.0, pc.MeanStats(9.0, 0.0, 1e15)
    )
    return pc.Tree(
        root, pc.Schema([pc.Feature("x"), pc.Feature("k", "category", range(len(below)))])
    )


def test_rounding_is_judged_against_the_costs_that_were_subtracted():
    tied = pc.pruning_path(stumps((0.1, 1e6), (0.1, 0), (0.1, 3e6)))
    assert [(step.alpha, step.cut) for step in tied[:2]] == [(0, ()), (0.1, ((0,), (1,), (2,)))]
    assert tied.at(alpha=0.1 * (1 - 1e-13)).index == 1
    assert tied.at(alpha=0.1 * (1 - 1e-11)).index == 0
    assert [link.is_weakest for link in pc.links(tied.source)] == [True, True, True, False]


def test_a_vague_link_does_not_join_two_exact_ones():
    for vague in (0.999, 1.0005):
        path = pc.pruning_path(stumps((1.0, 0), (vague, 1e10), (1.001, 0)))
        assert [(step.alpha, step.cut) for step in path[1:3]] == [
            (1.0, ((0,), (1,))),
            (1.001, ((2,),)),
        ]


def test_later_steps_tie_up_to_rounding_too():
    path = pc.pruning_path(stumps((0.01, 0), (0.1, 1e6), (0.1 + 5e-13, 0), (0.1 + 5.5e-13, 0)))
    assert [(step.alpha, len(step.cut)) for step in path[1:3]] == [(0.01, 1), (0.1 + 5e-13, 3)]
    assert [path.at(alpha=alpha).index for alpha in (0.05, 0.1, 0.2)] == [1, 1, 2]


def test_the_slack_of_a_link_is_shared_among_its_leaves():
    def links(gain):
        leaf = pc.Leaf(0.0, pc.MeanStats(1.0, 0.0, 0.25))
        root = pc.Branch(
            pc.Multiway("k", range(4)), (leaf,) * 4, 0.0, pc.MeanStats(4.0, 0.0, 1 + gain)
        )
        return pc.links(stumps((1, 0), (1, 0)).with_root(root))

    assert (links(0.8e-12)[0].g, links(1.5e-12)[0].g > 0) == (0, True)
    nearly_tied = pc.links(stumps((1.0, 0), (1 + 1.5e-12, 0)))
    assert [link.is_weakest for link in nearly_tied] == [True, True, False]


def test_the_error_cost_weighs_classes_by_their_priors(credit):
    root = pc.cart(credit, priors={"bad": 0.4, "good": 0.6}, max_depth=0)
    assert pc.cost_complexity(root, alpha=0, cost="error") == pytest.approx(400)


def test_steps_and_links_print_their_own_figures_and_nothing_else(loan_tree):
    path = pc.pruning_path(loan_tree, cost="error")
    assert (
        repr(path[1])
        == "Step(index=1, alpha=3.0, next_alpha=inf, ccp_alpha=0.2, cp=0.5, n_leaves=1, cost=6.0)"
    )
    assert (
        repr(pc.links(loan_tree, cost="error")[0])
        == "Link(address=(), g=3.0, leaf_cost=6.0, subtree_cost=0.0, n_leaves=3, is_weakest=True)"
    )
    assert repr(path).startswith("pruning path by error cost: 2 steps")
    assert repr(pc.explain_pruning(loan_tree, at=())).startswith(
        "The branch on 有房子 at the root goes"
    )


def test_a_gain_within_rounding_is_no_gain():
    tree = stumps((1e-7, 1e6), (1e-7, 0))
    assert [(step.alpha, step.cut) for step in pc.pruning_path(tree)[:2]] == [
        (0, ((0,),)),
        (1e-7, ((1,),)),
    ]
    assert [(link.g, link.is_weakest) for link in pc.links(tree)[:2]] == [(0, True), (1e-7, False)]
    assert pc.explain_pruning(tree, at=(0,)).g == 0
    assert (pc.prune_to(tree, leaves=4).n_leaves, pc.prune_bottom_up(tree, alpha=0).n_leaves) == (
        2,
        3,
    )


@given(plain.EXACT)
def test_prune_to_is_the_cheapest_of_each_size(tree):
    subtrees = list(plain.priced_subtrees(tree.root))
    for most in range(1, tree.n_leaves + 2):
        cost, size = min((cost, size) for cost, size, _ in subtrees if size <= most)
        found = pc.prune_to(tree, leaves=most)
        assert (cost, size, found.root) in subtrees


def test_prune_to_meets_the_path_on_large_trees(credit, credit_tree):
    for tree in (credit_tree, pc.id3(credit)):
        for step in pc.pruning_path(tree)[::7]:
            assert pc.prune_to(tree, leaves=step.n_leaves) == step.tree


@given(strategies.trees(max_leaves=7, priors_and_loss=False), st.data())
def test_reduced_error_pruning_is_the_smallest_with_least_error(tree, draws):
    data = draws.draw(strategies.datasets(schema=tree.schema))

    def merit(root):
        said = pc.predict(tree.with_root(root), data)
        losses = said != data.y if tree.schema.classes else (said - data.y) ** 2
        return round(losses @ data.weights, 9), len(plain.leaves(root))

    assert pc.prune_reduced_error(tree, on=data).root == min(plain.subtrees(tree.root), key=merit)


@given(plain.EXACT, st.data())
def test_bottom_up_is_the_greedy_pass_and_never_beats_prune(tree, draws):
    alpha = draws.draw(strategies.alphas(tree))

    def greedy(node):
        if isinstance(node, pc.Leaf) or not all(
            isinstance(child, pc.Leaf) for child in node.children
        ):
            return node
        as_is, as_leaf = (
            pc.cost_complexity(tree.with_root(n), alpha=alpha) for n in (node, pc.as_leaf(node))
        )
        return pc.as_leaf(node) if as_leaf <= as_is + 1e-10 else node

    found = pc.prune_bottom_up(tree, alpha=alpha)
    assert found == pc.rewrite(tree, fn=greedy)
    assert (
        pc.cost_complexity(found, alpha=alpha)
        >= pc.cost_complexity(pc.prune(tree, alpha=alpha), alpha=alpha) - 1e-9
    )


def test_bottom_up_loses_on_xor():
    costs = [
        pc.cost_complexity(f(XOR, alpha=0.8), alpha=0.8) for f in (pc.prune_bottom_up, pc.prune)
    ]
    assert costs == pytest.approx([3.2, 2.8])


def test_a_path_is_a_sequence_and_a_value(credit_tree):
    path = pc.pruning_path(credit_tree)
    assert (path[-1], path[:2]) == (path[len(path) - 1], (path[0], path[1]))
    assert (path[-1].cp, path[-1].ccp_alpha) == pytest.approx(
        (path[-1].alpha / 420, path[-1].alpha / 1000)
    )
    assert path.at(alpha=inf) == path.at(cp=inf) == path[-1]
    assert path != pc.pruning_path(credit_tree, cost="error")
    for value in (path, path[3], pc.links(credit_tree), pc.explain_pruning(credit_tree, at=(0,))):
        copy = pickle.loads(pickle.dumps(value))
        assert (copy, hash(copy), repr(copy)) == (value, hash(value), repr(value))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda tree: pc.prune(tree), TypeError, "exactly one of"),
        (lambda tree: pc.prune(tree, alpha=1, cp=1), TypeError, "exactly one of"),
        (lambda tree: pc.prune(tree, cp=-1), ValueError, "cp must be a number, at least 0"),
        (lambda tree: pc.prune(tree.root, alpha=1), TypeError, "expected a Tree, not Branch"),
        (pc.cost_complexity(alpha=float("nan")), ValueError, "alpha must be a number, at least 0"),
        (pc.prune_bottom_up(alpha=-1), ValueError, "alpha must be a number, at least 0; got -1"),
        (pc.pruning_path(cost="squared_error"), ValueError, "got 'squared_error'"),
        (pc.pruning_path(cost=lambda node: inf), ValueError, r"gave inf for the node at \(\)"),
        (pc.prune_to(leaves=0), ValueError, "at least 1"),
        (pc.prune_to(leaves=2.5), ValueError, "whole number"),
        (pc.explain_pruning(at=(1,)), ValueError, "is a leaf"),
        (pc.prune_pessimistic(confidence=0.6), ValueError, "at most 0.5"),
        (pc.prune_pessimistic(confidence=0), ValueError, "above 0"),
        (pc.prune_pessimistic(raise_on="rows"), TypeError, "expected a Dataset"),
        (lambda _: pc.prune_pessimistic(pc.cart(table([1], [0.5]))), ValueError, "regression"),
    ],
)
def test_bad_arguments_are_named(loan_tree, call, error, message):
    with pytest.raises(error, match=message):
        call(loan_tree)
