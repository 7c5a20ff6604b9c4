"""From the moments of windows to the slow features, their prediction and its errors."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import block_diag, null_space

from sfa_tk.core.engine.moments import Moments, Sums
from sfa_tk.core.engine.solve import Rank, solve
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.monitor.model import RELATION, S2, WINDOW, Process, Q
from sfa_tk.core.monitor.watch import NEWEST

# Shang et al. call a feature slow if it is slower than this quantile of the sensors.
_SLOW_QUANTILE = 0.9
# What the features say about each other is shrunk as if so many rows per unknown had shown nothing.
# Held-out likelihood hardly changes between 3 and 100.
_PRIOR_ROWS = 10
# Among a few dozen random walks, some mixture shows a pull of about so many standard errors.
_CHANCE_PULL = 8.0
# No prediction is trusted to be closer than this, as a variance: its sums are not more accurate.
_LEAST_ERROR = 1e-12
# A whitened direction that keeps no more of its variance without some rows moves only in those.
_STILL = 1e-8
# The mean squared step of a feature without any memory.
_WHITE_NOISE = 2.0
# A relation is broken beyond ten times what rounding explains, and this share of a deviation.
_ROUNDING_MARGIN = 10
_LEAST_BREAK = 1e-4
# A constant may come back in single precision. Zero has no scale, and tolerates next to nothing.
_SINGLE_EPS = float(np.finfo(np.float32).eps)
_ZERO = 1e-30


class Sensors(NamedTuple):
    """What all training rows say about the sensors, whichever of them are held out."""

    white: Whitening
    relations: Array
    """Functions of a centred row, one per row, that stay below 1 unless a relation is broken."""
    patience: Array
    """How often each sensor may repeat its value."""


def exact_relations(white: Whitening, eps: float | Array) -> Array:
    """Return what whitening dropped: constant sensors, and combinations that are constant."""
    varies = white.deviations > 0
    deviations, eps = white.deviations[varies], np.broadcast_to(eps, varies.shape)
    tolerances = np.maximum(2 * np.maximum(eps, _SINGLE_EPS) * np.abs(white.mean), _ZERO)
    constants = np.diag(1 / tolerances)[~varies]
    axes = white.DW[varies] / deviations[:, None] / np.sqrt(white.variances)
    dropped = null_space(axes.T).T
    rounding = (2 * eps[varies]) ** 2 * (1 + (white.mean[varies] / deviations) ** 2)
    tolerances = np.maximum(_ROUNDING_MARGIN * np.sqrt(dropped**2 @ rounding), _LEAST_BREAK)
    combinations = np.zeros((len(dropped), len(varies)))
    combinations[:, varies] = dropped / tolerances[:, None] / deviations
    return np.concatenate([constants, combinations])


def slowness(white: Whitening, moments: Moments) -> tuple[Array, int]:
    """Return the features' mean squared steps, and how many count as slow: at least one."""
    sums = _chain_sums(moments)
    varies = white.deviations > 0
    loadings = white.DW[varies] / white.deviations[varies, None]
    own = np.sum(loadings @ sums.edges[1:, 1:] * loadings, axis=1) / moments.n
    deltas, _ = _slow_features(sums)
    slow = np.count_nonzero(deltas < np.quantile(own, _SLOW_QUANTILE))
    return deltas, max(int(slow), 1)


def learn_process(sensors: Sensors, moments: Moments, slow: int, *, wary: bool) -> Process:
    """Learn the process from the moments of windows of whitened rows.

    Parameters
    ----------
    sensors : Sensors
    moments : Moments
    slow : int
        How many features count as slow.
    wary : bool
        Distrust a weak pull towards the mean.

    Returns
    -------
    Process
    """
    white = sensors.white
    deltas, rotation = _slow_features(_chain_sums(moments))
    covariance = moments.transformed(_in_window(rotation)).covariance()
    covariance += _LEAST_ERROR * np.eye(len(covariance))
    to_features = _in_window(rotation @ white.W)
    size, columns = white.W.shape
    now, before, earlier = np.split(to_features, WINDOW)

    steps = (now - before) / np.sqrt(deltas)[:, None]
    errors = _prediction_errors(covariance, deltas, moments.n)
    if wary:
        errors = _without_chance_pull(errors, covariance, moments.n)
    errors = _whitened(errors, covariance, moments.n) @ to_features
    # A fault in one sensor moves the errors along that sensor's column.
    directions = errors[:, :columns].T
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    sensor_errors = directions / np.where(lengths > 0, lengths, 1.0) @ errors
    relations = _in_window(sensors.relations)
    current = relations[: len(sensors.relations)]
    outputs = [now, steps, current, errors, sensor_errors]

    halves = (np.arange(size) >= slow).astype(np.intp)
    owners: list[Any] = [halves, halves + S2, [RELATION] * len(current), [Q] * size, [-1] * columns]
    members = np.concatenate(owners)[:, None] == np.arange(RELATION + 1)
    gains = np.concatenate([np.full(2 * (size + columns), NEWEST), 1 / sensors.patience])

    # The window's likelihood: the oldest row's, the next given that, and the newest given both.
    correlation = np.maximum(1 - deltas / 2, -1 + _LEAST_ERROR)[:, None]
    second = (before - correlation * earlier) / np.sqrt(1 - correlation**2)
    surprise = np.concatenate([earlier, second, errors, relations])
    # Each row of the window has its own mean, which gives the prediction its intercept.
    means = white.mean + moments.mean.reshape(WINDOW, size) @ white.DW.T
    return Process(
        means.ravel(),
        np.concatenate(outputs).T.copy(),
        members.astype(np.float64),
        gains,
        surprise.T.copy(),
    )


