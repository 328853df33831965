import pytest
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import laws, strategies
from tests.helpers import chain, table


@given(strategies.trees(forecasts=True), st.integers(0, 3))
def test_descend_can_truncate(tree, depth):
    def step(node, left):
        return node if left else pc.as_leaf(node), left - 1

    assert pc.descend(tree, fn=step, start=depth) == pc.truncate(tree, depth=depth)


def test_descend_shares_what_it_leaves_and_works_at_any_depth():
    deep = chain(5000)
    assert pc.descend(deep, fn=lambda node, state: (node, state), start=None) is deep
    with pytest.raises(TypeError, match="a node and its children's state"):
        pc.descend(deep, fn=lambda node, state: node, start=None)


@pytest.mark.parametrize("scale", [1, 0.001])
def test_shrink_by_hand(scale):
    """Means 4 (6 rows), then 1 (4 rows) and 10, then 0 and 2. Steps are divided by 2 and by 2.5."""
    tree = pc.cart(table(range(6), [0.0, 0, 2, 2, 10, 10], weights=[scale] * 6))
    values = [node.value for _, node in pc.walk(pc.shrink(tree, strength=6))]
    assert values == pytest.approx([4, 4 - 3 / 2, 2.5 - 1 / 2.5, 2.5 + 1 / 2.5, 4 + 6 / 2])


def test_shrink_moves_probabilities_and_with_them_labels():
    shrunk = pc.shrink(pc.cart(table(range(4), list("aaab"))), strength=12)
    assert (shrunk[(1,)].proba, shrunk[(1,)].value) == ((0.75 - 0.75 / 4, 0.25 + 0.75 / 4), "a")


@given(
    strategies.trees(forecasts=True) | strategies.trees(criterion="poisson"),
    st.sampled_from([0, 0.5, 20]),
    st.data(),
)
def test_shrink_commutes_with_prune_and_survives_json(tree, strength, draws):
    shrink, prune = (
        pc.shrink(strength=strength),
        pc.prune(alpha=draws.draw(strategies.alphas(tree))),
    )
    laws.well_formed(shrunk := shrink(tree))
    assert prune(shrunk) == shrink(prune(tree))
    assert pc.from_json(pc.to_json(shrunk)) == shrunk
