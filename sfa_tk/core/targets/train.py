"""SFA for classes, with a ridge penalty in place of the bootstrap.

The functions that vary least within K classes span the same space as the least-squares fits to
the classes' indicators, and that stays so under a ridge penalty (Hastie, Buja and Tibshirani,
"Penalized discriminant analysis", 1995). So one ridge regression gives all K - 1 slow functions,
and its leave-one-out error comes in closed form.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.monomials import expanded_dim, require_affordable
from sfa_tk.core.inputs.checks import as_number
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.targets import search
from sfa_tk.core.targets.classifier import Classifier
from sfa_tk.core.targets.kernels import Kernel
from sfa_tk.core.targets.leave_out import LeaveOut
from sfa_tk.core.targets.many_rows import class_sums, fit_many_rows
from sfa_tk.core.targets.readout import (
    PLENTY,
    calibrated,
    largest_score,
    nearest_mean,
    score_sums,
    slow_directions,
)
from sfa_tk.core.targets.ridge import MomentFit, moment_ridge
from sfa_tk.core.targets.sample import Examples, Sample, draw_sample
from sfa_tk.core.targets.scalings import column_scalings, component_scalings, components
from sfa_tk.core.targets.sentinels import dominant_outlier, without_sentinels

# Chance does not give this share of clumps the same size.
_MOST = 0.7


class Choice(NamedTuple):
    """One of the function spaces that a classifier blends."""

    scaling: str
    degree: int | None
    gamma: float | None
    shrinkage: float
    weight: float


def as_shrinkage(value: Any, name: str) -> float | None:
    """Return a penalty, or None for ``"auto"``."""
    if not isinstance(value, str):
        return as_number(value, name, 0.0, 1e6)
    if value.lower() != "auto":
        raise ValueError(f"{name} must be 'auto' or a number of at least 0, not {value!r}.")
    return None


class _Scores(NamedTuple):
    """What each form of the regression gives."""

    choices: list[Choice]
    terms: list[FeatureMap]
    scatter: Array
    sums: Array
    left_out: tuple[Array, LeaveOut] | None = None


def train(
    examples: Examples,
    degree: int | None,
    n_pca: int | None,
    shrinkage: float | None,
    max_dim: int,
    verbose: bool = False,
) -> tuple[Classifier, list[Choice], Array]:
    """Return the classifier, its choices and its delta values. Settings of None are chosen."""
    dim = expanded_dim(n_pca or examples.source.columns, degree or 2)
    if degree and len(examples.source) > search.KERNEL_ROWS:
        require_affordable(dim, max_dim, "degree or n_pca", "max_xp_dim")
    if degree or n_pca:
        examples = without_sentinels(examples, degree or 2)
    counts = examples.labels.counts
    # Without a penalty, the scaling makes no difference to polynomials.
    nothing_to_choose = degree and shrinkage is not None and (n_pca or shrinkage == 0)
    sample = None
    if not nothing_to_choose or min(len(examples.source), counts.sum()) < PLENTY * dim:
        sample = draw_sample(examples, search.KERNEL_ROWS)
        examples = _sampled(examples, sample) if sample.complete else examples
    if sample and not (n_pca or nothing_to_choose):
        scalings = column_scalings(examples, sample)
        # The search cannot see the harm that an outlier does if it does not see that row.
        if (
            not degree
            and len(sample.x) > search.SCREENING_ROWS
            and dominant_outlier(examples.source, 2)
        ):
            scalings = [scaling for scaling in scalings if scaling.knees is not None] or scalings
    else:
        scalings = component_scalings(components(examples, n_pca), shrinkage if degree else None)
    kernels = search.rival_kernels(scalings, degree)

    independent = sample.independent() if sample else 0.0
    if sample and sample.mostly_copies() and not search.generalises(kernels, sample):
        # Nothing carries over from one clump to another, so all there is to learn is the clumps.
        # If most are equally large, they may be replicates after all, so confidence stays low.
        sizes = np.unique(sample.specimens, return_counts=True)[1]
        designed = np.bincount(sizes).max() > _MOST * len(sizes)
        sample = sample.without_copies()
        independent = 1.0 if designed else sample.independent()
    if sample and shrinkage is None and len(sample.x) == len(counts):
        # A class's only row cannot be predicted, so the search would choose to forget them all.
        shrinkage = search.SHRINKAGES[0] * sample.unit()
    scores = _solved(examples, sample, kernels, shrinkage, bool(degree), verbose)
    rule = nearest_mean(scores.sums, counts)
    if sample and scores.left_out:
        left_out, rows = scores.left_out
        rules = largest_score(counts / counts.sum(), left_out)
        # Bumps mask no class, so with them this rule waits for rows enough for its covariance.
        if scores.choices[0].degree or independent >= PLENTY * len(counts):
            rules.append(rule)
        rule = calibrated(rules, left_out, rows, independent)
    deltas, directions = slow_directions(scores.scatter, scores.sums, counts)
    return Classifier(scores.terms, directions, rule), scores.choices, deltas


def _sampled(examples: Examples, sample: Sample) -> Examples:
    """Return the sample's rows. In their order, not even rounding depends on that of the input."""
    name, eps = examples.source.name, examples.source.eps
    source = Source(sample.x, name, weights=sample.weights, codes=sample.codes, original_eps=eps)
    return Examples(source, examples.labels._replace(codes=sample.codes))


