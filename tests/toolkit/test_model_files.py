import os
import signal as signals
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from naive import blobs, signal, trained
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy.io import loadmat, savemat

import sfa_tk as tk

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"
X = signal(2400, 3)
KEYS = ("sFilename", "gFilename", "xFilename")


def cubes(hdl, u):
    return np.hstack([u, u**3])


@pytest.fixture
def saved(tmp_path):
    tk.sfa_save(tk.sfa2(X)[1], tmp_path / "model")
    return tmp_path / "model.mat"


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize(
    "create",
    [
        lambda d: tk.sfa1_create(1),
        lambda d: tk.sfa1_create([1, d], "SCD"),
        lambda d: tk.sfa2_create(1, 1),
        lambda d: tk.sfa2_create(d, None, "PCAVAR", "TRD", 0, {"epsC": 1e-3}),
        lambda d: tk.sfa2_create([d, d], [2, 2], "PCA2"),
    ],
)
def test_save_and_load_change_nothing(create, columns, tmp_path):
    hdl = trained(create(columns), X[:, :columns])
    hdl.update(note="mine", rate=2.5, weights=np.arange(3.0), more={"grid": np.eye(2)})
    tk.sfa_save(hdl, tmp_path / "ünï.model")
    loaded = tk.sfa_load(tmp_path / "ünï.model")
    assert_equal(loaded, hdl)
    assert [np.shape(loaded[key]) for key in hdl] == [np.shape(value) for value in hdl.values()]


@pytest.mark.parametrize("method", ["TIMESERIES", "CLASSIF"])
@pytest.mark.parametrize("kind", ["linear", "SFA1", "PCA", "custom"])
def test_training_resumes_from_a_file_after_every_call(kind, method, tmp_path):
    expansion = cubes if kind == "custom" else None

    def create():
        if kind == "linear":
            return tk.sfa1_create(None)
        return tk.sfa2_create(None, None, "PCA" if expansion else kind, expansion=expansion)

    def reloaded(hdl):
        tk.sfa_save(hdl, tmp_path / "state")
        return tk.sfa_load(tmp_path / "state", expansion=expansion)

    chunks = np.split(np.c_[X, X[:, 0] - X[:, 1]].astype(np.float32), [1, 50, 2000, 2100])
    hdl = reloaded(create())
    for step in ["preprocessing", "expansion"][: hdl.deg]:
        for number, chunk in enumerate(chunks):
            tk.sfa_step(hdl, chunk, *([] if number else [step, method]))
            hdl = reloaded(hdl)
    tk.sfa_step(hdl, [], "sfa")
    assert_equal(reloaded(hdl), trained(create(), *chunks, method=method))


def test_a_custom_expansion_must_be_passed_again(saved, tmp_path):
    tk.sfa_save(tk.sfa2(X[:, 0], expansion=cubes)[1], tmp_path / "custom")
    with pytest.raises(ValueError, match="Pass the function"):
        tk.sfa_load(tmp_path / "custom")
    with pytest.raises(ValueError, match="without a custom expansion"):
        tk.sfa_load(saved, expansion=cubes)


@pytest.mark.parametrize("dim", [1, 3])
@pytest.mark.parametrize("CL", [{}, {"aligned": 0}, {"algo": "nearneig"}])
@pytest.mark.parametrize("names", [["", "é ", "日本🙂"], [2**60 + 1, -1, 0], [0.1, 1.0, 1e-300]])
def test_classifiers_and_their_labels_survive(names, CL, dim, tmp_path):
    y, codes = blobs(60, dim, 3)
    hdg = tk.gaussCreate(3, dim)
    expected = tk.gaussClassifier(hdg, y, np.array(names)[codes], "train", CL)
    tk.gaussSave(hdg, tmp_path / "g")
    loaded = tk.gaussLoad(tmp_path / "g")
    assert loaded.classes.tolist() == sorted(names)
    assert_equal(loaded, hdg)
    assert_equal(tk.gaussClassifier(loaded, y, None, "apply"), expected)


@pytest.mark.parametrize("opts", [{}, {"gaussprj": 1}, {"deg": 1, "pp_range": 1}, {"deg": 1}])
def test_the_two_halves_equal_the_whole(opts, tmp_path):
    x, labels = blobs(300, 4, 3)
    opts = {**opts, **{key: tmp_path / key for key in KEYS}}
    tk.sfaClassModel(x[:200], labels[:200], opts)
    res = tk.sfaClassPredict(x[200:], labels[200:], opts)
    whole = tk.sfa_classify(x[:200], labels[:200], x[200:], labels[200:], opts)
    for key in ("errtst", "ytst", "predT", "predXT"):
        assert_allclose(res[key], whole[key], atol=1e-12)
    assert_array_equal(res.predX, whole.predXT)


