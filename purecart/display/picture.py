"""Where the cards go: the one layout behind the SVG and the plot."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from toolz import groupby

from purecart.analysis.edges import edges_of
from purecart.display.cards import Card, card, legend
from purecart.display.contents import Drawn, Options, contents
from purecart.display.figures import value_text
from purecart.display.outline import title
from purecart.display.sentences import conjunction
from purecart.formatting import shown
from purecart.tree.traversal import refold
from purecart.tree.tree import Tree

GAP, MARGIN, NARROWEST_KEY = 12, 16, 420


class Placed(NamedTuple):
    node: Drawn
    card: Card
    x: float
    y: float
    edge: list[tuple[float, float]]
    rule: str


class Picture(NamedTuple):
    title: str
    width: float
    height: float
    legend: Card
    cards: list[Placed]


def picture(tree: Tree, options: Options) -> Picture:
    flat, (heading, entries, opened, nodes) = tree.flat, contents(tree, options)
    cards = {
        node.number: card(
            node.face, node.lines, is_leaf=node.is_leaf, is_highlighted=node.is_highlighted
        )
        for node in nodes
    }
    xs, span = tidy(opened, {index: each.width for index, each in cards.items()})
    key = legend(heading, entries, max(span, NARROWEST_KEY))
    total, rows = max(span, key.width), groupby(lambda index: int(flat.depth[index]), cards)
    heights = [max(cards[index].height for index in rows[depth]) for depth in range(len(rows))]
    rises = [max(cards[index].rise for index in rows[depth]) for depth in range(1, len(rows))]
    steps = (height + 2 * GAP + rise for height, rise in zip(heights, rises, strict=False))
    tops = list(accumulate(steps, initial=MARGIN + key.height + 8))
    left = MARGIN + (total - span) / 2

    def placed(node: Drawn) -> Placed:
        index = node.number
        parent, depth = int(flat.parent[index]), int(flat.depth[index])
        x, y, from_x = left + xs[index], tops[depth], left + xs[parent]
        start = tops[depth - 1] + cards[parent].height
        bus = tops[depth - 1] + heights[depth - 1] + GAP
        edge = [(from_x, start), (from_x, bus), (x, bus), (x, y - cards[index].rise)] * bool(index)
        return Placed(node, cards[index], x, y, edge, _in_full(tree, index))

    # A highlighted edge comes last, to lie over its siblings'.
    in_order = list(map(placed, sorted(nodes, key=lambda node: node.is_highlighted)))
    height = tops[-1] + heights[-1] + MARGIN
    return Picture(heading or title(tree), total + 2 * MARGIN, height, key, in_order)


def _in_full(tree: Tree, index: int) -> str:
    """All that a card may have shortened."""
    node, rule = tree.flat.nodes[index], conjunction(edges_of(tree).rule(index)) or "all rows"
    tests = f"; tests {shown(node.test.feature)}" if tree.flat.arity[index] else ""
    return f"{rule} → {value_text(tree, node.value)}{tests}"


def tidy(
    opened: Mapping[int, Sequence[int]], widths: Mapping[int, float]
) -> tuple[dict[int, float], float]:
    """Each node's centre and the whole width, with subtrees as close as their outlines allow."""
    offsets = {0: 0.0}

    def pack(node: int, outlines: list[list[tuple[float, float]]]) -> list[tuple[float, float]]:
        joined: list[tuple[float, float]] = []
        shifts = []
        for rows in outlines:
            shift = max(
                (a[1] - b[0] + GAP for a, b in zip(joined, rows, strict=False)), default=0.0
            )
            shifts.append(shift)
            joined[: len(rows)] = [
                (joined[depth][0] if depth < len(joined) else left + shift, right + shift)
                for depth, (left, right) in enumerate(rows)
            ]
        middle = shifts[-1] / 2 if shifts else 0.0
        offsets.update(zip(opened.get(node, ()), (shift - middle for shift in shifts), strict=True))
        return [
            (-widths[node] / 2, widths[node] / 2),
            *((a - middle, b - middle) for a, b in joined),
        ]

    rows = refold(0, lambda node: opened.get(node, ()), pack)
    xs = {0: -min(left for left, _ in rows)}
    for node in sorted(opened):
        xs.update((child, xs[node] + offsets[child]) for child in opened[node])
    return xs, xs[0] + max(right for _, right in rows)
