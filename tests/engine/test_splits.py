"""The engine against a plain splitter, and what growing must not depend on."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import purecart as pc
from purecart import laws, strategies
from purecart.engine import growth, threads
from purecart.growing.grow import presorted
from tests import plain
from tests.helpers import messy, rows_of, shape, table


def assert_splits_as_plain(tree, data, criterion, categories, min_rows=1, **limits):
    # Prefixes of a line of levels are tried in another order than subsets are.
    any_tie = categories == "subset" and len(data.schema.classes) <= 2 and min_rows == 1
    any_tie &= criterion != "absolute_error" and not limits
    waiting = [(tree.root, plain.labelled_rows(data))]
    for node, rows in waiting:
        assert node.stats.weight == pytest.approx(float(sum(w for *_, w in rows)))
        is_pure = len({y / row["exposure"] if "exposure" in row else y for row, y, _ in rows}) == 1
        best = (
            []
            if is_pure
            else plain.best_tests(data.schema, rows, criterion, categories, min_rows, **limits)
        )
        assert isinstance(node, pc.Branch) == bool(best)
        if not best:
            continue
        parts = plain.parts_of(node.test, rows)
        assert node.test.feature == best[0].feature
        ties = best if any_tie and data.schema[node.test.feature].kind == "category" else best[:1]
        expected = [test for test in ties if plain.parts_of(test, rows) == parts]
        assert getattr(node.test, "threshold", None) == getattr(expected[0], "threshold", None)
        assert getattr(node.test, "groups", None) == getattr(expected[0], "groups", None)
        if all(row[node.test.feature] is not None for row, *_ in rows):
            weights = [round(sum(w for *_, w in part), 9) for part in parts]
            assert node.test.missing == weights.index(max(weights))
        waiting += zip(node.children, parts, strict=True)


@given(
    strategies.datasets(),
    st.booleans(),
    st.sampled_from(["subset", "one_vs_rest"]),
    st.integers(1, 3),
)
def test_cart_picks_the_plain_splitters_tests(data, entropy, categories, min_rows):
    criterion = ("entropy" if entropy else "gini") if data.schema.classes else "squared_error"
    tree = pc.cart(data, criterion=criterion, categories=categories, min_samples_leaf=min_rows)
    assert_splits_as_plain(tree, data, criterion, categories, min_rows)
    laws.well_formed(tree)


CATEGORIES = st.sampled_from(["subset", "one_vs_rest"])


@given(strategies.datasets(task="regression"), CATEGORIES, st.integers(1, 3))
def test_absolute_error_picks_the_plain_splitters_tests(data, categories, min_rows):
    tree = pc.cart(
        data, criterion="absolute_error", categories=categories, min_samples_leaf=min_rows
    )
    assert_splits_as_plain(tree, data, "absolute_error", categories, min_rows)
    laws.well_formed(tree)


@given(strategies.datasets(exposure=True), CATEGORIES, st.integers(1, 3))
def test_poisson_deviance_picks_the_plain_splitters_tests(data, categories, min_rows):
    tree = pc.cart(data, categories=categories, min_samples_leaf=min_rows)
    assert_splits_as_plain(tree, data, "poisson", categories, min_rows)
    laws.well_formed(tree)


@given(strategies.datasets(event=True))
def test_survival_picks_the_plain_splitters_tests_on_the_expected_events(data):
    tree = pc.cart(data)
    expected = np.interp(data.y, *np.transpose(tree.objective.baseline))
    counts = pc.dataset(
        rows_of(data),
        data.event * 1,
        exposure=expected,
        weights=data.weights,
        like=pc.Schema(data.schema.features),
    )
    assert_splits_as_plain(tree, counts, "poisson", "subset")
    assert tree.root.stats.exposure == pytest.approx(tree.root.stats.events)


@given(strategies.datasets() | strategies.datasets(exposure=True), st.sampled_from([1, 2.5, 4]))
def test_a_least_weight_picks_the_plain_splitters_tests(data, least):
    def allows(test, parts):
        return min(map(plain.exposure_of, parts)) >= least - 1e-9

    tree = pc.cart(data, min_weight_leaf=least)
    assert_splits_as_plain(tree, data, tree.objective.criterion, "subset", allows=allows)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_median_far_from_its_mark_is_found(weighted):
    """Targets alternate between two rising clusters, so each side's median leaps at every row."""
    random, x = np.random.default_rng(0), np.arange(700.0)
    y, weights = (
        x + 1000 * (x % 2) + random.random(700),
        10.0 ** (random.integers(0, 4, 700) * weighted),
    )

    def error(part):
        return (abs(y[part, None] - y[part]) @ weights[part]).min()

    best = min(range(1, 700), key=lambda cut: error(slice(cut)) + error(slice(cut, None)))
    stump = pc.cart(table(x, y, weights=weights), criterion="absolute_error", max_depth=1)
    assert stump.root.test.threshold == best - 0.5


