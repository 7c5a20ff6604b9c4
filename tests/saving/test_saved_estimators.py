"""save_model and load_model."""

import io
import json
import os
import pickle
import re
import zipfile
from functools import cache, reduce
from operator import getitem

import numpy as np
import pandas as pd
import pytest
from saved_cases import CASES, CODES, RECORDINGS, ROWS, answers, assert_same
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

import sfa_tk as tk
from sfa_tk import estimators
from sfa_tk.estimators import (
    ParametricBootstrap,
    RecordingClassifier,
    SFAClassifier,
    SpaceFolding,
    load_model,
    load_notes,
    save_model,
)

each_case = pytest.mark.parametrize("case", CASES)


@cache
def fitted(case):
    return CASES[case]()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "modèl.npz"


def public(estimator):
    names = [name for name in vars(estimator) if name.endswith("_") and name[0] != "_"]
    return {name: getattr(estimator, name) for name in names}


def contents(path):
    """Read a file with NumPy and json alone, as the manual says that one can."""
    with np.load(path) as file:
        arrays = {f"{name}.npy": file[name] for name in file.files if name != "model.json"}
        return json.loads(file["model.json"]), arrays


def write(path, index, arrays):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps(index))
        for name, array in arrays.items():
            np.save(buffer := io.BytesIO(), array)
            archive.writestr(name, buffer.getvalue())


def test_every_estimator_but_the_wrapper_has_a_case():
    classes = {name for name in estimators.__all__ if name[0].isupper()}
    assert {type(fitted(case)[0]).__name__ for case in CASES} == classes - {"ParametricBootstrap"}


@each_case
@pytest.mark.filterwarnings("error")
def test_a_loaded_estimator_equals_the_saved_one(case, path):
    estimator, x = fitted(case)
    save_model(estimator, path)
    loaded, first = load_model(path), path.read_bytes()
    assert type(loaded) is type(estimator)
    assert loaded.get_params() == estimator.get_params()
    assert_same(answers(loaded, x), answers(estimator, x))
    assert_same(public(loaded), public(estimator), atol=0)
    assert_same(answers(pickle.loads(pickle.dumps(loaded)), x), answers(estimator, x))
    save_model(loaded, path)
    assert path.read_bytes() == first


@each_case
def test_an_entry_that_is_missing_or_does_not_fit_is_refused(case, path):
    save_model(fitted(case)[0], path)
    index, arrays = contents(path)

    def places(entry, place):
        if isinstance(entry, list) and entry:
            yield from places(entry[0], [*place, 0])
        elif isinstance(entry, dict) and "array" not in entry:
            for key in entry:
                yield place, key
                yield from places(entry[key], [*place, key])

    def assert_refused(index, arrays, what):
        write(path, index, arrays)
        with pytest.raises(ValueError, match=r"load_model cannot load .*modèl\.npz"):
            load_model(path)
            print("Accepted:", what)

    for place, key in places(index["model"], ["model"]):
        changed = json.loads(json.dumps(index))
        reduce(getitem, place, changed)[key] = {"wrong": -1}
        assert_refused(changed, arrays, key)
        del reduce(getitem, place, changed)[key]
        assert_refused(changed, arrays, key)
    for name, array in arrays.items():
        if re.search(r"/[1-9]/", name):
            continue  # The first of a list stands for all.
        # Nothing else depends on how many columns a monitor's surprise has.
        axes = [0] if "surprise" in name else range(array.ndim)
        axes = (
            [1] if name.endswith(("marks.npy", "indicators.npy")) else axes
        )  # nor on how many marks there are
        longer = [np.concatenate([array, array], axis) for axis in axes]
        for wrong in (*longer, array[None], np.full(np.maximum(array.shape, 1), -np.inf)):
            assert_refused(index, {**arrays, name: wrong}, (name, wrong.shape))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 4, "kind": "new"}, "newer format version 4.* Upgrade sfa_tk"),
        ({"format": "other"}, "format must be"),
        ({"kind": "os.system"}, "kind must be one of"),
        ({"columns": 4}, "model/point has shape"),
        ({"column_names": ["a"]}, "column_names has shape"),
        ({"parameters": {"colour": 1}}, "colour"),
        ({"model": []}, "model must hold named entries"),
    ],
)
def test_foreign_and_newer_files(change, message, path):
    save_model(fitted("folding")[0], path)
    index, arrays = contents(path)
    write(path, {**index, **change}, arrays)
    with pytest.raises(ValueError, match=message):
        load_model(path)


