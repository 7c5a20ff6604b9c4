"""From class scores to slow features and probabilities, and the classifier that gives both."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from sfa_tk.core.algorithm import SlowSums
from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.moments import Moments, Sums
from sfa_tk.core.inputs.views import EPS, Array, Table
from sfa_tk.core.targets.blend import LeftOut, TargetFit


class Rule(NamedTuple):
    """From scores to log-probabilities, up to a constant: ``gain * evidence + base``."""

    slopes: Array
    offsets: Array
    base: Array
    gain: float = 1.0
    knee: float = 0.0
    """Unless it is 0, the evidence turns from linear to logarithmic at this size."""

    def evidence(self, mixed: Array) -> Array:
        """Return the evidence for each class, given ``scores @ slopes.T``."""
        linear = mixed + self.offsets
        return np.arcsinh(linear / self.knee) if self.knee else linear

    def logits(self, mixed: Array) -> Array:
        """Return the log-probabilities, given ``scores @ slopes.T``."""
        logits = self.evidence(mixed)
        logits *= self.gain
        logits += self.base
        return logits


class Classifier(NamedTuple):
    """Class scores, which are the sum of the terms, and what is read from them."""

    terms: list[FeatureMap]
    directions: Array
    """The weights of the slow features on the scores, as rows."""
    rule: Rule

    def slow_features(self, x: Table, name: str) -> Array:
        """Return the slow features of the rows."""
        return self._mixed(self.directions, x, name)

    def logits(self, x: Table, name: str) -> Array:
        """Return the log-probabilities of the classes, up to a constant in each row."""
        return self.rule.logits(self._mixed(self.rule.slopes, x, name))

    def probabilities(self, x: Table, name: str) -> Array:
        """Return the probabilities of the classes."""
        return softmax(self.logits(x, name))

    def _mixed(self, mix: Array, x: Table, name: str) -> Array:
        """Return the scores times ``mix.T``, by mixing the rows' scores or the weights if fewer."""
        first, *rest = (
            term.apply(x, name) @ mix.T
            if len(x) < term.space.dim
            else term._replace(weights=mix @ term.weights).apply(x, name)
            for term in self.terms
        )
        return sum(rest, first)


def softmax(logits: Array) -> Array:
    """Turn rows of log-probabilities, known up to a constant, into probabilities in place."""
    logits -= logits.max(axis=1, keepdims=True)
    np.exp(logits, out=logits)
    logits /= logits.sum(axis=1, keepdims=True)
    return logits


# Scores are of order 1, so a variance this far below the largest is rounding error.
_NEGLIGIBLE = 1e-9
# With this many rows per dimension, a fit's optimism about its own rows no longer matters.
PLENTY = 20
# A fitted indicator estimates a probability, so the evidence is its logarithm until it sinks into
# the fit's noise. These are the noise levels that are tried, in units of the largest indicators.
KNEES = (1.0, 0.3, 0.1, 0.03)
# A gain of zero would forget the training rows, even where they are all there is to know. So the
# strongest evidence keeps at least this much effect on a log-probability.
_LEAST_EFFECT = 0.01
# Newton's method stops when a step would lower the cross entropy by less than this.
_SETTLED, _MOST_STEPS = 1e-12, 60
# With one example a class there is nothing to calibrate on. These suited six sets of gestures.
_USUAL_GAIN, _USUAL_KNEE = 4.0, 0.3


class Readout(NamedTuple):
    """A classifier, and what its training says about it."""

    classifier: Classifier
    deltas: Array
    """Twice each slow feature's variance within the classes."""
    left_out_error: float
    """The weighted share of left-out rows that it gets wrong, or NaN if none can be judged."""


def read_out(fit: TargetFit, counts: Array, polynomial: bool | None = None) -> Readout:
    """Turn a fit to the indicators of classes into a classifier.

    Parameters
    ----------
    fit : TargetFit
        Its left-out scores, if it has any, decide between the rules and calibrate them.
    counts : ndarray of shape (classes,)
        The total weight of each class.
    polynomial : bool, optional
        Whether the function space is one of polynomials or of bumps, which says when the rule of
        the `nearest_mean` competes with that of the `largest_score`. By default it never does.

    Returns
    -------
    Readout
    """
    priors, left_out, error = counts / counts.sum(), fit.left_out, np.nan
    # Bumps mask no class, so with them the class means wait for rows enough for their covariance.
    plenty = left_out is not None and left_out.independent >= PLENTY * len(counts)
    by_means = polynomial or (polynomial is not None and plenty)
    rules = [nearest_mean(fit.sums, counts)] if by_means else []
    if left_out is None:
        usual = Rule(np.eye(len(priors)), priors, 0 * priors, _USUAL_GAIN, _USUAL_KNEE)
        rule = rules[0] if by_means else usual
    else:
        _, rule = calibrated(largest_score(priors, left_out.scores) + rules, left_out)
        rows = left_out.rows
        wrong = rule.logits(left_out.scores @ rule.slopes.T).argmax(1) != rows.targets.argmax(1)
        if np.any(left_out.judged):
            error = float(np.average(wrong, weights=rows.weights * left_out.judged))
    deltas, directions = slow_directions(fit, counts)
    return Readout(Classifier(fit.terms, directions, rule), deltas, error)


