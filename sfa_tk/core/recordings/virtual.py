"""Virtual patterns: copies of a recording as it might have turned out another time.

Konen (2012) proposes them in the outlook of "SFA classification with few training data".
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.recordings import CheckedRecordings
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.resampling import read_at

# Start and end move by this share of the recording.
SHIFT = 0.1
# The middle moves by this share more, which stretches one half and squeezes the other.
STRETCH = 0.05
# In radians; about 14 degrees.
ANGLE = 0.25


def pattern_count(spatial: Sequence[Sequence[int]]) -> int:
    """Return how many patterns `with_virtual_patterns` gives for a recording, itself included."""
    return 5 if spatial else 3


def with_virtual_patterns(signals: Array, spatial: Sequence[Sequence[int]]) -> Array:
    """Return recordings x channels x time along a new first axis: as they are, then their copies.

    The copies are an early and a late one and, if there are `spatial` channels, two rotated ones.
    """
    steps = signals.shape[-1]
    time = np.linspace(0, 1, steps)
    lead = SHIFT + STRETCH * np.sin(np.pi * time)
    copies = [read_at(signals, (time + sign * lead) * (steps - 1)) for sign in (1, -1)]
    if spatial:
        copies += [_rotated(signals, spatial, sign * ANGLE) for sign in (1, -1)]
    return np.stack([signals, *copies])


def _rotated(signals: Array, spatial: Sequence[Sequence[int]], angle: float) -> Array:
    """Turn each recording about its mean, by Rodrigues' formula. Its sensors turn together."""
    # In space, each recording has an axis of its own, so that a class is turned in many ways.
    axes = np.random.default_rng(0).standard_normal((len(signals), 3))
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    turns = {2: np.array([[0.0, -1.0], [1.0, 0.0]]), 3: np.cross(np.eye(3), axes[:, None])}
    result = signals.copy()
    for channels in spatial:
        turn, vectors = turns[len(channels)], signals[:, channels]
        change = np.sin(angle) * turn + (1 - np.cos(angle)) * turn @ turn
        result[:, channels] += change @ (vectors - vectors.mean(axis=2, keepdims=True))
    return result


def as_spatial(value: Any, recordings: CheckedRecordings) -> list[list[int]]:
    """Return the channel numbers of each vector that a user names, by number or by name."""
    if value is None:
        return []
    several = np.iterable(value) and all(np.ndim(entry) == 1 for entry in value)
    vectors = list(value) if several else [value]
    if any(np.shape(vector) not in ((2,), (3,)) for vector in vectors):
        raise ValueError(
            "spatial must list the 2 or 3 channels of a vector, such as [0, 1, 2], or several "
            f"such lists, not {value!r}."
        )
    numbers = [[_channel(entry, recordings) for entry in vector] for vector in vectors]
    if len({number for vector in numbers for number in vector}) < sum(map(len, numbers)):
        raise ValueError(f"spatial names a channel twice in {value!r}. Name each once.")
    return numbers


def _channel(entry: Any, recordings: CheckedRecordings) -> int:
    if not isinstance(entry, str):
        return as_count(entry, "A channel in spatial", 0, recordings.channels - 1)
    if entry not in recordings.names:
        raise ValueError(
            f"spatial names the channel {entry!r}, but the recordings have "
            f"{recordings.names or 'no names'}. Use their column names, or numbers from 0."
        )
    return recordings.names.index(entry)
