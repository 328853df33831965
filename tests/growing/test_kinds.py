"""Rates, survival times and medians, wherever the other kinds of target work."""

import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purecart as pc
from purecart import laws, strategies
from purecart.cli import main
from tests.helpers import messy, rows_of, shape, table

KINDS = ["poisson", "survival", "median"]


def columns_for(kind, rows=400, seed=0):
    """A table, the options that read it, and a grower."""
    (columns, signal), random = messy(rows, seed, classes=0), np.random.default_rng(seed)
    rate, time = np.exp(signal - 1), random.random(rows).round(2) + 0.1
    if kind == "poisson":
        return columns | {"t": time, "y": random.poisson(rate * time)}, {"exposure": "t"}, pc.cart()
    if kind == "median":
        return columns | {"y": signal}, {}, pc.cart(criterion="absolute_error")
    lasted = random.exponential(1 / rate).round(2) + 0.01
    return (
        columns | {"died": lasted < time, "y": np.minimum(lasted, time)},
        {"event": "died"},
        pc.cart(),
    )


def setting(kind, **by_row):
    columns, options, grow = columns_for(kind)
    return pc.dataset(columns, target="y", **options, **by_row), grow


def test_a_rate_is_shrunk_toward_the_roots_by_one_event():
    tree = pc.cart(table([1, 2], [0, 3], exposure=[2, 4]))
    assert [node.value for _, node in pc.walk(tree)] == [0.5, 1 / (2 + 2), (3 + 1) / (4 + 2)]
    assert tree.root.stats == pc.RateStats(2, 3, 6, pytest.approx(2 * 3 * np.log(3 / 2)))
    assert pc.cart(table([1, 2], [0, 0], exposure=[2, 4])).root.value > 0


def test_mistyped_prices_do_not_move_medians():
    x = np.arange(1000.0)
    y = np.where(x < 500, 100.0, 200.0) + np.random.default_rng(0).normal(size=1000)
    y[3::100] *= 1000
    assert pc.fit(table(x, y)).n_leaves == 1
    tree = pc.fit(table(x, y), grow=pc.cart(criterion="absolute_error"))
    assert pc.predict(tree, {"x": [250, 750]}) == pytest.approx([100, 200], abs=1)
    assert tree.root.value == np.median(y)


def test_an_outlier_hides_no_gain_and_splits_that_gain_nothing_stay_shallow():
    x, grow = np.arange(1000.0), pc.cart(criterion="absolute_error", min_samples_leaf=5)
    assert grow(table(x, np.where(x == 700, 1e11, 0.5 + (x >= 500)))).root.test.threshold == 499.5
    random = np.random.default_rng(0)
    mostly_zero = pc.dataset(
        random.random((3000, 3)), random.random(3000) * (random.random(3000) < 0.2)
    )
    assert pc.cart(mostly_zero, criterion="absolute_error").depth < 100


def test_large_counts_keep_their_small_differences():
    data = table(range(6), 1e9 + np.array([0, 0, 0, 1, 1, 1]))
    assert shape(pc.cart(data, criterion="poisson")) == {(): pc.Threshold("x", 2.5)}


@pytest.mark.parametrize("kind", KINDS)
def test_choosing_beats_both_the_full_tree_and_the_root(kind):
    (data, grow), (columns, *_) = setting(kind), columns_for(kind, 3000)
    new = pc.dataset(columns, like=(tree := pc.fit(data, grow=grow)))
    full, metric = grow(data), tree.family.metrics[0]
    loss = pc.score(on=new, metric=metric)
    for pruned in (tree, pc.validate(full, on=new).tree, pc.prune_reduced_error(full, on=new)):
        assert loss(pruned) < min(loss(full), loss(pc.truncate(full, depth=0)))
    assert (pc.score(tree, on=new) > 0, pc.prune_to(full, leaves=5).n_leaves) == (True, 5)


@pytest.mark.parametrize("kind", KINDS)
def test_the_costs_are_the_training_rows_losses(kind):
    data, grow = setting(kind, weights=np.arange(400) % 3)
    selection = pc.validate(pc.truncate(grow(data), depth=4), on=data)
    costs = [step.cost / data.weights.sum() for step in selection.path]
    assert selection.errors == pytest.approx(costs)


