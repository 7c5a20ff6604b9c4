import pickle
import tracemalloc
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import eigh, subspace_angles
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from sfa_tk.core.targets import many_rows, search
from sfa_tk.estimators import SFAClassifier

FIXED = {"degree": 2, "n_pca": 4, "shrinkage": 0.1}
SETTINGS = [{}, {"degree": 1}, {"degree": 3, "shrinkage": 0}, {"n_pca": 3}, FIXED]


def classes(rows, seed=0):
    """Four curved classes in five columns, with irreducible overlap."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 4
    X = rng.standard_normal((rows, 5)) * [1, 1, 0.8, 0.6, 0.4]
    X[:, 0] += 3 * (y % 2) + X[:, 2] ** 2
    X[:, 1] += 3.5 * (y // 2)
    return X, y


@pytest.fixture
def small_limits(monkeypatch):
    """Let a few hundred rows take the paths of many thousands."""
    for name, rows in (("SCREENING", 60), ("TUNING", 100), ("KERNEL", 150)):
        monkeypatch.setattr(search, f"{name}_ROWS", rows)
    monkeypatch.setattr(many_rows, "FIRST_LANDMARKS", 50)


@parametrize_with_checks([SFAClassifier(), SFAClassifier(2, shrinkage=0)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("rows", [100, 1000])
def test_without_shrinkage_it_is_discriminant_analysis_of_the_expansion(rows):
    X, y = classes(rows)
    y[:10] = 0
    peer = make_pipeline(
        PCA(4), PolynomialFeatures(include_bias=False), LinearDiscriminantAnalysis(solver="eigen")
    ).fit(X, y)
    model = SFAClassifier(2, n_pca=4, shrinkage=0).fit(X, y)
    correlations = np.corrcoef(model.transform(X).T, peer.transform(X).T)[:3, 3:]
    np.testing.assert_allclose(np.abs(correlations), np.eye(3), atol=1e-7)
    if rows == 1000:
        np.testing.assert_allclose(model.predict_proba(X), peer.predict_proba(X), atol=1e-7)


@pytest.mark.parametrize("rows", [24, 200], ids=["kernel form", "moments"])
def test_outputs_span_the_solution_of_the_penalised_eigenproblem(rows):
    X, y = classes(rows)
    pca = PCA(4).fit(X)
    u = (pca.inverse_transform(pca.transform(X)) - pca.mean_) / X.std(axis=0)
    u /= np.sqrt(u.var(axis=0, ddof=1).sum())
    z = np.array([np.concatenate([r, np.kron(r, r), np.kron(r, np.kron(r, r))]) for r in u])
    z -= z.mean(axis=0)
    within = z - np.array([z[y == k].mean(axis=0) for k in range(4)])[y]
    ridge = 0.7 * (z**2).sum() / rows * np.eye(z.shape[1])
    slowest = eigh(within.T @ within + ridge, z.T @ z + ridge)[1][:, :3]
    outputs = SFAClassifier(3, n_pca=4, shrinkage=0.7).fit_transform(X, y)
    assert subspace_angles(outputs, z @ slowest).max() < 1e-6


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize(("rows", "settings"), list(product([32, 120, 400], SETTINGS)))
def test_slow_features_whatever_the_row_order(rows, settings):
    X, y = classes(rows)
    model = SFAClassifier(**settings).fit(X, y)
    out = model.transform(X)
    np.testing.assert_allclose(out.mean(axis=0), 0, atol=1e-6)
    np.testing.assert_allclose(np.cov(out.T), np.eye(3), atol=1e-6)
    steps = [a - b for k in range(4) for a, b in product(out[y == k], repeat=2)]
    pairs = len(steps) - rows
    np.testing.assert_allclose(np.square(steps).sum(0) / pairs, model.delta_values_, atol=1e-6)
    assert (np.diff(model.delta_values_) >= 0).all()

    order = np.random.default_rng(1).permutation(rows)
    shuffled, new = SFAClassifier(**settings).fit(X[order], y[order]), classes(50, 1)[0]
    np.testing.assert_allclose(shuffled.transform(new), model.transform(new), atol=1e-6)
    np.testing.assert_allclose(shuffled.predict_proba(new), model.predict_proba(new), atol=1e-6)


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize(("rows", "copies"), [(60, 1), (48, 3), (1500, 1)])
@pytest.mark.parametrize("settings", [{}, FIXED])
def test_confidence_matches_accuracy(rows, copies, settings):
    new, truth = classes(2000, 99)
    accuracy, confidence = [], []
    for seed in range(4):
        X, y = classes(rows, seed)
        model = SFAClassifier(**settings).fit(np.tile(X, (copies, 1)), np.tile(y, copies))
        accuracy.append(model.score(new, truth))
        confidence.append(model.predict_proba(new).max(axis=1).mean())
    assert np.mean(accuracy) > 0.68
    assert np.mean(confidence) == pytest.approx(np.mean(accuracy), abs=0.06)


def test_many_rows_resolve_fine_detail_and_keep_a_rare_class(monkeypatch):
    monkeypatch.setattr(search, "KERNEL_ROWS", 1000)
    X = np.random.default_rng(0).random((4000, 2))
    y = (4 * X).astype(int).sum(axis=1) % 2
    X[:5], y[:5] = X[:5] / 20 + 1.3, 2
    model = SFAClassifier().fit(X[:3000], y[:3000])
    assert model.choices_[0].gamma > 1
    assert model.score(X[3000:], y[3000:]) > 0.9
    assert model.predict([[1.32, 1.32]]) == [2]


def test_bumps_narrow_on_a_noisy_board_as_in_release_0_2():
    """They would stop at 4.5 if each step did not raise the shrinkage with gamma."""
    rng = np.random.default_rng(0)
    X = rng.random((2700, 2))
    y = (3 * X).astype(int).sum(axis=1) % 2 ^ (rng.random(2700) < 0.1)
    assert SFAClassifier().fit(X[:700], y[:700]).choices_[0].gamma == 13.5


@pytest.mark.parametrize("copies", [1, 10, 1000])
@pytest.mark.usefixtures("small_limits")
def test_few_distinct_rows(copies):
    X, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
    model = SFAClassifier().fit(np.tile(X, (copies, 1)), np.tile(y, copies))
    assert model.predict(X).tolist() == y.tolist()
    assert (model.predict_proba(X).max() > 0.9) == (copies > 1)


def test_a_class_between_two_others_is_not_masked():
    y = np.arange(60) % 3
    X = np.random.default_rng(0).standard_normal((60, 1)) + 8 * y[:, None]
    model = SFAClassifier(1).fit(X, y)
    assert model.score(X, y) == 1
    assert model.transform(X).shape == (60, 1)


def test_classes_that_no_function_tells_apart_get_their_priors():
    model = SFAClassifier(1, shrinkage=0).fit([[-1], [1]] * 40, [0] * 20 + [1] * 60)
    np.testing.assert_allclose(model.predict_proba([[0.3]]), [[0.25, 0.75]])
    assert model.transform([[0.3]]).shape == (1, 0)


def test_long_tails_and_idle_columns_do_little_harm():
    X, y = classes(1100)
    plain = SFAClassifier().fit(X[:100], y[:100]).score(X[100:], y[100:])
    idle = np.random.default_rng(1).standard_normal((1100, 15))
    for hard in (np.exp(X), np.column_stack([X, 3 * idle])):
        assert SFAClassifier().fit(hard[:100], y[:100]).score(hard[100:], y[100:]) > plain - 0.08


@pytest.mark.parametrize("columns", [5, 50, 500])
def test_noise_inspires_little_confidence(columns):
    noise, y = np.random.default_rng(0).standard_normal((6, 160, columns)), np.arange(60) % 2
    sure = [SFAClassifier().fit(X[:60], y).predict_proba(X[60:]).max(axis=1) for X in noise]
    assert np.mean(sure) < 0.65


def test_more_columns_than_rows():
    rng, y = np.random.default_rng(0), np.arange(230) % 2
    X = rng.standard_normal((230, 3000)) + 0.3 * y[:, None]
    for settings in ({}, {"degree": 3}, {"degree": 1, "shrinkage": 0}, FIXED):
        assert SFAClassifier(**settings).fit(X[:30], y[:30]).score(X[30:], y[30:]) > 0.9


SAME = {
    "offset": lambda X: X + 1e8,
    "tiny": lambda X: X * 1e-100,
    "huge": lambda X: X * 1e100,
    "constant column": lambda X: np.column_stack([X, np.full(len(X), 0.1)]),
    "column order": lambda X: X[:, ::-1],
    "list": lambda X: X.tolist(),
    "integers": lambda X: X.astype(np.int16),
    "float32": lambda X: X.astype(np.float32),
    "Fortran": np.asfortranarray,
    "frame": pd.DataFrame,
}


@pytest.mark.parametrize(("rows", "settings"), [(60, {}), (60, FIXED), (400, FIXED)])
@pytest.mark.parametrize("change", SAME.values(), ids=SAME)
def test_changes_that_make_no_difference(change, rows, settings):
    X, y = classes(rows)
    X = np.round(X * 100)
    X.flags.writeable = False
    expected = SFAClassifier(**settings).fit(X, y)
    model = SFAClassifier(**settings).fit(change(X), y)
    np.testing.assert_allclose(model.transform(change(X)), expected.transform(X), atol=1e-6)
    np.testing.assert_allclose(model.predict_proba(change(X)), expected.predict_proba(X), atol=1e-6)


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("rows", [100, 600])
@pytest.mark.parametrize("settings", [{}, {"degree": 2}, {"degree": 2, "shrinkage": 0}])
def test_mixed_units_and_dependent_columns(rows, settings):
    X, y = classes(rows + 1000)
    hard = np.column_stack([X * [1e-8, 1, 1e4, 1e8, 1], X[:, 2], X[:, 0] - X[:, 1], 0 * y])
    plain, model = (SFAClassifier(**settings).fit(x[:rows], y[:rows]) for x in (X, hard))
    assert model.score(hard[rows:], y[rows:]) > plain.score(X[rows:], y[rows:]) - 0.03
    np.testing.assert_allclose(np.cov(model.transform(hard[:rows]).T), np.eye(3), atol=1e-6)


@pytest.mark.parametrize("names", [["é", "b", "a", "d"], [-1, 7, 10**9, 3], [0.5, 1.5, -2, 9]])
def test_any_labels(names):
    X, y = classes(40)
    expected = SFAClassifier().fit(X, y).predict(X)
    model = SFAClassifier().fit(X, pd.Series(names)[y])
    assert model.classes_.tolist() == sorted(names)
    assert model.predict(X).tolist() == [names[k] for k in expected]


def spoilt(value):
    X, y = classes(400)
    X[7, 2] = value
    return X, y


@pytest.mark.parametrize("settings", [{}, FIXED])
@pytest.mark.parametrize(
    ("data", "changes", "message"),
    [
        (spoilt(np.inf), {}, "infinity at row 8, column 3"),
        ((classes(40)[0] * 1e200, classes(40)[1]), {}, "overflow"),
        ((np.ones((8, 4)), [0, 1] * 4), {}, "constant"),
        ((np.eye(4), [1] * 4), {}, "only one class"),
        ((np.eye(4), [0, 1]), {}, "2 labels, but the data have 4 rows"),
        ((np.eye(4), [0.1, 0.2, 0.3, 0.4]), {}, "continuous"),
        (classes(20), {"degree": 0}, "degree"),
        (classes(20), {"shrinkage": -1}, "shrinkage"),
        (classes(20), {"shrinkage": "best"}, "shrinkage must be 'auto' or"),
        (classes(20), {"n_pca": 6}, "n_pca must be a whole number from 1 to 5"),
        ((np.ones((4000, 99)), [0, 1] * 2000), {"degree": 3, "n_pca": 99}, "Lower degree or n_pca"),
    ],
)
def test_a_refused_fit_leaves_the_last_one(settings, data, changes, message):
    X, y = classes(20)
    X = np.column_stack([X, X[:, 0] ** 3])
    model = SFAClassifier(**settings).fit(X, y)
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match=message):
        model.set_params(**changes).fit(*data)
    np.testing.assert_array_equal(model.predict_proba(X), before)


@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_prediction_refuses_infinity(value):
    model = SFAClassifier().fit(*datasets.make_moons(60, noise=0.1, random_state=0))
    assert model.choices_[0].gamma
    with pytest.raises(ValueError, match="row 2, column 1"):
        model.predict([[0, np.nan], [value, 0]])


def test_fixed_settings_search_nothing_and_never_hold_the_expansion(monkeypatch):
    monkeypatch.delattr(search, "kernel_ridge")
    X, y = classes(100_000)
    tracemalloc.start()
    SFAClassifier(3, n_pca=5, shrinkage=0.1).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 55 * len(X) / 2


def test_pipeline_search_pickle_and_frames():
    X, y = datasets.load_iris(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler(), SFAClassifier()).set_output(transform="pandas")
    grid = GridSearchCV(pipeline, {"sfaclassifier__degree": [1, "auto"]}, cv=3).fit(X, y)
    assert grid.best_score_ > 0.93
    best = pickle.loads(pickle.dumps(grid.best_estimator_))
    assert best.transform(X).columns.tolist() == ["sfaclassifier0", "sfaclassifier1"]
    np.testing.assert_array_equal(best.predict_proba(X), grid.predict_proba(X))
    np.testing.assert_array_equal(best[-1].predict(X.iloc[:, ::-1]), best[-1].predict(X))


def test_progress_is_shown_only_on_request(capsys):
    SFAClassifier().fit(*classes(40))
    assert capsys.readouterr().err == ""
    SFAClassifier(verbose=True).fit(*classes(40))
    assert "8/8" in capsys.readouterr().err


@pytest.mark.parametrize("spacing", [2, 5])
def test_probabilities_come_close_to_the_true_ones(spacing):
    rng = np.random.default_rng(0)
    means, priors = spacing * np.array([[0, 0], [1, 0], [0, 1]]), np.array([0.5, 0.35, 0.15])
    y = rng.choice(3, 6500, p=priors)
    X = means[y] + rng.standard_normal((6500, 2))
    true = softmax(np.log(priors) - cdist(X[1500:], means) ** 2 / 2, axis=1)
    found = SFAClassifier().fit(X[:1500], y[:1500]).predict_proba(X[1500:])
    assert log_loss(y[1500:], found) < log_loss(y[1500:], true) + 0.015
    assert np.median(found[true < 1e-3]) < 0.005


def test_many_classes_are_screened_on_some_of_them():
    rng, y = np.random.default_rng(0), np.arange(1800) % 150
    X = 1.5 * rng.standard_normal((150, 20))[y] + rng.standard_normal((1800, 20))
    X *= np.logspace(0, 3, 20)
    best = make_pipeline(StandardScaler(), NearestCentroid()).fit(X[:900], y[:900])
    model = SFAClassifier().fit(X[:900], y[:900])
    assert model.score(X[900:], y[900:]) > best.score(X[900:], y[900:]) - 0.03


def test_one_row_of_each_class_is_learnt():
    X = np.random.default_rng(0).standard_normal((300, 5))
    assert SFAClassifier().fit(X, np.arange(300)).score(X + 0.02, np.arange(300)) == 1
