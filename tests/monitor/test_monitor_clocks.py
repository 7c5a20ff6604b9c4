"""Logs whose times come in another order, step or type than those of training."""

import datetime
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plants import plant
from threadpoolctl import threadpool_limits

from sfa_tk.estimators import SFA, SFAMonitor


@pytest.fixture
def logs():
    index = pd.date_range("2024-03-30", periods=1300, freq="min", tz="Europe/Berlin")
    log = pd.DataFrame(plant(1300), index=index)
    log.iloc[1100:1150, 2] = log.iloc[1100, 2]
    return log[:1000], log[1000:].drop(index[1200:1210])


def test_a_monitor_reads_a_log_from_its_oldest_row(logs):
    train, new = logs
    monitor = SFAMonitor().fit(train)
    expected = monitor.statistics(new).score
    assert_allclose(SFAMonitor().fit(train[::-1]).update(new).score, expected, rtol=1e-6)
    assert_allclose(monitor.statistics(new[::-1]).score[::-1], expected)
    assert_allclose(monitor.statistics([new, new[::-1]])[1].score[::-1], expected)
    mixed = new[::-1].iloc[np.arange(2 * len(new)) // 2]
    assert_allclose(monitor.statistics(mixed, groups=[0, 1] * len(new)).score[::-2], expected)
    assert [e[:3] for e in monitor.episodes(new[::-1])] == [e[:3] for e in monitor.episodes(new)]


@pytest.mark.parametrize("direction", [1, -1])
def test_delays_follow_the_direction_of_training(logs, direction):
    train, new = (log[::direction] for log in logs)
    model = SFA(2, delays=2).fit(train)
    assert_allclose(model.transform(new[::-1])[::-1], model.transform(new), equal_nan=False)
    assert model.score(new[::-1]) == pytest.approx(model.score(new))


def test_another_time_step_is_named(logs):
    train, new = logs
    for method in (SFAMonitor().fit(train).predict, SFA(delays=1).fit(train).transform):
        with pytest.warns(UserWarning, match="usually 300 apart.* were 60 apart"):
            method(new[::5])


def test_shuffled_rows_are_sorted(logs):
    train, new = logs
    monitor, shuffled = SFAMonitor().fit(train), new.sample(frac=1, random_state=0)
    assert_allclose(SFAMonitor().fit(train.sample(frac=1, random_state=0)).limits_, monitor.limits_)
    scores = pd.Series(monitor.score_samples(shuffled), shuffled.index)
    assert_allclose(scores.sort_index(), monitor.score_samples(new))


def test_a_weak_fault_shows_although_rows_are_skipped():
    x, times = plant(2600), np.arange(2600)
    monitor = SFAMonitor().fit(x[:2000], times=times[:2000])
    x[2000:, 0] += 1.5 * monitor.smallest_offsets_[0]
    kept = times[2000:][times[2000:] % 6 > 0]
    report = monitor.statistics(x[kept], times=kept)
    assert report.alarm.mean() > 0.8
    assert monitor.statistics(x[kept], groups=kept // 6).alarm.mean() < 0.4


def test_a_frozen_sensor_shows_at_half_the_rate_and_through_missing_values(logs):
    train, new = logs
    monitor, new = SFAMonitor().fit(train), new[:100].copy()
    new.iloc[:, 1] = train[1].mean()
    with pytest.warns(UserWarning, match="usually 120 apart"):
        assert (monitor.statistics(new[::2])["frozen"][5:] > 1).all()
    new.iloc[1::2, 1] = np.nan
    assert_allclose(monitor.statistics(new)["frozen"][::2], np.arange(50) / 4)
    assert not monitor.statistics(new)["frozen"][1::2].any()


@pytest.mark.filterwarnings("error")
def test_times_as_objects_and_text(logs):
    new = logs[1]
    seconds = (new.index - new.index[0]).total_seconds().to_numpy()
    whole, durations = seconds.astype(int), [datetime.timedelta(seconds=s) for s in seconds]
    dates = new.index.to_pydatetime()
    for times in (
        seconds.astype(object),
        whole.astype(object),
        whole.astype(str),
        durations,
        dates,
    ):
        model = SFA(1).fit(new.to_numpy(), times=times)
        assert (model.time_step_, model.n_pairs_used_) == (60, len(new) - 2)


@pytest.mark.parametrize("dtype", [object, "date32[pyarrow]", "timestamp[s, tz=UTC][pyarrow]"])
def test_an_index_of_other_dates_shows_its_gaps(dtype):
    if dtype is not object:
        pytest.importorskip("pyarrow")
    days = pd.date_range("2020", periods=110, tz="UTC").delete(range(50, 60))
    index = pd.Index(days if "tz" in str(dtype) else days.date, dtype=dtype)
    model = SFA(1).fit(pd.DataFrame(plant(100), index=index))
    assert (model.time_step_, model.n_pairs_used_) == (86400, 98)


def test_episodes_of_a_list_keep_the_time_zone(logs):
    train, new = logs
    monitor = SFAMonitor().fit(train)
    expected = monitor.episodes([new, new])
    assert expected
    for times in ([new.index, new.index], new.index.append(new.index)):
        assert monitor.episodes([new, new], times=times) == expected


def test_a_dask_array_is_never_in_memory_whole():
    array = pytest.importorskip("dask.array")
    x = array.random.default_rng(0).standard_normal((120_000, 60), chunks=(1000, 60))
    monitor = SFAMonitor().fit(x[:2000])
    with threadpool_limits(1):
        expected = monitor.score_samples(x[:5000].compute())
    tracemalloc.start()
    with threadpool_limits(1):  # Each further thread holds a block of its own.
        scores = monitor.score_samples(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 2
    assert_array_equal(scores[:5000], expected)
