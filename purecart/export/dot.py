"""A tree in Graphviz's DOT language."""

from collections.abc import Mapping
from typing import Any

from toolz import partition_all

from purecart.display.cards import ACCENT, LINE
from purecart.display.contents import Cut, Labeller, Options, contents
from purecart.display.faces import tint
from purecart.stage import staged
from purecart.tree.tree import Tree

WIDEST = 300
LINES_AT_ONCE = 8
"""So many of the widest lines are within the 16 kB that one quoted string may have."""


@staged
def to_dot(
    tree: Tree,
    /,
    *,
    limit: int | None = None,
    cut: Cut = (),
    of: Any = None,
    digits: int | None = None,
    title: str | None = None,
    highlight: Mapping[str, Any] | None = None,
    label: Labeller | None = None,
) -> str:
    """The tree, or its heaviest `limit` nodes, for Graphviz. The options are `to_svg`'s.

    >>> pc.to_dot(tree).splitlines()[0]
    'digraph tree {'
    """
    options = Options(limit, cut, of, digits, title, highlight, label)
    heading, _, _, nodes = contents(tree, options, in_full=True)
    lines = [
        "digraph tree {",
        f'graph [label={_quoted(heading)}, labelloc=t, ordering=out, fontname="sans-serif"];',
        'node [shape=box, style="rounded,filled", fontname="sans-serif"];',
        'edge [fontname="sans-serif"];',
    ]
    for node in nodes:
        index, face = node.number, node.face
        fill, outline = "#ffffff", LINE
        if node.is_leaf and not node.is_faded:
            fill, outline = tint(face.colour, face.shade), face.colour
        marks = f', color="{ACCENT}", penwidth=3' * node.is_highlighted
        marks += f', fontcolor="{LINE}"' * node.is_faded
        colours = f'fillcolor="{fill}", color="{outline}"'
        lines.append(f"{index} [label={_quoted(*node.lines)}, {colours}{marks}];")
        if index:
            edge = f"{tree.flat.parent[index]} -> {index}"
            lines.append(f'{edge} [label={_quoted(*face.edge)}, color="{LINE}"{marks}];')
    return "\n".join([*lines, "}", ""])


def _quoted(*lines: str) -> str:
    """Graphviz reads escapes and HTML entities in a label, and refuses a long or wide one."""
    wrapped = (line[at : at + WIDEST] for line in lines for at in range(0, len(line) or 1, WIDEST))
    escaped = [
        line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in wrapped
    ]
    parts = map("\\n".join, partition_all(LINES_AT_ONCE, escaped))
    return '"' + '\\n" + "'.join(parts) + '"'
