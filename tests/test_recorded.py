"""Every field of every recording of sfa-tk 1.0.1, qforms-tk and rSFA 1.5 is reproduced."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import loadmat

import sfa_tk as tk

RECORDED = Path(__file__).parents[1] / "reference_mat" / "recorded"
NAMES = sorted(path.name for path in RECORDED.glob("*.mat"))


class Recording(dict):
    """Remembers which fields a test has read."""

    def __init__(self, fields):
        super().__init__(
            {
                k: Recording(v) if isinstance(v, dict) else v
                for k, v in fields.items()
                if k[0] != "_"
            }
        )
        self.read = set()

    def __getitem__(self, key):
        self.read.add(key)
        return super().__getitem__(key)

    def unread(self):
        nested = [f"{k}.{f}" for k, v in self.items() if isinstance(v, dict) for f in v.unread()]
        return sorted(self.keys() - self.read) + nested


def close(actual, expected, tolerance=1e-9):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def signs(actual, expected):
    """The sign by which each column of ours differs from the recording's."""
    return np.sign((actual * expected).sum(axis=0))


def close_up_to_sign(actual, expected, tolerance=1e-9):
    close(actual * signs(actual, expected), expected, tolerance)


def chunks(rec):
    return np.split(rec["x"], rec["cuts"][1:-1].astype(int))


def check_helpers(rec):
    x = rec["x"]
    for ax_type in ("ORD1", "ORD3a", "SCD", "TRD"):
        close(tk.timediff(x[:20], ax_type), rec[f"timediff_{ax_type}"])
    close(tk.expansion(None, x[:20]), rec["expansion"])
    close(tk.eta(x, 400), rec["eta"])
    tk.leta()
    h = tk.lcov_create(5)
    for chunk in chunks(rec):
        running = tk.leta(chunk - x.mean(axis=0), 400)
        tk.lcov_update(h, chunk)
    close(running, rec["leta"])
    tk.lcov_fix(h)
    for field in rec["lcov"]:
        close(h[field], rec["lcov"][field])
    for pca in (tk.lcov_pca, tk.lcov_pca2):
        W, DW, D, kvar = pca(h, [2, 4])
        close_up_to_sign(W.T, rec["W"].T)
        close(DW * signs(W.T, rec["W"].T), rec["DW"])
        close(D, rec["D"])
        close(kvar, rec["kvar"])
    tk.lcov_transform(h, rec["A"])
    for field in rec["transformed"]:
        close(h[field], rec["transformed"][field])


def check_model(rec):
    strct = rec["strct"]
    settings = strct["ax_type"], strct["reg_ct"]
    if strct["deg"] == 1:
        hdl, steps = tk.sfa1_create(strct["sfa_range"], *settings), ["preprocessing"]
    else:
        hdl = tk.sfa2_create(strct["pp_range"], strct["sfa_range"], strct["pp_type"], *settings)
        steps = ["preprocessing", "expansion"]
    for step in steps:
        for chunk in chunks(rec):
            tk.sfa_step(hdl, chunk, step)
    tk.sfa_step(hdl, [], "sfa", "GENEIG")

    y = tk.sfa_execute(hdl, rec["xtst"])
    y_signs = signs(y, rec["ytst"])
    close(y * y_signs, rec["ytst"])
    flips = {"SF": y_signs[:, None]}
    if hdl.deg == 2:
        u_signs = signs(hdl.W0.T, strct["W0"].T)
        z_signs = tk.expansion(None, [u_signs])[0]
        flips = {"W0": u_signs[:, None], "DW0": u_signs, "avg1": z_signs}
        flips["SF"] = np.outer(y_signs, z_signs)
    for field in strct:
        if isinstance(strct[field], str):
            assert hdl[field] == strct[field]
        else:
            close(np.multiply(hdl[field], flips.get(field, 1)), strct[field])
    for key in [key for key in rec if key.startswith("getHf")]:
        nr, where = map(int, key.split("_")[1:])
        H, f, c = tk.sfa_getHf(hdl, nr, where)
        v_signs = u_signs if where < 2 else np.ones(len(f))
        close(y_signs[nr - 1] * H * np.outer(v_signs, v_signs), rec[key]["H"])
        close(y_signs[nr - 1] * f * v_signs, rec[key]["f"])
        close(y_signs[nr - 1] * c, rec[key]["c"])


