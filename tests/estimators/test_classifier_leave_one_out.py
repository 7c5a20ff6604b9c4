"""The closed forms against fits that really leave the rows out."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.graphs import Classes
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.targets.kernels import Kernel
from sfa_tk.core.targets.leave_out import LeaveOut
from sfa_tk.core.targets.ridge import cholesky_ridge, kernel_ridge, moment_ridge
from sfa_tk.core.targets.scalings import Scaling

SCALING = Scaling("raw", np.zeros(3), np.ones(3), 2.0)
X = np.random.default_rng(0).standard_normal((30, 3))
CODES = np.digitize(X[:, 0] + np.arange(30) / 30, [0, 1])
TARGETS = np.eye(3)[CODES]
GROUPS = {
    "alone": np.arange(30),
    "small": np.random.default_rng(1).integers(14, size=30),
    "large": np.arange(30) % 2,
}
WEIGHTS = {"even": np.ones(30), "uneven": np.random.default_rng(2).integers(5, size=30) / 1.5}


def refitted(gram, weights, shrinkage, remaining):
    """Predict each row by ridge regression with a free intercept, under its remaining weights."""
    shares = weights / weights.sum()
    penalty = shrinkage * (shares @ gram.diagonal() - shares @ gram @ shares)
    predictions = []
    for kernel_row, left in zip(gram, remaining):
        rest = left > 0
        ones = np.ones((rest.sum(), 1))
        penalised = gram[rest][:, rest] + np.diag(penalty / left[rest])
        system = np.block([[penalised, ones], [ones.T, 0]])
        solution = np.linalg.solve(system, np.vstack([TARGETS[rest], np.zeros(3)]))
        predictions.append(np.append(kernel_row[rest], 1) @ solution)
    return np.array(predictions) - shares @ TARGETS


@pytest.mark.parametrize("groups", GROUPS.values(), ids=GROUPS)
@pytest.mark.parametrize("weights", WEIGHTS.values(), ids=WEIGHTS)
@pytest.mark.parametrize("kernel", [Kernel(SCALING, 2), Kernel(SCALING, None, 1.5)])
def test_every_form_predicts_left_out_groups_as_a_refit_does(kernel, weights, groups):
    u, rows = X / 2, LeaveOut(TARGETS, weights, groups)
    gram = u @ u.T + (u @ u.T) ** 2 if kernel.degree else 1 / (1 + 1.5 * cdist(u, u) ** 2)
    remaining = weights * (groups != groups[:, None])
    expected = {s: refitted(gram, weights, s, remaining) for s in (0.001, 0.3, 100.0)}
    best = min(expected, key=lambda s: (weights @ (expected[s] + rows.means - TARGETS) ** 2).sum())
    scores = refitted(gram, weights, best, [weights] * 30)

    for fit in (kernel_ridge(gram, rows, list(expected)), cholesky_ridge(gram.copy(), rows, best)):
        assert fit.shrinkage == best
        np.testing.assert_allclose(fit.left_out, expected[best], atol=1e-6)
        np.testing.assert_allclose(fit.scores, scores, atol=1e-6)
        np.testing.assert_allclose((gram - fit.mean) @ fit.weights.T, scores, atol=1e-9)
    if kernel.degree or (weights == 1).all():
        space, penalty = kernel.as_monomials() if kernel.degree else kernel.on_landmarks(X)
        sums = accumulate(Source(X, "X", codes=CODES, weights=weights), space, Classes(3))
        left_out = moment_ridge(sums, space, penalty, best).left_out(X, rows)
        np.testing.assert_allclose(left_out, expected[best], atol=1e-6)


def test_one_of_several_repeats_can_leave_alone():
    gram, counts = X @ X.T, 1.0 + np.arange(30) % 4
    fit = kernel_ridge(gram, LeaveOut(TARGETS, counts, singly=True), [0.3])
    np.testing.assert_allclose(fit.left_out, refitted(gram, counts, 0.3, counts - np.eye(30)))


def test_the_gradients_of_bumps_are_those_of_finite_differences():
    kernel, weights = Kernel(SCALING, None, 1.5, 0.7), np.sin(np.arange(30))

    def gram(u):
        return kernel.fill(u, X, np.empty((30, 30)))

    slopes = [(gram(X + step) - gram(X - step)) @ weights / 2e-6 for step in 1e-6 * np.eye(3)]
    np.testing.assert_allclose(kernel.gradients(X, gram(X), weights).T, slopes, atol=1e-6)


def test_negative_eigenvalues_count_as_zero():
    centring = np.eye(30) - 1 / 30
    gram = centring @ np.tanh(X @ X.T) @ centring
    values, vectors = np.linalg.eigh(gram)
    assert values[0] < -0.1
    clipped = vectors * np.maximum(values, 0) @ vectors.T
    expected = refitted(clipped, np.ones(30), gram.trace() / clipped.trace(), 1 - np.eye(30))
    np.testing.assert_allclose(kernel_ridge(gram, LeaveOut(TARGETS), [1.0]).left_out, expected)
