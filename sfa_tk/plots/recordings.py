"""Recordings, their virtual patterns, and their slow features."""

from __future__ import annotations

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.labels import as_labels, encode
from sfa_tk.core.inputs.recordings import CheckedRecordings, as_recordings
from sfa_tk.core.inputs.tables import as_matrix
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.resampling import stacked
from sfa_tk.core.recordings.virtual import as_spatial, with_virtual_patterns
from sfa_tk.plots.figures import class_legend, new_figure, plain, scatter_classes

# More panels would be too small to read, and more channels would repeat the colours.
_MAX_CLASSES, _PANELS_ACROSS, _MAX_CHANNELS = 30, 5, 10
_COPIES = ("original", "early", "late", "rotated one way", "rotated the other way")


def plot_recordings(recordings: Any, labels: ArrayLike, per_class: int = 3) -> Figure:
    """Draw the first recordings of each class over time, with a panel for each class.

    Parameters
    ----------
    recordings : list of arrays or of data frames, 3-D array, or 2-D table
        As for `RecordingClassifier`. The first 10 channels are drawn.
    labels : array_like of shape (n,)
        The first 30 classes are drawn.
    per_class : int, default=3

    Returns
    -------
    Figure
    """
    checked, per_class = as_recordings(recordings, "recordings"), as_count(per_class, "per_class")
    classes = encode(as_labels(labels, "labels", len(checked.arrays)))
    shown = classes.members()[:_MAX_CLASSES]
    across = min(len(shown), _PANELS_ACROSS)
    down = math.ceil(len(shown) / across)
    figure = new_figure(2.3 * across + 1.2, 1.8 * down + 0.6)
    for panel, (label, members) in enumerate(zip(classes.classes, shown), 1):
        axes = figure.add_subplot(down, across, panel, title=plain(label))
        for member in members[:per_class]:
            _draw_channels(axes, checked.arrays[member], alpha=0.7)
    figure.supxlabel("step", fontsize="medium")
    _channel_legend(figure, checked)
    return figure


def plot_virtual_patterns(recording: Any, spatial: Any = None) -> Figure:
    """Draw each virtual pattern of a recording over time, with the original dotted behind it.

    Parameters
    ----------
    recording : array_like or data frame of shape (steps, channels)
    spatial : list, optional
        As for `RecordingClassifier`. The path of its first two channels is drawn too.

    Returns
    -------
    Figure
    """
    checked = as_recordings([recording], "[recording]")
    vectors = as_spatial(spatial, checked)
    signals = stacked(checked.arrays, max(len(checked.arrays[0]), 2))
    original, *copies = with_virtual_patterns(signals, vectors)[:, 0]
    figure = new_figure(2.8 * len(copies) + 1.2, 5.2 if vectors else 2.8)
    panels = figure.subplots(2 if vectors else 1, len(copies), squeeze=False, sharey="row")
    for (over_time, *in_space), copy, name in zip(panels.T, copies, _COPIES[1:]):
        over_time.set(title=name, xlabel="step")
        _draw_channels(over_time, copy.T)
        _draw_channels(over_time, original.T, linestyle=":")
        for axes in in_space:
            pair = vectors[0][:2]
            axes.plot(*original[pair], ":", color="grey")
            axes.plot(*copy[pair], color="black", marker="o", markevery=[0])
            axes.set(aspect="equal", xlabel=_channel_name(checked, pair[0]))
            panels[1, 0].set_ylabel(_channel_name(checked, pair[1]))
    _channel_legend(figure, checked)
    return figure


def plot_recording_features(features: ArrayLike, labels: ArrayLike) -> Figure:
    """Draw a point for each recording, in the planes of up to three pairs of slow features.

    Parameters
    ----------
    features : array_like of shape (n, n_components)
        What `RecordingClassifier.transform` returns.
    labels : array_like of shape (n,)

    Returns
    -------
    Figure
    """
    points = as_matrix(features, "features")
    classes = encode(as_labels(labels, "labels", len(points)))
    planes = min(max(points.shape[1] // 2, 1), 3)
    figure = new_figure(3.8 * planes + 1, 4.2)
    for plane, axes in enumerate(figure.subplots(1, planes, squeeze=False)[0]):
        clouds = scatter_classes(axes, points[:, 2 * plane :], classes)
        names = [f"slow feature {2 * plane + k}" for k in (1, 2)]
        x, y = names if points.shape[1] > 1 else ("recording", names[0])
        axes.set(xlabel=x, ylabel=y)
    class_legend(figure, clouds, classes)
    return figure


def _draw_channels(axes: Axes, recording: Array, **style: Any) -> None:
    for channel, values in enumerate(recording.T[:_MAX_CHANNELS]):
        marker = "." if len(values) == 1 else None
        axes.plot(range(1, len(values) + 1), values, color=f"C{channel}", marker=marker, **style)


def _channel_name(recordings: CheckedRecordings, channel: int) -> str:
    return plain(recordings.names[channel]) if recordings.names else f"channel {channel + 1}"


def _channel_legend(figure: Figure, recordings: CheckedRecordings) -> None:
    names = [_channel_name(recordings, k) for k in range(min(recordings.channels, _MAX_CHANNELS))]
    figure.legend(figure.axes[0].lines[: len(names)], names, loc="outside right center")