def slow_directions(fit: TargetFit, counts: Array) -> tuple[Array, Array]:
    """Solve linear SFA on the scores of classes with the total weights `counts`.

    Returns twice the outputs' variance within the classes, and their weights as rows.
    """
    n, means = counts.sum(), fit.sums / counts[:, None]
    variances, axes = np.linalg.eigh(fit.scatter / (n - 1))
    kept = variances > max(_NEGLIGIBLE * variances[-1], (1e3 * EPS) ** 2)
    kept[0] = False  # the scores of a row add up to zero
    white = (axes[:, kept] / np.sqrt(variances[kept])).T
    if not len(white):
        return np.zeros(0), white
    # Each row is linked to its class's mean. Two rows of a class differ by twice that variance.
    signal = Moments(n, np.zeros(len(white)), (n - 1) * np.eye(len(white)))
    centres = white @ means.T
    edges = block_diag(max(n - len(counts), 1) / 2, signal.scatter - centres * counts @ centres.T)
    deltas, weights, _ = SlowSums(sums=Sums(signal, edges)).solve(probes=centres)
    return deltas, weights @ white


def largest_score(priors: Array, left_out: Array, knees: Sequence[float] = KNEES) -> list[Rule]:
    """Rank the classes by their fitted indicators, which suits a flexible function space."""
    rule, top = Rule(np.eye(len(priors)), priors, 0 * priors), (left_out + priors).max(axis=1)
    return [rule._replace(knee=float(knee * np.median(top))) for knee in knees]


def nearest_mean(sums: Array, counts: Array) -> Rule:
    """Give each class a Gaussian, with a shared covariance that includes the penalty.

    In a small function space, this keeps a class between two others from being masked by them.
    """
    priors = counts / counts.sum()
    residual = np.diag(priors * (1 + _NEGLIGIBLE)) - sums / counts.sum()
    slopes = np.linalg.solve(residual, np.eye(len(priors)) - priors[:, None]).T
    return Rule(slopes, -(slopes * sums).sum(axis=1) / counts / 2, np.log(priors))


def calibrated(rules: list[Rule], left_out: LeftOut) -> tuple[float, Rule]:
    """Give each rule the gain that suits the left-out rows. Return the best, after its loss."""
    scores, rows, independent, _ = left_out
    # By the rule of succession, n observations without an error do not prove certainty.
    doubt = len(rows.means) / (len(rows.means) - 1)
    targets = (independent * rows.targets + doubt * rows.means) / (independent + doubt)
    fits = (_tempered(rule, scores, targets, rows.shares) for rule in rules)
    return min(fits, key=lambda fit: fit[0])


def _tempered(rule: Rule, left_out: Array, targets: Array, shares: Array) -> tuple[float, Rule]:
    """Minimise the cross entropy, which is convex in the gain, by Newton's method in a bracket."""
    # With the classes along the first axis, sums over a few of them are fast.
    evidence, targets = rule.evidence(left_out @ rule.slopes.T).T.copy(), targets.T * shares
    wanted = np.einsum("ij,ij->", targets, evidence)
    gain = low = _LEAST_EFFECT / max(np.abs(evidence).max(), 1.0)
    high = np.inf
    for _ in range(_MOST_STEPS):
        p = softmax((gain * evidence + rule.base[:, None]).T).T
        expected = np.einsum("ij,ij->j", p, evidence)
        slope = shares @ expected - wanted
        curvature = shares @ np.einsum("ij,ij->j", p, (evidence - expected) ** 2)
        low, high = (gain, high) if slope < 0 else (low, gain)
        if low == high or slope**2 <= _SETTLED * curvature or not curvature:
            break
        gain -= slope / curvature
        if not low < gain < high:
            gain = (low + high) / 2
    loss = -np.einsum("ij,ij->", targets, np.log(p + np.finfo(float).tiny))
    return float(loss), rule._replace(gain=float(gain))
