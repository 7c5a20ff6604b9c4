"""With pp_range unset, the components that tell the classes apart are not thrown away."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat, savemat
from sklearn.model_selection import train_test_split

import sfa_tk as tk
from sfa_tk.core.classes.components import principal_components, telling_components
from sfa_tk.core.inputs.labels import encode

TEST_ROWS = 600


def noise(rows, columns=20):
    return np.random.default_rng(0).normal(size=(rows + TEST_ROWS, columns))


def turned(x):
    return x @ np.linalg.qr(np.random.default_rng(1).normal(size=(x.shape[1],) * 2))[0]


def by_sign(rows, scale, columns=20):
    x = noise(rows, columns)
    x[:, 3] *= scale
    return x, x[:, 3] > 0


def by_spread(rows, scale):
    """The best possible rule gets 5% wrong."""
    x, wide = noise(rows), np.arange(rows + TEST_ROWS) % 2
    x[:, 3] *= scale * np.where(wide, 1.4, 0.06)
    return x, wide


def classified(x, labels, pars=None, **opts):
    train, test = slice(-TEST_ROWS), slice(-TEST_ROWS, None)
    opts = {"verbose": 0, **opts}
    return tk.sfa_classify(x[train], labels[train], x[test], labels[test], opts, pars)


@pytest.mark.parametrize(("rows", "shrinkage"), [(60, 0), (500, 0), (60, "auto"), (200, 0.01)])
@pytest.mark.parametrize("scale", [0.7, 1e-7])
@pytest.mark.parametrize("draw", [by_sign, by_spread])
def test_a_telling_column_among_larger_idle_ones(draw, scale, rows, shrinkage):
    x, labels = draw(rows, scale)
    alone = classified(x[:, [3]], labels, shrinkage=shrinkage).errtst[0]
    assert classified(x, labels, shrinkage=shrinkage).errtst[0] < alone + 0.03 < 0.35


def test_twelve_rows_are_mostly_enough():
    found = 0
    for seed in range(10):
        x, labels = np.random.default_rng(seed).normal(size=(12, 15)), np.arange(12) % 2
        x[:, 3] = (x[:, 3] + 4 * labels) / 100
        found += tk.sfaClassModel(x, labels).hdl.pp_range < 5
    assert found >= 7


@pytest.mark.parametrize(("draw", "limit"), [(by_sign, 0.1), (by_spread, 0.27)])
def test_a_telling_direction_that_is_no_column_and_no_principal_component(draw, limit):
    x, labels = draw(1000, 1.0)
    # White data leave the principal components to chance, and this puts the telling one last.
    x = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)[0]
    assert classified(turned(x), labels, max_xp_dim=200).errtst[0] < limit


def test_an_outlier_does_not_hide_the_telling_column():
    x, labels = by_sign(300, 0.01)
    x[np.argmin(labels), 3] = -1
    assert classified(x, labels).errtst[0] < 0.05


def test_a_rare_class_among_many_rows_is_heard():
    x, labels = noise(200_000), np.arange(200_000 + TEST_ROWS) < 30
    x[:, 3] = (x[:, 3] + 2 * labels) / 1000
    first = telling_components(x, encode(labels), principal_components(x), 1)[0].W[0]
    assert abs(np.corrcoef(x @ first, x[:, 3])[0, 1]) > 0.99


def test_two_small_columns_that_tell_only_together():
    x = noise(600)
    x[:, :2] /= 10
    assert classified(x, x[:, 0] * x[:, 1] > 0).errtst[0] < 0.25


def test_a_small_column_that_alone_tells_two_of_three_classes_apart():
    x, labels = noise(300), np.arange(300 + TEST_ROWS) % 3
    x[:, :2] += 8 * np.eye(3)[labels, :2]
    x[:, 1] /= 1000
    x[:, -1] = 5.0
    assert classified(x, labels).errtst[0] < 0.02


@pytest.mark.parametrize("shrinkage", [0, "auto"])
def test_linear_sfa_on_far_more_columns_than_rows(shrinkage):
    x, labels = by_sign(100, 0.5, 3000)
    tracemalloc.start()
    res = classified(x, labels, deg=1, shrinkage=shrinkage)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert res.errtst[0] < 0.1 and len(res.y) == 100
    assert peak < 15 * x[:100].nbytes  # Copies for all columns would take 45 times the data.


def test_linear_sfa_does_not_overfit_on_barely_more_rows_than_columns():
    x, labels = noise(80, 60), np.arange(80 + TEST_ROWS) % 2
    assert classified(x + 0.5 * labels[:, None], labels, deg=1).errtst[0] < 0.08


@pytest.mark.parametrize(("dataset", "tstfrac"), [("libras", 0.4), ("pendigits", 0.98)])
def test_v28_stands_where_it_is_no_worse(dataset, tstfrac):
    *sets, opts = tk.dataLoad({"verbose": 0}, {"dataset": dataset, "tstfrac": tstfrac})
    by_hand = tk.sfa_classify(*sets, {**opts, "pp_range": 12})
    assert_array_equal(tk.sfa_classify(*sets, opts).ytst, by_hand.ytst)


@pytest.mark.parametrize("opts", [{"pp_range": 12}, {"literal": 1}])
def test_the_principal_components_can_be_insisted_on(opts):
    x, labels = by_sign(100, 1e-3)
    hdl = classified(x, labels, {"doPB": 1, "ncalpha": 0}, **opts).hdl
    assert_allclose(hdl.D0, np.linalg.eigvalsh(np.cov(x[:100].T))[:-13:-1])


def test_the_chosen_model_is_an_ordinary_one(tmp_path):
    x, labels = by_sign(200, 1e-3)
    x += 100
    res = classified(x, labels, {"ncopies": 30}, sfa_range=6)
    hdl, rows = res.hdl, tk.add_noisy_copies(labels[:200], x[:200], {"ncopies": 30})[1]
    assert res.errtst[0] < 0.1 and res.y.shape == (230, 6) and hdl.pp_range == len(hdl.W0) < 12
    assert_allclose(hdl.W0 @ hdl.DW0, np.eye(hdl.pp_range), atol=1e-8)
    assert_allclose(np.cov(tk.sfa_execute(hdl, rows).T), np.eye(6), atol=1e-7)
    # A file of release 0.1 may also hold the factors that it applied before the PCA.
    tk.sfa_save(hdl, tmp_path / "model")
    strct = loadmat(tmp_path / "model.mat", simplify_cells=True)["strct"]
    savemat(tmp_path / "older.mat", {"strct": {**strct, "pp_scale": np.arange(20.0)}})
    for name in "model", "older":
        assert_allclose(tk.sfa_execute(tk.sfa_load(tmp_path / name), x[200:]), res.ytst, atol=1e-9)


def test_the_choice_leaves_the_random_generator_alone():
    x, labels = noise(40), np.arange(40 + TEST_ROWS) % 2
    x[:, :10] += 9 * labels[:, None]
    chosen = classified(x, labels, {"seed": np.random.default_rng(5)})
    by_hand = classified(x, labels, {"seed": np.random.default_rng(5)}, pp_range=12)
    assert_array_equal(chosen.y, by_hand.y)


@pytest.mark.parametrize("sizes", [(2, 2), (2, 2, 3), (2, 40, 40)])
def test_classes_of_two_rows(sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    x = noise(0)[: len(labels)] + 20 * np.eye(20)[labels]
    assert tk.sfaClassModel(x, labels).errtrn[0] == 0


def test_data_that_vary_in_a_single_row():
    x = np.zeros((20, 15))
    x[0] = 1
    assert tk.sfaClassModel(x, np.arange(20) % 2, None, {"ncalpha": 0}).hdl.pp_range == 1


@pytest.mark.parametrize("seed", [1, 5])
def test_many_classes_and_few_rows_keep_the_principal_components(seed):
    x, labels, *_ = tk.dataLoad({"verbose": 0}, {"dataset": "libras", "tstfrac": 0})
    x, _, labels, _ = train_test_split(
        x, labels, train_size=180, stratify=labels, random_state=seed
    )
    assert tk.sfaClassModel(x, labels).hdl.pp_range == 12


def test_noise_seldom_displaces_the_principal_components():
    displaced = 0
    for seed in range(40):
        x = np.random.default_rng(seed).standard_t(4, size=(130, 25))
        labels = encode(np.arange(130) % (2 + seed % 4))
        displaced += telling_components(x, labels, principal_components(x), 12)[1] > 0
    assert displaced <= 3


@pytest.mark.parametrize("opts", [{"sfa_range": 20}, {"gaussdim": 5}, {"deg": 1, "sfa_range": 4}])
def test_enough_telling_components_are_taken_for_the_outputs(opts):
    res = classified(*by_sign(300, 1e-3), **opts)
    assert res.y.shape[1] == opts.get("sfa_range", 5) and res.errtst[0] < 0.15


@pytest.mark.parametrize("seed", [1, 2])
def test_indicators_of_categories_are_not_credited_twice(seed):
    rng = np.random.default_rng(seed)
    kind, usual = rng.integers(8, size=60 + TEST_ROWS), rng.integers(6, size=(8, 15))
    shape = (len(kind), 15)
    cells = np.where(rng.random(shape) < 0.85, usual[kind], rng.integers(6, size=shape))
    x = np.eye(6)[cells].reshape(len(kind), -1)
    assert classified(x, kind % 2).errtst[0] <= classified(x, kind % 2, pp_range=12).errtst[0]
