"""The aspects under which recordings are compared, and the distance for each.

A recording reaches this module as one row: its resampled channels one after another, then the
logarithm of its number of steps.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.filters import FilterBank, filter_bank
from sfa_tk.core.recordings.resampling import paced, resampled, stacked
from sfa_tk.core.recordings.warping import warping_costs
from sfa_tk.core.runtime.threads import share

# Paths are warped at no more than so many steps. The work grows with the square.
WARPED_STEPS = 32
# The pace of a movement is read at no more than so many steps, which smooths away noise.
_PACED_STEPS = 64
# Standardised values are cut off here, so that one spike cannot outweigh a whole recording.
_OUTLYING = 10.0
# The shape is found before that cut, from values whose squares must only stay finite.
_LARGEST = 1e100
# A variation this small beside the values themselves is rounding error.
_FLAT = 1e-10
# Below this share of the usual speed, the direction of a movement is mostly noise.
_SLOW = 0.1
# A feature's deviation is raised by this share of the mean one, lest a rare response count most.
_DAMPING = 0.1
# With fewer pairs, threads would mostly wait for the interpreter.
_PAIRS_PER_THREAD = 2048


class Aspects(NamedTuple):
    """Some recordings, with one entry for each along the first axis of every array."""

    path: Array
    """The standardised values and their velocity, on the recording's own clock."""
    dynamics: Array
    """The filters' features of the standardised values."""
    shape: Array
    """The centred and scaled values and their direction, on the clock of the movement."""
    shape_dynamics: Array
    """The filters' features of those values."""
    duration: Array


class Describer(NamedTuple):
    """What the training recordings fix about the aspects."""

    centre: Array
    gain: Array
    """One over each channel's deviation, or zero for a constant channel."""
    warped_steps: int
    bank: FilterBank
    shape_bank: FilterBank

    def aspects(self, rows: Array) -> Aspects:
        """Describe the recordings in `rows`."""
        values, shape = _values_and_shape(rows, self.centre, self.gain, self.warped_steps)
        return _aspects(self, rows, values, shape)


def as_rows(signals: Array, durations: Array) -> Array:
    """Join recordings x channels x steps with a column of their durations."""
    return np.column_stack([signals.reshape(len(signals), -1), durations])


def recording_rows(recordings: list[Array], steps: int) -> Array:
    """Return a row for each recording of time x channels."""
    return as_rows(stacked(recordings, steps), np.log([len(one) for one in recordings]))


def signals_of(rows: Array, channels: int) -> Array:
    """Return recordings x channels x steps."""
    return rows[:, :-1].reshape(len(rows), channels, -1)


def learn_aspects(rows: Array, channels: int) -> tuple[Describer, Aspects]:
    """Fit the channels' scales and the filters to the recordings in `rows`, and describe these."""
    signals = signals_of(rows, channels)
    centre = np.median(signals.mean(axis=2), axis=0)[:, None]
    deviation = np.array([_deviation(one) for one in (signals - centre).swapaxes(0, 1)])[:, None]
    gain = 1 / np.where(deviation > _FLAT * np.abs(centre), deviation, np.inf)
    steps = min(signals.shape[2], WARPED_STEPS)
    values, shape = _values_and_shape(rows, centre, gain, steps)
    describer = Describer(centre, gain, steps, filter_bank(values, 0), filter_bank(shape, 1))
    aspects = _aspects(describer, rows, values, shape)
    banks = []
    for bank, features in zip(describer[-2:], (aspects.dynamics, aspects.shape_dynamics)):
        spread = features.std(axis=0)
        gains = 1 / (spread + _DAMPING * (spread.mean() or 1.0))
        features *= gains
        banks.append(bank._replace(gains=gains))
    return Describer(centre, gain, steps, *banks), aspects


def _deviation(centred: Array) -> float:
    """Return a channel's root mean square, to which no recording adds far more than most do."""
    squares = (centred**2).mean(axis=1)
    if not squares.any():
        return 0.0
    usual = np.quantile(squares[squares > 0], 0.75, method="lower")
    return float(np.sqrt(np.minimum(squares, _OUTLYING * usual).mean()))


def _values_and_shape(rows: Array, centre: Array, gain: Array, steps: int) -> tuple[Array, Array]:
    """Return the standardised signals, and the paced ones with zero mean and unit size."""
    standard = ((signals_of(rows, len(centre)) - centre) * gain).clip(-_LARGEST, _LARGEST)
    shape = paced(resampled(standard, min(standard.shape[2], _PACED_STEPS)), steps)
    shape = shape - shape[:, :, :1]
    shape -= shape.mean(axis=2, keepdims=True)
    varying = np.count_nonzero(gain) or 1
    return standard.clip(-_OUTLYING, _OUTLYING) / np.sqrt(varying), _unit(shape)


def _aspects(describer: Describer, rows: Array, values: Array, shape: Array) -> Aspects:
    coarse = resampled(values, shape.shape[2])
    velocity, heading = (_unit(np.gradient(path, axis=2)) for path in (coarse, shape))
    # Growing as the root of the speed, the velocity is ruled neither by jerks nor by rests.
    velocity /= np.sqrt(_lengths(velocity) + _FLAT)
    heading /= _lengths(heading) + _SLOW
    path, outline = (
        (np.concatenate(halves, axis=1) / np.sqrt(2)).astype(np.float32)
        for halves in ((coarse, velocity), (shape, heading))
    )
    dynamics = describer.bank.features(values), describer.shape_bank.features(shape)
    return Aspects(path, dynamics[0], outline, dynamics[1], rows[:, -1].copy())


def _lengths(vectors: Array) -> Array:
    return np.sqrt((vectors**2).sum(axis=1, keepdims=True))


def _unit(vectors: Array) -> Array:
    """Scale each recording's vectors to a mean squared length of 1, unless they vanish."""
    return vectors / (np.sqrt((vectors**2).sum(axis=1).mean(axis=1)) + _FLAT)[:, None, None]


def _squared_distances(first: Array, second: Array) -> Array:
    u = first.reshape(len(first), -1).astype(np.float64)
    v = u if first is second else second.reshape(len(second), -1).astype(np.float64)
    squares = np.einsum("ij,ij->i", u, u)[:, None] + np.einsum("ij,ij->i", v, v)
    return np.maximum(squares - 2 * (u @ v.T), 0.0)


def _differences(first: Array, second: Array) -> Array:
    return np.abs(np.subtract.outer(first, second))


# Each distance, and the aspect that it compares. Either half of the list is equally much work.
DISTANCES: dict[str, tuple[Callable[[Array, Array], Array], str]] = {
    "warped path": (warping_costs, "path"),
    "dynamics": (_squared_distances, "dynamics"),
    "duration": (_differences, "duration"),
    "warped shape": (warping_costs, "shape"),
    "shape dynamics": (_squared_distances, "shape_dynamics"),
    "unwarped path": (_squared_distances, "path"),
}


def distances(first: Aspects, second: Aspects, wanted: Array | None = None) -> Array:
    """Return the `DISTANCES` x first x second. Those that are not `wanted` are left at zero."""
    result = np.zeros((len(DISTANCES), len(first.path), len(second.path)))

    def work(numbers: Iterator[int]) -> None:
        for number in numbers:
            measure, aspect = list(DISTANCES.values())[number]
            if wanted is None or wanted[number]:
                result[number] = measure(getattr(first, aspect), getattr(second, aspect))

    share(work, range(len(DISTANCES)), max_workers=1 + result[0].size // _PAIRS_PER_THREAD)
    return result
