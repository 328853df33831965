"""What must hold of cost-complexity pruning: the library's, or another `pruner(tree, alpha=…)`."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

from purecart.laws import oracle
from purecart.laws.oracle import (
    SURELY_APART,
    SURELY_EQUAL,
    count_leaves,
    first_difference,
    report,
    why_not_a_pruning,
)
from purecart.pruning.costs import Cost
from purecart.pruning.path import prune, pruning_path
from purecart.tree.tree import Tree

AlphaPruner: TypeAlias = Callable[..., Tree]
Steps: TypeAlias = Sequence[Any] | None
"""A path of your own, whose steps have an `alpha` and a `tree`."""
Alphas: TypeAlias = Sequence[float] | None


def alphas_increase(tree: Tree, /, *, cost: Cost | None = None, path: Steps = None) -> None:
    """Along the path, α starts at 0 and rises strictly.

    >>> laws.alphas_increase(tree)
    """
    alphas = [step.alpha for step in path or pruning_path(tree, cost=cost)]
    if not (alphas[0] == 0 and all(a < b for a, b in pairwise(alphas))):
        report("alphas_increase", "α does not rise strictly from 0", alphas=alphas, tree=tree)


def path_is_nested(tree: Tree, /, *, cost: Cost | None = None, path: Steps = None) -> None:
    """Each of the path's trees is a smaller pruning of the one before, down to the root.

    >>> laws.path_is_nested(tree)
    """
    before = tree
    for index, step in enumerate(path or pruning_path(tree, cost=cost)):
        problem = why_not_a_pruning(after := step.tree, before)
        if index and count_leaves(after) >= count_leaves(before):
            problem = "a step cuts nothing"
        report("path_is_nested", problem, alpha=step.alpha, tree=tree, result=after)
        before = after
    if count_leaves(before) > 1:
        report("path_is_nested", "it does not end at the root", tree=tree)


def pruning_is_monotone(
    tree: Tree,
    /,
    *,
    alphas: Alphas = None,
    cost: Cost | None = None,
    pruner: AlphaPruner | None = None,
) -> None:
    """A higher α gives a pruning of what a lower one gives, so never more leaves.

    >>> laws.pruning_is_monotone(tree)
    """
    at, points = _setting(tree, alphas, cost, pruner)
    for (a, lower), (b, higher) in pairwise((alpha, at(tree, alpha)) for alpha in points):
        problem = why_not_a_pruning(higher, lower)
        report("pruning_is_monotone", problem, alphas=(a, b), tree=tree, lower=lower, higher=higher)


def pruning_is_optimal(
    tree: Tree,
    /,
    *,
    alphas: Alphas = None,
    cost: Cost | None = None,
    pruner: AlphaPruner | None = None,
) -> None:
    """Pruning gives the smallest subtree that minimises C_α.

    >>> laws.pruning_is_optimal(tree, alphas=[3.8], pruner=pc.prune_bottom_up)
    Traceback (most recent call last):
    AssertionError: pruning_is_optimal is broken: C_α is 11.4, and a subtree has 11.0
    ...
    """
    at, points = _setting(tree, alphas, cost, pruner)
    for alpha in points if alphas else oracle.with_just_below(points):
        result = at(tree, alpha)
        problem = why_not_a_pruning(result, tree) or _why_not_optimal(result, tree, alpha, cost)
        report("pruning_is_optimal", problem, alpha=alpha, tree=tree, result=result)


def _why_not_optimal(result: Tree, tree: Tree, alpha: float, cost: Cost | None) -> str | None:
    least, smallest = oracle.optimum(tree, alpha, cost, SURELY_EQUAL)
    lenient, _ = oracle.optimum(tree, alpha, cost, SURELY_APART)
    achieved = oracle.penalised_cost(result, alpha, cost)
    if achieved > lenient + SURELY_APART * abs(least):
        ours, best = (round(float(each), 10) for each in (achieved, least))
        problem = f"C_α is {ours}, and a subtree has {best}"
    elif (kept := count_leaves(result)) > (enough := count_leaves(smallest)):
        problem = f"it keeps {kept} leaves, and {enough} would do as well"
    else:
        return None
    return f"{problem}\nthey part {first_difference(result, smallest)}"


def pruning_composes(
    tree: Tree,
    /,
    *,
    alphas: Alphas = None,
    cost: Cost | None = None,
    pruner: AlphaPruner | None = None,
) -> None:
    """Pruning at a and then at b is pruning at max(a, b).

    >>> laws.pruning_composes(tree)
    """
    at, points = _setting(tree, alphas, cost, pruner)
    pruned = {alpha: at(tree, alpha) for alpha in points}
    for a, first in pruned.items():
        for b in points:
            twice, once = at(first, b), pruned[max(a, b)]
            if twice != once:
                problem = f"the results differ {first_difference(twice, once)}"
                report(
                    "pruning_composes", problem, alphas=(a, b), tree=tree, twice=twice, once=once
                )


def _setting(
    tree: Tree, alphas: Alphas, cost: Cost | None, pruner: AlphaPruner | None
) -> tuple[Callable[[Tree, float], Tree], list[float]]:
    """How to prune, and where: by default at and between the path's breakpoints."""
    if alphas is None:
        alphas = oracle.spread_out([step.alpha for step in pruning_path(tree, cost=cost)])
    return (
        lambda t, alpha: pruner(t, alpha=alpha) if pruner else prune(t, alpha=alpha, cost=cost),
        sorted(alphas),
    )
