import pickle

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from sfa_tk.estimators import ParametricBootstrap, SFAClassifier

X, y = load_iris(return_X_y=True)


class Recorder(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None, groups=None):
        self.X_, self.y_, self.weights_, self.groups_ = X, y, sample_weight, groups
        return self


def waived(estimator):
    if isinstance(estimator.estimator, DecisionTreeClassifier):
        reason = "the copies are drawn at random, so repeating a row changes them"
        return {"check_sample_weight_equivalence_on_dense_data": reason}
    checks = ["list", "not_an_array", "not_overwritten", "pandas_series", "shape"]
    checks = [f"check_sample_weights_{name}" for name in checks]
    return dict.fromkeys(
        [*checks, "check_sample_weight_equivalence_on_dense_data"], "LDA takes no weights"
    )


@parametrize_with_checks(
    [
        ParametricBootstrap(DecisionTreeClassifier(random_state=0), 20),
        ParametricBootstrap(LinearDiscriminantAnalysis(), 20),
    ],
    expected_failed_checks=waived,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", [1, 2, 3])
def test_copies_follow_the_originals_and_have_the_stated_spread(method):
    labels = np.array(["c", "a", "b"])[y]
    seen = (
        ParametricBootstrap(Recorder(), 15_000, noise=0.5, method=method).fit(X, labels).estimator_
    )
    np.testing.assert_array_equal(seen.X_[:150], X)
    np.testing.assert_array_equal(seen.y_[:150], labels)
    for name in "abc":
        rows, copies = X[labels == name], seen.X_[150:][seen.y_[150:] == name]
        variance = 0.25 * (rows if method == 3 else X).var(axis=0, ddof=1)
        variance += (method == 1) * rows.var(axis=0)
        assert len(copies) == 5000
        np.testing.assert_allclose(copies.mean(axis=0), rows.mean(axis=0), atol=0.05)
        np.testing.assert_allclose(copies.var(axis=0), variance, rtol=0.08)


def test_the_seed_decides_the_copies():
    first, again, other = (
        ParametricBootstrap(Recorder(), random_state=seed).fit(X, y).estimator_.X_
        for seed in (0, 0, 1)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_no_copy_leaks_into_cross_validation():
    noise = np.random.default_rng(0).standard_normal((150, 4))
    model = ParametricBootstrap(KNeighborsClassifier(1), 600, noise=0.01, method=1)
    assert model.fit(noise, y).score(noise, y) == 1
    assert cross_val_score(model, noise, y).mean() < 0.5


def test_it_offers_what_the_classifier_offers():
    model = ParametricBootstrap(SVC()).fit(X, y)
    assert model.decision_function(X).shape == (150, 3)
    assert not any(hasattr(model, name) for name in ("predict_proba", "transform"))


def test_frames_searches_and_pickles():
    frame = load_iris(as_frame=True).data
    petals = make_column_transformer(("passthrough", ["petal length (cm)", "petal width (cm)"]))
    model = ParametricBootstrap(make_pipeline(petals, SFAClassifier(1)))
    model.set_output(transform="pandas")
    grid = GridSearchCV(model, {"n_copies": [0, 30]}, cv=2).fit(frame, y)
    best = pickle.loads(pickle.dumps(grid.best_estimator_))
    assert best.score(frame, y) > 0.9
    assert best.feature_names_in_.tolist() == frame.columns.tolist()
    out = best.fit_transform(frame, y)
    assert (len(out), out.columns.tolist()) == (150, ["sfaclassifier0", "sfaclassifier1"])


@pytest.mark.parametrize(
    ("changes", "labels", "message"),
    [
        ({}, np.append(y[1:], 7), "Class 7 has only 1 training row"),
        ({"n_copies": -1}, y, "n_copies"),
        ({"noise": -1}, y, "noise"),
        ({"method": 4}, y, "method"),
        ({"estimator__C": -1}, y, "'C' parameter"),
    ],
)
def test_a_refused_fit_leaves_the_last_one(changes, labels, message):
    model = ParametricBootstrap(SVC()).fit(X, y)
    before = model.predict(X)
    with pytest.raises(ValueError, match=message):
        model.set_params(**changes).fit(X[:, :2], labels)
    assert model.n_features_in_ == 4
    np.testing.assert_array_equal(model.predict(X), before)


def test_a_copy_has_the_weight_and_the_group_of_its_row():
    weights = np.arange(150) % 5
    model = ParametricBootstrap(Recorder(), 300, noise=0, method=1)
    seen = model.fit(X, y, weights, groups=np.arange(150)).estimator_
    assert len(seen.X_) == 120 + 300 and seen.weights_.all()
    np.testing.assert_array_equal(seen.X_, X[seen.groups_])
    np.testing.assert_array_equal(seen.weights_, weights[seen.groups_])


def test_groups_are_routed_to_a_classifier_that_takes_them():
    with config_context(enable_metadata_routing=True):
        recorded, plain = (
            cross_validate(
                ParametricBootstrap(inner, 10),
                X,
                y,
                cv=GroupKFold(3),
                params={"groups": np.arange(150) % 3},
                scoring=lambda *_: 0,
                return_estimator=True,
            )["estimator"][0].estimator_
            for inner in (Recorder(), SVC())
        )
    assert len(set(recorded.groups_)) == 2 and plain.shape_fit_ == (110, 4)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_columns_in_another_order_are_matched_by_name(library):
    module = pytest.importorskip(library)
    frame = module.table if library == "pyarrow" else module.DataFrame
    columns = dict(zip("abcd", X.T))
    model = ParametricBootstrap(SVC()).fit(frame(columns), y)
    assert model.score(frame({name: columns[name] for name in "cadb"}), y) > 0.9
