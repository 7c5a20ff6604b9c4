import hdf5storage
import numpy as np
import pytest
from naive import blobs, signal
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat, savemat

import sfa_tk as tk

X, CODES = blobs(20, 3, 2)
WORDS = np.array(["oak", "élan"])[CODES]


def save_73(path, variables):
    hdf5storage.savemat(str(path), variables, store_python_metadata=False)


@pytest.mark.parametrize("save", [savemat, save_73])
@pytest.mark.parametrize(
    ("stored", "labels"),
    [(CODES[:, None] * 1.0, CODES), (CODES[None] > 0, CODES), (WORDS.astype(object), WORDS)],
)
def test_a_mat_file_with_both_sets(save, stored, labels, tmp_path):
    save(tmp_path / "d.mat", {"x": X, "realclass": stored, "xtst": -X, "realc_tst": stored})
    x, realclass, xtst, realc_tst, _ = tk.dataLoad({}, {"dataset": tmp_path / "d.mat"})
    assert_array_equal([x, xtst], [X, -X])
    assert_array_equal([realclass, realc_tst], [labels, labels])


def test_padded_labels_and_a_second_file(tmp_path):
    savemat(tmp_path / "a.MAT", {"x": X, "realclass": WORDS, "xtst": [], "realc_tst": []})
    assert len(tk.dataLoad({}, {"dataset": tmp_path / "a.MAT"})[2]) == 9
    for names in (("x", "realclass"), ("xtst", "realc_tst")):
        savemat(tmp_path / "b.mat", dict(zip(names, (X[:5], WORDS[:5]))))
        loaded = tk.dataLoad({}, {"dataset": tmp_path / "a.MAT", "testfile": tmp_path / "b.mat"})
        assert (loaded[1].tolist(), loaded[3].tolist()) == (WORDS.tolist(), WORDS[:5].tolist())


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"data": X}, r"has no variable x; it holds \['data'\]"),
        ({"x": X}, "has no variable realclass"),
        ({"x": X.T, "realclass": CODES}, "20 labels, but the data have 3 rows"),
        ({"x": np.where(X[4, 1] == X, np.nan, X), "realclass": CODES}, "NaN at row 5, column 2"),
        ({"x": X, "realclass": CODES, "xtst": X[:, 1:], "realc_tst": CODES}, "3 columns are"),
        ({"x": X, "realclass": CODES, "xtst": X, "realc_tst": WORDS}, "Use numbers for both"),
    ],
)
def test_faulty_mat_files(variables, message, tmp_path):
    savemat(tmp_path / "d.mat", variables)
    with pytest.raises(ValueError, match=rf"d\.mat.*{message}"):
        tk.dataLoad({}, {"dataset": tmp_path / "d.mat"})


def test_a_model_in_version_73(tmp_path):
    x = signal(200, 3)
    y, hdl = tk.sfa2(x)
    tk.sfa_save(hdl, tmp_path / "old")
    strct = loadmat(tmp_path / "old.mat")["strct"]
    fields = {name: strct[name].item() for name in strct.dtype.names}
    save_73(tmp_path / "new.mat", {"strct": fields})
    assert_allclose(tk.sfa_execute(tk.sfa_load(tmp_path / "new"), x), y)
    (tmp_path / "new.mat").write_bytes((tmp_path / "new.mat").read_bytes()[:2000])
    with pytest.raises(ValueError, match="truncated or damaged"):
        tk.sfa_load(tmp_path / "new")
