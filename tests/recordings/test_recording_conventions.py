"""RecordingClassifier follows scikit-learn's conventions, and those of the other estimators."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.utils import estimator_checks

from sfa_tk.estimators import RecordingClassifier, load_model, save_model

ANY_LENGTH = "the columns of a table are steps, and a new recording may have any number of them"
WAIVED = {
    "check_n_features_in": ANY_LENGTH,
    "check_n_features_in_after_fitting": ANY_LENGTH,
    "check_classifiers_train": ANY_LENGTH,
    "check_transformer_general": ANY_LENGTH,
    "check_methods_subset_invariance": "it asks for 1e-7, but warping is in single precision",
}


@estimator_checks.parametrize_with_checks(
    [RecordingClassifier()], expected_failed_checks=lambda _: WAIVED
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


class OfOneLength(RecordingClassifier):
    """Refuses other lengths, which is all that two of the waived checks miss."""

    def fit(self, X, y):
        self.length_ = np.asarray(X).shape[1]
        return super().fit(X, y)

    def checked(self, X):
        if np.asarray(X).shape[1] != self.length_:
            raise ValueError("another length")
        return X

    def predict(self, X):
        return super().predict(self.checked(X))

    def predict_proba(self, X):
        return super().predict_proba(self.checked(X))

    def transform(self, X):
        return super().transform(self.checked(X))


@pytest.mark.parametrize("check", ["check_classifiers_train", "check_transformer_general"])
def test_the_rest_of_the_checks_that_insist_on_one_length(check):
    getattr(estimator_checks, check)("OfOneLength", OfOneLength())


def ramps(count, seed=0):
    """Return frames that rise or fall, so that a reversed one belongs to the other class."""
    rng, labels = np.random.default_rng(seed), np.arange(count) % 2
    clock = pd.date_range("2024-03-01 12:00:50", periods=30, freq="s")
    values = np.linspace(-1, 1, 30)[:, None] * (2 * labels - 1)[:, None, None]
    values = values + rng.normal(0, 0.1, (count, 30, 2))
    return [pd.DataFrame(one, clock, ["x", "y"]) for one in values], labels


FRAMES, LABELS = ramps(8)
NEW = ramps(6, seed=1)[0]


@pytest.fixture(scope="module")
def model():
    return RecordingClassifier().fit(FRAMES, LABELS)


def test_the_channels_are_the_features(model):
    assert model.n_features_in_ == 2
    assert model.feature_names_in_.tolist() == ["x", "y"]
    with pytest.raises(ValueError, match=r"lacks \['y'\]"):
        model.predict([NEW[0].rename(columns={"y": "z"})])
    numbered = RecordingClassifier().fit([one.set_axis([0, 1], axis=1) for one in FRAMES], LABELS)
    assert not hasattr(numbered, "feature_names_in_")


def test_weights_come_third_and_groups_are_routed():
    model = RecordingClassifier().fit(FRAMES, np.arange(8) % 4, np.arange(8) % 4 > 0)
    assert model.classes_.tolist() == [1, 2, 3]
    # Groups that each hold one class are refused, which shows that they have arrived.
    options = {"params": {"groups": np.arange(8) % 4}, "cv": GroupKFold(4), "error_score": "raise"}
    routing = sklearn.config_context(enable_metadata_routing=True)
    with routing, pytest.raises(ValueError, match="Each class lies within one of the groups"):
        cross_validate(RecordingClassifier(), FRAMES, np.arange(8) % 4, **options)


@pytest.mark.parametrize(
    "stored",
    [
        lambda frame: frame[::-1],
        lambda frame: frame.sample(frac=1, random_state=0),
        lambda frame: frame.set_axis(pd.to_timedelta(frame.index.second, "s")),
    ],
    ids=["newest first", "shuffled", "seconds wrap"],
)
def test_steps_are_put_in_the_order_of_time(model, stored):
    expected = model.predict_proba(NEW)
    assert_array_equal(model.predict_proba([stored(one) for one in NEW]), expected)
    other = RecordingClassifier().fit([stored(one) for one in FRAMES], LABELS)
    assert_array_equal(other.predict_proba(NEW), expected)


def test_a_model_of_format_2_takes_the_steps_as_they_come():
    """It may have been trained on frames that were stored newest first."""
    old = load_model(Path(__file__).parents[1] / "fixtures/format2/estimators/recordings.npz")
    values = np.random.default_rng(0).standard_normal((30, old.n_features_in_)).cumsum(axis=0)
    frame = pd.DataFrame(values, NEW[0].index[::-1], getattr(old, "feature_names_in_", None))
    assert_array_equal(old.transform([frame]), old.transform([values]))


def test_shuffled_steps_with_equal_times_are_refused(model):
    twice = pd.concat([NEW[0], NEW[1]]).sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match=r"Many steps of X\[0\], .* share their time"):
        model.predict([twice])


def holed(frames, mark):
    rng = np.random.default_rng(0)
    return [one.mask(rng.random(one.shape) < 0.05, mark) for one in frames]


def test_a_mark_is_a_missing_sample(tmp_path):
    expected = RecordingClassifier().fit(holed(FRAMES, np.nan), LABELS)
    with pytest.warns(UserWarning, match="-9999 in column 'x'"):
        found = RecordingClassifier().fit(holed(FRAMES, -9999), LABELS)
    save_model(found, tmp_path / "model.npz")
    named = RecordingClassifier(missing_values=0.5).fit(holed(FRAMES, 0.5), LABELS)
    p = expected.predict_proba(holed(NEW, np.nan))
    assert_allclose(load_model(tmp_path / "model.npz").predict_proba(holed(NEW, -9999)), p)
    assert_allclose(named.predict_proba(holed(NEW, 0.5)), p)
    as_data = RecordingClassifier(missing_values=None).fit(holed(FRAMES, -9999), LABELS)
    assert as_data.missing_marks_.shape == (0, 2)
