"""Each test is one way in which sfa-tk or rSFA gives a silently wrong result."""

import numpy as np
import pytest
from naive import assert_same_up_to_sign, assert_white, blobs, signal, trained
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import eigvalsh
from scipy.special import softmax
from scipy.stats import norm

import sfa_tk as tk

PP_TYPES = ["PCA", "PCA2", "SFA1", "PCAVAR"]
X = signal(600, 4)
UNITS = np.array([1e-8, 1e8, 1.0, 1e-4])


def covariance(*chunks):
    h = tk.lcov_create(np.shape(chunks[0])[-1])
    for chunk in chunks:
        tk.lcov_update(h, chunk)
    tk.lcov_fix(h)
    return h


@pytest.mark.parametrize(("offset", "dtype"), [(1e8, np.float64), (1e3, np.float32)])
def test_an_offset_does_no_harm(offset, dtype):
    x = (signal(12_000, 4) + offset).astype(dtype)
    exact = x.astype(np.float64) - offset
    assert_allclose(covariance(*np.split(x, 4)).COV_MTX, np.cov(exact.T), atol=1e-8)
    for run in (tk.sfa1, tk.sfa2):
        assert_same_up_to_sign(run(x)[0][:, :3], run(exact)[0][:, :3], 1e-6)
    assert_allclose(tk.eta(x, 100), tk.eta(exact, 100))
    assert_allclose(tk.etaval(x), tk.etaval(exact))
    assert_allclose(tk.timediff(x, "ORD3a"), tk.timediff(exact, "ORD3a"), atol=1e-12)


def test_leta_does_not_depend_on_the_mean():
    tk.leta()
    values = [tk.leta(chunk + 1000, 600) for chunk in np.split(X, 3)]
    steps = np.vstack([np.diff(chunk, axis=0) for chunk in np.split(X, 3)])
    expected = 600 / 2 / np.pi * np.sqrt((steps**2).mean(axis=0) / X.var(axis=0, ddof=1))
    assert_allclose(values[-1], expected)


def test_a_chunk_of_one_row_is_one_sample():
    assert_allclose(covariance(*X).COV_MTX, np.cov(X.T))
    hdl = trained(tk.sfa2_create(4, 3, "PCA"), X[:1], X[1], X[2:])
    assert hdl.tlen0 == hdl.tlen1 == 600
    assert_allclose(hdl.avg0, X.mean(axis=0))
    assert_allclose(tk.sfa_execute(hdl, X[7]), tk.sfa_execute(hdl, X)[7])


REDUNDANT = {
    "duplicate": X[:, 1],
    "dependent": 0.3 * X[:, 0] - 1.7 * X[:, 2] + 5,
    "constant": np.full(600, 0.1),
    "zero": np.zeros(600),
    "constant up to rounding": (0.1 + 1e-3 * X[:, 0]) - 1e-3 * X[:, 0],
}


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("kind", REDUNDANT)
@pytest.mark.parametrize("pp_type", [*PP_TYPES, None])
def test_redundant_columns_are_dropped(pp_type, kind, dtype):
    def run(x):
        return (
            tk.sfa2(x.astype(dtype), pp_type=pp_type)[0] if pp_type else tk.sfa1(x.astype(dtype))[0]
        )

    y = run(np.insert(X, 2, REDUNDANT[kind], axis=1))
    assert_white(y)
    assert_same_up_to_sign(y, run(X), 1e-8 if dtype is np.float64 else 1e-3)


@pytest.mark.parametrize("scale", [UNITS, 1e-12, 1e-100, 1e100])
@pytest.mark.parametrize("method", ["SVDSFA", "GENEIG"])
@pytest.mark.parametrize("pp_type", PP_TYPES)
def test_units_do_not_matter(pp_type, method, scale):
    assert_same_up_to_sign(tk.sfa2(X * scale, method, pp_type)[0], tk.sfa2(X, method, pp_type)[0])


def test_principal_components_in_mixed_units():
    W, DW, D, _ = tk.lcov_pca(covariance(X * UNITS))
    assert_white((X - X.mean(axis=0)) * UNITS @ W.T)
    assert_allclose(W @ DW, np.eye(4), atol=1e-9)
    # Scales this far apart make the eigenvalues the successive residual variances.
    order = np.argsort(-UNITS)
    residuals = np.diag(np.linalg.cholesky(np.cov(X[:, order].T))) * UNITS[order]
    assert_allclose(D, residuals**2, rtol=1e-6)