def test_a_pickle_inside_is_not_opened(path):
    save_model(fitted("folding")[0], path)
    index, arrays = contents(path)
    write(path, index, {**arrays, "model/classes.npy": np.array([1, 2, 3], dtype=object)})
    with pytest.raises(ValueError, match="allow_pickle=False"):
        load_model(path)


def test_damage_is_refused_unless_it_changes_nothing(path):
    save_model(fitted("folding")[0], path)
    content, refused = path.read_bytes(), 0
    for place in range(0, len(content), 17):
        path.write_bytes(content[:place])
        with pytest.raises(ValueError, match="truncated or damaged"):
            load_model(path)
        path.write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
        try:
            loaded = load_model(path)
        except ValueError:
            refused += 1
        else:
            assert_same(public(loaded), public(fitted("folding")[0]), atol=0)
    assert refused > len(content) / 17 / 2


def repack(path, method=zipfile.ZIP_DEFLATED, **more):
    """Compress a file as a ZIP tool would, with more members or changed ones."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as archive:
        for name, content in {**members, **more}.items():
            archive.writestr(name, content)


def test_a_compressed_copy_opens_and_unused_members_are_not_read(path):
    folding, x = fitted("folding")
    save_model(folding, path)
    repack(path, **{"unused.npy": b"not an array"})
    assert_same(answers(load_model(path), x), answers(folding, x))


@pytest.mark.parametrize(
    ("packing", "message"),
    [
        (lambda: {"unused.npy": bytes(101_000_000)}, "unpacks to 101 MB.* 100 times the size"),
        (lambda: {"model.json": b" " * 33_000_000}, "take 33 MB, and the limit is 32 MB"),
        (lambda: {"method": zipfile.ZIP_BZIP2}, "other than Deflate"),
    ],
)
def test_a_file_beyond_the_limits_is_refused_for_its_size(packing, message, path):
    save_model(fitted("folding")[0], path)
    repack(path, **packing())
    for load in (load_model, load_notes):
        with pytest.raises(ValueError, match=message) as error:
            load(path)
        assert "damaged" not in str(error.value)


def test_notes_beyond_the_limit_are_not_saved(path):
    with pytest.raises(ValueError, match=r"Cannot save .*the limit is 32 MB"):
        save_model(fitted("folding")[0], path, notes={"text": "a" * 32_000_000})


def test_an_array_serves_one_entry_so_that_checking_takes_no_longer_than_reading(path):
    save_model(fitted("folding")[0], path)
    index, arrays = contents(path)
    index["model"]["objective"] = index["model"]["energy"]
    write(path, index, arrays)
    with pytest.raises(ValueError, match=r"two entries refer to model/energy\.npy"):
        load_model(path)


@pytest.mark.skipif(os.name == "nt", reason="Windows refuses the memory by itself")
@pytest.mark.parametrize("mat", [False, True])
def test_a_model_larger_than_memory_is_refused_as_such(mat, path, monkeypatch):
    model, zeros = tk.sfa1(ROWS)[1], np.zeros(200_000)
    if mat:
        model.zeros = zeros
        tk.sfa_save(model, path)
    else:
        save_model(fitted("folding")[0], path)
        repack(path, unused=zeros.tobytes())
    load = tk.sfa_load if mat else load_model
    monkeypatch.setattr(os, "sysconf", lambda name: 1300)  # 1,300 pages of 1,300 bytes
    load(path)
    monkeypatch.setattr(os, "sysconf", lambda name: 1200)
    with pytest.raises(MemoryError, match=r"unpacks to .* this computer has"):
        load(path)


def test_running_out_of_memory_is_not_called_damage(path, monkeypatch):
    def exhausted(*arguments, **options):
        raise MemoryError

    save_model(fitted("folding")[0], path)
    tk.sfa_save(tk.sfa1(ROWS)[1], path.with_suffix(".mat"))
    monkeypatch.setattr("numpy.lib.format.read_array", exhausted)
    monkeypatch.setattr("scipy.io.loadmat", exhausted)
    for load in (lambda: load_model(path), lambda: tk.sfa_load(path.with_suffix(".mat"))):
        with pytest.raises(MemoryError, match=r"modèl.* more than fits in the free memory"):
            load()


def test_the_expected_class_is_checked(path):
    save_model(fitted("folding")[0], path)
    assert type(load_model(path, SpaceFolding)) is SpaceFolding
    with pytest.raises(ValueError, match="holds SpaceFolding, not SFAClassifier"):
        load_model(path, SFAClassifier)


def test_a_save_replaces_nothing_but_an_estimator(path):
    for make in (
        lambda: np.savez(path, x=ROWS),
        lambda: write(path, {"format": "another program's"}, {}),
        lambda: path.write_text("a,b\n1,2\n"),
    ):
        make()
        before = path.read_bytes()
        with pytest.raises(FileExistsError, match="Choose another name"):
            save_model(fitted("folding")[0], path)
        assert path.read_bytes() == before


def test_a_failed_save_keeps_the_old_file(path, monkeypatch):
    save_model(fitted("folding")[0], path)
    before, broken = path.read_bytes(), load_model(path)
    broken.axes_ = broken.axes_[:2]
    with pytest.raises(ValueError, match=r"Cannot save .*axes has shape"):
        save_model(broken, path)
    with pytest.raises(ValueError, match="the parameter tol holds"):
        save_model(load_model(path).set_params(tol=print), path)

    def fill_the_disk(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        save_model(fitted("classifier")[0], path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_the_usual_slips(path):
    folding = fitted("folding")[0]
    with pytest.raises(NotFittedError):
        save_model(clone(folding), path)
    for wrong in (path, make_pipeline(folding), ParametricBootstrap(folding)):
        with pytest.raises(TypeError, match="first argument of save_model must be one of SFA"):
            save_model(wrong, path)
    with pytest.raises(FileNotFoundError):
        load_model(path)
    tk.sfa_save(tk.sfa1(ROWS)[1], path)
    with pytest.raises(ValueError, match="Use sfa_load"):
        load_model(path)


def test_settings_and_numbered_columns_survive(path):
    frame, seed = pd.DataFrame(ROWS), np.random.default_rng(0)
    model = SpaceFolding(tol=np.float32(0.5), random_state=seed).set_output(transform="pandas")
    expected = model.fit(frame, CODES).transform(frame)
    save_model(model.set_params(fold_at="origin"), path)
    loaded = load_model(path)
    assert (loaded.tol, loaded.random_state, loaded.fold_at) == (0.5, None, "origin")
    assert not hasattr(loaded, "feature_names_in_")
    pd.testing.assert_frame_equal(loaded.transform(frame), expected)
    pd.testing.assert_frame_equal(loaded.transform(frame.iloc[:, ::-1]), expected)


def test_notes_come_back_and_must_be_data(path):
    folding = fitted("folding")[0]
    notes = {"reading": {"decimal": ",", "missing": [-9999, "n/a"], "by": {1: None}}, "array": 7}
    save_model(folding, path, notes=notes)
    assert load_notes(path) == notes
    for wrong, message in (({"then": print}, "the note then holds"), ({1: 2}, "keys are strings")):
        with pytest.raises(ValueError, match=message):
            save_model(folding, path, notes=wrong)
    save_model(folding, path)
    assert load_notes(path) == {}


def test_a_note_may_look_like_a_reference_to_an_array(path):
    save_model(fitted("folding")[0], path, notes={"array": "signals.npy"})
    assert load_notes(path) == {"array": "signals.npy"}
    assert type(load_model(path)) is SpaceFolding


def test_models_at_the_edges_survive(path, monkeypatch):
    def assert_survives(estimator, x):
        save_model(estimator, path)
        assert_same(answers(load_model(path), x), answers(estimator, x))
        assert_same(public(load_model(path)), public(estimator), atol=0)

    twins = np.tile(ROWS[:4], (2, 1))
    assert_survives(SFAClassifier().fit(twins, [0] * 4 + [1] * 4), ROWS)
    assert_survives(SFAClassifier().fit(ROWS[:, :1], CODES), ROWS[:, :1])
    assert_survives(SFAClassifier().fit(np.c_[ROWS, 0 * CODES], CODES), np.c_[ROWS, CODES])
    assert_survives(RecordingClassifier().fit(ROWS.T[:2], [True, False]), ROWS.T)
    monkeypatch.setattr("sfa_tk.core.recordings.train.LANDMARKS", 8)
    many = RecordingClassifier(spatial=[(0, 1, 2)]).fit(RECORDINGS, [0, 1, 2] * 3)
    assert_survives(many, RECORDINGS)
