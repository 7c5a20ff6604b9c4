"""Every kind of array gives the float64 result; every bad one gives a clear error."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from naive import assert_white, blobs, signal, trained
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_matrix

import sfa_tk as tk

X = np.round(signal(1200, 3) * 10 + 100)
LABELS = (X[:, 0] > 100) + 2 * (X[:, 1] > 100)
GAUSS = tk.gaussCreate(4, 3)
tk.gaussClassifier(GAUSS, X, LABELS)


def model():
    """Train a new handle each time, since another test's sfa_clearall would wipe a shared one."""
    return tk.sfa2(X)[1]


def covariance(x):
    h = tk.lcov_create(3)
    tk.lcov_update(h, x)
    tk.lcov_fix(h)
    return tk.lcov_pca(h)[0]


def running_eta(x):
    tk.leta()
    return tk.leta(x, 10)


def labels(x):
    return LABELS[: np.shape(x)[0]]


CALLS = {
    "lcov": covariance,
    "sfa1": lambda x: tk.sfa1(x)[0],
    "sfa2": lambda x: tk.sfa2(x)[0],
    "custom": lambda x: tk.sfa2(x, expansion=lambda hdl, u: np.tanh(u))[0],
    "sfa_execute": lambda x: tk.sfa_execute(model(), x),
    "nl_regress": lambda x: tk.nl_regress(model(), x, labels(x))[0],
    "expansion": lambda x: tk.expansion(None, x),
    "timediff": tk.timediff,
    "eta": lambda x: tk.eta(x, 10),
    "etaval": tk.etaval,
    "leta": running_eta,
    "sfaClassModel": lambda x: tk.sfaClassModel(x, labels(x)).y,
    "linear classes": lambda x: tk.sfaClassModel(x, labels(x), {"deg": 1, "pp_range": 2}).y,
    "test set": lambda x: tk.sfa_classify(X, LABELS, x, labels(x)).ytst,
    "copies": lambda x: tk.add_noisy_copies(labels(x), x, {"ncopies": 9, "ncmethod": 1})[1],
    "sfaPBootstrap": lambda x: tk.sfaPBootstrap(labels(x), x)[1],
    "gauss train": lambda x: tk.gaussClassifier(tk.gaussCreate(4, 3), x, labels(x))[1],
    "gauss apply": lambda x: tk.gaussClassifier(GAUSS, x, None, "apply")[1],
    "nearneig": lambda x: tk.gaussClassifier(
        tk.gaussCreate(4, 3), x, labels(x), "train", {"algo": "nearneig"}
    )[1],
}


def mapped(x, folder):
    np.save(folder / "x.npy", x)
    return np.load(folder / "x.npy", mmap_mode="r")


FORMS = {
    "list": lambda x, _: x.tolist(),
    "uint8": lambda x, _: x.astype(np.uint8),
    "float32": lambda x, _: x.astype(np.float32),
    "big-endian": lambda x, _: x.astype(">f8"),
    "fortran": lambda x, _: np.asfortranarray(x),
    "strided": lambda x, _: np.repeat(x, 2, axis=1)[:, ::2],
    "read-only": lambda x, _: np.broadcast_to(x, x.shape),
    "memory-mapped": mapped,
    "frame": lambda x, _: pd.DataFrame(x).astype({0: np.int16, 1: np.float32}),
    "nullable frame": lambda x, _: pd.DataFrame(x).add_prefix("c").astype("Int64"),
}


