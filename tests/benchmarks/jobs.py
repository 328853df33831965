"""The groups of jobs. Each yields (name, purecart's seconds, {peer: seconds})."""

import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import purecart as pc
from purecart.sklearn import TreeClassifier
from tests import browser
from tests.benchmarks import peers, tables
from tests.benchmarks.peers import data_of, seconds


def against_all(name, table, depth=None, rounds=1):
    """More rounds, each of every library in turn, even out a machine whose speed drifts."""

    def one_round():
        ours = seconds(lambda: pc.cart(data_of(*table), max_depth=depth))
        return ours, *(time(*table, depth=depth) for time in peers.GROWERS.values())

    ours, *theirs = (
        times[0] and min(times) for times in zip(*(one_round() for _ in range(rounds)), strict=True)
    )
    return name, ours, dict(zip(peers.GROWERS, theirs, strict=True))


def grow():
    yield against_all("100,000 × 20, two classes", tables.classes(), rounds=3)
    yield against_all("The same, depth 8", tables.classes(), depth=8)
    yield against_all("Seven classes", tables.classes(n_classes=7))
    yield against_all("Regression", tables.amounts())
    yield against_all("150 × 4 (iris)", load_iris(return_X_y=True))
    yield against_all("150 × 20", tables.classes(150))


def real():
    for name, table in {
        "Letters, 20,000 × 16, 26 classes": tables.mlbench("LetterRecognition", "lettr"),
        "Shuttle, 58,000 × 9, 7 classes": tables.mlbench("Shuttle", "Class"),
        "Flights, 327,346 × 8, with strings": tables.flights(),
        "Diamonds, 53,940 × 6, with strings, regression": tables.diamonds(),
    }.items():
        if table:
            yield against_all(name, table)


def everyday_fit():
    for name, table in tables.everyday():
        ours = seconds(lambda t=table: pc.fit(data_of(*t)))
        yield name, ours, {"rpart": peers.rpart(*table, folds=10)}


def everyday_cart():
    for name, table in tables.everyday():
        ours = seconds(lambda t=table: pc.cart(data_of(*t)))
        yield name, ours, {"scikit-learn": peers.scikit_learn(*table), "rpart": peers.rpart(*table)}


def shapes():
    yield against_all("Wide, 2,000 × 2,000", tables.classes(2_000, 2_000))
    yield against_all("Tall, 1,000,000 × 4", tables.classes(1_000_000, 4))
    yield against_all("100 classes, 20,000 × 20", tables.classes(20_000, n_classes=100))
    yield against_all("Nine values a column", tables.few_values())
    yield against_all("A tenth missing", tables.with_gaps())
    yield against_all("Weights", tables.with_weights())


def own_gini(stats):
    return 1 - ((stats.counts / stats.weight) ** 2).sum(axis=0)


def methods():
    def c45(table):
        return pc.prune_pessimistic(pc.c45(data := data_of(*table)), raise_on=data)

    for name, table in {
        "10,000 × 20": tables.classes(10_000),
        "100,000 × 20": tables.classes(),
        "letters": tables.mlbench("LetterRecognition", "lettr"),
    }.items():
        if table:
            yield (
                f"`c45` with pruning, {name}",
                seconds(lambda t=table: c45(t)),
                {"J48": peers.j48(*table)},
            )
    table = tables.with_gaps()
    ours = seconds(lambda: pc.cart(data_of(*table), missing="surrogate"))
    yield "Surrogates, a tenth missing", ours, {"rpart": peers.rpart(*table, surrogates=5)}
    for name, table in {"classes": tables.classes(5000), "numbers": tables.amounts(5000)}.items():
        yield f"`distil`, 5,000 × 20, {name}", seconds(lambda t=table: pc.distil(data_of(*t))), {}
    table = tables.classes()
    ours = seconds(lambda: pc.cart(data_of(*table), criterion=own_gini))
    yield "A criterion in Python", ours, {}
    yield (
        "`fit`, 10 folds",
        seconds(lambda: pc.fit(data_of(*table))),
        {"rpart": peers.rpart(*table, folds=10)},
    )


