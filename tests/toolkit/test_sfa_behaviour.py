import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
from naive import assert_same_up_to_sign, assert_white, expand, signal, slow_features, trained
from numpy.testing import assert_allclose, assert_array_equal

import sfa_tk as tk

pytestmark = pytest.mark.usefixtures("short_batches")

X = signal(600, 4)


def fourth_powers(hdl, u):
    return np.hstack([u, u**4])


def random_case(seed):
    rng = np.random.default_rng(seed)
    x = signal(int(rng.choice([300, 1500, 9000])), int(rng.integers(2, 7)), seed)
    return rng, x, ["PCA", "PCA2", "SFA1", "PCAVAR"][seed % 4], ["SVDSFA", "GENEIG"][seed // 4 % 2]


@pytest.mark.parametrize("seed", range(16))
def test_outputs_are_white_and_ordered_by_slowness(seed):
    _, x, pp_type, method = random_case(seed)
    for (y, hdl), centred in [
        (tk.sfa1(x), False),
        (tk.sfa2(x, method, pp_type), method == "SVDSFA"),
    ]:
        assert_white(y)
        steps = np.diff(y, axis=0)
        assert_allclose(
            np.cov(steps.T) if centred else steps.T @ steps, np.diag(hdl.DSF), atol=1e-7
        )
        assert (np.diff(hdl.DSF) >= 0).all()


@pytest.mark.parametrize("seed", range(16))
def test_offsets_units_and_column_order_change_only_signs(seed):
    rng, x, pp_type, method = random_case(seed)
    d = x.shape[1]
    other = ((x + rng.normal(size=d) * 1e3) * 10.0 ** rng.integers(-8, 9, d))[:, rng.permutation(d)]
    assert_same_up_to_sign(tk.sfa1(other)[0], tk.sfa1(x)[0])
    assert_same_up_to_sign(tk.sfa2(other, method, pp_type)[0], tk.sfa2(x, method, pp_type)[0], 1e-7)


@pytest.mark.parametrize("seed", range(8))
def test_chunking_does_not_change_a_covariance(seed):
    rng, x, *_ = random_case(seed)
    h = tk.lcov_create(x.shape[1])
    for chunk in np.split(x, np.unique(rng.integers(1, len(x), 4 ** (seed % 6)))):
        tk.lcov_update(h, chunk)
    tk.lcov_fix(h)
    assert h.tlen == len(x)
    assert_allclose(h.avg, x.mean(axis=0), atol=1e-12)
    assert_allclose(h.COV_MTX, np.cov(x.T), atol=1e-12)


@pytest.mark.parametrize("white", [False, True])
def test_chunking_the_first_pass_flips_no_sign(white):
    x = tk.sfa1(signal(6000, 4))[0] if white else signal(6000, 4)
    hdl = tk.sfa2_create(4, 14, "PCA")
    for chunk in np.split(x, 5)[::-1]:
        tk.sfa_step(hdl, chunk, "preprocessing")
    tk.sfa_step(hdl, x, "expansion")
    tk.sfa_step(hdl, [], "sfa")
    assert_allclose(tk.sfa_execute(hdl, x), tk.sfa2(x)[0], atol=1e-7)


def test_chunks_are_separate_sequences():
    chunks = np.split(signal(9000, 3), [1, 40, 41, 3000, *range(3010, 9000, 15)])
    hdl = trained(tk.sfa2_create(3, 9), *chunks, solver="GENEIG")
    expected = slow_features(chunks, 2, lone_rows=True)[1]
    assert_same_up_to_sign(tk.sfa_execute(hdl, np.vstack(chunks)), expected)


def test_the_step_and_its_method_continue():
    hdl = tk.sfa1_create(2.0)
    tk.sfa_step(hdl, X[:200], "PREPROCESSING", "classif")
    tk.sfa_step(hdl, X[200:])
    with pytest.raises(ValueError, match="began with method 'CLASSIF'"):
        tk.sfa_step(hdl, X, "preprocessing", "TIMESERIES")
    tk.sfa_step(hdl, "ignored", "sfa")
    assert_array_equal(hdl.SF, trained(tk.sfa1_create(2), X[:200], X[200:], method="CLASSIF").SF)


def test_fields_mean_what_they_say():
    hdl = trained(tk.sfa2_create(3, 5, "PCA"), X)
    u = (X - hdl.avg0) @ hdl.W0.T
    z = expand(u, 2)
    assert_allclose(hdl.myB, np.cov(z.T), atol=1e-12)
    assert_allclose(hdl.W0 @ hdl.DW0, np.eye(3), atol=1e-12)
    y = (z - hdl.avg1) @ hdl.SF.T
    assert_allclose(tk.sfa_execute(hdl, X), y, atol=1e-12)
    assert_allclose(tk.sfa_execute(hdl, u, 1, 2), y[:, :2], atol=1e-12)


def test_epsC_drops_the_slowest_outputs():
    values = tk.sfa2(X)[1].DSF
    hdl = trained(tk.sfa2_create(4, 3, "PCA", "ORD1", 0, {"epsC": 0.2}), X)
    assert values[0] < 0.2 * values[-1]
    assert_allclose(hdl.DSF, values[values > 0.2 * values[-1]][:3])


def test_pca2_drops_nearly_redundant_directions_and_pca_does_not():
    x = np.c_[X[:, :2], X[:, 0] + 1e-5 * X[:, 3]]
    assert tk.sfa2(x, pp_type="PCA2")[1].pp_range == 2
    y, hdl = tk.sfa2(x, pp_type="PCA")
    assert hdl.pp_range == 3
    assert_white(y)


@pytest.mark.parametrize("column", [np.sign(X[:, 2]), np.arange(600) % 2, X[:, 0] ** 2])
def test_a_singular_expansion_needs_svdsfa(column):
    x = np.c_[X[:, :2], column]
    hdl = tk.sfa2_create(3, 9, "PCAVAR")
    with pytest.raises(ValueError, match="SVDSFA"):
        trained(hdl, x, solver="GENEIG")
    tk.sfa_step(hdl, [], "sfa")
    assert hdl.sfa_range == 8
    assert_white(tk.sfa_execute(hdl, x))


@pytest.mark.parametrize("xp_dim", [None, lambda n: 2 * n])
def test_a_custom_expansion(xp_dim):
    t = np.linspace(0, 2 * np.pi, 20_000)
    x = np.c_[-np.sin(t) + 2 * np.cos(11 * t) ** 4, np.cos(11 * t), np.ones(len(t))]
    y, hdl = tk.sfa2(x, pp_type="PCAVAR", expansion=fourth_powers, xp_dim=xp_dim)
    assert (hdl.pp_range, hdl.xp_range) == (2, 4)
    assert_white(y)
    assert abs(np.corrcoef(y[:, 0], np.sin(t))[0, 1]) > 0.999


def test_the_builtin_expansion_can_be_passed_as_a_custom_one():
    y = tk.sfa2(X, expansion=tk.expansion, xp_dim=tk.xp_dim)[0]
    assert_same_up_to_sign(y, tk.sfa2(X)[0])


@pytest.mark.parametrize("model", ["quadratic", "without myB", "linear", "custom"])
def test_nl_regress_is_least_squares(model):
    if model == "linear":
        x = X * [1e-8, 1, 1e8, 1]
        hdl, z = tk.sfa1(x)[1], X
    else:
        x, function = X, fourth_powers if model == "custom" else None
        hdl = tk.sfa2(x, expansion=function)[1]
        z = (function or tk.expansion)(hdl, (x - hdl.avg0) @ hdl.W0.T)
    if model == "without myB":
        del hdl.myB
    func, z = np.sin(X[:, 0]) + 3, z - z.mean(axis=0)
    R, rcoef = tk.nl_regress(hdl, x, func[None])
    assert rcoef.shape == (z.shape[1],)
    assert_allclose(R, z @ np.linalg.lstsq(z, func, rcond=None)[0] * 599 / 600, atol=1e-9)


def test_lcov_pca2_zeroes_what_lcov_pca_refuses():
    h = tk.lcov_create(5)
    tk.lcov_update(h, np.c_[X, X[:, 0]] * 1e-9)
    tk.lcov_fix(h)
    with pytest.raises(ValueError, match="lcov_pca2"):
        tk.lcov_pca(h)
    W, DW, D, kvar = tk.lcov_pca2(h)
    assert_allclose(W @ h.COV_MTX @ W.T, np.diag([1, 1, 1, 1, 0]), atol=1e-12)
    assert_array_equal(W[:4], tk.lcov_pca(h, 4)[0])
    assert (DW[:, 4] == 0).all() and D[4] == 0 and kvar == 1
    tk.lcov_transform(h, [[0.1, 0, 0, 0, -0.3 + 0.2], [0, 1, 0, 0, 0]])
    with pytest.raises(ValueError, match="only 1 of 2"):
        tk.lcov_pca(h)


def test_one_dimensional_arrays():
    assert tk.sfa2(X[:, 0])[0].shape == (600, 2)
    assert tk.timediff(X[:, 0]).shape == (599,)
    assert tk.eta(X[:, 0], 10) == pytest.approx(tk.eta(X, 10)[0])
    hdl = tk.sfa1_create(2)
    tk.sfa_step(hdl, X[0], "preprocessing")
    with pytest.raises(ValueError, match=r"\(1, 4\)"):
        tk.sfa_step(hdl, X[1:])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda h: pickle.loads(pickle.dumps(h))])
