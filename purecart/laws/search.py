"""Running a check on many trees, and finding a small one on which it fails."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import combinations
from typing import Any, TypeAlias

from hypothesis import HealthCheck, Phase, currently_in_test_context, example, given, seed, settings
from hypothesis.errors import Unsatisfiable, UnsatisfiedAssumption
from hypothesis.strategies import SearchStrategy, none

from purecart.editing.primitives import replace, with_children
from purecart.tree.nodes import Branch
from purecart.tree.tests import Multiway
from purecart.tree.tree import Tree, walk

Check: TypeAlias = Callable[[Tree], None]

SETTINGS = settings(
    deadline=None,
    database=None,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)


def for_all(check: Check, draws: list[tuple[SearchStrategy[Tree], int]], random_seed: int) -> None:
    """Tries so many trees of each strategy; the smallest that fails is the error's `tree`."""
    if currently_in_test_context():  # Hypothesis does not nest, but each thread has its own
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(for_all, check, draws, random_seed).result()
    failing = _first_failure(check, *draws[0], random_seed)
    for trees, count in draws[1:]:
        with suppress(Unsatisfiable):
            failing = failing or _first_failure(check, trees, count, random_seed)
    if failing is None:
        return None
    try:
        _run(check, tree := _smallest(failing, check))
    except Exception as error:
        vars(error)["tree"] = tree
        raise
    raise AssertionError(f"the pruner broke a law on this tree, but not every time:\n{tree}")


def _first_failure(
    check: Check, trees: SearchStrategy[Tree], count: int, random_seed: int
) -> Tree | None:
    failing: list[Tree] = []

    @seed(random_seed)
    @settings(SETTINGS, max_examples=count, phases=[Phase.generate, Phase.shrink])
    @given(trees)
    def search(tree: Tree) -> None:
        try:
            check(tree)
        except Exception as error:
            failing.extend([] if isinstance(error, UnsatisfiedAssumption) else [tree])
            raise

    try:
        search()
    except Exception:
        if not failing:
            raise
    return min(reversed(failing), key=lambda each: len(each.flat), default=None)


def _run(check: Check, tree: Tree) -> None:
    """As a test of Hypothesis's own, in which `assume` and `note` work."""

    @settings(SETTINGS, phases=[Phase.explicit])
    @example(None)
    @given(none())
    def checking(_: Any) -> None:
        try:
            check(tree)
        except Exception as error:
            if not isinstance(error, AssertionError):
                error.add_note(f"on this tree:\n{tree}")
                error.add_note("To try only some kinds, give task='classification' or trees=.")
            raise

    checking()


def _smallest(tree: Tree, check: Check) -> Tree:
    """Hypothesis shrinks its draws; this goes on to try each subtree, collapse and lost child."""
    while True:
        flat = tree.flat
        branches = flat.arity.nonzero()[0].tolist()
        roots = [*flat.nodes[1:], *(flat.collapse([index]) for index in branches)]
        candidates = [*map(tree.with_root, roots), *_narrower(tree)]
        for candidate in sorted(candidates, key=lambda each: len(each.flat)):
            try:
                if candidate.root.stats.weight:
                    _run(check, candidate)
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