def _solved(
    examples: Examples,
    sample: Sample | None,
    kernels: list[Kernel],
    shrinkage: float | None,
    monomials: bool,
    verbose: bool,
) -> _Scores:
    """Choose among the kernels, and fit all rows in the form that costs least."""
    tune = shrinkage is None
    # Few rows: the fits that compare the kernels have seen every specimen, and are blended.
    few = search.SCREENING_ROWS if monomials else search.TUNING_ROWS
    if sample and sample.complete and len(np.unique(sample.specimens)) <= few:
        return _blended(search.ranked(kernels, sample, shrinkage, verbose), sample)
    kernel, shrinkage = search.chosen(kernels, sample, shrinkage, verbose)
    dim = expanded_dim(len(kernel.scaling.W), kernel.degree) if kernel.degree else np.inf
    # More rows than a Gram matrix holds: the moments of monomials, if those were asked for or are
    # few, and else of the kernel's functions centred on landmarks.
    if sample and not sample.complete:
        monomials = monomials or dim <= search.KERNEL_ROWS
        last, probe = fit_many_rows(examples, sample, kernel, shrinkage, tune, monomials)
        return _from_moments(last.fit, last.kernel, last.shrinkage, (last.left_out, probe))
    # In between, the Gram matrix costs less than the moments once there are half as many
    # monomials as rows.
    if sample and 2 * dim > len(sample.x):
        return _blended([search.fitted(kernel, sample, [shrinkage])], sample)
    space, penalty = kernel.as_monomials()
    fit = moment_ridge(class_sums(examples, space), space, penalty, shrinkage)
    if not sample:
        return _from_moments(fit, kernel, shrinkage, None)
    rows = search.leave_out(sample)
    return _from_moments(fit, kernel, shrinkage, (fit.left_out(sample.x, rows), rows))


def _choice(kernel: Kernel, shrinkage: float, share: float) -> Choice:
    return Choice(kernel.scaling.name, kernel.degree, kernel.gamma, float(shrinkage), float(share))


def _from_moments(
    fit: MomentFit, kernel: Kernel, shrinkage: float, left_out: tuple[Array, LeaveOut] | None
) -> _Scores:
    return _Scores([_choice(kernel, shrinkage, 1.0)], [fit.term], *fit.score_sums(), left_out)


def _blended(ranked: list[search.Candidate], sample: Sample) -> _Scores:
    shares, rows = search.blend_shares(ranked, sample.independent()), search.leave_out(sample)
    blend = []
    for share, (space, fit, _) in zip(shares, ranked):
        if len(fit.scores) < len(sample.x):
            space, fit, _ = search.fitted(space.kernel, sample, [fit.shrinkage])
        blend.append((share, (space, fit)))
    scores = np.sum([share * fit.scores for share, (_, fit) in blend], axis=0)
    return _Scores(
        [_choice(space.kernel, fit.shrinkage, share) for share, (space, fit) in blend],
        [FeatureMap(space, fit.mean, share * fit.weights) for share, (space, fit) in blend],
        *score_sums(scores, rows),
        (np.sum([share * fit.left_out for share, (_, fit) in blend], axis=0), rows),
    )
