"""Choosing scaling, function space and shrinkage by leave-one-out error."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from sfa_tk.core.fit.ridge import KernelFit, kernel_ridge
from sfa_tk.core.inputs.examples import ROWS_PER_CLASS, Sample
from sfa_tk.core.inputs.tables import Array
from sfa_tk.core.runtime.progress import progress_bar
from sfa_tk.core.spaces.kernels import Kernel
from sfa_tk.core.spaces.scalings import Scaling

SHRINKAGES = tuple(10 ** (step / 2) for step in range(-8, 5))
# The side of the largest kernel matrix.
KERNEL_ROWS = 2000
_SCREENING_ROWS = 400
_GAMMAS = (1 / 3, 1.0, 3.0)
_MAX_GAMMA = 3.0**7
_FINALISTS = 3
_MAX_BLEND = 4


def sample_size(dim: int) -> int:
    """Return how many rows suffice to choose the shrinkage for `dim` features."""
    return min(max(_SCREENING_ROWS, 2 * dim), KERNEL_ROWS)


def rival_kernels(scalings: list[Scaling], degree: int | None) -> list[Kernel]:
    """Pair each scaling with polynomials of `degree`, or with quadratics and Gaussians."""
    spaces = [(degree, None)] if degree else [(2, None), *((None, gamma) for gamma in _GAMMAS)]
    kernels = [Kernel(scaling, *space) for scaling in scalings for space in spaces]
    # A polynomial of compressed columns would be no polynomial of the input.
    return [kernel for kernel in kernels if kernel.gamma or kernel.scaling.knees is None]


def ranked_fits(
    kernels: list[Kernel], sample: Sample, shrinkages: Sequence[float], verbose: bool = False
) -> list[KernelFit]:
    """Fit the kernels, best first. Of many rows, a part picks the few kernels that see them all."""
    size = max(_SCREENING_ROWS, ROWS_PER_CLASS * (sample.codes[-1] + 1))
    if len(kernels) > _FINALISTS and len(sample.x) > size:
        screened = _ranked(kernels, sample.thinned(size), shrinkages, verbose)
        kernels = [fit.kernel for fit in screened[:_FINALISTS]]
    return _ranked(kernels, sample, shrinkages, verbose)


def _ranked(
    kernels: list[Kernel], sample: Sample, shrinkages: Sequence[float], verbose: bool
) -> list[KernelFit]:
    fits, loss = [], attrgetter("loss")
    with progress_bar(verbose, len(kernels), "Comparing", "spaces") as progress:
        for kernel in kernels:
            fits.append(kernel_ridge(kernel, sample, shrinkages))
            progress(1)
    # While the narrowest Gaussian wins, the classes may have finer detail still.
    while True:
        best = min(fits, key=loss).kernel
        tried = [fit.kernel.gamma or 0.0 for fit in fits if fit.kernel.scaling is best.scaling]
        if not best.gamma or not max(*tried, _GAMMAS[-1]) <= best.gamma < _MAX_GAMMA:
            return sorted(fits, key=loss)
        fits.append(kernel_ridge(best._replace(gamma=3 * best.gamma), sample, shrinkages))


def blend_weights(fits: list[KernelFit]) -> Array:
    """Return weights for the first few of the ranked fits: those that the data cannot tell apart.

    A weight is the root of the fit's Gaussian likelihood, so more rows make the choice sharper.
    """
    losses = np.array([fit.loss for fit in fits[:_MAX_BLEND]]) + 1e-12
    weights = (losses[0] / losses) ** (len(fits[0].scores) / 4)
    weights = weights[weights > 0.05]
    return weights / weights.sum()
