import dask.array as da
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import parametrize_with_checks

from sfa_tk.core.targets import many_rows, search
from sfa_tk.estimators import SFARegressor


def rmse(model, X, y):
    return np.sqrt(np.mean((model.predict(X) - y) ** 2))


def friedman(rows, seed=0, noise=1.0):
    """Five of ten columns matter."""
    return make_friedman1(rows, noise=noise, random_state=seed)


@pytest.fixture
def small_limits(monkeypatch):
    """Let a few hundred rows take the paths of many thousands."""
    for name, rows in (("SCREENING", 60), ("TUNING", 120), ("KERNEL", 250)):
        monkeypatch.setattr(search, f"{name}_ROWS", rows)
    monkeypatch.setattr(many_rows, "FIRST_LANDMARKS", 50)
    monkeypatch.setattr(many_rows, "MOST_LANDMARKS", 400)


@parametrize_with_checks([SFARegressor()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("rows", [40, 600])
def test_without_shrinkage_it_is_least_squares_on_the_monomials(rows):
    (X, y), weights = friedman(rows), 1 + np.arange(rows) % 3
    peer = make_pipeline(PolynomialFeatures(), LinearRegression())
    peer.fit(X[:, :4], y, linearregression__sample_weight=weights)
    model = SFARegressor(2, shrinkage=0).fit(X[:, :4], y, weights)
    np.testing.assert_allclose(model.predict(X[:, 4:8]), peer.predict(X[:, 4:8]), atol=1e-4)


def test_the_left_out_error_of_a_line_is_that_of_refits():
    (X, y), groups = friedman(30), np.arange(30) // 3
    u = (X - X.mean(axis=0)) / X.std(axis=0)
    errors = [
        Ridge(0.5 * 10).fit(u[groups != g], y[groups != g]).predict(u[groups == g]) - y[groups == g]
        for g in range(10)
    ]
    model = SFARegressor(1, n_pca=10, shrinkage=0.5).fit(X, y, groups=groups)
    assert model.left_out_error_ == pytest.approx(np.sqrt(np.mean(np.square(errors))))


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize(("rows", "most"), [(100, 1.9), (240, 1.5), (2000, 1.3)])
def test_accuracy_and_left_out_error_whatever_the_row_order(rows, most):
    (X, y), new = friedman(rows), friedman(1000, 1)
    model = SFARegressor().fit(X, y)
    assert rmse(model, *new) < most  # the noise alone gives 1, and a line 2.6
    assert model.left_out_error_ == pytest.approx(rmse(model, *new), rel=0.2)
    turned = SFARegressor().fit(X[::-1], 1e6 * y[::-1] + 1e9)
    np.testing.assert_allclose((turned.predict(X) - 1e9) / 1e6, model.predict(X), atol=1e-4)


def test_the_left_out_error_does_not_flatter_learnt_scalings():
    ratios = []
    for X in np.random.default_rng(0).normal(size=(4, 600, 200)):
        y = X[:, 0] + np.sin(2 * X[:, 1])
        model = SFARegressor().fit(X[:100], y[:100])
        assert "then" in model.choices_[0].scaling
        ratios.append(model.left_out_error_ / rmse(model, X[100:], y[100:]))
    assert np.mean(ratios) > 0.8  # judged on the rows that they were learnt from, they give 0.6


def test_a_direction_that_mixes_all_columns_is_found():
    X = np.random.default_rng(0).normal(size=(1200, 10))
    y = np.sin(X.sum(axis=1) / 2)
    assert SFARegressor().fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.9


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("rows", [50, 1000])
def test_a_calibration_without_noise_is_exact_and_goes_on_beyond_its_rows(rows):
    X = np.random.default_rng(0).random((rows, 3))
    model = SFARegressor().fit(X, X @ [3, -2, 1] + 5)
    assert model.left_out_error_ < 1e-3
    np.testing.assert_allclose(model.predict(2 * X), 2 * X @ [3, -2, 1] + 5, atol=0.02)


@pytest.mark.parametrize("noise", [0, 0.002])
def test_replicates_do_not_flatter_the_left_out_error(noise):
    X, y = friedman(60, noise=3)
    copies = X.repeat(3, axis=0) + noise * np.random.default_rng(0).normal(size=(180, 10))
    model = SFARegressor().fit(copies, y.repeat(3))
    assert model.left_out_error_ == pytest.approx(SFARegressor().fit(X, y).left_out_error_, 0.05)


def test_equal_rows_with_different_targets_give_their_mean():
    X, y = np.tile([[0.0], [1], [2]], (20, 1)), np.tile([1.0, 7, 2, 3, 9, 4], 10)
    model = SFARegressor().fit(X, y)
    np.testing.assert_allclose(model.predict(X[:3]), [2, 8, 3], atol=0.05)
    assert model.left_out_error_ == pytest.approx(1, abs=0.15)


def test_each_of_several_targets_is_fitted_as_if_alone():
    X, y = friedman(50)
    targets = pd.DataFrame({"hard": y, "easy": 1e-6 * X[:, 0], "constant": 0.1})
    model = SFARegressor().fit(X, targets)
    for k, name in enumerate(targets):
        alone = SFARegressor().fit(X, targets[name])
        np.testing.assert_allclose(model.predict(X)[:, k], alone.predict(X))
        assert model.left_out_error_[k] == alone.left_out_error_
    assert (alone.predict(X + 1) == 0.1).all()


def test_rows_whose_target_is_a_mark_are_refused_or_left_out():
    X, y = friedman(60)
    expected = SFARegressor().fit(X[3:], y[3:])
    y[:3] = -9999
    with pytest.raises(ValueError, match=r"y has -9999 in column 1 \(3 rows\), far from"):
        SFARegressor().fit(X, y)
    model = SFARegressor(missing_values=-9999).fit(X, y)
    np.testing.assert_allclose(model.predict(X), expected.predict(X))


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("rows", [50, 400])
def test_dask_gives_the_result_of_memory(rows):
    (X, y), weights = friedman(rows), np.arange(rows) % 4
    X[::7, 0] = np.nan
    blocks = da.from_array(X, chunks=((1, 0, 30, rows - 31), 6))
    model = SFARegressor().fit(blocks, da.from_array(y, chunks=20), weights)
    expected = SFARegressor().fit(X, y, weights).predict(X)
    np.testing.assert_allclose(model.predict(blocks).compute(), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": [np.nan] + [1.0] * 19}, "y contains NaN at row 1"),
        ({"y": ["a", "b"] * 10}, "y must hold numbers"),
        ({"y": [1.0, 2.0]}, "y has 2 rows, but X has 20"),
        ({"y": range(20), "groups": [1] * 20}, "All rows lie within one of the groups"),
        ({"y": range(20), "sample_weight": [1] + [0] * 19}, "two rows with weight"),
    ],
)
def test_a_refused_fit_leaves_the_last_one(arguments, message):
    X, y = friedman(20)
    model = SFARegressor().fit(X, y)
    before = model.predict(X)
    with pytest.raises(ValueError, match=message):
        model.fit(X[:, :3], **arguments)
    np.testing.assert_array_equal(model.predict(X), before)


def test_a_mixture_is_sought_in_straight_columns():
    X = np.random.default_rng(0).normal(size=(300, 6))
    model = SFARegressor().fit(X, 3 * np.tanh(X[:, 0]) + np.sin(X[:, 1:].sum(axis=1)))
    rotated = [choice.scaling for choice in model.choices_ if "rotated" in choice.scaling]
    assert rotated
    assert "compressed, then rotated" not in rotated
