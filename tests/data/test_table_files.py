"""Ordinary variation in a user's table changes nothing, and anything doubtful is an error."""

import datetime
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sfa_tk import dataLoad

X = np.round(np.random.default_rng(0).normal(size=(12, 3)) * [1, 100, 0.01], 4)
LABELS = ["été", "b", "c_1"] * 4
HEADER = ["length", "width", "depth", "kind"]
ROWS = [[*row, label] for row, label in zip(X.tolist(), LABELS)]


def text(rows=(HEADER, *ROWS), delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def changed(row, column, value):
    rows = [list(cells) for cells in ROWS]
    rows[row][column] = value
    return rows


@pytest.fixture
def load(tmp_path):
    def write(content, name):
        if isinstance(content, list):
            book = openpyxl.Workbook()
            for row in content:
                book.active.append(row)
            book.save(tmp_path / f"{name}.XLSX")
            return tmp_path / f"{name}.XLSX"
        (tmp_path / f"{name}.CSV").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return tmp_path / f"{name}.CSV"

    def load(content, test=None, **pars):
        files = {"dataset": write(content, "train"), "testfile": write(test or content, "test")}
        return dataLoad({}, {**files, **pars})

    return load


FRAME = pd.DataFrame(ROWS, columns=HEADER)
VARIANTS = {
    "clean": text(),
    "no header": text(ROWS),
    **{f"separated by {d!r}": text(delimiter=d) for d in [";", "\t", " ", "   ", ", ", "|", " ; "]},
    "spaces, no header": text(ROWS, " "),
    **{f"decimal commas, {d!r}": text(delimiter=d).replace(".", ",") for d in ";\t "},
    "decimal commas, no header": text(ROWS, ";").replace(".", ","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "byte-order mark": text(ROWS).encode("utf-8-sig"),
    "Unicode text": text(delimiter="\t").encode("utf-16"),
    "Windows line ends": text().replace("\n", "\r\n"),
    "old Mac line ends": text().replace("\n", "\r"),
    "no last line end": text()[:-1],
    "empty rows": "\n" + text().replace("\n", "\n\n,,,\n"),
    "trailing separators": text().replace("\n", ",,\n"),
    "title": "Measurements of 3 May\n\n" + text(),
    "titles with separators": "Site 4, spring,,,\nExported,2024,,\n" + text(),
    "title, spaces": "Run 12 of 30\n" + text(delimiter=" "),
    "title, no header": "Measurements\n" + text(ROWS),
    "separator line": "sep=;\n" + text(delimiter=";"),
    "comments": "# made by a logger\n# " + text(delimiter=" "),
    "stray spaces": text().replace("été", " été\u00a0", 2).replace(",b", ",b "),
    "decomposed accents": text().replace("été", unicodedata.normalize("NFD", "été"), 2),
    "typographic minus": text().replace("-", "−"),
    **{
        f"the unit in {form!r}": FRAME.assign(width=[*map(form.format, X[:, 1])]).to_csv()
        for form in ["{} kg", "{}%", "${}", "{} m/s2"]
    },
    "numeric header": text([[400, 410, 420, "Class"], *ROWS]),
    "row names": FRAME.to_csv(),
    "row names, numeric header": pd.DataFrame(X).assign(label=LABELS).to_csv(),
    "R's row names": text([HEADER, *([f'"{n}"', *row] for n, row in enumerate(ROWS, 1))], " "),
    "units": text([HEADER, ["cm", "cm", "1/s", ""], *ROWS]),
    "dashes for units": text([HEADER, ["-", "-", "-", ""], *ROWS]),
    "a comment with one cell fewer": "# made, by, us\n" + text(ROWS),
    "names of groups": text([["size", "size", "size", "info"], HEADER, *ROWS]),
    "details of the export": "Device,X1\nRate,100\nGain,2\n" + text(),
    "labels first": text([row[3], *row[:3]] for row in [HEADER, *ROWS]),
    "labels first, no header": text([row[3], *row[:3]] for row in ROWS),
    "row numbers, no header": text([n, *row] for n, row in enumerate(ROWS)),
    **{
        f"a column {name!r} {place}": pd.concat(
            [FRAME.iloc[:, :at], pd.Series(cells, name=name), FRAME.iloc[:, at:]], axis=1
        ).to_csv(index=False)
        for place, at in {"first": 0, "last": 4}.items()
        for name, cells in {
            "Nummer": [*range(1, 6), *range(7, 14)],
            "PatientID": [71, 12, 90, 33, 5, 18, 2, 44, 61, 8, 99, 23],
            "Sample code number": [71, 12, 90, 33, 5, 18, 2, 44, 61, 8, 99, 23],
            "tree": [f"T{n}x" for n in range(12)],
            "taken": [f"{n + 1} Jan 2024 10:00" for n in range(12)],
            "date": [45300.5, 45301.25, 45299] * 4,
            "time (s)": np.arange(12) * 0.25,
            "Remarks": ["checked", "", "redone"] * 4,
        }.items()
    },
    "workbook": [HEADER, *ROWS],
    "workbook, no header": ROWS,
    "workbook, moved, with a title": [["Title"], [], *([None, *row] for row in [HEADER, *ROWS])],
    "workbook, numbers as text": [HEADER, *([str(cell) for cell in row] for row in ROWS)],
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_ordinary_variation(load, variant):
    x, realclass, xtst, realc_tst, opts = load(VARIANTS[variant])
    assert_array_equal([x, xtst], [X, X])
    assert realclass.tolist() == realc_tst.tolist() == LABELS
    assert (opts.idim, opts.nclass, opts.classes.tolist()) == (3, 3, ["b", "c_1", "été"])


@pytest.mark.parametrize("label", ["kind", " KIND", 2, "2", 2.0])
def test_the_label_column_and_a_test_file_in_another_order(load, label):
    train = FRAME[["length", "kind", "width", "depth"]].to_csv(index=False)
    test = FRAME[["depth", "length", "kind", "width"]].rename(columns=str.upper).to_csv(index=False)
    x, _, xtst, realc_tst, _ = load(train, test, label=label)
    assert_array_equal([x, xtst], [X, X])
    assert realc_tst.tolist() == LABELS


@pytest.mark.parametrize(
    ("content", "pars", "expected"),
    [
        ("u;kind\n950;a\n1.200;b\n", {"decimal": ","}, [950, 1200]),
        ("u;kind\n950;a\n1.200;b\n", {"decimal": "."}, [950, 1.2]),
        ("u;kind\n1.250;a\n0.200;b\n", {}, [1.25, 0.2]),
        ("u;kind\n1,250;a\n3,200;b\n", {}, [1.25, 3.2]),
        ("u,kind\n1.250,a\n3.200,b\n", {}, [1.25, 3.2]),
        ("u;kind\n1.200,5;a\n12 000;b\n7;a\n", {}, [1200.5, 12000, 7]),
        ('u,kind\n"1,200.5",a\n7,b\n', {}, [1200.5, 7]),
        ("70, 0\n44, 1\n7, 0\n", {}, [70, 44, 7]),
        ([["u", "kind"], [1.234, "a"], ["1.234", "b"]], {"decimal": ","}, [1.234, 1234]),
        ("Höhe,kind\n1,a\n2,b\n".encode("cp1252"), {"encoding": "cp1252"}, [1, 2]),
        ("u,month\n5,2024-01\n3,2024-02\n4,2024-01\n2,2024-02\n", {}, [5, 3, 4, 2]),
        ("u,subject\n0.5,1\n1.5,2\n2.5,1\n", {}, [0.5, 1.5, 2.5]),
        ("5,target\n3,other\n4,target\n2,other\n", {}, [5, 3, 4, 2]),
    ],
)
def test_one_column_of_numbers(load, content, pars, expected):
    assert load(content, **pars)[0].ravel().tolist() == expected


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Id", X[:, 0]),
        ("NO", range(40, 4, -3)),
        ("time", X[:, 0]),
        ("T", np.sort(X[:, 0])),
        ("age", range(20, 56, 3)),
    ],
)
def test_measurements_that_only_resemble_ids_or_times(load, name, cells):
    content = FRAME.rename(columns={"length": name}).assign(**{name: cells}).to_csv()
    assert load(content)[4].var_names == [name, "width", "depth"]


def test_ignore_keep_and_the_report(load, capsys):
    content = FRAME.assign(n=range(12), site=["north", "south"] * 6, id=7).to_csv(index=False)
    assert load(content, label="kind", ignore=["SITE", 2], keep="n")[4].var_names == [
        "length",
        "depth",
        "n",
    ]
    assert capsys.readouterr().out.splitlines() == [
        "Labels: kind",
        "Columns used (3): length, depth, n",
        "Left out: width (ignored), site (ignored), id (IDs)",
    ]


def test_the_labels_in_another_form_are_no_features(load):
    content = FRAME.assign(target=[2, 0, 1] * 4, latin=["p", "q", "r"] * 4).to_csv()
    assert load(content, label="kind")[4].var_names == HEADER[:3]
    content = FRAME.assign(target=[2, 0] * 6).to_csv()
    assert load(content, label="kind")[4].var_names == [*HEADER[:3], "target"]


def test_the_split_respects_the_column_of_people(load):
    people = np.arange(12) // 3
    content = FRAME.assign(length=people, who=[f"P{n}" for n in people]).to_csv(index=False)
    x, _, xtst, _, opts = load(content, group="who", testfile=None)
    assert (len(x), len(xtst), opts.idim) == (6, 6, 3)
    assert not set(x[:, 0]) & set(xtst[:, 0])


def test_both_files_get_one_kind_of_label(load):
    _, realclass, _, realc_tst, _ = load("5,1\n6,2.0\n7,1\n8,2\n", "5,2\n6,1.0\n")
    assert (realclass.tolist(), realc_tst.tolist(), realclass.dtype) == (
        [1, 2, 1, 2],
        [2, 1],
        "int64",
    )
    opts = load("5,1\n6,2\n7,1\n8,2\n", "5,2\n6,x\n")[4]
    assert opts.classes.tolist() == ["1", "2", "x"]


def test_a_long_file_is_read_exactly_and_its_rows_are_counted(load):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(30_000, 3))).assign(label=7)
    content = frame.to_csv(index=False)
    assert_array_equal(load(content, "1,2,3,7\n")[0], frame.iloc[:, :3])
    with pytest.raises(ValueError, match="row 30003, column 2: a value is missing"):
        load(content + "\n1,,3,7\n")


