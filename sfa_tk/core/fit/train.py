"""SFA for classes, with a ridge penalty in place of the bootstrap.

The functions that vary least within K classes span the same space as the least-squares fits to
the classes' indicators, and that stays so under a ridge penalty. So one ridge regression gives all
K - 1 slow functions, and its leave-one-out error comes in closed form.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.fit.readout import (
    Rule,
    calibrated,
    largest_score,
    nearest_mean,
    probabilities,
    slow_directions,
)
from sfa_tk.core.fit.ridge import KernelFit, Term, moment_ridge
from sfa_tk.core.fit.search import (
    KERNEL_ROWS,
    SHRINKAGES,
    blend_weights,
    ranked_fits,
    rival_kernels,
    sample_size,
)
from sfa_tk.core.inputs.checks import as_number
from sfa_tk.core.inputs.examples import Examples, Sample, draw_sample, in_memory
from sfa_tk.core.inputs.tables import Array, Table
from sfa_tk.core.models.project import project
from sfa_tk.core.spaces.kernels import Kernel
from sfa_tk.core.spaces.monomials import expanded_dim, require_affordable
from sfa_tk.core.spaces.scalings import (
    column_scalings,
    component_scalings,
    components,
    standardised,
    whitened,
)

# With this many rows per dimension, a fit's optimism about its own rows no longer matters.
_PLENTY = 20


class Choice(NamedTuple):
    """One of the function spaces that a classifier blends."""

    scaling: str
    degree: int | None
    gamma: float | None
    shrinkage: float
    weight: float


class Classifier(NamedTuple):
    """Class scores, which are the sum of the terms, and what is read from them."""

    choices: list[Choice]
    terms: list[Term]
    deltas: Array
    directions: Array
    rule: Rule

    def slow_features(self, x: Table, name: str) -> Array:
        """Return the slow features of the rows."""
        return self._mixed(self.directions, x, name)

    def logits(self, x: Table, name: str) -> Array:
        """Return the log-probabilities of the classes, up to a constant in each row."""
        logits = self._mixed(self.rule.slopes, x, name)
        logits += self.rule.offsets + self.rule.base
        return logits

    def probabilities(self, x: Table, name: str) -> Array:
        """Return the probabilities of the classes."""
        return probabilities(self.logits(x, name))

    def _mixed(self, mix: Array, x: Table, name: str) -> Array:
        parts = (project(space, x, name, mix @ w, mean) for space, w, mean in self.terms)
        total = next(parts)
        for part in parts:
            total += part
        return total


class _Scores(NamedTuple):
    """What either form of the regression gives."""

    choices: list[Choice]
    terms: list[Term]
    scatter: Array
    sums: Array
    left_out: Array | None


def as_shrinkage(value: Any, name: str) -> float | None:
    """Return a penalty, or None for ``"auto"``."""
    if not isinstance(value, str):
        return as_number(value, name, 0.0, 1e6)
    if value.lower() != "auto":
        raise ValueError(f"{name} must be 'auto' or a number of at least 0, not {value!r}.")
    return None


def train(
    examples: Examples,
    degree: int | None,
    n_pca: int | None,
    shrinkage: float | None,
    max_dim: int,
    verbose: bool = False,
) -> Classifier:
    """Train, choosing `degree` and `shrinkage` if they are None."""
    rows, counts = examples.rows, examples.labels.counts
    dim = expanded_dim(n_pca or examples.columns, degree or 2)
    if degree and rows > KERNEL_ROWS:
        require_affordable(dim, max_dim, "degree or n_pca", "max_xp_dim")
    # Without a penalty, the scaling makes no difference to polynomials.
    fixed = bool(degree) and (shrinkage == 0 or (bool(n_pca) and shrinkage is not None))

    sample = None
    if not fixed or rows < _PLENTY * dim:
        sample = draw_sample(examples, sample_size(dim) if degree else KERNEL_ROWS)
    complete = sample is not None and len(sample.x) == rows
    if sample and complete:
        # In the sample's order, not even rounding depends on the order of the rows.
        labels = examples.labels._replace(codes=sample.codes)
        examples = in_memory(sample.x, examples.name, labels)._replace(eps=examples.eps)
    if fixed:
        scalings = [(standardised if shrinkage else whitened)(components(examples, n_pca))]
    elif n_pca:
        scalings = component_scalings(components(examples, n_pca))
    else:
        assert sample
        scalings = column_scalings(examples, sample)
    kernels = rival_kernels(scalings, degree)

    if fixed and shrinkage is not None and not (complete and rows <= dim):
        scores = _from_moments(examples, kernels[0], shrinkage, sample, True)
    else:
        assert sample
        shrinkages = SHRINKAGES if shrinkage is None else [shrinkage]
        fits = ranked_fits(kernels, sample, shrinkages, verbose)
        if complete:
            scores = _blended(fits, sample)
        else:
            kernel, shrinkage = fits[0][:2]
            written_out = bool(degree or (kernel.degree and dim <= KERNEL_ROWS))
            scores = _from_moments(examples, kernel, shrinkage, sample, written_out)

    rule, priors = nearest_mean(scores.sums, counts), counts / rows
    if sample and scores.left_out is not None:
        rules = [] if fixed else [largest_score(priors)]
        # Gaussians mask no class, so they wait for rows enough to estimate a covariance.
        if scores.choices[0].degree or rows >= _PLENTY * len(counts):
            rules.append(rule)
        rule = calibrated(rules, scores.left_out - priors, sample.targets())
    slow = slow_directions(scores.scatter, scores.sums, counts)
    return Classifier(scores.choices, scores.terms, *slow, rule)


def _choice(kernel: Kernel, shrinkage: float, weight: float) -> Choice:
    return Choice(kernel.scaling.name, kernel.degree, kernel.gamma, shrinkage, float(weight))


def _blended(fits: list[KernelFit], sample: Sample) -> _Scores:
    weights = blend_weights(fits)
    fits = fits[: len(weights)]
    scores = np.tensordot(weights, [fit.scores for fit in fits], 1)
    return _Scores(
        [_choice(fit.kernel, fit.shrinkage, weight) for fit, weight in zip(fits, weights)],
        [
            fit.term._replace(weights=weight * fit.term.weights)
            for fit, weight in zip(fits, weights)
        ],
        scores.T @ scores,
        sample.targets().T @ scores,
        np.tensordot(weights, [fit.left_out for fit in fits], 1),
    )


def _from_moments(
    examples: Examples, kernel: Kernel, shrinkage: float, sample: Sample | None, written_out: bool
) -> _Scores:
    """Fit all rows, with the monomials or else with the functions centred on the sample's rows."""
    if sample and not written_out:
        fit = moment_ridge(examples, *kernel.on_landmarks(sample.x), shrinkage)
    else:
        fit = moment_ridge(examples, *kernel.as_monomials(), shrinkage)
    left_out = fit.left_out(sample, examples.labels.counts / examples.rows) if sample else None
    return _Scores([_choice(kernel, shrinkage, 1.0)], [fit.term], *fit.score_sums(), left_out)
