"""One self-contained page that steps through a pruning path. Its steps all come from here."""

import json
from html import escape
from importlib.resources import files
from typing import Any

from attrs import evolve

from purecart.analysis.edges import edges_of
from purecart.display.cards import BAR_WIDTH, box_width, text_width
from purecart.display.faces import Faces
from purecart.display.figures import notes_on, stats_text, value_text
from purecart.display.pruning_tables import cost_name, loss_title
from purecart.display.sentences import offers_choice
from purecart.display.wording import condition_text, price
from purecart.formatting import shown
from purecart.pruning.path import Path, pruning_path
from purecart.selection.selection import Selection
from purecart.stage import staged
from purecart.tree.tree import Tree

MOST_LEAVES = 25_000
"""The page starts at the first step that is no larger, or at the chosen one."""
SCRIPTS = ("model.js", "view.js", "charts.js", "panels.js", "controls.js")


@staged
def to_html(subject: Tree | Path | Selection, /, *, of: Any = None) -> str:
    """The explorer: a page that steps through weakest-link pruning, and needs no network.

    >>> pc.to_html(tree)[:15]
    '<!doctype html>'
    """
    if not isinstance(subject, Tree | Path | Selection):
        raise TypeError(f"to_html takes a Tree, Path or Selection, not {type(subject).__name__}")
    selection = subject if isinstance(subject, Selection) else None
    source = subject.path if isinstance(subject, Selection) else subject
    path = pruning_path(source) if isinstance(source, Tree) else source
    tree, chosen = path.source, selection.best.index if selection else None
    start = next(
        step.index for step in path if step.n_leaves <= MOST_LEAVES or step.index == chosen
    )
    faces = Faces(tree, of)
    data = {
        "nodes": _nodes(path, faces, start),
        "steps": _steps(path, selection, start),
        "chosen": chosen,
        "ceiling": selection and evolve(selection, rule="1se").ceiling,
        "names": {
            "curve": loss_title(selection) if selection else f"{cost_name(path)} cost",
            "cost": cost_name(path),
            "stats": tree.family.stats_heading(),
        },
        "key": faces.key(),
        "notes": list(notes_on(tree)),
        "barWidth": BAR_WIDTH,
    }
    slots = (
        escape(f"Pruning a {tree.family.title} tree for {shown(tree.schema.target)}"),
        _source("style.css"),
        # No "<" is left in the data, so no name can close its script element.
        json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        "\n".join(map(_source, SCRIPTS)),
        "",
    )
    return "".join(map(str.__add__, _source("page.html").split("{{slot}}"), slots))


def _source(name: str) -> str:
    return files(__package__).joinpath("page", name).read_text("utf-8")


def _nodes(path: Path, faces: Faces, start: int) -> dict[str, tuple[Any, ...]]:
    """A list for each field, which is far shorter than a record for each node."""
    tree, schedule = path.source, path.schedule
    indices = (schedule.gone > start).nonzero()[0].tolist()
    place, edges = {index: position for position, index in enumerate(indices)}, edges_of(tree)

    def record(index: int) -> dict[str, Any]:
        node, face, parent = tree.flat.nodes[index], faces[index], int(tree.flat.parent[index])
        tested = tree.flat.nodes[parent].test.feature if index else ""
        condition = next((c for c in edges.rule(index) if c.feature.name == tested), None)
        titles = face.feature, face.value if tree.schema.classes else face.rate
        return face._asdict() | {
            "shade": round(face.shade, 3),
            "bar": [(round(share, 3), colour) for share, colour in face.bar],
            "width": round(max(box_width([name, face.rate, face.size]) for name in titles)),
            "edgeWidth": round(max(map(text_width, face.edge), default=0)),
            "parent": place[parent],
            "leafFrom": int(schedule.step[index]),
            "weight": float(node.stats.weight),
            "cost": float(schedule.costs[index]),
            "tests": shown(node.test.feature) if face.feature else "",
            "condition": condition_text(condition) if condition else "",
            "hasChoice": offers_choice(condition),
            "predicts": value_text(tree, node.value),
            "stats": stats_text(tree, node.stats),
        }

    records = list(map(record, indices))
    return {name: tuple(each[name] for each in records) for name in records[0]}


def _steps(path: Path, selection: Selection | None, start: int) -> list[dict[str, Any]]:
    return [
        {
            "index": step.index,
            "alpha": step.alpha,
            "price": float(price(step.alpha)),
            "leaves": step.n_leaves,
            "cost": step.cost,
            "y": selection.errors[step.index] if selection else step.cost,
            "spread": selection.std_errors[step.index] if selection else 0,
            "brier": selection.brier[step.index] if selection and selection.brier else None,
        }
        for step in path[start:]
    ]
