"""C4.5's pruning with subtree raising, in which a branch may give way to its heaviest child."""

from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from attrs import frozen

from purecart.arrays import TIE, Array
from purecart.data.dataset import Dataset
from purecart.editing.refit import recount, training_targets, with_totals_of
from purecart.families import Family
from purecart.prediction.assignment import Assignment, Router
from purecart.prediction.routing import matrix_of
from purecart.tree.nodes import Node, rebuilt
from purecart.tree.traversal import refold, trampoline
from purecart.tree.tree import Tree


class Shape(NamedTuple):
    """A subtree whose top is this node of the original; then its weight and estimated errors."""

    node: int
    children: Sequence["Shape"] = ()
    weight: float = 0.0
    errors: float = 0.0


Forest: TypeAlias = Sequence[Shape]


def prune_and_raise(
    tree: Tree, data: Dataset, estimate: Callable[[Any], Array], within: float
) -> Tree:
    """`estimate` gives errors from statistics, and a simpler tree wins `within` so many."""
    flat, rows = tree.flat, Assignment.at_root(data.total_weights)
    router = Router(flat.table, matrix_of(tree, data), tree.objective.fractional)
    pruner = _Pruner(router, training_targets(tree, data), tree.family, estimate, within)
    (pruned,) = trampoline(pruner.prune, flat.fold(map(Shape, range(len(flat))), Shape)[:1], rows)

    def build(shape: Shape, below: list[Node]) -> Node:
        return rebuilt(flat.nodes[shape.node], below)

    raised = tree.with_root(refold(pruned, lambda shape: shape.children, build))
    return recount(with_totals_of(raised, data), data, rows, keep_forecasts=True)


@frozen
class _Pruner:
    """Works on whole forests, so that rows go down all the subtrees of one depth together."""

    router: Router
    targets: Array
    family: Family
    estimate: Callable[[Any], Array]
    within: float

    def prune(self, forest: Forest, rows: Assignment) -> Generator[Any, Forest, Forest]:
        """Yields a forest and its rows where it would call itself."""
        below: Forest = []
        for frontier, here in reversed(list(self._frontiers(forest, rows))):
            leaves, children = self._as_leaves(frontier, here), iter(below)
            kept = [
                _over(leaf, [next(children) for _ in shape.children]) if shape.children else leaf
                for shape, leaf in zip(frontier, leaves, strict=True)
            ]
            # A leaf that is raised is the branch as a leaf, so only true subtrees are tried.
            heaviest = {i: _heaviest(shape) for i, shape in enumerate(kept) if shape.children}
            tried = [i for i, child in heaviest.items() if child.children]
            fed = self._as_trees([heaviest[i] for i in tried], _at(here, tried, frontier))
            as_raised, raised = dict(zip(tried, fed, strict=True)), []
            for i in heaviest:
                errors = as_raised.get(i, leaves[i].errors)
                if leaves[i].errors <= min(kept[i].errors, errors) + self.within:
                    kept[i] = leaves[i]
                elif errors <= kept[i].errors + self.within:
                    raised.append(i)
            if raised:
                again = yield [heaviest[i] for i in raised], _at(here, raised, frontier)
                for i, shape in zip(raised, again, strict=True):
                    kept[i] = shape
            below = kept
        return below

    def _as_leaves(self, frontier: Forest, here: Assignment) -> list[Shape]:
        table = here.statistics(self.targets, self.family, len(frontier))
        figures = zip(frontier, table.weight.tolist(), self.estimate(table).tolist(), strict=True)
        return [Shape(shape.node, (), weight, errors) for shape, weight, errors in figures]

    def _as_trees(self, forest: Forest, rows: Assignment) -> list[float]:
        """Each subtree's estimated errors, were it fed these rows."""
        totals, owner = np.zeros(len(forest)), np.arange(len(forest))
        for frontier, here in self._frontiers(forest, rows):
            arity = _arity(frontier)
            if not arity.all():
                errors = self.estimate(here.statistics(self.targets, self.family, len(frontier)))
                totals += np.bincount(owner, errors * (arity == 0), len(forest))
            owner = owner.repeat(arity)
        estimates: list[float] = totals.tolist()
        return estimates

    def _frontiers(self, frontier: Forest, here: Assignment) -> Iterator[tuple[Forest, Assignment]]:
        while frontier:
            yield frontier, here
            splits = np.array([shape.node for shape in frontier])
            here = self.router.step_down(here, splits, _arity(frontier))
            frontier = [child for shape in frontier for child in shape.children]


def _over(leaf: Shape, children: Forest) -> Shape:
    return Shape(leaf.node, children, leaf.weight, sum(child.errors for child in children))


def _heaviest(shape: Shape) -> Shape:
    """The last on a tie."""
    least = max(child.weight for child in shape.children) * (1 - TIE)
    return next(child for child in reversed(shape.children) if child.weight >= least)


def _arity(frontier: Forest) -> Array:
    return np.array([len(shape.children) for shape in frontier])


def _at(here: Assignment, positions: list[int], frontier: Forest) -> Assignment:
    return here.only(np.array(positions, np.intp), len(frontier))
