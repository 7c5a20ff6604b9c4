"""Every format gives the same table, and both parsers of text give the same cells."""

import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from numpy.testing import assert_array_equal
from scipy.io import savemat
from scipy.sparse import coo_matrix

from sfa_tk import dataLoad
from sfa_tk.readers import sheet, text_sheet
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Reading

X = np.random.default_rng(0).normal(size=(12, 2)).round(6)
FRAME = pd.DataFrame(X, columns=["u", "v"]).assign(kind=["ash", "elm"] * 6)


def write_xls(path):
    book = xlwt.Workbook()
    page = book.add_sheet("trees")
    for (row, column), cell in np.ndenumerate(np.vstack([FRAME.columns, FRAME])):
        page.write(row, column, cell)
    book.save(path)


def write_arff(path):
    head = "% trees\n@relation t\n@attribute u real\n@attribute v real\n@attribute kind {ash,elm}\n"
    content = (head + "@data\n" + FRAME.to_csv(index=False, header=False)).encode()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


WRITERS = {
    **dict.fromkeys(["t.csv.gz", "t.csv.bz2", "t.csv.xz"], FRAME.to_csv),
    **dict.fromkeys(["t.xlsx", "t.ods"], FRAME.to_excel),
    **dict.fromkeys(["t.arff", "t.arff.gz"], write_arff),
    "t.xls": write_xls,
    "t.parquet": FRAME.set_axis(list("abcdefghijkl")).astype({"kind": "category"}).to_parquet,
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats(name, tmp_path):
    path = tmp_path / name
    WRITERS[name](path)
    x, labels, _, _, opts = dataLoad({}, {"dataset": path, "tstfrac": 0})
    assert_array_equal(x, X)
    assert (labels.tolist(), opts.var_names) == (FRAME.kind.tolist(), ["u", "v"])
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(ValueError, match=rf"{name} is not .*damaged"):
        dataLoad({}, {"dataset": path})


@pytest.mark.parametrize(
    ("name", "kind"),
    [("t.npz", "NumPy"), ("t.JSON.gz", "JSON"), ("t.sav", "SPSS"), ("t.zip", "archive")],
)
def test_other_formats_are_refused_by_name(name, kind, tmp_path):
    (tmp_path / name).write_bytes(b"\xff")
    with pytest.raises(ValueError, match=f"{kind}.*is not read"):
        dataLoad({}, {"dataset": tmp_path / name})


@pytest.mark.parametrize("gap", ["", "NA", "?"])
@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ","), ("\t", "."), ("\t", ",")])
def test_both_parsers_read_gaps_and_text_exactly(sep, decimal, gap, tmp_path, monkeypatch):
    rng = np.random.default_rng(1)
    x = np.where(rng.random((400, 4)) < 0.2, np.nan, rng.normal(size=(400, 4)))
    names = [f"n{row}.{sep}{sep}1,5" for row in range(400)]
    frame = pd.DataFrame(x, columns=list("abcd"))
    frame.insert(2, "name", names)
    frame.to_csv(tmp_path / "t.csv", sep=sep, decimal=decimal, na_rep=gap, index=False)
    monkeypatch.setattr(text_sheet, "_BLOCK_CHARACTERS", 5000)
    for owner, method, stand_in in [
        (text_sheet.TextSheet, "_cell_by_cell", None),
        (text_sheet._FastParser, "parse", lambda *_: None),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(owner, method, stand_in)
            rows = read_table(tmp_path / "t.csv", Reading(), Goal.LOG)
        assert_array_equal(rows.x, x)
        assert (rows.columns[2].cells.tolist(), rows.row_numbers.tolist()) == (
            names,
            [*range(2, 402)],
        )


def test_nulls_and_long_integers_in_parquet(tmp_path):
    frame = FRAME.assign(kind=pd.Categorical([None, *FRAME.kind[1:]]))
    frame.insert(0, "id", pd.array([*range(2**60, 2**60 + 11), None], "Int64"))
    frame.to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet", Reading(), Goal.CLASSES)
    assert table.labels.tolist() == FRAME.kind[1:].tolist()
    assert table.columns[0].written()[[0, -1]].tolist() == [str(2**60 + 1), ""]


def test_arff_quotes_comments_and_long_rows(tmp_path):
    head = "@RELATION t\n@ATTRIBUTE 'u v' REAL\n@ATTRIBUTE kind {elm,'big, ash','é'}\n@DATA\n"
    rows = "1,elm\n% a remark\n\n2, 'big, ash' % another\n?\t\"é\"\n4,'it\\'s'\n"
    path = tmp_path / "t.arff"
    path.write_text(head + rows, "utf-8")
    table = read_table(path, Reading(), Goal.CLASSES)
    assert (table.names, table.labels.tolist()) == (["u v"], ["elm", "big, ash", "é", "it's"])
    assert_array_equal(table.x[:, 0], [1, 2, np.nan, 4])
    path.write_text(head + rows + "1,5,elm\n", "utf-8")
    with pytest.raises(ValueError, match="row 11: this row does not fit the table's 2 columns"):
        read_table(path, Reading(), Goal.CLASSES)


def write_far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = 1, 2
    book.save(path)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.csv.gz", lambda path: path.write_bytes(gzip.compress(b"1,2\n" * 10**6))),
        ("t.parquet", lambda path: pd.DataFrame({"u": np.zeros(10**6)}).to_parquet(path)),
        ("t.mat", lambda path: savemat(path, {"x": coo_matrix((10**6, 10))})),
        ("t.xlsx", write_far_cell),
    ],
)
def test_files_that_inflate_beyond_the_limit(name, write, tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "_ALWAYS_BYTES", 1e6)
    write(tmp_path / name)
    with pytest.raises(ValueError, match=rf"^\S*{name} would unpack to more than \d MB"):
        read_table(tmp_path / name, Reading(), Goal.LOG)


def test_signals_in_a_mat_file(tmp_path):
    savemat(
        tmp_path / "t.mat", {"y": X[:, 1:], "x": X[:, 0], "fs": 50, "gains": [1, 2], "by": "me"}
    )
    assert_array_equal(read_table(tmp_path / "t.mat", Reading(), Goal.RECORDINGS).x, X)
