"""Every format gives the same table, and both parsers of text give the same cells."""

import gzip

import numpy as np
import pandas as pd
import pytest
import xlwt
from numpy.testing import assert_array_equal

from sfa_tk import dataLoad
from sfa_tk.readers import text_sheet
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Reading

X = np.random.default_rng(0).normal(size=(12, 2)).round(6)
FRAME = pd.DataFrame(X, columns=["u", "v"]).assign(kind=["ash", "elm"] * 6)


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("trees")
    for (row, column), cell in np.ndenumerate(np.vstack([FRAME.columns, FRAME])):
        sheet.write(row, column, cell)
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
