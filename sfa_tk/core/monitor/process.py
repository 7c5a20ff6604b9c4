"""From the moments of windows to the slow features, their prediction and its errors."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from sfa_tk.core.algorithm import Rank, SlowSums
from sfa_tk.core.engine.moments import Moments, Sums
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.monitor.model import S2, WINDOW, Q

# Every sensor is taken to carry noise with this share of its variance, because a relation that is
# closer than that seldom lasts in a real plant.
_NOISE = 1e-3
# Shang et al. call a feature slow if it is slower than this quantile of the sensors.
_SLOW_QUANTILE = 0.9
# What the features say about each other is shrunk as if ten rows per unknown had shown nothing.
# Held-out likelihood hardly changes between 3 and 100.
_PRIOR_ROWS = 10
# The mean squared step of a feature without any memory.
_WHITE_NOISE = 2.0


class Process(NamedTuple):
    """Linear functions of a centred window of standardised sensors, one function per row."""

    mean: Array
    """Of a window."""
    summed: Array
    """The features, their steps and their prediction errors, whose squares are added up."""
    channels: Array
    """The sensors' levels, their own prediction errors, and their parts in the joint ones."""
    surprise: Array
    """Their squares add up to minus twice the logarithm of the window's likelihood."""
    slow: int
    """How many features count as slow: at least one."""

    @property
    def errors(self) -> Array:
        """The whitened errors in predicting the features."""
        return np.split(self.summed, 3)[-1]

    @property
    def owners(self) -> Array:
        """The statistic that each function of `summed` counts towards."""
        fast = np.arange(len(self.errors)) >= self.slow
        return np.concatenate([fast, S2 + fast, np.full(len(fast), Q)])


def learn_process(moments: Moments, slow: int = 0, noise: float = _NOISE) -> Process:
    """Learn the slow features and the predictions.

    Parameters
    ----------
    moments : Moments
        Of windows of standardised sensors, with the newest row first.
    slow : int, optional
        How many features count as slow, if that is settled already.
    noise : float, optional
        The share of each sensor's variance that is added to it as noise.

    Returns
    -------
    Process
    """
    rows, identity = moments.n, np.eye(len(moments.mean))
    noises = noise * (moments.scatter.diagonal() + _NOISE * rows)
    moments = moments._replace(scatter=moments.scatter + np.diag(noises))
    covariance, (now, before, earlier) = moments.covariance(), np.split(identity, WINDOW)
    levels, steps = moments.transformed(now), moments.transformed(now - before)
    edges = block_diag(rows, steps.scatter + rows * np.outer(steps.mean, steps.mean))
    deltas, features, _ = SlowSums(sums=Sums(levels, edges)).solve(rank=Rank(0, np.ones(len(now))))
    own_deltas = edges.diagonal()[1:] / rows / levels.covariance().diagonal()
    slow = slow or max(int(np.sum(deltas < np.quantile(own_deltas, _SLOW_QUANTILE))), 1)

    to_features = np.kron(np.eye(WINDOW), features)
    errors = _prediction_errors(to_features @ covariance @ to_features.T, deltas, rows)
    errors = _whitened(_standardised(errors @ to_features, covariance), covariance, rows)
    own_errors = _standardised(np.hstack([now @ now.T, -_own_past(covariance).T]), covariance)
    # A fault in one sensor moves the errors along that sensor's column.
    directions = now @ errors.T
    parts = directions / np.linalg.norm(directions, axis=1, keepdims=True) @ errors
    summed = [features @ now, features @ (now - before) / np.sqrt(deltas)[:, None], errors]

    # The window's likelihood: the oldest row's, the next given that, and the newest given both.
    second = features @ before - (1 - deltas / 2)[:, None] * features @ earlier
    surprise = [features @ earlier, _standardised(second, covariance), errors]
    channels = np.vstack([now, own_errors, parts])
    return Process(moments.mean, np.vstack(summed), channels, np.vstack(surprise), slow)


def _own_past(covariance: Array) -> Array:
    """Return the weights that predict each entry of a window's newest row from its own past."""
    size = len(covariance) // WINDOW
    own = np.tile(np.eye(size), (WINDOW - 1, 1))
    return np.linalg.solve(covariance[size:, size:] * (own @ own.T), covariance[size:, :size] * own)


def _prediction_errors(covariance: Array, deltas: Array, rows: float) -> Array:
    """Return the map from a window of slow features to the errors in predicting its newest row.

    Slow features are nearly independent processes, so each is regressed on its own past. Ridge
    regression then adds what the others' past says, which counts only when there are many rows.
    """
    size, prediction = len(deltas), _own_past(covariance)
    past, with_past = covariance[size:, size:], covariance[size:, :size]
    # The slower a feature, the fewer independent values it has, and the more it fits by chance.
    independent = rows * np.minimum(deltas / _WHITE_NOISE, 1.0)
    ridge = np.diag(np.tile(_PRIOR_ROWS * len(past) / independent, WINDOW - 1))
    prediction += np.linalg.solve(past + ridge, with_past - past @ prediction)
    return np.hstack([np.eye(size), -prediction.T])


def _standardised(functions: Array, covariance: Array) -> Array:
    return functions / np.sqrt(np.sum(functions @ covariance * functions, axis=1, keepdims=True))


def _whitened(errors: Array, covariance: Array, rows: float) -> Array:
    """Remove as much of the correlation of standardised errors as the rows show."""
    trust = rows / (rows + _PRIOR_ROWS * len(errors))
    values, axes = np.linalg.eigh(errors @ covariance @ errors.T)
    # The symmetric root keeps each error as close as it can to that of its own feature.
    return (axes / np.sqrt(trust * values + 1 - trust)) @ axes.T @ errors
