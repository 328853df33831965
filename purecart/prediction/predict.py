"""What a tree says about the rows of a table."""

from typing import Any

from purecart.arrays import Array
from purecart.prediction.forecasts import blended, expectations
from purecart.prediction.routing import leaves_of, matrix_of
from purecart.tree.nodes import Address
from purecart.tree.tree import Tree


def predict(tree: Tree, X: Any, /, *, blend: bool = False, threads: int | None = None) -> Array:
    """The class or number for each row; `blend` mixes the branches where a value is missing.

    `X` is a Dataset, any table that `dataset` takes, or the path of a UTF-8 file.

    >>> pc.predict(tree, {"有房子": ["否", "是"], "有工作": ["否", None]}).tolist()
    ['拒绝', '同意']
    """
    matrix = matrix_of(tree, X)
    if blend:
        return tree.family.decode(blended(tree.flat, matrix)[1])
    return tree.family.decode(tree.flat.outcomes.take(leaves_of(tree, matrix, threads)))


def predict_proba(
    tree: Tree, X: Any, /, *, blend: bool = False, threads: int | None = None
) -> Array:
    """Each row's class probabilities, in the order of `schema.classes`.

    >>> pc.predict_proba(tree, [{"有房子": None, "有工作": "否"}], blend=True).tolist()
    [[0.4, 0.6]]
    """
    matrix = matrix_of(tree, X)
    if not tree.schema.classes:
        raise ValueError("a regression tree has no class probabilities; use predict")
    if blend:
        return blended(tree.flat, matrix)[0]
    return expectations(tree.flat, leaves_of(tree, matrix, threads))


def route(tree: Tree, X: Any, /, *, threads: int | None = None) -> list[Address]:
    """The address of the leaf that each row reaches.

    >>> pc.route(tree, loan)[:4]
    [(0, 0), (0, 0), (0, 1), (1,)]
    """
    leaves = leaves_of(tree, matrix_of(tree, X), threads).tolist()
    addresses = {leaf: tree.flat.address(leaf) for leaf in set(leaves)}
    return list(map(addresses.__getitem__, leaves))
