"""Each node, and the key to the colours, as boxes and text."""

from functools import lru_cache
from typing import NamedTuple

from purecart.display.faces import Face, tint
from purecart.display.wording import width

INK, SOFT, LINE, TRACK, ACCENT = "#1f2328", "#4b535d", "#9aa4af", "#d5dae0", "#0550ae"
FONT_SIZE, LINE_HEIGHT, BAR_WIDTH = 12, 14, 64
SWATCH = 26
"""The room that a colour takes beside its name."""


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str
    outline: str = "none"


class Text(NamedTuple):
    """Centred on x, with its baseline at y."""

    x: float
    y: float
    text: str
    colour: str = INK
    bold: bool = False


class Card(NamedTuple):
    """Shapes around the middle of a node's top edge; its edge's label `rise`s above that."""

    shapes: list[Box | Text]
    width: float
    height: float
    rise: float = 0.0


def card(face: Face, lines: list[str], *, is_leaf: bool, is_highlighted: bool) -> Card:
    """The first line is its name."""
    size, height = box_width(lines), LINE_HEIGHT * len(lines) + 19
    fill, outline = (tint(face.colour, face.shade), face.colour) if is_leaf else ("#ffffff", LINE)
    shapes: list[Box | Text] = [
        Box(-size / 2, 0, size, height, fill, ACCENT if is_highlighted else outline),
        *(
            Text(0, 16 + LINE_HEIGHT * i, line, SOFT if i else INK, not i)
            for i, line in enumerate(lines)
        ),
        Box(-BAR_WIDTH / 2, height - 11, BAR_WIDTH, 5, "#ffffff" if is_leaf else TRACK),
    ]
    left = -BAR_WIDTH / 2
    for share, colour in face.bar:
        shapes.append(Box(left, height - 11, share * BAR_WIDTH, 5, colour))
        left += share * BAR_WIDTH
    for up, line in enumerate(reversed(face.edge)):
        shapes.append(Text(0, -5 - up * LINE_HEIGHT, line, SOFT if line.startswith("or ") else INK))
    return Card(
        shapes, max([size, *map(text_width, face.edge)]), height, len(face.edge) * LINE_HEIGHT + 4
    )


def box_width(lines: list[str]) -> float:
    return max(1.1 * text_width(lines[0]), BAR_WIDTH, *map(text_width, lines[1:])) + 12


def legend(heading: str, entries: list[tuple[str, str]], room: float) -> Card:
    """The heading, over a key to the colours in rows that fit the room."""
    rows: list[list[tuple[str, str, float]]] = [[]]
    for name, colour in entries:
        size = text_width(name) + SWATCH
        if rows[-1] and size + sum(each for *_, each in rows[-1]) > room:
            rows.append([])
        rows[-1].append((name, colour, size))
    widths = [sum(size for *_, size in row) for row in rows]
    shapes: list[Box | Text] = [Text(0, 10, heading, bold=True)]
    for place, (row, total) in enumerate(zip(rows, widths, strict=True)):
        left, top = -total / 2, 21 + 17 * place
        for name, colour, size in row:
            shapes += (
                Box(left + 6, top, 10, 10, colour),
                Text(left + 7 + size / 2, top + 9, name, SOFT),
            )
            left += size
    return Card(shapes, max(*widths, 1.1 * text_width(heading)), 21 + 17 * len(rows))


def text_width(text: str) -> float:
    """Pixels, on the generous side, since the reader's font is unknown."""
    return sum(map(_character_width, text))


@lru_cache(2**12)
def _character_width(character: str) -> float:
    if width(character) == 2 or character in "MWmw@%…":
        return 11.6 + 0.4 * (width(character) == 2)
    return 4.2 if character in "fijlrt.,:;'|!() ·" else 7.6 + 1.2 * character.isupper()
