"""What may be asked of a transform `f` on a tree."""

from collections.abc import Callable
from typing import TypeAlias

from purecart.analysis.questions import disagreement
from purecart.laws.oracle import require, why_not_a_pruning
from purecart.tree.tree import Tree

Transform: TypeAlias = Callable[[Tree], Tree]


def only_prunes(f: Transform, tree: Tree, /) -> None:
    """`f(tree)` is the tree with some branches collapsed, or none.

    >>> laws.only_prunes(pc.truncate(depth=1), tree)
    """
    result = f(tree)
    problem = (
        why_not_a_pruning(result, tree) if isinstance(result, Tree) else "it did not return a Tree"
    )
    require(not problem, "only_prunes", problem or "", tree=tree, result=result)


def idempotent(f: Transform, tree: Tree, /) -> None:
    """`f(f(tree)) == f(tree)`.

    >>> laws.idempotent(pc.prune(alpha=1.0), tree)
    """
    twice = f(once := f(tree))
    require(
        once == twice,
        "idempotent",
        "a second application changed the tree",
        tree=tree,
        once=once,
        twice=twice,
    )


def preserves_predictions(f: Transform, tree: Tree, /) -> None:
    """`f(tree)` predicts as the tree does on every possible row.

    >>> laws.preserves_predictions(pc.merge_leaves(), tree)
    """
    row = disagreement(tree, result := f(tree))
    require(
        row is None,
        "preserves_predictions",
        "the trees differ on a row",
        row=row,
        tree=tree,
        result=result,
    )
