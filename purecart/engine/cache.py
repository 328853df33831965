"""Reading a compiled kernel from numba's cache without first setting up the whole compiler."""

from typing import Any

from numba.core.caching import FunctionCache


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba would import all that it can compile, SciPy included, which is a third of a start.

    A cached kernel calls none of that, and compiling sets it up for itself.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
