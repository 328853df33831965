"""A tree as SVG."""

from collections.abc import Mapping
from html import escape
from typing import Any

from purecart.display.cards import ACCENT, FONT_SIZE, LINE, Box, Card, Text
from purecart.display.contents import Cut, Labeller, Options
from purecart.display.picture import MARGIN, Placed, picture
from purecart.stage import staged
from purecart.tree.tree import Tree

DRAWN_NODES = 63
FADED, HEAVY = 0.35, 3
STYLE = f'font-family="system-ui, sans-serif" font-size="{FONT_SIZE}" text-anchor="middle"'


@staged
def to_svg(
    tree: Tree,
    /,
    *,
    limit: int | None = DRAWN_NODES,
    cut: Cut = (),
    of: Any = None,
    digits: int | None = None,
    title: str | None = None,
    highlight: Mapping[str, Any] | None = None,
    label: Labeller | None = None,
) -> str:
    """A picture of the heaviest `limit` nodes, shaded by `of`'s probability or by their number.

    It greys what a `cut` removes: a step, a pruned tree, or addresses. `highlight` marks a row's
    path, `label(address, node)` adds a line to each card, and `digits` rounds the figures.

    >>> pc.to_svg(tree, cut=pc.pruning_path(tree)[1])[:4]
    '<svg'
    """
    name, width, height, legend, cards = picture(
        tree, Options(limit, cut, of, digits, title, highlight, label)
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:.0f}" '
            f'height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}" {STYLE}>',
            f'<title>{escape(name)}</title><rect width="100%" height="100%" fill="#fff"/>',
            _card(legend, width / 2, MARGIN),
            *map(_placed, cards),
            "</svg>",
        ]
    )


def _card(card: Card, x: float, y: float, tooltip: str = "") -> str:
    inner = f"<title>{escape(tooltip)}</title>" * bool(tooltip) + "".join(map(_shape, card.shapes))
    return f'<g transform="translate({x:.1f} {y:.1f})">{inner}</g>'


def _placed(placed: Placed) -> str:
    points, node = " ".join(f"{x:.1f},{y:.1f}" for x, y in placed.edge), placed.node
    colour = ACCENT if node.is_highlighted else LINE
    edge = f'<polyline points="{points}" fill="none" stroke="{colour}"/>'
    both = edge * bool(points) + _card(placed.card, placed.x, placed.y, placed.rule)
    if node.is_highlighted:
        both = f'<g class="highlight" stroke-width="{HEAVY}">{both}</g>'
    if node.is_faded:
        both = f'<g class="cut" opacity="{FADED}" style="filter:grayscale(1)">{both}</g>'
    return both


def _shape(shape: Box | Text) -> str:
    at = f'x="{shape.x:.1f}" y="{shape.y:.0f}"'
    if isinstance(shape, Text):
        weight = ' font-weight="600"' * shape.bold
        return f'<text {at} fill="{shape.colour}"{weight}>{escape(shape.text, quote=False)}</text>'
    border = f' stroke="{shape.outline}" rx="5"' * (shape.outline != "none")
    size = f'width="{shape.width:.1f}" height="{shape.height:.0f}"'
    return f'<rect {at} {size} fill="{shape.fill}"{border}/>'
