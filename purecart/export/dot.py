"""A tree in Graphviz's DOT language."""

from toolz import partition_all

from purecart.analysis.meaning import meaning
from purecart.display.cards import LINE, class_colour
from purecart.display.outline import forecast_text, hidden_leaves, shown_children, title
from purecart.display.wording import MOST_LEVELS, comparison, counted
from purecart.formatting import figure, shown
from purecart.stage import staged
from purecart.tree.traversal import preorder
from purecart.tree.tree import Tree

WIDEST = 300
LINES_AT_ONCE = 8
"""So many of the widest lines are within the 16 kB that one quoted string may have."""


@staged
def to_dot(tree: Tree, /, *, limit: int | None = None) -> str:
    """The tree, or its heaviest `limit` nodes, for Graphviz.

    >>> pc.to_dot(tree).splitlines()[0]
    'digraph tree {'
    """
    flat, schema, opened = tree.flat, tree.schema, shown_children(tree, limit)
    lines = [
        "digraph tree {",
        f'graph [label={_quoted(title(tree))}, labelloc=t, ordering=out, fontname="sans-serif"];',
        f'node [shape=box, style=rounded, color="{LINE}", fontname="sans-serif"];',
        f'edge [color="{LINE}", fontname="sans-serif"];',
    ]
    for index in preorder(0, lambda node: opened.get(node, ())):
        node = flat.nodes[index]
        name = shown(node.test.feature) if index in opened else forecast_text(node, tree)
        label = [name, f"n = {figure(node.stats.weight, 4)}", tree.family.stats_text(node.stats)]
        if hidden := hidden_leaves(tree, opened, index):
            label.append(f"+{counted(hidden, 'leaf', 'leaves')}")
        colour = class_colour(int(tree.flat.outcomes[index]) if schema.classes else 0)
        style = "" if index in opened else f', color="{colour}", penwidth=2'
        lines.append(f"{index} [label={_quoted(*label)}{style}];")
        conditions = meaning(node.test, schema).sides if index in opened else []
        for child in opened.get(index, ()):
            side = conditions[child - flat.first[index]]
            words = (
                [comparison(side, MOST_LEVELS), *["or missing"] * side.missing]
                if side.has_values
                else ["missing"]
            )
            lines.append(f"{index} -> {child} [label={_quoted(*words)}];")
    return "\n".join([*lines, "}", ""])


def _quoted(*lines: str) -> str:
    """Graphviz reads escapes and HTML entities in a label, and refuses a long or wide one."""
    wrapped = (line[at : at + WIDEST] for line in lines for at in range(0, len(line) or 1, WIDEST))
    escaped = [
        line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in wrapped
    ]
    parts = map("\\n".join, partition_all(LINES_AT_ONCE, escaped))
    return '"' + '\\n" + "'.join(parts) + '"'
