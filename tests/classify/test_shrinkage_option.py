from importlib.resources import files

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.linear_model import RidgeCV

from sfa_tk import sfa_classify, sfa_execute, sfa_getHf, sfa_load, sfaClassPredict
from sfa_tk.core.engine.spaces import Custom
from sfa_tk.core.inputs.labels import encode
from sfa_tk.core.targets.sample import in_memory
from sfa_tk.core.targets.search import SHRINKAGES
from sfa_tk.core.targets.train import slow_functions_in
from sfa_tk.estimators import SFAClassifier


@pytest.fixture(scope="module")
def libras():
    table = np.loadtxt(files("sfa_tk") / "data/sets/libras.csv", delimiter=",", skiprows=1)
    train, test = table[::3], np.delete(table, slice(None, None, 3), axis=0)
    return train[:, :-1], train[:, -1], test[:, :-1], test[:, -1]


def classified(data, pars=None, **opts):
    return sfa_classify(*data, {"verbose": 0, **opts}, pars)


@pytest.mark.parametrize("deg", [1, 2])
def test_it_replaces_the_bootstrap_and_does_better(libras, deg):
    opts = {"deg": deg, "pp_range": 16 if deg == 2 else 89}
    plain, shrunk = (classified(libras, shrinkage=s, **opts) for s in (0, "auto"))
    assert len(plain.y) > len(shrunk.y) == len(libras[0])
    assert shrunk.errtst[0] < plain.errtst[0]
    assert shrunk.hdl.keys() == plain.hdl.keys() | {"shrinkage"}


def test_copies_that_are_asked_for_are_still_added(libras):
    assert len(classified(libras, {"ncopies": 7}, shrinkage=1).y) == len(libras[0]) + 7


@pytest.mark.parametrize("deg", [1, 2])
def test_outputs_are_the_estimators_and_DSF_keeps_its_meaning(libras, deg):
    x, realclass = libras[0][:, ::5], libras[1]
    res = classified((x, realclass, None, None), deg=deg, pp_range=15, shrinkage=0.5)
    np.testing.assert_allclose(np.cov(res.y.T), np.eye(14), atol=1e-9)
    expected = SFAClassifier(deg, n_pca=15, shrinkage=0.5).fit_transform(x, realclass)
    assert subspace_angles(res.y, expected).max() < 1e-6
    i, j = np.nonzero(np.triu(realclass[:, None] == realclass, 1))
    squares = ((res.y[i] - res.y[j]) ** 2).sum(axis=0)
    np.testing.assert_allclose(res.hdl.DSF, squares / (len(i) - 1 if deg == 2 else 1))
    assert (np.diff(res.hdl.DSF) > 0).all()


@pytest.mark.parametrize("deg", [1, 2])
def test_the_handle_is_an_ordinary_one(libras, deg, tmp_path):
    xtst = libras[2]
    names = {f"{kind}Filename": tmp_path / f"{kind}.mat" for kind in "sgx"}
    res = classified(libras, deg=deg, shrinkage="auto", sfa_range=[2, 6], **names)
    again = sfaClassPredict(xtst, None, {"verbose": 0, **names})
    np.testing.assert_array_equal(again.predT, res.predT)
    hdl = sfa_load(names["sFilename"])
    assert (hdl.shrinkage, len(hdl.SF)) == (res.hdl.shrinkage, 5)
    np.testing.assert_allclose(sfa_execute(hdl, xtst), res.ytst, atol=1e-10)
    if deg == 2:
        (H, f, c), v = sfa_getHf(hdl, 1, 3), xtst[0]
        assert v @ H @ v / 2 + f @ v + c == pytest.approx(res.ytst[0, 0])


@pytest.mark.parametrize("deg", [1, 2])
def test_units_and_offsets_change_only_signs(libras, deg):
    x, realclass = libras[0][:, ::15], libras[1]
    plain, hard = (
        classified((rows, realclass, None, None), deg=deg, shrinkage=0.5).y
        for rows in (x, (x + 1e4) * np.logspace(-8, 8, 6))
    )
    np.testing.assert_allclose(np.abs(hard), np.abs(plain), atol=1e-6)


def test_redundant_columns_shrink_the_ranges(libras):
    x = libras[0][:, [0, 31, 60, 0]]
    hdl = classified((x, libras[1], None, None), shrinkage=1).hdl
    assert (hdl.pp_range, hdl.xp_range, hdl.sfa_range, hdl.SF.shape) == (3, 9, 9, (9, 9))


@pytest.mark.parametrize(
    "opts", [{"shrinkage": -1}, {"shrinkage": "on"}, {"shrinkage": 1, "epsC": 0.1}]
)
def test_bad_options(libras, opts):
    with pytest.raises(ValueError, match=r"opts\.shrinkage"):
        classified(libras, **opts)


@pytest.mark.parametrize("shrinkage", [0.5, None])
def test_any_space_is_penalised_as_standardised_columns(libras, shrinkage):
    x, rows = np.unique(libras[0][:, ::5], axis=0, return_index=True)
    realclass = libras[1][rows]
    z = np.hstack([np.sin(5 * x), 1e3 * x])
    space = Custom(lambda rows: np.hstack([np.sin(5 * rows), 1e3 * rows]), z[0])
    weights, used = slow_functions_in(space, in_memory(x, "x", encode(realclass)), shrinkage, None)
    alphas = 36 * np.array([shrinkage] if shrinkage else SHRINKAGES)
    u, targets = (z - z.mean(axis=0)) / z.std(axis=0), np.eye(15)[realclass.astype(int) - 1]
    peer = RidgeCV(alphas).fit(u, targets)
    assert 36 * used == pytest.approx(peer.alpha_)
    assert subspace_angles((z - z.mean(axis=0)) @ weights.T, u @ peer.coef_[1:].T).max() < 1e-6
