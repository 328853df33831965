import pytest

import purecart as pc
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
    "a comment that lists the columns": "# price, town, sold, code, y\n" + CLEAN,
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
    "NULL and the like": written(
        price=["1250.5", "Null", "-3.25", "4e4"],
        town=["Åre", "New York", "\\N", "Åre"],
        sold=["2024-01-13", "2024-02-01", "2023-12-25", "#N/A"],
    ),
    "currency codes": written(price=["1250.50 EUR", "", "-3.25 EUR", "40000 EUR"]),
    "rupees": written("\t", price=["₹1,250.50", "", "-₹3.25", "₹40,000"]),
    "a unit": written(price=["1250.5 kg", "", "-3.25 kg", "40000kg"]),
    "a ledger's brackets": written(price=["$1250.5", "", "($3.25)", "$40000"]),
    "a trailing minus": written(price=["1250.5", "", "3.25-", "40000"]),
    "full-width digits": written(price=["１２５０．５", "", "－３．２５", "４００００"]),
    "a header in another case": CLEAN.replace(",y\n", ",Y\n"),
    "a total": CLEAN + "41247.25,Total,,,\n",
    "a total and a note": CLEAN + "41247.25,All towns,,,\n,Source: our books,,,\n",
    "an average": CLEAN + "13749.08,Average,,,\n",
    "quoted row names": "".join(
        f'"r{row}",{line}\n'.removeprefix('"r0",') for row, line in enumerate(CLEAN.splitlines())
    ),
    "a total on top": CLEAN.replace(",y\n", ",y\n41247.25,Grand total:,,,\n"),
    "comments and rules": CLEAN.replace("-3.25", "# checked, once\n---,---,---,---,---\n-3.25"),
    "Markdown": "```\n"
    + "".join(f"| {line} |\n" for line in written(" | ").splitlines()).replace(
        "y |\n", "y |\n|---|:-:|---|---|--:|\n"
    )
    + "```\n",
    "row numbers with no name": "".join(
        f"{row},{line}\n".removeprefix("0,") for row, line in enumerate(CLEAN.splitlines())
    ),
    "columns lined up": "".join(
        "".join(f"{cell or 'NA':>12}" for cell in row) + "\n" for row in CELLS
    ),
    "single spaces": "".join(
        " ".join(f'"{cell}"' if " " in cell else cell or "NA" for cell in row) + "\n"
        for row in CELLS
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
        ("113803 373450 A/5_21171 330877 17463 PC_17599 349909 347742", "category"),
        ("250.83 276 648 V57 8 197 E888 414", "category"),
        ("1 2 2- 3 " * 3, "category"),
        (" ".join(f"{age}-" for age in range(0, 60, 5)), "category"),
        ("00 01 09 10 23", "category"),
        ("36months 60months", "category"),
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
        ("x,y\n" + "1,a\n2,b\nn.d.,a\n" * 9, {}, "'n.d.' among numbers.*missing="),
        (
            "x,y\n" + "".join(f"{n},a\nrefused,b\n" for n in range(30)),
            {},
            "'refused' among numbers",
        ),
        ("x,y\n" + "".join(f"{n},a\n" for n in [*range(99), "05", "oops"]), {}, "'oops' among"),
        ("x,y\n" + "1.5,a\n2.5,b\n" * 20 + "<1,a\n<2,a\n<3,a\n", {}, "'<1' among numbers"),
        ("x,y\n13/01/75,a\n14/02/48,b\n", {}, "line 3.*century.*first_year="),
        ("x,y\n13/01/75,a\n14/02/28,b\n", {"date_format": "%d/%m/%y"}, "century"),
        ("x,y\n113803,a\n37345O,b\n330877,a\n", {}, "'37345O' among numbers"),
        ("x,y\n1.5,a\n2.5 kg,b\n3,a\n", {}, "'2.5 kg' among numbers"),
        ("n,x,y\np,1,3\nq,2,5\nTotal,1.5,4\n", {}, "line 4.*looks like a summary"),
        ("r,p,y\nN,a,1.5\nN,b,2\nN,Total,3.5\nS,a,3\nS,b,4\nS,Total,7\n", {}, "line 4.*subtotal"),
        ("a,b,c\n1,2,cat\n3,4,y\n5,6,cat\n", {}, "no column 'y'; the columns are 'a'"),
        ("a,b\nfoo,x\nbar,y\nbaz,z\n", {}, "no column 'y'; the columns are 'a'"),
        ("x,y\n29/02/00,a\n", {"first_year": 1900}, "1900 had no such day"),
        ("x,y\n1/2/00,a\n", {"date_format": "%d/%d/%y"}, "a field twice"),
        ("0,0,1.5,a\n1,0,2.5,b\n", {}, "no header.*names="),
        ("1.5,red,y\n2.5,red,n\n3.5,blue,y\n", {}, "looks like data.*names="),
        ("% iris\n@RELATION iris\n@attribute y {a}\n@data\na\n", {}, "ARFF.*names="),
        ('n\tx\ty\n1\t"as new\ta\n2\tused\tb\n3\tscreen 15"\ta\n', {}, "joins lines 2 to 4"),
        (CLEAN, {"numeric": ["code"], "categorical": ["code"]}, "both"),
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


def test_a_long_file_reads_the_same_whether_or_not_its_cells_repeat(read):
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


@pytest.mark.parametrize("marker", ["NULL", "N/A", "#N/A", "NaN", "\\N"])
def test_a_null_marker_is_neither_a_class_nor_a_level(read, marker):
    text = "x,z,y\n" + f"1,None,yes\n5,some,no\n{marker},some,no\n3,some,{marker}\n" * 3
    data = read(text, drop_missing_target=True)
    assert data.schema.features == (pc.Feature("x"), pc.Feature("z", "category", ["None", "some"]))
    assert (data.schema.classes, data.remarks) == (
        ("no", "yes"),
        ("left out rows with no target: 3",),
    )


def test_letter_case_parts_only_short_codes(read):
    rows = zip(
        ["AA", "Aa", "aa"] * 2,
        ["TRUE", "true", "TRUE", "False", "False", "FALSE"],
        ["yes", "Yes", "yes", "no", "NO", "no"],
        strict=True,
    )
    schema = read("x,z,y\n" + "\n".join(map(",".join, rows))).schema
    assert [schema["x"].levels, schema["z"].levels, schema.classes] == [
        ("AA", "Aa", "aa"),
        ("False", "TRUE"),
        ("no", "yes"),
    ]


@pytest.mark.parametrize("label", ["Total", "Yhteensä", ""])
def test_a_row_of_sums_is_left_out_and_said_to_be(read, label):
    text = "shop,x,y\n" + "".join(f"{'pq'[n % 2]},{n},{n * 1.5}\n" for n in range(30))
    data = read(text + f"{label},435,652.5\n")
    assert (data, data.remarks) == (read(text), ("left out line 32, a row of totals",))
    assert len(read(text + "p,435,652.5\n")) == len(read(text + "r,435,7\n")) == 31


def test_a_level_called_total_is_a_level(read):
    assert len(read("loss,x,y\nTotal,1,a\nPartial,2,b\nTotal,3,a\n")) == 3


def test_options_overrule_a_kind_and_a_century(read):
    text = "hour,born,y\n00,13/01/75,a\n09,14/02/48,b\n"
    data = read(text, numeric=["hour"], first_year=1920)
    assert data.column("hour").tolist() == [0, 9]
    assert [day.year for day in data.column("born").tolist()] == [1975, 1948]


def test_cells_may_be_long_and_hold_line_breaks(read):
    long, text = "word " * 40_000 + "end", 'x,y\n"{}",a\n"two\r\nlines, ""quoted""",b\n15",a\n'
    assert read(text.format(long)).column("x").tolist() == [long, 'two\nlines, "quoted"', '15"']


def test_a_delimiter_of_any_script(read):
    assert read(written("、", '"'), delimiter="、") == read(CLEAN)


@pytest.mark.parametrize(
    "text",
    [
        "note,y\nmy y is low,1\nit was very good,5\nit was very bad,1",
        "x,y\n0,0\n-1,-1\n1,1\n-2,-8\n2,8\n-3,-27\n3,27\n-4,-64\n4,64",
        "name,y\na,10\nb,20\nc,5\nd,15\ne,10\nf,60",
        "2019,2020,y\n1,2,y\n3,4,n\n5,6,y",
        "price,y\n10,Good\n20,Poor\n30,Good\n15,Poor\n25,Average",
        "item,n,y\n# 1,2,p,\nb,3,q,\n# 3,4,p,",
        "# x y\n1 p\n2 q",
        "day,y\n1 Sept 2020,p\n2 Oct 2020,q",
    ],
)
def test_rows_that_resemble_something_else_are_kept(read, text):
    data = read(text)
    assert (len(data), data.remarks) == (text.count("\n"), ())


def test_empty_rows_are_remarked_on_only_within_the_table(read):
    assert read("x,y\n1,a\n,\n\n2,b\n,\n").remarks == ("left out empty rows within the table: 1",)
    assert read(",\nx,y\n1,a\n\n2,b\n,\n").remarks == ()
