"""The probabilities that a few people's recordings give for a new person."""

import numpy as np

from sfa_tk.estimators import RecordingClassifier


def test_many_clear_recordings_by_two_people_give_confidence():
    rng, labels = np.random.default_rng(0), np.arange(120) % 2
    waves = np.sin(np.outer(labels + 1, np.linspace(0, 6, 30))) + rng.normal(0, 0.3, (120, 30))
    model = RecordingClassifier().fit(waves[:80], labels[:80], groups=np.arange(80) // 40)
    right = model.predict_proba(waves[80:])[np.arange(40), labels[80:]]
    # By the rule of succession, 80 successes give 81 / 82, and one for each person and class 5 / 6.
    assert abs(right.mean() - 81 / 82) < 0.01