def kinds():
    def timed(name, table, theirs=None, **options):
        ours = seconds(lambda: pc.cart(data_of(*table), **options))
        return name, ours, {"scikit-learn": peers.scikit_learn(*table, **(theirs or options))}

    X, y = tables.amounts()
    counts = np.random.default_rng(0).poisson(np.exp(y / 10 - 1.5)).astype(float)
    name, ours, theirs = timed("Poisson", (X, counts), criterion="poisson")
    yield name, ours, theirs | {"rpart": peers.rpart(X, counts, method=["poisson"])}
    yield timed("Absolute error", (X, y), criterion="absolute_error")
    for rows in (25_000, 100_000, 400_000):
        name = f"The same to depth 1, {rows:,} rows"
        yield timed(name, tables.amounts(rows), criterion="absolute_error", max_depth=1)
    for name, table, of in [("regression", (X, y), None), ("two classes", tables.classes(), 1)]:
        for count in (5, 20):
            signs = [int(column < count) for column in range(20)]
            monotone = {f"x{column}": sign for column, sign in enumerate(signs)}
            label = f"Monotone in {count} columns, {name}"
            yield timed(label, table, {"monotonic_cst": signs}, monotone=monotone, of=of)


def fresh(tree):
    """The same tree with nothing cached."""
    return pc.Tree(tree.root, tree.schema, tree.objective)


def path():
    X, y = tables.amounts()
    tree, model = pc.cart(data_of(X, y)), DecisionTreeRegressor(random_state=0)
    theirs = seconds(lambda: model.cost_complexity_pruning_path(X, y)) - seconds(
        lambda: model.fit(X, y)
    )
    yield (
        "`pruning_path`, 200,000 nodes",
        seconds(lambda: pc.pruning_path(fresh(tree))),
        {"scikit-learn": theirs},
    )


def predict():
    X, y = tables.classes(1_100_000)
    train, new = (X[:100_000], y[:100_000]), X[100_000:]
    tree, model = pc.cart(data_of(*train)), DecisionTreeClassifier(random_state=0).fit(*train)
    for name, ours, theirs in [
        ("predict", pc.predict, model.predict),
        ("predict_proba", pc.predict_proba, model.predict_proba),
    ]:
        yield (
            f"`{name}`, a million rows",
            seconds(lambda f=ours: f(tree, new)),
            {"scikit-learn": seconds(lambda f=theirs: f(new))},
        )
    few = new[:100]
    yield (
        "`predict`, 100 rows",
        seconds(lambda: pc.predict(tree, few)),
        {"scikit-learn": seconds(lambda: model.predict(few))},
    )
    rows, arrays = (
        [dict(zip(tree.schema.names, row, strict=True)) for row in new[:1000].tolist()],
        list(new[:1000, None]),
    )
    ours, theirs = (
        seconds(lambda: [pc.predict_one(tree, row) for row in rows]),
        seconds(lambda: list(map(model.predict, arrays))),
    )
    yield "`predict_one`", ours / 1000, {"scikit-learn": theirs / 1000}


def frames():
    X, y = tables.classes()
    yield (
        "`TreeClassifier.fit`",
        seconds(lambda: TreeClassifier().fit(X, y)),
        {"scikit-learn": peers.scikit_learn(X, y)},
    )
    frame, late = tables.flights()
    tree, model = (
        pc.cart(data_of(frame, late)),
        DecisionTreeClassifier().fit(peers.encoded(frame), late),
    )
    theirs = seconds(lambda: model.predict(peers.encoded(frame)))
    yield (
        "`predict`, flights as a frame",
        seconds(lambda: pc.predict(tree, frame)),
        {"scikit-learn": theirs},
    )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.csv")
        for name, table in {"100,000 × 20": (X, y), "flights": (frame, late)}.items():
            peers.as_frame(*table).to_csv(file, index=False)
            yield (
                f"`read_csv`, {name}",
                seconds(lambda: pc.read_csv(file, target="target")),
                {"pandas": seconds(lambda: pd.read_csv(file))},
            )


