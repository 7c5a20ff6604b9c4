"""False alarms come at the rate that was asked for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from plants import alarm_rate, plant
from scipy.signal import lfilter

from sfa_tk.core.monitor import train
from sfa_tk.core.monitor.limits import joint_limits, unseen_range
from sfa_tk.estimators import SFAMonitor


def mean_rate(rows, seeds, rate=0.01, new=1000, **kind):
    runs = (plant(rows + new, seed=seed, **kind) for seed in range(seeds))
    return np.mean([alarm_rate(SFAMonitor(rate).fit(x[:rows]), x[rows:]) for x in runs])


@pytest.mark.parametrize("kind", ["plain", "heavy", "collinear", "quantised"])
def test_the_rate_holds_with_few_rows(kind):
    assert 0.0005 < mean_rate(200, 15, kind=kind) <= 0.015


@pytest.mark.parametrize(("rows", "columns"), [(200, 8), (500, 20)])
def test_the_rate_holds_when_training_spans_a_few_time_constants(rows, columns):
    noise = np.random.default_rng(0).standard_normal((20, rows + 1500, columns))
    runs = lfilter([1], [1, -0.99], noise, axis=1)[:, 500:]
    assert np.mean([alarm_rate(SFAMonitor().fit(x[:rows]), x[rows:]) for x in runs]) <= 0.015


def test_the_rate_holds_when_noise_hides_how_slow_the_sources_are():
    rng = np.random.default_rng(0)
    sources = lfilter([1], [1, -0.99], rng.standard_normal((40, 1700, 4)), axis=1)[:, 500:]
    runs = sources @ rng.standard_normal((40, 4, 8)) + rng.standard_normal((40, 1200, 8))
    assert np.mean([alarm_rate(SFAMonitor().fit(x[:200]), x[200:]) for x in runs]) <= 0.015


@pytest.mark.parametrize(("kind", "rate"), [("plain", 0.01), ("heavy", 0.01), ("collinear", 0.1)])
def test_the_rate_is_reached_with_many_rows(kind, rate):
    assert_allclose(mean_rate(30_000, 1, rate, 30_000, kind=kind), rate, rtol=0.25)


def test_a_sample_of_a_long_record_covers_all_of_it(monkeypatch):
    monkeypatch.setattr(train, "_ALARM_ROWS", 100)
    monkeypatch.setattr(train, "_RUN_ROWS", 100)
    x = plant(28_000)
    x[np.arange(len(x)) % 2000 >= 1000] *= 2
    assert 0 < alarm_rate(SFAMonitor(0.05).fit(x[:14_000]), x[14_000:]) < 0.075


def test_short_training_sequences_give_limits_for_long_ones():
    x = plant(12_000)
    assert_allclose(SFAMonitor().fit(x.reshape(-1, 6, 6)).limits_, SFAMonitor().fit(x).limits_, 0.1)


def test_a_switch_that_moved_in_one_fold_may_move_again():
    x = plant(1400)
    x[:, 0] = np.isin(np.arange(1400) % 700, range(20, 50))
    assert alarm_rate(SFAMonitor().fit(x[:700]), x[700:]) < 0.015


def test_a_lone_switch_does_not_alarm_by_rounding():
    x = np.tile([0.1, 0.7], 200)[:, None]
    assert alarm_rate(SFAMonitor().fit(x), x) == 0


def test_independent_statistics_share_the_rate_and_copies_do_not():
    values = np.random.default_rng(0).exponential(size=(100_000, 4))
    shares = np.array([1, 2, 3, 4])
    assert_allclose(joint_limits(values, 0.02, shares), -np.log(0.002 * shares), rtol=0.03)
    assert_allclose(joint_limits(values[:, [0] * 4], 0.02, np.ones(4)), -np.log(0.02), rtol=0.03)


@pytest.mark.parametrize("run", [1, 10])
def test_a_power_law_is_extrapolated_beyond_the_data(run):
    # y exceeds a level with the probability 1 / level², and keeps each value for `run` rows.
    rng = np.random.default_rng(0)
    samples = (np.repeat(rng.random(100) ** -0.5, run)[:, None] for _ in range(400))
    rate = np.mean([joint_limits(y, 0.002, np.ones(1))[0] ** -2 for y in samples])
    assert 0.001 < rate < 0.003


def test_the_allowance_for_unseen_levels_vanishes():
    assert_allclose(
        unseen_range(np.array([0.1]), 800, 0.01), (3.169 / 2.576) ** 2, rtol=1e-3
    )  # Tables of t
    assert unseen_range(np.array([0.1]), 1_000_000, 0.01) < 1.001
