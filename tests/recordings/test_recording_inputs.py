"""Every form of recordings gives the same rows, and a wrong one gets a message with the remedy."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sfa_tk import resample_recordings, sfa_classify

rng = np.random.default_rng(0)
RAGGED = [rng.standard_normal((steps, 2)) for steps in (7, 12, 9, 12)]


def padded(recordings, before=0):
    cube = np.full((len(recordings), 15, 2), np.nan)
    for slot, recording in zip(cube, recordings):
        slot[before : before + len(recording)] = recording
    return cube


@pytest.mark.parametrize("length", [1, 2, 11, 30])
def test_short_recordings_are_interpolated_linearly(length):
    recording = np.random.default_rng(length).standard_normal((length, 3)) + 1e6
    times = np.linspace(0, length - 1, 30)
    expected = [np.interp(times, np.arange(length), channel) for channel in recording.T]
    assert_allclose(resample_recordings([recording])[0], np.ravel(expected, "F"), rtol=0, atol=1e-9)


def test_long_recordings_are_averaged():
    signal = np.random.default_rng(1).standard_normal(21)
    expected = [signal[max(middle - 2, 0) : middle + 3].mean() for middle in range(0, 21, 5)]
    assert_allclose(resample_recordings([signal], 5)[0], expected)


def test_a_flat_recording_stays_exactly_flat():
    assert_array_equal(resample_recordings([np.full(1000, 0.1), np.full(7, 0.1)]), 0.1)


@pytest.mark.parametrize(
    "form",
    [
        padded,
        lambda x: padded(x, before=2),
        lambda x: np.ma.masked_equal(np.nan_to_num(padded(x), nan=-99), -99),
        lambda x: [one.tolist() for one in x],
        lambda x: (one for one in x),
        lambda x: pd.Series(x, index=[5, 3, 1, 0]),
        lambda x: np.array(x, dtype=object)[:, None],
        lambda x: [pd.DataFrame(one, columns=["a", "b"]) for one in x],
        lambda x: [pd.DataFrame(one).astype("Float64") for one in padded(x)],
    ],
)
def test_forms(form):
    assert_array_equal(resample_recordings(form(RAGGED)), resample_recordings(RAGGED))


@pytest.mark.parametrize("form", [np.array, pd.DataFrame, lambda x: [pd.Series(r) for r in x]])
def test_a_table_holds_a_single_channel_in_each_row(form):
    expected = resample_recordings([one[:, 0] for one in RAGGED])
    assert_array_equal(resample_recordings(form(padded(RAGGED)[:, :, 0])), expected)


def test_channels_are_matched_by_name():
    frames = [pd.DataFrame(one, columns=["a", "b"]) for one in RAGGED]
    frames[1] = frames[1][["b", "a"]]
    assert_array_equal(resample_recordings(frames), resample_recordings(RAGGED))
    with pytest.raises(ValueError, match=r"recordings\[4\] has the .*'c'"):
        resample_recordings([*frames, frames[0].rename(columns={"b": "c"})])


def test_missing_samples_are_interpolated_and_the_input_is_kept():
    recording = np.array([[0, np.nan], [np.nan, 5], [np.nan, np.nan], [6, 9]])
    assert_array_equal(resample_recordings([recording], 4)[0], [0, 5, 2, 5, 4, 7, 6, 9])
    assert np.isnan(recording).sum() == 4


@pytest.mark.parametrize(
    ("recordings", "message"),
    [
        ([one.T for one in RAGGED], "channels x time"),
        (rng.standard_normal((5, 3, 40)), "channels x time"),
        (rng.standard_normal((5, 1, 40)), "channels x time"),
        (rng.standard_normal((5, 12, 29)).cumsum(axis=2), "channels x time"),
        ([np.ones((9, 2)), np.ones((8, 3))], r"\[1\] has 8 step\(s\) of 3 .* same channels"),
        ([np.ones((9, 2)), np.ones((0, 2))], r"recordings\[1\] has shape \(0, 2\)"),
        ([[[1, np.nan], [2, np.nan]]], r"Channel 2 of recordings\[0\] holds only NaN"),
        ([[1, 2], [1, np.nan, -np.inf]], r"recordings\[1\] contains -inf at step 3"),
        ([[1, 1e300]], "Write a missing sample as NaN"),
        ([pd.DataFrame({"x": [1.0], "who": ["me"]})], "who"),
        (np.arange(5.0), r"a single one as \[recording\]"),
        ([], "is empty"),
        (None, "must be a list or an array"),
        ({"a": [1, 2]}, "must be a list or an array"),
    ],
)
def test_refusals(recordings, message):
    with pytest.raises(ValueError, match=message):
        resample_recordings(recordings)


def test_more_channels_than_steps_pass_if_smooth_or_named():
    noise = np.random.default_rng(2).standard_normal((4, 10, 20))
    smooth = noise[:, :1] + noise.cumsum(axis=1) / 10
    named = [pd.DataFrame(one).add_prefix("sensor") for one in noise]
    assert_array_equal(resample_recordings(smooth, 10), smooth.reshape(4, -1))
    assert_array_equal(resample_recordings(named, 10), noise.reshape(4, -1))


def test_sfa_classify_starts_from_recordings():
    rng, labels = np.random.default_rng(3), np.arange(120) % 2
    waves = [np.sin(np.linspace(0, 3 + 3 * label, rng.integers(20, 90))) for label in labels]
    x = resample_recordings([wave + rng.normal(0, 0.1, len(wave)) for wave in waves], 5)
    res = sfa_classify(x[:80], labels[:80], x[80:], labels[80:], {"pp_range": 3, "verbose": 0}, {})
    assert_array_equal(res.predT, labels[80:])
