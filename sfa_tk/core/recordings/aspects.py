"""The aspects under which recordings are compared, and the distance for each.

A recording reaches this module as one row: its resampled channels one after another, the logarithm
of its number of steps, and the spectrum of each channel, which is taken before resampling.

path             The standardised values and their velocity, on the recording's own clock
shape            The centred and scaled values and their direction, on the clock of the movement
dynamics         How often, and roughly when, filters respond to the standardised values
shape dynamics   The same for the values of the shape
detail           How often other filters respond, at full resolution and whatever the time
changes          The same for the differences between neighbouring steps
quantiles        Those of `interval_quantiles`
spectrum         The logarithm of each band's amplitude
duration         The logarithm of the number of steps
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.distributions import BANDS, band_amplitudes, interval_quantiles
from sfa_tk.core.recordings.filters import DETAIL, DYNAMICS, FilterBank, filter_bank
from sfa_tk.core.recordings.resampling import equal_lengths, paced, resampled
from sfa_tk.core.recordings.warping import warping_costs
from sfa_tk.core.runtime.threads import share

# Paths are warped at up to 32 steps, because the work grows with the square.
WARPED_STEPS = 32
# The pace of a movement is read at up to 64 steps, which smooths away noise.
_PACED_STEPS = 64
# Paths, shapes and their dynamics start from up to 256 steps.
_COARSE_STEPS = 256
# Standardised values are cut off here, so that one spike cannot outweigh a whole recording.
_OUTLYING = 10.0
# The shape is found before that cut, from values whose squares must only stay finite.
_LARGEST = 1e100
# A variation this small beside the values themselves is rounding error.
_FLAT = 1e-10
# Below this share of the usual speed, the direction of a movement is mostly noise.
_SLOW = 0.1
# A feature's deviation is raised by a share of the mean one, lest a rare response count most.
# Quantiles are tamed by an arctangent instead, and need only be kept from a division by zero.
_DAMPING, _QUANTILE_DAMPING = 0.1, 1e-3
# This share of a channel's deviation is added to each band's amplitude, before its logarithm.
_QUIET = 1e-4
# With fewer pairs, threads would mostly wait for the interpreter.
_PAIRS_PER_THREAD = 2048

# The aspects that filters find.
_BANKS = {"dynamics": DYNAMICS, "shape dynamics": DYNAMICS, "detail": DETAIL, "changes": DETAIL}

# For each aspect, an array with the recordings along its first axis.
Aspects = dict[str, Array]


class Describer(NamedTuple):
    """What the training recordings fix about the aspects.

    A model of format 2 has nothing for the detail, the changes and the quantiles.
    """

    centre: Array
    gain: Array
    """One over each channel's deviation, or zero for a constant channel."""
    warped_steps: int
    banks: dict[str, FilterBank]
    gains: dict[str, Array]
    """For the aspects that filters find and for the quantiles, a factor for each feature."""
    quantile_means: Array | None

    def aspects(self, rows: Array) -> Aspects:
        """Describe the recordings in `rows`."""
        return self.scaled(self.unscaled(rows, self.series(rows)))

    def series(self, rows: Array) -> dict[str, Array]:
        """Return the recordings x channels x time to which each bank of filters is applied."""
        fine = (row_parts(rows, len(self.gain))[0] - self.centre) * self.gain
        coarse = resampled(fine.clip(-_LARGEST, _LARGEST), min(fine.shape[2], _COARSE_STEPS))
        shape = paced(resampled(coarse, min(fine.shape[2], _PACED_STEPS)), self.warped_steps)
        shape = shape - shape[:, :, :1]
        shape -= shape.mean(axis=2, keepdims=True)
        size = np.sqrt(np.count_nonzero(self.gain) or 1)
        fine, coarse = (values.clip(-_OUTLYING, _OUTLYING) / size for values in (fine, coarse))
        return dict(zip(_BANKS, (coarse, _unit(shape), fine, np.diff(fine))))

    def unscaled(self, rows: Array, series: dict[str, Array]) -> Aspects:
        """Return the aspects before the `gains`."""
        _, durations, spectra = row_parts(rows, len(self.gain))
        values, shape = resampled(series["dynamics"], self.warped_steps), series["shape dynamics"]
        velocity, heading = (_unit(np.gradient(path, axis=2)) for path in (values, shape))
        # Growing as the root of the speed, the velocity is ruled neither by jerks nor by rests.
        velocity /= np.sqrt(_lengths(velocity) + _FLAT)
        heading /= _lengths(heading) + _SLOW
        return {
            "path": (np.hstack([values, velocity]) / np.sqrt(2)).astype(np.float32),
            "shape": (np.hstack([shape, heading]) / np.sqrt(2)).astype(np.float32),
            **{name: bank.features(series[name]) for name, bank in self.banks.items()},
            "quantiles": interval_quantiles(series["detail"]),
            "spectrum": np.log(spectra * self.gain + _QUIET).astype(np.float32),
            "duration": durations.copy(),
        }

    def scaled(self, aspects: Aspects) -> Aspects:
        """Give the features of each aspect a similar spread, in place."""
        for name, gains in self.gains.items():
            if name == "quantiles":
                aspects[name] = np.arctan((aspects[name] - self.quantile_means) * gains)
            else:
                aspects[name] *= gains
        return aspects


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
    describer = Describer(centre, gain, min(signals.shape[2], WARPED_STEPS), {}, {}, None)
    series = describer.series(rows)
    for seed, (name, design) in enumerate(_BANKS.items()):
        describer.banks[name] = filter_bank(series[name], design, seed)
    aspects = describer.unscaled(rows, series)
    for name in (*_BANKS, "quantiles"):
        spread = aspects[name].std(axis=0)
        damping = _QUANTILE_DAMPING if name == "quantiles" else _DAMPING
        describer.gains[name] = 1 / (spread + damping * (spread.mean() or 1.0))
    describer = describer._replace(quantile_means=aspects["quantiles"].mean(axis=0))
    return describer, describer.scaled(aspects)


