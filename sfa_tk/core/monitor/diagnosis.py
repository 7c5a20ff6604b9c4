"""Which sensors are behind an alarm, what they should read, and what offsets would show."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.clock import steps_between
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.monitor.memory import BEND, FORGOTTEN, NEWEST, expanded
from sfa_tk.core.monitor.model import CHANNEL_KINDS, DRIFT, SPREAD, WINDOW, Monitor, State
from sfa_tk.core.monitor.watch import Watched, completed, watch

# Added to the correlations. Without it, a nearly collinear pair takes the blame for any upset.
_RIDGE = 0.01
# A sensor that is four deviations from where it should be contributes 1.
_SUSPECT = 4.0


def isolation_map(white: Whitening) -> Array:
    """Return the map from a centred row to each sensor's distance from what the others imply.

    Its square is the reconstruction-based contribution (M z)_i² / M_ii of Alcala and Qin (2009),
    for the standardised row z and the inverse M of the correlation matrix.
    """
    scale = _scales(white)
    loadings = white.DW * scale[:, None]
    inverse = np.linalg.inv(loadings @ loadings.T + _RIDGE * np.eye(len(scale)))
    return scale[:, None] * inverse / np.sqrt(inverse.diagonal())


def relation_map(white: Whitening, relations: Array) -> Array:
    """Return the like of `isolation_map` for exact relations."""
    # A sensor has no part in a relation that it cannot break by moving one deviation.
    sizes = np.hypot(np.linalg.norm(relations, axis=0), _scales(white))
    return relations.T @ (relations / np.where(sizes > 0, sizes, 1.0))


def _scales(white: Whitening) -> Array:
    return 1 / np.where(white.deviations > 0, white.deviations, np.inf)


def contributions(monitor: Monitor, seen: Watched) -> tuple[Array, Array]:
    """Return how strongly each row points at each sensor.

    Each term is about 1 where it would raise an alarm by itself.

    Returns
    -------
    process : ndarray of shape (rows, sensors)
        The evidence that the process has changed there.
    trouble : ndarray of shape (rows, 2, sensors)
        The evidence against the sensor itself: its part in broken relations, and its repeats.
    """
    sensors, kinds = monitor.sensors, 1 if monitor.format_2 else CHANNEL_KINDS
    level = (seen.centred @ monitor.isolation / _SUSPECT) ** 2
    # In a large upset every prediction fails. The logarithm then leaves the ranking to the levels.
    sudden = np.log1p(seen.outputs[:, -sensors:] ** 2) / np.log1p(_SUSPECT**2)
    averages = seen.averages.reshape(-1, 2, monitor.channels)[..., -kinds * sensors :]
    ratios = averages / monitor.limits[[DRIFT, SPREAD], None]
    lasting = (ratios**2).reshape(-1, 2 * kinds, sensors).max(axis=1)
    trouble = np.stack([(seen.centred @ monitor.relations) ** 2, seen.frozen], axis=1)
    present = ~(seen.missing | monitor.shelved)
    return (level + sudden + lasting) * present, trouble * present[:, None]


def own_evidence(monitor: Monitor, seen: Watched) -> Array:
    """Return each sensor's drift and spread over their limits, with shape (rows, 2, sensors).

    Only its level and its own prediction error count, which no other sensor's fault can move.
    """
    if monitor.format_2:
        return np.zeros((len(seen.values), 2, monitor.sensors))
    ratios = _sizes(monitor, seen.averages) / _channel_limits(monitor)
    own = ratios.reshape(-1, 2, CHANNEL_KINDS, monitor.sensors)[:, :, :-1].max(axis=2)
    return own * ~(seen.missing | monitor.shelved | (seen.frozen > 1))[:, None]


def expected_values(monitor: Monitor, centred: Array, sensors: Array) -> Array:
    """Return what some sensors would read, given all the others. NaN for a counter.

    Parameters
    ----------
    monitor : Monitor
    centred : ndarray of shape (rows, all sensors)
    sensors : ndarray of int

    Returns
    -------
    ndarray of shape (rows, len(sensors))
    """
    distances = monitor.isolation[:, sensors]
    still = ~distances.any(axis=0)
    implied = np.delete(centred, sensors, axis=1) @ np.delete(distances, sensors, axis=0)
    values = monitor.mean[sensors] - implied @ np.linalg.inv(distances[sensors] + np.diag(still))
    return np.where(is_counter(monitor)[sensors], np.nan, values)


def with_shelved_filled(monitor: Monitor, source: Source, interval: float | None) -> Source:
    """Return rows in time order with the likeliest values in place of the shelved sensors' own."""
    if not monitor.shelved.any():
        return source
    steps, mean = steps_between(source, interval, FORGOTTEN), monitor.mean[: monitor.sensors]
    blocks = watch(monitor, State.fresh(monitor), source.x, steps)
    rows = [np.where(monitor.shelved, seen.centred + mean, seen.readings) for seen in blocks]
    return replace(source, x=np.concatenate(rows), original_eps=source.eps)


def is_counter(monitor: Monitor) -> Array:
    """Tell for each sensor whether it is a counter, whose values enter no output."""
    return np.count_nonzero(monitor.weights[: monitor.sensors], axis=1) == 0


def smallest_offsets(monitor: Monitor) -> Array:
    """Return for each sensor the lasting offset that by itself takes a statistic to its limit."""
    offsets = np.tile(np.where(monitor.shelved, np.nan, np.eye(monitor.sensors)), WINDOW)
    outputs = completed(monitor, offsets) @ monitor.weights
    sums = np.sqrt(outputs**2 @ monitor.members / monitor.limits[:DRIFT])
    channels = np.abs(outputs[:, -monitor.channels :]) / _channel_limits(monitor).min(axis=0)
    with np.errstate(divide="ignore"):
        return 1 / np.hstack([sums, channels]).max(axis=1)


def _channel_limits(monitor: Monitor) -> Array:
    """Return the channels' own limits, as `_sizes` gives them. Infinity where there is none."""
    return _sizes(monitor, np.repeat(monitor.limits[[DRIFT, SPREAD]], monitor.channels))


def _sizes(monitor: Monitor, averages: Array) -> Array:
    """Return the steady values that would give these averages, with shape (..., 2, channels)."""
    gains = monitor.gains[: -monitor.sensors]
    with np.errstate(divide="ignore"):
        sizes = NEWEST * np.abs(averages) / np.where(averages == 0, 1.0, gains)
    sizes = sizes.reshape(*averages.shape[:-1], 2, -1)
    sizes[..., 1, :] **= 0.5
    return np.where(sizes < BEND, sizes, np.inf) if monitor.format_2 else expanded(sizes)
