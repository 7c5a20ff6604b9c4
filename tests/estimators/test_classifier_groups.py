"""Rows that are not independent or not equally important: copies, groups, weights, outliers."""

import numpy as np
import pytest
import sklearn
from sklearn import datasets
from sklearn.model_selection import GridSearchCV, GroupKFold

from sfa_tk.core.inputs.labels import encode
from sfa_tk.core.targets import many_rows, search
from sfa_tk.core.targets.sample import draw_sample, in_memory
from sfa_tk.estimators import SFAClassifier


def overlapping(rows, seed=0, columns=8):
    """Two normal classes, of which the best rule gets 16% wrong."""
    y = np.arange(rows) % 2
    return np.random.default_rng(seed).standard_normal((rows, columns)) + y[:, None] * 2 / np.sqrt(
        columns
    ), y


def replicated(X, y, repeats, noise, seed=1):
    copies = np.repeat(X, repeats, axis=0)
    copies += noise * X.std(axis=0) * np.random.default_rng(seed).standard_normal(copies.shape)
    return copies, np.repeat(y, repeats)


def overconfidence(model, X, y):
    return model.predict_proba(X).max(axis=1).mean() - model.score(X, y)


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr(search, "KERNEL_ROWS", 400)
    monkeypatch.setattr(many_rows, "FIRST_LANDMARKS", 100)


@pytest.mark.parametrize("noise", [0, 0.001, 0.02, 0.1])
@pytest.mark.parametrize("repeats", [2, 3, 10, 1 + np.arange(64) % 5])
def test_replicates_cost_at_most_two_points(noise, repeats):
    X, y = datasets.load_breast_cancer(return_X_y=True)
    for known, labels, new, truth in (
        (X[::9], y[::9], X[1::3], y[1::3]),
        (*overlapping(64), *overlapping(2000, 9)),
    ):
        # A specimen that was measured more often weighs more.
        single = SFAClassifier().fit(known, labels, np.ones(64) * repeats)
        model = SFAClassifier().fit(*replicated(known, labels, repeats, noise))
        assert model.score(new, truth) > single.score(new, truth) - 0.02
        assert overconfidence(model, new, truth) < overconfidence(single, new, truth) + 0.03


@pytest.mark.parametrize("seed", range(4))
def test_the_noise_between_replicates_does_not_sway_the_choice(seed):
    X, y = datasets.load_breast_cancer(return_X_y=True)
    single = SFAClassifier().fit(X[::9], y[::9]).choices_[0]
    thrice = SFAClassifier().fit(*replicated(X[::9], y[::9], 3, 0.02, seed)).choices_[0]
    # Three times the weight calls for three times the shrinkage, give or take a step of the grid.
    assert 0.3 < thrice.shrinkage / (3 * single.shrinkage) < 3.3


def test_replicates_lead_to_the_choices_that_their_means_do():
    X, y = replicated(*overlapping(100), 3, 0.05)
    means = SFAClassifier().fit(X.reshape(100, 3, -1).mean(axis=1), y[::3], np.full(100, 3))
    found, expected = (
        {c[:3]: c.weight for c in m.choices_} for m in (SFAClassifier().fit(X, y), means)
    )
    assert found == pytest.approx(expected, abs=0.01)


@pytest.mark.usefixtures("small_samples")
def test_replicates_beyond_the_sample_do_not_fool_the_held_out_rows():
    model = SFAClassifier().fit(*replicated(*overlapping(250, columns=80), 6, 0.02))
    assert abs(overconfidence(model, *overlapping(2000, 9, columns=80))) < 0.08


@pytest.mark.parametrize("columns", [1, 2, 3, 10])
def test_independent_rows_are_not_taken_for_copies(columns):
    X, y = overlapping(300, columns=columns)
    assert draw_sample(in_memory(X, "X", encode(y)), 300).independent() > 290


@pytest.mark.parametrize("columns", [2, 10])
def test_small_tight_clusters_are_still_learnt(columns):
    X, cluster = datasets.make_blobs(1300, columns, centers=30, cluster_std=0.1, random_state=0)
    model = SFAClassifier().fit(X[:300], cluster[:300] % 2)
    assert model.score(X[300:], cluster[300:] % 2) > 0.98
    assert model.predict_proba(X[300:]).max(axis=1).mean() > 0.9


