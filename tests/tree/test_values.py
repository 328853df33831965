"""Trees are frozen values, whether they start as nodes or as the engine's arrays."""

import gc
import pickle
import sys

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import strategies
from purecart.tree import grown
from tests.helpers import messy, table


@pytest.fixture
def built(monkeypatch):
    """The labels of the nodes that grown trees build."""
    labels, labelled = [], grown.GrownTree.labels
    monkeypatch.setattr(
        grown.GrownTree, "labels", lambda tree, at: labels.extend(at) or labelled(tree, at)
    )
    return labels


@pytest.mark.parametrize("grow", [pc.cart(), pc.cart(max_leaf_nodes=40), pc.c45()], ids=repr)
def test_fit_builds_only_the_nodes_that_it_returns(credit, grow, built):
    selection = pc.cross_validate(credit, grow=grow)
    pc.predict_proba(selection.path.source, credit)
    assert (selection.path.source.n_leaves > 30, built) == (True, [])
    tree = selection.tree
    assert len(list(pc.walk(tree))) == len(built)


def test_a_pruning_shares_nodes_that_its_source_builds_only_later(credit):
    full = pc.cart(credit)
    pruned = pc.prune(full, alpha=1.0)
    shared = [(node is full[at]) == (node == full[at]) for at, node in pc.walk(pruned)]
    assert (all(shared), pruned.n_leaves < full.n_leaves) == (True, True)


@given(strategies.datasets(), st.data())
def test_a_grown_tree_acts_as_the_same_tree_made_of_nodes(data, draws):
    growers = [pc.cart(), pc.cart(missing="surrogate", max_leaf_nodes=3)]
    growers += [pc.c45(min_samples_leaf=1), pc.id3()] * bool(data.schema.classes)
    tree = draws.draw(st.sampled_from(growers))(data)
    twin = pickle.loads(pickle.dumps(tree))
    rows = draws.draw(st.lists(strategies.rows(tree), min_size=5))
    for view in (hash, pc.to_python, lambda t: pc.route(t, rows), lambda t: t.depth):
        assert view(tree) == view(twin)
    assert [step.alpha for step in pc.pruning_path(tree)] == [
        step.alpha for step in pc.pruning_path(twin)
    ]


def test_a_grown_tree_can_be_matched_and_evolved(credit):
    tree = pc.cart(credit, max_depth=1)
    match tree:
        case pc.Tree(pc.Branch(stats=pc.ClassStats(_, counts)), schema):
            assert (counts, schema) == ((300, 700), credit.schema)
        case _:
            pytest.fail("no match")
    even = evolve(tree, objective=pc.Objective("gini", priors=(0.5, 0.5)))
    assert (even.root, even.objective.class_totals) == (tree.root, (300, 700))
    assert pc.predict_proba(pc.truncate(even, depth=0), credit)[0] == pytest.approx([0.5, 0.5])


def test_many_classes_cost_memory_only_where_they_are_present():
    data = pc.dataset(np.arange(3000.0)[:, None], np.arange(3000) // 3, task="classification")
    tree = pc.cart(data, criterion="entropy")
    leaf = next(node for _, node in pc.walk(tree) if isinstance(node, pc.Leaf))
    counts = (3.0,) + (0.0,) * 999
    assert (leaf.stats.counts, leaf.stats) == (counts, pc.ClassStats(3.0, counts))
    assert hash(leaf.stats) == hash(evolve(leaf.stats, counts=list(counts)))
    assert max(map(sys.getsizeof, gc.get_referents(leaf.stats)[:2])) < 100
    assert len(text := pc.to_json(tree)) < 400 * len(tree.flat)
    assert pc.from_json(text) == tree


def test_lists_given_to_a_value_can_change_without_changing_it():
    counts, proba, priors, loss = [1.0, 1.0], [0.5, 0.5], [0.5, 0.5], [[0, 1], [1, 0]]
    leaves, surrogates = [pc.Leaf(0, pc.ClassStats(2.0, counts), proba)] * 2, []
    root = pc.Branch(pc.Threshold("x", 1, surrogates=surrogates), leaves, 0, leaves[0].stats)
    tree = pc.Tree(root, pc.Schema([pc.Feature("x")], [0, 1]), pc.Objective("gini", priors, loss))
    before = pickle.dumps(tree), hash(tree)
    for given_list in (counts, proba, priors, loss[0], leaves, surrogates):
        given_list.append(1)
    assert (pickle.dumps(tree), hash(tree)) == before


def test_what_a_value_has_cached_cannot_be_written_to():
    data = pc.dataset(*messy(50, seed=0), weights=np.ones(50))
    for tree in (pc.cart(data), pc.truncate(pc.cart(data), depth=2)):
        flat, schedule = tree.flat, pc.pruning_path(tree).schedule
        arrays = [data.given_weights, flat.arity, flat.first, flat.parent, flat.depth, flat.weight]
        arrays += [flat.outcomes, flat.n_leaves, flat.statistics.values, *flat.table]
        arrays += [schedule.costs, schedule.step, schedule.gone, schedule.alphas]
        assert not any(array.flags.writeable for array in arrays)
    for mapping in (data.schema.positions, data.schema["kind"].codes, pc.cart().options):
        with pytest.raises(TypeError):
            mapping["x"] = 0


def test_nothing_pauses_the_collector(monkeypatch):
    monkeypatch.setattr(gc, "disable", lambda: pytest.fail("the collector was paused"))
    tree = pc.fit(table(range(40), [0, 1] * 20))
    assert pc.rules(pc.from_json(pc.to_json(tree)))
