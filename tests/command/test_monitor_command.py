"""`monitor`, and `apply` and `show` on its models."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

from sfa_tk.estimators import SFAMonitor, load_model

TIMES = pd.date_range("2024-01-10", periods=1600, freq="h")
NOISE = np.random.default_rng(0).normal(size=(1600, 3))
X = np.c_[lfilter([1], [1, -0.9], NOISE[:, 0]), NOISE[:, 1:]].round(4)
SENSORS = pd.DataFrame(X, columns=["level", "flow", "speed"])


@pytest.fixture
def log(sfa_tk):
    """Four files of 400 rows. The flow has a new level from 2024-02-29 on, in the last."""
    log = SENSORS.set_axis(TIMES.rename("time"))
    log.iloc[1200:, 1] += 9
    for i, name in enumerate("abcd"):
        log[400 * i : 400 * i + 400].to_csv(f"{name}.csv", date_format="%d.%m.%Y %H:%M")
    return log


def test_the_monitor_names_the_time_and_the_sensor(sfa_tk):
    log = SENSORS.set_axis(TIMES.rename("time"))
    new = log[1200:].copy()
    new.iloc[300:, 1] += 9
    new.iloc[10, 2] = np.nan
    log[:1200].to_csv("normal.csv")
    new.iloc[:, ::-1].to_csv("new.csv")
    printed = sfa_tk(
        "monitor normal.csv new.csv --false-alarm-rate 2% --save m.npz --out o.csv --plot p.png"
    )
    model = SFAMonitor(0.02).fit(log[:1200])
    episode = model.episodes(new)[-1]
    assert (episode.end, episode.sensors[0]) == (TIMES[-1], "flow")
    assert printed.splitlines()[-1].startswith(f"{episode.start}  {episode.end}")
    values = f"{episode.actual[0]:.5g} ({episode.expected[0]:.5g})"
    assert f"{episode.statistic} {episode.kind} flow {values}" in " ".join(printed.split())
    assert "Not fully checked: 1 row with missing values, most often in speed" in printed
    out = pd.read_csv("o.csv")
    assert_array_equal(out.alarm, model.predict(new) == -1)
    assert out["leading sensor"].iloc[-1] == "flow"
    assert sfa_tk("apply m.npz new.csv").splitlines()[-3:] == printed.splitlines()[-3:]
    assert sfa_tk("show m.npz").split()[-2:] == ["speed", f"{model.smallest_offsets_[2]:.3g}"]
    assert "checked themselves" in sfa_tk("monitor normal.csv")


def test_logs_without_a_header(sfa_tk):
    x = np.c_[np.arange(1600) / 2, np.full(1600, np.nan), X]
    x[1500:, 3] += 9
    np.savetxt("normal.txt", x[:1200])
    x[:, 1] = NOISE[:, 0]
    np.savetxt("new.txt", x[1200:])
    assert "operating point  column 4" in sfa_tk("monitor normal.txt new.txt").splitlines()[-1]


def test_several_normal_logs_and_several_new_ones(sfa_tk, log):
    printed = sfa_tk("monitor a.csv c.csv d.csv --normal b.csv --out o.csv")
    model = SFAMonitor().fit([log[:400], log[400:800]])
    assert "Rows learnt from: 796" in printed
    assert printed.count("Alarms:") == 2
    out = pd.read_csv("o.csv")
    assert_array_equal(out.log, np.repeat(["c.csv", "d.csv"], 400))
    assert_allclose(-out.score, np.hstack(model.score_samples([log[800:1200], log[1200:]])), 1e-6)
    assert "exactly one log" in sfa_tk("monitor a.csv c.csv d.csv --plot p.png", 1)


@pytest.mark.parametrize("ends", ["2024-02-29 2024-03-04", "2024-02-01T00:00 2024-03-04T23:00"])
def test_a_range_of_times_is_accepted_into_a_saved_monitor(sfa_tk, log, ends):
    assert "400 of 400 rows" in sfa_tk("monitor a.csv d.csv --save m.npz")
    printed = sfa_tk(f"monitor m.npz d.csv --accept {ends} --save m.npz")
    assert "Accepted as normal: 120 rows" in printed
    expected = SFAMonitor().fit(log[:400]).partial_fit(log[1200:1320])
    assert_allclose(load_model("m.npz").limits_, expected.limits_, rtol=1e-6)
    assert np.mean(expected.predict(log[1320:]) == -1) < 0.02


def test_rows_are_accepted_by_their_numbers_without_times(sfa_tk):
    SENSORS.to_csv("log.csv", index=False)
    assert "normal: 15 rows" in sfa_tk(
        "monitor log.csv log.csv --accept 2 11 --accept 20 24 --save m"
    )


def test_a_refused_acceptance_leaves_the_saved_monitor(sfa_tk, log):
    sfa_tk("monitor a.csv --save m.npz")
    saved = Path("m.npz").read_bytes()
    for options, cause in [
        ("--accept 2024-03-01 2024-03-02", "--save"),
        ("--accept 2025 2026 --save m.npz", "No row lies"),
        ("--accept today's 2026 --save m.npz", "such as '29.02.2024 00:00'"),
        ("--false-alarm-rate 5% --save m.npz", "keeps its false alarm rate"),
        ("--shelve heat --save m.npz", "no sensor 'heat'"),
        ("--save d.csv", "in use"),
    ]:
        assert cause in sfa_tk(f"monitor m.npz d.csv {options}", 1)
    assert Path("m.npz").read_bytes() == saved


def test_a_sensor_is_shelved_and_watched_again(sfa_tk, log):
    sfa_tk("monitor a.csv --save m.npz")
    sfa_tk("monitor m.npz --shelve flow --save m.npz")
    assert "not watched: flow" in sfa_tk("apply m.npz d.csv --out o.csv")
    assert pd.read_csv("o.csv").alarm.mean() < 0.02
    assert "400 of 400 rows" in sfa_tk("monitor m.npz d.csv --unshelve flow")
