"""Inputs on which the originals, or an earlier rule of ours, were silently wrong."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest
from naive import (
    HIDDEN_SINE,
    T,
    agreement,
    assert_same_up_to_sign,
    assert_white,
    blobs,
    expand,
    logistic_map,
    signal,
    trained,
)
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import eigh, eigvalsh

import sfa_tk as tk

pytestmark = pytest.mark.usefixtures("short_batches")

LITERAL = {"literal": 1}


def embedded_logistic_map():
    t = np.arange(6000)
    w = logistic_map(3.1 + 0.05 * (np.sin(0.094 * t) + np.sin(0.01 * t)))
    return sliding_window_view(w, 10)[:5990]


def test_a_delay_embedding_keeps_its_faint_directions():
    x = embedded_logistic_map()
    for method in ("SVDSFA", "GENEIG"):
        y, _ = tk.sfa2(x, method)
        assert tk.etaval(y[:, 0]) == pytest.approx(9.54, abs=0.02)  # the figure of sfa-tk 1.0.1
        assert_white(y, 1e-3)
    assert y.shape[1] == 65
    assert tk.etaval(tk.sfa2(x, opts=LITERAL)[0][:, 0]) > 16


def test_geneig_gives_the_sound_outputs_of_a_singular_expansion():
    x = np.column_stack([signal(600, 2), np.arange(600) // 7 % 2])
    assert_white(tk.sfa_execute(trained(tk.sfa2_create(3, 8, "PCA"), x, solver="GENEIG"), x))


def test_an_outlier_beside_a_switch():
    x = np.column_stack([HIDDEN_SINE, np.random.default_rng(0).random(5000) < 0.5])
    x[0, 0] = -9999
    with pytest.warns(UserWarning, match="-9999 at row 1, column 1"):
        y = tk.sfa2(x)[0]
    assert agreement(y[1:, 0], np.sin(T[1:])) > 0.99


@pytest.mark.parametrize("chunks", [1, 7])
def test_a_cell_that_drowns_its_column_is_named(chunks):
    x = HIDDEN_SINE.copy()
    x[3, 1] = -999_999
    with pytest.raises(ValueError, match="-999999 at row 4, column 2"):
        trained(tk.sfa1_create(1), *np.array_split(x, chunks))
    x[3, 1] = 1e30
    with pytest.raises(ValueError, match="at row 4, column 2"):
        trained(tk.sfa2_create(2, 1, "PCA"), *np.array_split(x, chunks))


@pytest.mark.parametrize("function", [tk.sfa1, tk.sfa2])
def test_a_fill_value_in_every_column_is_named(function):
    x = signal(500, 3)
    x[[40, 41]] = 9.97e36
    with pytest.raises(ValueError, match="at row 41"):
        function(x)


@pytest.mark.parametrize("sizes", [(40, 30, 21), (40, 9, 3, 3, 1), (4200, 5)])
def test_a_rare_class_weighs_in_with_half_the_largest(sizes, tmp_path):
    classes = [signal(n, 3, seed) for seed, n in enumerate(sizes)]
    scatters = [(c - c.mean(axis=0)).T @ (c - c.mean(axis=0)) for c in classes]
    B = np.cov(np.vstack(classes).T)
    for opts, least in ((None, max(sizes) / 2), (LITERAL, 0)):
        A = sum(max(n, least) * scatter for n, scatter in zip(sizes, scatters))
        hdl = tk.sfa1_create(3, opts=opts)
        for rows in classes[::-1]:
            tk.sfa_step(hdl, rows, "preprocessing", "CLASSIF")
            tk.sfa_save(hdl, tmp_path / "model")
            hdl = tk.sfa_load(tmp_path / "model")
        tk.sfa_step(hdl, [], "sfa")
        assert_allclose(hdl.DSF, eigvalsh(A, B))


def test_classes_of_like_size_give_the_numbers_of_all_pairs():
    x, labels = blobs(62, 2, 3)
    classes = [x[labels == k] for k in range(3)]
    steps = [a - b for rows in classes for a, b in combinations(expand(rows, 2), 2)]
    hdl = trained(tk.sfa2_create(2, 5, "PCA2"), *classes, method="CLASSIF")
    assert_allclose(hdl.DSF, eigvalsh(np.cov(np.transpose(steps)), np.cov(expand(x, 2).T)))


@pytest.mark.parametrize(
    ("function", "shape"), [(tk.sfa2, (200, 20)), (tk.sfa1, (8, 3000)), (tk.sfa1, (51, 50))]
)
def test_too_few_rows_are_refused(function, shape):
    noise = np.random.default_rng(0).normal(size=shape)
    with pytest.raises(ValueError, match=r"cosines whatever the data.*transpose"):
        function(noise)
    cosine = np.cos(np.pi * (np.arange(len(noise)) + 0.5) / len(noise))
    assert agreement(function(noise, opts=LITERAL)[0][:, 0], cosine) > 0.99


def test_too_few_rows_for_linear_preprocessing():
    noise = np.random.default_rng(0).normal(size=(100, 300))
    with pytest.raises(ValueError, match="lower pp_range with a PCA"):
        trained(tk.sfa2_create(3, 1, "SFA1"), noise)
    assert trained(tk.sfa2_create(3, 1, "PCA"), noise).DSF[0] > 1


@pytest.mark.filterwarnings("error")
def test_barely_enough_rows_warn_and_wide_data_of_low_rank_do_not():
    rng = np.random.default_rng(0)
    with pytest.warns(UserWarning, match="barely enough"):
        tk.sfa1(rng.normal(size=(80, 50)))
    assert tk.sfa1(signal(80, 3) @ rng.normal(size=(3, 500)))[0].shape == (80, 3)


@pytest.mark.parametrize("components", [2, 3])
def test_a_script_replaces_the_preprocessing(components, tmp_path):
    x = signal(500, 4)
    W0, avg0 = np.random.default_rng(0).normal(size=(components, 4)), x[:1]
    hdl = tk.sfa2_create(3, 5, "PCA")
    tk.sfa_step(hdl, x, "preprocessing")
    tk.sfa_step(hdl, [], "expansion")
    assert_white((x - hdl.avg0) @ hdl.W0.T)
    tk.sfa_save(hdl, tmp_path / "model")
    hdl = tk.sfa_load(tmp_path / "model")
    hdl.W0, hdl.avg0 = W0, avg0
    for chunk in (x, [], np.empty((0, 4))):
        tk.sfa_step(hdl, chunk)
    tk.sfa_step(hdl, [], "sfa", "GENEIG")
    z = expand((x - avg0) @ W0.T, 2)
    vectors = eigh(np.diff(z, axis=0).T @ np.diff(z, axis=0), np.cov(z.T))[1]
    assert_same_up_to_sign(tk.sfa_execute(hdl, x), (z - z.mean(axis=0)) @ vectors[:, :5])
    assert (hdl.pp_range, hdl.xp_range) == (components, z.shape[1])


def test_a_step_without_rows_cannot_be_closed():
    hdl = tk.sfa1_create(1)
    tk.sfa_step(hdl, [], "preprocessing")
    with pytest.raises(ValueError, match="has had no rows"):
        tk.sfa_step(hdl, [], "sfa")


def test_a_script_reads_the_sums_before_the_fix():
    x, h = signal(50, 3), tk.lcov_create(3)
    assert_array_equal(h.COV_MTX, np.zeros((3, 3)))
    tk.lcov_update(h, x)
    assert_allclose(h.COV_MTX, x.T @ x)
    assert_allclose(h["avg"], x.sum(axis=0))
    tk.lcov_fix(h)
    assert_allclose(h.COV_MTX, np.cov(x.T))


@pytest.mark.parametrize("key", ["COV_MTX", "avg"])
def test_an_edit_of_the_sums_before_the_fix_is_refused_and_not_lost(key):
    h = tk.lcov_create(3)
    tk.lcov_update(h, signal(50, 3))
    with pytest.raises(ValueError, match="lcov_fix"):
        setattr(h, key, h[key] + 1)
    with pytest.raises(ValueError, match="read-only"):
        h[key][0] = 1
    tk.lcov_fix(h)
    setattr(h, key, 0 * h[key])
    assert not h[key].any()


@pytest.mark.parametrize("train", [tk.sfa1, tk.sfa2])
@pytest.mark.parametrize("shape", [(1, -1), (-1, 1)])
def test_a_script_sets_vectors_of_any_shape_in_a_trained_handle(train, shape):
    x = signal(200, 3)
    y, hdl = train(x)
    hdl.SF = hdl.SF[1]
    for key in hdl.keys() & {"avg0", "avg1"}:
        setattr(hdl, key, hdl[key].reshape(shape))
    assert_allclose(tk.sfa_execute(hdl, x), y[:, 1:2], atol=1e-10)


def test_reg_ct_is_kept_and_changes_nothing():
    x = signal(200, 3)
    with pytest.warns(UserWarning, match="reg_ct has no effect"):
        hdl = trained(tk.sfa1_create(3, "ORD1", 0.1), x)
    assert hdl.reg_ct == 0.1
    assert_array_equal(hdl.SF, tk.sfa1(x)[1].SF)


def test_concurrent_chunks_all_count():
    chunks, hdl, h = np.split(signal(80_000, 3), 16), tk.sfa1_create(1), tk.lcov_create(3)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda x: tk.sfa_step(hdl, x, "preprocessing"), chunks))
        list(pool.map(lambda x: tk.lcov_update(h, x), chunks))
    tk.sfa_step(hdl, [], "sfa")
    tk.lcov_fix(h)
    assert hdl.tlen0 == h.tlen == 80_000
    assert_allclose(h.COV_MTX, np.cov(np.vstack(chunks).T))