def test_replicates_of_noise_inspire_little_confidence():
    noise, y = np.random.default_rng(0).standard_normal((1060, 3)), np.arange(60) % 2
    model = SFAClassifier().fit(*replicated(noise[:60], y, 3, 0.01))
    assert model.predict_proba(noise[60:]).max(axis=1).mean() < 0.7


def test_a_table_of_categories_is_learnt_cell_by_cell():
    rng = np.random.default_rng(0)
    table, X = rng.integers(2, size=(4, 4, 4)), rng.integers(4, size=(1000, 3))
    assert SFAClassifier().fit(X, table[tuple(X.T)]).score(X, table[tuple(X.T)]) == 1


def people(count, rows, seed):
    """Each person has a way of their own to show each class, which says nothing about others."""
    rng, (X, y) = np.random.default_rng(seed), overlapping(count * rows, seed)
    person = np.arange(len(y)) // rows
    habits = rng.standard_normal((count, 2, 6))[person, y] + 0.4 * rng.standard_normal((len(y), 6))
    return np.hstack([X, habits]), y, person


@pytest.mark.parametrize(("rows", "limit"), [(30, 3000), (50, 3000), (50, 400)])
def test_groups_suit_the_choices_and_probabilities_to_new_groups(rows, limit, monkeypatch):
    monkeypatch.setattr(search, "KERNEL_ROWS", limit)
    monkeypatch.setattr(many_rows, "FIRST_LANDMARKS", 100)
    (X, y, person), new = people(20, rows, 0), people(500, 4, 1)[:2]
    plain = SFAClassifier().fit(X, y)
    grouped = SFAClassifier().fit(X, y, groups=np.char.add("p", person.astype(str)))
    assert grouped.score(*new) > plain.score(*new)
    assert abs(overconfidence(grouped, *new)) < 0.06
    assert overconfidence(plain, *new) > overconfidence(grouped, *new) + 0.04


@pytest.mark.parametrize(
    ("rows", "settings"),
    [(40, {}), (900, {}), (300, {"degree": 2}), (900, {"degree": 2, "n_pca": 3, "shrinkage": 1})],
)
def test_weights_are_repeats(rows, settings):
    (X, y), counts = overlapping(rows), np.random.default_rng(0).integers(4, size=rows)
    repeated = SFAClassifier(**settings).fit(X.repeat(counts, axis=0), y.repeat(counts))
    spoilt = np.where(counts[:, None], X, 1e6)
    weighted = SFAClassifier(**settings).fit(spoilt, y, sample_weight=counts)
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-8)
    np.testing.assert_allclose(weighted.transform(X), repeated.transform(X), atol=1e-8)


@pytest.mark.parametrize("factor", [1e-6, 1e4])
def test_the_unit_of_the_weights_does_not_matter(factor):
    (X, y), weights = overlapping(80), np.random.default_rng(0).random(80)
    first, second = (SFAClassifier().fit(X, y, w) for w in (weights, factor * weights))
    np.testing.assert_allclose(first.predict_proba(X), second.predict_proba(X), atol=1e-6)


