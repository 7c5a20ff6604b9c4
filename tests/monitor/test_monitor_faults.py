"""Faults raise alarms of the right kind, and the right sensors get the blame."""

from importlib.resources import files

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plants import alarm_rate, plant
from scipy.linalg import eigh
from scipy.signal import lfilter

from sfa_tk.estimators import SFAMonitor


@pytest.fixture(scope="module")
def monitor():
    return SFAMonitor().fit(plant(2600, 8)[:2000])


@pytest.fixture
def new():
    return plant(2600, 8)[2000:]


def longest(monitor, x):
    return max(monitor.episodes(x), key=lambda episode: episode.alarms)


def test_shangs_statistics_equal_their_definition(monitor, new):
    x = plant(2600, 8)[:2000]
    rows, steps = x[2:], np.diff(x[1:], axis=0)
    noise = 1.001e-3 * np.diag(rows.var(axis=0))
    A, B = steps.T @ steps / len(steps) + 2 * noise, np.cov(rows.T) + noise
    deltas, weights = eigh(A, B)
    slow = deltas < np.quantile(A.diagonal() / B.diagonal(), 0.9)
    y = (new - rows.mean(axis=0)) @ weights
    moves = (np.diff(new, axis=0) - steps.mean(axis=0)) @ weights
    report = monitor.statistics(new)
    for level, step, group in [("T2", "S2", slow), ("Te2", "Se2", ~slow)]:
        assert_allclose(report[level], y**2 @ group, rtol=1e-4)
        assert_allclose(report[step][1:], moves**2 / deltas @ group, rtol=1e-4)


def test_prediction_errors_are_those_of_the_true_model():
    # The sources drive each other, which no feature's own past can tell.
    noise = np.random.default_rng(0).standard_normal((50_000, 2))
    z = lfilter([1], [1, -0.9 * np.exp(1j)], noise @ [1, 1j])
    x = np.column_stack([z.real, z.real + z.imag])
    found = SFAMonitor().fit(x).statistics(x[:500])["Q"]
    assert_allclose(found[2:], (noise[2:500] ** 2).sum(axis=1), rtol=0.1, atol=0.1)


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (np.full(300, 0.5), "operating point"),
        (np.full(300, 20.0), "operating point"),
        (0.7 * np.sin(np.arange(300)), "dynamics"),
        (20 * np.sin(np.arange(300)), "dynamics"),
        (2 * np.sin(np.arange(300) / 20), "dynamics"),
    ],
)
def test_kind_and_culprit(monitor, new, fault, kind):
    new[300:, 2] += fault
    assert monitor.statistics(new).alarm[330:].mean() > 0.8
    episode = longest(monitor, new)
    assert (episode.kind, episode.sensors[0]) == (kind, "x2")


def test_a_frozen_sensor(monitor, new):
    new[300:, 5] = new[300, 5]
    report = monitor.statistics(new)
    assert np.flatnonzero(report["frozen"] > 1).tolist() == list(range(305, 600))
    assert np.mean(report.kind[305:] == "sensor") > 0.95
    episode = longest(monitor, new)
    assert episode[:4] == (305, 599, "sensor", ("x5",))
    assert (episode.statistic, episode.actual) == ("frozen", (new[300, 5],))


@pytest.mark.parametrize("trouble", ["frozen", "constant"])
def test_sensor_trouble_hides_no_process_alarm(trouble):
    x = np.column_stack([plant(2600, 8), np.zeros(2600)])
    monitor, new = SFAMonitor().fit(x[:2000]), x[2000:]
    new[50:, 5 if trouble == "frozen" else 8] = 3.0
    new[300:400, 2] += 3
    kinds = monitor.statistics(new).kind
    assert np.mean(kinds[100:300] == "sensor") > 0.95
    assert np.mean(kinds[330:400] == "operating point") > 0.9
    sensor, process = (episode for episode in monitor.episodes(new) if episode.alarms > 50)
    assert sensor[1:4] == (599, "sensor", ("x5" if trouble == "frozen" else "x8",))
    assert (process.start, process.sensors[0]) == (300, "x2")


def test_an_event_during_a_standing_alarm_has_its_own_episode(monitor, new):
    deviations = new.std(axis=0)
    new[20:, 2] += 30 * deviations[2]
    new[150:200, 6] += 8 * deviations[6]
    new[500:550, 6] -= 8 * deviations[6]
    standing, *events = (episode for episode in monitor.episodes(new) if episode.end > 20)
    assert (standing.start, standing.end, standing.sensors[0]) == (20, 599, "x2")
    assert [event.sensors for event in events] == [("x6",), ("x6",)]
    assert_allclose([event[:2] for event in events], [(155, 210), (505, 560)], atol=15)
    assert events[0].actual[0] - events[0].expected[0] == pytest.approx(8 * deviations[6], 0.2)


def test_an_episode_tells_actual_and_expected_values(monitor, new):
    true = new[:, 2].copy()
    new[300:, 2] += 5
    episode, report = longest(monitor, new), monitor.statistics(new)
    assert episode.statistic == report.names[np.argmax(report.values[300] / report.limits)]
    assert episode.actual[0] in new[300:, 2]
    assert episode.actual[0] - episode.expected[0] == pytest.approx(5, abs=1.5)
    actual, expected = monitor.compare(new, ["x2"])
    assert_array_equal(actual, new[:, [2]])
    assert np.std(expected[:, 0] - true) < 0.3 * true.std()
    assert_array_equal(monitor.compare(new, "x2")[1], expected)
    with pytest.raises(ValueError, match="each once"):
        monitor.compare(new, ["x2", "x2"])


