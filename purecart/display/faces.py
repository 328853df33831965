"""What a picture says of each node, whatever then draws it."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from purecart.analysis.edges import edges_of
from purecart.analysis.regions import Among
from purecart.display.figures import chance_text, digits_for, figure_name, percent
from purecart.display.names import short_forms
from purecart.display.wording import comparison, level_text, width
from purecart.formatting import readable, shown
from purecart.prediction.forecasts import class_named, figures_of, forecasts_of
from purecart.tree.nodes import Branch
from purecart.tree.tree import Tree

# Okabe and Ito's colours, which the common kinds of colour blindness can tell apart; then Tol's.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#d6c832", "#6f5bd0", "#999933", "#882255", "#44aa99", "#8c6d46"),
)
RISK, AMOUNT, OTHERS = COLOURS[5], COLOURS[0], "#9aa4af"
LIGHTEST, DARKEST = 0.04, 0.42
LONGEST_CUT, WRAP_AT, LABEL_LINES = 16, 20, 3


class Face(NamedTuple):
    """A node's texts; its `shade` of `colour` as a leaf, from 0 to 1; and the parts of its bar."""

    feature: str
    value: str
    rate: str
    size: str
    colour: str
    shade: float
    bar: list[tuple[float, str]]
    edge: list[str]


class Faces:
    """One class's probability, or a number, sets the shade and the bar. With more classes and none
    named, the colour is the predicted one's and the bar has them all."""

    def __init__(
        self, tree: Tree, of: Any = None, digits: int | None = None, *, in_full: bool = False
    ) -> None:
        if digits is not None and digits not in range(1, 18):
            raise ValueError(f"digits must be a whole number from 1 to 17; got {digits!r}")
        self.tree, self.digits, self.code = tree, digits, class_named(tree, of)
        self.figures = figures_of(tree, of)
        of_leaves = self.figures[tree.flat.arity == 0]
        self.low, self.high = float(of_leaves.min()), float(of_leaves.max())
        self.in_full = in_full
        self._levels: dict[str, dict[str, str]] = {}

    def __getitem__(self, index: int) -> Face:
        node, number = self.tree.flat.nodes[index], float(self.figures[index])
        level = min(max((number - self.low) / (self.high - self.low or 1), 0), 1)
        if not self.tree.schema.classes:
            value, colour, bar = self._number(number), AMOUNT, [(level, AMOUNT)]
            rate = f"{figure_name(self.tree, None).split()[-1]} {value}"
        elif self.code is None:
            value, bar = self._name(node.value), self._class_bar(index)
            colour, level = class_colour(int(self.tree.flat.outcomes[index])), 0.6 * number
            rate = chance_text(self._percent(number), value)
        else:
            value, colour, bar = self._name(node.value), RISK, [(number, RISK)]
            rate = chance_text(
                self._percent(number), self._name(self.tree.schema.classes[self.code])
            )
        feature = self._name(node.test.feature) if isinstance(node, Branch) else ""
        size, shade = self._size(node.stats), LIGHTEST + (DARKEST - LIGHTEST) * level
        return Face(feature, value, rate, size, colour, shade, bar, self._edge(index))

    def key(self) -> list[tuple[str, str]]:
        """The colours and what they mean."""
        classes = self.tree.schema.classes
        if not classes:
            span = f"from {self._number(self.low)} to {self._number(self.high)}"
            entries = [(f"bar and shade: {figure_name(self.tree, None)}, {span}", AMOUNT)]
        elif self.code is None:
            entries = list(zip(map(self._name, classes), COLOURS, strict=False))
            entries += [("others", OTHERS)] * (len(classes) > len(COLOURS))
        else:
            entries = [(f"bar and shade: probability of {self._name(classes[self.code])}", RISK)]
        if any(isinstance(node, Branch) and node.test.surrogates for node in self.tree.flat.nodes):
            entries.append(("* after surrogates", "none"))
        return entries

    @cached_property
    def _names(self) -> dict[str, str]:
        return short_forms(map(shown, (*self.tree.schema.names, *self.tree.schema.classes)))

    def _name(self, value: Any) -> str:
        return shown(value) if self.in_full else self._names[shown(value)]

    def _number(self, number: float) -> str:
        return readable(number, self.digits or digits_for(self.tree))

    def _percent(self, share: float) -> str:
        return f"{readable(100 * share, self.digits)}%" if self.digits else percent(share)

    def _size(self, stats: Any) -> str:
        field = "exposure" if self.tree.schema.exposure else "weight"
        name = "n =" if field == "weight" and self.tree.objective.mean_weight == 1 else field
        own, whole = getattr(stats, field), getattr(self.tree.root.stats, field)
        return f"{name} {readable(own, 4)} · {self._percent(min(own / (whole or 1), 1))}"

    @cached_property
    def _probabilities(self) -> Any:
        table = forecasts_of(self.tree.flat).expectations()
        starts = np.append(0, table.sizes.cumsum())
        return table.values.tolist(), table.columns.tolist(), starts.tolist()

    def _class_bar(self, index: int) -> list[tuple[float, str]]:
        shares, codes, starts = self._probabilities
        parts = dict.fromkeys((*COLOURS, OTHERS), 0.0)
        for at in range(starts[index], starts[index + 1]):
            parts[class_colour(codes[at])] += shares[at]
        return [(share, colour) for colour, share in parts.items() if share]

    def _edge(self, index: int) -> list[str]:
        """What leads to a node, in a few short lines."""
        if not index:
            return []
        side = edges_of(self.tree).side(index)
        test = self.tree.flat.nodes[self.tree.flat.parent[index]].test
        if not side.has_values:
            return ["missing" if side.missing else "never"]
        tail = ["or missing" + "*" * bool(test.surrogates)] * side.missing
        if isinstance(side, Among) and self.in_full:
            return _wrapped(list(map(level_text, side.in_order)), most=None) + tail
        if isinstance(side, Among):
            if side.feature.name not in self._levels:
                self._levels[side.feature.name] = short_forms(map(level_text, side.feature.levels))
            short = self._levels[side.feature.name]
            levels = [short[level_text(each)] for each in side.in_order]
            return _wrapped(levels, LABEL_LINES - len(tail)) + tail
        words = comparison(side).replace("<=", "≤").removeprefix("is ")
        is_exact = self.in_full and not self.digits
        if side.feature.kind == "number" and np.isfinite(test.cut) and not is_exact:
            cut = readable(test.cut, self.digits or (6 if len(words) > LONGEST_CUT else 15))
            words = f"{words[0]} {'about ' * (float(cut.replace(',', '')) != test.cut)}{cut}"
        return [words, *tail]


def class_colour(code: int) -> str:
    return COLOURS[code] if code < len(COLOURS) else OTHERS


def tint(colour: str, shade: float) -> str:
    """So much of the colour, over white."""
    return "#" + "".join(
        f"{round(255 - shade * (255 - part)):02x}" for part in bytes.fromhex(colour[1:])
    )


def _wrapped(levels: list[str], most: int | None) -> list[str]:
    lines: list[list[str]] = [[]]
    for level in levels:
        if lines[-1] and width(", ".join([*lines[-1], level])) > WRAP_AT:
            if len(lines) == most:
                lines[-1].append(f"+{len(levels) - sum(map(len, lines)):,}")
                break
            lines.append([])
        lines[-1].append(level)
    return ",\n".join(map(", ".join, lines)).split("\n")
