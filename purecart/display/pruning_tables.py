"""Links, paths and the choices made by validation, as tables of text."""

from purecart.display.wording import abridged, address_text, counted, price, scalar_text, table
from purecart.formatting import figure
from purecart.pruning.path import Path
from purecart.pruning.reasons import Links
from purecart.selection.selection import Selection
from purecart.selection.tuning import Tuning


def cost_name(path: Path) -> str:
    return path.cost if isinstance(path.cost, str) else getattr(path.cost, "__name__", "custom")


def loss_name(selection: Selection | Tuning) -> str:
    names = {"squared_error": "error", "brier": "Brier", "auc": "1 − AUC"}
    return names.get(selection.metric, selection.metric.replace("_", " "))


def loss_title(choice: Selection | Tuning) -> str:
    return f"{_how_scored(choice)} {loss_name(choice)}"


def _how_scored(choice: Selection | Tuning) -> str:
    return "cross-validated" if getattr(choice, "is_cross_validated", True) else "held-out"


def path_table(path: Path, limit: int | None) -> list[str]:
    schedule = path.schedule

    def row(index: int) -> list[str]:
        step, cut = path[index], schedule.cut_at(index)
        named = " ".join(map(address_text, sorted(map(schedule.flat.address, cut[:3]))))
        named += f" and {len(cut) - 3:,} more" if len(cut) > 3 else ""
        return [
            str(index),
            price(step.alpha),
            price(step.cp),
            str(step.n_leaves),
            figure(step.cost),
            named,
        ]

    header = ["step", "alpha", "cp", "leaves", "cost", "cut"]
    heading = f"pruning path by {cost_name(path)} cost: {counted(len(path), 'step')}"
    return [heading, *table(header, abridged(len(path), limit, row), ">>>>><")]


def _losses(choice: Selection | Tuning) -> tuple[list[str], list[tuple[float, ...]]]:
    names = [loss_name(choice), "std error", *["Brier", "std error"] * bool(choice.brier)]
    columns = [choice.errors, choice.std_errors, choice.brier, choice.brier_std_errors]
    return names, columns[: len(names)]


def tuning_table(tuning: Tuning, limit: int | None) -> list[str]:
    (names, losses), best = _losses(tuning), tuning.best_index

    def row(index: int) -> list[str]:
        figures = (figure(column[index], 4) for column in losses)
        return [scalar_text(tuning.values[index]), *figures, "← chosen" * (index == best)]

    rows = abridged(len(tuning.values), limit, row, best)
    heading = f"values with cross-validated errors (rule: {tuning.rule})"
    return [heading, *table(["value", *names, ""], rows, ">" * (1 + len(names)) + "<")]


def selection_table(selection: Selection, limit: int | None) -> list[str]:
    path, best, (names, losses) = selection.path, selection.best.index, _losses(selection)

    def row(index: int) -> list[str]:
        step = path[index]
        figures = [price(step.alpha), str(step.n_leaves), figure(step.cost)]
        figures += (figure(column[index], 4) for column in losses)
        return [str(index), *figures, "← chosen" * (index == best)]

    header = ["step", "alpha", "leaves", "cost", *names, ""]
    heading = (
        f"pruning path by {cost_name(path)} cost, with {_how_scored(selection)} errors "
        f"(rule: {selection.rule})"
    )
    return [
        heading,
        *table(header, abridged(len(path), limit, row, best), ">" * (len(header) - 1) + "<"),
    ]


def links_table(links: Links, limit: int | None) -> list[str]:
    def row(index: int) -> list[str]:
        link = links[index]
        terms = map(figure, (link.leaf_cost, link.subtree_cost, link.n_leaves, link.g))
        return [address_text(link.address), *terms, "← weakest" * link.is_weakest]

    return table(
        ["branch t", "C(t)", "C(T_t)", "|T_t|", "g(t)", ""],
        abridged(len(links), limit, row),
        "<>>>><",
    )
