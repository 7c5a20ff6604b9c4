"""From a spreadsheet to saved models, and on to new rows whose columns may have moved."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

import sfa_tk as tk

KINDS = np.array(["ash", "elm", "oak"] * 12)
X = np.random.default_rng(0).normal(size=(36, 3)).round(3) + 4 * np.tile(np.eye(3), (12, 1))
TABLE = pd.DataFrame(X, columns=["height", "girth", "age"])


@pytest.fixture
def model(tmp_path, monkeypatch):
    """Train on a whole sheet. Return the options for predicting, and the outputs to expect."""
    monkeypatch.chdir(tmp_path)

    def train(table=TABLE, header=True):
        table.assign(label=KINDS).to_excel("train.xlsx", index=False, header=header)
        x, labels, xtst, _, opts = tk.dataLoad({}, {"dataset": "train.xlsx", "tstfrac": 0})
        assert_allclose(x, X)
        assert xtst.shape == (0, 3)
        files = {f"{key}Filename": key for key in "sgx"}
        return files, tk.sfa_execute(tk.sfaClassModel(x, labels, {**opts, **files}).hdl, X)

    return train


MOVED = TABLE[["age", "height", "girth"]]
WRITERS = {
    "plain.csv": lambda path: TABLE.to_csv(path, index=False),
    "bare.txt": lambda path: np.savetxt(path, X),
    "commented.txt": lambda path: np.savetxt(path, MOVED, header="age height girth"),
    "moved.xlsx": lambda path: MOVED.to_excel(path, startrow=2, startcol=1),
    "german.csv": lambda path: MOVED.rename(columns=str.upper).to_csv(path, sep=";", decimal=","),
    "more.csv": lambda path: MOVED.assign(plot="north", label="").to_csv(path, index=False),
    "more.xlsx": lambda path: MOVED.assign(plot="north", label=None).to_excel(path, index=False),
    "numbered.csv": lambda path: TABLE.rename(lambda i: i + 1).to_csv(path, header=False),
    "rows.parquet": lambda path: MOVED.to_parquet(path),
    "other.mat": lambda path: savemat(path, {"new": X, "note": "March"}),
    "rows.mat": lambda path: savemat(path, {"xtst": X}),
}


@pytest.mark.parametrize("name", WRITERS)
def test_unlabelled_rows(model, name):
    files, expected = model()
    WRITERS[name](name)
    res = tk.sfaClassPredict(name, None, files)
    assert_allclose(res.ytst, expected, atol=1e-9)
    assert np.mean(res.predT == KINDS) > 0.9


def test_pars_say_how_to_read_the_file(model):
    files, expected = model()
    MOVED.assign(Höhe=1).to_csv("new.csv", encoding="cp1252")
    res = tk.sfaClassPredict("new.csv", None, files, {"encoding": "cp1252"})
    assert_allclose(res.ytst, expected, atol=1e-9)


def test_a_header_of_wavelengths_is_not_a_row(model):
    spectra = TABLE.set_axis([400, 410, 420], axis=1)
    files, expected = model(spectra)
    spectra[[420, 400, 410]].to_csv("new.csv", index=False)
    assert_allclose(tk.sfaClassPredict("new.csv", None, files).ytst, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("header", "table", "message"),
    [
        (True, TABLE.rename(columns={"age": "years"}), r"new.csv .* lacks \['age'\]"),
        (True, TABLE.assign(girth=[1, 2, None] * 12), "row 4, column 2: a value is missing"),
        (True, TABLE[:0], "holds no table of numbers"),
        (False, TABLE.assign(plot=1), "there are 4 columns of measurements, but the model takes 3"),
    ],
)
def test_files_that_do_not_fit(model, header, table, message):
    files, _ = model(header=header)
    table.to_csv("new.csv", index=False)
    with pytest.raises(ValueError, match=message):
        tk.sfaClassPredict("new.csv", None, files)


def test_frames_and_their_rows_are_matched_with_the_header_of_the_sheet(model):
    files, expected = model()
    assert_allclose(tk.sfaClassPredict(MOVED, None, files).ytst, expected, atol=1e-9)
    assert_allclose(tk.sfaClassPredict(MOVED.iloc[5], None, files).ytst, expected[5:6], atol=1e-9)
    assert_allclose(tk.sfa_execute(tk.sfa_load("s"), MOVED.iloc[5]), expected[5], atol=1e-9)


def test_columns_that_dataLoad_read_in_another_order(model):
    files, _ = model()
    MOVED.assign(label=KINDS).to_csv("new.csv", index=False)
    x, labels, _, _, opts = tk.dataLoad(files, {"dataset": "new.csv"})
    with pytest.raises(ValueError, match="Pass the file itself"):
        tk.sfaClassPredict(x, labels, opts)


def test_names_do_not_hinder_selecting_columns():
    res = tk.sfaClassModel(X[:, :2], KINDS, {"var_names": list(TABLE)})
    assert "var_names" not in res.hdl
    assert_array_equal(res.realclass[:36], KINDS)
