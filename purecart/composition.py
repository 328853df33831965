"""toolz's `pipe` and `compose_left`, with types."""

# ruff: noqa: E501 (one overload to a line reads best)
from typing import TYPE_CHECKING, Any

__all__ = ["compose_left", "pipe", "stages_of"]


def stages_of(pipeline: Any) -> list[Any]:
    """The stages in the order that they run, with nested compositions and lists flattened."""
    if hasattr(pipeline, "first") and hasattr(pipeline, "funcs"):  # toolz's Compose
        pipeline = [pipeline.first, *pipeline.funcs]
    if not isinstance(pipeline, list | tuple):
        return [pipeline]
    return [stage for each in pipeline for stage in stages_of(each)]


if not TYPE_CHECKING:
    from toolz import compose_left, pipe
else:
    from collections.abc import Callable
    from typing import TypeAlias, TypeVar, overload

    A = TypeVar("A")
    B = TypeVar("B")
    C = TypeVar("C")
    D = TypeVar("D")
    E = TypeVar("E")
    F = TypeVar("F")
    G = TypeVar("G")
    To: TypeAlias = Callable[[A], B]
    Step: TypeAlias = Callable[[Any], Any]

    # fmt: off
    @overload
    def pipe(x: A, f: To[A, B], /) -> B: ...
    @overload
    def pipe(x: A, f: To[A, B], g: To[B, C], /) -> C: ...
    @overload
    def pipe(x: A, f: To[A, B], g: To[B, C], h: To[C, D], /) -> D: ...
    @overload
    def pipe(x: A, f: To[A, B], g: To[B, C], h: To[C, D], i: To[D, E], /) -> E: ...
    @overload
    def pipe(x: A, f: To[A, B], g: To[B, C], h: To[C, D], i: To[D, E], j: To[E, F], /) -> F: ...
    @overload
    def pipe(x: A, f: To[A, B], g: To[B, C], h: To[C, D], i: To[D, E], j: To[E, F], k: To[F, G], /) -> G: ...
    @overload
    def pipe(x: Any, f: Step, g: Step, h: Step, i: Step, j: Step, k: Step, m: Step, /, *more: Step) -> Any: ...
    def pipe(*arguments: Any) -> Any: ...

    @overload
    def compose_left(f: To[A, B], /) -> To[A, B]: ...
    @overload
    def compose_left(f: To[A, B], g: To[B, C], /) -> To[A, C]: ...
    @overload
    def compose_left(f: To[A, B], g: To[B, C], h: To[C, D], /) -> To[A, D]: ...
    @overload
    def compose_left(f: To[A, B], g: To[B, C], h: To[C, D], i: To[D, E], /) -> To[A, E]: ...
    @overload
    def compose_left(f: To[A, B], g: To[B, C], h: To[C, D], i: To[D, E], j: To[E, F], /) -> To[A, F]: ...
    @overload
    def compose_left(f: To[A, B], g: To[B, C], h: To[C, D], i: To[D, E], j: To[E, F], k: To[F, G], /) -> To[A, G]: ...
    @overload
    def compose_left(f: Step, g: Step, h: Step, i: Step, j: Step, k: Step, m: Step, /, *more: Step) -> Step: ...
    def compose_left(*arguments: Any) -> Any: ...

    # fmt: on
