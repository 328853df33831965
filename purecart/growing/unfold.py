"""The general grower, which says in a few lines what the engine does."""

from collections import deque
from collections.abc import Callable, Iterator

from purecart.arrays import positions_by_code
from purecart.data.dataset import Dataset
from purecart.growing.criteria import Criterion, family_under
from purecart.prediction.assignment import Assignment, children_of
from purecart.stage import staged
from purecart.tree.nodes import Address, Label, assemble
from purecart.tree.tests import Test, arity, check_test
from purecart.tree.tree import Tree

MOST_IDLE_TESTS = 100


@staged
def unfold(
    data: Dataset,
    /,
    *,
    choose: Callable[[Dataset, Address], Test | None],
    criterion: Criterion = None,
) -> Tree:
    """Grow a tree in which `choose(rows, address)` gives each node its test, or None for a leaf.

    It is not asked about a node that no row reaches. `criterion` is the tree's cost, as in `cart`.

    >>> def best(rows, address):
    ...     return pc.split_scores(rows)[0].test if len(set(rows.y)) > 1 else None
    >>> pc.unfold(loan, choose=best) == pc.cart(loan)
    True
    """
    family = family_under(data, criterion)

    def labels() -> Iterator[Label]:
        """Breadth first. A node waits with its parent's value, and a count of idle tests above."""
        waiting = deque([(data.take(data.total_weights > 0), Address(), None, 0)])
        while waiting:
            rows, address, value, idle = waiting.popleft()
            truth = family.truth(rows.observed(data.schema))
            here = Assignment.at_root(rows.total_weights)
            (stats,) = family.stats(here.statistics(truth, family, 1))
            value = family.value(stats) if len(rows) else value
            test = choose(rows, address) if len(rows) else None
            parts = [] if test is None else _parts(rows, test, address, idle)
            for position, part in enumerate(parts):
                waiting.append(
                    (part, (*address, position), value, (idle + 1) * (len(part) == len(rows)))
                )
            yield test, len(parts), value, stats if len(rows) else stats.unreached(value), None

    return Tree(assemble(labels()), data.schema, family.objective)


def _parts(rows: Dataset, test: Test, address: Address, idle: int) -> list[Dataset]:
    if not isinstance(test, Test):
        raise TypeError(f"choose must return a test or None; at {address} it gave {test!r:.60}")
    check_test(test, rows.schema)
    if idle >= MOST_IDLE_TESTS:
        raise ValueError(
            f"choose gave {idle} tests in turn that part no rows, such as {test}; "
            "return None where there is nothing to split"
        )
    return list(map(rows.take, positions_by_code(children_of(test, rows).nodes, arity(test))))
