"""opts.expansion and opts.xp_dim reach every part of a classification."""

import math

import numpy as np
import pytest
from naive import assert_same_up_to_sign, blobs
from numpy.testing import assert_allclose, assert_array_equal

import sfa_tk as tk
from sfa_tk.classify.private import result

X = np.random.default_rng(0).uniform(-2, 2, size=(1200, 1))
STRIPES = np.sin(5 * X[:, 0]) > 0


def powers(hdl, u):
    return np.hstack([u**k for k in range(1, 12)])


def classified(x=X, **opts):
    opts = {"verbose": 0, "expansion": powers, **opts}
    return tk.sfa_classify(x[:800], STRIPES[:800], x[800:], STRIPES[800:], opts)


@pytest.mark.parametrize("shrinkage", [0, 1e-9, "auto"])
def test_training_saving_and_predicting(shrinkage, tmp_path):
    files = {key: tmp_path / key for key in ("sFilename", "gFilename", "xFilename")}
    res = classified(shrinkage=shrinkage, **files)
    assert res.errtst[0] < 0.15 < 0.3 < classified(expansion=None).errtst[0]
    assert res.hdl.xp_range == 11
    assert_allclose(res.y[:, 0].var(ddof=1), 1, rtol=1e-6)
    again = tk.sfaClassPredict(X[800:], None, {"expansion": powers, **files})
    assert_array_equal(again.predT, res.predT)
    with pytest.raises(ValueError, match=r"opts\.expansion"):
        tk.sfaClassPredict(X[800:], None, files)


def test_the_quadratic_expansion_passed_by_hand_changes_nothing():
    x, labels = blobs(20, 4, 3)
    given = tk.sfaClassModel(x, labels, {"expansion": tk.expansion, "xp_dim": tk.xp_dim})
    assert_same_up_to_sign(given.y, tk.sfaClassModel(x, labels).y)


@pytest.mark.parametrize("xp_dim", [None, lambda n: 11 * n])
def test_the_bootstrap_follows_the_expanded_dimension(xp_dim):
    x, labels = blobs(30, 3, 2)
    opts = {"expansion": powers, "xp_dim": xp_dim}
    assert len(tk.sfaPBootstrap(labels, x, opts)[1]) == math.ceil(1.5 * (33 + 2))
    assert len(tk.sfaClassModel(x, labels, opts).y) == math.ceil(1.5 * (33 + 2))


def test_a_small_column_is_expanded_by_itself():
    idle = np.random.default_rng(1).normal(size=(1200, 15))
    x = np.column_stack([idle, (X[:, 0] + 3 * STRIPES) / 1000])
    assert classified(x).errtst[0] < 0.1 < classified(x, pp_range=12).errtst[0]


def test_an_expansion_that_needs_two_components():
    def with_a_product(hdl, u):
        return np.column_stack([u, u[:, 0] * u[:, 1]])

    x = np.random.default_rng(1).normal(size=(1200, 60))
    x[:, 0] = (x[:, 0] + 9 * STRIPES) / 1000
    assert classified(x, expansion=with_a_product).errtst[0] == 0


def test_deferred_outputs(monkeypatch):
    eager = classified()
    monkeypatch.setattr(result, "_EAGER_CELLS", 0)
    res = classified()
    tk.sfa_clear(res.hdl)
    assert "computed when read" in repr(res)
    assert_allclose(res.ytst, eager.ytst, atol=1e-6)


def test_sfa2_reads_it_from_opts():
    x = np.cumsum(X.reshape(-1, 2), axis=0)
    assert_array_equal(tk.sfa2(x, opts={"expansion": powers})[0], tk.sfa2(x, expansion=powers)[0])
    assert tk.sfa2_create(2, 1, opts={"expansion": powers, "xp_dim": lambda n: 7}).xp_range == 7


@pytest.mark.parametrize(
    ("opts", "message"),
    [
        ({"deg": 1}, "expands nothing"),
        ({"expansion": None, "xp_dim": tk.xp_dim}, "Pass expansion too"),
        ({"expansion": "powers"}, "must be a function"),
        ({"xp_dim": tk.xp_dim}, "as many columns as xp_dim says"),
        ({"xp_dim": tk.xp_dim, "shrinkage": 1}, "as many columns as xp_dim says"),
        ({"max_xp_dim": 10}, "max_xp_dim"),
    ],
)
def test_settings_that_do_not_fit(opts, message):
    with pytest.raises((ValueError, TypeError), match=message):
        classified(**opts)
