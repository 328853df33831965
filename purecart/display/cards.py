"""Each node, and the key to the colours, as boxes and text."""

from typing import Any, NamedTuple

from purecart.analysis.meaning import meaning
from purecart.analysis.regions import Among, Condition
from purecart.display.outline import title
from purecart.display.wording import comparison, counted, levels_of, width
from purecart.families.numeric import Numeric
from purecart.formatting import figure, shown
from purecart.tree.tree import Tree

# Okabe and Ito's colours, which the common kinds of colour blindness can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#000000")
INK, SOFT, LINE, OTHERS = "#1f2328", "#59636e", "#9aa4af", "#b6bcc3"
FONT_SIZE, LINE_HEIGHT, CARD_HEIGHT = 12, 14, 50
LONGEST_LABEL, LONGEST_CUT, WRAP_AT = 32, 16, 18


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
    """Shapes around the middle of a node's top edge; its edge's label stands above that."""

    shapes: list[Box | Text]
    width: float
    rise: float = 0.0


class Deck:
    """Makes the cards of one tree."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.outcomes = tree, tree.flat.outcomes
        self.low, self.high = float(self.outcomes.min()), float(self.outcomes.max())
        self._sides: dict[int, list[Condition]] = {}

    def card(self, index: int, is_open: bool, hidden: int = 0) -> Card:
        flat, schema = self.tree.flat, self.tree.schema
        node = flat.nodes[index]
        name = _clipped(
            shown(node.test.feature) if is_open else self.tree.family.value_text(node.value)
        )
        note = f"n = {figure(node.stats.weight, 4)}"
        note += f", +{counted(hidden, 'leaf', 'leaves')}" if hidden else ""
        size = max(text_width(name) * 1.1, text_width(note), 44) + 16
        if schema.classes:
            colour = class_colour(int(self.outcomes[index]))
            parts = node.proba or [count / (node.stats.weight or 1) for count in node.stats.counts]
            shares = [(part, class_colour(k)) for k, part in enumerate(parts) if part]
        else:
            level = (node.value - self.low) / (self.high - self.low or 1)
            colour, shares = COLOURS[0], [(level, COLOURS[0])]
        fill, outline = ("#ffffff", LINE) if is_open else (_tint(colour), colour)
        shapes: list[Box | Text] = [
            Box(-size / 2, 0, size, CARD_HEIGHT, fill, outline),
            Text(0, 17, name, bold=True),
            Text(0, 32, note, SOFT),
            Box(6 - size / 2, 38, size - 12, 6, "#dfe3e8"),
        ]
        left = 6 - size / 2
        for share, shade in shares:
            shapes.append(Box(left, 38, share * (size - 12), 6, shade))
            left += share * (size - 12)
        label = self.edge_label(index)
        for up, line in enumerate(reversed(label)):
            shapes.append(
                Text(0, -5 - up * LINE_HEIGHT, line, SOFT if line.startswith("or ") else INK)
            )
        return Card(shapes, max([size, *map(text_width, label)]), len(label) * LINE_HEIGHT + 4)

    def edge(self, index: int) -> tuple[Any, Condition]:
        """The test above a node, and the side of it that leads there."""
        flat = self.tree.flat
        parent = int(flat.parent[index])
        branch = flat.nodes[parent]
        if parent not in self._sides:
            self._sides[parent] = meaning(branch.test, self.tree.schema).sides
        return branch.test, self._sides[parent][index - flat.first[parent]]

    def edge_label(self, index: int) -> list[str]:
        """What leads to a node, in three short lines or fewer."""
        if not index:
            return []
        test, side = self.edge(index)
        if not side.has_values:
            return ["missing"]
        tail = ["or missing" + "*" * bool(test.surrogates)] * side.missing
        if isinstance(side, Among):
            return [*_wrapped(levels_of(side), 3 - len(tail)), *tail]
        words = comparison(side).replace("<=", "≤").removeprefix("is ")
        if side.feature.kind == "number" and len(words) > LONGEST_CUT:
            words = f"{words[0]} ~{test.cut:.7g}"
        return [words, *tail]


def legend(tree: Tree) -> Card:
    """The title, over a key to the colours."""
    classes, heading = tree.schema.classes, title(tree)
    names = [_clipped(shown(name)) for name in classes[: len(COLOURS)]] + ["others"] * (
        len(classes) > len(COLOURS)
    )
    if isinstance(tree.family, Numeric):
        values = tree.flat.outcomes
        names = [f"{tree.family.value_name}, from {figure(values.min())} to {figure(values.max())}"]
    entries = [(name, class_colour(code)) for code, name in enumerate(names)]
    if any(getattr(node, "test", None) and node.test.surrogates for node in tree.flat.nodes):
        entries.append(("* after surrogates", "none"))
    total = sum(text_width(name) + 26 for name, _ in entries)
    shapes: list[Box | Text] = [Text(0, 10, heading, bold=True)]
    left = -total / 2
    for name, colour in entries:
        shapes += Box(left, 21, 10, 10, colour), Text(left + 14 + text_width(name) / 2, 30, name)
        left += text_width(name) + 26
    return Card(shapes, max(total, 1.1 * text_width(heading)))


def class_colour(code: int) -> str:
    return COLOURS[code] if code < len(COLOURS) else OTHERS


def text_width(text: str) -> float:
    """Pixels, on the generous side, since the reader's font is unknown."""
    return sum(
        12.0 * (width(c) == 2 or c in "MWmw@%…")
        or (4.6 if c in "fijlrt.,:;'|!() " else 7.7 + 1.3 * c.isupper())
        for c in text
    )


def _clipped(text: str) -> str:
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"


def _wrapped(levels: list[str], most: int) -> list[str]:
    lines: list[list[str]] = [[]]
    for level in map(_clipped, levels):
        if lines[-1] and width(", ".join([*lines[-1], level])) > WRAP_AT:
            if len(lines) == most:
                lines[-1].append(f"+{len(levels) - sum(map(len, lines))}")
                break
            lines.append([])
        lines[-1].append(level)
    return ",\n".join(map(", ".join, lines)).split("\n")


def _tint(colour: str) -> str:
    return "#" + "".join(
        f"{round(255 - 0.16 * (255 - part)):02x}" for part in bytes.fromhex(colour[1:])
    )
