"""All the laws of a pruner in one call, on trees that Hypothesis draws."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

from purecart import strategies  # isort: skip  (first, to name the extra if it is absent)
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.strategies import SearchStrategy

from purecart.editing.primitives import replace, with_children
from purecart.laws import oracle
from purecart.laws.of_pruning import AlphaPruner, pruning_is_monotone, pruning_is_optimal
from purecart.laws.of_transforms import Transform, idempotent, only_prunes
from purecart.laws.of_trees import well_formed
from purecart.pruning.costs import Cost
from purecart.pruning.path import pruning_path
from purecart.tree.nodes import Branch
from purecart.tree.tests import Multiway
from purecart.tree.tree import Tree, walk

EXAMPLES = 200


def check_pruner(
    f: Transform,
    /,
    *,
    trees: SearchStrategy[Tree] | None = None,
    max_examples: int = EXAMPLES,
    random_seed: int = 0,
) -> None:
    """`f(tree)` is well formed, only prunes and is idempotent.

    >>> laws.check_pruner(pc.truncate(depth=2), max_examples=20)
    """
    _for_all(partial(_is_a_pruner, f), trees, max_examples, random_seed)


def check_alpha_pruner(
    f: AlphaPruner,
    /,
    *,
    cost: Cost | None = None,
    trees: SearchStrategy[Tree] | None = None,
    max_examples: int = EXAMPLES,
    random_seed: int = 0,
) -> None:
    """`f(tree, alpha=…)` is a pruner that is also monotone in α, optimal for `cost` and smallest.

    >>> laws.check_alpha_pruner(pc.prune, max_examples=20)
    """

    def check(tree: Tree) -> None:
        alphas = oracle.spread_out([step.alpha for step in pruning_path(tree, cost=cost)])
        for alpha in alphas:
            try:
                _is_a_pruner(partial(f, alpha=alpha), tree)
            except AssertionError as error:
                raise AssertionError(f"{error}\nalpha = {alpha!r}") from None
        pruning_is_optimal(tree, cost=cost, pruner=f)
        pruning_is_monotone(tree, alphas=alphas, cost=cost, pruner=f)

    if trees is None and cost in ("gini", "entropy"):
        trees = strategies.trees(task="classification", forecasts=True)
    elif trees is None and cost in ("squared_error", "absolute_error", "poisson"):
        trees = strategies.trees(criterion=cost, forecasts=True)
    _for_all(check, trees, max_examples, random_seed)


def _is_a_pruner(f: Transform, tree: Tree) -> None:
    result = f(tree)
    try:
        well_formed(result)
    except AssertionError as error:
        raise AssertionError(f"{error}\ntree:\n{tree}") from None
    only_prunes(lambda _: result, tree)
    idempotent(f, tree)


def _for_all(
    check: Callable[[Tree], None],
    trees: SearchStrategy[Tree] | None,
    max_examples: int,
    random_seed: int,
) -> None:
    """Raises for the smallest failing tree that can be found, which is the error's `tree`."""
    failing: list[Tree] = []
    if not isinstance(trees, SearchStrategy | None):
        raise TypeError(
            "trees= takes a strategy, such as hypothesis.strategies.sampled_from(trees)"
        )

    @seed(random_seed)
    @settings(
        max_examples=max_examples,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.shrink],
    )
    @given(strategies.trees(forecasts=True) if trees is None else trees)
    def search(tree: Tree) -> None:
        failing.append(tree)
        check(tree)
        failing.pop()

    try:
        search()
    except Exception:
        if not failing:
            raise
        tree = _smallest(min(reversed(failing), key=lambda each: len(each.flat)), check)
    else:
        return
    try:
        check(tree)
    except Exception as error:
        vars(error)["tree"] = tree
        if not isinstance(error, AssertionError):
            error.add_note(f"on this tree:\n{tree}")
        raise
    raise AssertionError(f"the pruner broke a law on this tree, but not every time:\n{tree}")


def _smallest(tree: Tree, check: Callable[[Tree], None]) -> Tree:
    """Hypothesis shrinks its draws; this goes on to try each subtree, collapse and lost child."""
    while True:
        flat = tree.flat
        branches = flat.arity.nonzero()[0].tolist()
        roots = [*flat.nodes[1:], *(flat.collapse([index]) for index in branches)]
        candidates = [*map(tree.with_root, roots), *_narrower(tree)]
        for candidate in sorted(candidates, key=lambda each: len(each.flat)):
            try:
                if candidate.root.stats.weight:
                    check(candidate)
            except Exception:
                tree = candidate
                break
        else:
            return tree


def _narrower(tree: Tree) -> Iterator[Tree]:
    """The tree without one child of a branch that has three or more."""
    if tree.objective.criterion == "absolute_error":  # its statistics could not follow
        return
    for address, node in walk(tree):
        if isinstance(node, Branch) and isinstance(node.test, Multiway) and len(node.children) > 2:
            test = Multiway(node.test.feature, node.test.levels[:-1])
            shell = Branch(test, (node,) * len(test.levels), node.value, node.stats)
            for kept in combinations(node.children, len(test.levels)):
                yield replace(tree, at=address, node=with_children(tree, shell, kept))
