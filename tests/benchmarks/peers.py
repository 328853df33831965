"""Each peer's seconds from the caller's table to one finished tree; None where it cannot run."""

import gc
import shutil
import subprocess
import tempfile
from importlib.util import find_spec
from math import inf
from pathlib import Path
from time import perf_counter

import pandas as pd
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import purecart as pc

HERE = Path(__file__).parent
WEKA = Path("/usr/share/java/weka.jar")


def seconds(job, budget=2.0):
    """The least time over as many runs as fit the budget; three or more, unless they are slow."""
    times = []
    gc.collect()
    while sum(times) < budget or (len(times) < 3 and sum(times) < 2 * budget):
        start = perf_counter()
        result = job()
        times.append(perf_counter() - start)
        del result
        if len(times) == 2000:
            break
    return min(times)


def is_regression(y):
    return y.dtype.kind == "f"


def data_of(X, y, weights=None):
    task = "regression" if is_regression(y) else "classification"
    return pc.dataset(X, y, weights=weights, task=task)


def encoded(X):
    """Strings as ordinal codes, which is scikit-learn's quickest way to take them."""
    if not isinstance(X, pd.DataFrame):
        return X
    text = X.select_dtypes(exclude="number").columns
    return X.assign(**dict(zip(text, OrdinalEncoder().fit_transform(X[text]).T, strict=True)))


def scikit_learn(X, y, weights=None, depth=None, **options):
    tree = DecisionTreeRegressor if is_regression(y) else DecisionTreeClassifier
    return seconds(
        lambda: tree(**{"max_depth": depth, "random_state": 0, **options}).fit(
            encoded(X), y, weights
        )
    )


def xgboost(X, y, weights=None, depth=None):
    if not (is_regression(y) or y.max() == 1):  # it would grow a tree for each class
        return None
    import xgboost

    options = {
        "tree_method": "exact",
        "max_depth": depth or 30,
        "lambda": 0,
        "min_child_weight": 0,
        "eta": 1,
    }
    return seconds(
        lambda: xgboost.train(options, xgboost.DMatrix(encoded(X), y, weight=weights), 1)
    )


def lightgbm(X, y, weights=None, depth=None):
    if not (is_regression(y) or y.max() == 1):
        return None
    import lightgbm

    # A loose bound slows it, so it is told our tree's size; and let off with less on bushy trees.
    leaves = min(pc.cart(data_of(X, y, weights), max_depth=depth).n_leaves, 25_000)
    options = {
        "num_leaves": leaves,
        "max_depth": depth or 30,
        "min_data_in_leaf": 1,
        "min_data_in_bin": 1,
    }
    options |= {"min_sum_hessian_in_leaf": 0, "min_gain_to_split": 1e-9, "verbose": -1}
    return seconds(
        lambda: lightgbm.train(options, lightgbm.Dataset(encoded(X), y, weight=weights), 1)
    )


def as_frame(X, y, weights=None):
    frame = pd.DataFrame(X).add_prefix("x")
    frame = frame if weights is None else frame.assign(row_weight=weights)
    return frame.assign(target=y if is_regression(y) else [f"c{label}" for label in y])


def ydf(X, y, weights=None, depth=None):
    import ydf

    frame, task = (
        as_frame(X, y, weights),
        ydf.Task.REGRESSION if is_regression(y) else ydf.Task.CLASSIFICATION,
    )
    options = {"max_depth": (depth or 30) + 1, "min_examples": 1, "validation_ratio": 0.0}
    options["weights"] = None if weights is None else "row_weight"
    return seconds(lambda: ydf.CartLearner("target", task, **options).train(frame, verbose=0))


def outside(command, frame, arguments=(), missing="", limit=30):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "table.csv"), index=False, na_rep=missing)
        words = list(map(str, [*command, path, *arguments]))
        try:
            return float(
                subprocess.run(words, capture_output=True, check=True, timeout=limit).stdout
            )
        except subprocess.TimeoutExpired:
            return inf


def rpart(X, y, weights=None, depth=None, surrogates=0, folds=0, method=()):
    if not shutil.which("Rscript"):
        return None
    repeats = 50 if len(y) < 2000 else 5 if len(y) < 20_000 else 2 - bool(folds or len(y) > 1e5)
    return outside(
        ["Rscript", HERE / "rpart.R"],
        as_frame(X, y, weights),
        [depth or 30, surrogates, folds, repeats, *method],
    )


def j48(X, y):
    if not (WEKA.exists() and shutil.which("java")):
        return None
    return outside(
        ["java", "-cp", WEKA, HERE / "TimeJ48.java"], as_frame(X, y), missing="?", limit=120
    )


GROWERS = {"scikit-learn": scikit_learn, "rpart": rpart} | {
    name: peer
    for name, peer in {"XGBoost": xgboost, "LightGBM": lightgbm, "YDF": ydf}.items()
    if find_spec(peer.__name__)
}
