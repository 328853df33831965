"""Which nodes a picture has, and the lines of text on each."""

from collections.abc import Callable, Collection, Mapping
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

from purecart.analysis.comparison import diff, is_pruning_of
from purecart.analysis.decision import explain
from purecart.display.faces import Face, Faces
from purecart.display.outline import hidden_leaves, shown_children, title
from purecart.display.wording import counted
from purecart.formatting import readable, shown
from purecart.pruning.path import Step
from purecart.tree.nodes import Address, Leaf, Node
from purecart.tree.traversal import preorder
from purecart.tree.tree import Tree

Cut: TypeAlias = Step | Tree | Collection[Address]
Labeller: TypeAlias = Callable[[Address, Node], object]


class Options(NamedTuple):
    """Those of `to_svg`."""

    limit: int | None = None
    cut: Cut = ()
    of: Any = None
    digits: int | None = None
    title: str | None = None
    highlight: Mapping[str, Any] | None = None
    label: Labeller | None = None


class Drawn(NamedTuple):
    """A node that is in the picture, with its lines of text."""

    number: int
    face: Face
    lines: list[str]
    is_leaf: bool
    is_faded: bool
    is_highlighted: bool


class Contents(NamedTuple):
    heading: str
    key: list[tuple[str, str]]
    opened: dict[int, list[int]]
    nodes: list[Drawn]
    """In preorder."""


def contents(tree: Tree, options: Options, *, in_full: bool = False) -> Contents:
    flat, row = tree.flat, options.highlight
    faces = Faces(tree, options.of, options.digits, in_full=in_full)
    way = [] if row is None else _way_to(tree, explain(tree, row).address)
    opened, faded = shown_children(tree, options.limit, through=way), _below_cuts(tree, options.cut)

    def drawn(index: int) -> Drawn:
        face, is_leaf = faces[index], not flat.arity[index]
        hidden = hidden_leaves(tree, opened, index)
        name = f"#{flat.leaf_ids[index]}: {face.value}" if is_leaf else face.feature
        lines = [name, *[face.rate] * (not is_leaf or bool(tree.schema.classes)), face.size]
        label = options.label(flat.address(index), flat.nodes[index]) if options.label else None
        if label is not None:
            text = readable(label, options.digits or 4) if isinstance(label, float) else str(label)
            lines += map(shown, text.splitlines())
        lines += [f"+ {counted(hidden, 'leaf', 'leaves')}"] * bool(hidden)
        return Drawn(index, face, lines, is_leaf, bool(faded[index]), index in highlighted)

    highlighted, heading = set(way), title(tree) if options.title is None else options.title
    order = preorder(0, lambda node: opened.get(node, ()))
    return Contents(heading and shown(heading), faces.key(), opened, list(map(drawn, order)))


def _way_to(tree: Tree, address: Address) -> list[int]:
    return list(accumulate(address, lambda node, k: tree.flat.children(node)[k], initial=0))


def _below_cuts(tree: Tree, cut: Cut) -> Any:
    if isinstance(cut, Tree):
        if not is_pruning_of(cut, tree):
            raise ValueError(
                "cut= is not a pruning of this tree; draw the tree from before it was cut"
            )
        cut = [change.address for change in diff(tree, cut) if change.kind == "collapsed"]
    is_cut = tree.flat.arity < 0
    for address in cut.cut if isinstance(cut, Step) else cut:
        if isinstance(tree[address], Leaf):
            raise ValueError(f"{address} is a leaf already; draw the tree from before that cut")
        is_cut[tree.flat.index(address)] = True
    return is_cut[tree.flat.nearest(is_cut)[tree.flat.parent]] & (tree.flat.depth > 0)