def transforms():
    """Purecart alone: (name, seconds on 199 nodes, seconds on 199,999), with nothing cached."""

    def jobs(rows):
        data = data_of(*tables.amounts(rows))
        tree, at = pc.cart(data), (0, 1, 0)
        text, pickled, alpha = (
            pc.to_json(tree),
            pickle.dumps(tree),
            pc.pruning_path(tree)[-10].alpha,
        )
        twin, pruned = pickle.loads(pickled), pc.prune(tree, alpha=1.0)
        stages = [
            pc.collapse(at=at),
            pc.graft(at=at, subtree=tree),
            pc.truncate(depth=4),
            pc.prune(alpha=alpha),
            pc.prune_to(leaves=50),
        ]
        stages += [
            pc.prune_bottom_up(alpha=alpha),
            pc.prune_reduced_error(on=data),
            pc.validate(on=data),
            pc.refit(on=data),
        ]
        stages += [
            pc.merge_leaves(),
            pc.links(),
            pc.explain_pruning(at=at),
            pc.importance(),
            pc.rules(),
            pc.to_text(),
            pc.to_svg(),
        ]
        stages += [
            pc.to_html(),
            pc.to_dot(),
            pc.to_sql(dialect="sqlite"),
            pc.to_python(),
            pc.to_json(),
        ]
        return {stage.function.__name__: stage for stage in stages} | {
            "from_json": lambda _: pc.from_json(text),
            "pickle.dumps": pickle.dumps,
            "pickle.loads": lambda _: pickle.loads(pickled),
            "==": lambda t: t == twin,
            "diff": lambda t: pc.diff(t, pruned),
            "disagreement": lambda t: pc.disagreement(t, twin),
        }, tree

    def first_use(rows):
        data = data_of(*tables.amounts(rows))
        return seconds(lambda: pc.cart(data).root) - seconds(lambda: pc.cart(data))

    yield "Building the nodes", first_use(100), first_use(100_000)
    sizes = jobs(100), jobs(100_000)
    for name in sizes[0][0]:
        yield (
            f"`{name}`",
            *(seconds(lambda j=job[name], t=tree: j(fresh(t)), 0.5) for job, tree in sizes),
        )


SCALE = """
import sys, time, numpy as np, purecart as pc
rows, depth, classes, levels = map(int, sys.argv[1:])
random = np.random.default_rng(0)
X = random.random((rows, 20))
signal = X[:, 0] + X[:, 1] * X[:, 2] + X[:, 3] / 4 + random.random(rows) / 2
y = (signal * classes / 2.75).astype(int)
if levels:
    X[:, 3] = (X[:, 3] * levels).astype(int)
def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024
pc.cart(pc.datasets.loan())  # loads the engine
before, start = peak(), time.perf_counter()
data = pc.dataset(X, y, task="classification", categorical=["x3"] if levels else [])
tree = pc.cart(data, max_depth=depth or None)
print(time.perf_counter() - start, peak() - before, X.nbytes)
"""


def scale():
    """(name, seconds, bytes at the peak beyond the input, the input's bytes), in new processes."""
    cases = {
        f"{rows:,} × 20, depth 12": (rows, 12, 2, 0) for rows in (100_000, 1_000_000, 10_000_000)
    }
    cases |= {
        "100,000 × 20, 1,000 classes": (100_000, 0, 1000, 0),
        "100,000 × 20, one column of 5,000 levels": (100_000, 0, 2, 5000),
    }
    for name, case in cases.items():
        run = subprocess.run(
            [sys.executable, "-c", SCALE, *map(str, case)], check=True, capture_output=True
        )
        yield name, *np.array(run.stdout.split(), float)


TIMED_STEPS = """
const [button, done] = arguments, times = [];
const painted = () => new Promise(go => requestAnimationFrame(() => setTimeout(go)));
(async () => {
  for (let k = 0; k < 30; k++) {
    await painted();
    const start = performance.now();
    document.getElementById(button).click();
    await painted();
    times.push((performance.now() - start) / 1000);
  }
  done(times);
})();
"""


def explorer():
    """From a click until the next frame is drawn, on the page of a tree of 10,000 leaves."""
    if not browser.is_installed():
        return
    with browser.explorer_pages() as show:
        page = show(pc.cart(data_of(*tables.amounts(10_000))))
        for name, first, button in (
            ("As it opens", [], "forward"),
            ("With the whole tree shown", ["whole"], "back"),
            ("At a few leaves, after that", ["last"], "back"),
            ("Folded again, at the largest trees", ["whole", "first"], "forward"),
        ):
            for each in first:
                page.find_element("id", each).click()
            times = page.execute_async_script(TIMED_STEPS, button)
            yield name, np.median(times), max(times)