FAULTS = [
    (text([HEADER, *changed(4, 1, "")]), "row 6, column 2: a value is missing"),
    (text(changed(0, 0, "")), "row 1, column 1: a value is missing"),
    (text([["NA", "NA", "NA", "b"], *ROWS]), "row 1, column 1: a value is missing"),
    (text([["", "", "", "b"], *ROWS]), "row 1, column 1: a value is missing"),
    (text([["x", "y", 1.5, "b"], *ROWS]), "row 1, column 1: 'x' is not a finite number"),
    *(
        (text([HEADER, *changed(1, 2, cell)]), f"row 3, column 3: '{cell}' is not a finite number")
        for cell in ["5 kg", "inf", "1_000", "1e999"]
    ),
    (text([HEADER, *changed(1, 2, "nan")]), "row 3, column 3: a value is missing"),
    (text([HEADER, *changed(2, 3, "NA")]), "row 4, column 4: the label is missing"),
    (text([HEADER, *changed(2, 3, '"b')]), "row 4: a quoted cell"),
    (text([HEADER, *changed(2, 1, "1,234")], "\t"), "row 4, column 2: the comma in '1,234'"),
    ("a\tb\n1,234\tx\n7\tx\n", "row 2, column 1: the comma in '1,234'"),
    (
        "u;kind\n950;a\n1.200;b\n",
        "row 3, column 1: the point in '1.200' is ambiguous.*pars.decimal",
    ),
    ("u\tkind\n950\ta\n1.200\tb\n", "row 3, column 1: the point in '1.200' is ambiguous"),
    ("u;kind\n" + "9;a\n" * 999 + "1.234;b\n", "row 1001, column 1: the point in '1.234'"),
    ("u;kind\n" + "9,5;a\n" * 999 + "1.234;b\n", "row 1001, column 1: the point in '1.234'"),
    (text([HEADER, *changed(2, 3, "#REF!")]), "row 4, column 4: the label is missing"),
    (text([HEADER, *changed(2, 0, "#DIV/0!")]), "row 4, column 1: .* the error #DIV/0!"),
    ([HEADER, *changed(2, 3, "#REF!")], "row 4, column 4: the label is missing"),
    ([HEADER, *changed(2, 0, "#NUM!")], "row 4, column 1: .*error"),
    (FRAME.assign(width=[f"{n} {'kg'[n % 2 :]}" for n in range(12)]).to_csv(), "'0 kg' is not"),
    (FRAME.assign(width=None).to_csv(), "row 2, column 3: .* the empty column"),
    (FRAME.assign(width=["n", "s"] * 6).to_csv(), "column 3: 'width' .* category.* pars.ignore"),
    (FRAME.assign(sick=[0, 1] * 6).to_csv(), "labels may be in 'kind' or .* 'sick'.*pars.label"),
    (text([HEADER, ["-", "-", "-", "z"], *ROWS]), "row 2, column 1: '-' is not"),
    (text().replace(".", ","), "row 1, column 5: this row does not fit the table's 7"),
    (text([HEADER[1:], *ROWS]), "row 1, column 4: this row does not fit"),
    (text([HEADER, *ROWS[:5], [*ROWS[5], 9], *ROWS[6:]]), "row 7, column 5: this row does not fit"),
    (
        text([HEADER, ["long", "wide", "deep", "sort"], *ROWS]),
        "row 2, column 1: this row and row 1",
    ),
    (text([HEADER, [1, "(2)", 3, "b"], ["(4)", "(5)", "(6)", "z"], *ROWS]), "row 2, column 2"),
    (text([[1, "2-", 3, "z"], ["p", "q", "r", "z"], *ROWS]), "row 1, column 2: '2-'"),
    (text([["5 kg", "6 kg", "7 kg", "b"], *ROWS]), "row 1, column 1: '5 kg'"),
    (text([HEADER, *changed(3, 3, "Été")]), "row 5, column 4: .* only in letter case"),
    ("class,a,b\n1,0.5,3\n2,1.5,3\n", "row 1, column 1: the labels may be in 'class'"),
    (text([HEADER, *ROWS, HEADER, *ROWS]), "row 14, column 1: 'length' is not"),
    (text([HEADER, *ROWS, [1, 2, 3, "Total"]]), "row 14, column 4: 'Total' looks like a summary"),
    (text([HEADER, *ROWS, ["End of file"]]), "row 14, column 2: this row does not fit"),
    (text([[400, 410, 420, "kind"], *ROWS]), "row 1, column 4: this row, labelled 'kind', may be"),
    (pd.DataFrame(np.c_[X, np.arange(12) % 4]).to_csv(index=False), "row 1, column 4: .* may be"),
    (text(np.c_[np.arange(12) % 2, X]), "column 4: this column has 11 different numbers"),
    (text().encode("latin-1"), "row 2, column 4: the encoding is not UTF-8.*pars.encoding"),
    (text([HEADER]), "holds no table"),
    (b"", "holds no table"),
    ([HEADER, *changed(3, 0, None)], "row 5, column 1: a value is missing"),
    ([HEADER, *changed(3, 0, "=1+1")], "row 5, column 1: .* formula"),
    ([HEADER, *changed(3, 3, None)], "row 5, column 4: the label is missing"),
    ([HEADER, *changed(3, 1, datetime.date(2024, 1, 5))], "row 5, column 2: '2024-01-05"),
]


