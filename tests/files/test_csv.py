import pytest

import purecart as pc
from purecart.files import cells as csv_texts
from purecart.files import sheet as csv_grid
from tests.helpers import rows_of

CLEAN = """\
price,town,sold,code,y
1250.5,Åre,2024-01-13,007,yes
,New York,2024-02-01,010,no
-3.25,,2023-12-25,007,no
40000,Åre,,123,yes
"""
CELLS = [line.split(",") for line in CLEAN.splitlines()]


def written(delimiter=",", quote="", **columns):
    rows = [
        [
            columns[name][row - 1] if row and name in columns else cell
            for name, cell in zip(CELLS[0], cells, strict=True)
        ]
        for row, cells in enumerate(CELLS)
    ]
    return "".join(delimiter.join(quote + cell + quote for cell in row) + "\n" for row in rows)


SAME = {
    "a byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": written("\t"),
    "bars": written("|"),
    "semicolons": written(";"),
    "spaces": written(" , "),
    "quotes": written(", ", '"'),
    "decimal commas": written(";", price=["1250,5", "", "-3,25", "40000"]),
    "decimal commas and thousands": written(";", price=["1.250,5", "", "−3,25", "40.000"]),
    "thousands": written(",", '"', price=["1,250.5", "", "-3.25", "40,000"]),
    "currency": written("\t", price=["$1 250.50", "", "-$3.25", "$40 000"]),
    "a title": "Sales, by town\nfor 2024\n\n" + CLEAN,
    "a padded title": "y,,,,\n,,,,\n" + CLEAN,
    "a separator hint": "sep=;\n" + written(";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "empty margins": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "trailing delimiters": CLEAN.replace("yes\n", "yes,\n"),
    "row labels": "".join(f"{row or ''},{line}\n" for row, line in enumerate(CLEAN.splitlines())),
    "a repeated header": CLEAN.replace("-3.25", CLEAN.splitlines()[0] + "\n-3.25"),
    "NA and ?": written(
        price=["1250.5", "NA", "-3.25", "4e4"], town=["Åre", "New York", " ? ", "Åre"]
    ),
    "NaN": written(price=["1250.5", "NaN", "-3.25", "+40000.0"]),
    "days first": written(sold=["13/01/2024", "1/2/2024", "25/12/2023", ""]),
    "months first": written(sold=["1/13/24 12:00 AM", "2/1/24", "12/25/23 0:00", ""]),
    "month names": written(sold=["13-Jan-2024", "01-Feb-2024", "25-Dec-2023", ""]),
    "times": written(sold=["2024-01-13T00:00:00Z", "2024-02-01 01:00+01:00", "2023-12-25", ""]),
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (path := tmp_path / "table.csv").write_bytes(
            text if isinstance(text, bytes) else text.encode()
        )
        return pc.read_csv(path, **{"target": "y"} | options)

    return read


def test_the_clean_file(read):
    data = read(CLEAN)
    assert [feature.kind for feature in data.schema.features] == [
        "number",
        "category",
        "date",
        "category",
    ]
    assert [str(value) for value in rows_of(data)[0].values()] == [
        "1250.5",
        "Åre",
        "2024-01-13 00:00:00",
        "007",
    ]


@pytest.mark.parametrize("variant", SAME)
def test_files_as_people_save_them(read, variant):
    assert read(SAME[variant]) == read(CLEAN)


def test_what_one_column_shows_settles_another(read):
    assert read('n,p,y\n1.234,"1,5",a\n987,"2,25",b\n').column("n").tolist() == [1234, 987]
    assert read('n,p,y\n1.234,"a,b",a\n987,c,b\n').column("n").tolist() == [1.234, 987]


def test_options(read):
    assert read("x,y\n1,01\n2,10\n", task="regression").y.tolist() == [1, 10]
    compact = read("x,n,y\n20200102,2020111,a\n", date_format="%Y%m%d").schema.features
    assert [feature.kind for feature in compact] == ["date", "number"]
    clean = read(CLEAN)
    assert (
        read(CLEAN.encode("utf-16"), encoding="utf-16")
        == read(written(":"), delimiter=":")
        == clean
    )
    assert (
        read(CLEAN.split("\n", 1)[1], names=CELLS[0])
        == read(CLEAN, like=clean, target=None)
        == clean
    )
    assert read(written(price=["1250.5", "-", "-3.25", "40000"]), missing=["", "-"]) == clean
    assert read("x,y\nNA,a\n", missing=[""]).schema["x"].levels == ("NA",)
    assert (
        read("x;y\n1,250;a\n", decimal=",").column("x")
        == read("x;y\n1.250;a\n", decimal=".").column("x")
        == 1.25
    )
    assert (
        read("x;y\n1.250;a\n", decimal=",").column("x")
        == read("x;z;y\n1.250;0,5;a\n").column("x")
        == 1250
    )
    assert read("x,y\n01/02/2024,a\n", date_format="%m/%d/%Y").column("x").tolist()[0].day == 2
    assert read("x,z,y\n1,oops,a\n2,3,b\n", drop=["z"], categorical=["x"]).schema.features == (
        pc.Feature("x", "category", [1, 2]),
    )
    assert read("x,y\n1.1,1\n1.10,2\n", categorical=["x"], task="classification").schema[
        "x"
    ].levels == ("1.1", "1.10")
    assert read("x,y\nTRUE,a\nfalse,b\n", like=pc.dataset({"x": [True]}, ["a"])).column(
        "x"
    ).tolist() == [True, False]
    assert read("x,w,y\n,2,1.5\n", weights="w").weights.tolist() == [2]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ("2 3 4 5more " * 3, "category"),
        ("a b c 1", "category"),
        ("1_000 2_000", "category"),
        ("1 0.5 inf", "number"),
        ("5% 7%", "number"),
        ("1.2.3 1.2.10", "category"),
    ],
)
def test_what_a_column_is_taken_for(read, cells, kind):
    assert read("x,y\n" + "".join(f"{cell},a\n" for cell in cells.split())).schema["x"].kind == kind


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (
            written(price=["1", "2", "three", "4"]),
            {},
            "line 4: column 'price' has 'three' among numbers",
        ),
        ("x,y\n" + "0,a\n1,b\n" * 20 + "yes,a\n", {}, "line 42.*'yes'"),
        ("x,y\n" + "1,a\n2,b\nn/a,a\n" * 9, {}, "'n/a' among numbers.*missing="),
        (
            "x,y\n" + "".join(f"{n},a\nrefused,b\n" for n in range(30)),
            {},
            "'refused' among numbers",
        ),
        ("x,y\n" + "".join(f"{n},a\n" for n in [*range(99), "05", "oops"]), {}, "'oops' among"),
        ("x,y\n" + "1.5,a\n2.5,b\n" * 20 + "<1,a\n<2,a\n<3,a\n", {}, "'<1' among numbers"),
        ("x,y\n15/02/65,a\n15/02/75,b\n", {}, "century"),
        ("x,y\n2020-01-01 00:00:00.0000001,a\n2020-01-01 00:00:00.0000009,b\n", {}, "too close"),
        ("x,y\n9007199254740992,a\n9007199254740993,b\n1.5,a\n", {}, "too close"),
        (",y\n0,a\n1,b\n", {}, "no features"),
        ("x;y\n1,5;a\n2.5;b\n", {}, "among numbers"),
        ("x,y\n5%,a\n0.3,b\n", {}, "mixes units"),
        ('x,y\n"1,250",a\n', {}, "line 2.*decimal="),
        ("x;y\n1.250;a\n", {}, "line 2.*decimal="),
        ("x,y\n9007199254740992,a\n9007199254740993,b\n", {}, "too close"),
        (written(sold=["01/02/2024", "03/04/2024", "", ""]), {}, "line 2.*date_format="),
        (written(sold=["2024-01-13", "2024-02-01", "soon", ""]), {}, "'soon' among dates"),
        (CLEAN.encode("cp1252"), {}, "encoding="),
        (CLEAN.replace("Å", "A").encode("utf-16-le"), {}, "encoding="),
        (CLEAN, {"encoding": "klingon"}, "encoding="),
        (CLEAN, {"delimiter": "::"}, "one character"),
        (CLEAN, {"decimal": ";"}, "decimal must be"),
        (CLEAN, {"target": "z"}, "no column 'z'; the columns are 'price', 'town'"),
        (CLEAN + "1,2\n", {}, "line 6 has 2 cells"),
        (CLEAN + "1,2,3,4,5,6\n", {}, "line 6 has 6 cells"),
        (CLEAN.replace(",no\n", ',"no\n', 1), {}, "line 3 is not valid CSV"),
        ("x,x,y\n1,2,a\n", {}, "called 'x'"),
        ("x,,y\n1,2,a\n", {}, "column 2 has values but no name"),
        ("x,y\n", {}, "no rows"),
        ("", {}, "no rows"),
    ],
)
def test_a_doubtful_file_gets_a_message_that_names_the_cause(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


def test_the_target_must_be_named(read):
    with pytest.raises(TypeError, match="target="):
        read(CLEAN, target=None)


def test_spellings_that_look_alike_are_one_level(read):
    cells = ["d'é x", "d'é x", "d’é x", "d'e\u0301\u00a0x"]
    assert read("x,y\n" + "".join(f"{cell},a\n" for cell in cells)).schema["x"].levels == ("d'é x",)


def test_a_long_file_reads_the_same_whether_or_not_its_cells_repeat(read, monkeypatch):
    monkeypatch.setattr(csv_grid, "ROWS_AT_ONCE", 7)
    monkeypatch.setattr(csv_texts, "ENOUGH_TO_JUDGE", 10)
    columns = {
        "repeats": [row % 3 + 0.5 for row in range(300)],
        "late": [None if row == 290 else row % 150 / 4 for row in range(300)],
        "name": [f"n{row % 200}" for row in range(300)],
        "y": ["no", "yes"] * 150,
    }
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    text = "".join(",".join(map(str, row)).replace("None", "NA") + "\n" for row in rows)
    assert read(text) == pc.dataset(columns, target="y")
    with pytest.raises(ValueError, match="line 292: column 'late' has 'lost' among numbers"):
        read(text.replace("NA", "lost"))
