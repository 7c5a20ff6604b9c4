"""Models cross between Python and Octave as MAT files."""

import json
from pathlib import Path

import numpy as np
import pytest
from octave_cases import CL, assert_close, assert_same_labels, patterns, signals
from octave_reference import path_in
from octave_training import Model

from sfa_tk import (
    gaussClassifier,
    gaussCreate,
    gaussSave,
    sfa_execute,
    sfa_load,
    sfa_save,
)
from sfa_tk.files import mat_models

MODELS = {
    "linear": Model([2, 4], ax_type="SCD"),
    "linear-one-output": Model(1),
    "PCA": Model([2, 5], [2, 4], "PCA", solver="GENEIG"),
    "PCA2": Model(9, 3, "PCA2"),
    "PCAVAR": Model(3, 4, "PCAVAR"),
    "SFA1": Model(4, 2, "SFA1"),
    "one-input-one-output": Model(1, 1),
}
each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


@pytest.fixture
def filename(tmp_path):
    """A path that would break any Octave command it was pasted into."""
    folder = tmp_path / """Zoë's "models"; 100% (new)"""
    folder.mkdir()
    return str(folder / "model.mat")


@pytest.fixture
def data():
    return signals(np.random.default_rng(3))


def layout(value):
    return np.shape(value), np.asarray(value).dtype


@each_model
def test_our_model_runs_in_octave(octave, model, data, filename):
    x, xtst = data
    hdl = model.in_python((x,))
    sfa_save(hdl, filename)
    loaded = octave.feval("sfa_load", path_in(octave, filename))
    for name, native in model.in_octave(octave.feval, (x,)).items():
        assert layout(loaded[name]) == layout(native), name

    # The struct stays in Octave, so that no conversion on the way back can mend it.
    octave.feval("sfa_load", path_in(octave, filename), store_as="model")
    y = octave.feval("sfa_execute", octave.get_pointer("model"), xtst)
    assert_close(y, sfa_execute(hdl, xtst))


@each_model
def test_octaves_model_runs_in_python(octave, model, data, filename):
    x, xtst = data
    native = model.in_octave(octave.feval, (x,))
    octave.feval("sfa_save", native, path_in(octave, filename), nout=0)
    hdl = sfa_load(filename)
    assert_close(hdl.DSF, native["DSF"])
    assert_close(sfa_execute(hdl, xtst), octave.feval("sfa_execute", native, xtst))


@pytest.mark.parametrize("version", ["-v6", "-v7"])
def test_our_model_survives_being_saved_again_by_octave(octave, version, data, filename):
    x, xtst = data
    hdl = MODELS["PCA2"].in_python((x,))
    sfa_save(hdl, filename)
    save_again(octave, filename, version)
    np.testing.assert_array_equal(sfa_execute(sfa_load(filename), xtst), sfa_execute(hdl, xtst))


def test_the_manuals_script_joins_a_large_model(octave, data, filename, monkeypatch):
    monkeypatch.setattr(mat_models, "MAX_STRUCT_BYTES", 100)
    monkeypatch.setattr(mat_models, "PART_BYTES", 100)
    hdl = MODELS["PCA2"].in_python((data[0],))
    hdl.update(keep=np.array([True, False]), notes={"tags": ["a", "b"], "none": {}})
    sfa_save(hdl, filename)
    manual = (Path(__file__).parents[2] / "docs" / "saved-models.md").read_text(encoding="utf-8")
    script = manual.split("```matlab\n")[1].split("```")[0]
    octave.feval("char", path_in(octave, filename), store_as="name")
    octave.eval(script.replace("'model.mat'", "name"))
    assert octave.eval("islogical(strct.keep) && isempty(file.strct.SF);", nout=1)
    y = octave.feval("sfa_execute", octave.get_pointer("strct"), data[1])
    assert_close(y, sfa_execute(hdl, data[1]))


def test_octaves_text_format_is_answered_with_v7(octave, data, filename):
    sfa_save(MODELS["PCA2"].in_python((data[0],)), filename)
    save_again(octave, filename)
    with pytest.raises(ValueError, match="-v7"):
        sfa_load(filename)


def save_again(octave, filename, *options):
    octave.feval("sfa_load", path_in(octave, filename), store_as="strct")
    octave.push("options", (*options, "strct"))
    octave.feval("char", path_in(octave, filename), store_as="file")
    octave.eval("save(file, options{:});")


@pytest.mark.parametrize("aligned", [0, 1])
def test_our_classifier_opens_in_octave(octave, aligned, filename):
    y, realC, *_ = patterns(np.random.default_rng(3), (19, 12, 25), 4)
    options = {**CL, "aligned": aligned}
    hdg = gaussCreate(3, 4)
    gaussClassifier(hdg, y, realC, "train", options)
    gaussSave(hdg, filename)

    saved = octave.feval("load", path_in(octave, filename))["strct"]
    *_, native = octave.feval("gaussClassifier", [], y, realC, "train", options, nout=3)
    assert_same_labels(json.loads(saved["classes"]), native["classes"])
    assert_close(saved["priors"], native["prior"])
    assert_close(saved["means"], native["mean"])
    for row, covariance in zip(saved["covariances"], native["cov"].T, strict=True):
        assert_close(row, np.diag(covariance) if aligned else covariance.ravel())


def test_octave_reads_text_labels_exactly(octave, filename):
    names = ["  padded ", "naïve", "o'clock"]
    hdg = gaussCreate(3, 1)
    gaussClassifier(hdg, np.arange(6.0)[:, None], names * 2)
    gaussSave(hdg, filename)
    text = octave.feval("load", path_in(octave, filename))["strct"]["classes"]
    assert octave.feval("jsondecode", text).ravel().tolist() == names
