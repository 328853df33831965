"""What may be asked of a transform `f` on a tree."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any, TypeAlias

from purecart.analysis.questions import disagreement
from purecart.laws.oracle import first_difference, report, why_not_a_pruning
from purecart.tree.tree import Tree

Transform: TypeAlias = Callable[[Tree], Tree]


def only_prunes(f: Transform, tree: Tree, /) -> None:
    """`f(tree)` is the tree with some branches collapsed, or none.

    >>> laws.only_prunes(pc.truncate(depth=1), tree)
    """
    if not isinstance(result := f(tree), Tree):
        report("only_prunes", "it did not return a Tree", tree=tree, result=result)
    report("only_prunes", why_not_a_pruning(result, tree), tree=tree, result=result)


def idempotent(f: Transform, tree: Tree, /) -> None:
    """`f(f(tree)) == f(tree)`.

    >>> laws.idempotent(pc.prune(alpha=1.0), tree)
    """
    once = f(tree)
    if (twice := f(once)) != once:
        problem = f"a second application changed the tree {first_difference(once, twice)}"
        report("idempotent", problem, tree=tree, once=once, twice=twice)


def nested(family: Callable[[Any], Transform], tree: Tree, /, *, over: Iterable[Any]) -> None:
    """With values from simplest to most complex, each `family(value)` prunes the next one's tree.

    >>> laws.nested(lambda depth: pc.truncate(depth=depth), tree, over=range(3))
    """
    for (a, simpler), (b, larger) in pairwise((value, family(value)(tree)) for value in over):
        problem = why_not_a_pruning(simpler, larger)
        if problem and not why_not_a_pruning(larger, simpler):
            problem += "\nthe later value prunes more; does over= list the simplest first?"
        report("nested", problem, values=(a, b), tree=tree, simpler=simpler, larger=larger)


def preserves_predictions(
    f: Transform, tree: Tree, /, *, of: Any = None, within: float = 0.0
) -> None:
    """`f(tree)` predicts as the tree does on every possible row, as `disagreement` compares them.

    >>> laws.preserves_predictions(pc.merge_leaves(), tree)
    """
    row = disagreement(tree, result := f(tree), of=of, within=within)
    if row is not None:
        problem = "the trees differ on a row"
        report("preserves_predictions", problem, row=row, tree=tree, result=result)
