"""Recordings of any lengths as the rows of a table."""

from __future__ import annotations

from typing import Any

from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.recordings import as_recordings
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.resampling import stacked


def resample_recordings(recordings: Any, steps: int = 30) -> Array:
    """Resample each recording to a fixed number of steps, and lay it out as one row.

    The steps are evenly spaced from the first sample to the last. A shorter recording is
    interpolated linearly. A longer one is averaged over each new step, so no sample is skipped.

    Parameters
    ----------
    recordings : list of arrays or of data frames, 3-D array, or 2-D table
        Each recording is time x channels. A row of a table is a recording of one channel. NaN at
        either end is padding, and any other NaN is interpolated.
    steps : int, default=30
        With three channels, the default gives 90 columns, like the gestures of Konen's paper.

    Returns
    -------
    ndarray of shape (n, steps * channels)
        Rows for `sfa_classify`: all channels of the first step, then those of the second, and so
        on.

    Examples
    --------
    >>> from sfa_tk import resample_recordings
    >>> resample_recordings([[[0, 10], [4, 30]], [[1, 5]]], steps=3)
    array([[ 0., 10.,  2., 20.,  4., 30.],
           [ 1.,  5.,  1.,  5.,  1.,  5.]])
    """
    steps = as_count(steps, "steps", 2)
    signals = stacked(as_recordings(recordings, "recordings").arrays, steps)
    return signals.swapaxes(1, 2).reshape(len(signals), -1)
