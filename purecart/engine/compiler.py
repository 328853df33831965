"""Compiling plain loops with numba, which is not loaded until one of them is called."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from inspect import unwrap
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast
from zlib import crc32

from purecart import arrays

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counts, which slow every call.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}

dispatchers: dict[Callable[..., Any], Any] = {}
_unregistered: list[Callable[..., Any]] = []
_lock = Lock()


def jitable(function: F) -> F:
    """Mark a function that kernels call. Python can still call it as it is."""
    _unregistered.append(function)
    return function


def optional(function: F) -> F:
    """A `jitable` that gives 0, and is not compiled, if its first argument is None.

    It is inlined, since that argument is several arrays, which are slow to pass.
    """

    @wraps(function)
    def call(first: Any, *rest: Any) -> Any:
        return 0 if first is None else function(first, *rest)

    return cast(F, jitable(call))


def kernel(function: F) -> F:
    """Compile a function that Python calls. Give it the same types of argument every time."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if function not in dispatchers:
            with _lock:
                dispatchers[function] = dispatchers.get(function) or _compiled(function)
        return dispatchers[function](*arguments)

    return cast(F, call)


def _implementation_of(function: Callable[..., Any]) -> Callable[..., Any]:
    def for_types(*types: Any) -> Any:
        is_skipped = unwrap(function) is not function and str(types[0]) == "none"
        return _nothing if is_skipped else unwrap(function)

    return for_types


def _nothing(*_: Any) -> int:
    return 0


def _compiled(function: Any) -> Any:
    from numba import njit
    from numba.extending import overload

    from purecart.engine.cache import KernelCache

    while _unregistered:
        callee = _unregistered.pop()
        options = OPTIONS | {"forceinline": unwrap(callee) is not callee}
        overload(callee, jit_options=options, strict=False)(_implementation_of(callee))
    # numba's cache watches only the kernel's own file, but it goes by this name.
    sources = [*sorted(Path(__file__).parent.glob("*.py")), Path(arrays.__file__)]
    function.__qualname__ += f"_{crc32(b''.join(map(Path.read_bytes, sources))):x}"
    dispatcher = njit(function, nogil=True, **OPTIONS)
    with suppress(RuntimeError):  # there is no folder to keep a cache in
        dispatcher._cache = KernelCache(function)
    return dispatcher


@contextmanager
def on_compiling(announce: Callable[[], object]) -> Iterator[None]:
    """Call a function whenever there is something to compile."""
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            announce()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
