"""Which nodes of a large tree to show, and the tree as an indented outline."""

import heapq
from collections.abc import Sequence
from math import inf
from typing import Any

from purecart.display.wording import (
    MOST_LEVELS,
    condition_text,
    counted,
    figure,
    prediction,
    shown,
    sides,
    table,
)
from purecart.tree.nodes import preorder
from purecart.tree.schema import Schema
from purecart.tree.stats import MeanStats, Stats
from purecart.tree.tree import Tree

MOST_CLASSES_IN_FULL = 6
DEEPEST_INDENT = 24


def shown_children(tree: Tree, limit: int | None, depth: int | None = None) -> dict[int, list[int]]:
    """The branches to open, heaviest first, each with the children that fit in `limit` nodes."""
    layout, room = tree.layout, inf if limit is None else limit - 1
    opened: dict[int, list[int]] = {}
    waiting = [(0.0, 0)]
    while waiting and room >= 2:
        _, node = heapq.heappop(waiting)
        children = list(layout.children(node))
        if not children or layout.depth[node] == depth:
            continue
        if len(children) > room:
            children = sorted(heapq.nlargest(int(room), children, key=layout.weight.__getitem__))
        opened[node] = children
        room -= len(children)
        for child in children:
            heapq.heappush(waiting, (-layout.weight[child], child))
    return opened


def hidden_leaves(tree: Tree, opened: dict[int, list[int]], node: int) -> int:
    """How many of a node's leaves lie under children that are not shown."""
    layout = tree.layout
    if len(opened.get(node, ())) == layout.arity[node]:
        return 0
    return int(layout.n_leaves[node] - layout.n_leaves[opened.get(node, [])].sum())


def title(tree: Tree) -> str:
    size = f"{counted(tree.n_leaves, 'leaf', 'leaves')}, depth {tree.depth}"
    return f"{tree.schema.task} tree for {shown(tree.schema.target)}: {size}"


def spread_name(schema: Schema) -> str:
    if len(schema.classes) > MOST_CLASSES_IN_FULL:
        return "largest classes"
    return " / ".join(map(shown, schema.classes)) or "mean ± sd"


def spread_text(stats: Stats, schema: Schema) -> str:
    """The mean and standard deviation, or the classes' counts."""
    if isinstance(stats, MeanStats):
        return f"{figure(stats.mean)} ± {figure((stats.sse / (stats.weight or 1)) ** 0.5, 3)}"
    if len(schema.classes) <= MOST_CLASSES_IN_FULL:
        return " / ".join(figure(count, 4) for count in stats.counts)
    top = heapq.nlargest(
        3, zip(stats.counts, schema.classes, strict=True), key=lambda pair: pair[0]
    )
    return ", ".join(f"{shown(name)} {figure(count, 4)}" for count, name in top if count)


def outline(tree: Tree, limit: int | None, depth: int | None) -> list[str]:
    layout, schema, opened = tree.layout, tree.schema, shown_children(tree, limit, depth)
    nodes: list[Any] = layout.nodes

    def below(seed: tuple[int, str, str]) -> Sequence[tuple[int, str, str]]:
        node, _, indent = seed
        if node not in opened:
            return ()
        if layout.depth[node] and layout.depth[node] % DEEPEST_INDENT == 0:
            indent = f"[{layout.depth[node]} deep] "
        test, first, last = nodes[node].test, layout.first[node], opened[node][-1]
        conditions = sides(test, schema)
        return [
            (
                child,
                f"{indent}{'└' if child == last else '├'}─ "
                + condition_text(conditions[child - first], limit and MOST_LEVELS),
                indent + ("   " if child == last else "│  "),
            )
            for child in opened[node]
        ]

    def row(node: int, label: str) -> list[str]:
        stats, hidden = nodes[node].stats, hidden_leaves(tree, opened, node)
        if node not in opened:
            label += f" → {prediction(nodes[node].value, schema)}"
        elif surrogates := nodes[node].test.surrogates:
            names = ", ".join(shown(each.test.feature) for each in surrogates)
            label += f"  (surrogates below: {names})"
        if hidden:
            label += f"  (… {counted(hidden, 'leaf', 'leaves')} not shown)"
        return [figure(stats.weight, 4), spread_text(stats, schema), label]

    rows = [row(node, label) for node, label, _ in preorder((0, "all rows", ""), below)]
    return [title(tree), *table(["weight", spread_name(schema), ""], rows, "><<")]
