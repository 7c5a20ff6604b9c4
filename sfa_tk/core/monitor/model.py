"""What a monitor knows of the normal process, and what it remembers of the rows so far."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.views import Array

STATISTICS = ("T2", "Te2", "S2", "Se2", "Q", "relation", "drift", "spread", "frozen")
T2, TE2, S2, SE2, Q, RELATION, DRIFT, SPREAD, FROZEN = range(len(STATISTICS))
# A window is a row beside the two before it. Two are enough to predict a trend or an oscillation.
WINDOW = 3
# Each sensor has three channels: its level, the error of predicting it from its own past, and its
# part in the error of predicting all sensors together.
CHANNEL_KINDS = 3


class Monitor(NamedTuple):
    """Linear functions of a window, from which all statistics are made, and their limits."""

    mean: Array
    """Shape (3 * sensors,): of a window."""
    weights: Array
    """Shape (3 * sensors, outputs). The channels, which are averaged over time, come last."""
    members: Array
    """Shape (outputs, 6): 1 where an output's square counts towards one of the first statistics."""
    gains: Array
    """What a row adds to each entry of `State.memory`, per unit of its input.

    The wider a channel's own limit, the smaller its gain, so all share the limit of a statistic.
    """
    surprise: Array
    """The more this matrix lengthens a centred window, the less likely the window is."""
    limits: Array
    """One for each of `STATISTICS`."""
    isolation: Array
    """Maps a centred row to how far each sensor is from what the others imply."""
    relations: Array
    """Maps a centred row to each sensor's part in the exact relations that it breaks."""
    shelved: Array
    """True for each sensor whose values are ignored."""
    format_2: bool = False
    """Whether it was first saved in format 2, and keeps the verdicts of that release.

    Its channels are the errors of the features and then the sensors' parts in them. It cuts them
    instead of compressing them, restarts at every gap, and does not set sensor trouble apart.
    """

    @property
    def sensors(self) -> int:
        """The number of columns that it watches."""
        return len(self.shelved)

    @property
    def channels(self) -> int:
        """The number of outputs that it averages."""
        return (len(self.gains) - self.sensors) // 2


class State(NamedTuple):
    """All that the next row's statistics need of the past. Nothing writes into its arrays."""

    history: Array
    """The last two rows side by side, latest first, with NaN for what is unknown."""
    memory: Array
    """The channels' running means, their running mean squares, and the sensors' runs of repeats."""
    known: Array
    """The last value of each sensor that was not missing."""
    time: float = math.nan
    """That of the last row, if it had one."""

    @classmethod
    def fresh(cls, monitor: Monitor) -> State:
        """Return the state before the first row of a sequence."""
        unknown = np.full(monitor.sensors, np.nan)
        return cls(np.tile(unknown, WINDOW - 1), np.zeros(len(monitor.gains)), unknown)
