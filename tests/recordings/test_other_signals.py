"""Signals that are not gestures, rare classes, and recordings like none in training."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sfa_tk.core.recordings import train
from sfa_tk.estimators import RecordingClassifier


def tones(frequencies, count, lengths, seed):
    """Return noisy tones of any phase, with their frequencies in cycles per 1,000 steps."""
    rng, labels = np.random.default_rng(seed), np.tile(frequencies, count)
    steps = (np.arange(rng.integers(*lengths)) for _ in labels)
    waves = (np.sin(2e-3 * np.pi * f * t + rng.uniform(0, 7)) for f, t in zip(labels, steps))
    return [wave / 2 + rng.standard_normal(len(wave)) for wave in waves], labels


@pytest.mark.parametrize(
    ("lengths", "landmarks"), [((2048, 2049), 1000), ((9000, 30_000), 1000), ((900, 1100), 10)]
)
def test_tones_near_the_sampling_limit(lengths, landmarks, monkeypatch):
    monkeypatch.setattr(train, "LANDMARKS", landmarks)
    model = RecordingClassifier().fit(*tones([410, 440], 7, lengths, 0))
    assert model.score(*tones([410, 440], 15, lengths, 1)) == 1
    assert model.choices_[0].space == "spectrum"


def test_small_features_at_any_time():
    """Teeth that rise or fall slowly have one spectrum, and vanish at a low resolution."""
    rng, labels = np.random.default_rng(0), np.arange(50) % 2
    signals = rng.normal(0, 0.1, (50, 1500)) + rng.normal(0, 0.05, (50, 1500)).cumsum(axis=1)
    for signal, label in zip(signals, labels):
        for start in rng.integers(0, 1490, 60):
            signal[start : start + 5] += np.linspace(-1, 1, 5) * (2 * label - 1)
    model = RecordingClassifier().fit(signals[:22], labels[:22])
    assert model.score(signals[22:], labels[22:]) > 0.9
    assert model.choices_[0].space == "detail"


def strokes(labels, seed):
    """Return smooth paths that scatter widely about one for each of five classes."""
    rng, waves = np.random.default_rng(seed), np.cos(np.outer(range(6), np.linspace(0, np.pi, 40)))
    weights = np.random.default_rng(0).standard_normal((5, 2, 6))[labels]
    return ((weights + rng.normal(0, 0.6, weights.shape)) @ waves).swapaxes(1, 2)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_class_with_one_example_is_found(class_weight):
    labels, found, others = np.arange(100) % 5, [], []
    new = strokes(labels, 9)
    for rare in range(5):
        known = np.append(labels[labels != rare], rare)
        model = RecordingClassifier(class_weight=class_weight).fit(strokes(known, rare + 1), known)
        right = model.predict(new) == labels
        found.append(right[labels == rare].mean())
        others.append(right[labels != rare].mean())
    assert np.mean(found) > 0.5 and np.mean(others) > 0.85


@pytest.mark.parametrize("landmarks", [1000, 30])
def test_probabilities_are_flat_far_from_the_training_recordings(landmarks, monkeypatch):
    monkeypatch.setattr(train, "LANDMARKS", landmarks)
    labels = np.arange(60) % 4 % 3
    model, new = RecordingClassifier().fit(strokes(labels, 1), labels), strokes(labels, 2)
    assert model.predict_proba(new).max(axis=1).mean() > 0.85
    noise = np.random.default_rng(0).normal(0, new.std(), new.shape)
    for junk in (noise, 1000 * new, new / 1000, new + 100):
        p = model.predict_proba(junk)
        assert_allclose(p, 1 / 3, atol=0.02)
        assert_array_equal(p.argmax(axis=1), model.predict(junk))


def test_wrong_labels_raise_the_shrinkage():
    rng, labels = np.random.default_rng(0), np.arange(150) % 5
    wrong = np.where(rng.random(150) < 0.5, rng.permutation(labels), labels)
    clean, noisy = (RecordingClassifier().fit(strokes(labels, 1), y) for y in (labels, wrong))
    assert clean.choices_[0].shrinkage < 0.3 <= noisy.choices_[0].shrinkage
    assert noisy.score(strokes(labels, 2), labels) > 0.8


def test_near_copies_leave_together_although_their_quiet_bands_differ():
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(30) % 2, 3)
    originals = np.repeat(strokes(np.zeros(30, dtype=int), 1), 3, axis=0)
    model = RecordingClassifier().fit(originals + rng.normal(0, 0.1, originals.shape), labels)
    assert model.left_out_error_ > 0.3