@pytest.mark.parametrize(("content", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_faults_name_the_file_the_row_and_the_column(load, content, message):
    with pytest.raises(ValueError, match=rf"train\.(CSV|XLSX).*{message}"):
        load(content)


def test_files_that_do_not_fit_together(load):
    with pytest.raises(ValueError, match=r"test\.CSV .* lacks \['width'\]"):
        load(text(), text().replace("width", "breadth"))
    with pytest.raises(ValueError, match=r"no label column 'kind'.*sfaClassPredict"):
        load(text(), FRAME.iloc[:, :3].to_csv())
    with pytest.raises(ValueError, match="3 columns, but the training file has 4"):
        load(text(), text(row[1:] for row in ROWS))
    with pytest.raises(ValueError, match="'species' and the header is"):
        load(text(), label="species")


def test_workbooks_with_other_sheets(tmp_path):
    path, book = tmp_path / "book.xlsx", openpyxl.Workbook()
    book.active.append(["Notes, version", 2])
    for title in ("first", "second"):
        sheet = book.create_sheet(title)
        for row in ROWS:
            sheet.append(row)
        book.save(path)
        if title == "first":
            assert_array_equal(dataLoad({}, {"dataset": path, "testfile": path})[0], X)
    with pytest.raises(ValueError, match="sheets 'first', 'second'"):
        dataLoad({}, {"dataset": path})
    book["second"]["A1"] = 3
    book.save(path)
    for sheet in ("Second", 3):
        assert dataLoad({}, {"dataset": path, "tstfrac": 0, "sheet": sheet})[0][0, 0] == 3
    with pytest.raises(ValueError, match="no sheet 'third'"):
        dataLoad({}, {"dataset": path, "sheet": "third"})
    book["first"].sheet_state = "hidden"
    book.save(path)
    assert dataLoad({}, {"dataset": path, "tstfrac": 0})[0][0, 0] == 3
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(ValueError, match=r"not a workbook .*damaged"):
        dataLoad({}, {"dataset": path})
