"""RecordingClassifier, as a user meets it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GroupKFold, cross_val_score
from threadpoolctl import threadpool_limits

from sfa_tk.core.recordings import train
from sfa_tk.estimators import RecordingClassifier
from sfa_tk.plots import plot_recording_features, plot_recordings, plot_virtual_patterns

# Distances and filters are computed in single precision.
CLOSE = {"atol": 1e-3}


def gestures(count, seed=0, noise=0.1):
    """Return three kinds of loops, each with its own length and tempo."""
    rng, labels = np.random.default_rng(seed), np.arange(count) % 3
    recordings = []
    for label in labels:
        angle = 2 * np.pi * np.linspace(0, 1, rng.integers(14, 26)) ** rng.uniform(0.7, 1.4)
        loop = np.column_stack([np.cos(angle), np.sin([1, -1, 2][label] * angle)])
        recordings.append(loop + rng.normal(0, noise, loop.shape))
    return recordings, labels


X, y = gestures(12, noise=0.7)
NEW, y_new = gestures(30, seed=1)


@pytest.fixture(scope="module")
def model():
    return RecordingClassifier().fit(X, y)


def test_probabilities_and_slow_features(model):
    p, features = model.predict_proba(NEW), model.transform(X)
    assert_array_equal(model.predict(NEW), y_new)
    assert_array_equal(p.argmax(axis=1), y_new)
    assert_allclose(p.sum(axis=1), 1)
    assert_allclose(features.mean(axis=0), 0, **CLOSE)
    assert_allclose(np.cov(features.T), np.eye(2), **CLOSE)
    within = sum(np.var(features[y == label], axis=0, ddof=1) for label in range(3)) / 3
    assert_allclose(model.delta_values_, 2 * within, rtol=0.02)
    assert sum(choice.weight for choice in model.choices_) == pytest.approx(1)


def test_order_company_threads_and_pickling_change_nothing(model):
    p = model.predict_proba(NEW)
    assert_array_equal(RecordingClassifier().fit(X[::-1], y[::-1]).predict_proba(NEW), p)
    assert_allclose(model.predict_proba(NEW[4:5]), p[4:5], **CLOSE)
    with threadpool_limits(2):
        many = pickle.loads(pickle.dumps(model)).predict_proba(NEW * 3)
    assert_allclose(many, np.tile(p, (3, 1)), **CLOSE)


def test_units_and_offsets_change_nothing(model):
    def converted(recordings):
        return [one * [1e-6, 1e4] + [1.0, -1e9] for one in recordings]

    other = RecordingClassifier().fit(converted(X), y)
    assert_allclose(other.predict_proba(converted(NEW)), model.predict_proba(NEW), **CLOSE)


def test_flat_short_holed_and_wild_recordings():
    recordings, labels = gestures(12)
    recordings[0][3, 1], recordings[1][5, 0] = np.nan, 1e12
    odd = [np.full((20, 2), 0.3), np.zeros((9, 2)), np.ones((1, 2))]

    def with_dead_channel(some):
        return [np.column_stack([one, np.full(len(one), 0.1)]) for one in some]

    model = RecordingClassifier(missing_values=None)
    model.fit(with_dead_channel(recordings + odd), [*labels, 3, 3, 3])
    assert model.score(with_dead_channel(NEW), y_new) == 1
    assert_array_equal(model.predict(with_dead_channel([np.full((5, 2), 0.5)])), [3])


@pytest.mark.parametrize("steps", [1, 12])
def test_flat_recordings_are_told_apart_by_their_level(steps):
    levels = np.array([0.0, 0.1, 0.2, 1.0, 1.1, 1.2])
    model = RecordingClassifier().fit(np.outer(levels, np.ones(steps)), levels > 0.5)
    assert_array_equal(model.predict([[0.15], [0.9, 0.9]]), [False, True])


def test_identical_recordings_give_the_commoner_class():
    model = RecordingClassifier().fit(np.ones((8, 10, 2)), [0] * 6 + [1] * 2)
    assert_array_equal(model.predict(NEW[:2]), 0)


def test_one_example_a_class():
    model = RecordingClassifier().fit(*gestures(3))
    assert model.score(NEW, y_new) == 1
    assert model.predict_proba(NEW).max(axis=1).mean() > 0.8
    assert np.isnan(model.left_out_error_)


def test_a_column_is_not_taken_for_many_recordings():
    model = RecordingClassifier().fit([one[:, 1] for one in X], y)
    with pytest.raises(ValueError, match=r"as \[recording\]"):
        model.predict(NEW[0][:, 1:])


def test_a_recording_in_absurd_units_gets_finite_probabilities():
    model = RecordingClassifier().fit([1e-90 * one for one in X], y)
    assert np.isfinite(model.predict_proba([1e90 * NEW[0]])).all()


@pytest.mark.parametrize("cue", ["timing", "vibration", "duration"])
def test_each_cue_alone_is_enough(cue):
    rng, labels = np.random.default_rng(0), np.arange(70) % 2

    def recording(label):
        if cue == "duration":
            return np.linspace(0, rng.uniform(1, 2), rng.integers(40, 50) + 30 * label)
        if cue == "vibration":
            return np.sin((1.6 + 0.6 * label) * np.arange(200) + rng.uniform(0, 7))
        bump = np.exp(-((np.arange(40) - 18 - 2 * label) ** 2) / 8)
        return rng.uniform(1, 2) * bump + rng.normal(0, 0.1, 40)

    recordings = [recording(label) for label in labels]
    model = RecordingClassifier().fit(recordings[:16], labels[:16])
    assert model.score(recordings[16:], labels[16:]) >= 0.95
    assert cue != "timing" or model.choices_[0].space == "timing"


def test_virtual_patterns_do_not_give_their_original_away():
    rng = np.random.default_rng(0)
    walks, labels = rng.standard_normal((90, 16, 2)).cumsum(axis=1), np.arange(90) % 3
    model = RecordingClassifier(spatial=[0, 1]).fit(walks[:60], labels[:60])
    assert model.n_virtual_patterns_ == 4
    assert model.left_out_error_ > 0.45
    assert model.predict_proba(walks[60:]).max(axis=1).mean() < 0.5


def test_virtual_patterns_are_made_for_few_examples(model):
    many = gestures(33)
    assert model.n_virtual_patterns_ == 2
    assert RecordingClassifier().fit(*many).n_virtual_patterns_ == 0
    assert RecordingClassifier(virtual_patterns=True).fit(*many).n_virtual_patterns_ == 2
    assert RecordingClassifier(virtual_patterns=False).fit(X, y).n_virtual_patterns_ == 0


@pytest.mark.parametrize("landmarks", [1000, 40])
def test_groups_make_the_promise_hold_for_new_people(landmarks, monkeypatch):
    """Everyone has a private sign for each class, so nothing carries over to others."""
    monkeypatch.setattr(train, "LANDMARKS", landmarks)
    rng = np.random.default_rng(0)
    signs = rng.standard_normal((14, 1, 16, 2))
    recordings = (signs + rng.normal(0, 0.7, (14, 6, 16, 2))).reshape(-1, 16, 2)
    people, labels = np.divmod(np.arange(84) // 6, 2)
    naive = RecordingClassifier().fit(recordings, labels)
    wary = RecordingClassifier().fit(recordings, labels, groups=people)
    strangers = rng.standard_normal((30, 16, 2))
    assert naive.left_out_error_ < 0.15 and wary.left_out_error_ > 0.3
    sure = [one.predict_proba(strangers).max(axis=1).mean() for one in (wary, naive)]
    assert sure[0] < 0.65 < sure[1]


def test_a_weight_counts_as_repeats():
    weights = np.array([0, 1, 2, 3] * 3)
    # All of one length, since repeats would move the median.
    even = [one[:14] for one in X]
    repeated = RecordingClassifier().fit(np.repeat(even, weights, axis=0), y.repeat(weights))
    weighted = RecordingClassifier().fit(even, y, sample_weight=weights)
    assert_allclose(weighted.predict_proba(NEW), repeated.predict_proba(NEW), atol=1e-9)


def test_class_weight_favours_a_class(model):
    unclear = gestures(30, seed=2, noise=1)[0]
    favoured = RecordingClassifier(class_weight={2: 20}).fit(X, y).predict_proba(unclear)
    assert favoured[:, 2].mean() > model.predict_proba(unclear)[:, 2].mean() + 0.1


@pytest.mark.parametrize("virtual", [False, True])
def test_recordings_beyond_the_landmarks_are_learnt_too(virtual, monkeypatch):
    monkeypatch.setattr(train, "LANDMARKS", 24)
    monkeypatch.setattr(train, "_BATCH", 70)
    (recordings, labels), test = gestures(150, noise=1.2), gestures(150, seed=1, noise=1.2)
    model = RecordingClassifier(virtual_patterns=virtual).fit(recordings, labels)
    few = RecordingClassifier(virtual_patterns=False).fit(recordings[:24], labels[:24])
    assert len(pickle.dumps(model)) < 1.1 * len(pickle.dumps(few))
    assert model.score(*test) > few.score(*test)
    if not virtual:
        assert_allclose(np.cov(model.transform(recordings).T), np.eye(2), **CLOSE)


def test_frames_and_scikit_learn():
    frames = [pd.DataFrame(one, columns=["x", "y"]) for one in NEW]
    model = RecordingClassifier(spatial=["x", "y"]).set_output(transform="pandas")
    features = model.fit_transform(frames[:9], y_new[:9])
    assert list(features) == ["recordingclassifier0", "recordingclassifier1"]
    assert model.score([frame[["y", "x"]] for frame in frames], y_new) == 1
    people = np.arange(30) // 15
    options = {"groups": people, "cv": GroupKFold(2)}
    assert_array_equal(cross_val_score(RecordingClassifier(), NEW, y_new, **options), 1)


@pytest.mark.parametrize(
    ("recordings", "message"),
    [
        ([np.ones((9, 3))], r"3 channel\(s\), but the model has 2"),
        (np.ones((4, 2, 30)), "channels x time"),
        (np.ones((30, 2)), r"a single one as \[recording\]"),
    ],
)
def test_wrong_channels(model, recordings, message):
    with pytest.raises(ValueError, match=message):
        model.predict(recordings)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"spatial": [0]}, "2 or 3 channels"),
        ({"spatial": "xy"}, "2 or 3 channels"),
        ({"spatial": [0, 2]}, "from 0 to 1"),
        ({"spatial": [0, 0]}, "twice"),
        ({"spatial": ["x", "y"]}, "no names"),
        ({"virtual_patterns": "yes"}, "virtual_patterns"),
    ],
)
def test_a_refused_fit_leaves_no_model(options, message):
    model = RecordingClassifier(**options)
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_plots_show_the_data_and_keep_text_as_text():
    frames = [pd.DataFrame(one, columns=["$a$", "b"]) for one in X]
    figure = plot_recordings(frames, y, per_class=2)
    assert [len(axes.lines) for axes in figure.axes] == [4, 4, 4]
    assert_array_equal(figure.axes[1].lines[3].get_ydata(), X[4][:, 1])
    assert figure.legends[0].texts[0].get_text() == r"\$a\$"
    assert [axes.get_title() for axes in plot_virtual_patterns(X[0]).axes] == ["early", "late"]
    assert plot_recording_features(y[:, None], y).axes[0].get_ylabel() == "slow feature 1"
