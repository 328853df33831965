"""Saying what is going on, and shortening the wait while the engine compiles."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from purecart.engine.compiler import on_compiling

PRUNE_A_LEAF = """
import purecart as pc
data = pc.dataset([[0]], [0.0])
pc.validate(pc.Tree(pc.Leaf(0.0, pc.MeanStats(1, 0, 0)), data.schema), on=data)
"""


@contextmanager
def status() -> Iterator[Callable[[str], None]]:
    """One line on a terminal that says what is going on, and is wiped at the end."""

    def say(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)

    try:
        with on_compiling(lambda: say("compiling, which happens once and takes some seconds")):
            yield say
    finally:
        say("")


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """If growing must be compiled, another process puts pruning into the cache meanwhile."""
    command, quiet = [sys.executable, "-P", "-c", PRUNE_A_LEAF], subprocess.DEVNULL

    @cache
    def start() -> None:
        helper = helpers.enter_context(subprocess.Popen(command, stdin=quiet, stderr=quiet))
        helpers.callback(helper.terminate)

    with ExitStack() as helpers, on_compiling(start):
        yield
