"""One self-contained page that steps through a pruning path. Its figures all come from here."""

import json
from html import escape
from importlib.resources import files
from typing import Any

from attrs import evolve

from purecart.display.cards import CARD_HEIGHT, Card, Deck, legend
from purecart.display.outline import forecast_text, title
from purecart.display.picture import GAP, ROW_HEIGHT, tidy
from purecart.display.svg import card_svg
from purecart.display.text import cost_name, loss_name, to_text
from purecart.display.wording import condition_text, price
from purecart.formatting import figure
from purecart.pruning.path import Path, pruning_path
from purecart.pruning.reasons import explain
from purecart.selection.selection import Selection
from purecart.stage import staged
from purecart.tree.tree import Tree

MOST_LEAVES = 2_500
"""The page starts at the first step that is no larger."""


@staged
def to_html(subject: Tree | Path | Selection, /) -> str:
    """The explorer: a page with a slider through α, which needs no network.

    >>> pc.to_html(tree)[:15]
    '<!doctype html>'
    """
    if not isinstance(subject, Tree | Path | Selection):
        raise TypeError(f"to_html takes a Tree, Path or Selection, not {type(subject).__name__}")
    selection = subject if isinstance(subject, Selection) else None
    source = subject.path if isinstance(subject, Selection) else subject
    path = pruning_path(source) if isinstance(source, Tree) else source
    start = next(step.index for step in path if step.n_leaves <= MOST_LEAVES)
    schedule, key = path.schedule, legend(path.source)
    indices = (schedule.gone > start).nonzero()[0].tolist()
    nodes, widths = _nodes(path, indices, start)
    data = {
        "nodes": nodes,
        "steps": _steps(path, selection, start),
        "layouts": _layouts(path, indices, widths, start),
        "chosen": selection and selection.best.index,
        "ceiling": selection and evolve(selection, rule="1se").ceiling,
        "curve": f"held-out {loss_name(selection)}" if selection else f"{cost_name(path)} cost",
        "legend": {"svg": card_svg(Card(key.shapes[1:], key.width)), "width": key.width},
        "sizes": {"card": CARD_HEIGHT, "row": ROW_HEIGHT, "gap": GAP},
    }
    head, middle, tail = (
        files(__package__).joinpath("explorer.html").read_text("utf-8").split("{{slot}}")
    )
    # No "<" is left in the data, so no name can close its script element.
    embedded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return head + escape(f"Pruning a {title(path.source)}") + middle + embedded + tail


def _nodes(
    path: Path, indices: list[int], start: int
) -> tuple[list[dict[str, Any]], dict[int, float]]:
    tree, schedule = path.source, path.schedule
    flat, deck = tree.flat, Deck(tree)
    place = {index: position for position, index in enumerate(indices)}
    nodes, widths = [], {}
    for index in indices:
        node, leaf = flat.nodes[index], deck.card(index, False)
        branch = deck.card(index, True) if schedule.step[index] > start else leaf
        widths[index] = max(leaf.width, branch.width)
        facts = (
            f"As a leaf it predicts {forecast_text(node, tree)}. "
            f"Weight {figure(node.stats.weight)}; "
            f"{tree.family.stats_heading()}: {tree.family.stats_text(node.stats)}."
        )
        facts += (
            f"\nRows come here when {condition_text(deck.edge(index)[1], 100)}." if index else ""
        )
        why = (
            to_text(explain(schedule, index))
            if flat.arity[index]
            else "It is a leaf of the full tree."
        )
        nodes.append(
            {
                "parent": place[int(flat.parent[index])],
                "depth": int(flat.depth[index]),
                "leafFrom": int(schedule.step[index]),
                "goneFrom": int(schedule.gone[index]),
                "asLeaf": card_svg(leaf),
                "asBranch": "" if branch is leaf else card_svg(branch),
                "width": round(widths[index]),
                "rise": leaf.rise,
                "about": f"{why}\n{facts}",
            }
        )
    return nodes, widths


def _steps(path: Path, selection: Selection | None, start: int) -> list[dict[str, Any]]:
    steps = []
    for step in path[start:]:
        figures = {
            "α": f"{price(step.alpha)} to {figure(step.next_alpha).replace('inf', '∞')}",
            "leaves": figure(step.n_leaves),
            "cost": figure(step.cost),
        }
        height, spread = step.cost, 0.0
        if selection:
            height, spread = selection.errors[step.index], selection.std_errors[step.index]
            figures[f"held-out {loss_name(selection)}"] = (
                f"{figure(height, 4)} ± {figure(spread, 2)}"
            )
            if selection.brier:
                figures["Brier score"] = figure(selection.brier[step.index], 4)
        steps.append(
            {
                "index": step.index,
                "leaves": step.n_leaves,
                "y": height,
                "spread": spread,
                "figures": figures,
            }
        )
    return steps


def _layouts(
    path: Path, indices: list[int], widths: dict[int, float], start: int
) -> list[dict[str, Any]]:
    """Places for the nodes that are left, anew at each step, or each tenth lost while large."""
    schedule, flat = path.schedule, path.source.flat
    layouts: list[dict[str, Any]] = []
    laid_out = 2 * MOST_LEAVES
    for step in path[start:]:
        if step.n_leaves > max(0.9 * laid_out, 50):
            continue
        laid_out, branches = step.n_leaves, (schedule.step > step.index).nonzero()[0].tolist()
        opened = {i: flat.children(i) for i in branches}
        xs, _ = tidy(opened, widths)
        places = {
            position: round(xs[index] - xs[0])
            for position, index in enumerate(indices)
            if index in xs
        }
        layouts.append({"from": step.index, "x": places})
    return layouts
