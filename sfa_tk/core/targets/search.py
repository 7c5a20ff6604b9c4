"""Choosing scaling, function space and shrinkage by the error on left-out rows.

A few rows screen all kernels at all shrinkages, which takes an eigensolve each. On three times as
many rows, the finalists then move a step at a time, which takes only Cholesky factors. There they
are judged by their probabilities, since the squared error undervalues a smooth function space in
which one class lies between two others.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple, Protocol, TypeVar

from sfa_tk.core.runtime.extras import progress_bar
from sfa_tk.core.runtime.threads import share, single_threaded
from sfa_tk.core.targets.blend import LeftOut
from sfa_tk.core.targets.kernels import Kernel, Landmarks
from sfa_tk.core.targets.readout import KNEES, PLENTY, calibrated, largest_score, nearest_mean
from sfa_tk.core.targets.ridge import GramFit, cholesky_ridge, kernel_ridge
from sfa_tk.core.targets.sample import Sample
from sfa_tk.core.targets.scalings import Scaling

SHRINKAGES = tuple(10 ** (step / 2) for step in range(-8, 5))
# A numeric target may be all but free of noise, as a spectrum's is.
_NUMERIC_SHRINKAGES = tuple(10.0**step for step in range(-8, 3))
# The next four trade time for error. The first is the side of the largest Gram matrix.
KERNEL_ROWS = 3000
SCREENING_ROWS = 240
TUNING_ROWS = 720
FINALISTS = 2
# A finalist whose loss is this many times the best is not tuned.
_HOPELESS = 1.2
# A step must lower the loss by this share to be taken.
_WORTHWHILE = 0.004
# Bumps start at this gamma, which suits most few rows. Beyond the bounds, they are as good as
# polynomials, or lie between the rows of the largest sample even in one column.
_GAMMA, _GAMMA_STEP, _GAMMAS = 0.5, 3.0, (0.05, 1e4)
_SHRINKAGE_STEP = 10**0.5
# By chance, the best of the fits to n rows explains up to about this many nths of their variance.
_CHANCE_SKILL = 4.0
# Below this share of the least shrinkage that is tried, rounding could spoil a Cholesky factor.
_LEAST_FOR_CHOLESKY = 0.01
# A numeric target gets narrow bumps with a linear trend, and wide ones, as pairs (gamma, trend).
_NUMERIC_BUMPS = ((1.0, 1.0), (0.05, 0.0))


class Trial(Protocol):
    """Anything that has been judged on left-out rows."""

    @property
    def loss(self) -> float:
        """The lower the better."""


Judged = TypeVar("Judged", bound=Trial)
_loss = attrgetter("loss")


class Candidate(NamedTuple):
    """A kernel's fit to the rows of a sample."""

    space: Landmarks
    fit: GramFit
    loss: float

    @property
    def kernel(self) -> Kernel:
        """The function space."""
        return self.space.kernel


def rival_kernels(
    scalings: list[Scaling], degree: int | None, numeric: bool = False
) -> list[Kernel]:
    """Pair each scaling with polynomials of `degree`, or with quadratics and bumps."""
    # A polynomial of compressed columns would be no polynomial of the input.
    polynomials = [Kernel(scaling, degree or 2) for scaling in scalings if scaling.knees is None]
    if degree:
        return polynomials
    if not numeric:
        return polynomials + [Kernel(scaling, None, _GAMMA) for scaling in scalings]
    scalings = [scaling for scaling in scalings if scaling.name != "raw"]
    # Wide bumps are nearly quadratics, so those compete only in the most whitened scaling.
    return polynomials[-1:] + [Kernel(s, None, *bump) for s in scalings for bump in _NUMERIC_BUMPS]


def _grid(sample: Sample) -> Sequence[float]:
    return _NUMERIC_SHRINKAGES if sample.numeric else SHRINKAGES


def fitted(kernel: Kernel, sample: Sample, shrinkages: Sequence[float]) -> Candidate:
    """Fit a kernel to all rows of a sample, with the best of the shrinkages."""
    # NumPy's idle threads would compete with those of SciPy's factorisation.
    with single_threaded():
        space, gram = kernel.on_landmarks(sample.x)
    if len(shrinkages) == 1 and shrinkages[0] >= _LEAST_FOR_CHOLESKY * _grid(sample)[0]:
        fit = cholesky_ridge(gram, sample.leave_out(), shrinkages[0])
    else:
        fit = kernel_ridge(gram, sample.leave_out(), shrinkages)
    return Candidate(space, fit, fit.loss)


def _finalist(kernel: Kernel, sample: Sample, shrinkage: float) -> Candidate:
    """Fit a kernel, and judge it by its cross entropy if the classes have rows enough for that."""
    candidate, independent = fitted(kernel, sample, [shrinkage]), sample.independent()
    if sample.numeric or independent < PLENTY * (sample.codes[-1] + 1):
        return candidate
    rows, fit = sample.leave_out(), candidate.fit
    rules = largest_score(rows.means, fit.left_out, KNEES[1:2])
    rules.append(nearest_mean(rows.score_sums(fit.scores)[1], rows.weights @ rows.targets))
    return candidate._replace(loss=calibrated(rules, LeftOut(fit.left_out, rows, independent))[0])


def generalises(kernels: list[Kernel], sample: Sample) -> bool:
    """Tell whether some specimens' classes say anything about those of the others."""
    part = sample.condensed().thinned(SCREENING_ROWS)
    guessing = part.leave_out().loss(0 * part.targets())
    with single_threaded():
        loss = _screened(kernels, part, None, False)[0].loss
    return (guessing - loss) * len(part.x) > _CHANCE_SKILL * guessing


