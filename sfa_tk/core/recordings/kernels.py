"""Function spaces for recordings: sums of exp(-distance to a landmark), for several distances."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.spaces import Space
from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.aspects import DISTANCES, Aspects, Describer, distances
from sfa_tk.core.runtime.threads import single_threaded


class Recipe(NamedTuple):
    """The kernel exp(-sum of rate * distance), with each distance scaled to a mean of 1."""

    prior: float
    """Its weight in the blend, before the data have their say."""
    rates: dict[str, float]
    virtual: bool = True
    """Whether it learns from virtual patterns too."""


RECIPES = {
    "path": Recipe(1.0, {"warped path": 1.3, "dynamics": 0.7, "duration": 0.15}),
    "shape": Recipe(1.0, {"warped shape": 1.3, "shape dynamics": 0.7, "duration": 0.15}),
    "dynamics": Recipe(0.3, {"dynamics": 0.35, "shape dynamics": 0.35, "duration": 0.05}),
    # Where timing is the class, a shifted copy would belong to another class.
    "timing": Recipe(0.0, {"unwarped path": 1.0}, virtual=False),
}
# Durations that differ by less than a quarter on average are not magnified to a mean of 1.
_USUAL_DURATION_GAP = 0.25
# Distances are of order 1 or more, so a mean below this is rounding error.
_NO_DISTANCE = 1e-6
# The distances of so many recordings to all landmarks are held at once.
_BATCH = 512


def scaled_rates(among: Array) -> Array:
    """Return recipes x distances, given the distances x recordings x recordings of training."""
    count = among.shape[1]
    means = (among.sum(axis=(1, 2)) / count - np.einsum("kii->k", among)) / (count - 1)
    means[means < _NO_DISTANCE] = np.inf
    duration = list(DISTANCES).index("duration")
    means[duration] = max(means[duration], _USUAL_DURATION_GAP)
    rates = [[recipe.rates.get(name, 0.0) for name in DISTANCES] for recipe in RECIPES.values()]
    return np.array(rates) / means


def kernel_values(rates: Array, between: Array) -> Array:
    """Return a kernel matrix for each row of `rates`."""
    exponents = np.tensordot(-rates, between, 1)
    return np.exp(exponents, out=exponents)


class RecordingLandmarks(Space):
    """The kernels of a recording with each of some fixed ones.

    Each row of `rates` gives a kernel. Each row of `mix` adds these up into one feature for each
    landmark.
    """

    order = "C"

    def __init__(
        self, describer: Describer, points: Aspects, rates: Array, mix: Array, shift: Array
    ) -> None:
        super().__init__(shift)
        self.describer, self.points, self.rates, self.mix = describer, points, rates, mix

    def fill(self, rows: Array, buffer: Array) -> Array:
        """Write the features of `rows` into `buffer`, and return the part that was used."""
        z = buffer[:, : len(rows)]
        wanted = self.rates.sum(axis=0) > 0
        with single_threaded():
            for batch in row_blocks(len(rows), _BATCH):
                between = distances(self.points, self.describer.aspects(rows[batch]), wanted)
                kernels = kernel_values(self.rates, between)
                z[1:, batch] = np.tensordot(self.mix, kernels, 1).reshape(self.dim, -1)
        z[1:] -= self.shift[:, None]
        return z
