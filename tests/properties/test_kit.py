"""The verification kit must catch wrong pruners, and its strategies must reach the corners."""

import subprocess
import sys

import pytest
from attrs import evolve
from hypothesis import HealthCheck, Phase, assume, find, given, note, settings
from hypothesis import strategies as st

import purecart as pc
from purecart import laws, strategies
from tests.helpers import branches, shape, table


def recurrence(collapses, cost=None):
    """Breiman's recurrence, with the decision left open to get wrong."""

    def pruner(tree, *, alpha):
        def total(node):
            return pc.cost_complexity(tree.with_root(node), alpha=0, cost=cost and cost(tree))

        def step(node):
            if isinstance(node, pc.Leaf):
                return node
            gain = round(total(pc.as_leaf(node)) - total(node), 11)
            return (
                pc.as_leaf(node) if collapses(gain, tree.with_root(node).n_leaves, alpha) else node
            )

        return pc.rewrite(tree, fn=step)

    return pruner


def rightly(gain, leaves, alpha):
    return gain <= alpha * (leaves - 1) + 1e-10


def per_unit_weight(tree):
    return lambda node: (
        pc.cost_complexity(tree.with_root(pc.as_leaf(node)), alpha=0) / (node.stats.weight or 1)
    )


def one_link_a_step(tree, *, alpha):
    last = -1
    while (links := pc.links(tree)) and last + 1e-9 < links[0].g <= alpha + 1e-9:
        tree, last = pc.collapse(tree, at=links[0].address), links[0].g
    return tree


def one_round(tree, *, alpha):
    for address in sorted(
        (link.address for link in pc.links(tree) if link.g <= alpha + 1e-9), reverse=True
    ):
        tree = pc.collapse(tree, at=address)
    return tree


def making_leaves(make):
    def pruner(tree, *, alpha):
        pruned = pc.prune(tree, alpha=alpha)

        def rebuilt(at):
            node = pruned[at]
            if isinstance(node, pc.Leaf):
                return make(tree[at]) if isinstance(tree[at], pc.Branch) else node
            return evolve(
                node, children=tuple(rebuilt((*at, i)) for i in range(len(node.children)))
            )

        return tree.with_root(rebuilt(()))

    return pruner


WRONG = {
    "< for <=": (recurrence(lambda gain, leaves, alpha: gain < alpha * (leaves - 1) - 1e-10), 3),
    "|T| for |T| - 1": (recurrence(lambda gain, leaves, alpha: gain <= alpha * leaves + 1e-10), 3),
    "as if binary": (recurrence(lambda gain, leaves, alpha: gain <= alpha + 1e-10), 5),
    "one of several tied links": (one_link_a_step, 7),
    "links never recomputed": (one_round, 5),
    "greedy bottom-up": (pc.prune_bottom_up, 5),
    "unweighted impurity": (recurrence(rightly, per_unit_weight), 3),
    "another cost": (recurrence(rightly, lambda tree: "error"), 3),
    "scikit-learn's units": (lambda tree, alpha: pc.prune(tree, ccp_alpha=alpha), 3),
    "too much room for rounding": (lambda tree, alpha: pc.prune(tree, alpha=alpha * 1.0001), 3),
    "twelve leaves at most": (
        lambda tree, alpha: pc.prune_to(pc.prune(tree, alpha=alpha), leaves=12),
        25,
    ),
    "no pruning at zero": (lambda tree, alpha: pc.prune(tree, alpha=alpha) if alpha else tree, 3),
    "never the root": (
        lambda tree, alpha: max(
            pc.prune(tree, alpha=alpha), pc.truncate(tree, depth=1), key=lambda t: t.n_leaves
        ),
        3,
    ),
    "stale statistics": (
        making_leaves(lambda branch: pc.Leaf(branch.value, branch.children[0].stats)),
        3,
    ),
    "probabilities dropped": (making_leaves(lambda branch: pc.Leaf(branch.value, branch.stats)), 3),
    "a child's value": (
        making_leaves(lambda branch: pc.Leaf(branch.children[0].value, branch.stats)),
        3,
    ),
}


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_pruner_is_caught_with_a_small_witness(fault):
    pruner, most_nodes = WRONG[fault]
    with pytest.raises(AssertionError, match=r"(?s)^\w+ is broken: .*alpha") as caught:
        laws.check_alpha_pruner(pruner)
    assert len(list(pc.walk(caught.value.tree))) <= most_nodes
    assert str(caught.value.tree) in str(caught.value)


def test_right_pruners_pass():
    laws.check_alpha_pruner(pc.prune)
    laws.check_alpha_pruner(recurrence(rightly), max_examples=50)
    laws.check_alpha_pruner(
        lambda tree, alpha: pc.prune(tree, alpha=alpha, cost="gini"), cost="gini", max_examples=30
    )


