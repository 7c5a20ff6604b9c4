"""The automatic pp_range must not lose the columns that are in small units."""

import numpy as np
import pytest
from naive import assert_same_up_to_sign
from numpy.testing import assert_allclose, assert_array_equal

import sfa_tk as tk

QUIET = {"verbose": 0}


def two_telling_columns(units):
    labels = np.tile([0, 1, 2], 300)
    x = np.random.default_rng(0).normal(size=(900, 16))
    x[:, :2] += 8 * np.eye(3)[labels, :2]
    x[:, :2] *= units
    return x, labels


@pytest.mark.parametrize("shrinkage", [0, "auto"])
@pytest.mark.parametrize("rows", [36, 300])
@pytest.mark.parametrize("units", [1e-2, 1e-7])
def test_small_units_are_not_lost(units, rows, shrinkage):
    x, labels = two_telling_columns(units)
    opts = {**QUIET, "shrinkage": shrinkage}
    res = tk.sfa_classify(x[:rows], labels[:rows], x[300:], labels[300:], opts)
    assert res.errtst[0] < 0.15  # guessing gives 0.67


@pytest.mark.parametrize("units", [1, 1000])
def test_v28_stands_where_it_loses_nothing(units):
    x, labels = two_telling_columns(units)
    res = tk.sfa_classify(x[:36], labels[:36], x, None, QUIET)
    by_hand = tk.sfa_classify(x[:36], labels[:36], x, None, {**QUIET, "pp_range": 12})
    assert "pp_scale" not in res.hdl
    assert_array_equal(res.ytst, by_hand.ytst)


def test_a_pp_range_set_by_hand_is_taken_literally():
    x, labels = two_telling_columns(1e-2)
    assert "pp_scale" not in tk.sfaClassModel(x, labels, {"pp_range": 12}).hdl


def test_the_result_is_v28_on_the_scaled_columns(tmp_path):
    x, labels = two_telling_columns(1e-3)
    x[:, -1] = 5.0
    res = tk.sfa_classify(x[:300], labels[:300], x, None, QUIET)
    within = np.sqrt(np.mean([x[:300][labels[:300] == k].var(axis=0) for k in range(3)], axis=0))
    assert_allclose(res.hdl.pp_scale[:-1], 1 / within[:-1])
    z = x[:, :-1] / within[:-1]
    by_hand = tk.sfa_classify(z[:300], labels[:300], z, None, {**QUIET, "pp_range": 12})
    assert_same_up_to_sign(res.ytst[:, :2], by_hand.ytst[:, :2])
    tk.sfa_save(res.hdl, tmp_path / "model")
    assert_array_equal(tk.sfa_execute(tk.sfa_load(tmp_path / "model"), x), res.ytst)