@given(strategies.datasets(task="classification"), st.integers(1, 2))
@example(table(["a", None, "a", "a", "b"], list("ACACA")), 2)
def test_id3_picks_the_plain_splitters_tests(data, min_rows):
    assert_splits_as_plain(
        pc.id3(data, min_samples_leaf=min_rows), data, "entropy", "multiway", min_rows
    )


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("classes", "criterion"),
    [(0, "squared_error"), (0, "absolute_error"), (2, "gini"), (2, "entropy"), (6, "gini")],
)
def test_a_messy_table_gets_the_plain_splitters_tests(classes, criterion, weighted):
    weights = np.random.default_rng(0).choice([0, 0.1, 1, 3], 70) if weighted else None
    data = pc.dataset(*messy(70, seed=classes, classes=classes), weights=weights)
    tree = pc.cart(data, criterion=criterion, min_samples_leaf=1 + weighted)
    assert_splits_as_plain(tree, data, criterion, "subset", 1 + weighted)


GROWERS = [
    pc.cart(),
    pc.cart(missing="surrogate"),
    pc.cart(criterion="entropy"),
    pc.id3(gain_ratio=True),
    pc.c45(),
]


ROUTES_OF_LARGE_TABLES = [
    {(growth, "NODES_IN_PART"): 2},
    {(growth, "FEW_CELLS"): 1, (threads, "FEW_CELLS"): 1},
]


def assert_routes_agree(grow, data):
    usual = grow(data)
    for route in ROUTES_OF_LARGE_TABLES:
        with pytest.MonkeyPatch.context() as patch:
            for place, value in route.items():
                patch.setattr(*place, value)
            assert grow.function(data, **grow.options, threads=3) == usual, route


@pytest.mark.parametrize("classes", [2, 9])
@pytest.mark.parametrize(
    "grow",
    [
        *GROWERS,
        pc.cart(max_leaf_nodes=30),
        pc.cart(max_features=2),
        pc.cart(monotone={"smooth": 1}, of="c01"),
    ],
    ids=repr,
)
@pytest.mark.large
def test_growing_in_parts_changes_nothing_on_a_messy_table(grow, classes):
    assert_routes_agree(grow, pc.dataset(*messy(400, seed=1, classes=classes, levels=20)))


@given(strategies.datasets(), st.data())
def test_growing_in_parts_changes_nothing(data, draws):
    growers = GROWERS if data.schema.classes else GROWERS[:2]
    assert_routes_agree(draws.draw(st.sampled_from(growers)), data)


@pytest.mark.parametrize("grow", GROWERS, ids=repr)
def test_a_column_with_no_values_changes_no_test(grow):
    x, y = [1.0, 2.0, 3.0, 4.0] * 2, list("aabb" * 2)
    assert shape(grow(pc.dataset({"empty": [None] * 8, "x": x}, y))) == shape(grow(table(x, y)))


@pytest.mark.parametrize("classes", [2, 3])
def test_a_line_of_many_levels_parts_classes_that_follow_the_levels(classes):
    level = np.arange(60) // 2
    tree = pc.cart(table(level, level % classes, categorical=["x"]))
    assert (tree.n_leaves, tree.root.test.left) == (classes, tuple(range(0, 30, classes)))


