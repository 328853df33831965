"""A tree as flat lists of cases, for languages that limit nesting.

Each list follows the child with most leaves and nests only the others, so a tree of n leaves
nests at most log₂ n deep, however deep it is.
"""

from collections.abc import Iterator
from typing import Any

from purecart.tree.tests import Test
from purecart.tree.tree import Tree


def cases(tree: Tree, node: int) -> Iterator[tuple[Test | None, int, int]]:
    """`(test, child, node)` for each way out of the main line; then `(None, 0, its leaf)`."""
    layout = tree.layout
    nodes: list[Any] = layout.nodes
    while arity := int(layout.arity[node]):
        first = int(layout.first[node])
        sizes, missing = layout.n_leaves[first : first + arity].tolist(), nodes[node].test.missing
        # Other things being equal, the side of missing values is the one best left unsaid.
        main = missing if sizes[missing] == max(sizes) else sizes.index(max(sizes))
        yield from (
            (nodes[node].test, child, first + child) for child in range(arity) if child != main
        )
        node = first + main
    yield None, 0, node
