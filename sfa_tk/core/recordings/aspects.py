"""The aspects under which recordings are compared, and the distance for each.

A recording reaches this module as one row: its resampled channels one after another, the logarithm
of its number of steps, and the spectrum of each channel, which is taken before resampling.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.detail import BANDS, DetailDescriber, band_amplitudes, learn_detail
from sfa_tk.core.recordings.filters import DYNAMICS, FilterBank, feature_gains, filter_bank
from sfa_tk.core.recordings.resampling import equal_lengths, paced, resampled
from sfa_tk.core.recordings.warping import warping_costs
from sfa_tk.core.runtime.threads import share

# Paths are warped at up to 32 steps, because the work grows with the square.
WARPED_STEPS = 32
# The pace of a movement is read at up to 64 steps, which smooths away noise.
_PACED_STEPS = 64
# All aspects but the detail, the quantiles and the spectrum start from up to 256 steps.
_COARSE_STEPS = 256
# Standardised values are cut off here, so that one spike cannot outweigh a whole recording.
_OUTLYING = 10.0
# The shape is found before that cut, from values whose squares must only stay finite.
_LARGEST = 1e100
# A variation this small beside the values themselves is rounding error.
_FLAT = 1e-10
# Below this share of the usual speed, the direction of a movement is mostly noise.
_SLOW = 0.1
# A band's amplitude counts as at least this share of its channel's deviation.
_QUIET = 1e-4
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
    """The logarithm of the number of steps."""
    detail: Array
    """How often other filters respond, at full resolution and whatever the time."""
    quantiles: Array
    spectrum: Array
    """The logarithm of each band's amplitude."""


class Describer(NamedTuple):
    """What the training recordings fix about the aspects."""

    centre: Array
    gain: Array
    """One over each channel's deviation, or zero for a constant channel."""
    warped_steps: int
    bank: FilterBank
    shape_bank: FilterBank
    dynamics_gains: Array
    shape_gains: Array
    detail: DetailDescriber | None
    """None in a model of format 2, which compares neither detail, quantiles nor spectra."""

    def aspects(self, rows: Array) -> Aspects:
        """Describe the recordings in `rows`."""
        fine, values, shape = _standardised(rows, self.centre, self.gain, self.warped_steps)
        dynamics = self.bank.features(values), self.shape_bank.features(shape)
        detail = self.detail.describe(fine) if self.detail else (rows[:, :0], rows[:, :0])
        return _aspects(self, rows, values, shape, dynamics, detail)


def recording_rows(recordings: list[Array], steps: int) -> Array:
    """Return a row for each recording of time x channels."""
    channels = recordings[0].shape[1]
    rows = np.empty((len(recordings), channels * (steps + BANDS) + 1))
    for numbers, signals in equal_lengths(recordings, steps + BANDS):
        durations = np.full(len(numbers), np.log(signals.shape[2]))
        rows[numbers] = as_rows(resampled(signals, steps), durations, band_amplitudes(signals))
    return rows


def as_rows(signals: Array, durations: Array, spectra: Array) -> Array:
    """Join recordings x channels x steps, their durations, and recordings x channels x bands."""
    return np.hstack([part.reshape(len(signals), -1) for part in (signals, durations, spectra)])


def row_parts(rows: Array, channels: int) -> tuple[Array, Array, Array]:
    """Undo `as_rows`."""
    end, shape = -1 - channels * BANDS, (len(rows), channels, -1)
    return rows[:, :end].reshape(shape), rows[:, end], rows[:, end + 1 :].reshape(shape)


def learn_aspects(rows: Array, channels: int) -> tuple[Describer, Aspects]:
    """Fit the channels' scales and the filters to the recordings in `rows`, and describe these."""
    signals = row_parts(rows, channels)[0]
    centre = np.median(signals.mean(axis=2), axis=0)[:, None]
    deviation = np.array([_deviation(one) for one in (signals - centre).swapaxes(0, 1)])[:, None]
    gain = 1 / np.where(deviation > _FLAT * np.abs(centre), deviation, np.inf)
    steps = min(signals.shape[2], WARPED_STEPS)
    fine, values, shape = _standardised(rows, centre, gain, steps)
    banks = filter_bank(values, DYNAMICS, 0), filter_bank(shape, DYNAMICS, 1)
    dynamics = banks[0].features(values), banks[1].features(shape)
    gains = feature_gains(dynamics[0]), feature_gains(dynamics[1])
    detail_describer, detail = learn_detail(fine)
    describer = Describer(centre, gain, steps, *banks, *gains, detail_describer)
    return describer, _aspects(describer, rows, values, shape, dynamics, detail)


def _deviation(centred: Array) -> float:
    """Return a channel's root mean square, to which no recording adds far more than most do."""
    squares = (centred**2).mean(axis=1)
    if not squares.any():
        return 0.0
    usual = np.quantile(squares[squares > 0], 0.75, method="lower")
    return float(np.sqrt(np.minimum(squares, _OUTLYING * usual).mean()))


def _standardised(
    rows: Array, centre: Array, gain: Array, steps: int
) -> tuple[Array, Array, Array]:
    """Return the standardised signals at full and at coarse resolution, and their shape.

    The shape has `steps` on the clock of the movement, zero mean and unit size.
    """
    fine = ((row_parts(rows, len(centre))[0] - centre) * gain).clip(-_LARGEST, _LARGEST)
    standard = resampled(fine, min(fine.shape[2], _COARSE_STEPS))
    shape = paced(resampled(standard, min(standard.shape[2], _PACED_STEPS)), steps)
    shape = shape - shape[:, :, :1]
    shape -= shape.mean(axis=2, keepdims=True)
    varying = np.count_nonzero(gain) or 1
    fine, values = (one.clip(-_OUTLYING, _OUTLYING) / np.sqrt(varying) for one in (fine, standard))
    return fine, values, _unit(shape)


def _aspects(
    describer: Describer,
    rows: Array,
    values: Array,
    shape: Array,
    dynamics: tuple[Array, Array],
    detail: tuple[Array, Array],
) -> Aspects:
    """Put the aspects together, given the features that take filters to find."""
    coarse = resampled(values, shape.shape[2])
    velocity, heading = (_unit(np.gradient(path, axis=2)) for path in (coarse, shape))
    # Growing as the root of the speed, the velocity is ruled neither by jerks nor by rests.
    velocity /= np.sqrt(_lengths(velocity) + _FLAT)
    heading /= _lengths(heading) + _SLOW
    path, outline = (
        (np.concatenate(halves, axis=1) / np.sqrt(2)).astype(np.float32)
        for halves in ((coarse, velocity), (shape, heading))
    )
    _, durations, spectra = row_parts(rows, len(describer.gain))
    spectrum = np.log(spectra * describer.gain + _QUIET).astype(np.float32)
    return Aspects(
        path,
        dynamics[0] * describer.dynamics_gains,
        outline,
        dynamics[1] * describer.shape_gains,
        durations.copy(),
        *detail,
        spectrum.reshape(len(rows), -1),
    )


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
    "detail": (_squared_distances, "detail"),
    "duration": (_differences, "duration"),
    "warped shape": (warping_costs, "shape"),
    "shape dynamics": (_squared_distances, "shape_dynamics"),
    "unwarped path": (_squared_distances, "path"),
    "quantiles": (_squared_distances, "quantiles"),
    "spectrum": (_squared_distances, "spectrum"),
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