def trained_with_pca2(x, pp_range):
    hdl = tk.sfa2_create(pp_range, tk.xp_dim(pp_range), "PCA2")
    for step in ("preprocessing", "expansion", "sfa"):
        tk.sfa_step(hdl, x, step)
    return hdl


def check_svdsfa(rec):
    hdl = trained_with_pca2(rec["x"], rec["pp_range"])
    close(hdl.DSF, rec["DSF"])
    close_up_to_sign(tk.sfa_execute(hdl, rec["xtst"]), rec["ytst"])
    close(tk.nl_regress(hdl, rec["x"], rec["func"])[0], rec["nl_R"])
    close(tk.etaval(rec["x"][:, 0]), rec["etaval"])


def check_redundant(rec):
    hdl = trained_with_pca2(rec["x"], 5)
    assert (hdl.pp_range, hdl.xp_range, hdl.sfa_range) == (rec["pp_range_after"], 9, 9)
    close(hdl.DSF, rec["DSF"])
    close_up_to_sign(tk.sfa_execute(hdl, rec["x"]), rec["y"])


def check_drive(rec):
    y, hdl = tk.sfa2(rec["x"], opts={"literal": 1})
    close(hdl.DSF, rec["DSF"], 1e-6)
    close_up_to_sign(y[:, :2], rec["y"], 1e-6)
    ours, theirs = (abs(np.corrcoef(v[:, 0], rec["force"])[0, 1]) for v in (y, rec["y"]))
    close(ours, theirs, 1e-6)


def check_classify(rec):
    opts = {key: rec[key] for key in ("deg", "pp_range", "gaussprj")}
    opts["CL"] = {"aligned": rec["aligned"]}
    res = tk.sfa_classify(
        rec["x"], rec["realclass"], rec["xtst"], rec["realc_tst"], opts, {"doPB": 0}
    )
    close(res.hdl.DSF[:3], rec["DSF"])
    y_signs = signs(res.y[:, :3], rec["y"])
    for field in ("y", "ytst"):
        close(res[field][:, :3] * y_signs, rec[field])
    for field in ("errtrn", "errtst"):
        close(res[field], rec[field])
    for field in ("predC", "predX", "predT", "predXT"):
        assert_array_equal(res[field], rec[field])


def check_gauss(rec):
    hdg = tk.gaussCreate(4, 6)
    CL = {"aligned": rec["aligned"], "epsD": rec["epsD"]}
    tk.gaussClassifier(hdg, rec["y"], rec["realC"], "train", CL)
    predC, prob = tk.gaussClassifier(hdg, rec["ytst"], [], "apply")
    assert_array_equal(predC, rec["predC"])
    close(prob, rec["prob"])


def check_stimuli(rec):
    H, f, r = rec["H"], rec["f"], rec["r"]
    close(tk.optimal_stimulus(H, f, r, 1e-10), rec["xp"])
    close(tk.optimal_stimulus(-H, -f, r), rec["xm"])
    V, d = tk.invariances(H, f, rec["xp"])
    close_up_to_sign(V, rec["V"])
    close(d, rec["d"])


CHECKS = {
    "stimuli": check_stimuli,
    "helpers": check_helpers,
    "sfa1": check_model,
    "sfa2": check_model,
    "svdsfa": check_svdsfa,
    "redundant": check_redundant,
    "drive": check_drive,
    "classify": check_classify,
    "gauss": check_gauss,
}


def test_all_recordings_are_present():
    assert len(NAMES) == 16


@pytest.mark.parametrize("name", NAMES)
def test_recording_is_reproduced(name):
    rec = Recording(loadmat(RECORDED / name, simplify_cells=True))
    CHECKS[Path(name).stem.split("_")[1]](rec)
    assert rec.unread() == []


@pytest.mark.parametrize("name", [name for name in NAMES if "101_sfa" in name])
def test_models_saved_by_sfa_tk_load(name, tmp_path):
    rec = loadmat(RECORDED / name)
    hdl = tk.sfa_load(RECORDED / name)
    close(tk.sfa_execute(hdl, rec["xtst"]), rec["ytst"])
    tk.sfa_save(hdl, tmp_path / "again")
    again = loadmat(tmp_path / "again.mat")["strct"]
    for field in rec["strct"].dtype.names:
        ours, theirs = again[field].item(), rec["strct"][field].item()
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        assert_array_equal(ours, theirs)
