"""What a test means: the one form from which text, pictures, SQL and Python are written."""

from typing import NamedTuple

from attrs import evolve

from purecart.analysis.regions import Among, Condition, anything
from purecart.tree.schema import Schema
from purecart.tree.tests import Test, Threshold, with_surrogates


class Meaning(NamedTuple):
    """The first of the `questions` that a row can answer picks its child, or else `missing` does.

    A question has a condition for each child. Those after the first are surrogates'.
    """

    questions: list[list[Condition]]
    missing: int

    @property
    def sides(self) -> list[Condition]:
        """What each child takes by the test's own feature, missing values included."""
        sides = list(self.questions[0])
        sides[self.missing] = evolve(sides[self.missing], missing=True)
        return sides


def meaning(test: Test, schema: Schema) -> Meaning:
    def question(each: Test) -> list[Condition]:
        feature = schema[each.feature]
        if isinstance(each, Threshold):
            return anything(feature).parts(each, None)
        return [Among(feature, frozenset(group), False) for group in each.groups]

    turned = [question(each)[:: -1 if reverse else 1] for each, reverse in with_surrogates(test)]
    return Meaning(turned, test.missing)
