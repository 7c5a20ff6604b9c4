import os
import shutil
import signal as signals
import subprocess
import sys
from pathlib import Path

import hdf5storage
import numpy as np
import pytest
from naive import blobs, signal, trained
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy.io import loadmat, savemat, whosmat

import sfa_tk as tk
from sfa_tk.files import mat_models
from sfa_tk.matlab.matfile import read_mat

pytestmark = pytest.mark.usefixtures("short_batches")

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"
X = signal(2400, 3)
KEYS = ("sFilename", "gFilename", "xFilename")


def cubes(hdl, u):
    return np.hstack([u, u**3])


def without(strct, *keys):
    return {key: value for key, value in strct.items() if key not in keys}


def edit(path, change):
    """Change a file's struct, as a user might in MATLAB."""
    savemat(path, {"strct": change(read_mat(path)["strct"])})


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


def test_a_replaced_projection_is_saved_between_the_steps(tmp_path):
    hdl = tk.sfa2_create(3, 2, "PCA")
    tk.sfa_step(hdl, X, "preprocessing")
    tk.sfa_step(hdl, [], "expansion")
    hdl.W0, hdl.avg0 = np.eye(3), np.zeros((1, 3))
    tk.sfa_save(hdl, tmp_path / "state")
    loaded = tk.sfa_load(tmp_path / "state")
    for twin in (hdl, loaded):
        tk.sfa_step(twin, X)
        tk.sfa_step(twin, [], "sfa")
    assert_array_equal(loaded.W0, np.eye(3))
    assert_allclose(tk.sfa_execute(loaded, X), tk.sfa_execute(hdl, X), atol=1e-9)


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
    [leftover] = saved.parent.glob("*.part")
    # The same draft from a process that still runs is a save in progress.
    start, _, end = leftover.name.rsplit("-", 2)
    in_progress = leftover.with_name(f"{start}-{os.getppid()}-{end}")
    in_progress.touch()
    tk.sfa_save(tk.sfa1_create(1), saved)
    assert set(saved.parent.iterdir()) == {saved, in_progress}


def test_a_set_works_wherever_its_save_stops(tmp_path, monkeypatch):
    x, labels = blobs(99, 2, 3)

    def files(folder):
        return {"verbose": 0, **{key: folder / key for key in KEYS}}

    def answer(res):
        return res.ytst.round(8).tolist(), res.predT.tolist(), res.predXT.tolist()

    def states_while_saving(folder, offset):
        """Return the new model's answer, and copies of the folder before and after every step."""
        copies = []

        def watched(step):
            def call(*arguments):
                copies.append(shutil.copytree(folder, f"{folder}-{offset}-{len(copies)}"))
                step(*arguments)

            return call

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", watched(os.fsync))
            patch.setattr(os, "replace", watched(os.replace))
            res = tk.sfa_classify(x + offset, labels + offset, x, None, files(folder))
        assert len(list(folder.iterdir())) == 3
        return answer(res), [*map(Path, copies), folder]

    def loaded(folder):
        assert "pending_classifiers" not in tk.sfa_load(folder / "sFilename")
        return answer(tk.sfaClassPredict(x, None, files(folder)))

    (first := tmp_path / "set").mkdir()
    old, _ = states_while_saving(first, 0)
    new, stops = states_while_saving(first, 3)
    assert [loaded(stop) for stop in stops] == [old] * 5 + [new] * 4
    assert "pending_classifiers" not in read_mat(first / "sFilename.mat")["strct"]
    # The next save begins among the leftovers and with files that do not match, and stops too.
    newest, stops = states_while_saving(stops[6], 6)
    assert [loaded(stop) for stop in stops] == [new] * 5 + [newest] * 4
    assert max(len(list(stop.glob("*.part"))) for stop in stops) == 4


@pytest.mark.parametrize(
    "content",
    [{"x": X}, {"strct": {"x": X}}, {"strct": {"deg": 1, "sfa_range": 1}, "x": X}, b"a,b\n1,2\n"],
)
def test_a_save_replaces_nothing_but_a_model(content, tmp_path):
    path, (x, labels) = tmp_path / "data.mat", blobs(60, 2, 2)
    path.write_bytes(content) if isinstance(content, bytes) else savemat(path, content)
    before, res = path.read_bytes(), tk.sfaClassModel(x, labels)
    for save in (
        lambda: tk.sfa_save(res.hdl, tmp_path / "data"),
        lambda: tk.gaussSave(res.hdg, path),
        lambda: tk.sfm_save(tk.sfm_load(FORMAT_1 / "sfm"), path),
        lambda: tk.sfaClassModel(x, labels, {"sFilename": tmp_path / "s", "xFilename": path}),
    ):
        with pytest.raises(FileExistsError, match=r"data\.mat.* Choose another name"):
            save()
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before


