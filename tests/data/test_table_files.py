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
    "numeric header": text([[400, 410, 420, "Class"], *ROWS]),
    "row names": FRAME.to_csv(),
    "row names, numeric header": pd.DataFrame(X).assign(label=LABELS).to_csv(),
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
    ("1,5 a\n2,5 b\n", "separators or decimal marks"),
    (text().replace(".", ","), "row 1, column 5: this row has 4 values, but the table has 7"),
    (text([HEADER[1:], *ROWS]), "row 1, column 4: this row has 3 values"),
    (text([HEADER, *ROWS[:5], [*ROWS[5], 9], *ROWS[6:]]), "row 7, column 5: this row has 5 values"),
    (text([HEADER, ["cm", "cm", "mm", "-"], *ROWS]), "row 2, column 1: this row and row 1"),
    (text([HEADER, [1, "(2)", 3, "b"], ["(4)", "(5)", "(6)", "z"], *ROWS]), "row 2, column 2"),
    (text([[1, "2-", 3, "z"], ["p", "q", "r", "z"], *ROWS]), "row 1, column 2: '2-'"),
    (text([["5 kg", "6 kg", "7 kg", "b"], *ROWS]), "row 1, column 1: '5 kg'"),
    (text([HEADER, *changed(3, 3, "Été")]), "row 5, column 4: .* only in letter case"),
    ("class,a,b\n1,0.5,3\n2,1.5,3\n", "row 1, column 1: this column is called 'class'"),
    (text([HEADER, *ROWS, HEADER, *ROWS]), "row 14, column 1: 'length' is not"),
    (text([HEADER, *ROWS, [1, 2, 3, "Total"]]), "row 14, column 4: 'Total' looks like a summary"),
    (text([HEADER, *ROWS, ["End of file"]]), "row 14, column 2: this row has 1 values"),
    (text([[400, 410, 420, "kind"], *ROWS]), "row 1, column 4: this row, labelled 'kind', may be"),
    (pd.DataFrame(np.c_[X, np.arange(12) % 4]).to_csv(index=False), "row 1, column 4: .* may be"),
    (text(row[::-1] for row in [HEADER, *ROWS]), "row 2, column 1: 'été' .* pars.label"),
    (text(np.c_[np.arange(12) % 2, X]), "column 4: this column has 11 different numbers"),
    (text().encode("latin-1"), "row 2, column 4: the encoding is not UTF-8"),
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
    with pytest.raises(ValueError, match=r"test\.CSV, row 1, column 2: the columns are"):
        load(text(), text().replace("width", "breadth"))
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
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(ValueError, match="not an Excel workbook, or is damaged"):
        dataLoad({}, {"dataset": path})
