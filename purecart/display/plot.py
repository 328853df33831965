"""Trees, paths and selections on matplotlib axes."""

from collections.abc import Mapping
from typing import Any, Literal

from purecart.analysis.survival import SurvivalCurves
from purecart.display.cards import ACCENT, FONT_SIZE, LINE, Card, Text
from purecart.display.contents import Cut, Labeller, Options
from purecart.display.curves import CURVES, draw_envelope
from purecart.display.picture import MARGIN, Picture, picture
from purecart.display.svg import DRAWN_NODES, FADED, HEAVY
from purecart.pruning.path import Path
from purecart.selection.selection import Selection
from purecart.selection.tuning import Tuning
from purecart.stage import staged
from purecart.tree.tree import Tree

PIXELS_PER_INCH = 96


@staged
def plot(
    subject: Tree | Path | Selection | Tuning | SurvivalCurves,
    /,
    *,
    ax: Any = None,
    kind: Literal["envelope"] | None = None,
    limit: int | None = DRAWN_NODES,
    cut: Cut = (),
    of: Any = None,
    digits: int | None = None,
    title: str | None = None,
    highlight: Mapping[str, Any] | None = None,
    label: Labeller | None = None,
) -> Any:
    """Draw a tree as `to_svg` does, a path's costs, a choice's errors or survival curves.

    `kind="envelope"` draws a path's lines C_α(T) against α. It returns the axes.

    >>> pc.plot(pc.pruning_path(tree)).get_xlabel()
    'leaves'
    """
    if kind is not None and not (kind == "envelope" and isinstance(subject, Path | Selection)):
        raise ValueError(f"kind= may only be 'envelope', for a Path or Selection; got {kind!r}")
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError(
            "plot needs matplotlib: install purecart with its [plot] extra"
        ) from error
    if isinstance(subject, Tree):
        drawing = picture(subject, Options(limit, cut, of, digits, title, highlight, label))
        inches = drawing.width / PIXELS_PER_INCH, drawing.height / PIXELS_PER_INCH
        return _draw_tree(ax or pyplot.figure(figsize=inches).add_axes((0, 0, 1, 1)), drawing)
    draw: Any = draw_envelope if kind else CURVES.get(type(subject))
    if draw is None:
        kinds = "a Tree, Path, Selection, Tuning or survival curves"
        raise TypeError(f"plot takes {kinds}, not {type(subject).__name__}")
    ax = draw(ax or pyplot.subplots(layout="constrained")[1], subject)
    if title:
        ax.set_title(title, loc="right", parse_math=False)
    return ax


def _draw_tree(ax: Any, drawing: Picture) -> Any:
    from matplotlib.patches import Rectangle

    ax.set(xlim=(0, drawing.width), ylim=(drawing.height, 0), aspect="equal")
    ax.set_axis_off()
    room = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    points = 72 / ax.figure.dpi * min(room.width / drawing.width, room.height / drawing.height)
    cards = [drawing.legend, *(placed.card for placed in drawing.cards)]
    fonts = _fonts_for(
        "".join(s.text for card in cards for s in card.shapes if isinstance(s, Text))
    )

    def draw(card: Card, x: float, y: float, alpha: float | None, weight: float) -> None:
        for shape in card.shapes:
            at = x + shape.x, y + shape.y
            if isinstance(shape, Text):
                font = {
                    "family": fonts,
                    "size": FONT_SIZE * points,
                    "weight": "bold" if shape.bold else "normal",
                }
                plain = {"parse_math": False, "usetex": False}
                ax.text(
                    *at, shape.text, font, color=shape.colour, ha="center", alpha=alpha, **plain
                )
            else:
                style: dict[str, Any] = {"fc": shape.fill, "ec": shape.outline, "lw": weight}
                ax.add_artist(Rectangle(at, shape.width, shape.height, alpha=alpha, **style))

    draw(drawing.legend, drawing.width / 2, MARGIN, None, points)
    for node, card, x, y, edge, _ in drawing.cards:
        colour, weight = (ACCENT, HEAVY * points) if node.is_highlighted else (LINE, points)
        alpha = FADED if node.is_faded else None
        if edge:
            ax.plot(*zip(*edge, strict=True), color=colour, linewidth=weight, alpha=alpha)
        draw(card, x, y, alpha, weight)
    return ax


def _fonts_for(text: str) -> list[str]:
    """The usual font, then installed ones that have the characters it lacks."""
    from matplotlib import font_manager, rcParams

    def drawn_by(path: Any) -> set[int]:
        return set(font_manager.get_font(path).get_charmap())

    families = list(rcParams["font.family"])
    lacking = set(map(ord, text)) - drawn_by(font_manager.findfont(font_manager.FontProperties()))
    for font in sorted(
        font_manager.fontManager.ttflist, key=lambda font: ("Sans CJK" not in font.name, font.name)
    ):
        if not lacking:
            break
        if "Last Resort" not in font.name and lacking & (has := drawn_by(font.fname)):
            families.append(font.name)
            lacking -= has
    return families
