"""Traversals of anything tree-shaped, without recursion."""

from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, TypeVar, cast

S = TypeVar("S")
R = TypeVar("R")


def preorder(seed: S, expand: Callable[[S], Sequence[S]]) -> Iterator[S]:
    """The seed and all that it expands to, parents first, without recursion."""
    waiting = [seed]
    while waiting:
        yield (seed := waiting.pop())
        waiting += reversed(expand(seed))


def refold(seed: S, expand: Callable[[S], Sequence[S]], combine: Callable[[S, list[R]], R]) -> R:
    """Expand a seed from the top, then combine results from the bottom, without recursion."""
    expanded, waiting = [], [seed]
    while waiting:
        below = expand(seed := waiting.pop())
        expanded.append((seed, len(below)))
        waiting += below
    results: list[R] = []
    for seed, count in reversed(expanded):
        start = len(results) - count
        results[start:] = [combine(seed, results[start:])]
    return results[0]


def trampoline(function: Callable[..., Generator[Any, R, R]], *arguments: Any) -> R:
    """Run a recursive function that yields the arguments of each call that it would make."""
    calls = [function(*arguments)]
    result: Any = None
    while calls:
        try:
            calls.append(function(*calls[-1].send(result)))
            result = None
        except StopIteration as finished:
            calls.pop()
            result = finished.value
    return cast(R, result)
