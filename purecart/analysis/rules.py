"""A tree as one rule for each leaf."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from attrs import field, frozen

from purecart.analysis.regions import Condition, everything
from purecart.families import Stats
from purecart.prediction.forecasts import class_named
from purecart.prediction.single import answer_for
from purecart.stage import staged
from purecart.tree.nodes import Address, Leaf, Node
from purecart.tree.schema import Schema
from purecart.tree.tests import Test
from purecart.tree.traversal import preorder
from purecart.tree.tree import Printable, Tree


@frozen(repr=False)
class Sent(Printable):
    """A test with surrogates sends the row to `child`. It reads several features at once."""

    test: Test
    child: int
    schema: Schema = field(hash=False)

    def matches(self, row: Mapping[str, Any]) -> bool:
        return answer_for(self.test, row, self.schema)[0] == self.child


@frozen(repr=False)
class Rule(Printable):
    """Rows that meet all the `conditions` reach the leaf at `address`, which predicts `value`.

    A condition has a `feature`, either `levels` or the bounds `above` and `at_most`, and says
    whether a `missing` value meets it. It and the rule have `matches(row)`.
    """

    address: Address
    conditions: tuple[Condition | Sent, ...]
    value: Any
    stats: Stats
    tree: Tree = field(kw_only=True, eq=False)
    of: Any = field(default=None, kw_only=True, eq=False)
    shows_surrogates: bool = field(default=False, kw_only=True, eq=False)

    def matches(self, row: Mapping[str, Any]) -> bool:
        return all(condition.matches(row) for condition in self.conditions)


class Rules(Printable, tuple[Rule, ...]):
    """A tuple of `Rule` that prints one to a line."""

    __slots__ = ()


Seed: TypeAlias = tuple[Address, Node, dict[Any, Any]]


@staged
def rules(tree: Tree, /, *, of: Any = None, surrogates: bool = False) -> Rules:
    """One rule for each leaf, with the conditions on each feature merged, in the order of the ids.

    Its text gives the probability of `of`, as `to_text` does, and lists `surrogates` if asked.

    >>> pc.rules(tree)[1]
    if 有房子 = 否 and 有工作 = 是 then 同意  (0% 拒绝, 20.0% of rows)
    """
    class_named(tree, of)  # refuses a wrong one now, and not when the rules are printed
    whole = everything(tree.schema)

    def narrowed(seed: Seed) -> Sequence[Seed]:
        address, node, conditions = seed
        if isinstance(node, Leaf):
            return ()
        test = node.test
        key = address if test.surrogates else test.feature
        parts: Sequence[Any] = (
            [Sent(test, child, tree.schema) for child in (0, 1)]
            if test.surrogates
            else conditions.get(key, whole[test.feature]).parts(test, test.missing)
        )
        return [
            ((*address, i), child, {**conditions, key: parts[i]})
            for i, child in enumerate(node.children)
        ]

    top: Seed = ((), tree.root, {})
    rule = partial(Rule, tree=tree, of=of, shows_surrogates=surrogates)
    return Rules(
        rule(address, tuple(conditions.values()), node.value, node.stats)
        for address, node, conditions in preorder(top, narrowed)
        if isinstance(node, Leaf)
    )
