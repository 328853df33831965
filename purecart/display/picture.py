"""Where the cards go: the one layout behind the SVG, the plot and the explorer."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from purecart.display.cards import CARD_HEIGHT, LINE_HEIGHT, Card, Deck, legend
from purecart.display.outline import hidden_leaves, shown_children, title
from purecart.pruning.path import Step
from purecart.tree.nodes import Address, Leaf
from purecart.tree.traversal import preorder, refold
from purecart.tree.tree import Tree

ROW_HEIGHT, GAP, MARGIN = 122, 12, 16


class Placed(NamedTuple):
    card: Card
    x: float
    y: float
    edge: list[tuple[float, float]]
    is_faded: bool = False


class Picture(NamedTuple):
    title: str
    width: float
    height: float
    cards: list[Placed]


def picture(tree: Tree, limit: int | None, cut: Step | Collection[Address] = ()) -> Picture:
    cut = cut.cut if isinstance(cut, Step) else cut
    flat, opened, deck = tree.flat, shown_children(tree, limit), Deck(tree)
    order = list(preorder(0, lambda node: opened.get(node, ())))
    cards = {
        node: deck.card(node, node in opened, hidden_leaves(tree, opened, node)) for node in order
    }
    xs, span = tidy(opened, {node: card.width for node, card in cards.items()})
    key = legend(tree)
    total = max(span, key.width)
    for address in cut:
        if isinstance(tree[address], Leaf):
            raise ValueError(f"{address} is a leaf already; draw the tree from before that cut")
    cut_nodes, faded = set(map(flat.index, cut)), set()
    top = MARGIN + 2 * LINE_HEIGHT + GAP + 8
    placed: dict[int, Placed] = {}
    for node in order:
        parent = int(flat.parent[node])
        x, y = xs[node] + MARGIN + (total - span) / 2, top + ROW_HEIGHT * float(flat.depth[node])
        edge = []
        if node:
            _, from_x, from_y, *_ = placed[parent]
            bus = from_y + CARD_HEIGHT + GAP
            edge = [
                (from_x, from_y + CARD_HEIGHT),
                (from_x, bus),
                (x, bus),
                (x, y - cards[node].rise),
            ]
            if parent in cut_nodes or parent in faded:
                faded.add(node)
        placed[node] = Placed(cards[node], x, y, edge, node in faded)
    height = max(each.y for each in placed.values()) + CARD_HEIGHT + MARGIN
    heading = Placed(key, MARGIN + total / 2, MARGIN, [])
    return Picture(title(tree), total + 2 * MARGIN, height, [heading, *placed.values()])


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
