"""Each feature through each interface, on a small real table and a large one."""

import tempfile
from pathlib import Path

import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import purecart as pc
from purecart.sklearn import TreeClassifier, TreeRegressor
from tests.benchmarks import peers, tables
from tests.benchmarks.peers import data_of, seconds
from tests.benchmarks.processes import python

BUDGET = 0.5
CLASSES = [
    ("openintro", "births14", "lowbirthweight", "weight"),
    ("DAAG", "nassCDS", "dead", "caseid", "injSeverity"),
]
AMOUNTS = [("mosaicData", "SaratogaHouses", "price"), ("stevedata", "gss_wages", "realrinc")]
COUNTS = [("AER", "CreditCard", "reports"), ("Ecdat", "DoctorContacts", "mdu")]
TIMES = [("survival", "gbsg", "rfstime", "pid"), ("survival", "nafld1", "futime", "id", "case.id")]
KINDS = {
    "Classes": (CLASSES, {}),
    "Means": (AMOUNTS, {}),
    "Poisson": (COUNTS, {"criterion": "poisson"}),
    "Medians": (AMOUNTS, {"criterion": "absolute_error"}),
    "Monotone": (AMOUNTS, {"monotone": {"age": 1}}),
    "Survival": (TIMES, {}),
}


def interfaces():
    """(name, seconds by function, stage, estimator, scikit-learn or None, `fit` and command)."""
    for kind, (sources, options) in KINDS.items():
        for source in sources:
            X, y = tables.named(*source, is_number=kind != "Classes", most=None)
            name = f"{kind}: {source[1]}, {len(X):,} × {X.shape[1]}"
            yield name, *through_each(X, y, options, "status" if kind == "Survival" else None)


def through_each(X, y, options, event):
    task = "regression" if peers.is_regression(y) else "classification"
    flags = ["--target", "target", "--task", task, *["--event", event] * bool(event)]
    flags += ["--criterion", options["criterion"]] if "criterion" in options else []
    flags += ["--monotone", "age=1"] * ("monotone" in options)
    estimator = (TreeRegressor if peers.is_regression(y) else TreeClassifier)(**options)
    companions, grow = {"event": event} if event else {}, pc.cart(**options)
    with tempfile.TemporaryDirectory() as folder:
        X.assign(target=y).to_csv(file := Path(folder, "table.csv"), index=False)
        command = python("-m", "purecart", file, *flags)
    theirs = dict(options)
    if signs := theirs.pop("monotone", None):
        theirs["monotonic_cst"] = [signs.get(name, 0) for name in X]
    return (
        seconds(lambda: pc.cart(pc.dataset(X, y, task=task, **companions), **options), BUDGET),
        seconds(lambda: pc.pipe(pc.dataset(X, y, task=task, **companions), grow), BUDGET),
        seconds(lambda: estimator.fit(X, y, **companions), BUDGET),
        None if event else peers.scikit_learn(X, y, **theirs),
        seconds(lambda: pc.fit(pc.dataset(X, y, task=task, **companions), grow=grow), BUDGET),
        command,
    )


def features():
    """(name, seconds on the small table, on the large). The tree has up to 50 leaves."""
    small, large = (times_on(*tables.named(*each, is_number=False, most=None)) for each in CLASSES)
    for name in small:
        yield name, small[name], large[name]


def times_on(X, y):
    with tempfile.TemporaryDirectory() as folder:
        return {name: seconds(job, BUDGET) for name, job in jobs_on(X, y, folder).items()}


def jobs_on(X, y, folder):
    data, depths = data_of(X, y), range(1, 7)
    pruned, column = pc.prune_to(pc.cart(data), leaves=50), X.select_dtypes("number").columns[0]
    row, model = X.iloc[0].to_dict(), TreeClassifier().fit(X, y)
    theirs = DecisionTreeClassifier(random_state=0).fit(peers.encoded(X), y)
    X.assign(y=y).to_csv(file := Path(folder, "table.csv"), index=False)

    def tree():
        return pc.Tree(pruned.root, pruned.schema, pruned.objective)

    def best_test(rows, address):
        return pc.split_scores(rows)[0].test if len(address) < 3 and len(rows) > 50 else None

    return {
        "`dataset`": lambda: data_of(X, y),
        "`read_csv`": lambda: pc.read_csv(file, target="y"),
        "pandas' `read_csv`": lambda: pd.read_csv(file),
        "`holdout`": lambda: pc.holdout(data),
        "`id3`": lambda: pc.id3(data),
        "`c45` with pruning": lambda: pc.prune_pessimistic(pc.c45(data), raise_on=data),
        "`split_scores`": lambda: pc.split_scores(data),
        "`unfold` by those, to depth 3": lambda: pc.unfold(data, choose=best_test),
        "`fit`": lambda: pc.fit(data),
        "`fit` with `c45`": lambda: pc.fit(data, grow=pc.c45()),
        "`cross_score`": lambda: pc.cross_score(data),
        "`tune`, six depths": lambda: pc.tune(
            data, grow=lambda depth: pc.cart(max_depth=depth), over=depths
        ),
        "`distil`": lambda: pc.distil(data),
        "`shrink`": lambda: pc.shrink(tree(), strength=10),
        "`predict`": lambda: pc.predict(tree(), X),
        "`TreeClassifier.predict`": lambda: model.predict(X),
        "scikit-learn's `predict`": lambda: theirs.predict(peers.encoded(X)),
        "`score`, AUC": lambda: pc.score(tree(), on=data, metric="auc"),
        "`importance(on=)`": lambda: pc.importance(tree(), on=data),
        "`leaf_table(on=)`, printed": lambda: str(pc.leaf_table(tree(), on=data)),
        "`explain`, printed": lambda: str(pc.explain(tree(), row)),
        "`sufficient_reason`": lambda: pc.sufficient_reason(tree(), row),
        "`nearest_flip`": lambda: pc.nearest_flip(tree(), row),
        "`dependence`": lambda: pc.dependence(tree(), feature=column),
        "`monotonic_violation`": lambda: pc.monotonic_violation(tree(), feature=column),
    }
