"""A monitor that is saved in mid-stream goes on as if it had not been."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from saved_cases import SERIES

from sfa_tk.estimators import SFAMonitor, load_model, save_model


@pytest.mark.parametrize("timed", [False, True])
def test_every_statistic_goes_on_to_the_last_bit(timed, tmp_path):
    x = np.c_[SERIES, np.ones(400), SERIES[:, 0] - SERIES[:, 1]]
    times = np.arange(400.0) + 5 * (np.arange(400) >= 385)
    monitor = SFAMonitor().fit(x[:370], times=times[:370] if timed else None)
    x[375:, 2], x[380, 0], x[390] = x[374, 2], np.nan, np.nan
    expected = monitor.statistics(x[370:], times=times[370:] if timed else None).values
    for row in range(370, 400):
        save_model(monitor, tmp_path / "monitor")
        monitor = load_model(tmp_path / "monitor")
        report = monitor.update(x[row], times=times[row] if timed else None)
        assert_array_equal(report.values, expected[row - 370])