@pytest.mark.parametrize(
    ("law", "transform"),
    [
        ("idempotent", lambda tree: pc.truncate(tree, depth=max(tree.depth - 1, 0))),
        ("only_prunes", lambda tree: tree.with_root(tree[(0,)]) if tree.depth else tree),
        (
            "only_prunes",
            lambda tree: evolve(tree, objective=evolve(tree.objective, criterion="other")),
        ),
        (
            "only_prunes",
            pc.rewrite(
                fn=lambda n: evolve(n, test=evolve(n.test, missing=1)) if hasattr(n, "test") else n
            ),
        ),
        ("well_formed", lambda tree: None),
    ],
)
def test_check_pruner_names_the_broken_law(law, transform):
    with pytest.raises(AssertionError, match=f"^{law} is broken"):
        laws.check_pruner(transform)


def test_a_pruner_that_crashes_gets_a_small_tree_too():
    with pytest.raises(ZeroDivisionError, match="on this tree") as caught:
        laws.check_pruner(lambda tree: pc.truncate(tree, depth=99 // (tree.depth < 1)))
    assert caught.value.tree.n_leaves == 2
    with pytest.raises(TypeError, match="takes a strategy"):
        laws.check_pruner(pc.merge_leaves, trees=[])


def test_a_large_offset_hides_no_wrong_value():
    tree = pc.cart(table([1, 2], [1e9, 1e9 + 1]))
    wrong = tree.with_root(pc.Leaf(1e9, tree.root.stats))
    with pytest.raises(AssertionError, match="is broken"):
        laws.only_prunes(lambda _: wrong, tree)


def test_each_law_of_pruning_can_fail(credit_tree):
    def erratic(tree, alpha):
        return pc.truncate(tree, depth=int(alpha))

    for law in (laws.pruning_is_monotone, laws.pruning_composes, laws.pruning_is_optimal):
        with pytest.raises(AssertionError, match=f"^{law.__name__} is broken"):
            law(credit_tree, alphas=[1, 2], pruner=erratic)
    with pytest.raises(AssertionError, match=r"^preserves_predictions is broken"):
        laws.preserves_predictions(pc.truncate(depth=1), credit_tree)


def test_each_law_of_the_path_can_fail(credit_tree):
    steps = list(pc.pruning_path(pc.truncate(credit_tree, depth=3)))
    tree = steps[0].tree
    for law in (laws.alphas_increase, laws.path_is_nested):
        law(tree, path=steps)
        with pytest.raises(AssertionError, match=f"^{law.__name__} is broken"):
            law(tree, path=[*steps[:2], *steps[1:]])
    with pytest.raises(AssertionError, match="rise strictly from 0"):
        laws.alphas_increase(tree, path=steps[1:])
    for path, message in ((steps[:-1], "end at the root"), (steps[::-1], "a step cuts nothing")):
        with pytest.raises(AssertionError, match=message):
            laws.path_is_nested(tree, path=path)


def test_the_laws_to_check_can_be_picked():
    def one_level_less(tree):
        return pc.truncate(tree, depth=max(tree.depth - 1, 0))

    laws.check_pruner(one_level_less, laws=[laws.well_formed, "only_prunes"], max_examples=30)
    with pytest.raises(AssertionError, match=r"^preserves_predictions is broken"):
        laws.check_pruner(one_level_less, laws=[laws.preserves_predictions])
    for picked, message in (([], "nothing to check"), (["idempotnt"], "must be one of")):
        with pytest.raises(ValueError, match=message):
            laws.check_pruner(one_level_less, laws=picked)


def test_a_family_may_be_nested_without_being_optimal():
    laws.check_nested_pruners(
        lambda a: pc.prune_bottom_up(alpha=a), over=[9, 2, 0.5], max_examples=30
    )
    with pytest.raises(AssertionError, match=r"(?s)^nested is broken: .* at \(.*values = "):
        laws.check_nested_pruners(lambda n: pc.prune_to(leaves=n), over=range(1, 9))


@pytest.mark.parametrize(
    "break_it",
    [
        lambda tree, odd: laws.well_formed(odd),
        lambda tree, odd: laws.only_prunes(lambda _: odd, tree),
        lambda tree, odd: laws.idempotent(lambda t: odd if t is tree else tree, tree),
        lambda tree, odd: laws.pruning_is_optimal(
            tree, alphas=[0], pruner=lambda t, alpha: pc.collapse(t, at=(0,))
        ),
    ],
)
def test_a_failure_gives_the_nodes_address(loan_tree, break_it):
    odd = pc.replace(loan_tree, at=(0,), node=evolve(loan_tree[(0,)], value="?"))
    with pytest.raises(AssertionError, match=r" at \(0,\)"):
        break_it(loan_tree, odd)


def test_assume_and_note_work_in_a_checked_function():
    def first_child(tree):
        assume(tree.depth > 1)
        note(f"its depth is {tree.depth}")
        return tree.with_root(tree[(0,)])

    with pytest.raises(AssertionError, match=r"(?s)^only_prunes.*its depth is 2") as caught:
        laws.check_pruner(first_child)
    assert caught.value.tree.depth == 2
    laws.check_pruner(
        lambda t: assume(t.schema.classes) and pc.prune_pessimistic(t), max_examples=30
    )


@settings(max_examples=3, suppress_health_check=[HealthCheck.too_slow])
@given(st.integers(0, 3))
def test_the_checks_work_inside_a_property(depth):
    laws.check_pruner(pc.truncate(depth=depth), max_examples=5)
    with pytest.raises(AssertionError, match=r"^well_formed"):
        laws.check_pruner(lambda tree: depth, max_examples=5)


CLASSES, AMOUNTS = (
    pc.cart(table([1, 2, 3], list("aab"))),
    pc.cart(table([1, 2, 3], [1.0, 1.0, 4.0])),
)


@pytest.mark.parametrize(
    ("tree", "change", "message"),
    [
        (CLASSES, {"proba": (0.5, 0.6)}, "adding up to 1"),
        (CLASSES, {"proba": (1.5, -0.5)}, "probability for each class"),
        (CLASSES, {"proba": (1.0,)}, "probability for each class"),
        (CLASSES, {"value": "z"}, "not a class"),
        (CLASSES, {"stats": pc.ClassStats(4.0, (3.0, 1.0))}, "do not pool"),
        (CLASSES, {"stats": pc.ClassStats(4.0, (2.0, 1.0))}, "do not match"),
        (CLASSES, {"stats": pc.ClassStats(3.0, (4.0, -1.0))}, "negative"),
        (CLASSES, {"stats": AMOUNTS.root.stats}, "another kind"),
        (CLASSES, {"children": AMOUNTS.root.children}, "another kind"),
        (CLASSES, {"children": (CLASSES.root, None)}, "not a node"),
        (CLASSES, {"children": CLASSES.root.children[:1]}, "number of children"),
        (CLASSES, {"test": pc.Threshold("z", 1.0)}, "no feature"),
        (AMOUNTS, {"value": float("nan")}, "not a finite number"),
        (AMOUNTS, {"proba": (1.0,)}, "no class probabilities"),
        (AMOUNTS, {"stats": pc.MeanStats(3.0, 2.0, 6.001)}, "do not pool"),
        (AMOUNTS, {"value": 2.001, "stats": pc.MeanStats(3.0, 2.001, 6.000003)}, "do not pool"),
    ],
)
def test_well_formed_names_the_fault(tree, change, message):
    with pytest.raises(AssertionError, match=message):
        laws.well_formed(tree.with_root(evolve(tree.root, **change)))


@given(strategies.trees(max_leaves=6, max_depth=3))
def test_drawn_trees_are_well_formed_and_within_bounds(tree):
    laws.well_formed(tree)
    assert (tree.n_leaves <= 6, tree.depth <= 3) == (True, True)


CORNERS = {
    "tied links": lambda tree: any(len(step.cut) > 1 for step in pc.pruning_path(tree)[1:]),
    "zero gain": lambda tree: pc.pruning_path(tree)[0].cut,
    "multiway": lambda tree: any(len(tree[at].children) > 2 for at in branches(tree)),
    "empty leaf": lambda tree: any(not node.stats.weight for _, node in pc.walk(tree)),
    "weights": lambda tree: tree.root.stats.weight % 1,
    "surrogates": lambda tree: any(test.surrogates for test in shape(tree).values()),
    "loss": lambda tree: tree.objective.loss,
    "a large regression tree": lambda tree: not tree.schema.classes and tree.n_leaves > 7,
}


@pytest.mark.parametrize("corner", CORNERS)
def test_drawn_trees_reach_the_corner(corner):
    assert find(
        strategies.trees(),
        CORNERS[corner],
        settings=settings(max_examples=200, phases=[Phase.generate]),
    ).root


@pytest.mark.parametrize(
    ("module", "absent", "extra"),
    [
        ("laws", "hypothesis", "hypothesis"),
        ("strategies", "hypothesis", "hypothesis"),
        ("sklearn", "sklearn", "sklearn"),
    ],
)
def test_a_missing_extra_is_named(module, absent, extra):
    code = f"import sys; sys.modules[{absent!r}] = None; import purecart.{module}"
    assert (
        f"[{extra}] extra"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


def test_values_in_the_wrong_order_and_laws_of_the_wrong_kind_are_named(loan_tree):
    with pytest.raises(AssertionError, match="simplest first"):
        laws.nested(lambda depth: pc.truncate(depth=depth), loan_tree, over=[2, 1])
    with pytest.raises(TypeError, match="use check_alpha_pruner"):
        laws.check_pruner(pc.truncate(depth=1), laws=[laws.pruning_is_monotone])


@pytest.mark.parametrize(
    "fault",
    [
        lambda tree: pc.truncate(tree, depth=tree.depth - 1) if tree.n_leaves > 20 else tree,
        pc.rewrite(fn=lambda n: pc.Leaf(n.value, n.stats) if sum(n.stats.counts) < 5 else n),
    ],
    ids=["only on large trees", "only on forecasts that were set"],
)
def test_a_check_of_one_task_keeps_its_large_trees_and_its_forecasts(fault):
    with pytest.raises(AssertionError, match="is broken"):
        laws.check_pruner(fault, task="classification")
