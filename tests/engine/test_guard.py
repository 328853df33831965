"""The guard for many levels, against its formula in plain numpy."""

import numpy as np
import pytest

import purecart as pc


def kept_share(level, residuals, weights, counts, n_classes):
    between = chance = 0
    for rows in (level == each for each in np.unique(level)):
        total = (weights * counts)[rows].sum()
        between += np.square((weights * counts)[rows] @ residuals[rows]).sum() / total
        chance += (counts * weights**2)[rows] @ np.square(residuals[rows]).sum(axis=1) / total
    n_levels = len(np.unique(level))
    freedom = (n_levels - 1) * max(n_classes - 1, 1)
    strength = np.clip((n_levels - 12) / 12, 0, 1)
    return max(0, 1 - strength * chance * (1 + 2 * np.sqrt(2 / freedom)) / between)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("n_levels", [12, 13, 18, 40])
def test_a_column_of_levels_wins_when_its_discounted_gain_is_the_higher(n_levels, n_classes):
    winners, expected = [], []
    for seed in range(12):
        random = np.random.default_rng(seed)
        level, x = np.arange(160) % n_levels, random.normal(size=160)
        y = random.normal(size=n_levels)[level] * 0.7 + x * seed / 10 + random.normal(size=160)
        y = np.digitize(y, [0, 1][: n_classes - 1]) if n_classes else y
        weights, counts = random.random(160) + 0.5, random.integers(1, 3, 160)
        data = pc.dataset(
            {"level": level, "x": x}, y, categorical=["level"], weights=weights, counts=counts
        )
        targets = np.eye(n_classes)[y] if n_classes else y[:, None]
        residuals = targets - np.average(targets, axis=0, weights=weights * counts)
        gains = {score.test.feature: score.gain for score in pc.split_scores(data)}
        gains["level"] *= kept_share(level, residuals, weights, counts, n_classes)
        expected.append(max(gains, key=gains.get))
        winners.append(pc.cart(data, max_depth=1).root.test.feature)
    assert (winners, set(winners)) == (expected, {"level", "x"})


def test_a_column_with_no_gain_left_is_used_when_nothing_else_separates():
    y = np.random.default_rng(0).integers(0, 2, 40)
    data = pc.dataset({"id": [f"r{row}" for row in range(40)], "x": np.arange(40) // 20}, y)
    tree = pc.cart(data)
    assert (tree.root.test.feature, pc.score(tree, on=data)) == ("x", 1)


def test_pure_levels_that_are_beyond_chance_keep_their_whole_gain():
    level = np.arange(60) // 2
    x = level % 2 + (np.arange(60) == 0)  # wrong in one row
    data = pc.dataset({"x": x, "level": level}, level % 2, categorical=["level"])
    assert pc.cart(data).root.test.feature == "level"
