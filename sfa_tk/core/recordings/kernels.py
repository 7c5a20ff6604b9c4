"""Function spaces for recordings: sums of exp(-distance to a landmark), for several distances."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.spaces import Space
from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.aspects import DISTANCES, Aspects, Describer, distances
from sfa_tk.core.runtime.threads import single_threaded
from sfa_tk.core.targets.readout import Classifier, softmax


class RecordingKernel(NamedTuple):
    """The kernel exp(-sum of rate * distance), with each distance scaled to a mean of 1."""

    prior: float
    """Its weight in the blend, before the data have their say."""
    rates: dict[str, float]
    virtual: bool = True
    """Whether it learns from virtual patterns too."""


KERNELS = {
    "path": RecordingKernel(1.0, {"warped path": 1.3, "dynamics": 0.7, "duration": 0.15}),
    "shape": RecordingKernel(1.0, {"warped shape": 1.3, "shape dynamics": 0.7, "duration": 0.15}),
    "dynamics": RecordingKernel(0.5, {"dynamics": 0.35, "shape dynamics": 0.35, "duration": 0.05}),
    # Where timing is the class, a shifted copy would belong to another class.
    "timing": RecordingKernel(0.0, {"unwarped path": 1.0}, virtual=False),
    # Shifts hardly change the last two, so virtual patterns would teach them nothing.
    "detail": RecordingKernel(
        0.6, {"detail": 0.4, "changes": 0.4, "quantiles": 0.2}, virtual=False
    ),
    "spectrum": RecordingKernel(0.0, {"spectrum": 1.5}, virtual=False),
}
# Durations that differ by less than a quarter on average are not magnified to a mean of 1.
_USUAL_DURATION_GAP = 0.25
# Distances are of order 1 or more, so a mean below this is rounding error.
_NO_DISTANCE = 1e-6
# Whether a recording is remote is judged without warping, which a model may not need otherwise.
_REMOTENESS = ("dynamics", "shape dynamics", "unwarped path", "detail", "quantiles", "spectrum")
# The reach of the training recordings is the distance within which 90% of them have a neighbour.
# It is at least half the mean distance, since a new session differs more than a dense set shows.
_WITHIN_REACH, _LEAST_REACH = 0.9, 0.5
# Beyond the reach, the evidence falls with this power of the distance: to half at 1.12 reaches.
_FADING = 6
# Further away it stays at a millionth, so that rounding cannot reorder the classes.
_FURTHEST = 10.0
# The distances of this many recordings to all landmarks are held at once.
_BATCH = 512


def scaled_rates(among: Array, groups: Array) -> tuple[Array, Array]:
    """Scale the kernels and the remoteness to the training recordings.

    Parameters
    ----------
    among : ndarray of shape (distances, patterns, patterns)
        The distances among the recordings and, after them, each round of their virtual patterns.
    groups : ndarray of shape (recordings,)
        A recording's neighbours are sought in the other groups.

    Returns
    -------
    rates : ndarray of shape (kernels, distances)
    remoteness : ndarray of shape (distances,)
        The weights on a recording's distances to the nearest landmarks that give 1 at the reach.
    """
    count = among.shape[1]
    means = (among.sum(axis=(1, 2)) / count - np.einsum("kii->k", among)) / (count - 1)
    means[means < _NO_DISTANCE] = np.inf
    duration = list(DISTANCES).index("duration")
    means[duration] = max(means[duration], _USUAL_DURATION_GAP)
    rates = [[kernel.rates.get(name, 0.0) for name in DISTANCES] for kernel in KERNELS.values()]
    weights = np.isin(list(DISTANCES), _REMOTENESS) / means / len(_REMOTENESS)
    others = groups[:, None] != np.resize(groups, count)
    nearest = among[:, : len(groups)].min(axis=2, where=others, initial=among.max())
    reach = max(np.quantile(weights @ nearest, _WITHIN_REACH), _LEAST_REACH)
    return np.array(rates) / means, weights / reach


def kernel_values(rates: Array, between: Array) -> Array:
    """Return a kernel matrix for each row of `rates`."""
    exponents = np.tensordot(-rates, between, 1)
    return np.exp(exponents, out=exponents)


@dataclass(eq=False)
class RecordingLandmarks(Space):
    """The kernels of a recording with each of some fixed ones, the landmarks."""

    describer: Describer
    points: Aspects
    """Those of the landmarks."""
    remoteness: Array
    """As from `scaled_rates`. With zeros, no recording is remote."""
    rates: Array
    """Of shape (kernels, distances)."""
    mix: Array
    """Each row adds the kernels up into one feature for each landmark."""
    shift: Array

    order = "C"

    def __post_init__(self) -> None:
        super().__init__(self.shift)

    def fill(self, rows: Array, buffer: Array) -> Array:
        """Write the features of `rows` into `buffer`, and return the part that was used."""
        z = buffer[:, : len(rows)]
        for batch in row_blocks(len(rows), _BATCH):
            z[1:, batch] = self.compared(rows[batch])[0]
        return z

    def compared(self, rows: Array) -> tuple[Array, Array]:
        """Return the features less `shift` as columns, and each row's distance in reaches."""
        wanted = self.rates.sum(axis=0) + self.remoteness > 0
        with single_threaded():
            between = distances(self.points, self.describer.aspects(rows), wanted)
            features = np.tensordot(self.mix, kernel_values(self.rates, between), 1)
        remote = self.remoteness @ between.min(axis=1)
        return features.reshape(self.dim, -1) - self.shift[:, None], remote


def faded_probabilities(classifier: Classifier, rows: Array) -> Array:
    """Return the probabilities of the classes, which turn flat far from all landmarks.

    The order of a recording's classes does not change.
    """
    ((space, mean, weights),), _, rule = classifier
    assert isinstance(space, RecordingLandmarks)
    logits = np.empty((len(rows), len(weights)))
    for batch in row_blocks(len(rows), _BATCH):
        z, remote = space.compared(rows[batch])
        scores = (z.T + space.shift - mean) @ weights.T
        trust = np.clip(remote, 1, _FURTHEST) ** -_FADING
        logits[batch] = rule.logits(scores @ rule.slopes.T) * trust[:, None]
    return softmax(logits)