def test_empty_files_and_models_of_any_age_are_replaced(saved):
    hdl = tk.sfa1(X)[1]
    for make in (
        lambda: saved.write_bytes(b""),
        lambda: shutil.copyfile(FORMAT_1 / "gauss_full.mat", saved),
        lambda: edit(saved, lambda strct: without(strct, "kind", "format_version")),
    ):
        make()
        tk.sfa_save(hdl, saved)
        assert_equal(tk.sfa_load(saved), hdl)


@pytest.mark.parametrize("seed", range(5))
def test_covariances_that_are_only_rounding_error_are_possible(seed, tmp_path):
    rng, labels = np.random.default_rng(seed), np.arange(400) % 4
    switch = rng.permutation(labels % 2) * rng.normal() + 100 * rng.normal()
    tk.sfa_save(tk.sfa2(np.c_[X[:400], switch], "SVDSFA", "PCAVAR")[1], tmp_path / "switch")
    copies = rng.normal(size=(4, 3))[labels] + 1e-14 * rng.normal(size=(400, 3)) * [0, 1, 1e6]
    opts = {"CL": {"aligned": 0, "epsD": 0}, **{key: tmp_path / key for key in KEYS}}
    res = tk.sfaClassModel(copies, labels, opts)
    assert_equal(tk.gaussLoad(opts["gFilename"]).covariances, res.hdg.covariances)


OWN_FIELDS = {
    **{"flag": True, "count": 3, "whole": 2.0, "huge": 2**60 + 1, "vast": 10**30, "root": 1j},
    **{"none": None, "nan": np.nan, "empty": "", "blank": "  ", "text": " é日🙂\n"},
    **{"list": [1, 2], "flags": [True], "no": [], "ragged": [[1], [2, 3]], "mixed": ["a", 1]},
    "mask": np.array([[True, False]]),
    "wholes": np.array([1.0, 200.0]),
    "one": np.array([7], np.uint8),
    "halves": np.array([0.5, np.nan], np.float16),
    "cube": np.arange(6).reshape(3, 2, 1),
    "hollow": np.zeros((0, 3)),
    "words": np.array(["a", "bé "]),
}


def test_a_users_fields_come_back_as_they_were(saved):
    hdl = tk.sfa_load(saved)
    hdl.update(OWN_FIELDS, nested={**OWN_FIELDS, "var_names": ["p"], "inner": {}})
    tk.sfa_save(hdl, saved)
    loaded = tk.sfa_load(saved)
    assert_equal(loaded, hdl)
    for key, value in OWN_FIELDS.items():
        assert repr(loaded[key]) == repr(loaded.nested[key]) == repr(value)
    edit(saved, lambda strct: {**strct, "count": 2.5, "list": [1.0, 2.0, 3.0]})
    assert_equal([tk.sfa_load(saved)[key] for key in ("count", "list")], [2.5, [1, 2, 3]])


@pytest.mark.parametrize("train", [tk.sfa1, tk.sfa2])
@pytest.mark.parametrize("rows", [slice(2), slice(1, 2), [2, 0]])
def test_a_trimmed_model_is_saved_as_it_is(train, rows, tmp_path):
    y, hdl = train(X)
    hdl.SF, hdl.myB = hdl.SF[rows], []
    tk.sfa_save(hdl, tmp_path / "model")
    loaded = tk.sfa_load(tmp_path / "model")
    assert_allclose(tk.sfa_execute(loaded, X), y[:, rows], atol=1e-9)
    assert_array_equal(loaded.DSF, hdl.DSF)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"SF": np.eye(4)}, "SF has shape"),
        ({"avg0": np.full(3, np.nan)}, "avg0 must hold finite"),
        ({"kind": "mine"}, "needs the field kind"),
        ({"n" * 64: 1}, "cannot be the name"),
        ({"when": np.array([0], "M8[ns]")}, "The field when"),
    ],
)
def test_what_would_not_load_is_not_saved(saved, fields, message):
    hdl, before = tk.sfa_load(saved), saved.read_bytes()
    hdl.update(fields)
    with pytest.raises(ValueError, match=f"Cannot save .*{message}"):
        tk.sfa_save(hdl, saved)
    assert saved.read_bytes() == before


@pytest.mark.parametrize(("limit", "moved"), [(700, {"myB", "SF"}), (1200, {"myB"})])
def test_fields_too_large_for_one_variable(limit, moved, saved, monkeypatch):
    monkeypatch.setattr(mat_models, "MAX_STRUCT_BYTES", limit)
    monkeypatch.setattr(mat_models, "PART_BYTES", 300)
    hdl, unfinished = tk.sfa_load(saved), tk.sfa1_create(1)
    tk.sfa_save(hdl, saved)
    assert {key for key in hdl if np.size(read_mat(saved)["strct"][key]) == 0} == moved
    assert [shape for _, shape, _ in whosmat(saved)[1:]] == [(3, 9)] * 3 * len(moved)
    assert_equal(tk.sfa_load(saved), hdl)
    wide = signal(2400, 20)
    tk.sfa_step(unfinished, wide, "preprocessing")
    tk.sfa_save(unfinished, saved)
    assert "training." in read_mat(saved)["strct"]["large_fields"]
    tk.sfa_step(resumed := tk.sfa_load(saved), [], "sfa")
    assert_equal(resumed, trained(tk.sfa1_create(1), wide))


