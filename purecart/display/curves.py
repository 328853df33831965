"""Costs and held-out errors as curves on matplotlib axes."""

from collections.abc import Callable, Sequence
from typing import Any

from attrs import evolve

from purecart.analysis.survival import SurvivalCurves
from purecart.display.cards import LINE, SOFT
from purecart.display.faces import COLOURS, class_colour
from purecart.display.pruning_tables import cost_name, loss_title
from purecart.display.wording import price, scalar_text
from purecart.pruning.path import Path
from purecart.selection.selection import Selection
from purecart.selection.tuning import Tuning

MOST_TICKS = 12
MOST_LINES = 12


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
    places, names = range(len(tuning.values)), list(map(scalar_text, tuning.values))
    _draw_errors(ax, tuning, places, tuning.best_index, names[tuning.best_index])
    step = -(-len(places) // MOST_TICKS)
    ax.set_xticks(places[::step], names[::step], parse_math=False)
    ax.set_xlabel("value")
    return ax


def draw_envelope(ax: Any, subject: Path | Selection) -> Any:
    """The envelope of every step, and the lines of the smallest trees and of the largest."""
    path = subject if isinstance(subject, Path) else subject.path
    end = 1.2 * path[-1].alpha or 1.0
    alphas = [*(step.alpha for step in path), end]
    lowest = [
        step.cost + alpha * step.n_leaves
        for step, alpha in zip([*path, path[-1]], alphas, strict=True)
    ]
    for step in {step.index: step for step in (path[0], *path[-MOST_LINES:])}.values():
        ax.plot([0, end], [step.cost, step.cost + end * step.n_leaves], color=LINE, linewidth=1)
    ax.plot(
        alphas, lowest, linewidth=2, label="lower envelope", **_line(len(path)), markevery=slice(-1)
    )
    if isinstance(subject, Selection):
        best = subject.best
        ax.axvline(
            best.alpha, color=COLOURS[5], linestyle="--", label=f"chosen: α = {price(best.alpha)}"
        )
    reach = lowest[-1] - lowest[0] or 1.0
    ax.set(xlim=(0, end), ylim=(lowest[0] - reach / 20, lowest[-1] + reach / 3))
    ax.set(xlabel="α", ylabel=f"C_α(T), by {cost_name(path)} cost")
    ax.legend(frameon=False, loc="lower right")
    return ax


def draw_survival(ax: Any, curves: SurvivalCurves) -> Any:
    for curve in (curve for curve in curves if curve.times):
        style = {"color": class_colour(curve.leaf), "where": "post"}
        label = f"leaf {curve.leaf}" if curve.leaf < len(COLOURS) else None
        ax.step([0, *curve.times], [1, *curve.survival], label=label, **style)
    ax.set(xlabel="time", ylabel="share without the event", ylim=(0, 1.02), xlim=(0, None))
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


CURVES: dict[type, Callable[[Any, Any], Any]] = {
    Path: draw_path,
    Selection: draw_path,
    Tuning: draw_tuning,
    SurvivalCurves: draw_survival,
}


def _draw_errors(
    ax: Any, choice: Selection | Tuning, xs: Sequence[int], best: int, name: str
) -> None:
    ax.errorbar(xs, choice.errors, choice.std_errors, ecolor=LINE, elinewidth=1, **_line(len(xs)))
    ceiling = evolve(choice, rule="1se").ceiling
    ax.axhline(ceiling, color=SOFT, linestyle="--", linewidth=1, label="least error + 1 SE")
    ax.plot(xs[best], choice.errors[best], "D", color=COLOURS[5], zorder=5, label=f"chosen: {name}")
    ax.set_ylabel(loss_title(choice))
    for text in ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1)).get_texts():
        text.set_parse_math(False)


def _line(points: int) -> dict[str, Any]:
    return {"color": COLOURS[0], "marker": "o", "markersize": 4 if points < 100 else 1}
