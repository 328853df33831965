"""C4.5's own rules for cutting a number and choosing a column, as Weka's J48 has them."""

from math import inf, log2
from typing import Any

from purecart.arrays import Array
from purecart.engine.compiler import jitable
from purecart.engine.criterion import first_best

SLACK = 1e-6
"""How far apart two weights or gains may be and still count as equal."""

NEGLIGIBLE = 1e-3


@jitable
def best_cut(state: Any, cuts: Array, known: float) -> tuple[int, float]:
    """Each side needs a tenth of a class's fair share, and the gain pays for the cuts tried."""
    share, least = 0.1 * known * state.rows_in_quantum / state.n_classes, state.c45_leaf_rows
    rows = least if share <= least else 25.0 if share > 25 else share
    needed = (rows - SLACK) / state.rows_in_quantum
    tried = 0.0
    for cut in cuts:
        if needed <= cut.weight <= known - needed:
            tried += 1
        else:
            cut.score = -inf
    at, top = first_best(cuts, SLACK * state.weight)
    top -= log2(tried or 1.0) / state.rows_in_quantum
    return at if top > SLACK * state.weight else -1, top


@jitable
def rule_out_columns(state: Any, bests: Array, columns: Array) -> None:
    """Only a column whose gain is at least the average may win by its gain ratio."""
    total, count = 0.0, 0
    for column in range(len(bests)):
        if bests[column].gain > -inf and columns[column].is_averaged:
            total, count = total + bests[column].gain / state.weight, count + 1
    for best in bests:
        is_eligible = count > 0 and best.gain / state.weight >= total / count - NEGLIGIBLE
        best.score = best.score if is_eligible and best.score > SLACK else -inf
