"""Held-out scores on real tables. Each group yields the cells of a table's rows."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import RepeatedKFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import purecart as pc
from tests.benchmarks import peers, tables

SIGNS = {
    "credit_data": {"Seniority": 1, "Income": 1, "Assets": 1, "Amount": -1, "Expenses": -1},
    "lending_club": {"int_rate": 1, "inq_last_6mths": 1, "annual_inc": -1, "all_util": 1},
    "ames": {"Gr_Liv_Area": 1, "Year_Built": 1, "Lot_Area": 1, "Garage_Cars": 1},
    "concrete": {"cement": 1, "age": 1, "water": -1},
    "Boston": {"rm": 1, "lstat": -1, "crim": -1},
}


def folds_of(y, repeats=1):
    return RepeatedKFold(n_splits=5, n_repeats=repeats, random_state=0).split(y)


def monotone():
    """Both get the same numbers and the same least leaf; `fit` then chooses its own size."""
    for description, (X, y) in tables.everyday():
        if signs := SIGNS.get(description.split(",")[0]):
            X = peers.encoded(X)
            scores = [
                _monotone_scores(X.fillna(X.median()), y, signs, *fold) for fold in folds_of(y, 10)
            ]
            yield description, *(f"{score:.3f}" for score in np.mean(scores, axis=0))


def _monotone_scores(X, y, signs, train, test):
    is_number, data = peers.is_regression(y), peers.data_of(X.iloc[train], y[train])
    # Class 0 is the first met, and the signs are for it or for the rarer one.
    of = None if is_number else int("int_rate" in signs)
    cst = [signs.get(name, 0) * (-1 if of == 0 else 1) for name in X]
    least = max(len(y) // 100, 5)
    kind = DecisionTreeRegressor if is_number else DecisionTreeClassifier
    model = kind(monotonic_cst=cst, min_samples_leaf=least, random_state=0).fit(
        X.iloc[train], y[train]
    )
    if is_number:
        theirs = r2_score(y[test], model.predict(X.iloc[test]))
    else:
        theirs = roc_auc_score(y[test], model.predict_proba(X.iloc[test])[:, 1])
    score = pc.score(on=peers.data_of(X.iloc[test], y[test]), metric=None if is_number else "auc")
    grow = pc.cart(monotone=signs, of=of, min_samples_leaf=least)
    return theirs, score(grow(data)), score(pc.fit(data, grow=grow))


LEARNERS = [
    pc.fit,
    pc.distil,
    pc.compose_left(pc.cart, pc.prune_to(leaves=12)),
    pc.distil(leaves=12),
]


def distil():
    """Every third table took no part in settling the method, and those are reported apart."""
    for is_number, listed in ((False, tables.WITH_CLASSES), (True, tables.WITH_NUMBERS)):
        figures = np.array(
            [_distil_figures(*tables.named(*each, is_number=is_number)) for each in listed]
        )
        is_aside = np.arange(len(listed)) % 3 == 2
        for name, rows in (
            ("used in design", figures[~is_aside]),
            ("kept aside", figures[is_aside]),
        ):
            forest, fit, ours, pruned, small = rows[:, :5].mean(axis=0)
            gains = 100 * (rows[:, 6] - rows[:, 5])
            yield (
                f"{'R²' if is_number else 'Brier'}, {len(rows)} tables {name}",
                *(f"{score:.3f}" for score in (fit, ours, forest)),
                f"{(ours - fit) / (forest - fit):.0%}",
                f"{np.exp(rows[:, 9].mean()):.2f}×",
                f"{gains.mean():+.1f}, {gains.min():+.1f}",
                f"{pruned:.3f} → {small:.3f}, {100 * (rows[:, 8] - rows[:, 7]).mean():+.1f}",
            )


def _distil_figures(X, y):
    """The forest's and learners' scores, the learners' usual ones, and the log ratio of leaves."""
    data, dummies, is_number = (
        peers.data_of(X, y),
        pd.get_dummies(X).to_numpy(float),
        peers.is_regression(y),
    )

    def of_fold(train, test):
        kind = RandomForestRegressor if is_number else RandomForestClassifier
        forest = kind(random_state=0, n_jobs=-1).fit(dummies[train], y[train])
        if is_number:
            theirs = forest.score(dummies[test], y[test])
        else:
            misses = -np.eye(y.max() + 1)[y[test]]
            misses[:, forest.classes_] += forest.predict_proba(dummies[test])
            theirs = (misses**2).sum(axis=1).mean()
        trees, score = (
            [learn(data.take(train)) for learn in LEARNERS],
            partial(pc.score, on=data.take(test)),
        )
        scores = (score(tree, metric=None if is_number else "brier") for tree in trees)
        return theirs, *scores, *map(score, trees), np.log(trees[1].n_leaves / trees[0].n_leaves)

    return np.mean([of_fold(*fold) for fold in folds_of(y)], axis=0)


def rare_classes():
    """The AUC of `fit` over five folds, by Gini impurity and by entropy."""
    for source in tables.WITH_A_RARE_CLASS:
        X, y = tables.named(*source, is_number=False, most=None)
        learners = (pc.fit(grow=pc.cart(criterion=name)) for name in ("gini", "entropy"))
        areas = (pc.cross_score(pc.dataset(X, y), grow=f, folds=5, metric="auc") for f in learners)
        share = min(y.mean(), 1 - y.mean())
        yield source[1], f"{share:.1%}", *(f"{np.mean(each):.3f}" for each in areas)
