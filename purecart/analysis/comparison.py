"""How two trees differ in shape."""

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from purecart.tree.nodes import Address, Branch, Node, children
from purecart.tree.tree import Printable, Tree

ChangeKind: TypeAlias = Literal["collapsed", "split", "test", "value", "proba", "stats"]


@frozen(repr=False)
class Change(Printable):
    """At `address`, a branch was collapsed, a leaf split, or a field of the node changed."""

    address: Address
    kind: ChangeKind
    before: Node
    after: Node
    trees: tuple[Tree, Tree] = field(kw_only=True, eq=False)


class Changes(Printable, tuple[Change, ...]):
    """A tuple of `Change` that prints one to a line."""

    __slots__ = ()


def diff(a: Tree, b: Tree, /) -> Changes:
    """What changed from `a` to `b`, parents first; it stops where their shapes part.

    >>> pc.diff(tree, pc.truncate(tree, depth=1))
    (0,): the branch on 有工作 was collapsed to 拒绝
    """
    return Changes(
        Change(tuple(path), *rest, trees=(a, b)) for path, *rest in _changes(a.root, b.root)
    )


def is_pruning_of(a: Tree, b: Tree, /) -> bool:
    """Whether `a` is `b` with some branches collapsed, or none.

    >>> pc.is_pruning_of(pc.truncate(tree, depth=1), tree)
    True
    """
    return a.schema == b.schema and all(
        kind in ("collapsed", "value", "proba", "stats") and _says_the_same(before, after)
        for _, kind, before, after in _changes(b.root, a.root)
    )


def _changes(a: Node, b: Node) -> Iterator[tuple[Any, ...]]:
    """Each change, after a list that holds its address until the next one is asked for."""
    path: list[int] = []
    waiting = [(0, 0, a, b)]
    while waiting:
        depth, position, before, after = waiting.pop()
        if before is after:
            continue
        if depth:
            path[depth - 1 :] = [position]
        kind = _kind_of_change(before, after)
        if kind:
            yield path, kind, before, after
        if kind in (None, "value", "proba", "stats"):
            pairs = enumerate(zip(children(before), children(after), strict=True))
            waiting += reversed([(depth + 1, position, *pair) for position, pair in pairs])


def _kind_of_change(before: Node, after: Node) -> ChangeKind | None:
    if isinstance(before, Branch) != isinstance(after, Branch):
        return "collapsed" if isinstance(before, Branch) else "split"
    if getattr(before, "test", None) != getattr(after, "test", None):
        return "test"
    if before.value != after.value:
        return "value"
    if before.proba != after.proba and before.stats == after.stats:
        return "proba"
    return "stats" if before.stats != after.stats else None


def _says_the_same(a: Any, b: Any) -> bool:
    """Equal up to rounding, since statistics that were pooled anew can differ by that much."""
    has_same_facts = a.stats == b.stats or a.stats.is_close(b.stats)
    return bool(has_same_facts and a.stats.is_same_value(a.value, b.value) and a.proba == b.proba)