@pytest.mark.parametrize("kind", KINDS)
def test_counts_are_repeats_and_the_scale_of_weights_is_nothing(kind):
    counts = np.arange(400) % 3
    (counted, grow), (plain, _) = setting(kind, counts=counts), setting(kind)
    repeated = pc.truncate(grow(plain.take(np.arange(400).repeat(counts))), depth=4)
    assert shape(pc.truncate(grow(counted), depth=4)) == shape(repeated)
    assert pc.predict(pc.truncate(grow(counted), depth=4), plain) == pytest.approx(
        pc.predict(repeated, plain)
    )
    light, heavy = (pc.fit(setting(kind, weights=counts * s)[0], grow=grow) for s in (1e-3, 7))
    assert pc.predict(light, plain) == pytest.approx(pc.predict(heavy, plain))


@pytest.mark.parametrize("kind", KINDS)
def test_edits_on_the_training_rows_keep_the_statistics(kind):
    data, grow = setting(kind)
    tree = pc.truncate(grow(data), depth=3)
    stump = pc.collapse(tree, at=(0,))
    assert pc.refit(tree, on=data) is tree
    assert pc.split(stump, at=(0,), test=tree[(0,)].test, on=data) == pc.rewrite(
        tree, fn=lambda node: pc.as_leaf(node) if node in tree[(0,)].children else node
    )
    regrown = pc.truncate(grow(pc.rows_at(tree, at=(0,), on=data)), depth=2)
    assert pc.graft(stump, at=(0,), subtree=regrown) == tree


def test_edits_that_change_rows_pool_rates_but_not_medians():
    data, grow = setting("poisson")
    laws.well_formed(pc.graft(grow(data), at=(0,), subtree=grow(data.take(range(50)))))
    for kind, message in (("median", "refit"), ("survival", "rows_at")):
        data, grow = setting(kind)
        with pytest.raises(ValueError, match=message):
            pc.graft(grow(data), at=(0,), subtree=grow(data.take(range(50))))


@pytest.mark.parametrize(
    ("kind", "words"),
    [("poisson", "events / exposure"), ("survival", "events / expected"), ("median", "median ±")],
)
def test_trees_are_shown_saved_and_exported(kind, words):
    data, grow = setting(kind)
    tree = pc.truncate(grow.function(data, **grow.options, missing="surrogate"), depth=3)
    laws.well_formed(copy := pc.from_json(pc.to_json(tree)))
    assert (copy, pc.score(copy, on=pickle.loads(pickle.dumps(data)))) == (
        tree,
        pc.score(tree, on=data),
    )
    exec(pc.to_python(tree), module := {})
    assert list(map(module["predict"], rows_of(data))) == pc.predict(tree, data).tolist()
    assert words in str(tree)
    for view in (pc.to_svg, pc.to_html, pc.to_dot, pc.rules):
        assert f"{pc.rules(tree)[0].value:.3g}"[:3] in str(view(tree))
    assert pc.split_scores(data, **grow.options)[0].test == grow(data).root.test


@pytest.mark.parametrize("kind", KINDS)
def test_the_command(kind, tmp_path, capsys):
    columns, options, grow = columns_for(kind)
    pd.DataFrame(columns).to_csv(path := tmp_path / "t.csv", index=False)
    flags = [f"--{name}={value}" for name, value in (options | grow.options).items()]
    limits = ["--monotone=smooth=1", "--max-features=0.8", "--min-weight-leaf=3"]
    assert main([str(path), "--target=y", *flags, *limits, f"--save={tmp_path / 't.json'}"]) == 0
    tree = pc.from_json(Path(tmp_path / "t.json").read_bytes())
    grow = pc.cart(**grow.options, monotone={"smooth": 1}, max_features=4, min_weight_leaf=3)
    assert tree == pc.fit(pc.holdout(pc.read_csv(path, like=tree))[0], grow=grow)
    assert ("median time" in capsys.readouterr().out) == (kind == "survival")


@pytest.mark.parametrize("criterion", ["poisson", "absolute_error"])
def test_pruning_keeps_its_laws_on_drawn_trees(criterion):
    laws.check_alpha_pruner(pc.prune, cost=criterion, max_examples=40)


@given(
    st.one_of(
        strategies.datasets(exposure=True).map(pc.cart),
        strategies.datasets(event=True).map(pc.cart),
        strategies.datasets(task="regression").map(pc.cart(criterion="absolute_error")),
    )
)
def test_pruning_keeps_its_laws_on_grown_trees(tree):
    for law in (
        laws.alphas_increase,
        laws.path_is_nested,
        laws.pruning_is_optimal,
        laws.pruning_composes,
    ):
        law(tree)


