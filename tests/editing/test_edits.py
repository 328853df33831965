import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import purecart as pc
from purecart import laws, strategies
from tests.helpers import branches, messy, shape, table


def growers(data):
    usual = [pc.cart(), pc.cart(missing="surrogate")]
    if not data.schema.classes:
        return st.sampled_from(usual)
    priors = range(1, len(data.schema.classes) + 1)
    return st.sampled_from(
        [*usual, pc.id3(), pc.c45(min_samples_leaf=1), pc.cart(priors=list(priors))]
    )


@given(strategies.datasets(), st.data())
def test_refitting_on_the_training_data_changes_nothing(data, draws):
    tree = draws.draw(growers(data))(data)
    assert pc.refit(tree, on=data) is tree


@given(strategies.trees(), st.data())
def test_refit_counts_the_rows_that_reach_each_node(tree, draws):
    data = draws.draw(strategies.datasets(schema=tree.schema))
    refitted, leaves = pc.refit(tree, on=data), pc.route(tree, data)
    laws.well_formed(refitted)
    assert shape(refitted) == shape(tree)
    for address, node in pc.walk(refitted):
        reached = data.take(np.array([leaf[: len(address)] == address for leaf in leaves]))
        assert pc.rows_at(tree, at=address, on=data) == reached
        assert node.stats.weight == pytest.approx(reached.weights.sum())
        if len(reached):
            assert node.stats == pc.cart(reached, max_depth=0).root.stats


def test_refit_keeps_the_priors_and_forgets_gains_measured_on_other_rows():
    data = pc.dataset(*messy(300, seed=0, classes=2))
    tree, other = (
        pc.cart(data, priors=[1, 1], missing="surrogate", max_depth=3),
        data.take(range(100)),
    )
    refitted = pc.refit(tree, on=other)
    root = refitted.with_root(pc.as_leaf(refitted.root))
    np.testing.assert_allclose(pc.predict_proba(root, other)[0], [0.5, 0.5])
    assert any(test.known_gain for test in shape(tree).values())
    assert not any(test.known_gain for test in shape(refitted).values())


@given(strategies.datasets(), st.data())
def test_splitting_anew_with_the_old_test_restores_the_branch(data, draws):
    tree = draws.draw(growers(data))(data)
    for address in branches(tree):
        again = pc.split(
            pc.collapse(tree, at=address), at=address, test=tree[address].test, on=data
        )
        assert again[address] == pc.truncate(tree.with_root(tree[address]), depth=1).root
        assert again.root.stats == tree.root.stats


@given(strategies.trees(), st.data())
def test_an_edit_shares_everything_off_its_path(tree, draws):
    at = draws.draw(strategies.addresses(tree))
    edited = pc.collapse(tree, at=at)
    assert edited[at] == pc.Leaf(tree[at].value, tree[at].stats)
    assert all(
        node is tree[address] for address, node in pc.walk(edited) if address != at[: len(address)]
    )
    assert pc.graft(edited, at=at, subtree=tree.with_root(tree[at])) == tree
    assert pc.rewrite(tree, fn=lambda node: node) is tree


@given(strategies.trees(), st.integers(0, 4))
def test_truncate_keeps_exactly_the_shallow_nodes(tree, depth):
    assert branches(pc.truncate(tree, depth=depth)) == [
        address for address in branches(tree) if len(address) < depth
    ]


def test_truncate_and_prune_where_look_only_at_what_stays(credit_tree):
    asked = []
    pruned = pc.prune_where(
        credit_tree, predicate=lambda node: asked.append(node) or node.stats.weight < 500
    )
    assert (branches(pruned), len(asked)) == ([(), (0,)], 5)
    assert pc.truncate(credit_tree, depth=99) is credit_tree


@given(strategies.trees())
def test_merging_leaves_changes_no_prediction_and_leaves_nothing_to_merge(tree):
    laws.preserves_predictions(pc.merge_leaves, tree)
    merged = pc.merge_leaves(tree)
    values = pc.fold(leaf=lambda leaf: {leaf.value}, branch=lambda _, below: set().union(*below))
    assert all(len(values(merged.with_root(merged[address]))) > 1 for address in branches(merged))


@pytest.mark.parametrize(
    "pruner",
    [
        pc.merge_leaves(),
        pc.truncate(depth=2),
        pc.prune_to(leaves=3),
        pc.prune_bottom_up(alpha=1),
        pc.prune_where(predicate=lambda node: node.stats.weight < 9),
    ],
    ids=repr,
)
def test_the_pruners_are_pruners(pruner):
    laws.check_pruner(pruner, max_examples=50)


def test_a_graft_takes_the_hosts_view_of_loss(credit):
    host = pc.cart(credit, loss={"bad": {"good": 5}}, max_depth=1)
    rows = pc.rows_at(host, at=(0,), on=credit)
    grafted = pc.graft(host, at=(0,), subtree=pc.c45(rows, max_depth=2))
    laws.well_formed(grafted)
    assert grafted.objective == host.objective


def test_a_node_that_no_row_reached_follows_its_parent():
    tree = pc.cart(data := table([1, 2, 3], [0.0, 0.0, 9.0]))
    tree = pc.split(tree, at=(1,), test=pc.Threshold("x", 5.0), on=data)
    tree = pc.split(tree, at=(1, 1), test=pc.Threshold("x", 7.0), on=data)
    assert pc.predict(tree, {"x": [6, 8]}).tolist() == [9, 9]
    moved = pc.replace(tree, at=(1, 0), node=pc.Leaf(3.0, pc.MeanStats(2.0, 3.0, 1.0)))
    laws.well_formed(moved)
    assert (pc.predict(moved, {"x": [6, 8]}).tolist(), moved.root.stats) == (
        [3, 3],
        pc.MeanStats(4, 1.5, 10),
    )


