"""Few rows, outliers, growing rank, and the estimator's state between calls."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import dask.array as da
import numpy as np
import pytest
from naive import (
    T,
    agreement,
    assert_same_up_to_sign,
    assert_white,
    logistic_map,
    signal,
    slow_features,
)
from numpy.testing import assert_allclose
from scipy.linalg import eigh
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit

from sfa_tk.estimators import SFA

pytestmark = pytest.mark.usefixtures("short_batches")


def noisy_sensors(rows, columns, seed=0):
    rng, source = np.random.default_rng(seed), np.sin(np.arange(rows) / 9)
    return np.outer(source, rng.normal(size=columns)) + rng.normal(size=(rows, columns)), source


@pytest.mark.parametrize(("columns", "degree", "least"), [(400, 1, 0.99), (18, 2, 0.9)])
def test_shrinkage_finds_the_source_in_few_rows(columns, degree, least):
    x, source = noisy_sensors(1150, columns)
    shrunk = SFA(1, degree=degree).fit(x[:150])
    with pytest.warns(UserWarning, match="shrinkage='auto'"):
        plain = SFA(1, degree=degree, shrinkage=0).fit(x[:150])
    assert agreement(shrunk.transform(x[150:]), source[150:]) > least
    assert agreement(plain.transform(x[150:]), source[150:]) < least - 0.1
    assert shrunk.score(x[150:]) > plain.score(x[150:])
    y = shrunk.transform(x[:150])
    assert_white(y)
    assert_allclose(shrunk.delta_values_, np.mean(np.diff(y, axis=0) ** 2))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("columns", "degree"), [(14, 2), (150, 1)])
def test_white_noise_is_no_slow_wave(columns, degree, seed):
    noise = np.random.default_rng(seed).normal(size=(100, columns))
    assert SFA(1, degree=degree).fit(noise).delta_values_[0] > 0.3


def test_few_rows_without_noise_need_next_to_no_shrinkage():
    t = np.arange(24) / 8
    x = np.column_stack([np.sin(t) + np.cos(11 * t) ** 2, np.cos(11 * t)])
    assert agreement(SFA(1, degree=2).fit_transform(x), np.sin(t)) > 0.99


def test_plenty_of_rows_are_not_shrunk_or_kept():
    small, large = (SFA(degree=2).fit(signal(rows, 3)) for rows in (46, 46_000))
    assert small.shrinkage_ == large.shrinkage_ == 0
    assert SFA(degree=2).fit(signal(45, 3)).shrinkage_ > 0
    assert len(pickle.dumps(large)) < len(pickle.dumps(small)) + 100


@pytest.mark.parametrize("rows", [30, 3000])
def test_a_given_shrinkage_is_a_ridge_on_the_standardised_expansion(rows):
    x = signal(rows, 3) * [1e-4, 1, 1e5]
    u = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1) / np.sqrt(3)
    z = np.array([np.concatenate([row, np.kron(row, row)]) for row in u])
    A, B = np.diff(z, axis=0).T @ np.diff(z, axis=0) / (rows - 1), np.cov(z.T)
    vectors = eigh(B, A + 5 * B.trace() / rows * np.eye(12))[1][:, ::-1][:, :3]
    expected = (z - z.mean(axis=0)) @ vectors
    y = SFA(3, degree=2, shrinkage=5).fit_transform(x)
    assert_same_up_to_sign(y, expected / expected.std(axis=0, ddof=1))


@pytest.mark.parametrize("settings", [{}, {"lag": 2, "delays": 1}, {"degree": 2, "n_pca": 9}])
def test_few_rows_give_one_result_however_they_arrive(settings):
    x = noisy_sensors(120, 40)[0]
    x[50, 3] = np.nan
    whole, pieces = SFA(2, **settings).fit(x), SFA(2, **settings)
    for piece in np.array_split(x, 7):
        pieces.partial_fit(piece)
    for model in (pieces, SFA(2, **settings).fit(da.from_array(x, chunks=50))):
        assert model.shrinkage_ == whole.shrinkage_ > 0
        assert_allclose(model.transform(x), whole.transform(x), atol=1e-8)


@pytest.mark.parametrize("shuffled", [False, True])
def test_the_edges_of_a_graph_do_not_count_as_further_rows(shuffled):
    rng = np.random.default_rng(0)
    age = rng.uniform(0, 1, 1100) if shuffled else np.r_[np.linspace(0, 1, 100), rng.random(1000)]
    x = np.outer(age, rng.normal(size=95)) + 0.5 * rng.normal(size=(1100, 95))
    edges = np.argwhere(np.triu(np.abs(age[:100] - age[:100, None]) < 0.1, 1))
    edges = rng.permutation(edges) if shuffled else edges
    plain, shrunk = (SFA(1, shrinkage=s).fit(x[edges]).transform(x[100:]) for s in (0, "auto"))
    assert agreement(plain, age[100:]) < 0.9 < 0.97 < agreement(shrunk, age[100:])


def test_the_score_chooses_degree_and_delays_without_labels():
    w = logistic_map(3.7 + 0.1 * np.sin(0.02 * np.arange(3000)))
    grid = {"degree": [1, 2], "delays": [0, 3]}
    search = GridSearchCV(SFA(1), grid, cv=TimeSeriesSplit(3)).fit(w[:, None])
    assert search.best_params_ == {"degree": 2, "delays": 3}


def test_an_output_that_stands_still_does_not_score_as_slow():
    model = SFA(1).fit(signal(100, 2))
    assert model.score(np.full((30, 2), 0.1)) == -2
    with pytest.raises(ValueError, match="no pair"):
        model.score(signal(1, 2))


@pytest.mark.parametrize("first_call", ["fit", "partial_fit"])
def test_a_rank_that_grows_from_chunk_to_chunk(first_call):
    bump = np.exp(-50 * (np.linspace(0, 1, 20) - np.linspace(0, 1, 20_000)[:, None]) ** 2)
    first, *others = np.array_split(bump, 10)
    model = getattr(SFA(1, degree=2), first_call)(first)
    for piece in others:
        model.partial_fit(piece)
    y = model.transform(bump)
    assert y.var() == pytest.approx(1, abs=0.01)
    assert model.delta_values_[0] == pytest.approx(np.mean(np.diff(y[:, 0]) ** 2), rel=0.01)
    assert agreement(y, SFA(1, degree=2).fit_transform(bump)) > 0.99


def test_largely_redundant_columns_are_not_expanded():
    x = signal(3000, 3)
    model = SFA(degree=2).fit(x @ np.random.default_rng(0).normal(size=(3, 32)))
    assert_allclose(model.delta_values_, slow_features([x], 2)[0])
    with pytest.raises(ValueError, match="largely redundant"):
        model.partial_fit(np.ones((5, 32)))


def test_data_that_outgrow_the_first_chunks():
    x, model = signal(50_000, 3), SFA(degree=3)
    x[35_000:, 0] *= 1e4
    for piece in np.split(x, 10):
        model.partial_fit(piece)
    assert_allclose(model.delta_values_, SFA(degree=3).fit(x).delta_values_, rtol=1e-6)


def test_rows_without_a_partner_do_not_look_slow():
    rng = np.random.default_rng(0)
    long = np.column_stack([np.sin(np.arange(2000) / 14), rng.normal(size=2000)])
    short = [rng.normal(size=(length, 2)) * [1, 10] for length in [10] * 20 + [11] * 5]
    assert agreement(SFA(1, lag=10).fit([long, *short]).transform(long), long[:, 0]) > 0.99


@pytest.mark.parametrize("way", ["fit", "partial_fit"])
@pytest.mark.parametrize("seed", range(4))
def test_a_higher_degree_is_never_less_slow(seed, way):
    rng = np.random.default_rng(seed)
    slow = signal(20_000, 3, seed)[:, 0]
    odd = [rng.lognormal(0, 2, 20_000), rng.standard_t(2, 20_000), rng.random(20_000) < 0.5]
    x = np.column_stack([slow, odd[seed % 3], np.exp(slow / slow.std())][: 2 + seed // 2])
    models = [getattr(SFA(1, degree=d, missing_values=None), way)(x) for d in range(1, 7)]
    deltas = np.array([model.delta_values_[0] for model in models])
    assert (deltas[1:] <= deltas[:-1] * 1.001).all()
    y = models[-1].transform(x)[:, 0]
    assert np.mean(np.diff(y) ** 2) / y.var() == pytest.approx(deltas[-1], rel=0.01)


def test_constant_monomials_do_not_become_features():
    switch = np.arange(3000) // 50 % 2
    y = SFA(degree=4).fit_transform(np.column_stack([signal(3000, 2)[:, 0], switch]))
    # They are the powers of the signal, and the switch times each but the highest.
    assert y.shape[1] == 4 + 4
    assert_white(y, 1e-6)


def test_a_sharp_pulse_is_data():
    pulse = np.column_stack([np.exp(-2000 * (T - 3) ** 2) + 1e-9 * np.sin(99 * T), T > 2])
    assert_white(SFA(degree=2).fit_transform(pulse), 1e-6)


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_long_tails_and_rare_events_are_not_blamed(degree):
    x = signal(20_000, 3)
    model = SFA(1, degree=degree).fit(np.column_stack([np.exp(x[:, 0]), x[:, 1] > 4, x[:, 2]]))
    assert model.n_samples_used_ == 20_000
    assert not model.missing_marks_.size


def test_fitted_attributes_are_plain_and_looking_never_raises():
    fitted = SFA(2, degree=2).fit(signal(100, 3))
    assert {"components_", "delta_values_", "whitening_", "timescales_"} <= vars(fitted).keys()
    hopeless = SFA(2).partial_fit(np.ones((50, 3)))
    for model in (SFA(), fitted, hopeless, SFA(2).partial_fit(signal(50, 3))):
        assert "fit" in dir(model)
        assert "SFA" in model._repr_html_()
    assert not hasattr(hopeless, "components_")
    with pytest.raises(NotFittedError, match="constant"):
        hopeless.transform(np.ones((1, 3)))
    assert hopeless.partial_fit(signal(50, 3)).n_components_ == 2


def test_methods_describe_the_fitted_model_after_set_params():
    x = signal(200, 3)
    quadratic, linear = SFA(2, degree=2).partial_fit(x), SFA(2, delays=1).fit(x)
    expected = SFA(2, degree=2).fit_transform(x), linear.transform(x), linear.score(x)
    quadratic.set_params(degree=1, n_components=1, shrinkage=9)
    linear.set_params(degree=2, delays=0, lag=4)
    assert_allclose(quadratic.transform(x), expected[0], atol=1e-9)
    assert_allclose(linear.transform(x), expected[1])
    assert linear.score(x) == expected[2]
    assert hasattr(quadratic, "quadratic_forms") and not hasattr(quadratic, "inverse_transform")
    assert hasattr(linear, "inverse_transform") and not hasattr(linear, "quadratic_forms")


def test_concurrent_calls_lose_no_rows():
    chunks, model = np.split(signal(80_000, 3), 16), SFA(degree=2)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda x: model.partial_fit(x, new_sequence=True), chunks))
    assert_allclose(model.delta_values_, slow_features(chunks, 2)[0])
