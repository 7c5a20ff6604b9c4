"""Synthetic processes for the monitor's tests."""

import numpy as np
from scipy.signal import lfilter


def plant(rows, columns=6, seed=0, kind="plain", slowest=0.95):
    """Return mixed autoregressive sources, plus measurement noise."""
    rng = np.random.default_rng(seed)
    count = columns // 2
    shape = (count, rows + 500)
    sources = rng.standard_t(3, shape) if kind == "heavy" else rng.standard_normal(shape)
    for source, memory in zip(sources, np.linspace(slowest, 0.3, count)):
        source[:] = lfilter([np.sqrt(1 - memory**2)], [1, -memory], source)
    x = sources.T[500:] @ rng.standard_normal((count, columns))
    x += (1e-4 if kind == "collinear" else 0.2) * rng.standard_normal(x.shape)
    return x.round() if kind == "quantised" else x


def alarm_rate(monitor, x, **marks):
    return monitor.statistics(x, **marks).alarm.mean()


def assert_rounded(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)
