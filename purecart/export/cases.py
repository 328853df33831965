"""A tree as flat lists of cases, for languages that limit nesting.

Each list follows the child with most leaves and nests only the others, so a tree of n leaves
nests at most log₂ n deep, however deep it is.
"""

from collections.abc import Iterator

from purecart.analysis.meaning import Meaning, meaning
from purecart.tree.schema import Feature, Value
from purecart.tree.tree import Tree


def cases(tree: Tree, node: int) -> Iterator[tuple[Meaning | None, int, int]]:
    """`(test, child, node)` for each way out of the main line; then `(None, 0, its leaf)`."""
    flat = tree.flat
    while arity := int(flat.arity[node]):
        first, test = int(flat.first[node]), meaning(flat.nodes[node].test, tree.schema)
        sizes, missing = flat.n_leaves[first : first + arity].tolist(), test.missing
        # Other things being equal, the side of missing values is the one best left unsaid.
        main = missing if sizes[missing] == max(sizes) else sizes.index(max(sizes))
        yield from ((test, child, first + child) for child in range(arity) if child != main)
        node = first + main
    yield None, 0, node


def truths_among(feature: Feature, levels: list[Value]) -> list[bool]:
    """The booleans that these levels spell, if the feature has no others.

    A file's `True` is learnt as text, and a database or a frame holds it as a boolean.
    """
    words = sorted(str(level).lower() for level in feature.levels[:3] if isinstance(level, str))
    return [str(level).lower() == "true" for level in levels] if words == ["false", "true"] else []