@pytest.mark.usefixtures("small_samples")
@pytest.mark.parametrize("rows", [600, 3000])
def test_balanced_weights_find_a_rare_class_as_often_as_a_common_one(rows):
    (X, y), (new, truth) = overlapping(rows), overlapping(2000, 9)
    kept = (y == 0) | (np.arange(rows) < rows // 6)
    plain, balanced = (
        SFAClassifier(class_weight=weights).fit(X[kept], y[kept]).predict(new)
        for weights in (None, "balanced")
    )
    assert plain[truth == 1].mean() < 0.6 < 0.73 < balanced[truth == 1].mean()
    assert balanced[truth == 0].mean() < 0.22


@pytest.mark.usefixtures("small_samples")
def test_a_tiny_group_is_not_all_that_is_held_out():
    model = SFAClassifier().fit(*overlapping(1000), groups=(np.arange(1000) + 248) // 250)
    assert abs(overconfidence(model, *overlapping(2000, 9))) < 0.05


def test_a_class_without_weight_is_dropped():
    X, y = datasets.load_iris(return_X_y=True)
    model = SFAClassifier(class_weight={0: 0}).fit(X, y)
    assert model.classes_.tolist() == [1, 2]
    expected = SFAClassifier().fit(X[50:], y[50:])
    np.testing.assert_allclose(model.predict_proba(X), expected.predict_proba(X))


@pytest.mark.parametrize(
    ("class_weight", "arguments", "message"),
    [
        (None, {"sample_weight": [-1] + [1] * 19}, "sample_weight is -1.* in row 1"),
        (None, {"sample_weight": [0, 1] * 10}, "all but one class"),
        ({0: -1}, {}, "class_weight.0. must be a finite number of at least 0"),
        ("even", {}, "class_weight"),
        (None, {"groups": [1, 2]}, "groups has 2 labels, but the data have 20 rows"),
        (None, {"groups": [7] * 20}, "Each class lies within one of the groups"),
        (None, {"groups": [0, 1] * 10}, "Each class lies within one of the groups"),
    ],
)
def test_bad_weights_and_groups(class_weight, arguments, message):
    with pytest.raises(ValueError, match=message):
        SFAClassifier(class_weight=class_weight).fit(*overlapping(20), **arguments)


@pytest.mark.parametrize("settings", [{"degree": 1}, {"degree": 5}, {"n_pca": 2}])
def test_spikes_are_named_and_left_out_of_polynomials(settings):
    (X, y), rows = overlapping(400, columns=2), [7, 90, 91]
    expected = SFAClassifier(**settings).fit(np.delete(X, rows, 0), np.delete(y, rows))
    X[rows, 1] = [1e9, 2e9, 3e9]
    with pytest.warns(UserWarning, match="leaves out the rows with 1000000000 in column 2"):
        model = SFAClassifier(**settings).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X[100:]), expected.predict_proba(X[100:]))


@pytest.mark.usefixtures("small_samples")
@pytest.mark.parametrize("seed", range(3))
def test_the_defaults_survive_a_far_value_that_the_search_does_not_see(seed):
    X, y = overlapping(3000, seed, columns=2)
    X[7, 1] = -9999
    model = SFAClassifier(missing_values=None).fit(X[:1500], y[:1500])
    assert model.score(X[1500:], y[1500:]) > 0.82


def test_a_rare_class_that_lies_far_out_is_kept():
    X, y = overlapping(1000, columns=2)
    X[:4, 0], y[:4] = [500, 501, 502, 503], 2
    assert SFAClassifier(2).fit(X, y).predict(X[:4] + 0.5).tolist() == [2] * 4


def test_class_weights_take_labels_as_they_are():
    X, y = overlapping(100)
    expected = SFAClassifier().fit(X, y, 1 + 19 * y).predict_proba(X)
    for first, second in ((1.0, 1.5), ("0", "1")):
        model = SFAClassifier(class_weight={second: 20}).fit(X, np.where(y, second, first))
        np.testing.assert_allclose(model.predict_proba(X), expected)
    with pytest.raises(ValueError, match=r"names \[1\], which y does not hold"):
        SFAClassifier(class_weight={1: 20}).fit(X, y.astype(str))


def test_a_search_hands_its_groups_on_under_metadata_routing():
    X, y, person = people(6, 20, 0)
    with sklearn.config_context(enable_metadata_routing=True):
        grid = GridSearchCV(SFAClassifier(), {}, cv=GroupKFold(2)).fit(X, y, groups=person)
    assert grid.best_estimator_.choices_ == SFAClassifier().fit(X, y, groups=person).choices_
    assert grid.best_estimator_.choices_ != SFAClassifier().fit(X, y).choices_


@pytest.mark.usefixtures("small_samples")
@pytest.mark.parametrize(("rows", "repeats"), [(200, 1), (100, 3), (3000, 1)])
def test_the_left_out_error_is_that_of_new_rows(rows, repeats):
    model = SFAClassifier().fit(*replicated(*overlapping(rows), repeats, 0.01))
    assert model.left_out_error_ == pytest.approx(1 - model.score(*overlapping(2000, 9)), abs=0.05)


def test_one_row_of_each_class_has_no_left_out_error():
    assert np.isnan(SFAClassifier().fit(np.eye(3), [0, 1, 2]).left_out_error_)
