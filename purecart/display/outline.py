"""Which nodes of a large tree to show, and the tree as an indented outline."""

import heapq
from collections.abc import Collection, Sequence
from math import inf
from typing import Any

from purecart.analysis.edges import edges_of
from purecart.display.figures import (
    figure_name,
    notes_on,
    percent,
    share_text,
    stats_text,
    value_text,
)
from purecart.display.wording import MOST_LEVELS, condition_text, counted, table
from purecart.formatting import figure, shown
from purecart.prediction.forecasts import figures_of
from purecart.tree.traversal import preorder
from purecart.tree.tree import Tree

DEEPEST_INDENT = 24


def shown_children(
    tree: Tree, limit: int | None, depth: int | None = None, through: Collection[int] = ()
) -> dict[int, list[int]]:
    """The branches to open, each with the children that fit in `limit` nodes.

    Those on a way `through` the tree come first, whatever the limit, and then the heaviest.
    """
    flat = tree.flat
    room = inf if limit is None else max(limit - 1, 2 * (len(through) - 1))
    weights = flat.weight.copy()
    weights[list(through)] = inf
    opened: dict[int, list[int]] = {}
    waiting = [(0.0, 0)]
    while waiting and room >= 2:
        _, node = heapq.heappop(waiting)
        children = list(flat.children(node))
        if not children or flat.depth[node] == depth:
            continue
        ahead = max(len(through) - int(flat.depth[node]) - 2, 0) if node in through else 0
        if len(children) > (fit := room - 2 * ahead):
            children = sorted(heapq.nlargest(int(fit), children, key=weights.__getitem__))
        opened[node] = children
        room -= len(children)
        for child in children:
            heapq.heappush(waiting, (-weights[child], child))
    return opened


def hidden_leaves(tree: Tree, opened: dict[int, list[int]], node: int) -> int:
    """How many of a node's leaves lie under children that are not shown."""
    flat = tree.flat
    if len(opened.get(node, ())) == flat.arity[node]:
        return 0
    return int(flat.n_leaves[node] - flat.n_leaves[opened.get(node, [])].sum())


def title(tree: Tree) -> str:
    size = f"{counted(tree.n_leaves, 'leaf', 'leaves')}, depth {tree.depth}"
    return f"{tree.family.title} tree for {shown(tree.schema.target)}: {size}"


def outline(tree: Tree, limit: int | None, depth: int | None, of: Any) -> list[str]:
    flat, edges, opened = tree.flat, edges_of(tree), shown_children(tree, limit, depth)
    nodes, figures, has_classes = flat.nodes, figures_of(tree, of), bool(tree.schema.classes)

    def below(seed: tuple[int, str, str]) -> Sequence[tuple[int, str, str]]:
        node, _, indent = seed
        if node not in opened:
            return ()
        if flat.depth[node] and flat.depth[node] % DEEPEST_INDENT == 0:
            indent = f"[{flat.depth[node]} deep] "
        last = opened[node][-1]
        return [
            (
                child,
                f"{indent}{'└' if child == last else '├'}─ "
                + condition_text(edges.side(child), limit and MOST_LEVELS),
                indent + ("   " if child == last else "│  "),
            )
            for child in opened[node]
        ]

    def row(node: int, label: str) -> list[str]:
        stats, hidden = nodes[node].stats, hidden_leaves(tree, opened, node)
        if node not in opened:
            label += f" → {value_text(tree, nodes[node].value)}"
        elif surrogates := nodes[node].test.surrogates:
            names = ", ".join(shown(each.test.feature) for each in surrogates)
            label += f"  (surrogates below: {names})"
        if hidden:
            label += f"  (… {counted(hidden, 'leaf', 'leaves')} not shown)"
        sizes = figure(stats.weight, 4), share_text(tree, node)
        return [
            *sizes,
            stats_text(tree, stats),
            *[percent(figures[node])] * has_classes,
            label,
        ]

    rows = [row(node, label) for node, label, _ in preorder((0, "all rows", ""), below)]
    header = [
        "weight",
        "share",
        tree.family.stats_heading(),
        *[figure_name(tree, of)] * has_classes,
        "",
    ]
    return [title(tree), *table(header, rows, ">><" + ">" * has_classes + "<"), *notes_on(tree)]
