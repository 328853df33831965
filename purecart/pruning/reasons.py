"""The terms behind each pruning decision."""

from math import fsum

import numpy as np
from attrs import field, frozen

from purecart.engine.links import link_strength
from purecart.pruning.costs import Cost, node_costs
from purecart.pruning.schedule import schedule_of
from purecart.stage import staged
from purecart.tree.nodes import Address, Branch
from purecart.tree.traversal import preorder
from purecart.tree.tree import Printable, Tree


@frozen(repr=False)
class Link:
    """The branch t at `address`, with `g` = (`leaf_cost` − `subtree_cost`) ÷ (`n_leaves` − 1).

    That is (C(t) − C(T_t)) ÷ (|T_t| − 1): the cost that each of its extra leaves saves.
    `is_weakest` marks every link that ties for the lowest `g`.
    """

    g: float
    leaf_cost: float
    subtree_cost: float
    n_leaves: int
    is_weakest: bool
    _index: int
    _tree: Tree = field(hash=False)

    @property
    def address(self) -> Address:
        return self._tree.flat.address(self._index)

    def __repr__(self) -> str:
        names = "address", "g", "leaf_cost", "subtree_cost", "n_leaves", "is_weakest"
        return f"Link({', '.join(f'{name}={getattr(self, name)}' for name in names)})"


class Links(Printable, tuple[Link, ...]):
    """A tuple of `Link` that prints as a table."""

    __slots__ = ()


@staged
def links(tree: Tree, /, *, cost: Cost | None = None) -> Links:
    """Every branch's g(t) with its terms, weakest first: one round of weakest-link pruning.

    >>> [(link.address, round(link.g, 9)) for link in pc.links(tree)]
    [((), 3.6), ((0,), 4.0)]
    """
    costs, flat = node_costs(tree, cost), tree.flat
    branches = flat.arity.nonzero()[0]
    own, below = costs[branches], flat.sum_leaves(costs)[branches]
    leaves = flat.n_leaves[branches]
    g, slack = link_strength(own - below, leaves - 1, own, below)
    slack[g == 0] = 0.0
    is_weakest = g - slack <= (g + slack).min(initial=np.inf)
    order = g.argsort(kind="stable")
    columns = (each[order].tolist() for each in (g, own, below, leaves, is_weakest, branches))
    return Links(map(Link, *columns, [tree] * len(order)))


@frozen(repr=False)
class Explanation(Printable):
    """The branch on `feature` at `address` goes at `alpha`, in step `step` of the path.

    `g`, `leaf_cost`, `subtree_cost` and `n_leaves` are as in `Link`, for the subtree that it
    still has by then. `ancestor` is the address of the branch that takes it along, if any.
    """

    address: Address
    feature: str
    alpha: float
    step: int
    g: float
    leaf_cost: float
    subtree_cost: float
    n_leaves: int
    ancestor: Address | None


@staged
def explain_pruning(tree: Tree, /, *, at: Address, cost: Cost | None = None) -> Explanation:
    """When pruning removes the branch at this address, and why.

    >>> why = pc.explain_pruning(tree, at=(0,))
    >>> round(why.alpha, 9), round(why.g, 9), why.ancestor
    (3.6, 4.0, ())
    """
    schedule = schedule_of(tree, cost)
    if not isinstance(asked := tree[at], Branch):
        raise ValueError(f"the node at {at} is a leaf, and only a branch can be pruned")
    flat, branch = tree.flat, tree.flat.index(at)
    step = int(schedule.step[branch])

    def still_below(node: int) -> range:
        return flat.children(node) if schedule.step[node] == step else range(0)

    leaves = [node for node in preorder(branch, still_below) if not still_below(node)]
    own, below = float(schedule.costs[branch]), fsum(schedule.costs[leaves])
    g = float(link_strength(own - below, len(leaves) - 1, own, below)[0])
    top = branch
    while schedule.gone[top] == step:
        top = int(flat.parent[top])
    ancestor = None if top == branch else flat.address(top)
    alpha = float(schedule.alphas[step])
    return Explanation(
        flat.address(branch), asked.test.feature, alpha, step, g, own, below, len(leaves), ancestor
    )