def test_the_smallest_offsets_are_seen_and_much_smaller_ones_are_not(monitor, new):
    for sensor, offset in enumerate(monitor.smallest_offsets_):
        shift = offset * np.eye(8)[sensor]
        assert min(alarm_rate(monitor, new + shift), alarm_rate(monitor, new - shift)) > 0.4
        assert alarm_rate(monitor, new + 2 * shift) > 0.95
        assert alarm_rate(monitor, new + shift / 3) < 0.1


def test_a_counter_is_not_watched_as_a_level():
    x = plant(3000)
    x[:, 0] = np.cumsum(x[:, 0] > 0)
    monitor = SFAMonitor().fit(x[:1000])
    assert (monitor.counters_, monitor.smallest_offsets_[0]) == (["x0"], np.inf)
    assert alarm_rate(monitor, x[1000:]) < 0.02
    x[2000:, 0] = x[2000, 0]
    assert longest(monitor, x[1000:])[2:4] == ("sensor", ("x0",))
    with pytest.raises(ValueError, match="Pass its differences"):
        monitor.fit(x[:1000, :1])


@pytest.mark.parametrize("spoilt_by", ["spikes", "an excursion", "a change of level"])
def test_what_spoils_the_training_rows_does_not_blind_it(spoilt_by):
    x = plant(3300)
    train, new = x[:3000], x[3000:] + 4 * x[:, 0].std() * np.eye(6)[0]
    if spoilt_by == "spikes":
        train[10::60] += np.random.default_rng(0).normal(0, 200, (50, 6))
    elif spoilt_by == "an excursion":
        train[700:900, 3] += 80 * np.sin(np.linspace(0, np.pi, 200))
    else:
        train[:300, 3] += 1000
    assert alarm_rate(SFAMonitor().fit(train), new) > 0.9


def test_sensors_that_rest_in_training_may_rest():
    x = plant(4000)
    x[:, 0] = np.repeat(x[::5, 0], 5)
    x[:, 1] = np.arange(4000) // 200 % 2 * (np.arange(4000) < 1000)
    monitor = SFAMonitor().fit(x[:1000])
    assert monitor.statistics(x[1000:])["frozen"].max() == pytest.approx(4 / 20)


def test_a_spike_raises_no_lasting_alarm(monitor, new):
    before = monitor.predict(new)
    new[100, 0] = 1e9
    changed = np.flatnonzero(monitor.predict(new) != before)
    assert changed[0] == 100
    assert changed[-1] < 135


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("column", "change"), [(6, 1e-9), (7, 1e-3), (8, 0.01)])
def test_constants_and_exact_relations(dtype, column, change):
    x = plant(1500)
    x = np.column_stack([x, np.zeros(1500), np.full(1500, 20.1), x[:, 0] + 2 * x[:, 1] + 50])
    monitor = SFAMonitor().fit(x[:1000].astype(dtype))
    assert monitor.statistics(x[1000:].astype(np.float32))["relation"].max() < 1
    assert alarm_rate(monitor, x[1000:]) < 0.03
    x[1200:, column] += change
    assert monitor.statistics(x[1000:]).alarm[200:].all()
    suspects = {"x0", "x1", "x8"} if column == 8 else {f"x{column}"}
    assert set(longest(monitor, x[1000:]).sensors[: len(suspects)]) == suspects
    x[1200:, column] = np.nan
    assert monitor.statistics(x[1000:])["relation"].max() < 1


def test_signals_without_any_noise():
    t = np.arange(1500)
    x = np.column_stack([np.sin(0.3 * t), np.cos(0.11 * t)])
    monitor = SFAMonitor().fit(x[:1000])
    assert alarm_rate(monitor, x[1000:]) < 0.015
    x[1200, 0] += 0.05
    assert monitor.predict(x[1000:])[200] == -1


def test_units_and_offsets_do_not_matter(monitor, new):
    scale = 10.0 ** np.linspace(-9, 9, 8)
    other = SFAMonitor().fit((plant(2600, 8)[:2000] + 1e4) * scale)
    new[50:60, 1] = np.nan
    assert_allclose(other.limits_, monitor.limits_, rtol=1e-6)
    moved = (new + 1e4) * scale
    assert_allclose(other.statistics(moved).score, monitor.statistics(new).score, rtol=1e-6)
    assert_allclose(other.contributions(moved), monitor.contributions(new), rtol=1e-5)


def test_episodes_join_close_alarms(monitor, new):
    x = new[:200] / 2  # Too calm for any false alarm
    x[[100, 106, 150], 3] += 10
    report = monitor.statistics(x)
    first, second = (episode for episode in monitor.episodes(x) if episode.start >= 90)
    alarms = 100 + np.flatnonzero(report.alarm[100:150])
    assert (first.start, first.end, first.alarms) == (100, alarms[-1], len(alarms))
    assert (second.start, first.peak) == (150, report.score[alarms].max())
    starts = [episode.start for episode in monitor.episodes(x, pause=0)]
    assert_array_equal(starts, np.flatnonzero(np.diff(report.alarm, prepend=0) == 1))


def test_tennessee_eastman():
    with np.load(str(files("sfa_tk.data") / "sets" / "tennessee_eastman.npz")) as runs:
        monitor = SFAMonitor().fit(runs["train"])
        assert alarm_rate(monitor, runs["normal"]) <= 0.015
        for fault, culprit, kind in [
            (4, "x50", "operating point"),
            (6, "x0", None),
            (7, "x44", "operating point"),
            (14, "x50", "dynamics"),
        ]:
            x = runs[f"fault{fault}"]
            alarms, episode = monitor.statistics(x).alarm, longest(monitor, x)
            assert alarms[:160].mean() <= 0.015
            assert alarms[160:].mean() > 0.99
            assert culprit in episode.sensors[:2]
            assert kind in (None, episode.kind)
