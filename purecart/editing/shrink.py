"""Hierarchical shrinkage (Agarwal, Tan, Ronen, Singh and Yu, 2022)."""

from typing import Any

from attrs import evolve

from purecart.editing.primitives import descend
from purecart.stage import require_at_least, staged
from purecart.tree.nodes import Node
from purecart.tree.tree import Tree


@staged
def shrink(tree: Tree, /, *, strength: float) -> Tree:
    """Divide each step from a parent's forecast to a child's by 1 + `strength` ÷ the parent's rows.

    The statistics stay, so it commutes with `prune`. It can undo `monotone=`, and a class
    that was set by hand gives way to the one that the probabilities choose.

    >>> pc.shrink(tree, strength=15)[(1,)].proba
    (0.8, 0.2)
    """
    require_at_least("strength", strength, 0)
    family, one_row = tree.family, tree.objective.mean_weight

    def step(node: Node, parent: Any) -> tuple[Node, Any]:
        """A state is a node's own forecast, its shrunken one, and its rows."""
        own = family.expectation(node.value, node.stats, node.proba)
        rows = node.stats.weight / one_row
        if parent is None:
            return node, (own, own, rows)
        before, above, parents_rows = parent
        own = before if own is None else own
        shrunk = above + (own - before) * (parents_rows / (parents_rows + strength))
        value, proba = family.forecast(shrunk)
        return evolve(node, value=value, proba=proba), (own, shrunk, rows)

    return descend(tree, fn=step, start=None) if strength and tree.flat.weight[0] else tree
