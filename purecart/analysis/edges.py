"""The conditions that a reader needs: those that can still matter at a node, and no others."""

from functools import cached_property

from attrs import evolve

from purecart.analysis.meaning import meaning
from purecart.analysis.regions import Among, Condition, anything
from purecart.arrays import TIE
from purecart.tree.nodes import Branch
from purecart.tree.tree import Tree


class Edges:
    """Worked out for the nodes that are asked about, by their numbers in `tree.flat`."""

    def __init__(self, tree: Tree) -> None:
        self._flat = tree.flat
        self._regions: dict[int, dict[str, Condition]] = {0: {}}
        self._sides: dict[int, Condition] = {}

    @cached_property
    def gapless(self) -> frozenset[str]:
        """The tested features that had no gaps, and send any to the heaviest child."""
        branches = [node for node in self._flat.nodes if isinstance(node, Branch)]
        tested = {branch.test.feature for branch in branches}.intersection(
            self._flat.schema.complete
        )
        return frozenset(tested) - {b.test.feature for b in branches if not _takes_heaviest(b)}

    def side(self, node: int) -> Condition:
        """What leads to the node from its parent."""
        self._reach(node)
        return self._plain(self._sides[node])

    def rule(self, node: int) -> list[Condition]:
        """What leads to it from the root, by the primary tests: a condition for each feature."""
        self._reach(node)
        return list(map(self._plain, self._regions[node].values()))

    def _plain(self, condition: Condition) -> Condition:
        is_moot = (
            condition.missing and condition.has_values and condition.feature.name in self.gapless
        )
        return evolve(condition, missing=False) if is_moot else condition

    def _reach(self, node: int) -> None:
        above = []
        while node not in self._regions:
            above.append(node := int(self._flat.parent[node]))
        for branch in reversed(above):
            test = self._flat.nodes[branch].test
            region = self._regions[branch]
            schema = self._flat.schema
            whole = region.get(test.feature) or anything(schema[test.feature])
            parts = whole.parts(test, None if test.surrogates else test.missing)
            sides = meaning(test, schema).sides
            for child, part, side in zip(self._flat.children(branch), parts, sides, strict=True):
                if isinstance(side, Among) and isinstance(whole, Among):
                    side = evolve(side, levels=side.levels & whole.levels)
                self._sides[child] = side if whole.missing else evolve(side, missing=False)
                self._regions[child] = region | {test.feature: part}


def edges_of(tree: Tree) -> Edges:
    return tree.flat.cached(Edges, lambda: Edges(tree))


def _takes_heaviest(branch: Branch) -> bool:
    weights = [child.stats.weight for child in branch.children]
    return weights[branch.test.missing] >= max(weights) - TIE * branch.stats.weight
