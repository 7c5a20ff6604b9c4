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


class Process(NamedTuple):
    """Linear functions of a window, from which all statistics are made."""

    mean: Array
    """Of a window."""
    weights: Array
    """One column per output. The channels, which are averaged over time, come last."""
    members: Array
    """1 where the square of an output (row) counts towards one of the first six statistics."""
    gains: Array
    """What a row adds to each entry of `State.memory`, per unit of its input."""
    surprise: Array
    """The more this matrix lengthens a centred window, the less likely the window is."""

    @property
    def sensors(self) -> int:
        """The number of columns that it watches."""
        return len(self.mean) // WINDOW

    @property
    def channels(self) -> int:
        """The number of prediction errors that it averages: the features', then the sensors'."""
        return (len(self.gains) - self.sensors) // 2


class Monitor(NamedTuple):
    """A fitted monitor."""

    process: Process
    limits: Array
    """One for each of `STATISTICS`."""
    isolation: Array
    """Maps a centred row to how far each sensor is from what the others imply."""
    relations: Array
    """Maps a centred row to each sensor's part in the exact relations that it breaks."""


class State(NamedTuple):
    """All that the next row's statistics need of the past. Nothing writes into its arrays."""

    history: Array
    """The last two rows side by side, latest first, with NaN for what is unknown."""
    memory: Array
    """The channels' running means, their running mean squares, and the sensors' runs of repeats."""
    time: float = math.nan
    """That of the last row, if it had one."""

    @classmethod
    def fresh(cls, process: Process) -> State:
        """Return the state before the first row of a sequence."""
        return cls(np.full((WINDOW - 1) * process.sensors, np.nan), np.zeros(len(process.gains)))
