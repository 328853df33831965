from fractions import Fraction
from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import laws, strategies
from tests import plain
from tests.helpers import messy, table


def signs_for(data):
    names = [feature.name for feature in data.schema.features if feature.kind != "category"]
    return st.fixed_dictionaries({name: st.sampled_from([1, -1, 0]) for name in names})


def assert_monotone(tree, signs, of):
    for name in filter(signs.get, signs):
        assert pc.monotonic_violation(tree, feature=name, of=of, increasing=signs[name] > 0) is None


def options_for(data):
    if data.schema.classes:
        loss = {(data.schema.classes[0], data.schema.classes[1]): 5}
        return [{}, {"criterion": "entropy"}, {"priors": "balanced"}, {"loss": loss}]
    is_plain = data.exposure is None and data.event is None
    own = {"criterion": lambda stats: stats.sse / stats.weight}
    return [{}, {"criterion": "absolute_error"}, own] if is_plain else [{}]


@given(
    st.sampled_from([{}, {}, {"exposure": True}, {"event": True}]).flatmap(
        lambda kind: strategies.datasets(max_rows=30, **kind)
    ),
    st.sampled_from([{}, {"missing": "surrogate"}, {"max_leaf_nodes": 5}]),
    st.data(),
)
def test_a_tree_and_every_pruning_of_it_keep_to_any_signs(data, rules, draws):
    signs, of = (
        draws.draw(signs_for(data)),
        draws.draw(st.sampled_from(data.schema.classes or [None])),
    )
    options = draws.draw(st.sampled_from(options_for(data)))
    laws.well_formed(tree := pc.cart(data, monotone=signs, of=of, **rules, **options))
    for pruning in (tree, *(draws.draw(strategies.prunings(tree)) for _ in range(4))):
        assert_monotone(pruning, signs, of)


@pytest.mark.parametrize("missing", ["learn", "surrogate"])
@pytest.mark.parametrize(("classes", "of"), [(0, None), (2, "c01"), (4, "c02")])
def test_a_messy_table_with_uneven_weights(classes, of, missing):
    weights = 10.0 ** np.random.default_rng(0).integers(-12, 1, 300)
    data, signs = pc.dataset(*messy(300, 0, classes), weights=weights), {"smooth": 1, "coarse": 1}
    tree = pc.cart(data, monotone=signs, of=of, missing=missing)
    assert pc.monotonic_violation(pc.refit(tree, on=data), feature="smooth", of=of)
    assert (signs.keys() <= tree.flat.features, pc.from_json(pc.to_json(tree))) == (True, tree)
    for step in pc.pruning_path(tree)[::8]:
        assert_monotone(step.tree, signs, of)


def bounded_mean(rows, of, low, high):
    total = sum(w * (Fraction(y) if of is None else y == of) for _, y, w in rows)
    return min(max(total / sum(w for *_, w in rows), low), high)


@given(strategies.datasets(kinds=["number"], missing=False, weights=False), st.data())
def test_tests_and_forecasts_are_a_plain_growers(data, draws):
    signs, of = draws.draw(signs_for(data)), data.y[0] if data.schema.classes else None
    tree = pc.cart(data, monotone=signs, of=of)
    waiting = [(tree.root, plain.labelled_rows(data), -inf, inf)]
    for node, rows, low, high in waiting:
        lone, is_absent = tree.with_root(pc.as_leaf(node)), of and all(y != of for _, y, _ in rows)
        said = pc.predict_proba(lone, data)[0, data.schema.classes.index(of)] if of else node.value
        assert said == pytest.approx(float(bounded_mean(rows, of, low, high)))

        def allows(test, parts, bounds=(low, high), is_absent=is_absent):
            left, right = (bounded_mean(part, of, *bounds) for part in parts)
            return (
                is_absent or not signs[test.feature] or signs[test.feature] * (right - left) > 1e-12
            )

        best = plain.best_tests(data.schema, rows, tree.objective.criterion, "subset", 1, allows)
        assert isinstance(node, pc.Branch) == (bool(best) and len({y for _, y, _ in rows}) > 1)
        if isinstance(node, pc.Branch):
            parts = plain.parts_of(node.test, rows)
            assert parts == plain.parts_of(best[0], rows)
            middle = sum(bounded_mean(part, of, low, high) for part in parts) / 2
            sign = signs[node.test.feature]
            bounds = [(low, middle), (middle, high)][::sign] if sign else [(low, high)] * 2
            waiting += (
                (*pair, *each) for *pair, each in zip(node.children, parts, bounds, strict=True)
            )


def test_booleans_have_an_order_and_missing_values_have_none():
    flags = table([False, True], [2.0, 1.0])
    assert [pc.cart(flags, monotone={"x": sign}).n_leaves for sign in (1, -1)] == [1, 2]
    assert pc.cart(flags, monotone={"x": -1}) == pc.cart(flags)
    gaps = table([1, 1, None], [2.0, 2.0, 1.0])
    assert pc.cart(gaps, monotone={"x": 1}) == pc.cart(gaps, monotone={"x": -1}) == pc.cart(gaps)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"monotone": {"purpose": 1}, "of": "bad"}, "'purpose' have no order"),
        ({"monotone": {"agee": 1}, "of": "bad"}, "no feature 'agee'"),
        ({"monotone": {"age": 2}, "of": "bad"}, "1 .rising. or -1"),
        ({"monotone": {"age": 1}}, "with of= and one of 'bad', 'good'"),
        ({"of": "bad"}, "give both"),
    ],
)
def test_signs_that_make_no_sense_are_refused(credit, options, message):
    with pytest.raises(ValueError, match=message):
        pc.cart(credit, **options)