def _in_window(matrix: Array) -> Array:
    """Return the matrix that applies `matrix` to each row of a window."""
    return np.kron(np.eye(WINDOW), matrix)


def _chain_sums(moments: Moments) -> Sums:
    """Return the sums of the newest row of each window, and of its step from the one before."""
    now, before, _ = np.split(np.eye(len(moments.mean)), WINDOW)
    steps = moments.transformed(now - before)
    edges = block_diag(moments.n, steps.scatter + moments.n * np.outer(steps.mean, steps.mean))
    return Sums(moments.transformed(now), edges)


def _slow_features(sums: Sums) -> tuple[Array, Array]:
    """Solve. A direction that moves only in held-out rows gives a feature that is always zero."""
    size = len(sums.signal.mean)
    deltas, weights, rank = solve(sums, None, Rank(0.0, np.ones(size), _STILL))
    deltas = np.append(np.maximum(deltas, _LEAST_ERROR), np.full(size - rank, _WHITE_NOISE))
    return deltas, np.concatenate([weights, np.zeros((size - rank, size))])


def _prediction_errors(covariance: Array, deltas: Array, rows: float) -> Array:
    """Return the map from a window of slow features to the errors in predicting its newest row.

    Slow features are nearly independent processes, so each is regressed on its own past. Ridge
    regression then adds what the others' past says, which counts only when there are many rows.
    """
    size = len(deltas)
    past, with_past = covariance[size:, size:], covariance[size:, :size]
    own = np.tile(np.eye(size), (WINDOW - 1, 1))
    prediction = np.linalg.solve(past * (own @ own.T), with_past * own)
    # The slower a feature, the fewer independent values it has, and the more it fits by chance.
    independent = rows * np.minimum(deltas / _WHITE_NOISE, 1.0)
    ridge = np.diag(np.tile(_PRIOR_ROWS * len(past) / independent, WINDOW - 1))
    prediction += np.linalg.solve(past + ridge, with_past - past @ prediction)
    return np.concatenate([np.eye(size), -prediction.T], axis=1)


def _without_chance_pull(errors: Array, covariance: Array, rows: float) -> Array:
    """Stop predicting that a feature returns to its mean, unless it clearly does.

    In a short record even a random walk seems to, and that prediction fails at every new level.
    """
    size = len(errors)
    pull = np.maximum(sum(part.diagonal() for part in np.split(errors, WINDOW, axis=1)), 0.0)
    variances = np.maximum(np.sum(errors @ covariance * errors, axis=1), _LEAST_ERROR)
    evidence = np.maximum(pull / np.sqrt(variances / rows) / _CHANCE_PULL, 1.0)
    # The power fades the cut out quickly, so a clear pull stays almost whole.
    return errors - (pull / evidence**4)[:, None] * np.eye(size, WINDOW * size, size)


def _whitened(errors: Array, covariance: Array, rows: float) -> Array:
    """Give the errors unit variance, and remove as much of their correlation as the rows show."""
    left = errors @ covariance @ errors.T
    deviations = np.sqrt(np.maximum(left.diagonal(), _LEAST_ERROR))
    trust = rows / (rows + _PRIOR_ROWS * len(errors))
    values, axes = np.linalg.eigh(left / deviations / deviations[:, None])
    values = trust * np.maximum(values, 0.0) + 1 - trust
    # The symmetric root keeps each error as close as it can to that of its own feature.
    return (axes / np.sqrt(values)) @ axes.T / deviations @ errors