def chosen(
    kernels: list[Kernel], sample: Sample | None, shrinkage: float | None
) -> tuple[Kernel, float]:
    """Return the best kernel and its shrinkage. Without a choice, no sample is needed."""
    if len(kernels) == 1 and shrinkage is not None:
        return kernels[0], shrinkage
    assert sample
    best = ranked(kernels, sample, shrinkage)[0]
    return best.kernel, best.fit.shrinkage


def ranked(
    kernels: list[Kernel], sample: Sample, shrinkage: float | None, verbose: bool = False
) -> list[Candidate]:
    """Return fits to at most about `TUNING_ROWS` rows of the sample, best first."""
    # Copies add no evidence for the choice, only ways to win it by chance.
    sample = sample.condensed()
    with single_threaded():
        fits = _screened(kernels, sample.thinned(SCREENING_ROWS), shrinkage, verbose)
    if len(sample.x) <= SCREENING_ROWS:
        return fits
    part = sample.thinned(TUNING_ROWS)
    finalists = {id(f): f for f in fits[:FINALISTS] + _best_of_each_kind(fits)}.values()
    fits = [_finalist(f.kernel, part, f.fit.shrinkage) for f in finalists]
    fits = _best_of_each_kind(sorted(fits, key=_loss))
    limit = _HOPELESS * fits[0].loss
    # Bumps that are still too wide for the classes' detail can look hopeless.
    fits = [_tuned(f, part, shrinkage is None) for f in fits if f.kernel.gamma or f.loss <= limit]
    return sorted(fits, key=_loss)


def refitted(kernel: Kernel, sample: Sample, shrinkage: float, tune: bool) -> list[Candidate]:
    """Fit bumps in a new scaling as `ranked` would, from a `shrinkage` that they may `tune`."""
    if len(sample.x) > SCREENING_ROWS:
        return [_tuned(fitted(kernel, sample, [shrinkage]), sample, tune)]
    shrinkages = [sample.unit() * s for s in _grid(sample)] if tune else [shrinkage]
    return [
        fitted(Kernel(kernel.scaling, None, *bump), sample, shrinkages) for bump in _NUMERIC_BUMPS
    ]


def _screened(
    kernels: list[Kernel], sample: Sample, shrinkage: float | None, verbose: bool
) -> list[Candidate]:
    shrinkages = [sample.unit() * s for s in _grid(sample)] if shrinkage is None else [shrinkage]
    with progress_bar(verbose, len(kernels), "Comparing", "spaces") as progress:

        def work(part: Iterator[Kernel]) -> list[Candidate]:
            fits = []
            for kernel in part:
                fits.append(fitted(kernel, sample, shrinkages))
                progress(1)
            return fits

        # Threads pay only where the eigensolves outweigh Python's own work.
        parts = share(work, kernels, len(kernels) if 2 * len(sample.x) > SCREENING_ROWS else 1)
    fits = sorted((fit for part in parts for fit in part), key=_loss)
    for bump in [fit for fit in fits if fit.kernel.gamma][:1]:
        narrower = partial(_with_gamma, bump.kernel, sample, shrinkages)
        narrowest = _descended(narrower, bump, bump.kernel.gamma or 0, [_GAMMA_STEP], _GAMMAS)
        fits += [] if narrowest is bump else [narrowest]
    return sorted(fits, key=_loss)


def _with_gamma(kernel: Kernel, sample: Sample, shrinkages: list[float], gamma: float) -> Candidate:
    return fitted(kernel._replace(gamma=gamma), sample, shrinkages)


def _best_of_each_kind(fits: list[Candidate]) -> list[Candidate]:
    """Return the first bump and the first polynomial among ranked fits, in their order."""
    return [fits[0], *[fit for fit in fits if fit.kernel.degree != fits[0].kernel.degree][:1]]


def _tuned(best: Candidate, sample: Sample, with_shrinkage: bool) -> Candidate:
    """Move the shrinkage and the bumps' width in turn, until the width stays."""
    if with_shrinkage:
        refit = partial(_finalist, best.kernel, sample)
        best = with_best_shrinkage(refit, best, best.fit.shrinkage, sample)
    kernel, start = best.kernel, best.kernel.gamma
    if not start:
        return best

    def with_gamma(gamma: float) -> Candidate:
        # Narrower bumps fit more closely, so as much more shrinkage keeps the fit comparable.
        shrinkage = best.fit.shrinkage * (gamma / start if with_shrinkage else 1.0)
        return _finalist(kernel._replace(gamma=gamma), sample, shrinkage)

    moved = _descended(with_gamma, best, start, (_GAMMA_STEP, 1 / _GAMMA_STEP), _GAMMAS)
    return _tuned(moved, sample, True) if with_shrinkage and moved is not best else moved


def with_best_shrinkage(
    refit: Callable[[float], Judged], best: Judged, shrinkage: float, sample: Sample
) -> Judged:
    """Lower or raise the `shrinkage` of the fit `best` for as long as that pays."""
    bounds = sample.unit() * _grid(sample)[0] / 2, sample.unit() * SHRINKAGES[-1] * len(sample.x)
    return _descended(refit, best, shrinkage, (1 / _SHRINKAGE_STEP, _SHRINKAGE_STEP), bounds)


def _descended(
    refit: Callable[[float], Judged],
    start: Judged,
    value: float,
    steps: Sequence[float],
    bounds: tuple[float, float],
) -> Judged:
    """Multiply `value` by the first of the steps that pays, again and again while it does."""
    best = start
    for step in steps:
        while bounds[0] <= value * step <= bounds[1]:
            trial = refit(value * step)
            if not trial.loss < (1 - _WORTHWHILE) * best.loss:
                break
            best, value = trial, value * step
        if best is not start:
            break
    return best
