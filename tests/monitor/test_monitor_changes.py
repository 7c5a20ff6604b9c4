"""An operator accepts a change as normal, or shelves a sensor."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from plants import alarm_rate, assert_rounded, plant

from sfa_tk.core.monitor import normal_rows
from sfa_tk.estimators import SFAMonitor

SHIFT = np.array([0, 0, 6.0, 0, 0, 0])


@pytest.fixture
def x():
    return plant(4000)


@pytest.fixture
def monitor(x):
    return SFAMonitor().fit(x[:2000])


def test_an_accepted_change_is_normal_and_later_faults_show(monitor, x):
    changed = x[2000:] + SHIFT
    assert alarm_rate(monitor, changed) > 0.99
    monitor.partial_fit(changed[:200])
    assert max(alarm_rate(monitor, changed[200:]), alarm_rate(monitor, x[2000:])) < 0.02
    assert alarm_rate(monitor, changed + SHIFT[::-1]) > 0.95


def test_a_few_accepted_rows_count_among_many_and_stay_accepted():
    x = plant(21_000)
    monitor = SFAMonitor().fit(x[:20_000]).partial_fit(x[20_000:20_020] + SHIFT)
    assert alarm_rate(monitor, x[20_020:] + SHIFT) < 0.1
    assert alarm_rate(monitor.partial_fit(x[20_020:20_500]), x[20_500:] + SHIFT) < 0.1


def test_the_first_partial_fit_is_a_fit(monitor, x):
    assert_allclose(SFAMonitor().partial_fit(x[:2000]).limits_, monitor.limits_)


def test_acceptance_ends_a_live_alarm_and_keeps_the_stream(monitor, x):
    changed = x[2000:] + SHIFT
    assert monitor.update(changed[:200]).alarm[-1]
    report = monitor.partial_fit(changed[:200]).update(changed[200:220])
    assert not report.alarm.any()
    assert_rounded(report["Q"], monitor.statistics(changed)["Q"][200:220])


def test_a_moved_constant_and_a_long_rest_can_be_accepted(x):
    x[:2500, 0], x[2500:, 0], x[2500:, 1] = 1, 2, 0.5
    monitor = SFAMonitor().fit(x[:2000])
    assert alarm_rate(monitor, x[3000:]) == 1
    assert alarm_rate(monitor.partial_fit(x[2500:3000]), x[3000:]) < 0.03


def test_memory_is_bounded_and_old_rows_still_count(x, monkeypatch):
    monkeypatch.setattr(normal_rows, "MOST_WINDOWS", 1000)
    monitor = SFAMonitor().fit(x[:2000])
    size = len(pickle.dumps(monitor))
    for _ in range(2):
        monitor.partial_fit(np.tile(x[2000:], (3, 1)) + SHIFT)
    assert len(pickle.dumps(monitor)) < 1.1 * size
    assert max(alarm_rate(monitor, x), alarm_rate(monitor, x + SHIFT)) < 0.03


def test_refused_rows_and_copies_change_nothing(monitor, x):
    expected = monitor.score_samples(x)
    with pytest.raises(ValueError, match="at least 3 consecutive rows"):
        monitor.partial_fit(x[:2])
    copy.copy(monitor).shelve("x0").partial_fit(x[2000:] + SHIFT)
    assert_allclose(monitor.score_samples(x), expected)


def test_a_shelved_sensor_is_ignored_but_not_missing(monitor, x):
    new, before = x[2000:], monitor.score_samples(x)
    expected = monitor.statistics(np.where(SHIFT, np.nan, new)).values
    assert monitor.shelve("x2").shelved_ == ["x2"]
    assert monitor.smallest_offsets_[2] == np.inf
    for value in (1e6, np.nan):
        new = np.where(SHIFT, value, new)
        assert_rounded(monitor.statistics(new).values, expected)
        assert 0 not in monitor.predict(new)
    assert_rounded([monitor.update(row).values for row in new[:20]], expected[:20])
    assert not monitor.contributions(new)[:, 2].any()
    assert alarm_rate(monitor, new + SHIFT[::-1]) > 0.95
    assert_allclose(monitor.unshelve("x2").score_samples(x), before)


def test_accepted_rows_teach_nothing_about_a_shelved_sensor(monitor, x):
    monitor.shelve("x2").partial_fit(x[2000:2500] + SHIFT).unshelve("x2")
    assert alarm_rate(monitor, x[2500:]) < 0.02
    assert alarm_rate(monitor, x[2500:] + SHIFT) > 0.99


def test_bad_shelving(monitor):
    with pytest.raises(ValueError, match="no sensor 'flow'"):
        monitor.shelve("x0", "flow")
    with pytest.raises(ValueError, match="every sensor"):
        monitor.shelve(*monitor.sensor_names_)
    assert monitor.shelved_ == []
