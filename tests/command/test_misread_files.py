"""Files that could be misread without a sign: marks for gaps, formulas, dates and headers."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sfa_tk.estimators import SFA, SFAClassifier, load_model, save_model

X = np.random.default_rng(0).uniform(0, 1000, size=(60, 2)).round(1)
SENSORS = pd.DataFrame(X, columns=["flow", "level"])


def test_marks_in_training_and_a_sensor_that_saturates(sfa_tk):
    SENSORS.assign(flow=[-7999, -7999, *X[2:, 0]]).to_csv("log.csv", index=False)
    printed = sfa_tk("slow log.csv")
    assert "Marks taken as gaps: -7999 in column 'flow' (2 rows)" in printed
    assert "Rows used: 58 of 60" in printed
    SENSORS.assign(flow=(X[:, 0] - 400).clip(-200)).to_csv("log.csv", index=False)
    assert "Rows used: 60 of 60" in sfa_tk("slow log.csv")


@pytest.mark.parametrize(
    ("cell", "content", "message"),
    [
        ("B7", "=A7*2", "row 7, column 2: this formula was saved without"),
        ("B62", "=SUM(B2:B61)", "row 62, column 2: this formula was saved without"),
    ],
)
def test_faulty_cells_of_a_workbook_are_no_gaps(sfa_tk, cell, content, message):
    book = openpyxl.Workbook()
    book.active["A1"] = "=1+1"
    sheet = book.create_sheet("R&D")
    for row in [list(SENSORS), *X.tolist()]:
        sheet.append(row)
    sheet[cell] = content
    book.save("log.xlsx")
    assert message in sfa_tk("slow log.xlsx", 1)
    assert "Rows used: 60 of" in sfa_tk("slow log.xlsx --ignore level")


@pytest.mark.parametrize(
    ("header", "form"),
    [("#YY MM DD hh mm", "%Y %m %d %H %M"), ("yy mm dd hh mm", "%y %m %d %H %M")],
)
def test_dates_in_columns_with_short_names(sfa_tk, header, form):
    times = pd.date_range("1999-12-31", periods=60, freq="50min")
    lines = [f"{time:{form}} {a} {b}" for time, (a, b) in zip(times, X)]
    Path("buoy.txt").write_text("\n".join([f"{header} max sec", *lines]))
    assert "Columns used (2): max, sec" in sfa_tk("slow buoy.txt --save m.npz")
    model = load_model("m.npz")
    assert (model.time_step_, model.n_pairs_used_) == (3000, 59)


def test_a_campbell_logger_file(sfa_tk):
    head = '"TOA5","Mast","CR1000","123","Std.32","CPU:a.CR1","4711","Hourly"\n'
    head += '"TIMESTAMP","RECORD","flow","level"\n"TS","RN","l/s","mm"\n"","","Avg","Smp"\n'
    times = pd.date_range("2024-01-01", periods=60, freq="h")
    lines = [f'"{time}",{i},{a},{b}' for i, (time, (a, b)) in enumerate(zip(times, X))]
    Path("mast.dat").write_text(head + "\n".join(lines))
    assert "Columns used (2): flow, level" in sfa_tk("slow mast.dat --save m.npz")
    assert_allclose(load_model("m.npz").timescales_, SFA().fit(X).timescales_)


def test_a_first_row_that_counts_like_numbered_columns(sfa_tk):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (60, 3)))
    save_model(SFAClassifier().fit(frame, frame[0] > 1), "m.npz")
    Path("new.csv").write_text("0,1,2\n3,1,1\n0,2,0\n")

    def predicted(options):
        return pd.read_csv(io.StringIO(sfa_tk(f"apply m.npz new.csv {options}"))).predicted.tolist()

    assert "--header yes or --header no" in sfa_tk("apply m.npz new.csv", 1)
    assert "--header yes or --header no" in sfa_tk("slow new.csv", 1)
    assert predicted("--header no") == [False, True, False]
    assert predicted("--header yes") == [True, False]
    Path("new.csv").write_text("0,1,2\n2.9,1,1\n0.1,2,0\n")
    assert predicted("") == [True, False]


def test_people_that_help_to_name_the_recordings_are_still_groups(sfa_tk):
    steps = pd.MultiIndex.from_product(
        [["ann", "bo", "cy"], ["up", "down"], range(10)], names=["subject", "label", "step"]
    )
    SENSORS.set_index(steps).to_csv("long.csv")
    line = "classify long.csv --recording subject --recording label --label label"
    assert "3 folds of whole groups" in sfa_tk(line)
    assert "whole groups" not in sfa_tk(f"{line} --ignore subject")
