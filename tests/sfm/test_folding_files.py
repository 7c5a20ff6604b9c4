"""sfm_save and sfm_load."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from folding_cases import clouds
from scipy.io import loadmat, savemat

from sfa_tk import sfm_execute, sfm_load, sfm_save, sfm_train

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format1" / "sfm.mat"


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize("classes", [(3, -7), (0.5, 2.0), ("é ", "a'b\n"), (True, False)])
def test_saving_pickling_and_copying_change_nothing(tmp_path, columns, classes):
    x, codes = clouds(np.random.default_rng(0), 30, columns, 2)
    model = sfm_train(x, np.array(classes)[codes], {"fold_at": "class"})
    model.update(note="first try", run=3)
    sfm_save(model, tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model.mat"]
    loaded = sfm_load(tmp_path / "model")
    for twin in (loaded, pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert type(twin) is type(model)
        np.testing.assert_equal(dict(twin), dict(model))
        np.testing.assert_array_equal(sfm_execute(twin, x), sfm_execute(model, x))


def test_column_names_are_saved_and_matched(tmp_path):
    x, labels = clouds(np.random.default_rng(0), 30, 2, 2)
    frame = pd.DataFrame(x, columns=["größe", "b"])
    sfm_save(sfm_train(frame, labels), tmp_path / "model")
    model = sfm_load(tmp_path / "model")
    np.testing.assert_allclose(sfm_execute(model, frame[["b", "größe"]]), sfm_execute(model, x))
    with pytest.raises(ValueError, match="but training had"):
        sfm_execute(model, frame.rename(columns={"b": "c"}))


def test_format_1_opens_for_ever():
    model = sfm_load(FIXTURE)
    assert (model.fold_at, model.solver, model.alpha) == ("class", "lbfgs", 1e-3)
    assert model.classes.tolist() == ["across", "élan"]
    assert model.converged is True
    np.testing.assert_allclose(
        sfm_execute(model, [[2, 0], [-2, 0.5], [0.25, -2]]),
        [[-0.686060659, 1.756450295], [-0.666157345, 1.70263151], [0.353362857, -0.908261211]],
        atol=1e-8,
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 4.0}, "newer format version 4"),
        ({"kind": "gauss"}, "Use gaussLoad"),
        ({"vectors": np.ones((3, 2))}, "vectors has shape"),
        ({"axes": np.full((2, 2), np.nan)}, "axes must hold finite"),
        ({"point": None}, "lacks 'point'"),
    ],
)
def test_foreign_newer_and_inconsistent_files_are_refused(tmp_path, change, message):
    fields = {**loadmat(FIXTURE, simplify_cells=True)["strct"], **change}
    savemat(tmp_path / "m.mat", {"strct": {k: v for k, v in fields.items() if v is not None}})
    with pytest.raises(ValueError, match=message):
        sfm_load(tmp_path / "m.mat")


def test_a_truncated_file_is_refused(tmp_path):
    (tmp_path / "m.mat").write_bytes(FIXTURE.read_bytes()[:-20])
    with pytest.raises(ValueError, match="truncated"):
        sfm_load(tmp_path / "m.mat")


def test_a_refused_save_keeps_the_old_file(tmp_path):
    model = sfm_load(FIXTURE)
    sfm_save(model, tmp_path / "m.mat")
    before = (tmp_path / "m.mat").read_bytes()
    with pytest.raises(ValueError, match="The field extra"):
        sfm_save({**model, "extra": object()}, tmp_path / "m.mat")
    with pytest.raises(TypeError, match="not a folding model"):
        sfm_save({"vectors": model.vectors}, tmp_path / "m.mat")
    assert (tmp_path / "m.mat").read_bytes() == before
