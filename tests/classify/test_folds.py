"""The folds of a cross-validation: classes spread, groups whole, and stretches of time."""

import numpy as np
import pytest

from sfa_tk.core.classes.folds import assign_folds, stretch_folds


@pytest.mark.parametrize("seed", range(5))
def test_every_fold_holds_its_share_of_every_class(seed):
    labels = np.random.default_rng(seed).choice(list("abcd"), 61, p=[0.6, 0.3, 0.07, 0.03])
    folds = assign_folds(labels, None, 5, seed)
    for label in set(labels):
        assert np.ptp(np.bincount(folds[labels == label], minlength=5)) <= 1
    assert np.ptp(np.bincount(folds)) <= 1
    assert (folds != assign_folds(labels, None, 5, seed + 1)).any()


@pytest.mark.parametrize("divide", [assign_folds, stretch_folds])
@pytest.mark.parametrize("sizes", [[1, 99], [99, 1], [5] * 3, [1, 2, 40, 3, 9, 9, 1, 20]])
def test_groups_stay_whole_and_no_fold_is_empty(divide, sizes):
    groups = np.repeat([f"g{number}" for number in range(len(sizes))], sizes)
    keys = np.arange(len(groups)) % 3 if divide is assign_folds else np.arange(len(groups))
    folds = divide(keys, groups, 5)
    assert len(set(zip(groups, folds))) == len(sizes)
    assert np.bincount(folds).all()
    assert 1 <= folds.max() < 5


def test_stretches_follow_the_times_and_not_the_rows():
    minutes = np.random.default_rng(0).permutation(103)
    folds = stretch_folds(np.datetime64("2024-05-01T00:00") + minutes**2, None, 5)
    assert (np.diff(folds[np.argsort(minutes)]) >= 0).all()
    assert sorted(np.bincount(folds)) == [20, 20, 21, 21, 21]


def test_equal_times_share_a_stretch():
    times = np.array([7.5, 2, 2, 2, 9, 7.5])
    assert stretch_folds(times, None, 2).tolist() == [1, 0, 0, 0, 1, 1]
