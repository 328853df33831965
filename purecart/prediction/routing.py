"""The leaf that each row of a table reaches."""

from collections.abc import Callable, Collection
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from purecart.arrays import Array
from purecart.data.dataset import Dataset
from purecart.data.tables import matrix_for, named_columns
from purecart.engine import routing
from purecart.engine.threads import thread_count
from purecart.files.reading import table_to_predict
from purecart.stage import require_type
from purecart.tree.schema import Schema
from purecart.tree.tree import Tree


def matrix_of(tree: Tree, X: Any) -> Array:
    """Any table as a matrix of the tree's columns by rows, in the tree's codes."""
    require_type(tree, Tree)
    return read_matrix(tree.schema, X, lambda: tree.flat.features)


def read_matrix(schema: Schema, X: Any, needed: Callable[[], Collection[str]]) -> Array:
    if isinstance(X, Dataset):
        is_ready = X.schema.features == schema.features
        return X.matrix if is_ready else matrix_for(schema, X.columns(), needed())
    if isinstance(X, str | PathLike):
        X = table_to_predict(Path(X), schema, needed())
    is_ready = type(X) is np.ndarray and X.dtype.kind == "f" and X.shape[1:] == (len(schema.names),)
    if is_ready and all(feature.kind == "number" for feature in schema.features):
        matrix: Array = X.T
        return matrix
    return matrix_for(schema, named_columns(X, usual=schema.names), needed())


def leaves_of(
    tree: Tree, matrix: Array, threads: int | None = None, roots: Array | int = 0
) -> Array:
    """The number of the one leaf that each row reaches."""
    return routing.leaves(tree.flat.table, tree.flat.first, matrix, roots, thread_count(threads))


def leaf_ids_of(tree: Tree, X: Any) -> Array:
    """The id, which is its place in preorder, of the leaf that each row of any table reaches."""
    return tree.flat.leaf_ids.take(leaves_of(tree, matrix_of(tree, X)))
