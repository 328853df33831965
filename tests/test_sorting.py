"""The sorting routines against numpy's plain ones."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from purecart.data.ranks import rank
from purecart.sorting import sort_runs, stable_order
from purecart.workers import Workers

TABLES = array_shapes(min_dims=2, max_dims=2, max_side=12)


@given(st.sampled_from([1, 2, 256, 257, 2**16, 2**16 + 1, 2**24 + 1, 2**45]), st.data())
def test_stable_order_is_a_stable_argsort(bound, draws):
    elements = st.integers(0, bound - 1) | st.sampled_from([0, bound - 1])
    keys = draws.draw(arrays(np.int64, TABLES, elements=elements))
    offsets = np.arange(len(keys))[:, None] * keys.shape[1]
    assert np.array_equal(stable_order(keys, bound), keys.argsort(kind="stable") + offsets)


@given(
    st.lists(st.integers(1, 20) | st.integers(120, 270) | st.just(600), min_size=1, max_size=30),
    st.sampled_from([np.uint32, np.int64]),
    st.booleans(),
)
def test_sort_runs_sorts_each_run(sizes, dtype, longest_first):
    sizes = np.array(sorted(sizes, reverse=True) if longest_first else sizes)
    low = np.random.default_rng(0).integers(0, 1000, (3, sizes.sum()))
    keys = (np.arange(len(sizes)).repeat(sizes) * 1000 + low).astype(dtype)
    expected = np.sort(keys)
    sort_runs(keys, sizes)
    assert np.array_equal(keys, expected)


@given(
    arrays(
        float,
        TABLES,
        elements=st.floats() | st.integers(-3, 3).map(float) | st.floats(1.7e15, 1.7e15 + 9),
    )
)
def test_ranks_number_the_distinct_values_in_order(matrix):
    expected = [np.unique(column, return_inverse=True)[1] for column in matrix]
    assert np.array_equal(rank(matrix, Workers(1)).codes, expected)
