"""Scalings that stretch the directions along which a numeric target changes.

A first fit's gradients show these directions, and a fit in the stretched columns shows them better
(Radhakrishnan, Beaglehole, Pandit and Belkin, 2024, "recursive feature machines"). Such a scaling
has seen the targets, so it is judged on rows that it was learnt without.
"""

from __future__ import annotations

from operator import attrgetter

import numpy as np

from sfa_tk.core.classes.folds import stretch_folds
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.threads import single_threaded
from sfa_tk.core.targets import search
from sfa_tk.core.targets.kernels import Kernel
from sfa_tk.core.targets.leave_out import LeaveOut
from sfa_tk.core.targets.ridge import ridge_weights
from sfa_tk.core.targets.sample import Sample
from sfa_tk.core.targets.scalings import Scaling, principal_axes
from sfa_tk.core.targets.search import Candidate

# The rounds of stretching, and the folds on which their result is judged.
_ROUNDS, _FOLDS = 3, 3
# With fewer rows, a fold's gradients are noise.
_LEAST_ROWS = 15
# Every direction keeps this share of the mean squared gradient, so a later round can revive it.
_FLOOR = 1e-4


def with_relevance(
    ranked: list[Candidate], kernels: list[Kernel], sample: Sample, tune: bool
) -> list[Candidate]:
    """Add fits in stretched scalings to those that the search has ranked, and rank them again.

    Parameters
    ----------
    ranked : list of Candidate
        What `search.ranked` has returned for the kernels and the sample.
    kernels : list of Kernel
    sample : Sample
        With a numeric target.
    tune : bool
        The shrinkage may change.

    Returns
    -------
    list of Candidate
    """
    part = sample.thinned(search.TUNING_ROWS)
    folds, bumps = stretch_folds(part.groups, None, _FOLDS), [f for f in ranked if f.kernel.gamma]
    if not (bumps and folds.any()) or len(part.x) < _LEAST_ROWS or part.x.shape[1] == 1:
        return ranked
    # Each scaling whose axes are the columns is weighted, from its own fit if the search has kept
    # one with a trend, and else from the best bumps.
    plans = []
    for scaling in (k.scaling for k in kernels if k.trend and k.scaling.W.ndim == 1):
        own = (f for f in bumps if f.kernel.trend and f.kernel.scaling is scaling)
        start = next(own, bumps[0])
        plans.append((start.kernel._replace(scaling=scaling), start.fit.shrinkage, False))
    # Compression bends the mixtures of columns, so the best bumps without it are rotated.
    straight = [(f.kernel, f.fit.shrinkage) for f in bumps if f.kernel.scaling.knees is None]
    straight += [plan[:2] for plan in plans if plan[0].scaling.knees is None]
    plans += [(*start, True) for start in straight[:1]]
    rests = [part.only(np.flatnonzero(folds != k)) for k in range(folds.max() + 1)]
    fits = list(ranked)
    with single_threaded():
        for kernel, shrinkage, rotate in plans:
            scaling, *blind = (_stretched(kernel, s, shrinkage, rotate) for s in [part, *rests])
            for fit in search.refitted(kernel._replace(scaling=scaling), part, shrinkage, tune):
                fits.append(_judged(fit, blind, folds, part))
    return sorted(fits, key=attrgetter("loss"))


def _stretched(kernel: Kernel, sample: Sample, shrinkage: float, rotate: bool) -> Scaling:
    """Weigh the columns, or with `rotate` the gradients' principal axes, by the gradients' size."""
    rows = LeaveOut(sample.targets(), sample.weights)
    for _ in range(_ROUNDS):
        space, gram = kernel.on_landmarks(sample.x)
        weights = ridge_weights(gram.copy(), rows, shrinkage)[0]
        gradients = kernel.gradients(space.points, gram, weights) * rows.roots
        # Among equal rows the gradients are rounding errors, which must not be stretched.
        if not (gradients.any() and np.ptp(sample.x, axis=0).any()):
            break
        scaling = kernel.scaling
        if rotate:
            squares, axes = principal_axes(gradients)
            # These axes are far less certain than columns, so they are stretched half as much.
            W = (squares[:, None] / squares.max() + _FLOOR**2) ** 0.25 * axes @ scaling.matrix()
        else:
            squares = np.einsum("ij,ij->j", gradients, gradients)
            W = scaling.W * np.sqrt(squares / squares.mean() + _FLOOR)
        scaling = scaling._replace(W=W / scaling.length, length=1.0)
        length = float(np.linalg.norm(scaling.unit(sample.x).std(axis=0))) or 1.0
        kernel = kernel._replace(scaling=scaling._replace(length=length))
    name = f"{kernel.scaling.name}, then {'rotated' if rotate else 'weighted'}"
    return kernel.scaling._replace(name=name)


def _judged(candidate: Candidate, blind: list[Scaling], folds: Array, sample: Sample) -> Candidate:
    """Take each fold's left-out scores from a fit whose scaling is `blind` to that fold."""
    fit, left_out = candidate.fit, np.empty_like(candidate.fit.left_out)
    for k, scaling in enumerate(blind):
        other = search.fitted(candidate.kernel._replace(scaling=scaling), sample, [fit.shrinkage])
        left_out[folds == k] = other.fit.left_out[folds == k]
    loss = sample.leave_out().loss(left_out)
    return Candidate(candidate.space, fit._replace(left_out=left_out, loss=loss), loss)
