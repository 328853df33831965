"""Whole processes, start-up included."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from tests.benchmarks import peers, tables
from tests.benchmarks.peers import seconds

PURECART = """
import sys, purecart as pc
data = pc.read_csv(sys.argv[1], target="target")
pc.predict(pc.fit(data), data)
"""
# It has no cross-validated pruning of its own, so it only grows one tree.
SCIKIT_LEARN = """
import sys, pandas as pd
from sklearn import tree
X = pd.read_csv(sys.argv[1])
y = X.pop("target")
for name in X.select_dtypes(exclude="number"):
    X[name] = X[name].factorize()[0]
kind = tree.DecisionTreeRegressor if y.dtype.kind == "f" else tree.DecisionTreeClassifier
kind().fit(X, y).predict(X)
"""
RPART = """
d <- read.csv(commandArgs(TRUE)[1], na.strings = "", stringsAsFactors = TRUE)
full <- rpart::rpart(target ~ ., d, cp = 0, minsplit = 2, maxsurrogate = 0, maxcompete = 0)
best <- full$cptable[which.min(full$cptable[, "xerror"]), "CP"]
invisible(predict(rpart::prune(full, cp = best), d))
"""


def python(*arguments):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    return seconds(
        lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    )


def start_up():
    yield (
        "`import purecart`",
        python("-c", "import purecart"),
        {"numpy": python("-c", "import numpy")},
    )
    yield "The command, on credit", python("-m", "purecart"), {}
    with tempfile.TemporaryDirectory() as cache:
        start, cold = perf_counter(), os.environ | {"NUMBA_CACHE_DIR": cache}
        subprocess.run(
            [sys.executable, "-m", "purecart"], env=cold, check=True, capture_output=True
        )
        yield "The same, the first time", perf_counter() - start, {}


def scripts():
    """Each reads a CSV file, chooses a tree by ten folds and predicts."""
    chosen = {
        name: table
        for name, table in tables.everyday()
        if name.startswith(("Titanic", "ames", "lending_club"))
    }
    with tempfile.TemporaryDirectory() as folder:
        file, script = Path(folder, "table.csv"), Path(folder, "fit.R")
        script.write_text(RPART)
        for name, table in (chosen | {"100,000 × 20": tables.classes()}).items():
            peers.as_frame(*table).to_csv(file, index=False)
            theirs = {"scikit-learn": python("-c", SCIKIT_LEARN, file)}
            if shutil.which("Rscript"):
                theirs["rpart"] = seconds(
                    lambda: subprocess.run(["Rscript", script, file], check=True)
                )
            yield name, python("-c", PURECART, file), theirs
