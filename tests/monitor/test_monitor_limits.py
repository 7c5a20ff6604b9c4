"""False alarms come at the rate that was asked for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from plants import alarm_rate, plant
from scipy.signal import lfilter

from sfa_tk.core.monitor import normal_rows
from sfa_tk.core.monitor.memory import running_sums
from sfa_tk.estimators import SFAMonitor


def mean_rate(rows, seeds, rate=0.01, new=1000, **kind):
    runs = (plant(rows + new, seed=seed, **kind) for seed in range(seeds))
    return np.mean([alarm_rate(SFAMonitor(rate).fit(x[:rows]), x[rows:]) for x in runs])


@pytest.mark.parametrize("kind", ["plain", "heavy", "collinear", "quantised"])
def test_the_rate_holds_with_few_rows(kind):
    assert mean_rate(200, 15, kind=kind) <= 0.011
    x = plant(400, kind=kind)
    x[200:, 0] += 10 * x[:, 0].std()
    assert alarm_rate(SFAMonitor().fit(x[:200]), x[200:]) > 0.9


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
    monkeypatch.setattr(normal_rows, "MOST_WINDOWS", 2500)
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


def test_a_plant_that_keeps_changing_gets_wider_limits():
    x = plant(2400, 12)
    for sensor in range(5):
        x[400 * sensor + 100 : 400 * sensor + 300, sensor] += 80 * np.hanning(200)
    x[2000:, 5] += 3 * np.hanning(400)
    assert alarm_rate(SFAMonitor().fit(x[:2000]), x[2000:]) < 0.01


def test_a_lone_switch_does_not_alarm_by_rounding():
    x = np.tile([0.1, 0.7], 200)[:, None]
    assert alarm_rate(SFAMonitor().fit(x), x) == 0


def test_the_limits_do_not_depend_on_the_order_or_the_signs_of_the_columns():
    x = plant(150, 10)
    other = SFAMonitor().fit(-x[:, ::-1])
    assert_allclose(other.limits_, SFAMonitor().fit(x).limits_, rtol=1e-5)


@pytest.mark.parametrize("rows", [1, 15, 16, 17, 300])
def test_running_sums_equal_their_recurrence(rows):
    rng = np.random.default_rng(rows)
    added, kept, last = rng.normal(size=(rows, 3)), rng.choice([0, 0.5, 0.9], rows), np.ones(3)
    found = running_sums(added.copy(), kept, last)
    expected = [last := share * last + row for share, row in zip(kept, added)]
    assert_allclose(found, expected, atol=1e-12)
