"""Choosing scaling, function space and shrinkage by leave-one-out error."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from sfa_tk.core.fit.ridge import KernelFit, kernel_ridge
from sfa_tk.core.inputs.examples import ROWS_PER_CLASS, Sample
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.progress import progress_bar
from sfa_tk.core.spaces.kernels import Kernel
from sfa_tk.core.spaces.scalings import Scaling

SHRINKAGES = tuple(10 ** (step / 2) for step in range(-8, 5))
# The side of the largest kernel matrix.
KERNEL_ROWS = 2000
_SCREENING_ROWS = 400
# Bumps start at this sharpness, which suits most few rows, and are narrowed while that pays.
_GAMMA = 0.5
# Narrower bumps than this would lie between the rows of the largest sample, even in one column.
_MAX_GAMMA = 3000
# So many kernels pass the screening, and are blended at most.
_FINALISTS = 4


def sample_size(dim: int) -> int:
    """Return how many rows suffice to choose the shrinkage for `dim` features."""
    return min(max(_SCREENING_ROWS, 2 * dim), KERNEL_ROWS)


def rival_kernels(scalings: list[Scaling], degree: int | None) -> list[Kernel]:
    """Pair each scaling with polynomials of `degree`, or with quadratics and bumps."""
    # A polynomial of compressed columns would be no polynomial of the input.
    polynomials = [Kernel(scaling, degree or 2) for scaling in scalings if scaling.knees is None]
    return polynomials + [Kernel(scaling, None, _GAMMA) for scaling in scalings if not degree]


def chosen(
    kernels: list[Kernel], sample: Sample | None, shrinkage: float | None, verbose: bool = False
) -> tuple[Kernel, float]:
    """Return the best kernel and its shrinkage. Without a choice, no sample is needed."""
    if len(kernels) == 1 and shrinkage is not None:
        return kernels[0], shrinkage
    assert sample
    return best_fits(kernels, sample, shrinkage, verbose)[0][0][:2]


def best_fits(
    kernels: list[Kernel], sample: Sample, shrinkage: float | None, verbose: bool = False
) -> tuple[list[KernelFit], Array]:
    """Return the few fits that the data cannot tell from the best, and their shares in a blend.

    A share is the root of the fit's Gaussian likelihood, so more rows make the choice sharper.
    """
    shrinkages = SHRINKAGES if shrinkage is None else [shrinkage]
    size = max(_SCREENING_ROWS, ROWS_PER_CLASS * (sample.codes[-1] + 1))
    if len(kernels) > _FINALISTS and len(sample.x) > size:
        kernels = [
            fit.kernel for fit in _ranked(kernels, sample.thinned(size), shrinkages, verbose)
        ]
    fits = _ranked(kernels, sample, shrinkages, verbose)
    losses = np.array([fit.loss for fit in fits]) + 1e-12
    shares = (losses[0] / losses) ** (len(sample.x) / 4)
    shares = shares[shares > 0.05]
    return fits[: len(shares)], shares / shares.sum()


def _ranked(
    kernels: list[Kernel], sample: Sample, shrinkages: Sequence[float], verbose: bool
) -> list[KernelFit]:
    fits, loss = [], attrgetter("loss")
    with progress_bar(verbose, len(kernels), "Comparing", "spaces") as progress:
        for kernel in kernels:
            fits.append(kernel_ridge(kernel, sample, shrinkages))
            progress(1)
    # While the narrowest bump wins, the classes may have finer detail still.
    while True:
        best = min(fits, key=loss).kernel
        tried = [fit.kernel.gamma or 0.0 for fit in fits if fit.kernel.scaling is best.scaling]
        if not best.gamma or not max(tried) <= best.gamma < _MAX_GAMMA:
            return sorted(fits, key=loss)[:_FINALISTS]
        fits.append(kernel_ridge(best._replace(gamma=3 * best.gamma), sample, shrinkages))
