"""A small fitted estimator of every kind, and what each answers."""

import numpy as np
import pandas as pd
from naive import blobs, signal

from sfa_tk.estimators import (
    SFA,
    RecordingClassifier,
    SFAClassifier,
    SFAMonitor,
    SFARegressor,
    SpaceFolding,
)

ROWS, CODES = blobs(60, 3, 3)
LABELS = np.array(["a", "b ", "é"])[CODES]
SERIES = signal(400, 3)
GAPPY = np.where(np.arange(400)[:, None] == 20, np.nan, SERIES)


def named(x):
    return pd.DataFrame(x, columns=["p", "größe", "r"])


RECORDINGS = [named(SERIES[30 * i : 31 * i + 20] * (1 + i % 2)) for i in range(9)]
MIXED = named(np.where(ROWS > 2, np.nan, ROWS)).assign(
    kind=["ä", "b", None, "c"] * 15, name=[f"n{i}" for i in range(60)]
)
# Each gives a fitted estimator and the input to try it on.
CASES = {
    "sfa_linear": lambda: (SFA().fit(named(SERIES)), named(SERIES[:30] + 0.3)),
    "sfa_delays": lambda: (
        SFA(2, degree=2, lag=2, delays=1, delay_step=2).fit(GAPPY, times=np.arange(400) / 2),
        GAPPY[:30],
    ),
    "classifier": lambda: (SFAClassifier().fit(named(ROWS), LABELS), named(ROWS + 0.3)),
    "classifier_tails": lambda: (SFAClassifier().fit(np.exp(2 * ROWS), CODES > 0), np.exp(ROWS)),
    "classifier_cubic": lambda: (SFAClassifier(3, shrinkage=0).fit(ROWS, CODES / 2), ROWS + 0.3),
    "classifier_mixed": lambda: (SFAClassifier(missing_values=-1).fit(MIXED, LABELS), MIXED[::-1]),
    "regressor": lambda: (SFARegressor().fit(MIXED, ROWS[:, 0] * ROWS[:, 2]), MIXED[::-1]),
    "regressor_targets": lambda: (SFARegressor(2).fit(ROWS, np.sin(ROWS[:, :2])), ROWS + 0.3),
    "monitor": lambda: (SFAMonitor().fit(named(SERIES)), named(GAPPY[:30] * 1.5)),
    "recordings": lambda: (
        RecordingClassifier(virtual_patterns=False).fit(RECORDINGS[:4], list("abab")),
        RECORDINGS[6:],
    ),
    "folding": lambda: (SpaceFolding("class", tol=0.01).fit(ROWS, LABELS), ROWS + 0.3),
}


def answers(estimator, x):
    methods = ("transform", "predict", "predict_proba", "score_samples", "decision_function")
    return {name: getattr(estimator, name)(x) for name in methods if hasattr(estimator, name)}


def assert_same(result, expected, atol=1e-11):
    if isinstance(expected, dict):
        assert result.keys() == expected.keys()
        for key in expected:
            assert_same(result[key], expected[key], atol)
    elif isinstance(expected, (np.ndarray, pd.DataFrame)):
        result, expected = np.asarray(result), np.asarray(expected)
        assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(result, expected, atol=atol, rtol=atol)
        else:
            np.testing.assert_array_equal(result, expected)
    elif isinstance(expected, tuple):
        assert type(result) is type(expected)
        assert_same(dict(enumerate(result)), dict(enumerate(expected)), atol)
    else:
        np.testing.assert_equal(result, expected)
