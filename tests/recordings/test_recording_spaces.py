"""Warping, filters, the movement's clock and virtual patterns, against plain loops and geometry."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import periodogram

from sfa_tk.core.recordings import virtual, warping
from sfa_tk.core.recordings.distributions import band_amplitudes, interval_quantiles
from sfa_tk.core.recordings.filters import DYNAMICS, filter_bank
from sfa_tk.core.recordings.resampling import paced


def warped(u, v):
    steps = u.shape[1]
    D = np.full((steps + 1, steps + 1), np.inf)
    D[0, 0] = 0
    for i in range(steps):
        for j in range(steps):
            if abs(i - j) <= max(1, round(warping.BAND * steps)):
                cost = np.sqrt(((u[:, i] - v[:, j]) ** 2).sum() + warping.SOFTENING)
                held = min(D[i, j + 1], D[i + 1, j]) + warping.HOLD_COST
                D[i + 1, j + 1] = cost + min(D[i, j], held)
    return D[-1, -1] / steps


@pytest.mark.parametrize("steps", [2, 9, 12, 20])
def test_warping_matches_the_recursion(steps, monkeypatch):
    monkeypatch.setattr(warping, "TILE_PAIRS", 11)
    paths = np.random.default_rng(steps).standard_normal((5, 3, steps)).astype(np.float32) / 2
    expected = np.array([[warped(u, v) for v in paths] for u in paths])
    assert_allclose(warping.warping_costs(paths, paths), expected, atol=2e-3)
    assert_allclose(warping.warping_costs(paths[:3], paths[3:]), expected[:3, 3:], rtol=1e-4)


def test_equal_paths_far_from_zero_have_a_cost():
    paths = np.random.default_rng(0).uniform(-10, 10, (20, 24, 16)).astype(np.float32)
    assert np.isfinite(warping.warping_costs(paths, paths)).all()


def test_filter_features_match_a_convolution():
    signals = np.random.default_rng(0).standard_normal((18, 2, 33))
    bank = filter_bank(signals, DYNAMICS, 0)
    features = bank.features(signals).reshape(18, *bank.thresholds.shape, 3)
    cosines = np.cos(np.pi * np.outer(np.arange(3), (np.arange(33) + 0.5) / 33))
    for number, k, f in [(0, 0, 0), (17, 3, 5), (16, 2, 127)]:
        taps = np.zeros((2, 8 * bank.spacings[k] + 1))
        taps[:, :: bank.spacings[k]] = bank.weights[k, f].reshape(2, 9)
        response = sum(np.correlate(s, t, "same") for s, t in zip(signals[number], taps))
        expected = cosines @ (response > bank.thresholds[k, f]) / 33
        assert_allclose(features[number, k, f], expected, atol=1e-6)


def test_the_clock_of_the_movement_shrinks_rests():
    time = np.linspace(0, 1, 64)
    early, late = np.clip(2 * time, 0, 1), np.clip(2 * time - 1, 0, 1)
    result = paced(np.array([early, late, time, 0 * time])[:, None], 64)[:, 0]
    assert np.abs(result[0] - result[1]).max() < 0.2 < np.abs(early - late).max()
    assert_allclose(result[2], time, atol=1e-9)
    assert_array_equal(result[3], 0)


def test_early_and_late_copies():
    time = np.linspace(0, 1, 101)
    original, early, late = virtual.with_virtual_patterns(time[None, None], [])[:, 0, 0]
    assert_array_equal(original, time)
    assert_allclose(early[[0, 50, 100]], [0.1, 0.65, 1.0], atol=1e-3)
    assert_allclose(late[[0, 50, 100]], [0.0, 0.35, 0.9], atol=1e-3)


def test_rotations_are_rigid_and_shared_by_the_sensors():
    signals = np.random.default_rng(0).standard_normal((3, 9, 20)) + 5
    copies = virtual.with_virtual_patterns(signals, [[0, 1, 2], [3, 4, 5], [8, 6]])[3:]
    assert_array_equal(copies[:, :, 7], [signals[:, 7]] * 2)
    assert_allclose(copies.mean(axis=3), [signals.mean(axis=2)] * 2)
    for before, *after in zip(signals, *copies):
        one, other = (np.linalg.lstsq(np.diff(before).T, np.diff(a).T, None)[0] for a in after)
        assert_allclose(one @ one.T, np.eye(9), atol=1e-12)
        assert_allclose(one, other.T, atol=1e-12)
        assert_allclose(one[:3, :3], one[3:6, 3:6], atol=1e-12)
        assert_allclose([one[:3, :3].trace(), one[6:, 6:].trace()], 1 + 2 * np.cos(virtual.ANGLE))


@pytest.mark.parametrize("steps", [256, 640])
def test_band_amplitudes_match_a_periodogram(steps):
    signal = np.random.default_rng(0).standard_normal(steps) + 7
    taper = np.sin(np.pi * (np.arange(steps) + 0.5) / steps)
    power = periodogram(signal, window=taper, return_onesided=False)[1][1 : steps // 2 + 1]
    assert_allclose(band_amplitudes(signal) ** 2, power.reshape(64, -1).mean(axis=1))


def test_interval_quantiles_match_numpy():
    signal = np.random.default_rng(0).standard_normal(256)
    expected = [
        np.quantile(piece, np.linspace(0, 1, 32 // cuts), method="nearest")
        for cuts in (1, 2, 4)
        for piece in np.split(signal, cuts)
    ]
    quantiles = interval_quantiles(signal[None, None])[0]
    assert_allclose(quantiles[:96], np.concatenate(expected), rtol=1e-6)
    for start, series in ((96, np.diff(signal)), (288, np.abs(np.fft.rfft(signal)))):
        assert_allclose(quantiles[[start, start + 31]], [series.min(), series.max()], rtol=1e-6)