def test_rows_shared_among_many_children_find_room():
    random = np.random.default_rng(0)
    level, x = np.arange(400) // 10, random.normal(size=400)
    column = [f"k{code}" if row % 2 else None for row, code in enumerate(level)]
    data = pc.dataset({"level": column, "x": x}, level % 4 + (x > 1))
    tree = pc.c45(data)
    assert (len(tree.root.children), pc.refit(tree, on=data) is tree) == (40, True)


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.large
def test_threads_change_nothing(classes):
    data = pc.dataset(*messy(70_000, seed=2, classes=classes))
    one, several = (pc.cart(data, max_depth=9, threads=threads) for threads in (1, 3))
    assert one == several
    assert np.array_equal(pc.predict(one, data, threads=1), pc.predict(one, data, threads=3))


def growers(data):
    usual = [
        pc.cart(),
        pc.cart(categories="one_vs_rest"),
        pc.cart(missing="surrogate"),
        pc.cart(max_leaf_nodes=4),
        pc.cart(max_features=1),
    ]
    if data.schema.classes:
        return st.sampled_from([*usual, pc.id3(), pc.id3(gain_ratio=True)])
    return st.sampled_from([*usual, pc.cart(criterion="absolute_error")])


def remade(data, y=None, weights=None):
    return pc.dataset(rows_of(data), data.y if y is None else y, weights=weights, like=data)


@given(strategies.datasets(), st.data())
def test_row_order_changes_no_test(data, draws):
    grow, order = draws.draw(growers(data)), draws.draw(st.permutations(range(len(data))))
    assert shape(grow(data.take(order))) == shape(grow(data))


@given(strategies.datasets(), st.sampled_from([0.1, 3.0, 1e-30, 1e30]), st.data())
def test_the_scale_of_the_weights_changes_no_test(data, scale, draws):
    grow = draws.draw(growers(data))
    assert shape(grow(remade(data, weights=data.weights * scale))) == shape(grow(data))


@given(
    strategies.datasets(task="regression"),
    st.sampled_from([0, 2.0**30]),
    st.sampled_from([1, 3, 2.0**-600]),
)
def test_an_exact_shift_or_scaling_of_the_target_changes_no_test(data, shift, scale):
    whole = np.rint(data.y * 10)
    moved = remade(data, (whole + shift) * scale, data.weights)
    assert shape(pc.cart(moved)) == shape(pc.cart(remade(data, whole, data.weights)))


@given(strategies.datasets(weights=False), st.data())
def test_whole_weights_act_as_repeats_and_zero_as_absence(data, draws):
    repeats = [
        1,
        *draws.draw(st.lists(st.integers(0, 3), min_size=len(data) - 1, max_size=len(data) - 1)),
    ]
    repeated = data.take(np.arange(len(data)).repeat(repeats))
    assert shape(pc.cart(remade(data, weights=repeats))) == shape(pc.cart(repeated))


@given(strategies.datasets(), st.data())
def test_a_fold_of_a_sorted_table_grows_as_its_rows_alone_do(data, draws):
    is_in = np.array([True] + [draws.draw(st.booleans()) for _ in range(len(data) - 1)])
    assert pc.cart(presorted(data, pc.cart).fold(is_in * 1)) == pc.cart(data.take(is_in))


def own_gini(stats):
    return 1 - sum((count / stats.weight) ** 2 for count in stats.counts)


@given(strategies.datasets(), st.sampled_from(["learn", "surrogate"]))
def test_a_users_criterion_matches_the_built_in_one(data, missing):
    criterion = own_gini if data.schema.classes else lambda stats: stats.sse / stats.weight
    assert shape(pc.cart(data, criterion=criterion, missing=missing)) == shape(
        pc.cart(data, missing=missing)
    )


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.large
def test_a_users_criterion_is_asked_in_batches_on_a_large_node(classes):
    data, sizes = pc.dataset(*messy(9000, seed=0, classes=classes, digits=6)), []

    def criterion(stats):
        sizes.append(len(stats.weight))
        return own_gini(stats) if classes else stats.sse / stats.weight

    assert shape(pc.cart(data, criterion=criterion, max_depth=1)) == shape(
        pc.cart(data, max_depth=1)
    )
    assert 1 < len(sizes) <= 5
