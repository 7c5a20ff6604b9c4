"""Fitting a monitor: learn the process from all rows, and the limits from held-out ones."""

from __future__ import annotations

from functools import reduce

import numpy as np
from scipy.linalg import null_space

from sfa_tk.core.algorithm import SlowSums
from sfa_tk.core.engine.moments import Moments
from sfa_tk.core.engine.whitening import Whitening, whiten
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.monitor.diagnosis import isolation_map, relation_map
from sfa_tk.core.monitor.limits import held_out_limits
from sfa_tk.core.monitor.memory import NEWEST, compressed
from sfa_tk.core.monitor.model import CHANNEL_KINDS, RELATION, WINDOW, Monitor
from sfa_tk.core.monitor.normal_rows import NormalRows, windows_of
from sfa_tk.core.monitor.process import Process, learn_process
from sfa_tk.core.monitor.watch import blocks

# Shorter stretches lie too close to their neighbours to be news. Longer ones leave a worse model.
_STRETCHES = 5
# A window whose prediction error is eight times the median is a spike. It counts for the limits,
# but not for the model, whose variances it would swamp.
_SPIKE = 8.0
# A stretch shows another state if a sensor's root mean square is eight deviations of the others.
_ANOTHER = 8.0
# Missing values are filled in by a model with next to no noise, so that they break no relation.
_FILL_NOISE = 1e-9
# A short accepted batch is repeated to this length, so that its running averages settle.
_SETTLED = 60
# A counter has moved at least ten times, and has been reset at most once in 1,000 moves.
_COUNTS, _RESETS = 10, 1e-3
# A sensor is frozen once it has kept its value four times longer than it ever did in training.
# That is known only if the training rows would hold its longest rest 20 times.
_PATIENCE, _RESTS = 4, 20
# A relation is broken beyond ten times what rounding explains, and this share of a deviation.
_ROUNDING_MARGIN, _LEAST_BREAK = 10, 1e-4
# A constant may come back in single precision. Zero has no scale, and tolerates next to nothing.
_SINGLE_EPS, _ZERO = float(np.finfo(np.float32).eps), 1e-30


def fit_monitor(normal: NormalRows, rate: float) -> Monitor:
    """Fit a monitor to normal rows.

    Parameters
    ----------
    normal : NormalRows
    rate : float
        The share of new normal rows that may raise an alarm.

    Returns
    -------
    Monitor
    """
    ends = np.flatnonzero(normal.weights)
    weights = normal.weights / normal.weights[ends].mean()
    counters = _counters(normal.rows[ends] - normal.rows[ends - 1])
    rows = np.where(counters, 0.0, normal.rows)
    if counters.any() and not np.ptp(rows, axis=0).any():
        raise ValueError(
            "Every column of X is constant, or only rises or only falls like a counter. A counter "
            "has no normal level. Pass its differences instead."
        )
    white = whiten(_moments(rows, weights), normal.eps, "X")
    varies = white.deviations > 0
    rows = (rows - white.mean)[:, varies] / white.deviations[varies]

    stretches = np.array_split(ends, _STRETCHES)
    weights[ends] *= ~_spikes(windows_of(rows, ends), weights[ends])
    parts = [_moments(windows_of(rows, own), weights[own]) for own in stretches]
    whole = reduce(Moments.merge, parts)
    process = learn_process(whole)
    process = process._replace(surprise=learn_process(whole, noise=_FILL_NOISE).surprise)
    others = [reduce(Moments.merge, parts[:i] + parts[i + 1 :]) for i in range(_STRETCHES)]
    apart = [*map(_is_another_state, parts, others)]
    # An excursion must not lift every limit. But if most stretches bring a new state, so will the
    # rows to come. And rows with next to no weight give no model.
    rare = 2 * sum(apart) < _STRETCHES
    models = [
        process if (rare and is_apart) or rest.n < 2 else learn_process(rest, process.slow)
        for is_apart, rest in zip(apart, others)
    ]
    held_out = [(model, windows_of(rows, own)) for model, own in zip(models, stretches)]
    _, *batches = np.split(ends, np.flatnonzero(np.diff(normal.batches[ends])) + 1)
    accepted = [(process, windows_of(rows, np.resize(b, max(len(b), _SETTLED)))) for b in batches]
    # Unequal weights leave the information of fewer rows (Kish, 1965).
    span = len(rows) * normal.weights[ends].mean() ** 2 / np.mean(normal.weights[ends] ** 2)
    limits = held_out_limits(held_out, accepted, rate, span)

    # The allowance is a little above a whole number, so that rounding decides no alarm.
    allowed = _PATIENCE * (normal.rests + 1) * (1 + 1e-9)
    repeat_gains = (_RESTS * normal.rests <= normal.seen) / allowed
    relations = _exact_relations(white, normal.eps) * ~counters
    return _assembled(process, limits, white, relations, repeat_gains)


