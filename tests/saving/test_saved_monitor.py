"""A monitor that is saved in mid-stream goes on as if it had not been."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from saved_cases import SERIES

from sfa_tk.estimators import SFAMonitor, load_model, save_model


@pytest.mark.parametrize("timed", [False, True])
def test_every_statistic_goes_on(timed, tmp_path):
    x = np.c_[SERIES, np.ones(400), SERIES[:, 0] - SERIES[:, 1]]
    times = np.arange(400.0) + 5 * (np.arange(400) >= 385)
    monitor = SFAMonitor().fit(x[:370], times=times[:370] if timed else None)
    x[375:, 2], x[380, 0], x[390] = x[374, 2], np.nan, np.nan
    expected = monitor.statistics(x[370:], times=times[370:] if timed else None).values
    for row in range(370, 400):
        save_model(monitor, tmp_path / "monitor")
        monitor = load_model(tmp_path / "monitor")
        report = monitor.update(x[row], times=times[row] if timed else None)
        assert_allclose(report.values, expected[row - 370], atol=1e-9)


def test_a_loaded_monitor_accepts_rows_and_keeps_its_shelf(tmp_path):
    monitor = SFAMonitor().fit(SERIES[:300]).shelve("x1")
    save_model(monitor, tmp_path / "monitor")
    loaded = load_model(tmp_path / "monitor").partial_fit(SERIES[300:] + 5)
    assert loaded.shelved_ == ["x1"]
    expected = monitor.partial_fit(SERIES[300:] + 5).statistics(SERIES).values
    assert_allclose(loaded.statistics(SERIES).values, expected, atol=1e-9)


def test_a_monitor_of_format_2_keeps_its_rules_when_saved_again(tmp_path):
    old = load_model(Path(__file__).parents[1] / "fixtures/format2/estimators/monitor.npz")
    save_model(old, tmp_path / "monitor")
    monitor, x = load_model(tmp_path / "monitor"), SERIES[:200].copy()
    x[:100, 0] += 1000
    x[60], x[130:, 1] = np.nan, x[130, 1]
    report = monitor.statistics(x)
    # Errors are cut at 3, a gap restarts the averages, and a frozen sensor is dynamics.
    assert_allclose(report["drift"][[59, 61]], [3 * (1 - 0.9**60), 0.3], rtol=1e-3)
    assert report["frozen"][-1] > 1
    assert report.kind[-1] == monitor.episodes(x)[-1].kind == "dynamics"
    with pytest.raises(ValueError, match="Fit it again"):
        monitor.partial_fit(x)
