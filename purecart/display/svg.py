"""A tree as SVG."""

from collections.abc import Collection
from html import escape

from purecart.display.cards import FONT_SIZE, LINE, Box, Card, Text
from purecart.display.picture import Placed, picture
from purecart.pruning.path import Step
from purecart.stage import staged
from purecart.tree.nodes import Address
from purecart.tree.tree import Tree

DRAWN_NODES = 63
FADED = 0.3
STYLE = f'font-family="system-ui, sans-serif" font-size="{FONT_SIZE}" text-anchor="middle"'


@staged
def to_svg(
    tree: Tree, /, *, limit: int | None = DRAWN_NODES, cut: Step | Collection[Address] = ()
) -> str:
    """A picture of the heaviest `limit` nodes, greyed below a step's `cut` or those addresses.

    >>> pc.to_svg(tree, cut=pc.pruning_path(tree)[1])[:4]
    '<svg'
    """
    title, width, height, cards = picture(tree, limit, cut)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:.0f}" '
            f'height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}" {STYLE}>',
            f'<title>{escape(title)}</title><rect width="100%" height="100%" fill="#fff"/>',
            *map(_placed, cards),
            "</svg>",
        ]
    )


def card_svg(card: Card) -> str:
    return "".join(map(_shape, card.shapes))


def _placed(placed: Placed) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in placed.edge)
    edge = f'<polyline points="{points}" fill="none" stroke="{LINE}"/>' if points else ""
    card = f'<g transform="translate({placed.x:.1f} {placed.y:.1f})">{card_svg(placed.card)}</g>'
    faded = f'<g class="cut" opacity="{FADED}" style="filter:grayscale(1)">{edge}{card}</g>'
    return faded if placed.is_faded else edge + card


def _shape(shape: Box | Text) -> str:
    at = f'x="{shape.x:.1f}" y="{shape.y:.0f}"'
    if isinstance(shape, Text):
        weight = ' font-weight="600"' * shape.bold
        return f'<text {at} fill="{shape.colour}"{weight}>{escape(shape.text, quote=False)}</text>'
    border = f' stroke="{shape.outline}" rx="5"' * (shape.outline != "none")
    size = f'width="{shape.width:.1f}" height="{shape.height:.0f}"'
    return f'<rect {at} {size} fill="{shape.fill}"{border}/>'
