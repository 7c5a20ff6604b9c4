"""Tables with more columns than rows."""

import numpy as np
from sklearn.model_selection import train_test_split

from sfa_tk.estimators import SFAClassifier


def error(X, y, rows, draws):
    errors = []
    for seed in range(draws):
        known, new, labels, truth = train_test_split(
            X, y, train_size=rows, stratify=y, random_state=seed
        )
        errors.append(1 - SFAClassifier().fit(known, labels).score(new, truth))
    return np.mean(errors)


def wide_table(telling, shift):
    y = np.arange(460) % 2
    X = np.random.default_rng(0).normal(size=(len(y), 1000))
    X[:, :telling] += shift * y[:, None] * (-1) ** np.arange(telling)
    return X, y


def test_one_telling_column_is_found_among_more_columns_than_rows():
    X, y = wide_table(1, 3.3)
    X[:, 0] /= 1000
    assert error(X, y, 60, 3) < 0.08  # the best possible is 0.05


def test_many_weak_columns_of_a_wide_table_are_not_traded_for_the_luckiest():
    assert error(*wide_table(100, 0.6), 60, 8) < 0.06


def test_two_strong_columns_do_not_silence_many_weak_ones():
    X, y = wide_table(1000, 0.25)
    X[:, :2] += 2 * y[:, None] * [1, -1]
    assert error(X, y, 60, 3) < 0.025  # the two alone give 0.056
