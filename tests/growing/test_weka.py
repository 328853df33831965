import re

import numpy as np
import pytest

import purecart as pc
from purecart import laws
from tests.references import cases, load

CASES = cases("weka")
LINE = re.compile(r"((?:\|   )*)(.*?) (=|<=|>) (.*?)(?:: (.*) \(([\d.]+)(?:/([\d.]+))?\))?")


@pytest.mark.parametrize("variant", ["j48_unpruned", "j48_no_raising", "j48_pruned"])
@pytest.mark.parametrize("name", CASES)
def test_c45_is_j48(name, variant):
    case, data = load(CASES[name])
    expected, tree = case[variant], pc.c45(data)
    if variant != "j48_unpruned":
        tree = pc.prune_pessimistic(tree, raise_on=data if variant == "j48_pruned" else None)
    laws.well_formed(tree)

    lines = [LINE.fullmatch(line) for line in expected["tree"].split("\n\n")[1].splitlines()]
    for line, (address, node) in zip(lines, list(pc.walk(tree))[1:], strict=True):
        indent, feature, sign, value, label, weight, _ = line.groups()
        test = tree[address[:-1]].test
        assert (len(address), test.feature) == (len(indent) // 4 + 1, feature)
        if sign == "=":
            assert test.levels[address[-1]] == value
        else:
            assert (test.threshold, address[-1]) == (
                pytest.approx(float(value), abs=1e-6),
                sign == ">",
            )
        assert isinstance(node, pc.Leaf) == (label is not None)
        if label:
            assert (node.value, node.stats.weight) == (
                label,
                pytest.approx(float(weight), abs=0.00501),
            )
    assert tree.n_leaves == expected["n_leaves"]
    assert pc.predict(tree, data, blend=True).tolist() == expected["training_predictions"]
    np.testing.assert_allclose(
        pc.predict_proba(tree, data, blend=True), expected["training_probabilities"], atol=1e-9
    )
    assert pc.score(tree, on=data, blend=True) == pytest.approx(expected["n_correct"] / len(data))


@pytest.mark.parametrize("name", [name for name, path in CASES.items() if load(path)[0]["id3"]])
def test_id3_predicts_as_wekas(name):
    case, data = load(CASES[name])
    assert pc.predict(pc.id3(data), data).tolist() == case["id3"]["training_predictions"]