@pytest.mark.parametrize("call", CALLS)
def test_every_form_gives_the_float64_result(call, tmp_path):
    expected = CALLS[call](X)
    for name, form in FORMS.items():
        result = CALLS[call](form(X, tmp_path))
        assert result.dtype == np.float64, name
        assert_allclose(result, expected, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("form", ["float32", "fortran", "memory-mapped", "frame"])
def test_a_large_array_is_not_copied(form, tmp_path):
    x, classes = blobs(400_000, 30, 2)
    size, x = x.nbytes, FORMS[form](x * 100, tmp_path)
    tracemalloc.start()
    tk.sfa_execute(trained(tk.sfa2_create(4, 1), x), x)
    tk.sfaClassModel(x, classes, {"pp_range": 4, "sfa_range": 1})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 3


def spoiled(value, dtype=float):
    x = X.astype(dtype)
    x[1100, 1] = value
    return x


BAD = [
    (spoiled(np.nan), "NaN at row 1101, column 2"),
    (spoiled(-np.inf), "infinity at row 1101, column 2"),
    (np.ma.masked_invalid(spoiled(np.inf)), "NaN at row 1101, column 2"),
    (pd.DataFrame(spoiled(np.nan)).astype("Float64"), "row 1101"),
    (spoiled(1j, complex), "complex at row 1101, column 2"),
    (spoiled("n/a", object), "'n/a' at row 1101, column 2"),
    (X.astype(str), "must hold numbers"),
    (X.reshape(-1, 2, 3), "Reshape it to 2-D"),
    (csr_matrix(X), "toarray"),
]


@pytest.mark.parametrize("call", CALLS)
def test_bad_values_are_located(call):
    for x, message in BAD:
        with pytest.raises((ValueError, TypeError), match=message):
            CALLS[call](x)
    if call != "test set":
        with pytest.raises(ValueError, match="is empty"):
            CALLS[call](X[:0])


@pytest.mark.parametrize(
    "call", ["lcov", "sfa1", "sfa2", "etaval", "sfaClassModel", "linear classes", "gauss train"]
)
def test_data_that_cannot_be_learnt(call):
    with pytest.raises(ValueError, match="constant"):
        CALLS[call](np.full(X.shape, 0.1))
    with pytest.raises(ValueError, match="overflow"):
        CALLS[call](X * 1e200)
    if call != "gauss train":
        with pytest.raises(ValueError, match="underflow"):
            CALLS[call](X * [1, 1e-200, 1])


@pytest.mark.parametrize("call", ["lcov", "sfa_execute", "nl_regress", "test set", "gauss apply"])
def test_a_wrong_column_count(call):
    with pytest.raises(ValueError, match=r"shape \(1200, 2\), but 3 columns are expected"):
        CALLS[call](X[:, :2])


def test_frame_columns_are_matched_by_name(tmp_path):
    frame = pd.DataFrame(X, columns=["a", "é", "c"])
    y, hdl = tk.sfa2(frame)
    tk.sfa_save(hdl, tmp_path / "named")
    assert_allclose(tk.sfa_execute(tk.sfa_load(tmp_path / "named"), frame.iloc[:, ::-1]), y)
    res = tk.sfa_classify(frame, LABELS, frame.iloc[:, ::-1], LABELS)
    assert_array_equal(res.predT, res.predC)
    with pytest.raises(ValueError, match="but training had"):
        tk.sfa_execute(hdl, frame.add_prefix("x"))


def classify(labels=LABELS, **settings):
    pars = settings.pop("pars", {})
    return tk.sfa_classify(X, labels, X, None, settings, pars)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: classify(LABELS[1:]), "realclass has 1199 labels, but the data have 1200 rows"),
        (lambda: classify(0 * LABELS), "only one class"),
        (lambda: classify(np.r_[LABELS[1:], 77]), "Class 77 has only 1"),
        (lambda: classify(np.r_[LABELS[1:], np.nan]), "no usable label in row 1200"),
        (lambda: classify(["a", "b"] * 599 + ["a", np.nan]), "no usable label in row 1200"),
        (lambda: classify(["a", 1] * 600), "mixes numbers and strings"),
        (lambda: tk.sfa_classify(X, LABELS, X, LABELS.astype(str)), "Use numbers for both"),
        (lambda: classify(deg=3), "opts.deg must be a whole number from 1 to 2"),
        (lambda: classify(pp_range=4), "largest possible opts.pp_range is 3"),
        (lambda: classify(pp_range=[3, 2]), "end of opts.pp_range"),
        (lambda: classify(pp_range=1.5), "opts.pp_range must be a whole number"),
        (lambda: classify(sfa_range=10), "largest possible opts.sfa_range is 9"),
        (lambda: classify(sfa_range=2, gaussdim=3), "opts.gaussdim .* from 1 to 2"),
        (lambda: classify(idim=4), "opts.idim is 4, but x has 3"),
        (lambda: classify(nclass=5), "opts.nclass is 5"),
        (lambda: classify(classes=[0, 1, 2]), "opts.classes"),
        (lambda: classify(CL={"epsD": -1}), "opts.CL.epsD"),
        (lambda: classify(epsC=1), "drops every output"),
        (lambda: classify(dographics=5), "opts.dographics"),
        (lambda: classify(pars={"ncmethod": 4}), "pars.ncmethod .* from 1 to 3"),
        (lambda: classify(pars={"ncsigma": np.nan}), "pars.ncsigma"),
        (lambda: classify(max_xp_dim=8), "Lower opts.pp_range, or raise opts.max_xp_dim"),
        (lambda: tk.mk_confmat([1, 2], [1, 3], 2, [1, 2]), "pred has the label 3 in row 2"),
        (lambda: tk.sfa1_create(2, "ORD1", "none"), "reg_ct must be"),
        (lambda: tk.sfa2_create(2, 6), "largest possible sfa_range is 5"),
        (lambda: trained(tk.sfa1_create(4), X), "largest possible sfa_range is 3"),
        (lambda: trained(tk.sfa2_create(2, 2, "PCAVAR"), X), "pp_range must be 3"),
        (lambda: trained(tk.sfa1_create(2), *X[:9, None]), "hold 0 differences"),
        (lambda: tk.sfa_execute(tk.sfa2_create(2, 2), X), "not trained yet"),
        (lambda: tk.sfa_execute(model(), X, 0, 10), "ncomp .* from 1 to 9"),
        (lambda: tk.sfa_step(model(), X, "expansion"), "Create a new handle"),
        (lambda: tk.sfa_getHf(model(), 0, 3), "nr .* from 1 to 9"),
        (lambda: tk.sfa_getHf(tk.sfa1(X)[1], 1, 3), "quadratic expansion"),
        (lambda: tk.sfa_getHf(tk.sfa2(X, pp_type="SFA1")[1], 1, 1), "'SFA1' has none"),
        (lambda: tk.sfa2(X, expansion=lambda h, u: u[1:]), "one row per input row"),
        (lambda: tk.sfa2(X, expansion=lambda h, u: u, xp_dim=lambda n: 4), "as xp_dim says"),
        (lambda: tk.sfa2(X, expansion=lambda h, u: u + np.inf), "expansion returned NaN"),
        (lambda: tk.nl_regress(model(), X, X), "vector of 1200 values"),
        (lambda: tk.lcov_pca(tk.lcov_create(2)), "Call lcov_fix"),
        (lambda: tk.gaussClassifier(tk.gaussCreate(3, 3), X, LABELS), "nclass=4"),
        (lambda: tk.gaussClassifier(tk.gaussCreate(3, 3), X, [], "apply"), "not trained yet"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("rows", [10, 1200])
def test_a_refused_chunk_leaves_the_handle_as_it_was(rows):
    hdl, bad = tk.sfa2_create(3, 9, "PCA"), spoiled(np.nan)[:1101][-rows:]
    for step in ("preprocessing", "expansion"):
        for _ in range(2):
            before = dict(hdl)
            with pytest.raises(ValueError, match="NaN"):
                tk.sfa_step(hdl, bad, step)
            assert hdl.keys() == before.keys() and all(hdl[key] is before[key] for key in hdl)
            tk.sfa_step(hdl, X, step)
    tk.sfa_step(hdl, [], "sfa")
    assert_array_equal(hdl.SF, trained(tk.sfa2_create(3, 9, "PCA"), X, X).SF)


def test_an_interrupted_chunk_leaves_the_handle_as_it_was():
    x, calls = signal(40_000, 2), []

    def interrupted_once(hdl, u):
        calls.append(len(u))
        if len(calls) == 5:
            raise KeyboardInterrupt
        return tk.expansion(hdl, u)

    hdl = tk.sfa2_create(2, 5, expansion=interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        trained(hdl, x)
    assert hdl.step == "preprocessing"
    tk.sfa_step(hdl, x, "expansion")
    tk.sfa_step(hdl, [], "sfa")
    assert hdl.tlen1 == len(x)
    assert_white(tk.sfa_execute(hdl, x))


@pytest.mark.parametrize("pp_type", ["PCA", "SFA1"])
def test_more_columns_than_rows(pp_type):
    x, literal = np.random.default_rng(0).normal(size=(40, 30_000)), {"literal": 1}
    assert_white(
        tk.sfa_execute(trained(tk.sfa2_create(3, 4, pp_type, opts=literal), x[:25], x[25:]), x)
    )
    y, hdl = tk.sfa1(x, opts=literal)
    # With as many dimensions as rows, the slowest signals are the cosines of a free chain.
    assert_allclose(hdl.DSF, 39 * 4 * np.sin(np.pi * np.arange(1, 40) / 80) ** 2)
    assert_white(y)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_the_limit_refuses_before_anything_is_allocated():
    script = """
import os, resource
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
import numpy as np, sfa_tk as tk
x, labels = np.random.default_rng(0).normal(size=(40, 20_000)), np.arange(40) % 2
for call in (
    lambda: tk.sfa2(x), lambda: tk.sfa2_create(10**9, 1), lambda: tk.expansion(None, x),
    lambda: tk.sfa2(x[:, :9], expansion=print, xp_dim=lambda n: n**6),
    lambda: tk.sfaPBootstrap(labels, x, {"pp_range": 500}),
    lambda: tk.sfa_classify(x, labels, x, labels, {"pp_range": 199}),
):
    try:
        call()
    except ValueError as error:
        print(error)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.count("above the limit of 20,000") == 6
