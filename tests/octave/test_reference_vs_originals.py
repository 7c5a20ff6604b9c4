"""The Octave reference must itself reproduce sfa-tk 1.0.1 and rSFA 1.5. No Python port here."""

import numpy as np
import pytest
from octave_cases import (
    CL,
    PARS,
    assert_close,
    assert_close_up_to_sign,
    assert_same_labels,
    assert_same_predictions,
    full_opts,
    split,
)
from octave_reference import REFERENCE_MAT, path_in
from scipy.io import loadmat


def original(name):
    return loadmat(REFERENCE_MAT / "recorded" / f"{name}.mat", simplify_cells=True)


def train_svdsfa(octave, x, pp_range, pp_type):
    hdl = octave.feval("sfa2_create", pp_range, np.inf, pp_type, "ORD1")
    return octave.feval("sfa_train", hdl, (x,), "TIMESERIES", "SVDSFA", 0)


@pytest.mark.parametrize("ax_type", ["ORD1", "ORD3a", "SCD", "TRD"])
def test_timediff(octave, ax_type):
    real = original("sfatk101_helpers")
    assert_close(octave.feval("timediff", real["x"][:20], ax_type), real[f"timediff_{ax_type}"])


def test_expansion(octave):
    real = original("sfatk101_helpers")
    assert_close(octave.feval("expansion", 0, real["x"][:20]), real["expansion"])


def test_covariance_and_whitening(octave):
    real = original("sfatk101_helpers")
    h = octave.feval("lcov_create", 5)
    for chunk in split(real["x"], real["cuts"]):
        h = octave.feval("lcov_update", h, chunk)
    h = octave.feval("lcov_fix", h)
    for name, expected in real["lcov"].items():
        assert_close(h[name], expected)
    W, DW, D, kvar = octave.feval("lcov_pca", h, [2, 4], nout=4)
    assert_close_up_to_sign(W.T, real["W"].T)
    assert_close_up_to_sign(DW, real["DW"])
    assert_close(D, real["D"])
    assert_close(kvar, real["kvar"])


@pytest.mark.parametrize(
    "name", ["sfa1_all", "sfa1_chunks", "sfa2_pca", "sfa2_ranges", "sfa2_reduced", "sfa2_sfa1"]
)
def test_sfatk_models(octave, name):
    real = original(f"sfatk101_{name}")
    strct = real["strct"]
    settings = ["sfa_range", "ax_type"]
    if strct["deg"] == 2:
        settings = ["pp_range", "sfa_range", "pp_type", "ax_type"]
    hdl = octave.feval(f"{name[:4]}_create", *(strct[key] for key in settings))
    hdl = octave.feval("sfa_train", hdl, split(real["x"], real["cuts"]), "TIMESERIES", "GENEIG", 0)

    assert set(hdl) - {"myB"} == set(strct)
    for key in strct.keys() & {"DSF", "D0", "avg0", "tlen0", "tlen1", "xp_range"}:
        assert_close(hdl[key], strct[key])
    assert_close_up_to_sign(octave.feval("sfa_execute", hdl, real["xtst"]), real["ytst"])

    file = REFERENCE_MAT / "recorded" / f"sfatk101_{name}.mat"
    saved = octave.feval("sfa_load", path_in(octave, file))
    assert {key: np.shape(hdl[key]) for key in saved} == {k: np.shape(v) for k, v in saved.items()}
    assert_close(octave.feval("sfa_execute", saved, real["xtst"]), real["ytst"])


def test_rsfa_svdsfa(octave):
    real = original("rsfa15_svdsfa")
    hdl = train_svdsfa(octave, real["x"], real["pp_range"], "PCA2")
    assert_close(hdl["DSF"], real["DSF"])
    assert_close_up_to_sign(octave.feval("sfa_execute", hdl, real["xtst"]), real["ytst"])


def test_rsfa_redundant_input(octave):
    real = original("rsfa15_redundant")
    hdl = train_svdsfa(octave, real["x"], 5, "PCA2")
    assert hdl["pp_range"] == real["pp_range_after"]
    assert_close(hdl["DSF"], real["DSF"])
    assert_close_up_to_sign(octave.feval("sfa_execute", hdl, real["x"]), real["y"])


def test_rsfa_singular_expansion(octave):
    real = original("rsfa15_drive")
    hdl = train_svdsfa(octave, real["x"], 8, "PCA")
    y = octave.feval("sfa_execute", hdl, real["x"])
    # Sphering keeps variances down to 1e-7 of the largest, which magnifies rounding as much.
    assert_close(hdl["DSF"], real["DSF"], 1e-6)
    assert_close_up_to_sign(y[:, :2], real["y"], 1e-6)


@pytest.mark.parametrize("aligned", [0, 1])
def test_rsfa_gauss(octave, aligned):
    real = original(f"rsfa15_gauss_aligned{aligned}")
    options = {**CL, "aligned": aligned, "epsD": real["epsD"]}
    *_, hdg = octave.feval(
        "gaussClassifier", [], real["y"], real["realC"], "train", options, nout=3
    )
    pred, prob = octave.feval("gaussClassifier", hdg, real["ytst"], [], "apply", options, nout=2)
    assert_same_labels(pred, real["predC"])
    assert_close(prob, real["prob"])


@pytest.mark.parametrize("name", ["aligned", "full", "linear"])
def test_rsfa_classify(octave, name):
    real = original(f"rsfa15_classify_{name}")
    opts = {key: real[key] for key in ("deg", "pp_range", "gaussprj")}
    opts = full_opts({**opts, "sfa_range": 3, "CL": {"aligned": real["aligned"]}})
    data = [real[key] for key in ("x", "realclass", "xtst", "realc_tst")]
    res = octave.feval("sfa_classify", *data, opts, {**PARS, "doPB": 0}, [])
    assert_close(res["DSF"], real["DSF"])
    assert_close_up_to_sign(res["y"], real["y"])
    assert_close_up_to_sign(res["ytst"], real["ytst"])
    assert_same_predictions(res, real)
