"""SFA for classes, with a ridge penalty in place of the bootstrap.

The functions that vary least within K classes span the same space as the least-squares fits to
the classes' indicators, and that stays so under a ridge penalty (Hastie, Buja and Tibshirani,
"Penalized discriminant analysis", 1995). So one ridge regression gives all K - 1 slow functions,
and its leave-one-out error comes in closed form.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.fit.readout import calibrated, largest_score, nearest_mean, slow_directions
from sfa_tk.core.fit.ridge import moment_ridge
from sfa_tk.core.fit.search import KERNEL_ROWS, best_fits, chosen, rival_kernels, sample_size
from sfa_tk.core.inputs.checks import as_number
from sfa_tk.core.inputs.examples import Examples, draw_sample
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.models.classifier import Classifier
from sfa_tk.core.spaces.monomials import expanded_dim, require_affordable
from sfa_tk.core.spaces.scalings import column_scalings, component_scalings, components

# With this many rows per dimension, a fit's optimism about its own rows no longer matters.
_PLENTY = 20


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


def train(
    examples: Examples,
    degree: int | None,
    n_pca: int | None,
    shrinkage: float | None,
    max_dim: int,
    verbose: bool = False,
) -> tuple[Classifier, list[Choice], Array]:
    """Return the classifier, its choices and its delta values. Settings of None are chosen."""
    rows, counts = len(examples.source), examples.labels.counts
    priors, dim = counts / rows, expanded_dim(n_pca or examples.source.columns, degree or 2)
    if degree and rows > KERNEL_ROWS:
        require_affordable(dim, max_dim, "degree or n_pca", "max_xp_dim")
    # Without a penalty, the scaling makes no difference to polynomials.
    nothing_to_choose = degree and shrinkage is not None and (n_pca or shrinkage == 0)
    sample = None
    if not nothing_to_choose or rows < _PLENTY * dim:
        sample = draw_sample(examples, sample_size(dim) if degree else KERNEL_ROWS)
        if len(sample.x) == rows:
            # In the sample's order, not even rounding depends on the order of the rows.
            source = examples.source
            source = Source(sample.x, source.name, {"codes": sample.codes}, original_eps=source.eps)
            examples = Examples(source, examples.labels._replace(codes=sample.codes))
    if sample and not (n_pca or nothing_to_choose):
        scalings = column_scalings(examples, sample)
    else:
        scalings = component_scalings(components(examples, n_pca), shrinkage if degree else None)
    kernels = rival_kernels(scalings, degree)

    # The solver. If the sample holds all rows, the N x N fits that compare the kernels are the
    # result. Otherwise the winner is fitted to the moments of all rows: as monomials if they were
    # asked for or are few, and else as the kernel's functions centred on the sample's rows.
    if sample and len(sample.x) == rows:
        fits, shares = best_fits(kernels, sample, shrinkage, verbose)
        picks = [(fit.kernel, fit.shrinkage, share) for fit, share in zip(fits, shares)]
        terms = [f.term._replace(weights=share * f.term.weights) for f, share in zip(fits, shares)]
        scores = np.tensordot(shares, [fit.scores for fit in fits], 1)
        left_out = np.tensordot(shares, [fit.left_out for fit in fits], 1)
        scatter, sums = scores.T @ scores, sample.targets().T @ scores
    else:
        kernel, shrinkage = chosen(kernels, sample, shrinkage, verbose)
        if sample and not degree and (kernel.gamma or dim > KERNEL_ROWS):
            fit = moment_ridge(examples, *kernel.on_landmarks(sample.x), shrinkage)
        else:
            fit = moment_ridge(examples, *kernel.as_monomials(), shrinkage)
        picks, terms, (scatter, sums) = [(kernel, shrinkage, 1.0)], [fit.term], fit.score_sums()
        left_out = fit.left_out(sample, priors) if sample else np.empty(0)

    choices = [Choice(k.scaling.name, k.degree, k.gamma, s, float(share)) for k, s, share in picks]
    rule = nearest_mean(sums, counts)
    if sample:
        # Bumps mask no class, so with them this rule waits for rows enough for its covariance.
        rivals = [rule] if choices[0].degree or rows >= _PLENTY * len(counts) else []
        rule = calibrated([largest_score(priors), *rivals], left_out - priors, sample.targets())
    deltas, directions = slow_directions(scatter, sums, counts)
    return Classifier(terms, directions, rule), choices, deltas
