"""Trees, paths and selections on matplotlib axes."""

from collections.abc import Collection
from typing import Any

from purecart.display.cards import FONT_SIZE, LINE, Text
from purecart.display.curves import draw_path, draw_tuning
from purecart.display.picture import Picture, picture
from purecart.display.svg import DRAWN_NODES, FADED
from purecart.pruning.path import Path, Step
from purecart.selection.selection import Selection
from purecart.selection.tuning import Tuning
from purecart.stage import staged
from purecart.tree.nodes import Address
from purecart.tree.tree import Tree

PIXELS_PER_INCH = 96


@staged
def plot(
    subject: Tree | Path | Selection | Tuning,
    /,
    *,
    ax: Any = None,
    limit: int | None = DRAWN_NODES,
    cut: Step | Collection[Address] = (),
) -> Any:
    """Draw a tree as `to_svg` does, a path's costs, or a choice's errors; returns the axes.

    >>> pc.plot(pc.pruning_path(tree)).get_xlabel()
    'leaves'
    """
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError(
            "plot needs matplotlib: install purecart with its [plot] extra"
        ) from error
    if isinstance(subject, Tree):
        drawing = picture(subject, limit, cut)
        inches = drawing.width / PIXELS_PER_INCH, drawing.height / PIXELS_PER_INCH
        return _draw_tree(ax or pyplot.figure(figsize=inches).add_axes((0, 0, 1, 1)), drawing)
    if not isinstance(subject, Path | Selection | Tuning):
        raise TypeError(
            f"plot takes a Tree, Path, Selection or Tuning, not {type(subject).__name__}"
        )
    ax = ax or pyplot.subplots(layout="constrained")[1]
    return draw_tuning(ax, subject) if isinstance(subject, Tuning) else draw_path(ax, subject)


def _draw_tree(ax: Any, drawing: Picture) -> Any:
    from matplotlib.patches import Rectangle

    ax.set(xlim=(0, drawing.width), ylim=(drawing.height, 0), aspect="equal")
    ax.set_axis_off()
    room = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    points = 72 / ax.figure.dpi * min(room.width / drawing.width, room.height / drawing.height)
    texts = [
        shape for placed in drawing.cards for shape in placed.card.shapes if isinstance(shape, Text)
    ]
    fonts = _fonts_for("".join(shape.text for shape in texts))
    for card, x, y, edge, is_faded in drawing.cards:
        alpha = FADED if is_faded else None
        if edge:
            ax.plot(*zip(*edge, strict=True), color=LINE, linewidth=points, alpha=alpha)
        for shape in card.shapes:
            at = x + shape.x, y + shape.y
            if isinstance(shape, Text):
                font = {
                    "family": fonts,
                    "size": FONT_SIZE * points,
                    "weight": "bold" if shape.bold else "normal",
                }
                ax.text(
                    *at,
                    shape.text,
                    font,
                    color=shape.colour,
                    ha="center",
                    alpha=alpha,
                    parse_math=False,
                    usetex=False,
                )
            else:
                colours: dict[str, Any] = {"facecolor": shape.fill, "edgecolor": shape.outline}
                ax.add_artist(
                    Rectangle(
                        at, shape.width, shape.height, linewidth=points, alpha=alpha, **colours
                    )
                )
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
