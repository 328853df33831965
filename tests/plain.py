"""Slow, plain versions of what the library does fast."""

from decimal import Decimal
from fractions import Fraction
from itertools import pairwise, product
from math import inf, log, log2
from operator import sub

import purecart as pc
from purecart import strategies
from tests.helpers import rows_of


def exposure_of(rows):
    return sum(w * Fraction(row.get("exposure", 1)) for row, _, w in rows)


def total_impurity(rows, criterion):
    """Rows are (values, target, weight)."""
    weight = sum(w for *_, w in rows)
    if criterion == "squared_error":
        mean = sum(Fraction(y) * w for _, y, w in rows) / weight
        return sum(w * (Fraction(y) - mean) ** 2 for _, y, w in rows)
    if criterion == "absolute_error":
        return min(sum(w * abs(Fraction(y) - Fraction(m)) for _, y, w in rows) for _, m, _ in rows)
    if criterion == "poisson":
        rate = sum(w * y for _, y, w in rows) / exposure_of(rows)
        return 2 * sum(w * y * log(y / row.get("exposure", 1) / rate) for row, y, w in rows if y)
    counts = {}
    for _, y, w in rows:
        counts[y] = counts.get(y, 0) + w
    if criterion == "gini":
        return weight - sum(count**2 for count in counts.values()) / weight
    return sum(count * log2(weight / count) for count in counts.values())


def midpoint(a, b):
    return float((Decimal(repr(a)) + Decimal(repr(b))) / 2)


def candidates(feature, rows, categories):
    """Every test on a feature, in the order that breaks ties."""
    name, known = feature.name, {row[feature.name] for row, *_ in rows}
    has_missing = None in known
    known = sorted(known - {None}, key=feature.codes.get if feature.has_levels else None)
    sides = (0, 1) if has_missing else (0,)
    if feature.kind != "category":
        for (a, b), side in product(pairwise(known), sides):
            if feature.kind == "ordered":
                count = (feature.codes[a] + feature.codes[b]) // 2 + 1
                yield pc.Subset(name, feature.levels[:count], feature.levels[count:], side)
            else:
                yield pc.Threshold(
                    name, midpoint(a, b) if feature.kind == "number" else a + (b - a) / 2, side
                )
        if has_missing and feature.kind == "ordered":
            yield pc.Subset(name, feature.levels, (), 1)
        elif has_missing and known:
            yield pc.Threshold(name, inf if feature.kind == "number" else type(known[0]).max, 1)
    elif categories == "multiway" and len(known) > 1:
        yield from (
            pc.Multiway(name, known, side) for side in range(len(known) if has_missing else 1)
        )
    elif categories == "subset":
        cells = known + [None] * has_missing
        for mask in range(1, 2 ** (len(cells) - 1)):
            side = {cell: (mask >> bit & 1) ^ (mask & 1) for bit, cell in enumerate(cells)}
            yield pc.Subset(
                name, *([v for v in known if side[v] == s] for s in (0, 1)), side.get(None, 0)
            )
    else:
        for level, side in product(known, sides):
            yield pc.Subset(name, [level], [other for other in known if other != level], side)
        if has_missing:
            yield pc.Subset(name, known, (), 1)


def child_of(test, row):
    value = row[test.feature]
    if isinstance(test, pc.Threshold):
        return test.missing if value is None else int(value > test.threshold)
    return next((child for child, group in enumerate(test.groups) if value in group), test.missing)


def parts_of(test, rows):
    ways = len(test.levels) if isinstance(test, pc.Multiway) else 2
    return [[row for row in rows if child_of(test, row[0]) == child] for child in range(ways)]


def best_tests(schema, rows, criterion, categories, min_rows=1, allows=lambda test, parts: True):
    """The tests that tie for the highest gain, the first being the one to choose."""
    scored = []
    for test in (
        test for feature in schema.features for test in candidates(feature, rows, categories)
    ):
        parts = parts_of(test, rows)
        if min(map(len, parts)) >= min_rows and allows(test, parts):
            scored.append((sum(total_impurity(part, criterion) for part in parts), test))
    least = min((impurity for impurity, _ in scored), default=0)
    slack = 1e-10 * total_impurity(rows, criterion) + 1e-13 * (criterion == "poisson")
    if criterion == "absolute_error" and least >= total_impurity(rows, criterion) - slack:
        gaps = [abs(sub(*map(exposure_of, parts_of(test, rows)))) for _, test in scored]
        return [
            test for (_, test), gap in zip(scored, gaps, strict=True) if gap <= min(gaps) + 1e-12
        ]
    return [test for impurity, test in scored if impurity <= least + slack]


def labelled_rows(data):
    values = rows_of(data)
    for row, exposure in zip(
        values, () if data.exposure is None else data.exposure.tolist(), strict=False
    ):
        row["exposure"] = exposure
    rows = zip(values, data.y.tolist(), map(Fraction, data.weights.tolist()), strict=True)
    return [row for row in rows if row[2]]


def subtrees(node):
    """Every pruning of a node."""
    yield pc.as_leaf(node)
    if isinstance(node, pc.Branch):
        for below in product(*map(subtrees, node.children)):
            yield pc.Branch(node.test, below, node.value, node.stats)


def leaves(node):
    return (
        [leaf for child in node.children for leaf in leaves(child)]
        if isinstance(node, pc.Branch)
        else [node]
    )


def exact(number):
    """The fraction that a float such as 0.1 or 0.1 * 3 stands for."""
    return Fraction(number).limit_denominator(10**6)


def exact_cost(node):
    """Gini or squared error, in fractions, from the leaves up."""
    parts = [leaf.stats for leaf in leaves(node)]
    weight = sum(exact(part.weight) for part in parts)
    if not weight:
        return Fraction()
    if isinstance(node.stats, pc.ClassStats):
        counts = [
            sum(map(exact, column)) for column in zip(*(part.counts for part in parts), strict=True)
        ]
        return weight - sum(count**2 for count in counts) / weight
    mean = sum(exact(part.weight) * exact(part.mean) for part in parts) / weight
    return sum(
        exact(part.sse) + exact(part.weight) * (exact(part.mean) - mean) ** 2 for part in parts
    )


def priced_subtrees(node):
    """Every pruning, as (exact cost, leaves, root)."""
    yield exact_cost(node), 1, pc.as_leaf(node)
    if isinstance(node, pc.Branch):
        for parts in product(*map(priced_subtrees, node.children)):
            costs, sizes, below = zip(*parts, strict=True)
            yield sum(costs), sum(sizes), pc.Branch(node.test, below, node.value, node.stats)


EXACT = strategies.trees(priors_and_loss=False, max_leaves=9).map(
    lambda tree: pc.Tree(tree.root, tree.schema)  # Gini or squared error, which fractions can hold
)