def test_copies_of_a_handle_train_independently(duplicate):
    hdl = tk.sfa2_create(3, 2)
    tk.sfa_step(hdl, X[:300], "preprocessing")
    twin = duplicate(hdl)
    trained(hdl, X[::-1])
    assert twin.step == "preprocessing"
    assert_array_equal(trained(twin, X[::-1]).SF, hdl.SF)
    hdl.copy().SF[:] = 0
    assert hdl.SF.any()


def test_clearing_handles():
    first, second, h = tk.sfa1(X)[1], tk.sfa1(X)[1].copy(), tk.lcov_create(4)
    array = weakref.ref(first.SF.base if first.SF.base is not None else first.SF)
    tk.sfa_clear(first)
    tk.sfa_clear(first)
    assert array() is None and second.step == "sfa"
    tk.sfa_clearall()
    tk.lcov_update(h, X)
    tk.lcov_clearall()
    for use in (
        lambda: tk.sfa_execute(first, X),
        lambda: tk.sfa_step(second, X),
        lambda: tk.lcov_fix(h),
    ):
        with pytest.raises(ValueError, match="has been cleared"):
            use()
    dropped = weakref.ref(tk.sfa2(X)[1])
    gc.collect()
    assert dropped() is None


def test_a_handle_prints_as_a_short_summary():
    text = repr(tk.sfa2(signal(2000, 12))[1])
    assert "SF: [90 x 90 float64]" in text
    assert len(text) < 700
