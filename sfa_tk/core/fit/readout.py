"""From class scores to slow features and to class probabilities."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.fit.signs import leading_signs
from sfa_tk.core.inputs.views import EPS, Array
from sfa_tk.core.models.classifier import Rule, softmax

# Scores are of order 1, so a variance this far below the largest is rounding error.
_NEGLIGIBLE = 1e-9


def slow_directions(scatter: Array, sums: Array, counts: Array) -> tuple[Array, Array]:
    """Solve linear SFA on the scores, given their scatter and their sum in each class.

    Returns twice the outputs' variance within the classes, and their weights as rows.
    """
    n = counts.sum()
    values, vectors = np.linalg.eigh(scatter)
    kept = values > max(_NEGLIGIBLE * values[-1], n * (1e3 * EPS) ** 2)
    kept[0] = False  # the scores of a row add up to zero
    white = (vectors[:, kept] / np.sqrt(values[kept])).T
    between = white @ sums.T / np.sqrt(counts)
    rotation, singular, _ = np.linalg.svd(between, full_matrices=False)
    directions = rotation.T @ white * np.sqrt(n - 1)
    deltas = 2 * np.maximum(1 - singular**2, 0.0) * (n - 1) / max(n - len(counts), 1)
    return deltas, directions * leading_signs(directions @ sums.T / counts)


def largest_score(priors: Array) -> Rule:
    """Take the fitted indicators as they are, which suits a flexible function space."""
    return Rule(np.eye(len(priors)), priors, np.zeros(len(priors)))


def nearest_mean(sums: Array, counts: Array) -> Rule:
    """Give each class a Gaussian, with a shared covariance that includes the penalty.

    In a small function space, this keeps a class between two others from being masked by them.
    """
    priors = counts / counts.sum()
    residual = np.diag(priors * (1 + _NEGLIGIBLE)) - sums / counts.sum()
    slopes = np.linalg.solve(residual, np.eye(len(priors)) - priors[:, None]).T
    return Rule(slopes, -(slopes * sums).sum(axis=1) / counts / 2, np.log(priors))


def calibrated(rules: list[Rule], left_out: Array, targets: Array) -> Rule:
    """Sharpen or soften each rule to suit the scores of left-out rows, and return the best."""
    n, classes = targets.shape
    # By the rule of succession, n rows without an error do not prove certainty.
    targets = (targets * (n + 1) + (1 - targets) / (classes - 1)) / (n + 2)
    return min((_tempered(rule, left_out, targets) for rule in rules), key=lambda r: r[0])[1]


def _tempered(rule: Rule, left_out: Array, targets: Array) -> tuple[float, Rule]:
    """Minimise the cross entropy over one factor, by Newton's method inside a bracket."""
    evidence = left_out @ rule.slopes.T + rule.offsets
    wanted = np.vdot(targets, evidence)
    # A factor of zero would forget the training rows, even where they are all there is to know.
    factor = low = 0.01 / max(np.abs(evidence).max(), 1.0)
    high = np.inf
    for _ in range(60):
        p = softmax(factor * evidence + rule.base)
        expected = np.einsum("ij,ij->i", p, evidence)
        slope = expected.sum() - wanted
        curvature = np.vdot(p, (evidence - expected[:, None]) ** 2)
        low, high = (factor, high) if slope < 0 else (low, factor)
        if low == high or slope**2 <= 1e-10 * curvature or not curvature:
            break
        factor -= slope / curvature
        if not low < factor < high:
            factor = (low + high) / 2
    loss = -float(np.vdot(targets, np.log(p + 1e-300)))
    return loss, Rule(factor * rule.slopes, factor * rule.offsets, rule.base)
