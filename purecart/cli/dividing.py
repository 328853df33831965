"""Which rows the command learns from and scores on: at random, or in time order."""

from argparse import Namespace
from itertools import pairwise

import numpy as np

import purecart as pc
from purecart.selection.folds import Folds, refuse_counts_as_weights


def divided(data: pc.Dataset, options: Namespace) -> tuple[pc.Dataset, pc.Dataset, Folds]:
    """The rows to learn from, those to score on, and the folds of the first."""
    if not options.time_order:
        refuse_counts_as_weights(data)
        return *pc.holdout(data, test=options.test, seed=options.seed), options.folds
    if not 0 < options.test < 1:
        raise ValueError(f"--test must be a share between 0 and 1; got {options.test}")
    cut = min(len(data) - round(options.test * len(data)), len(data) - 1)
    if not 2 <= options.folds < cut:
        raise ValueError(f"--time-order needs 2 folds or more, and fewer than its {cut} rows")
    starts = [rows[0] for rows in np.array_split(np.arange(cut), options.folds + 1)]
    cuts = _between_groups(data, [*starts, cut])
    if len(cuts) < 3:
        raise ValueError("--time-order cannot hold out later rows without parting the --groups")
    folds = [(np.arange(start), np.arange(start, stop)) for start, stop in pairwise(cuts[1:])]
    return data.take(slice(cuts[-1])), data.take(slice(cuts[-1], None)), folds


def _between_groups(data: pc.Dataset, cuts: list[int]) -> list[int]:
    """Moves each cut back until no group lies on both sides of it."""
    if data.groups is None:
        return cuts
    rows, last = np.arange(len(data)), np.zeros(data.groups.max() + 1, np.intp)
    np.maximum.at(last, data.groups, rows)
    clear = np.append(0, 1 + rows[np.maximum.accumulate(last[data.groups]) == rows])
    return sorted(set(clear[clear.searchsorted(cuts, side="right") - 1].tolist()))