@pytest.mark.parametrize(
    ("CL", "change", "message"),
    [
        ({}, lambda strct: without(strct, "W0"), "lacks 'W0'"),
        ({}, lambda strct: without(strct, "W0", "avg0"), "lacks 'avg0'"),
        ({}, lambda strct: without(strct, "W0", "has_projection"), "lacks 'W0'"),
        ({}, lambda strct: {**strct, "avg0": [0.0] * 3, "W0": np.eye(2, 3)}, "has been changed"),
        ({}, lambda strct: {**strct, "covariances": -strct["covariances"]}, "as covariances"),
        ({"aligned": 0}, lambda strct: {**strct, "covariances": [[1, 2, 2, 1]] * 3}, "as covar"),
        ({"aligned": 0}, lambda strct: {**strct, "covariances": [[1, 0.5, 0, 1]] * 3}, "as covar"),
        ({}, lambda strct: {**strct, "priors": [0.5, 0.6, -0.1]}, "priors"),
        ({}, lambda strct: {**strct, "classes": "[1, 2]"}, "priors has shape"),
        ({}, lambda strct: {**strct, "classes": "[null, 1, 2]"}, "must be a list of numb"),
        (
            {"algo": "nearneig"},
            lambda strct: {**strct, "pattern_classes": strct["pattern_classes"] - 1},
            "positions in classes",
        ),
    ],
)
def test_impossible_classifiers_are_refused(CL, change, message, tmp_path):
    x, labels = blobs(60, 2, 3)
    opts = {"CL": CL, **{key: tmp_path / key for key in KEYS}}
    tk.sfaClassModel(x, labels, opts)
    edit(tmp_path / "xFilename.mat", change)
    with pytest.raises(ValueError, match=message):
        tk.sfaClassPredict(x, labels, opts)


def test_a_name_without_an_extension_is_found_in_the_home_folder(saved, monkeypatch):
    hdl = tk.sfa_load(saved)
    saved.rename(saved.with_suffix(""))
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(saved.parent))
    assert_equal(tk.sfa_load("~/model"), hdl)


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
        (lambda strct: {"strct": {**strct, "format_version": 4}}, "Upgrade sfa_tk"),
        (lambda strct: {"strct": {**strct, "kind": "gauss"}}, "Use gaussLoad"),
        (lambda strct: {"strct": {**strct, "kind": "mine"}}, "kind must be one of 'sfa'"),
        (lambda strct: {"strct": {**strct, "SF": np.eye(4)}}, "SF has shape"),
        (lambda strct: {"strct": {**strct, "SF": strct["SF"] * 1j}}, "SF is complex"),
        (lambda strct: {"strct": {**strct, "W0": strct["W0"][:2]}}, "W0 must have a row"),
        (lambda strct: {"strct": without(strct, "W0")}, "lacks 'W0'"),
        (
            lambda strct: {"strct": {**strct, "myB": strct["myB"] - 1}},
            "myB must be possible as a cov",
        ),
        (lambda strct: {"strct": {**strct, "large_fields": '{"SF": ["part1"]}'}}, "lacks 'part1'"),
        (lambda strct: {"strct": {**strct, "step": "expansion"}}, "without the sums"),
        (lambda strct: {"strct": {**strct, "step": "expansion", "deg": 1}}, "step must be one of"),
    ],
)
def test_foreign_and_newer_files(saved, change, message):
    savemat(saved, change(loadmat(saved, simplify_cells=True)["strct"]))
    with pytest.raises(ValueError, match=message):
        tk.sfa_load(saved)


@pytest.mark.skipif(os.name == "nt", reason="Windows refuses the memory by itself")
def test_a_model_saved_again_in_version_73_opens_within_the_memory(saved, monkeypatch):
    copy, strct = saved.with_name("copy.mat"), read_mat(saved)["strct"]
    variables = {"strct": strct, "unused": np.zeros(200_000)}
    hdf5storage.savemat(str(copy), variables, store_python_metadata=False)
    assert_equal(tk.sfa_load(copy), tk.sfa_load(saved))
    monkeypatch.setattr(os, "sysconf", lambda name: 1200)  # 1,200 pages of 1,200 bytes
    with pytest.raises(MemoryError, match="this computer has"):
        tk.sfa_load(copy)


def test_the_chunks_that_wait_must_add_up(saved):
    tk.sfa_step(hdl := tk.sfa1_create(1), X[:10], "preprocessing")
    tk.sfa_save(hdl, saved)
    edit(saved, lambda strct: {**strct, "training": {**strct["training"], "waiting_lengths": 9}})
    with pytest.raises(ValueError, match="training/waiting_lengths must add up"):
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
