"""Ridge regression on targets, from a Gram matrix or from moments.

The scores of a fit are the targets that it predicts less their means, so they have mean zero.
The penalty is `shrinkage` times the total variance of the features. It is added to their scatter,
not to their covariance, so its effect fades as rows are added.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.lapack import dpotrs, dtrtri

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.moments import Moments, Sums
from sfa_tk.core.engine.spaces import Space
from sfa_tk.core.inputs.views import EPS, Array
from sfa_tk.core.runtime.threads import threads_for
from sfa_tk.core.targets.blend import LeftOut, TargetFit
from sfa_tk.core.targets.leave_out import LeaveOut

# Even without shrinkage, this relative penalty keeps rounding error out of the solution.
_FLOOR = 1e-11


class GramFit(NamedTuple):
    """The scores ``(k - mean) @ weights.T`` of a row whose kernel with the training rows is k."""

    shrinkage: float
    mean: Array
    weights: Array
    scores: Array
    """Those of the training rows."""
    left_out: Array
    """For each row, its scores under a fit without its group."""
    loss: float
    """Their mean squared error."""


def kernel_ridge(gram: Array, rows: LeaveOut, shrinkages: Sequence[float]) -> GramFit:
    """Fit with the shrinkage that predicts left-out rows best. One eigensolve serves them all.

    With the centred Gram matrix V diag(e) V' and the penalty p, the matrix R of `LeaveOut` is
    V diag(p / (e + p)) V' (Rifkin and Lippert, "Notes on regularized least squares", 2007).
    Negative eigenvalues count as zero, so `gram` need not be positive definite.
    """
    mean, variance = _mean_and_variance(gram, rows)
    total = variance * rows.weights.sum()
    # Centring makes the constant an eigenvector. Lifted to the top, it can be told from the rest.
    lift = 2 * max(variance, np.abs(gram).max())
    centred = gram - mean - (mean - rows.shares @ mean - lift)[:, None]
    values, vectors = np.linalg.eigh(centred * rows.roots * rows.roots.T)
    noise = 8 * EPS * values[-1]
    values, vectors = np.where(values > noise, values, 0.0)[:-1], vectors[:, :-1]
    wanted = rows.targets - rows.means
    loadings = vectors.T @ (wanted * rows.roots)

    penalties = np.maximum(np.multiply(shrinkages, variance), _FLOOR * total)
    unexplained = penalties[:, None] / (values + penalties[:, None])

    def trial(number: int, blocks: Array) -> tuple[float, int, Array, Array]:
        scores = wanted - vectors @ (unexplained[number, :, None] * loadings) / rows.roots
        left_out = rows.predictions(scores, blocks)
        return rows.loss(left_out), number, scores, left_out

    trials = map(trial, range(len(penalties)), rows.scaled_blocks(vectors, unexplained))
    loss, best, scores, left_out = min(trials, key=lambda t: t[0])
    shrinkage, penalty = shrinkages[best], penalties[best]
    weights = (loadings.T * ((values > 0) / (values + penalty))) @ vectors.T * rows.roots.T
    return GramFit(shrinkage, mean, weights, scores, left_out, loss)


def cholesky_ridge(gram: Array, rows: LeaveOut, shrinkage: float) -> GramFit:
    """Do as `kernel_ridge` does for one shrinkage, in a tenth of the operations.

    `gram` must be positive semidefinite, and is overwritten. Let A be the weighted Gram matrix
    plus the penalty p, and s the roots of the weights. A free intercept takes the direction
    v = A⁻¹ s out of the inverse, and R = p (A⁻¹ - v v' / s'v).
    """
    mean, penalty, factor, v, solution = _factored(gram, rows, shrinkage)
    root = dtrtri(factor, lower=True, overwrite_c=True)[0].T
    scores = rows.targets - rows.means - penalty * solution / rows.roots
    blocks = rows.blocks(root) - rows.blocks(v) / np.vdot(rows.roots, v)
    left_out, weights = rows.predictions(scores, penalty * blocks), (solution * rows.roots).T
    return GramFit(shrinkage, mean, weights, scores, left_out, rows.loss(left_out))


def ridge_weights(gram: Array, rows: LeaveOut, shrinkage: float) -> Array:
    """Return only the weights of `cholesky_ridge`, which halves its work."""
    return (_factored(gram, rows, shrinkage)[-1] * rows.roots).T


def _factored(
    gram: Array, rows: LeaveOut, shrinkage: float
) -> tuple[Array, float, Array, Array, Array]:
    """Return the mean row, p, the factor of A, v, and the solution with a free intercept."""
    mean, variance = _mean_and_variance(gram, rows)
    penalty = max(shrinkage * variance, _FLOOR * rows.weights @ gram.diagonal())
    if (rows.roots != 1).any():
        gram *= rows.roots
        gram *= rows.roots.T
    gram.flat[:: len(gram) + 1] += penalty
    factor = cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
    sides = np.hstack([rows.roots, (rows.targets - rows.means) * rows.roots])
    both = dpotrs(factor, sides, lower=True)[0]
    v, solution = both[:, :1], both[:, 1:]
    solution = solution - v * (rows.roots * solution).sum(axis=0) / np.vdot(rows.roots, v)
    return mean, penalty, factor, v, solution


def _mean_and_variance(gram: Array, rows: LeaveOut) -> tuple[Array, float]:
    """Return the mean row of a Gram matrix, and the total variance of the features behind it."""
    mean, squares = np.einsum("i,ij->j", rows.shares, gram), rows.shares @ gram.diagonal()
    return mean, max(squares - rows.shares @ mean, EPS * abs(squares), EPS**2)


class MomentFit(NamedTuple):
    """A fit to any number of rows, of which only the moments were kept."""

    term: FeatureMap
    signal: Moments
    cross: Array
    """For each target, the sum of its products with the centred features."""
    factor: Array
    """The Cholesky factor of the penalised scatter."""
    means: Array
    """Those of the targets."""

    def judged_by(self, left_out: LeftOut | None) -> TargetFit:
        """Return the finished fit, with the scores of rows that were left out, if any were."""
        weights = self.term.weights
        scatter = weights @ self.signal.scatter @ weights.T
        return TargetFit([self.term], scatter, self.cross @ weights.T, left_out)

    def left_out(self, x: Array, rows: LeaveOut) -> Array:
        """Return the scores of some training rows `x` under fits without their groups.

        Here R is the identity less the products of the rows [1, z], whitened by the fit's system.
        """
        space, mean, weights = self.term
        z = space.features(x)[1:]
        z -= (mean - space.shift)[:, None]
        white = solve_triangular(self.factor, z, lower=True, check_finite=False).T * rows.roots
        blocks = rows.identity() - rows.blocks(white) - rows.blocks(rows.roots) / self.signal.n
        # `rows` centres its targets on its own means, which those of all rows may differ from.
        offset = self.means - rows.means
        return rows.predictions((weights @ z).T + offset, blocks) - offset


def moment_ridge(sums: Sums, space: Space, penalty: Array | None, shrinkage: float) -> MomentFit:
    """Solve the normal equations, given what `accumulate` sums for `space` over `Targets`.

    `penalty` is the quadratic form on the weights: a kernel's Gram matrix, a diagonal, or None
    for the features' variances.
    """
    signal, totals = sums.signal, sums.edges[:, :1]
    offset = signal.mean - space.shift
    cross = sums.edges[:, 1:] - totals * offset
    spread = signal.scatter.diagonal()
    ridge = _FLOOR * (spread + signal.n * offset**2) + EPS**2 * spread.max()
    penalty = spread + ridge if penalty is None else penalty
    if penalty.ndim == 1:
        system = signal.scatter.copy()
        ridge += shrinkage * (spread / penalty).sum() / signal.n * penalty
    else:
        variance = penalty.diagonal().mean() - penalty.mean()
        system = shrinkage * variance * penalty
        system += signal.scatter
        ridge += _FLOOR * shrinkage * variance * penalty.diagonal()
    system.flat[:: len(system) + 1] += ridge
    with threads_for(len(system)):
        factor = cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
        weights = cho_solve((factor, True), cross.T, check_finite=False).T
    term = FeatureMap(space, signal.mean, weights)
    return MomentFit(term, signal, cross, factor, totals[:, 0] / signal.n)
