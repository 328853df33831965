"""Many tests as arrays: the one definition of where a row goes."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np
from attrs import define

from purecart.arrays import Array, starts_of
from purecart.tree.schema import Schema
from purecart.tree.tests import Subset, Test, Threshold, check_test

UNKNOWN = -1
LARGEST_LOOKUP = 2**23


class Cells:
    """A features-by-rows matrix in either memory order, read one cell for each row."""

    def __init__(self, matrix: Array) -> None:
        self.n_rows = matrix.shape[1]
        is_by_row = not matrix.flags.c_contiguous
        self._flat: Array = (matrix.T if is_by_row else matrix).ravel()
        self.row_step = len(matrix) if is_by_row else 1
        self._feature_step: int = 1 if is_by_row else self.n_rows

    def read(self, features: Array, rows: Array) -> Array:
        """Overwrites `features`."""
        if self._feature_step != 1:
            features *= self._feature_step
        features += rows if self.row_step == 1 else rows * self.row_step
        return self._flat.take(features)

    def by_offset(self) -> "Cells":
        """The same cells, for rows that were multiplied by `row_step` once and for all."""
        cells = copy(self)
        cells.row_step = 1
        return cells


@define(eq=False, slots=False)
class Switchboard:
    """Test i reads `feature[i]` (-1 for none) and compares it with `threshold[i]`.

    Where that is NaN it looks the level up instead, in `listed`: rows of test, level code and
    child. `surrogates[k]` holds each test's k-th stand-in, which `reverse` may turn round.
    """

    feature: Array
    threshold: Array
    listed: Array
    missing: Array
    reverse: Array | None = None
    surrogates: Sequence["Switchboard"] = ()

    def answers(self, cells: Cells, tests: Array, rows: Array) -> Array:
        """The child that each row takes at its test, or UNKNOWN if no test or surrogate can say."""
        values = cells.read(self.feature.take(tests), rows)
        thresholds = self.threshold.take(tests)
        answers: Array = (values > thresholds).view(np.int8)
        if self.listed.size:
            answers = answers.astype(np.int32)
            asks = np.isnan(thresholds).nonzero()[0]
            answers[asks] = self._look_up(tests.take(asks), values.take(asks))
        if self.reverse is not None:
            answers ^= self.reverse.take(tests) & (answers != UNKNOWN)
        if np.isnan(values.min(initial=0)):
            answers[np.isnan(values).nonzero()[0]] = UNKNOWN
        for board in self.surrogates:
            open_ = (answers == UNKNOWN).nonzero()[0]
            open_ = open_[board.feature.take(tests.take(open_)) >= 0]
            if not len(open_):
                break
            answers[open_] = board.answers(cells, tests.take(open_), rows.take(open_))
        return answers

    def settle(self, answers: Array, tests: Array) -> Array:
        """The answers, with each unknown one sent the way of missing values."""
        if answers.min(initial=0) == UNKNOWN:
            unknown = (answers == UNKNOWN).nonzero()[0]
            answers[unknown] = self.missing.take(tests.take(unknown))
        return answers

    def _look_up(self, tests: Array, codes: Array) -> Array:
        starts, past, keys, table = self._lookup
        wanted = starts.take(tests) + np.fmin(codes, past.take(tests)).astype(np.intp)
        if keys is None:
            return table.take(wanted)
        found = keys.searchsorted(wanted)
        return np.where(
            keys.take(found, mode="clip") == wanted, table.take(found, mode="clip"), UNKNOWN
        )

    @cached_property
    def _lookup(self) -> tuple[Array, Array, Array | None, Array]:
        """A slot for each test and code, or sorted keys where slots would take too much room."""
        tests, codes, children = self.listed
        past = np.zeros(len(self.feature), np.intp)
        np.maximum.at(past, tests, codes + 1)
        starts = starts_of(past + 1)
        keys = starts.take(tests) + codes
        if (size := past.sum() + len(past)) > LARGEST_LOOKUP:
            order = keys.argsort()
            return starts, past, keys[order], children[order]
        table = np.full(size, UNKNOWN, np.int32)
        table[keys] = children
        return starts, past, None, table


def wire(tests: Sequence[Test | None], schema: Schema) -> Switchboard:
    """A switchboard for the tests; None stands for one that always answers 0."""
    board = _wire(tests, schema)
    stand_ins = [test.surrogates if test else () for test in tests]
    board.surrogates = boards = []
    for rank in range(max(map(len, stand_ins))):
        ranked = [each[rank] if rank < len(each) else None for each in stand_ins]
        boards.append(_wire([each.test if each else None for each in ranked], schema))
        boards[-1].reverse = np.array([bool(each and each.reverse) for each in ranked])
    np.maximum(board.feature, 0, out=board.feature)
    return board


def _wire(tests: Sequence[Test | None], schema: Schema) -> Switchboard:
    feature, threshold, missing = [-1] * len(tests), [np.inf] * len(tests), [0] * len(tests)
    listed: list[int] = []
    for index, test in enumerate(tests):
        if test is None:
            continue
        column = schema[test.feature]
        feature[index], missing[index] = schema.positions[test.feature], test.missing
        if isinstance(test, Threshold):
            threshold[index] = test.cut
            if column.kind != "number" or test.missing not in (0, 1):
                check_test(test, schema)
        elif isinstance(test, Subset) and column.levels and test.left + test.right == column.levels:
            threshold[index] = len(test.left) - 1  # in order, so no level needs a slot
        else:
            check_test(test, schema)
            threshold[index] = np.nan
            for child, group in enumerate(test.groups):
                for level in group:
                    listed += index, column.codes[level], child
    table = np.array(listed, np.intp).reshape(-1, 3).T
    return Switchboard(np.array(feature), np.array(threshold), table, np.array(missing))
