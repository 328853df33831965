"""All the laws of a pruner in one call, on trees that Hypothesis draws."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any, TypeAlias, get_args

from purecart import strategies  # isort: skip  (first, to name the extra if it is absent)
from hypothesis.strategies import SearchStrategy

from purecart.families.impurity import IMPURITIES
from purecart.laws import oracle
from purecart.laws.of_pruning import AlphaPruner, pruning_is_monotone, pruning_is_optimal
from purecart.laws.of_transforms import (
    Transform,
    idempotent,
    nested,
    only_prunes,
    preserves_predictions,
)
from purecart.laws.of_trees import well_formed
from purecart.laws.search import Check, for_all
from purecart.pruning.costs import Cost
from purecart.pruning.path import pruning_path
from purecart.stage import require_one_of
from purecart.tree.schema import Task
from purecart.tree.tree import Tree

Laws: TypeAlias = Collection[Callable[..., None] | str]

EXAMPLES = 200
DRAWN_FOR_EACH_GROWN = 25
USUAL_LAWS = ("well_formed", "only_prunes", "idempotent")
BY_NAME = {
    law.__name__: law for law in (well_formed, only_prunes, idempotent, preserves_predictions)
}


def check_pruner(
    f: Transform,
    /,
    *,
    laws: Laws = USUAL_LAWS,
    task: Task | None = None,
    trees: SearchStrategy[Tree] | None = None,
    max_examples: int = EXAMPLES,
    random_seed: int = 0,
) -> None:
    """`f(tree)` is well formed, only prunes and is idempotent; or keeps the `laws` that you list.

    A law is `well_formed`, `only_prunes`, `idempotent` or `preserves_predictions`, its name, or
    your own function of `f` and a tree. Give `task` for a pruner of only classes or numbers.

    >>> laws.check_pruner(pc.truncate(depth=2), max_examples=20)
    """
    _for_all(partial(_keeps, _as_functions(laws), f), task, trees, max_examples, random_seed)


def check_nested_pruners(
    family: Callable[[Any], Transform],
    /,
    *,
    over: Iterable[Any],
    laws: Laws = USUAL_LAWS,
    task: Task | None = None,
    trees: SearchStrategy[Tree] | None = None,
    max_examples: int = EXAMPLES,
    random_seed: int = 0,
) -> None:
    """Each `family(value)` is a pruner, and they are `nested` from the simplest value on.

    >>> laws.check_nested_pruners(lambda d: pc.truncate(depth=d), over=range(4), max_examples=20)
    """
    values, chosen = tuple(over), _as_functions(laws)
    if len(values) < 2:
        raise ValueError("over= needs at least two values to compare")

    def check(tree: Tree) -> None:
        for value in values:
            _keeps(chosen, family(value), tree, f"\nvalue = {value!r}")
        nested(family, tree, over=values)

    _for_all(check, task, trees, max_examples, random_seed)


def check_alpha_pruner(
    f: AlphaPruner,
    /,
    *,
    cost: Cost | None = None,
    task: Task | None = None,
    trees: SearchStrategy[Tree] | None = None,
    max_examples: int = EXAMPLES,
    random_seed: int = 0,
) -> None:
    """`f(tree, alpha=…)` is a pruner that is also monotone in α, optimal for `cost` and smallest.

    >>> laws.check_alpha_pruner(pc.prune, max_examples=20)
    """

    def check(tree: Tree) -> None:
        alphas = oracle.spread_out([step.alpha for step in pruning_path(tree, cost=cost)])
        for alpha in alphas:
            _keeps(_as_functions(USUAL_LAWS), partial(f, alpha=alpha), tree, f"\nalpha = {alpha!r}")
        pruning_is_optimal(tree, cost=cost, pruner=f)
        pruning_is_monotone(tree, alphas=alphas, cost=cost, pruner=f)

    criterion = cost if isinstance(cost, str) and cost != "error" else None
    _for_all(check, task, trees, max_examples, random_seed, criterion)


def _as_functions(laws: Laws) -> list[Any]:
    given: list[Any] = [laws] if isinstance(laws, str) or callable(laws) else list(laws)
    if not given:
        raise ValueError("laws= lists nothing to check")
    for law in given:
        if not callable(law):
            require_one_of("a law", law, *BY_NAME)
        elif getattr(law, "__module__", None) == pruning_is_optimal.__module__ or law is nested:
            raise TypeError(
                f"{law.__name__} compares several prunings, so laws= cannot take it; "
                "use check_alpha_pruner or check_nested_pruners"
            )
    return [law if callable(law) else BY_NAME[law] for law in given]


def _keeps(laws: Iterable[Any], f: Transform, tree: Tree, setting: str = "") -> None:
    for law in laws:
        try:
            law(f(tree)) if law is well_formed else law(f, tree)
        except AssertionError as error:
            error.args = (f"{error}" + f"\ntree:\n{tree}" * (law is well_formed) + setting,)
            raise


def _for_all(
    check: Check,
    task: Task | None,
    trees: SearchStrategy[Tree] | None,
    count: int,
    random_seed: int,
    criterion: Any = None,
) -> None:
    """By default, on many small trees that are drawn and on a few large ones that are grown."""
    if task is not None:
        require_one_of("task", task, *get_args(Task))
        if trees is not None:
            raise TypeError("give task= to narrow the usual trees, or trees= to replace them")
    if isinstance(trees, SearchStrategy):
        return for_all(check, [(trees, count)], random_seed)
    if trees is not None:
        raise TypeError(
            "trees= takes a strategy, such as hypothesis.strategies.sampled_from(trees)"
        )
    kind: Any = {"task": task, "criterion": criterion}
    if criterion in IMPURITIES:
        kind = {"task": "classification"}
    grown = strategies.grown_trees(**kind), 1 + count // DRAWN_FOR_EACH_GROWN
    return for_all(check, [(strategies.trees(**kind, forecasts=True), count), grown], random_seed)
