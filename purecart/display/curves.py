"""Costs and held-out errors as curves on matplotlib axes."""

from collections.abc import Sequence
from typing import Any

from attrs import evolve

from purecart.display.cards import COLOURS, LINE, SOFT
from purecart.display.text import cost_name, loss_name
from purecart.display.wording import prediction, price
from purecart.pruning.path import Path
from purecart.selection.selection import Selection
from purecart.selection.tuning import Tuning

MOST_TICKS = 12


def draw_path(ax: Any, subject: Path | Selection) -> Any:
    path = subject if isinstance(subject, Path) else subject.path
    sizes = [step.n_leaves for step in path]
    if isinstance(subject, Path):
        ax.plot(sizes, [step.cost for step in path], **_line(len(path)))
        ax.set_ylabel(f"{cost_name(path)} cost")
    else:
        best = subject.best
        label = f"α = {price(best.alpha)}, leaves = {best.n_leaves}"
        _draw_errors(ax, subject, sizes, best.index, label)
    ax.set(xlabel="leaves", xscale="log")
    ticks = [m * 10**e for e in range(9) for m in (1, 2, 5) if m * 10**e <= sizes[0]]
    ax.set_xticks(ticks, map(str, ticks))
    ax.set_xticks([], minor=True)
    return ax


def draw_tuning(ax: Any, tuning: Tuning) -> Any:
    """The values stand evenly, in their order, since they need not be numbers."""
    places, names = range(len(tuning.values)), list(map(prediction, tuning.values))
    _draw_errors(ax, tuning, places, tuning.best_index, names[tuning.best_index])
    step = -(-len(places) // MOST_TICKS)
    ax.set_xticks(places[::step], names[::step], parse_math=False)
    ax.set_xlabel("value")
    return ax


def _draw_errors(
    ax: Any, choice: Selection | Tuning, xs: Sequence[int], best: int, name: str
) -> None:
    ax.errorbar(xs, choice.errors, choice.std_errors, ecolor=LINE, elinewidth=1, **_line(len(xs)))
    ceiling = evolve(choice, rule="1se").ceiling
    ax.axhline(ceiling, color=SOFT, linestyle="--", linewidth=1, label="least error + 1 SE")
    ax.plot(xs[best], choice.errors[best], "D", color=COLOURS[5], zorder=5, label=f"chosen: {name}")
    ax.set_ylabel(f"held-out {loss_name(choice)}")
    for text in ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1)).get_texts():
        text.set_parse_math(False)


def _line(points: int) -> dict[str, Any]:
    return {"color": COLOURS[0], "marker": "o", "markersize": 4 if points < 100 else 1}
