"""The one call shape: subject first, options by keyword, and a stage without the subject."""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from numbers import Integral, Real
from types import MappingProxyType
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, cast, overload

from attrs import field, frozen

P = ParamSpec("P")
S_contra = TypeVar("S_contra", contravariant=True)
R_co = TypeVar("R_co", covariant=True)
F = TypeVar("F", bound=Callable[..., Any])

_LAZY_ANNOTATIONS: dict[str, Any] = {}
if sys.version_info >= (3, 14):  # an annotation may then name what only a type checker imports
    import annotationlib

    _LAZY_ANNOTATIONS = {"annotation_format": annotationlib.Format.FORWARDREF}


@frozen(repr=False)
class Stage(Generic[S_contra, R_co]):
    """A function with its options, waiting for its subject.

    >>> pc.truncate(depth=2)
    truncate(depth=2)
    """

    function: Callable[..., R_co]
    _options: dict[str, Any] = field(hash=False)

    @property
    def options(self) -> Mapping[str, Any]:
        return MappingProxyType(_snapshot(self._options))

    def __call__(self, subject: S_contra, /) -> R_co:
        return self.function(subject, **self._options)

    def __repr__(self) -> str:
        options = (
            f"{name}={value.__name__ if inspect.isfunction(value) else repr(value)}"
            for name, value in self._options.items()
        )
        return f"{self.function.__name__}({', '.join(options)})"


class Staged(Protocol[S_contra, P, R_co]):
    """The type of a function that may be called with or without its subject."""

    @overload
    def __call__(self, subject: S_contra, /, *args: P.args, **kwargs: P.kwargs) -> R_co: ...
    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Stage[S_contra, R_co]: ...


def staged(function: Callable[Concatenate[S_contra, P], R_co]) -> Staged[S_contra, P, R_co]:
    """Give a function of a subject and keywords the library's call shape.

    >>> @pc.staged
    ... def has_at_most(tree, *, leaves):
    ...     return tree.n_leaves <= leaves
    >>> pc.pipe(loan, pc.cart(), has_at_most(leaves=3))
    True
    """

    signature = inspect.signature(function, **_LAZY_ANNOTATIONS)
    first, *keywords = signature.parameters
    annotation = signature.parameters[first].annotation
    kind: Any = annotation if hasattr(annotation, "how_to_get") else object

    @wraps(function)
    def call(*subject: Any, **options: Any) -> Any:
        if len(subject) > 1:
            named = ", ".join(f"{name}=" for name in keywords[:4]) + ", …" * (len(keywords) > 4)
            raise TypeError(
                f"{function.__name__}() takes one {'subject' if kind is object else kind.__name__}"
                + f" and the rest by keyword ({named})" * bool(keywords)
            )
        if subject:
            require_type(subject[0], kind)
            return function(*subject, **options)
        try:
            signature.bind_partial(None, **options)  # names a misspelling
            signature.bind(None, **options)
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        getattr(function, "check_options", bool)(options)
        return Stage(call, {name: _snapshot(value) for name, value in options.items()})

    return cast("Staged[S_contra, P, R_co]", call)


def checked_by(check: Callable[[Mapping[str, Any]], object]) -> Callable[[F], F]:
    """Have `staged` run a check that the signature cannot express when it makes a stage."""

    def mark(function: F) -> F:
        vars(function)["check_options"] = check
        return function

    return mark


def _snapshot(option: Any) -> Any:
    """A copy that the caller cannot change, and that compares as a whole."""
    if isinstance(option, dict):
        return {key: _snapshot(value) for key, value in option.items()}
    if isinstance(option, list | Iterator):
        return list(map(_snapshot, option))
    if type(option) is tuple:
        return tuple(map(_snapshot, option))
    return option.tolist() if hasattr(option, "tolist") else option


def require_type(value: object, kind: Any) -> None:
    """For the library's own types, which say in `how_to_get` what a caller may have forgotten."""
    if not isinstance(value, kind):
        raise TypeError(
            f"expected a {kind.__name__}, not {type(value).__name__}; {kind.how_to_get}"
        )


def require_one_of(option: str, value: object, *choices: str) -> None:
    if value not in choices:
        raise ValueError(f"{option} must be one of {', '.join(map(repr, choices))}; got {value!r}")


def require_at_least(option: str, value: Any, least: int, *, whole: bool = False) -> None:
    is_number: bool = isinstance(value, Integral if whole else Real)
    if not (is_number and value >= least):
        noun = "a whole number" if whole else "a number"
        raise ValueError(f"{option} must be {noun}, at least {least}; got {value!r}")
