"""Random columns for each node, drawn from its place in the tree so that threads change nothing."""

from typing import Any

from purecart.arrays import Array
from purecart.engine.compiler import jitable
from purecart.engine.sorted_index import POSITION, differ


@jitable
def scramble(seed: int) -> int:
    """A 32-bit hash, whose products stay within 63 bits."""
    seed = ((seed ^ seed >> 16) * 0x21F0AAAD + 0x3779B9) & POSITION
    seed = ((seed ^ seed >> 15) * 0x735A2D97) & POSITION
    return seed ^ seed >> 15


@jitable
def draw_columns(state: Any, bests: Array, index: Array, waiting: Any) -> None:
    """Marks `max_features` of the columns that vary at the node, each set of them as likely."""
    wanted, left, seed = state.max_features, 0, waiting.seed
    for column in range(len(bests)):
        bests[column].is_drawn = differ(
            index[column, waiting.start], index[column, waiting.stop - 1]
        )
        left += bests[column].is_drawn
    for best in bests[: len(bests) * (wanted < left)]:
        if best.is_drawn and wanted < left:
            seed = scramble(seed)
            best.is_drawn = seed % left < wanted
            wanted, left = wanted - best.is_drawn, left - 1
