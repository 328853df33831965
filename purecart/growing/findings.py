"""What a search found for a whole level."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.growing.search_rules import Found
from purecart.growing.tally import Tally


class Findings:
    """The blocks' results side by side, columns by nodes, in each node's own `unit`."""

    def __init__(
        self, n_columns: int, tallies: list[Tally], results: Iterable[tuple[slice, Found]]
    ) -> None:
        scales = [(t.unit, t.tolerance, t.node_impurity, t.node_weight, t.quantum) for t in tallies]
        scale: Any = scales[0] if len(scales) == 1 else np.concatenate(scales, axis=1)
        self.unit, self.tolerance, self.impurity, self.weight, self.quantum = scale
        self.gain = np.full((n_columns, len(self.unit)), -np.inf)
        self.information = np.zeros(self.gain.shape)
        self.places = np.zeros((3, *self.gain.shape), np.intp)
        """The side for missing values, the last code on the left, and the first on the right."""
        self._groupings = []
        for nodes, found in results:
            at = found.column * len(self.unit) + np.arange(nodes.start, nodes.stop)
            self.gain.ravel()[at] = found.gain
            if found.information is not None:
                self.information.ravel()[at] = found.information
            for places, values in zip(
                self.places, (found.missing, found.cut, found.following), strict=True
            ):
                places.ravel()[at] = values
            if found.listed:
                self._groupings.append((at.ravel(), *found.listed))

    def first_best(self, scores: Array, tolerance: Array | float) -> Array:
        """At each node, the first column whose score ties with the top; -1 if there is none."""
        top = scores.max(axis=0)
        return np.where(top > -np.inf, (scores >= top - tolerance).argmax(axis=0), -1)

    def gain_ratio(self) -> Array:
        ratio: Array = self.gain / np.where(self.information > 0, self.information, 1.0)
        return ratio

    def n_levels(self) -> Array:
        """How many levels of each unordered column are present at each node."""
        counts = np.zeros(self.gain.shape, np.intp)
        for places, pairs, _, children in self._groupings:
            counts.ravel()[places] = np.bincount(pairs, children >= 0)
        return counts

    def listed(self, winners: Array) -> Array:
        """Rows of node, code and child, for the levels of the winning unordered columns."""
        parts = [np.empty((3, 0), np.intp)]
        for places, pairs, codes, children in self._groupings:
            columns, nodes = np.divmod(places, len(self.unit))
            at = ((winners.take(nodes) == columns).take(pairs) & (children >= 0)).nonzero()[0]
            parts.append(np.array([nodes.take(pairs.take(at)), codes.take(at), children.take(at)]))
        return np.concatenate(parts, axis=1)
