"""The engine checks no bounds, so nothing that could lead it astray may reach it."""

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import strategies
from purecart.engine import compiler
from tests.helpers import messy, table

DATA = pc.dataset(*messy(60, seed=0))
TREE = pc.cart(DATA, missing="surrogate", max_depth=3)
WIDE = pc.Multiway("kind", DATA.schema["kind"].levels, 4)
NAN = float("nan")

DAMAGE = [
    {"children": ()},
    {"children": TREE.root.children[:1]},
    {"children": TREE.root.children * 2},
    {"test": WIDE},
    {"test": pc.Threshold("smooth", 0, missing=2)},
    {"test": pc.Threshold("smooth", 0, missing=-1)},
    {"test": pc.Threshold("smooth", 0, missing=0.5)},
    {"test": pc.Threshold("smooth", NAN)},
    {"test": pc.Threshold("kind", 0)},
    {"test": pc.Threshold("absent", 0)},
    {"test": pc.Subset("kind", ["k00"], ["k99"])},
    {"test": pc.Threshold("smooth", 0, surrogates=[pc.Surrogate(WIDE, reverse=True)])},
]
USES = [
    lambda tree: pc.predict(tree, DATA),
    lambda tree: pc.predict_proba(tree, DATA, blend=True),
    pc.validate(on=DATA),
    pc.refit(on=DATA),
    pc.prune_pessimistic(raise_on=DATA),
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("damage", DAMAGE, ids=lambda damage: str(damage)[:70])
def test_a_tree_that_would_send_rows_astray_is_refused(damage):
    tree = TREE.with_root(evolve(TREE.root, **damage))
    for use in USES:
        with pytest.raises(ValueError, match=r"child|fit|feature|surrogate"):
            use(tree)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(strategies.trees(task="regression"), st.data())
def test_any_costs_at_all_give_a_pruning(tree, draws):
    def damaged(node):
        stats = evolve(node.stats, sse=draws.draw(st.floats()))
        if isinstance(node, pc.Leaf):
            return evolve(node, stats=stats)
        return evolve(node, stats=stats, children=map(damaged, node.children))

    pruned = pc.prune(tree.with_root(damaged(tree.root)), alpha=1.0)
    assert 1 <= pruned.n_leaves <= tree.n_leaves


@pytest.mark.parametrize(
    ("matrix", "targets", "weights"),
    [
        ([[0, 1, 0]], [0, 1], None),
        ([[0, 1], [0, 1]], [0, 1], None),
        ([[0, 1]], [0, 1], np.ones(3)),
        ([[0, 1]], [0, 1], np.array([-1.0, 1])),
        ([[0, 2]], [0, 1], None),
        ([[0, 0.5]], [0, 1], None),
        ([[0, 1]], [0, 2], None),
        ([[0, 1]], [-1, 1], None),
    ],
)
def test_arrays_that_do_not_fit_their_schema_are_refused(matrix, targets, weights):
    with pytest.raises(ValueError, match="make one with dataset"):
        pc.Dataset(table(["a", "b"], [0, 1]).schema, np.array(matrix), np.array(targets), weights)


def test_a_grower_that_evolves_its_fold_gets_no_stale_order_or_trust():
    def negated(data):
        return evolve(data, matrix=-data.matrix)

    data = table(np.random.default_rng(0).permutation(20), np.arange(20) % 2)
    selection = pc.cross_validate(data, grow=pc.compose_left(negated, pc.cart()), folds=2)
    assert selection.path.source == pc.cart(negated(data))
    with pytest.raises(ValueError, match="do not fit"):
        evolve(DATA, matrix=DATA.matrix[:3])


def test_limits_too_large_for_a_machine_integer_are_no_limits():
    assert pc.cart(DATA, max_depth=10**400, max_leaf_nodes=10**400) == pc.cart(DATA)
    assert pc.cart(DATA, min_samples_leaf=10**400).n_leaves == 1


@pytest.mark.large
def test_an_error_in_a_users_criterion_stops_every_thread():
    calls = []

    def criterion(stats):
        calls.append(1)
        return stats.sse / stats.weight if len(calls) < 40 else 1 // 0

    with pytest.raises(ZeroDivisionError):
        pc.cart(pc.dataset(*messy(8000, seed=0, classes=0)), criterion=criterion, threads=3)
    assert len(calls) < 45


def test_each_kernel_is_compiled_once_but_for_growing_with_and_without_rare_options():
    X = np.random.default_rng(0).random((40, 3))
    for data in (DATA, pc.dataset(X, X[:, 0], weights=X[:, 1].round()), table([1], [0])):
        tree = pc.fit(data, grow=pc.cart(missing="surrogate"), cost=lambda node: 1.0)
        pc.validate(pc.refit(pc.cart(data), on=data), on=data)
        pc.predict(tree, data, blend=True)
    for rows in (X, X.astype(np.float32), np.asfortranarray(X), X[::2]):
        pc.predict(pc.cart(pc.dataset(X, X[:, 0])), rows)
    pc.prune_pessimistic(pc.c45(DATA), raise_on=DATA)
    for criterion in ("poisson", "absolute_error"):
        data = pc.dataset(X, X[:, 0])
        pc.refit(pc.fit(data, grow=pc.cart(criterion=criterion, monotone={"x1": 1})), on=data)
    for kernel, compiled in compiler.dispatchers.items():
        expected = 2 if kernel.__name__ == "grow_nodes" else 1
        assert len(getattr(compiled, "signatures", range(expected))) == expected, kernel