class Edits(RuleBasedStateMachine):
    """Random chains of transforms, with the laws checked after each."""

    @initialize(tree=strategies.trees(max_leaves=8))
    def start(self, tree):
        self.tree = tree

    def some_data(self, draws):
        return draws.draw(strategies.datasets(schema=self.tree.schema, max_rows=8))

    @rule(draws=st.data())
    def prune(self, draws):
        alpha, at = (
            draws.draw(strategies.alphas(self.tree)),
            draws.draw(strategies.addresses(self.tree)),
        )
        stages = [
            pc.prune(alpha=alpha),
            pc.prune_bottom_up(alpha=alpha),
            pc.collapse(at=at),
            pc.truncate(depth=len(at)),
        ]
        stages += [
            pc.merge_leaves(),
            pc.prune_to(leaves=len(at) + 2),
            pc.prune_reduced_error(on=self.some_data(draws)),
        ]
        stages += [pc.prune_pessimistic()] * bool(self.tree.schema.classes)
        stage = draws.draw(st.sampled_from(stages))
        laws.only_prunes(stage, self.tree)
        self.tree = stage(self.tree)

    @rule(draws=st.data())
    def graft(self, draws):
        subtree = draws.draw(strategies.trees(schema=self.tree.schema, max_leaves=4))
        self.tree = pc.graft(
            self.tree, at=draws.draw(strategies.addresses(self.tree)), subtree=subtree
        )

    @rule(draws=st.data())
    def split(self, draws):
        donor = draws.draw(strategies.trees(schema=self.tree.schema, max_leaves=3))
        at, data = (
            draws.draw(strategies.addresses(self.tree, branches=False)),
            self.some_data(draws),
        )
        if donor.depth and len(pc.rows_at(self.tree, at=at, on=data)):
            self.tree = pc.split(self.tree, at=at, test=donor.root.test, on=data)

    @rule(draws=st.data())
    def refit(self, draws):
        self.tree = pc.refit(self.tree, on=self.some_data(draws))

    @invariant()
    def obeys_the_laws(self):
        for law in (
            laws.well_formed,
            laws.alphas_increase,
            laws.path_is_nested,
            laws.pruning_is_optimal,
        ):
            law(self.tree)
        assert pc.from_json(pc.to_json(self.tree)) == self.tree


TestEdits = Edits.TestCase
TestEdits.settings = settings(max_examples=settings().max_examples // 2, stateful_step_count=8)


@pytest.mark.parametrize(
    ("edit", "error", "message"),
    [
        (lambda t, d: pc.collapse(t, at=(0, 2)), ValueError, r"\(0,\) has 2 children"),
        (lambda t, d: pc.collapse(t, at=(-1,)), ValueError, "no node at"),
        (lambda t, d: pc.collapse(t, at=(1, 0)), ValueError, "is a leaf"),
        (lambda t, d: pc.collapse(t, at=0), TypeError, "tuple of child positions"),
        (
            lambda t, d: pc.graft(t, at=(), subtree=pc.cart(table([1], [0]))),
            ValueError,
            "another schema.*'x'",
        ),
        (lambda t, d: pc.graft(t, at=(), subtree=t.root), TypeError, "must be a Tree, not Branch"),
        (lambda t, d: pc.split(t, at=(), test=t.root.test, on=d), ValueError, "collapse it"),
        (
            lambda t, d: pc.split(t, at=(1,), test=t.root.test, on=[]),
            TypeError,
            "expected a Dataset",
        ),
        (
            lambda t, d: pc.split(t, at=(1,), test=pc.Threshold("年龄", 1), on=d),
            ValueError,
            "own levels",
        ),
        (
            lambda t, d: pc.split(t, at=(1,), test=pc.Threshold("age", 1), on=d),
            ValueError,
            "no feature 'age'",
        ),
        (
            lambda t, d: pc.split(t, at=(1,), test=pc.Subset("有工作", "是", "否", 2), on=d),
            ValueError,
            "`missing`",
        ),
        (lambda t, d: pc.truncate(t, depth=-1), ValueError, "at least 0"),
        (lambda t, d: pc.truncate(t, depth=1.5), ValueError, "whole number"),
        (lambda t, d: pc.rewrite(t, fn=lambda node: None), TypeError, "not NoneType"),
        (lambda t, d: pc.replace(t, at=(0,), node=t), TypeError, "not Tree"),
        (lambda t, d: pc.refit(t, on=d.take([])), ValueError, "no rows"),
        (
            lambda t, d: pc.refit(
                t, on=pc.dataset({"有房子": ["是"] * 2, "有工作": ["是"] * 2}, ["?", "同意"])
            ),
            ValueError,
            r"class '\?'",
        ),
    ],
)
def test_bad_edits_are_named(loan, loan_tree, edit, error, message):
    with pytest.raises(error, match=message):
        edit(loan_tree, loan)


def test_an_unknown_class_of_no_weight_is_absent():
    tree = pc.cart(table([1, 2], ["b", "c"]))
    assert pc.refit(tree, on=table([1, 2, 3], list("bca"), weights=[1, 1, 0])) is tree
