"""The laws of cost-complexity pruning, on drawn trees."""

import pickle
from fractions import Fraction
from itertools import pairwise
from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import laws, strategies
from tests import plain
from tests.helpers import branches, table


def heavier_is_dearer(node):
    return node.stats.weight**2 - 3


def costs_for(tree):
    named = ["gini", "entropy"] if tree.schema.classes else ["squared_error"]
    return st.sampled_from(
        [None, "error", *named, heavier_is_dearer, lambda node: node.stats.weight**0.5]
    )


@pytest.mark.parametrize(
    "law",
    [
        laws.alphas_increase,
        laws.path_is_nested,
        laws.pruning_is_monotone,
        laws.pruning_is_optimal,
        laws.pruning_composes,
    ],
)
@given(strategies.trees(forecasts=True), st.data())
def test_the_laws_of_pruning(law, tree, draws):
    law(tree, cost=draws.draw(costs_for(tree)))


@given(plain.EXACT)
def test_prune_is_the_smallest_minimiser_among_all_subtrees(tree):
    subtrees = list(plain.priced_subtrees(tree.root))
    least = {size: min(cost for cost, n, _ in subtrees if n == size) for _, size, _ in subtrees}
    crossings = {(least[a] - least[b]) / (b - a) for a in least for b in least if a < b}
    points = sorted({Fraction(), *(alpha for alpha in crossings if alpha >= 0)})
    path = pc.pruning_path(tree)
    for alpha in [*points, *((a + b) / 2 for a, b in pairwise(points)), points[-1] + 1]:
        cost, size, root = min(subtrees, key=lambda each: (each[0] + alpha * each[1], each[1]))
        step = path.at(alpha=float(alpha))
        assert pc.prune(tree, alpha=float(alpha)).root == step.tree.root == root
        assert (step.n_leaves, step.cost) == (size, pytest.approx(float(cost), abs=1e-12))


@given(strategies.trees(), st.data())
def test_pruning_changes_nothing_and_shares_what_it_leaves(tree, draws):
    before = pickle.dumps(tree)
    pruned = pc.prune(tree, alpha=draws.draw(strategies.alphas(tree)))
    assert pickle.dumps(tree) == before
    for address, node in pc.walk(pruned):
        assert (node is tree[address]) == (node == tree[address])


def assert_weakest_links_give_the_path(tree, cost):
    path, rounds = pc.pruning_path(tree, cost=cost), [(0.0, tree)]
    while links := pc.links(tree, cost=cost):
        assert [link.g for link in links] == sorted(link.g for link in links)
        for address in sorted((link.address for link in links if link.is_weakest), reverse=True):
            tree = pc.collapse(tree, at=address)
        rounds[:] = [*rounds, (links[0].g, tree)] if links[0].g > 0 else [(0.0, tree)]
    assert [(step.alpha, step.tree) for step in path] == [(pytest.approx(g), t) for g, t in rounds]


@given(strategies.trees(), st.data())
def test_collapsing_the_weakest_links_in_rounds_gives_the_path(tree, draws):
    cost = draws.draw(costs_for(tree))
    assert_weakest_links_give_the_path(tree, cost)


@pytest.mark.parametrize("seed", range(3))
def test_the_weakest_links_give_the_path_of_a_lopsided_tree(seed):
    noise = np.random.default_rng(seed).normal(size=300)
    assert_weakest_links_give_the_path(pc.cart(table(np.arange(300.0), noise)), None)


@given(strategies.trees())
def test_a_steps_cut_leads_from_the_tree_before(tree):
    path = pc.pruning_path(tree)
    for step, following in zip(path, [*(step.alpha for step in path[1:]), inf], strict=True):
        size = tree.n_leaves - sum(
            tree.with_root(tree[address]).n_leaves - 1 for address in step.cut
        )
        for address in step.cut:
            assert isinstance(tree[address], pc.Branch)
            tree = pc.collapse(tree, at=address)
        assert (step.tree, step.n_leaves, step.next_alpha) == (tree, size, following)
        assert step.cost == pytest.approx(pc.cost_complexity(tree, alpha=0), abs=1e-12)
        assert path.at(cp=step.cp) == path.at(ccp_alpha=step.ccp_alpha) == step


@given(strategies.trees())
def test_an_explanation_gives_the_alpha_at_which_prune_drops_the_branch(tree):
    path = pc.pruning_path(tree)
    for address in branches(tree):
        why = pc.explain_pruning(tree, at=address)
        assert (why.address, why.alpha) == (address, path[why.step].alpha)
        assert address not in branches(pc.prune(tree, alpha=why.alpha))
        before = pc.prune(tree, alpha=why.alpha * (1 - 1e-7)) if why.alpha else tree
        (link,) = (link for link in pc.links(before) if link.address == address)
        assert (why.g, why.leaf_cost, why.subtree_cost, why.n_leaves) == pytest.approx(
            (link.g, link.leaf_cost, link.subtree_cost, link.n_leaves)
        )
        (taker,) = (cut for cut in path[why.step].cut if address[: len(cut)] == cut)
        assert why.ancestor == (None if taker == address else taker)
