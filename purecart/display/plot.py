"""Trees, paths and selections on matplotlib axes."""

from collections.abc import Collection
from typing import Any

from attrs import evolve

from purecart.display.cards import COLOURS, FONT_SIZE, LINE, SOFT, Text
from purecart.display.picture import Picture, picture
from purecart.display.svg import DRAWN_NODES, FADED
from purecart.display.text import cost_name, loss_name
from purecart.display.wording import price
from purecart.pruning.path import Path, Step
from purecart.selection.selection import Selection
from purecart.stage import staged
from purecart.tree.nodes import Address
from purecart.tree.tree import Tree

PIXELS_PER_INCH = 96


@staged
def plot(
    subject: Tree | Path | Selection,
    /,
    *,
    ax: Any = None,
    limit: int | None = DRAWN_NODES,
    cut: Step | Collection[Address] = (),
) -> Any:
    """Draw a tree as `to_svg` does, or a path's costs or a selection's errors; returns the axes.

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
    if not isinstance(subject, Path | Selection):
        raise TypeError(f"plot takes a Tree, Path or Selection, not {type(subject).__name__}")
    return _draw_curve(ax or pyplot.subplots(layout="constrained")[1], subject)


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


def _draw_curve(ax: Any, subject: Path | Selection) -> Any:
    path = subject if isinstance(subject, Path) else subject.path
    sizes = [step.n_leaves for step in path]
    line = {"color": COLOURS[0], "marker": "o", "markersize": 4 if len(path) < 100 else 1}
    if isinstance(subject, Path):
        ax.plot(sizes, [step.cost for step in path], **line)
        ax.set_ylabel(f"{cost_name(path)} cost")
    else:
        best, one_se = subject.best, evolve(subject, rule="1se")
        ax.errorbar(sizes, subject.errors, subject.std_errors, ecolor=LINE, elinewidth=1, **line)
        ax.axhline(
            one_se.ceiling, color=SOFT, linestyle="--", linewidth=1, label="least error + 1 SE"
        )
        label = f"chosen: α = {price(best.alpha)}, leaves = {best.n_leaves}"
        ax.plot(
            best.n_leaves, subject.errors[best.index], "D", color=COLOURS[5], zorder=5, label=label
        )
        ax.set_ylabel(f"held-out {loss_name(subject)}")
        ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1))
    ax.set(xlabel="leaves", xscale="log")
    ax.set_xticks(
        ticks := [m * 10**e for e in range(9) for m in (1, 2, 5) if m * 10**e <= sizes[0]],
        map(str, ticks),
    )
    ax.set_xticks([], minor=True)
    return ax
