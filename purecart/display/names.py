"""Short forms of long names, which stay different from each other."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from toolz import groupby

LONGEST, HEAD = 32, 10


def short_forms(names: Iterable[str]) -> dict[str, str]:
    """A long name loses its end or, if it would then be another's twin, its shared middle."""
    forms: dict[str, str] = {}
    twins: Any
    for twins in groupby(_clipped, dict.fromkeys(names)).values():
        short = _without_shared_middle(twins) if len(twins) > 1 else [_clipped(twins[0])]
        forms |= dict(zip(twins, short if len(set(short)) == len(twins) else twins, strict=True))
    return forms


def _without_shared_middle(twins: list[str]) -> list[str]:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*twins, strict=False))
    shared = twins[0][: len(list(alike))]
    start = max(shared.rfind(" ") + 1, len(shared) - HEAD)
    return [f"{name[:HEAD]}…{_clipped(name[start:], LONGEST - HEAD - 1)}" for name in twins]


def _clipped(text: str, longest: int = LONGEST) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
