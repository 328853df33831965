import pytest
from hypothesis import given

import purecart as pc
from purecart import laws, strategies
from tests.helpers import shape, table


def best_split(rows, address):
    scores = pc.split_scores(rows) if len(set(rows.y.tolist())) > 1 else ()
    return scores[0].test if scores else None


@given(strategies.datasets())
def test_cart_is_unfolding_by_the_best_split(data):
    assert pc.unfold(data, choose=best_split) == pc.cart(data)


def test_a_child_that_no_row_reaches_is_a_leaf_like_its_parent():
    data, asked = table(["p", "q", "r"], [1.0, 5.0, 9.0], weights=[1, 1, 0]), []

    def choose(rows, address):
        asked.append((address, len(rows)))
        return None if address else pc.Multiway("x", ["p", "q", "r"])

    laws.well_formed(tree := pc.unfold(data, choose=choose))
    assert (asked, tree[(2,)].value) == ([((), 2), ((0,), 1), ((1,), 1)], 3)
    assert list(shape(tree)) == [()]


@pytest.mark.parametrize(
    ("test", "error", "message"),
    [
        (pc.Threshold("x", 9), ValueError, "part no rows"),
        (pc.Threshold("z", 9), ValueError, "no feature 'z'"),
        ("x", TypeError, r"at \(\) it gave 'x'"),
    ],
)
def test_a_wrong_choice_is_refused(test, error, message):
    with pytest.raises(error, match=message):
        pc.unfold(table([1, 2], [0, 1]), choose=lambda rows, address: test)