def _moments(x: Table, weights: Array) -> Moments:
    return SlowSums().add(Source(x, "X", weights=weights)).sums.signal


def _is_another_state(stretch: Moments, others: Moments) -> bool:
    """Tell whether some sensor lies so far outside the other stretches that their model fails."""
    squares = stretch.scatter.diagonal() + stretch.n * (stretch.mean - others.mean) ** 2
    return bool(np.any(squares * others.n > _ANOTHER**2 * stretch.n * others.scatter.diagonal()))


def _counters(steps: Array) -> Array:
    """Tell for each sensor whether it counts up or down, and so never returns to its levels."""
    fewer, more = np.sort([(steps > 0).sum(axis=0), (steps < 0).sum(axis=0)], axis=0)
    return (more >= _COUNTS) & (fewer <= _RESETS * more)


def _spikes(windows: Table, weights: Array) -> Array:
    """Tell for each window whether a model of all of them predicts it far worse than most."""
    process = learn_process(_moments(windows, weights))
    errors = ((windows[rows] - process.mean) @ process.errors.T for rows in blocks(*windows.shape))
    sizes = np.concatenate([np.linalg.norm(block, axis=1) for block in errors])
    return sizes > _SPIKE * np.median(sizes)


def _exact_relations(white: Whitening, eps: Array) -> Array:
    """Return what whitening dropped: constant sensors, and combinations that are constant.

    Both are functions of a centred row, one per row, that stay below 1 unless they are broken.
    """
    varies = white.deviations > 0
    deviations = white.deviations[varies]
    tolerances = np.maximum(2 * np.maximum(eps, _SINGLE_EPS) * np.abs(white.mean), _ZERO)
    dropped = null_space((white.DW[varies] / deviations[:, None] / np.sqrt(white.variances)).T).T
    rounding = np.sqrt(dropped**2 @ (white.errors[varies] / deviations**2))
    margins = np.maximum(_ROUNDING_MARGIN * rounding, _LEAST_BREAK)
    dependences = dropped / margins[:, None] / deviations @ np.eye(len(varies))[varies]
    return np.vstack([np.diag(1 / tolerances)[~varies], dependences])


def _assembled(
    process: Process, limits: Array, white: Whitening, relations: Array, gains: Array
) -> Monitor:
    """Express a process and its limits in the columns and the units of the input."""
    varies = white.deviations > 0
    chosen = np.eye(len(varies))[varies]
    standardise = np.kron(np.eye(WINDOW), chosen / white.deviations[varies, None])
    spread_out = np.kron(np.eye(CHANNEL_KINDS), chosen.T)
    weights = [
        process.summed @ standardise,
        np.kron(np.eye(1, WINDOW), relations),
        spread_out @ process.channels @ standardise,
    ]
    owners = [*process.owners, *[RELATION] * len(relations), *[-1] * len(spread_out)]
    members = np.equal.outer(owners, np.arange(RELATION + 1)).astype(np.float64)
    # Each row of the window has its own mean, which gives the prediction its intercept.
    mean = white.mean + process.mean.reshape(WINDOW, -1) @ chosen * white.deviations

    # Drift and spread take the limits of a typical sensor's part in the joint error. The gains
    # scale every channel to those. The levels have no limit for their squares.
    own = compressed(limits[RELATION:]).reshape(-1, len(chosen))
    means, squares = own[:CHANNEL_KINDS], own[CHANNEL_KINDS:] ** 2
    drift, spread = np.median(means[-1]), np.median(squares[-1])
    scales = np.vstack([drift / means, np.zeros(len(chosen)), spread / squares]) @ chosen
    return Monitor(
        mean.ravel(),
        np.vstack(weights).T.copy(),
        members,
        np.append(NEWEST * scales, gains),
        standardise.T @ process.surprise.T,
        np.append(limits[:RELATION] ** 2, [1.0, drift, spread, 1.0]),
        isolation_map(white),
        relation_map(white, relations),
        np.zeros(len(varies), dtype=bool),
    )
