"""Held-out scores on real tables. Each group yields the cells of a table's rows."""

import numpy as np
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
