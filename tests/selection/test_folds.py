"""Which rows are held out together, and what keeps held-out rows from leaking."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold, TimeSeriesSplit

import purecart as pc
from purecart import strategies
from purecart.data.copies import copies, first_equals
from purecart.selection import fold_scores
from tests.helpers import messy, rows_of, table


def training_sets(data, **options):
    seen = []
    pc.cross_validate(data, grow=lambda rows: seen.append(rows) or pc.cart(rows), **options)
    return seen[1:]


@given(
    st.lists(st.tuples(st.sampled_from("abcdef"), st.booleans(), st.integers(1, 3))),
    st.integers(0, 9),
)
def test_no_group_is_ever_on_both_sides(rows, seed):
    groups, y, counts = zip(("a", True, 1), ("b", False, 2), *rows, strict=True)
    data = table(range(len(y)), y, groups=groups, counts=counts)
    train, test = pc.holdout(data, seed=seed)
    assert train.sample_size + test.sample_size == sum(counts)
    for part in (train, test, *training_sets(data, folds=3, seed=seed)):
        taken = set(part.column("x").astype(int).tolist())
        own = {groups[row] for row in taken}
        assert taken == {row for row, group in enumerate(groups) if group in own}
        assert len(own) < len(set(groups))


def test_given_folds_may_not_part_a_group():
    data = table(range(4), [0, 1, 0, 1], groups=list("aabb"))
    for folds in ([0, 1, 0, 1], [([0, 1, 2], [3])]):
        with pytest.raises(ValueError, match="group is on both sides"):
            pc.fit(data, folds=folds)
    with pytest.raises(ValueError, match="two groups"):
        pc.fit(data.take([0, 1]))


def test_folds_in_time_order_train_only_on_the_past():
    data = table(range(60), np.sin(np.arange(60)))
    pairs = list(TimeSeriesSplit(3).split(range(60)))
    seen = training_sets(data, folds=TimeSeriesSplit(3).split(range(60)))
    assert [part.column("x").tolist() for part in seen] == [list(train) for train, _ in pairs]
    errors = np.concatenate([data.y[test] - data.y[train].mean() for train, test in pairs]) ** 2
    stage = pc.cross_validate(folds=iter(pairs))
    assert stage(data) == stage(data)
    root = stage(data).errors[-1], stage(data).std_errors[-1]
    assert root == pytest.approx((errors.mean(), errors.std() / 45**0.5))


def test_pairs_of_positions_act_as_labels_do(credit):
    by_pairs = pc.cross_validate(credit, folds=list(KFold(4).split(range(1000))))
    assert by_pairs == pc.cross_validate(credit, folds=np.arange(1000) // 250)


def noise(make, columns, repeats=8):
    random = np.random.default_rng(0)
    X = {f"x{i}": make(random).repeat(repeats) for i in range(columns)}
    return X, random.integers(0, 2, 100).repeat(repeats)


@pytest.mark.parametrize(
    ("make", "columns"),
    [
        (lambda random: random.normal(size=100), 2),
        (lambda random: random.normal(size=100), 1),
        (lambda random: random.integers(0, 1000, 100), 2),
        (lambda random: random.choice(list("abcde"), 100), 10),
    ],
)
def test_copied_rows_are_held_out_together(make, columns):
    data = pc.dataset(*noise(make, columns))
    assert pc.cross_validate(data).errors[0] == pytest.approx(0.5, abs=0.15)
    train, test = pc.holdout(data)
    assert not {str(row) for row in rows_of(train)} & {str(row) for row in rows_of(test)}
    counted = pc.dataset(*noise(make, columns, 1), counts=[8] * 100)
    assert pc.cross_validate(counted).errors == pc.cross_validate(data).errors


def test_given_folds_or_groups_override_copies():
    X, y = noise(lambda random: random.normal(size=100), 2)
    assert pc.cross_validate(pc.dataset(X, y), folds=np.arange(800) % 4).errors[0] == 0
    assert pc.cross_validate(pc.dataset(X, y, groups=range(800))).errors[0] == 0


def test_repeats_that_the_columns_explain_are_no_copies():
    code = np.random.default_rng(0).integers(0, 200, 3000)
    named = {"code": code, "name": [f"n{each}" for each in code], "region": code // 10}
    priced = {"price": code / 7, "weight": code / 3}
    for data in (
        pc.dataset(named, code % 3, categorical=["code", "region"]),
        table(code, code % 3),
        pc.dataset(priced, np.arange(3000) % 2),
    ):
        assert copies(data) is None


@pytest.mark.parametrize("unit", [1, 0.5, 0.1, 1e-9, 1e300])
def test_replicates_on_a_grid_are_no_copies_in_any_unit(unit):
    data = table(np.arange(24) * unit, ["a", "b"] * 12, counts=[100] * 24)
    assert pc.fit(data).n_leaves == 24


PASSENGERS = {"class": list("112233") * 2, "sex": list("fm") * 6}
SURVIVED, NUMBERS = ["yes"] * 6 + ["no"] * 6, [140, 90, 90, 60, 25, 90, 5, 15, 105, 120, 150, 420]


def test_a_table_of_counts_is_cross_validated_as_the_expanded_one_is():
    counted = pc.dataset(PASSENGERS, SURVIVED, counts=NUMBERS)
    expanded = pc.dataset(PASSENGERS, SURVIVED).take(np.arange(12).repeat(NUMBERS))
    ours, theirs = pc.cross_validate(counted), pc.cross_validate(expanded)
    assert (ours.tree, ours.tree.n_leaves > 1) == (theirs.tree, True)
    assert ours.errors + ours.std_errors == pytest.approx(theirs.errors + theirs.std_errors)
    assert [pc.cart(part) for part in pc.holdout(counted)] == list(
        map(pc.cart, pc.holdout(expanded))
    )


def test_huge_counts_are_dealt_without_expanding_them():
    data = pc.dataset(PASSENGERS, SURVIVED, counts=np.multiply(NUMBERS, 10**6))
    assert pc.cross_validate(data).errors[0] == pytest.approx(285 / 1310, rel=1e-3)
    assert pc.holdout(data)[1].sample_size == pytest.approx(0.3 * 1310e6, rel=1e-3)


def test_counts_given_as_weights_are_refused_only_where_they_look_like_counts():
    with pytest.raises(ValueError, match="counts="):
        pc.fit(pc.dataset(PASSENGERS, SURVIVED, weights=NUMBERS))
    weighted = pc.dataset(PASSENGERS, SURVIVED, weights=NUMBERS)
    for data in (
        pc.dataset(PASSENGERS, SURVIVED, weights=np.divide(NUMBERS, 7)),
        pc.dataset(PASSENGERS, SURVIVED, weights=[1000] * 12),
        pc.dataset(PASSENGERS | {"class": [1, 1, 2, 2, 3, 3] * 2}, SURVIVED, weights=NUMBERS),
        weighted.take([0, *range(12)]),
    ):
        assert pc.fit(data).n_rows == len(data)


def test_a_stage_that_holds_the_rows_is_refused(credit, car):
    for data in (credit, car, pc.datasets.loan()):
        train, _ = pc.holdout(data)
        for stage in (
            pc.prune_pessimistic(raise_on=train),
            pc.refit(on=data),
            partial(pc.refit, on=train.take(slice(None, None, -1))),
        ):
            leaky = pc.compose_left(pc.c45(), stage)
            for grow in (leaky, pc.fit(grow=leaky)):
                with pytest.raises(ValueError, match="with_data"):
                    pc.cross_validate(train, grow=grow)


def test_a_stage_may_hold_other_rows(credit):
    expanded = pc.dataset(PASSENGERS, SURVIVED).take(np.arange(12).repeat(NUMBERS))
    for train, other in map(pc.holdout, (credit, expanded)):
        grow = pc.compose_left(pc.cart(), pc.prune_reduced_error(on=other))
        assert pc.is_pruning_of(pc.fit(train, grow=grow), pc.cart(train))


def test_with_data_gives_each_fold_its_own_rows(credit):
    def by_hand(rows):
        return pc.prune_pessimistic(pc.c45(rows), raise_on=rows)

    j48 = pc.with_data(grow=pc.c45(), then=lambda rows: pc.prune_pessimistic(raise_on=rows))
    selection = pc.cross_validate(credit, grow=j48)
    assert (selection, selection.errors[0] > 0.25) == (
        pc.cross_validate(credit, grow=by_hand),
        True,
    )
    with pytest.raises(TypeError, match="must return a stage"):
        pc.with_data(credit, grow=pc.c45(), then=pc.cart)
    with pytest.raises(TypeError, match="takes the rows"):
        pc.with_data(credit, grow=pc.c45(), then=pc.prune_pessimistic())


@pytest.mark.parametrize("folds", [KFold(3), 5.0, "month"])
def test_folds_of_another_type_are_told_what_is_allowed(credit, folds):
    with pytest.raises(TypeError, match=r"a count, a label .* or pairs"):
        pc.fit(credit, folds=folds)


@given(strategies.datasets(min_rows=4), st.data())
def test_folds_in_a_stack_score_as_they_do_one_at_a_time(data, draws):
    growers = [pc.cart(), pc.cart(missing="surrogate", max_depth=2), pc.cart(min_samples_leaf=2)]
    growers += [pc.id3(), pc.cart(priors="balanced")] * bool(data.schema.classes)
    grow, folds = draws.draw(st.sampled_from(growers)), np.arange(len(data)) % 3
    alone = pc.cross_validate(data, grow=lambda rows: grow(rows), folds=folds)
    assert pc.cross_validate(data, grow=grow, folds=folds) == alone


@pytest.mark.parametrize("classes", [0, 3])
def test_stacking_changes_nothing_on_a_counted_table_with_many_levels(classes, monkeypatch):
    counts = np.random.default_rng(0).integers(0, 3, 900)
    data = pc.dataset(*messy(900, seed=0, classes=classes, levels=17, digits=0), counts=counts)
    alone = pc.cross_validate(data, grow=lambda rows: pc.cart(rows))
    assert pc.cross_validate(data) == alone
    monkeypatch.setattr(fold_scores, "CELLS_AT_ONCE", 3 * data.matrix.size)
    assert pc.cross_validate(data, grow=pc.cart(threads=3)) == alone


def test_a_heavy_fold_does_not_blur_the_steps_of_the_others_in_its_stack():
    choose = partial(pc.cross_validate, folds=np.arange(15) % 3, cost="error")
    for seed in range(40):
        random = np.random.default_rng(seed)
        data = table(random.normal(size=15), random.integers(0, 2, 15), weights=[1e12] + [0.3] * 14)
        alone = choose(data, grow=lambda rows: pc.cart(rows))
        assert choose(data, grow=pc.cart(threads=1)) == alone


@pytest.mark.parametrize(
    "grow",
    [
        pc.id3(),
        pc.cart(min_samples_leaf=7, priors="balanced"),
        pc.cart(missing="surrogate", criterion="entropy"),
        pc.cart(max_features=2),
    ],
)
def test_repeated_rows_grow_as_one_and_score_as_they_do_one_by_one(grow):
    random = np.random.default_rng(0)
    X = random.integers(0, 4, (900, 3)) * np.where(random.random((900, 3)) < 0.05, np.nan, 1)
    y = np.nansum(X, axis=1) // 4 + (random.random(900) < 0.3)
    data = pc.dataset(X, y, categorical=["x0"], task="classification")
    assert len(set(first_equals(data))) < 300
    assert pc.cross_validate(data, grow=grow) == pc.cross_validate(data, grow=lambda d: grow(d))


def test_rows_whose_hashes_collide_are_not_taken_for_equal(monkeypatch):
    monkeypatch.setattr("purecart.data.copies.fingerprints", lambda table: 0 * table[0])
    assert first_equals(pc.dataset({"x": [1, 2, 3]}, [0, 0, 1])).tolist() == [0, 1, 2]


def test_medians_are_cross_validated_where_every_fold_has_some_of_every_row():
    data = pc.dataset({"x": [0, 1, 2, 3]}, [0, 1.5, 6, 13.5], counts=[30] * 4)
    grow = pc.cart(criterion="absolute_error")
    assert pc.cross_validate(data, grow=grow) == pc.cross_validate(data, grow=lambda d: grow(d))


def test_folds_of_a_fold_follow_the_whole_table_in_a_stack_or_not():
    random = np.random.default_rng(0)
    x, levels = random.normal(size=40), random.integers(18, size=40).astype(str)
    data = pc.dataset({"x": x, "level": levels}, x + random.normal(size=40) > 0)
    for fold in training_sets(data, folds=3):
        assert pc.cross_validate(fold) == pc.cross_validate(fold, grow=lambda d: pc.cart(d))
