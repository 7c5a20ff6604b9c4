"""What each heuristic of the classifier buys: the same data, with it and without."""

from importlib.resources import files

import numpy as np
from sklearn.datasets import make_friedman1, make_gaussian_quantiles
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

from sfa_tk.core.targets import many_rows, search, train
from sfa_tk.estimators import SFAClassifier


def bundled(name):
    table = np.loadtxt(files("sfa_tk") / f"data/sets/{name}.csv", delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1].astype(int)


def error_and_loss(X, y, rows, draws):
    results = []
    for seed in range(draws):
        known, new, labels, truth = train_test_split(
            X, y, train_size=rows, stratify=y, random_state=seed
        )
        p = SFAClassifier().fit(known, labels).predict_proba(new)
        results.append((np.mean(np.unique(y)[p.argmax(axis=1)] != truth), log_loss(truth, p)))
    return np.mean(results, axis=0)


def test_partial_whitening_helps_with_trajectories(monkeypatch):
    data, scalings = bundled("libras"), train.column_scalings
    error, _ = error_and_loss(*data, 75, 4)
    monkeypatch.setattr(
        train, "column_scalings", lambda *a: [s for s in scalings(*a) if "partly" not in s.name]
    )
    assert error_and_loss(*data, 75, 4)[0] > error + 0.02


def wide_table(telling, shift):
    y = np.arange(460) % 2
    X = np.random.default_rng(0).normal(size=(len(y), 1000))
    X[:, :telling] += shift * y[:, None] * (-1) ** np.arange(telling)
    return X, y


def test_one_telling_column_is_found_among_more_columns_than_rows():
    X, y = wide_table(1, 3.3)
    X[:, 0] /= 1000
    assert error_and_loss(X, y, 60, 3)[0] < 0.08  # the best possible is 0.05


def test_many_weak_columns_of_a_wide_table_are_not_traded_for_the_luckiest():
    assert error_and_loss(*wide_table(100, 0.6), 60, 8)[0] < 0.06


def test_two_strong_columns_do_not_silence_many_weak_ones():
    X, y = wide_table(1000, 0.25)
    X[:, :2] += 2 * y[:, None] * [1, -1]
    assert error_and_loss(X, y, 60, 3)[0] < 0.025  # the two alone give 0.056


def test_a_blend_is_safer_than_the_winner_of_a_close_race(monkeypatch):
    data = make_gaussian_quantiles(n_samples=1000, n_features=5, random_state=1)
    blended = error_and_loss(*data, 90, 10)
    monkeypatch.setattr(search, "_MOST_BLENDED", 1)
    assert (error_and_loss(*data, 90, 10) > 1.01 * blended).all()


def test_the_largest_score_beats_the_nearest_mean_with_few_rows_a_class(monkeypatch):
    data, means = bundled("libras"), []
    error, _ = error_and_loss(*data, 45, 6)
    nearest_mean, calibrated = train.nearest_mean, train.calibrated
    monkeypatch.setattr(train, "nearest_mean", lambda *a: means.append(nearest_mean(*a)))
    monkeypatch.setattr(train, "calibrated", lambda _, *a: calibrated(means[-1:], *a))
    assert error_and_loss(*data, 45, 6)[0] > error + 0.01


def test_judging_by_probabilities_finds_a_class_between_two_others(monkeypatch):
    X, target = make_friedman1(3000, random_state=1)
    data = X, np.digitize(target, np.quantile(target, [1 / 3, 2 / 3]))
    error, _ = error_and_loss(*data, 700, 1)
    monkeypatch.setattr(search, "PLENTY", np.inf)
    assert error_and_loss(*data, 700, 1)[0] > error + 0.02


def test_landmarks_grow_at_the_borders_and_only_while_that_pays(monkeypatch):
    monkeypatch.setattr(search, "KERNEL_ROWS", 240)
    monkeypatch.setattr(many_rows, "FIRST_LANDMARKS", 60)
    monkeypatch.setattr(many_rows, "MOST_LANDMARKS", 240)
    X, digit = bundled("pendigits")
    noisy = np.sin(X[:, 0] / 10) + np.random.default_rng(0).standard_normal(len(X)) > 0

    def landmarks_and_error(y):
        model = SFAClassifier().fit(X[::2], y[::2])
        return model._model.terms[0].space.dim, 1 - model.score(X[1::2], y[1::2])

    landmarks, error = landmarks_and_error(digit)
    assert landmarks > 200
    monkeypatch.setattr(many_rows, "_margins", lambda _, __, rows: np.sin(rows.x @ np.arange(16)))
    assert landmarks_and_error(digit)[1] > 1.5 * error
    monkeypatch.setattr(many_rows, "MOST_LANDMARKS", 2000)
    assert landmarks_and_error(noisy)[0] < 500


def test_bumps_narrow_when_many_rows_show_detail_that_the_search_missed(monkeypatch):
    monkeypatch.setattr(search, "KERNEL_ROWS", 240)
    monkeypatch.setattr(many_rows, "FIRST_LANDMARKS", 100)
    monkeypatch.setattr(many_rows, "MOST_LANDMARKS", 800)
    monkeypatch.setattr(search, "chosen", lambda kernels, *_: (kernels[-1], 1e-4))
    X = np.random.default_rng(0).random((5000, 2))
    data = X, (5 * X).astype(int).sum(axis=1) % 2
    error, _ = error_and_loss(*data, 3000, 1)
    monkeypatch.setattr(many_rows, "_NOISELESS", 0)
    assert error_and_loss(*data, 3000, 1)[0] > 1.3 * error