def test_gaussian_densities_that_underflow():
    y, far = np.array([[0.0], [1], [10], [12]]), np.array([[-1e4], [1e4], [-40.0]])
    hdg = tk.gaussCreate(2, 1)
    tk.gaussClassifier(hdg, y, [5, 5, 7, 7])
    predC, prob = tk.gaussClassifier(hdg, far, None, "apply")
    expected = softmax(norm.logpdf(far, [0.5, 11], np.sqrt([0.5, 2])), axis=1)
    assert_allclose(prob, expected)
    assert_array_equal(predC, [7, 7, 7])


@pytest.mark.parametrize("aligned", [0, 1])
@pytest.mark.parametrize("unit", [1e-3, 1e-9])
def test_the_variance_floor_does_not_drown_small_units(aligned, unit):
    labels = np.arange(600) % 4 == 0
    y = (np.random.default_rng(0).normal(size=(600, 2)) + 8 * labels[:, None]) * unit
    predC = tk.gaussClassifier(tk.gaussCreate(2, 2), y, labels, "train", {"aligned": aligned})[0]
    assert_array_equal(predC, labels)


def test_close_classes_keep_their_posteriors_beside_a_remote_one():
    labels = np.arange(600) % 3
    y = X[:, :1] + np.array([0, 1, 1e9])[labels, None]
    prob = tk.gaussClassifier(tk.gaussCreate(3, 1), y, labels, "train", {"epsD": 0})[1]
    classes = y.reshape(200, 3)
    expected = softmax(norm.logpdf(y, classes.mean(axis=0), classes.std(axis=0, ddof=1)), axis=1)
    assert_allclose(prob, expected, atol=1e-12)


@pytest.mark.parametrize("kind", REDUNDANT)
def test_singular_full_covariances(kind):
    labels = np.arange(600) % 3
    y = X * (1 + labels[:, None]) + labels[:, None]
    extra = {"duplicate": y[:, 1], "dependent": y[:, 0] - 2 * y[:, 2]}.get(kind, REDUNDANT[kind])
    CL = {"aligned": 0, "epsD": 0}
    prob = tk.gaussClassifier(tk.gaussCreate(3, 5), np.c_[y, extra], labels, "train", CL)[1]
    expected = tk.gaussClassifier(tk.gaussCreate(3, 4), y, labels, "train", CL)[1]
    assert_allclose(prob, expected, atol=1e-6)


@pytest.mark.parametrize("aligned", [0, 1])
def test_classes_without_any_spread(aligned):
    y, labels = np.repeat([[0.0, 0], [1, 0], [0, 2]], 2, axis=0), np.repeat([1, 2, 3], 2)
    hdg = tk.gaussCreate(3, 2)
    tk.gaussClassifier(hdg, y, labels, "train", {"aligned": aligned, "epsD": 0})
    predC, prob = tk.gaussClassifier(hdg, y + 0.1, None, "apply")
    assert_array_equal(predC, labels)
    assert_allclose(prob.sum(axis=1), 1)


@pytest.mark.parametrize("pp_type", ["PCA", "SFA1"])
@pytest.mark.parametrize("pp_range", [3, [1, 3], [2, 4], [3, 3]])
def test_getHf_for_every_range(pp_type, pp_range):
    hdl = trained(tk.sfa2_create(pp_range, 2, pp_type), X)
    u = (X - hdl.avg0) @ hdl.W0.T
    inputs = {0: u, 1: u * np.sqrt(hdl.D0), 2: X - hdl.avg0, 3: X}
    for where in [0, 1, 2, 3] if pp_type == "PCA" else [0, 2, 3]:
        (H, f, c), v = tk.sfa_getHf(hdl, 2, where), inputs[where]
        assert_allclose((v @ H * v).sum(axis=1) / 2 + v @ f + c, tk.sfa_execute(hdl, X)[:, 1])