def test_rows_with_no_exposure_are_absent():
    assert pc.cart(table([1, 2, 3], [0, 0, 3], exposure=[0, 2, 4])) == pc.cart(
        table([2, 3], [0, 3], exposure=[2, 4])
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: table([1, 2], [1, -1], exposure=[1, 1]), "0 or more, but row 1"),
        (lambda: pc.cart(table([1, 2], [1.5, -1]), criterion="poisson"), "0 or more"),
        (lambda: table([1, 2], [1, 1], exposure=[1, 0]), "above 0 where there are events"),
        (lambda: table([1, 2], [1, 0], event=[1, 1]), "time must be above 0"),
        (lambda: table([1, 2], [1, 1], exposure=[1, None]), "exposure must be between"),
        (lambda: table([1, 2], [1, 2], event=[1, 2]), "1 or 0 .*status == 2., but row 1"),
        (lambda: pc.cart(table([1, 2], [1, 2], event=[0, 0])), "every time is censored"),
        (lambda: table([1], [1], event=[1], exposure=[1]), "not both"),
        (lambda: table([1], [1], event=[1], task="classification"), "not of classes"),
        (lambda: pc.cart(table([1, 2], [0, 3]), criterion="poisson"), "task='regression'"),
        (
            lambda: pc.cart(table([1], [1], exposure=[1]), criterion="squared_error"),
            "must be 'poisson'",
        ),
        (
            lambda: pc.score(pc.cart(table([1], [1], exposure=[2])), on=table([1], [1.0])),
            "grown with exposure=",
        ),
        (
            lambda: pc.score(pc.cart(table([1], [1.0])), on=table([1], [1], event=[1])),
            "are for Poisson",
        ),
        (lambda: pc.survival_curves(pc.cart(table([1], [1.0])), on=table([1], [1.0])), "event="),
        (lambda: pc.cart(table([1], [1]), max_features=1.5), "a count, a share"),
    ],
)
def test_what_makes_no_sense_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_each_node_draws_evenly_among_the_columns_that_vary():
    x = np.arange(8.0)
    data = pc.dataset({"flat": x * 0, "a": x, "b": x, "c": x, "d": x}, x)
    trees = [pc.cart(data, max_features=1, seed=seed) for seed in range(400)]
    pairs = Counter((tree[(0,)].test.feature, tree[(1,)].test.feature) for tree in trees)
    assert (len(pairs), min(pairs.values()) > 10) == (16, True)
    firsts = Counter(pc.cart(data, max_features=2, seed=s).root.test.feature for s in range(600))
    assert [firsts[name] for name in "abcd"] == pytest.approx([300, 200, 100, 0], abs=40)


def test_a_least_weight_is_in_the_given_weights_whatever_the_priors():
    data = table(range(10), [1] + [0] * 9, weights=[2] * 10)
    tree = pc.cart(data, priors="balanced", min_weight_leaf=6)
    assert tree[(0,)].stats.weight == 6


@pytest.mark.parametrize(
    ("kind", "name"), [("poisson", "y per t,expected y"), ("survival", "relative hazard")]
)
def test_the_command_says_what_a_forecast_is(kind, name, tmp_path, capsys):
    pd.DataFrame(columns_for(kind)[0]).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "t.json").write_text(pc.to_json(pc.cart(setting(kind)[0], max_depth=2)))
    assert main([str(tmp_path / "t.csv"), f"--load={tmp_path / 't.json'}"]) == 0
    assert f",predicted {name},leaf\n" in capsys.readouterr().out


def test_rates_weighted_by_exposure_give_the_tree_of_counts_over_exposure():
    X = {"group": [0, 1, 2, 3]}
    claims, holders = np.array([1, 172, 400, 30]), np.array([20.0, 854, 4000, 900])
    counted = pc.cart(pc.dataset(X, claims, exposure=holders))
    for scale in (1, 1e-3):
        rates = pc.dataset(X, claims / holders, weights=holders * scale)
        weighted = pc.cart(rates, criterion="poisson")
        assert pc.predict(weighted, X) == pytest.approx(pc.predict(counted, X))
        assert pc.from_json(pc.to_json(weighted)) == weighted == pc.refit(weighted, on=rates)
        laws.pruning_is_optimal(weighted)
