"""The one rule for time: the order of the rows, coarse clocks, bursts and changes of rate."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import sklearn
from naive import signal
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sfa_tk.estimators import SFA

X = signal(3000, 3)
MINUTES = pd.date_range("2024", periods=3000, freq="min")
SHUFFLED = np.random.default_rng(0).permutation(3000)


@pytest.mark.parametrize("order", [SHUFFLED, np.arange(3000)[::-1]], ids=["shuffled", "reversed"])
@pytest.mark.parametrize("settings", [{}, {"delays": 2, "lag": 3}], ids=str)
def test_the_order_of_the_rows_does_not_matter(order, settings):
    log, groups = pd.DataFrame(X, MINUTES), np.arange(3000) // 1000
    expected = SFA(2, **settings).fit_transform(log, groups=groups)[order]
    found = SFA(2, **settings).fit_transform(log.iloc[order], groups=groups[order])
    assert_allclose(found, expected, atol=1e-9)
    lazy = SFA(2, **settings).fit_transform(
        da.from_array(X[order], chunks=1000), times=MINUTES[order], groups=groups[order]
    )
    assert_allclose(lazy.compute(scheduler="sync"), expected, atol=1e-9)


@pytest.mark.usefixtures("short_batches")
def test_chunks_may_come_newest_first():
    x, times, model = signal(15_000, 3)[::-1], np.arange(15_000)[::-1], SFA()
    for rows in np.split(np.arange(15_000), 10):
        model.partial_fit(x[rows], times=times[rows])
    assert_allclose(model.delta_values_, SFA().fit(x).delta_values_)


def test_a_counter_that_wraps_is_not_sorted():
    model = SFA().fit(X, times=np.arange(3000) % 60)
    assert_allclose(model.delta_values_, SFA().fit(X.reshape(50, 60, 3)).delta_values_)


@pytest.mark.parametrize(("machines", "in_turn"), [(2, True), (12, True), (2, False), (5, False)])
def test_machines_with_equal_times(machines, in_turn):
    logs, rng = [signal(500, 3, 0) for _ in range(machines)], np.random.default_rng(0)
    logs = [np.roll(log, 40 * i, axis=0) for i, log in enumerate(logs)]
    times, groups = np.tile(np.arange(500), machines), np.repeat(np.arange(machines), 500)
    order = np.lexsort((groups if in_turn else rng.random(len(times)), times))
    x = np.vstack(logs)[order]
    with pytest.raises(ValueError, match=r"share their time.*groups"):
        SFA().fit(x, times=times[order])
    model = SFA().fit(x, times=times[order], groups=groups[order])
    assert_allclose(model.delta_values_, SFA().fit(logs).delta_values_)


@pytest.mark.parametrize("rows_per_tick", [1.5, 2, 10, 100])
def test_a_clock_coarser_than_the_rows(rows_per_tick):
    kept = np.arange(3000) // 600 != 2
    model = SFA().fit(X[kept], times=np.arange(3000)[kept] // rows_per_tick)
    assert model.time_step_ == pytest.approx(1 / rows_per_tick, rel=0.01)
    assert_allclose(model.delta_values_, SFA().fit([X[:1200], X[1800:]]).delta_values_)


def test_a_daily_cycle_with_only_the_day_written():
    hours = np.arange(3000)
    x = np.column_stack([np.sin(2 * np.pi * hours / 24) + X[:, 0] / 100, X[:, 1]])
    assert SFA().fit(x, times=hours // 24).n_pairs_used_ == 2999


def test_shuffled_rows_with_a_coarse_clock_have_no_order():
    with pytest.raises(ValueError, match="share their time"):
        SFA().fit(X[SHUFFLED], times=SHUFFLED // 10)


def sampled(times):
    """Return a signal with a timescale of 600, at whole times."""
    noise = np.random.default_rng(0).normal(size=times.max() + 1)
    return lfilter([1], [1, -np.exp(-1 / 600)], noise)[times, None]


@pytest.mark.filterwarnings("ignore:Only .* pairs")
@pytest.mark.parametrize(("fast", "resolution"), [(1, 1), (30, 1), (1, 60)])
def test_a_burst_of_faster_rows(fast, resolution):
    times = np.r_[60 * np.arange(6000), 360_000 + fast * np.arange(5000)]
    model = SFA().fit(sampled(times), times=times // resolution * resolution)
    assert model.time_step_ == 60
    assert model.timescales_[0] * 60 == pytest.approx(600, rel=0.15)


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize(("first", "later"), [(1, 60), (60, 5)])
def test_partial_fit_across_a_change_of_rate(first, later, degree):
    times = np.r_[first * np.arange(5000), first * 5000 + later * np.arange(20_000)]
    x, model = sampled(times), SFA(1, degree=degree)
    for rows in np.split(np.arange(25_000), 5):
        model.partial_fit(x[rows], times=times[rows])
    whole = SFA(1, degree=degree).fit(x, times=times)
    assert model.time_step_ == whole.time_step_ == later
    assert_allclose(model.delta_values_, whole.delta_values_)


def test_a_model_reads_a_finer_or_coarser_clock_of_the_same_rows():
    fine, coarse = np.arange(3000) / 10, np.arange(3000) // 10
    expected = SFA(1, delays=2).fit_transform(X)
    for training, later in [(fine, coarse), (coarse, fine)]:
        model = SFA(1, delays=2).fit(X, times=training)
        assert_allclose(model.transform(X, times=later), expected, atol=1e-9)


def test_periods_and_durations_count_in_seconds():
    periods = MINUTES.to_period("min")
    assert SFA().fit(pd.DataFrame(X, periods)).time_step_ == 60
    for times in (pd.Series(periods), list(periods), MINUTES - MINUTES[0]):
        assert SFA().fit(X, times=times).time_step_ == 60


def test_pipelines_and_searches_hand_on_times_and_groups():
    groups = np.arange(3000) % 3
    x, times = X.reshape(3, 1000, 3).transpose(1, 0, 2).reshape(-1, 3), np.arange(3000) // 3
    times[1500:] += 50
    expected = SFA(1, delays=1).fit(x, times=times, groups=groups)
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(StandardScaler(), SFA(1, delays=1))
        y = pipeline.fit(x, times=times, groups=groups).transform(x, times=times, groups=groups)
        search = GridSearchCV(SFA(1), {"delays": [1]}, cv=GroupKFold(3))
        search.fit(x, times=times, groups=groups)
    assert_allclose(y, expected.transform(x, times=times, groups=groups), atol=1e-9)
    assert_allclose(search.best_estimator_.delta_values_, expected.delta_values_)
    assert search.best_score_ == pytest.approx(-expected.delta_values_[0], rel=0.3)
