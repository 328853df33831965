import numpy as np
import pytest

import purecart as pc
from purecart.pruning.pessimistic import estimated_errors
from tests import plain
from tests.helpers import messy


def test_pessimistic_estimates():
    weights, errors = np.array([0, 6, 16, 16, 1.2, 0.5, 3]), np.array([0, 0, 1, 0.5, 0.2, 0, 2.6])
    none = weights * (1 - 0.25 ** (1 / np.maximum(weights, 0.1)))
    expected = [
        0,
        none[1],
        2.475715,
        (none[3] + 2.475715) / 2,
        0.2 + 0.8 * none[4] + 0.2 * 0.2,
        none[5],
        3,
    ]
    np.testing.assert_allclose(estimated_errors(weights, errors, 0.25), expected, atol=1e-6)


def test_the_estimate_reaches_the_whole_weight_half_an_error_early():
    estimates = estimated_errors(np.array([3.0, 3.0, 3.0]), np.array([2.5, 2.4, 1.6]), 0.25)
    assert (estimates[0], 2.9 < estimates[1] < 3, estimates[2] < 2.6) == (3, True, True)


def test_a_leaf_lighter_than_one_row_is_not_credited_with_errors_it_made():
    none = 0.8 * (1 - 0.25 ** (1 / 0.8))
    estimate = estimated_errors(np.array([0.8]), np.array([0.2]), 0.25)
    assert estimate == pytest.approx([0.2 + 0.8 * none])


def plain_raising(tree, data, confidence):
    def estimate(leaf):
        weight = np.array([leaf.stats.weight])
        return estimated_errors(weight, weight - max(leaf.stats.counts), confidence)[0]

    def errors(node):
        return sum(map(estimate, plain.leaves(node)))

    def visit(tree, at):
        if isinstance(tree[at], pc.Leaf):
            return tree
        for position in range(len(tree[at].children)):
            tree = visit(tree, (*at, position))
        node = tree[at]
        heaviest = max(reversed(node.children), key=lambda child: round(child.stats.weight, 9))
        raised = pc.refit(pc.replace(tree, at=at, node=heaviest), on=data)
        if estimate(node) <= min(errors(node), errors(raised[at])) + 0.1:
            return pc.collapse(tree, at=at)
        return visit(raised, at) if errors(raised[at]) <= errors(node) + 0.1 else tree

    return visit(tree, ())


@pytest.mark.parametrize("grow", [pc.c45(), pc.cart(), pc.id3()], ids=repr)
def test_raising_a_level_at_a_time_matches_the_recursion(grow):
    raised = 0
    for seed, levels, confidence in [(0, 2, 0.05), (0, 3, 0.25), (5, 5, 0.05), (5, 5, 0.5)]:
        full = grow(data := pc.dataset(*messy(250, seed, levels=levels)))
        tree = pc.prune_pessimistic(full, confidence=confidence, raise_on=data)
        assert tree == plain_raising(full, data, confidence)
        raised += not pc.is_pruning_of(tree, full)
    assert raised