def _deviation(centred: Array) -> float:
    """Return a channel's root mean square, to which no recording adds far more than most do."""
    squares = (centred**2).mean(axis=1)
    if not squares.any():
        return 0.0
    usual = np.quantile(squares[squares > 0], 0.75, method="lower")
    return float(np.sqrt(np.minimum(squares, _OUTLYING * usual).mean()))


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


# Each distance, and the aspect that it compares. Two threads each take one half of the list.
DISTANCES: dict[str, tuple[Callable[[Array, Array], Array], str]] = {
    "warped path": (warping_costs, "path"),
    "dynamics": (_squared_distances, "dynamics"),
    "detail": (_squared_distances, "detail"),
    "quantiles": (_squared_distances, "quantiles"),
    "duration": (_differences, "duration"),
    "warped shape": (warping_costs, "shape"),
    "shape dynamics": (_squared_distances, "shape dynamics"),
    "unwarped path": (_squared_distances, "path"),
    "changes": (_squared_distances, "changes"),
    "spectrum": (_squared_distances, "spectrum"),
}


def distances(first: Aspects, second: Aspects, wanted: Array | None = None) -> Array:
    """Return the `DISTANCES` x first x second. Those that are not `wanted` are left at zero."""
    result = np.zeros((len(DISTANCES), len(first["path"]), len(second["path"])))

    def work(numbers: Iterator[int]) -> None:
        for number in numbers:
            measure, aspect = list(DISTANCES.values())[number]
            if wanted is None or wanted[number]:
                result[number] = measure(first[aspect], second[aspect])

    share(work, range(len(DISTANCES)), max_workers=1 + result[0].size // _PAIRS_PER_THREAD)
    return result
