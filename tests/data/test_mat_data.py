import struct

import h5py
import hdf5storage
import numpy as np
import pytest
from naive import blobs, signal
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat, savemat
from scipy.sparse import csc_matrix

import sfa_tk as tk
from sfa_tk.matlab.matfile import read_mat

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


@pytest.mark.parametrize("save", [savemat, save_73])
def test_other_names(save, tmp_path):
    variables = {"meas": X, "species": WORDS.astype(object), "rate": 50.0, "note": "March"}
    save(tmp_path / "d.mat", variables)
    x, realclass, *_ = tk.dataLoad({}, {"dataset": tmp_path / "d.mat", "tstfrac": 0})
    assert (x.tolist(), realclass.tolist()) == (X.tolist(), WORDS.tolist())
    save(tmp_path / "e.mat", {**variables, "ids": np.arange(20.0)})
    with pytest.raises(ValueError, match="has no variable x"):
        tk.dataLoad({}, {"dataset": tmp_path / "e.mat"})


def element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def matrix(matlab_class, shape, name, content):
    """A variable of a version 5 file; `savemat` cannot write the ones that are needed here."""
    dimensions = element(5, struct.pack("<2i", *shape)) if shape else b""
    flags = element(6, struct.pack("<II", matlab_class, 0))
    return element(14, flags + dimensions + element(1, name.encode()) + content)


def add_object(path, name, kind):
    if h5py.is_hdf5(path):
        with h5py.File(path, "a") as file:
            file[name] = np.ones((1, 6), np.uint32)
            file[name].attrs["MATLAB_class"] = np.bytes_(kind)
        return
    handle = matrix(13, (6, 1), "", element(6, bytes(24)))
    content = element(1, b"MCOS") + element(1, kind.encode()) + handle
    path.write_bytes(path.read_bytes() + matrix(17, None, name, content))


@pytest.mark.parametrize("save", [savemat, save_73])
def test_objects_matter_only_under_our_names(save, tmp_path):
    path, files = tmp_path / "d.mat", {f"{key}Filename": tmp_path / key for key in "sgx"}
    save(path, {"x": X, "realclass": CODES})
    add_object(path, "notes", "table")
    x, realclass, *_ = tk.dataLoad({}, {"dataset": path, "tstfrac": 0})
    tk.sfaClassModel(x, realclass, files)
    add_object(path, "xtst", "table")
    add_object(path, "realc_tst", "categorical")
    with pytest.raises(ValueError, match=r"xtst in .* is a MATLAB table.*table2array"):
        tk.dataLoad({}, {"dataset": path})
    with pytest.raises(ValueError, match=r"xtst in .* is a MATLAB table"):
        tk.sfaClassPredict(path, None, files)


def test_16_bit_characters_beside_an_unreadable_variable(tmp_path):
    path, labels = tmp_path / "d.mat", ["é", "木"] * 10
    savemat(path, {"x": csc_matrix(X)})
    broken = matrix(6, (5, 5), "other", element(9, bytes(8)))
    characters = matrix(4, (20, 1), "realclass", element(4, "".join(labels).encode("utf-16-le")))
    path.write_bytes(path.read_bytes() + broken + characters)
    x, realclass, *_ = tk.dataLoad({}, {"dataset": path, "tstfrac": 0})
    assert (x.tolist(), realclass.tolist()) == (X.tolist(), labels)


def test_a_sparse_matrix_in_version_73(tmp_path):
    sparse = csc_matrix(np.where(X > 0, X, 0))
    save_73(tmp_path / "d.mat", {"realclass": CODES})
    with h5py.File(tmp_path / "d.mat", "a") as file:
        group = file.create_group("x")
        group.attrs.update(MATLAB_class=np.bytes_("double"), MATLAB_sparse=np.uint64(20))
        group.update(
            data=sparse.data, ir=sparse.indices.astype("u8"), jc=sparse.indptr.astype("u8")
        )
    assert_array_equal(
        tk.dataLoad({}, {"dataset": tmp_path / "d.mat", "tstfrac": 0})[0], sparse.toarray()
    )


@pytest.mark.parametrize("save", [savemat, save_73])
def test_logicals_are_booleans_and_complex_numbers_stay_complex(save, tmp_path):
    save(tmp_path / "a.mat", {"s": {"flags": np.array([[True, False]]), "n": np.uint8([[1, 0]])}})
    fields = read_mat(tmp_path / "a.mat")["s"]
    assert (fields["flags"].dtype, fields["n"].dtype) == (bool, np.uint8)
    save(tmp_path / "b.mat", {"z": np.array([[1 + 2j]])})
    assert read_mat(tmp_path / "b.mat")["z"] == 1 + 2j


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
