import os

import numpy as np
import pytest

import purecart as pc

AWKWARD = ['größe 5" 幅', "R&D <5", "it's", "</script>", "back\\slash `x` $y$ {{slot}} &lt;"]


def table(x, y, **options):
    return pc.dataset({"x": x}, y, **options)


def shape(tree):
    """The tests alone, by address."""
    return {address: node.test for address, node in pc.walk(tree) if isinstance(node, pc.Branch)}


def branches(tree):
    return list(shape(tree))


def fits(tree, data):
    return pc.predict(tree, data).tolist() == data.y.tolist()


def rows_of(data):
    columns = {name: data.column(name).tolist() for name in data.schema.names}
    cells = zip(*columns.values(), strict=True)
    return [
        {name: v if v == v else None for name, v in zip(columns, row, strict=True)} for row in cells
    ]


def chain(depth):
    """A tree with one leaf at each depth, like the one that alternating labels grow."""
    counts = [1.0, 0.0]
    node = pc.Leaf(0, pc.ClassStats(1.0, tuple(counts)))
    leaves = [node, pc.Leaf(1, pc.ClassStats(1.0, (0.0, 1.0)))]
    for level in range(1, depth + 1):
        counts[level % 2] += 1
        stats = pc.ClassStats(level + 1.0, tuple(counts))
        node = pc.Branch(pc.Threshold("x", level - 0.5), (node, leaves[level % 2]), 0, stats)
    return pc.Tree(node, pc.Schema([pc.Feature("x")], [0, 1]))


def messy(rows, seed, classes=3, missing=0.15, levels=5, digits=2):
    """Columns of every route through the engine, with a target that depends on most of them."""
    random = np.random.default_rng(seed)
    smooth, coarse = random.normal(size=rows).round(digits), random.integers(0, 6, rows) * 1.0
    kind, flag = random.integers(0, levels, rows), random.integers(0, 2, rows)
    signal = (
        smooth
        + 0.4 * coarse
        + random.normal(size=levels)[kind]
        + flag
        + random.normal(size=rows) / 2
    )
    columns = {
        "smooth": smooth.tolist(),
        "echo": (smooth + random.normal(size=rows) / 2).round(digits + 1).tolist(),
        "coarse": coarse.tolist(),
        "kind": [f"k{code:02}" for code in kind],
        "flag": ["yes" if bit else "no" for bit in flag],
    }
    for name in ("smooth", "coarse", "kind"):
        columns[name] = [None if random.random() < missing else value for value in columns[name]]
    if not classes:
        return columns, signal.round(digits + 1)
    cuts = np.quantile(signal, np.linspace(0, 1, classes + 1)[1:-1])
    return columns, [f"c{code:02}" for code in cuts.searchsorted(signal)]


def needs(found, what):
    """Skip without a tool, except where every tool is meant to be there."""
    if not found:
        (pytest.fail if os.environ.get("PURECART_ALL_TOOLS") else pytest.skip)(f"needs {what}")
    return found