def test_files_of_different_models_are_not_mixed(tmp_path):
    opts = {key: tmp_path / key for key in KEYS}
    x, labels = blobs(99, 2, 3)
    tk.sfaClassModel(x, labels, opts)
    with pytest.raises(ValueError, match=r"was not saved as opts\.gFilename"):
        tk.sfaClassPredict(x, labels, {**opts, "gFilename": opts["xFilename"]})
    tk.sfaClassModel(x[9:], labels[9:], {"sFilename": opts["sFilename"]})
    with pytest.raises(ValueError, match="together with"):
        tk.sfaClassPredict(x, labels, opts)
    with pytest.raises(ValueError, match="name one file"):
        tk.sfaClassModel(x, labels, {**opts, "xFilename": opts["gFilename"]})


def test_no_file_of_a_set_is_replaced_unless_all_are(tmp_path, monkeypatch):
    opts = {key: tmp_path / key for key in KEYS}
    tk.sfaClassModel(*blobs(99, 2, 3), opts)
    before, written = {path: path.read_bytes() for path in tmp_path.iterdir()}, []

    def fill_the_disk(descriptor):
        written.append(descriptor)
        if len(written) == 3:
            raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        tk.sfaClassModel(*blobs(99, 2, 3, seed=1), opts)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_kill_while_saving_leaves_the_old_file(saved):
    script = """
import os, signal, sys, scipy.io, sfa_tk
def die_halfway(file, *args, **kwargs):
    file.write(b"MATLAB 5.0"); file.flush()
    os.kill(os.getpid(), signal.SIGKILL)
scipy.io.savemat = die_halfway
sfa_tk.sfa_save(sfa_tk.sfa1_create(1), sys.argv[1])
"""
    before = saved.read_bytes()
    assert subprocess.run([sys.executable, "-c", script, saved]).returncode == -signals.SIGKILL
    assert saved.read_bytes() == before


def test_a_field_that_is_not_data_is_refused(saved):
    hdl, before = tk.sfa_load(saved), saved.read_bytes()
    hdl.callback = print
    with pytest.raises(ValueError, match="The field callback"):
        tk.sfa_save(hdl, saved)
    assert saved.read_bytes() == before


def test_truncated_and_corrupted_files(saved):
    content = saved.read_bytes()
    flipped = content[:700] + bytes([content[700] ^ 1]) + content[701:]
    for damaged in [
        flipped,
        b"x,y\n1,2\n" * 30,
        *(content[:n] for n in range(0, len(content), 64)),
    ]:
        saved.write_bytes(damaged)
        with pytest.raises(ValueError, match=r"model\.mat"):
            tk.sfa_load(saved)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda strct: {"x": X}, "no struct named strct"),
        (lambda strct: {"strct": {"a": 1}}, "lacks"),
        (lambda strct: {"strct": {**strct, "format_version": 2}}, "Upgrade sfa_tk"),
        (lambda strct: {"strct": {**strct, "kind": "gauss"}}, "Use gaussLoad"),
        (lambda strct: {"strct": {**strct, "SF": np.eye(4)}}, "SF has shape"),
        (lambda strct: {"strct": {**strct, "SF": strct["SF"] * 1j}}, "SF is complex"),
        (lambda strct: {"strct": {**strct, "step": "expansion"}}, "without the sums"),
    ],
)
def test_foreign_and_newer_files(saved, change, message):
    savemat(saved, change(loadmat(saved, simplify_cells=True)["strct"]))
    with pytest.raises(ValueError, match=message):
        tk.sfa_load(saved)


def test_files_of_format_1_open_for_ever():
    stored = loadmat(FORMAT_1 / "expected.mat", simplify_cells=True)
    x = stored["x"]
    for name, expansion in [("sfa1", None), ("sfa2", None), ("sfa2_custom", cubes)]:
        hdl = tk.sfa_load(FORMAT_1 / name, expansion=expansion)
        assert_allclose(tk.sfa_execute(hdl, x), stored[name], atol=1e-9)
    for name in ("sfa2_in_preprocessing", "sfa2_in_expansion"):
        hdl = tk.sfa_load(FORMAT_1 / name)
        tk.sfa_step(hdl, x, "expansion")
        tk.sfa_step(hdl, [], "sfa")
        assert_allclose(tk.sfa_execute(hdl, x), stored[name], atol=1e-9)
    for name in ("gauss_full", "gauss_nearneig"):
        prob = tk.gaussClassifier(tk.gaussLoad(FORMAT_1 / name), x, None, "apply")[1]
        assert_allclose(prob, stored[name], atol=1e-9)
    res = tk.sfaClassPredict(x, None, {key: FORMAT_1 / f"class_{key[0]}" for key in KEYS})
    names = np.array(["a", "b ", "é"])
    for key in ("predT", "predXT"):
        assert_array_equal(res[key], names[stored[key]])
