"""The array code that cuts and parses a file, against Python's `csv` module and `float`."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from purecart.files import cells
from purecart.files.decimals import read_decimals
from purecart.files.delimited import split_rows


def column_of(texts):
    return split_rows("\n".join(f"x;{text}" for text in texts), ";").column(1)


@settings(max_examples=1500)
@given(st.text('aé,,""\n', max_size=14))
def test_rows_are_those_of_the_csv_module(text):
    try:
        expected = [
            row for row in csv.reader(io.StringIO(text), strict=True) if any(row) or row == [""]
        ]
    except csv.Error:
        with pytest.raises(ValueError, match="not valid CSV"):
            split_rows(text, ",")
        return
    rows = split_rows(text, ",", strict=False)
    found = [
        rows.cells.take(slice(a, a + n)).texts()
        for a, n in zip(rows.firsts, rows.widths, strict=True)
    ]
    assert found == expected


def test_lines_are_counted_through_quoted_line_breaks():
    assert split_rows('a,b\n\n"c\nd",e\nf,g', ",").lines.tolist() == [1, 3, 5]


@pytest.mark.parametrize("factor", [0, 1])
def test_distinct_texts_are_right_even_when_hashes_collide(monkeypatch, factor):
    monkeypatch.setattr(cells, "HASH_FACTORS", cells.HASH_FACTORS * factor)

    @given(
        st.lists(
            st.builds(
                str.__add__, st.sampled_from(["", "a" * 8, "a" * 64]), st.text("ab", max_size=9)
            ),
            min_size=1,
        )
    )
    def check(texts):
        codes, distinct = column_of(texts).distinct
        assert (distinct, [distinct[code] for code in codes]) == (list(dict.fromkeys(texts)), texts)

    check()


@pytest.mark.parametrize("form", ["{!r}", "{:.18e}", "{:+.3f}", "{:.6G}", "{:.0f}"])
def test_numbers_are_rounded_as_float_rounds_them(form):
    random = np.random.default_rng(0)
    powers = random.integers(-40, 40, 30_000) if "f" not in form else 5
    texts = list(map(form.format, (random.normal(size=30_000) * 10.0**powers).tolist()))
    values, is_read, _ = read_decimals(column_of(texts), ".")
    assert is_read.all()
    assert values.tolist() == list(map(float, texts))


@settings(max_examples=300)
@given(st.lists(st.text("0019.-+e x", max_size=6), min_size=1, max_size=20))
def test_nothing_but_a_number_is_read_as_one(texts):
    values, is_read, _ = read_decimals(column_of(texts), ".")
    assert values[is_read].tolist() == [float(texts[at]) for at in is_read.nonzero()[0]]
