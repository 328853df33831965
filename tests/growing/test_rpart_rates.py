"""Poisson and survival trees beside rpart's, on real tables. R itself is run."""

import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import purecart as pc
from purecart import laws
from tests.growing.test_rpart import with_the_cut_above
from tests.helpers import needs

COUNTS = ["insurance", "ships", "solder", "quine"]
TIMES = ["stagec", "lung", "veteran", "gbsg", "rotterdam"]


@cache
def results():
    script = Path(__file__).parents[1] / "reference" / "rates.R"
    run = shutil.which("Rscript") and subprocess.run(["Rscript", script], capture_output=True)
    needs(run and not run.returncode, "R with rpart, survival, MASS and jsonlite")
    return json.loads(run.stdout)


@cache
def setting(name):
    case = results()[name]
    frame = pd.DataFrame(case["table"])
    for column, levels in dict(case["levels"]).items():
        frame[column] = pd.Categorical(frame[column], levels)
    data = pc.dataset(
        frame, task="regression", **{key: case[key] for key in ("target", "exposure", "event")}
    )
    sizes = {"min_samples_leaf": case["least"], "min_samples_split": 3 * case["least"]}
    return case, data, pc.cart(criterion="poisson", missing="surrogate", **sizes)


@pytest.mark.parametrize("name", COUNTS + TIMES)
def test_leaves_and_rates(name):
    case, data, grow = setting(name)
    tree = grow(data)
    assert len(set(zip(pc.route(tree, data), case["leaf"], strict=True))) == tree.n_leaves > 2
    np.testing.assert_allclose(pc.predict(tree, data), case["rates"], rtol=1e-10)


@pytest.mark.parametrize("name", [name for name in COUNTS + TIMES if name != "gbsg"])
def test_cp_table(name):
    case, data, grow = setting(name)
    grow = pc.compose_left(grow, pc.rewrite(fn=with_the_cut_above))
    selection = pc.cross_validate(data, grow=grow, folds=case["folds"])
    root, theirs = selection.path[-1].cost, np.array(case["cptable"])[::-1]
    ours = [(step.cp, step.n_leaves - 1, step.cost / root) for step in selection.path]
    np.testing.assert_allclose(ours, theirs[:, :3], atol=1e-10)
    errors = np.transpose([selection.errors, selection.std_errors]) * len(data) / root
    # In one fold of the insurance table, the last split is a subset that rpart never tries.
    alike = slice(name == "insurance", None)
    np.testing.assert_allclose(errors[alike], theirs[alike, 3:], atol=1e-10)


def test_the_path_has_an_optimal_step_that_rpart_skips():
    case, data, grow = setting("gbsg")
    path = pc.pruning_path(grow(data))
    ours = {step.n_leaves - 1: step.cost / path[-1].cost for step in path if step.n_leaves != 12}
    assert ours == pytest.approx({row[1]: row[2] for row in case["cptable"]})
    laws.pruning_is_optimal(path.source)


@pytest.mark.parametrize("name", TIMES)
def test_kaplan_meier_curves_are_survfits(name):
    case, data, grow = setting(name)
    tree = grow(data)
    their_leaf = dict(zip(pc.route(tree, data), case["leaf"], strict=True))
    for curve, rule in zip(pc.survival_curves(tree, on=data), pc.rules(tree), strict=True):
        theirs = case["curves"][str(their_leaf[rule.address])]
        np.testing.assert_allclose(
            [curve.times, curve.survival, curve.at_risk, curve.events],
            [theirs[key] for key in ("time", "surv", "n.risk", "n.event")],
            atol=1e-12,
        )
        assert (curve.median, curve.at(0), curve.at(1e9)) == pytest.approx(
            (theirs["median"], 1, theirs["surv"][-1])
        )