@pytest.mark.parametrize(
    "steps",
    [
        ["expansion"],
        ["sfa"],
        [None],
        ["preprocessing", "sfa"],
        ["preprocessing", "expansion", "preprocessing"],
    ],
)
def test_a_wrong_step_order_is_an_error(steps):
    hdl = tk.sfa2_create(3, 2)
    for step in steps[:-1]:
        tk.sfa_step(hdl, X, step)
    with pytest.raises(ValueError, match="in order: 'preprocessing', 'expansion', 'sfa'"):
        tk.sfa_step(hdl, X, steps[-1])


@pytest.mark.parametrize(
    ("call", "allowed"),
    [
        (lambda: tk.timediff(X, "ORD2"), "'ORD1', 'ORD3a', 'SCD', 'TRD'"),
        (lambda: tk.sfa1_create(2, "ORD2"), "'ORD1', 'ORD3a', 'SCD', 'TRD'"),
        (lambda: tk.sfa2_create(2, 2, "ICA"), "'SFA1', 'PCA', 'PCA2', 'PCAVAR'"),
        (lambda: tk.sfa2(X, "SVD"), "'SVDSFA', 'GENEIG'"),
        (lambda: tk.sfa_step(tk.sfa1_create(2), X, "expansion"), "'preprocessing', 'sfa'"),
        (lambda: tk.sfa_step(tk.sfa1_create(2), X, "preprocessing", "CLASS"), "'CLASSIF'"),
        (lambda: tk.gaussClassifier(tk.gaussCreate(2, 4), X, None, "fit"), "'train', 'apply'"),
        (lambda: tk.sfa_classify(*blobs(99, 2, 2), opts={"CL": {"algo": "knn"}}), "'nearneig'"),
    ],
)
def test_an_unknown_option_lists_what_is_allowed(call, allowed):
    with pytest.raises(ValueError, match=allowed):
        call()


def test_sfa_range_is_honoured():
    everything = tk.sfa2(X)[0]
    hdl = trained(tk.sfa2_create(4, [2, 4], "PCA"), X)
    assert_allclose(tk.sfa_execute(hdl, X), everything[:, 1:4], atol=1e-9)


@pytest.mark.parametrize("ncopies", [0, 1, 30, 60, 61])
def test_exactly_ncopies_are_added(ncopies):
    x, labels = blobs(30, 2, 3)
    realclass, rows = tk.add_noisy_copies(labels, x, {"ncopies": ncopies})
    assert len(realclass) == len(rows) == 30 + ncopies
    assert_array_equal(rows[:30], x)
    passes = ncopies // 30 + 1
    assert_array_equal(realclass[: 30 * passes], np.tile(labels, passes))


@pytest.mark.parametrize("ncmethod", [1, 2, 3])
def test_each_feature_gets_its_own_noise(ncmethod):
    x, labels = blobs(20, 2, 2)
    x = x * [1e-3, 1e3]
    pars = {"ncopies": 40_000, "ncmethod": ncmethod, "ncsigma": 0.5}
    copies = tk.add_noisy_copies(labels, x, pars)[1][20:].reshape(2000, 20, 2)
    means = np.array([x[labels == k].mean(axis=0) for k in labels])
    by_class = np.array([x[labels == k].std(axis=0, ddof=1) for k in labels])
    noise = (copies - (x if ncmethod == 1 else means)) / 0.5
    noise /= by_class if ncmethod == 3 else x.std(axis=0, ddof=1)
    assert_white(noise.reshape(-1, 2), 0.03)


def test_an_outlier_costs_no_sound_direction():
    rng, t = np.random.default_rng(2), np.arange(100_000) / 1000
    sources = np.c_[np.sin(t) + np.cos(211 * t) ** 2, np.cos(211 * t), rng.normal(size=(len(t), 3))]
    x = sources @ rng.normal(size=(5, 5))
    x[5000] = 3000
    with pytest.warns(UserWarning, match="3000 at row 5001"):
        y, hdl = tk.sfa2(x)
    variances = np.linalg.eigvalsh(hdl.myB)
    assert variances[0] < 1e-7 * variances[-1]  # V2.8 would cut here
    assert_allclose(np.cov(y.T), np.eye(20), atol=1e-4)
    z = tk.expansion(hdl, (x - hdl.avg0) @ hdl.W0.T)
    assert_allclose(hdl.DSF, eigvalsh(np.cov(np.diff(z, axis=0).T), np.cov(z.T)), rtol=1e-4)
