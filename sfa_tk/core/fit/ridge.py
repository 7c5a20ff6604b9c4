"""Ridge regression on the class indicators, in N x N form and from moments.

The penalty is `shrinkage` times the total variance of the features. It is added to their scatter,
not to their covariance, so its effect fades as rows are added.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

from sfa_tk.core.inputs.examples import Examples, Sample
from sfa_tk.core.inputs.views import EPS, Array
from sfa_tk.core.models.feature_map import FeatureMap
from sfa_tk.core.runtime.threads import threads_for
from sfa_tk.core.spaces.kernels import Kernel
from sfa_tk.core.spaces.space import Space
from sfa_tk.core.stats.accumulate import accumulate
from sfa_tk.core.stats.graphs import Classes
from sfa_tk.core.stats.moments import Moments

# Even without shrinkage, this relative penalty keeps rounding error out of the solution.
_FLOOR = 1e-11


class KernelFit(NamedTuple):
    """A fit to the rows of a sample."""

    kernel: Kernel
    shrinkage: float
    term: FeatureMap
    scores: Array
    left_out: Array
    """For each row, the class indicators that a fit without it predicts."""
    loss: float
    """Their mean squared error."""


def kernel_ridge(kernel: Kernel, sample: Sample, shrinkages: Sequence[float]) -> KernelFit:
    """Fit with the shrinkage that predicts left-out rows best. One eigensolve serves them all."""
    space, gram = kernel.on_landmarks(sample.x)
    n, mean = len(gram), gram.mean(axis=0)
    noise = n * EPS * gram.diagonal().max()
    total = max(gram.trace() - mean.sum(), noise, EPS)
    # Centring makes the constant an eigenvector. Lifted to the top, it can be told from the rest.
    gram -= mean + mean[:, None] - (mean.mean() + 2 * total / n)
    values, vectors = np.linalg.eigh(gram)
    values, vectors = np.where(values > noise, values, 0.0)[:-1], vectors[:, :-1]

    targets = sample.targets()
    loadings = vectors.T @ targets
    penalties = total * np.maximum(np.array(shrinkages) / n, _FLOOR)[:, None]
    unexplained = penalties / (values + penalties)
    leave_out = _LeaveOut(sample)

    def trial(share: Array, slack: Array) -> tuple[float, Array, Array]:
        fitted = targets - vectors @ (share[:, None] * loadings)
        left_out = leave_out(fitted, slack)
        return float(((left_out - targets) ** 2).sum() / n), fitted, left_out

    trials = enumerate(map(trial, unexplained, unexplained @ (vectors**2).T))
    best, (loss, fitted, left_out) = min(trials, key=lambda entry: entry[1][0])
    weights = (loadings.T * ((values > 0) / (values + penalties[best]))) @ vectors.T
    scores = fitted - targets.mean(axis=0)
    return KernelFit(
        kernel, shrinkages[best], FeatureMap(space, mean, weights), scores, left_out, loss
    )


class _LeaveOut:
    """Turns fitted values into leave-one-out predictions, given 1 - leverage of each row.

    A row leaves together with its copies, which would give its class away. But where there are
    just a few distinct rows, new data will repeat them too, and rows leave singly.
    """

    def __init__(self, sample: Sample) -> None:
        self.targets = sample.targets()
        self.copies: Array = np.ones(1)
        _, group, sizes = np.unique(sample.keys, return_inverse=True, return_counts=True)
        if max(len(group) / 5, 4 * self.targets.shape[1]) <= len(sizes) < len(group):
            sums = np.zeros((len(sizes), self.targets.shape[1]))
            np.add.at(sums, group, self.targets)
            self.targets, self.copies = (sums / sizes[:, None])[group], sizes[group]

    def __call__(self, fitted: Array, slack: Array) -> Array:
        slack = np.maximum(1 - self.copies + self.copies * slack, EPS)
        return self.targets - (self.targets - fitted) / slack[:, None]


class MomentFit(NamedTuple):
    """A fit to any number of rows, of which only the moments were kept."""

    term: FeatureMap
    signal: Moments
    cross: Array
    """For each class, the sum of the centred features."""
    factor: Array
    """The Cholesky factor of the penalised scatter."""

    def score_sums(self) -> tuple[Array, Array]:
        """Return the scatter of the scores, and their sum in each class."""
        weights = self.term.weights
        return weights @ self.signal.scatter @ weights.T, self.cross @ weights.T

    def left_out(self, sample: Sample, priors: Array) -> Array:
        """Return, for some of the training rows, what a fit without them predicts."""
        space, mean, weights = self.term
        z = space.features(sample.x)[1:]
        z -= (mean - space.shift)[:, None]
        white = solve_triangular(self.factor, z, lower=True, check_finite=False)
        slack = 1 - 1 / self.signal.n - np.einsum("ij,ij->j", white, white)
        return _LeaveOut(sample)((weights @ z).T + priors, slack)


def moment_ridge(
    examples: Examples, space: Space, penalty: Array | None, shrinkage: float
) -> MomentFit:
    """Fit in one pass.

    `penalty` is the quadratic form on the weights: a matrix, its diagonal, or None for the
    features' variances.
    """
    signal, sums, _ = accumulate(examples.source, space, Classes(len(examples.labels.classes)))
    offset = signal.mean - space.shift
    cross = sums[:, 1:] - sums[:, :1] * offset
    spread = signal.scatter.diagonal()
    ridge = _FLOOR * (spread + signal.n * offset**2) + EPS**2 * spread.max()
    penalty = spread + ridge if penalty is None else penalty
    if penalty.ndim == 1:
        system = signal.scatter.copy()
        ridge += shrinkage * (spread / penalty).sum() / signal.n * penalty
    else:
        variance = penalty.diagonal().mean() - penalty.mean()
        system = signal.scatter + shrinkage * variance * penalty
        ridge += _FLOOR * shrinkage * variance * penalty.diagonal()
    system.flat[:: len(system) + 1] += ridge
    with threads_for(len(system)):
        factor = cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
        weights = cho_solve((factor, True), cross.T, check_finite=False).T
    return MomentFit(FeatureMap(space, signal.mean, weights), signal, cross, factor)
