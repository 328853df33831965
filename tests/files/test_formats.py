import io
import sys
from datetime import datetime

import pandas as pd
import pytest

import purecart as pc
from purecart.files import formats

FRAME = pd.DataFrame(
    {
        "price": [1.234, None, -3.25, 40000],
        "town": ["Åre", "New York", None, "Åre"],
        "sold": [datetime(2024, 1, 13), datetime(2024, 2, 1, 9, 30), None, datetime(2023, 1, 1)],
        "code": ["007", "010", "007", "123"],
        "y": ["yes", "no", "no", "yes"],
    }
)
EXPECTED = pc.dataset(FRAME, target="y")


@pytest.mark.parametrize("suffix", [".csv.gz", ".CSV.GZ", ".csv.bz2", ".csv.xz", ".zip"])
def test_compressed_files(tmp_path, suffix):
    FRAME.to_csv(path := tmp_path / f"t{suffix}")
    assert pc.read_csv(path, target="y") == EXPECTED


def test_parquet_keeps_its_types_and_has_its_spellings_mapped(tmp_path):
    frame = FRAME.assign(y=["yes", "no", "no", "yes."], town=["NA", "1", None, "NA"])
    frame.set_axis([5, 3, 9, 1]).to_parquet(path := tmp_path / "t.parquet")
    assert pc.read_csv(path, target="Y").y.tolist() == FRAME["y"].tolist()
    data = pc.read_csv(path, target="y", missing=["-3.25", "1"])
    assert (data.schema.names, data.schema["town"].levels) == (EXPECTED.schema.names, ("NA",))
    assert pd.isna(data.column("price")).tolist() == [False, True, True, False]


def test_a_workbook_is_read_from_the_sheet_that_names_the_target(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        pd.DataFrame({"name": ["y"], "is": ["sold"]}).to_excel(
            book, sheet_name="About", index=False
        )
        FRAME.to_excel(book, sheet_name="Sales", index=False, startrow=2, startcol=1)
    data = pc.read_csv(path, target="y")
    assert (data, data.remarks) == (EXPECTED, ("left out the sheets 'About', and read 'Sales'",))


def test_a_sheet_can_be_named_and_its_numbers_are_no_matter_of_marks(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        FRAME.to_excel(book, sheet_name="Old")
        FRAME.assign(price=[1.125, "1,5", 2, 3]).to_excel(book, sheet_name="New")
    data = pc.read_csv(path, target="y", sheet="New", decimal=",")
    assert data.column("price").tolist() == [1.125, 1.5, 2, 3]
    with pytest.raises(ValueError, match="the sheets are 'Old', 'New'"):
        pc.read_csv(path, target="y", sheet="new")


def test_a_merged_cell_is_in_each_of_its_rows(tmp_path):
    FRAME.set_index(["y", "code"]).to_excel(path := tmp_path / "t.xlsx", merge_cells=True)
    assert pc.read_csv(path, target="y").y.tolist() == FRAME["y"].tolist()


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FRAME.to_csv().encode())))
    assert pc.read_csv("-", target="y") == EXPECTED


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zip", ".parquet", ".xlsx"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, suffix):
    (path := tmp_path / f"t{suffix}").write_text(FRAME.to_csv(), "utf-8")
    with pytest.raises(ValueError, match=rf"cannot (unpack|read) .*t\{suffix}"):
        pc.read_csv(path, target="y")


@pytest.mark.parametrize(
    ("name", "module"), [("t.parquet", "pyarrow.parquet"), ("t.xlsx", "python_calamine")]
)
def test_a_missing_library_names_the_extra(monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=r"\[files\] extra"):
        pc.read_csv(name, target="y")


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(formats, "MOST_BYTES", 1000)
    pd.concat([FRAME] * 50).to_csv(tmp_path / name, index=False)
    with pytest.raises(ValueError, match="limit of 1,000 bytes"):
        pc.read_csv(tmp_path / name, target="y")
