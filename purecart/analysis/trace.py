"""What each stage of a pipeline does."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from attrs import frozen

from purecart.analysis.comparison import Changes, diff
from purecart.composition import stages_of
from purecart.stage import staged
from purecart.tree.tree import Printable, Tree


@frozen
class TraceEntry:
    """A `stage`, its `result`, and the `changes` that it made if it took a tree and gave one."""

    stage: Callable[[Any], Any]
    result: Any
    changes: Changes


class Trace(Printable, tuple[TraceEntry, ...]):
    """A tuple of `TraceEntry` that prints as a table."""

    __slots__ = ()


@staged
def trace(subject: Any, /, *, through: Callable[[Any], Any] | Sequence[Any]) -> Trace:
    """Run a pipeline or a list of stages, and keep what each stage gave, nested ones too.

    >>> pc.trace(loan, through=pc.compose_left(pc.cart(), pc.truncate(depth=1)))
    stage              result    changes
    cart()             3 leaves
    truncate(depth=1)  2 leaves  1 collapsed
    """

    def entries(before: Any) -> Iterator[TraceEntry]:
        for stage in stages_of(through):
            if not callable(stage):
                raise TypeError(
                    f"through= takes stages such as prune(alpha=2.0), not {stage!r:.60}"
                )
            after = stage(before)
            are_trees = isinstance(before, Tree) and isinstance(after, Tree)
            yield TraceEntry(stage, after, diff(before, after) if are_trees else Changes())
            before = after

    return Trace(entries(subject))
