"""The one tree type that every grower makes and every transform takes."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar

from attrs import Factory, evolve, field, frozen

from purecart.families import ClassStats, Family, family_of
from purecart.stage import staged
from purecart.tree.flat import FlattenedTree, FlatTree
from purecart.tree.nodes import Address, Branch, Leaf, Node, children
from purecart.tree.objective import Objective
from purecart.tree.schema import Schema
from purecart.tree.traversal import preorder, refold


class Printable:
    """Prints as `to_text` has it."""

    __slots__ = ()

    def __repr__(self) -> str:
        from purecart.display.text import describe

        return describe(self)


def _usual_objective(tree: "Tree") -> Objective:
    return family_of(tree.schema).objective


@frozen(eq=False, repr=False)
class Tree(Printable):
    """A root node, the schema of its data and its objective; `tree[address]` is a node.

    It has `n_leaves` and `depth`. `with_root(node)` gives a tree like it with another root.

    >>> tree.n_leaves, tree.depth, tree[(0, 1)].value
    (3, 2, '同意')
    """

    _root: Node | FlatTree
    schema: Schema
    objective: Objective = field(default=Factory(_usual_objective, takes_self=True))

    how_to_get: ClassVar = "a grower returns one, and a selection or step has one as `.tree`"
    __iter__ = None  # addresses are not integers, so `walk` is the way to iterate
    __match_args__ = ("root", "schema", "objective")

    def __attrs_post_init__(self) -> None:
        objective, root = self.objective, self._root
        if not isinstance(root, Leaf | Branch | FlatTree):
            raise TypeError(f"a tree's root must be a Leaf or a Branch, not {type(root).__name__}")
        needs_totals = (objective.priors or objective.loss) and not objective.class_totals
        if needs_totals and isinstance(stats := self.root.stats, ClassStats):
            object.__setattr__(self, "objective", evolve(objective, class_totals=stats.counts))

    @cached_property
    def root(self) -> Node:
        """A grower gives arrays, and the nodes are built when this is first read."""
        return self._root.subtrees([0])[0] if isinstance(self._root, FlatTree) else self._root

    @cached_property
    def flat(self) -> FlatTree:
        given, setting = self._root, (self.schema, self.objective)
        if isinstance(given, FlatTree) and (given.schema, given.family.objective) == setting:
            return given
        return FlattenedTree(self.root, self.schema, self.family)

    @cached_property
    def family(self) -> Family:
        return family_of(self.schema, self.objective)

    @cached_property
    def n_leaves(self) -> int:
        return int((self.flat.arity == 0).sum())

    @property
    def n_rows(self) -> float:
        """The number of training rows, whatever the scale of their weights."""
        return float(f"{self.flat.weight[0] / self.objective.mean_weight:.13g}")

    @property
    def depth(self) -> int:
        return int(self.flat.depth[-1])

    def __eq__(self, other: object) -> bool:
        return self._fields() == other._fields() if isinstance(other, Tree) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._fields())

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree, self._fields()

    def _fields(self) -> tuple[Node, Schema, Objective]:
        return self.root, self.schema, self.objective

    def __getitem__(self, address: Address) -> Node:
        return self.lineage(address)[-1]

    def lineage(self, address: Address) -> list[Node]:
        """The nodes from the root down to the one at this address."""
        if not isinstance(address, tuple | list):
            raise TypeError(
                f"an address is a tuple of child positions like (0, 1), not {address!r}"
            )
        nodes = [self.root]
        for depth, position in enumerate(address):
            below = children(nodes[-1])
            if position not in range(len(below)):
                has = f"has {len(below)} children" if below else "is a leaf"
                raise ValueError(f"no node at address {address}: {address[:depth]} {has}")
            nodes.append(below[position])
        return nodes

    def with_root(self, root: Node) -> "Tree":
        """A tree like this one with another root."""
        return self if root is self.root else Tree(root, self.schema, self.objective)

    def collapsed(self, branches: Sequence[int]) -> "Tree":
        """The tree with the branches that have these numbers in `flat` made leaves."""
        return evolve(self, root=self.flat.collapse(branches)) if branches else self

    def _repr_svg_(self) -> str:
        from purecart.display.svg import to_svg

        return to_svg(self)


@staged
def walk(tree: Tree, /) -> Iterator[tuple[Address, Node]]:
    """Every `(address, node)` pair, parents before children.

    >>> [address for address, node in pc.walk(tree)]
    [(), (0,), (0, 0), (0, 1), (1,)]
    """
    top: tuple[Address, Node] = ((), tree.root)
    return preorder(top, addressed_children)


def addressed_children(pair: tuple[Address, Node]) -> Sequence[tuple[Address, Node]]:
    return [((*pair[0], position), child) for position, child in enumerate(children(pair[1]))]


@staged
def fold(
    tree: Tree, /, *, leaf: Callable[[Leaf], Any], branch: Callable[[Branch, list[Any]], Any]
) -> Any:
    """Reduce a tree from the bottom with `leaf(node)` and `branch(node, children's results)`.

    >>> pc.fold(tree, leaf=lambda node: 1, branch=lambda node, counts: sum(counts))
    3
    """
    return refold(
        tree.root,
        children,
        lambda node, below: branch(node, below) if isinstance(node, Branch) else leaf(node),
    )
