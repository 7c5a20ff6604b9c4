"""Which sensors are behind an alarm."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.monitor.model import DRIFT, SPREAD, Monitor
from sfa_tk.core.monitor.watch import Watched

# Added to the correlations. Without it, a nearly collinear pair takes the blame for any upset.
_RIDGE = 0.01
# A sensor that is so many deviations from where it should be contributes 1.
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
    return relations.T @ (relations / np.hypot(np.linalg.norm(relations, axis=0), _scales(white)))


def _scales(white: Whitening) -> Array:
    return 1 / np.where(white.deviations > 0, white.deviations, np.inf)


def contributions(monitor: Monitor, watched: Watched) -> Array:
    """Return how strongly each row points at each sensor. NaN for a value that is missing.

    It is a sum of five kinds of evidence, each about 1 where it would raise an alarm by itself.
    """
    limits = monitor.limits
    sensors, channels = monitor.process.sensors, monitor.process.channels
    means, squares, frozen = np.split(watched.memories, [channels, 2 * channels], axis=1)
    level = (watched.centred @ monitor.isolation / _SUSPECT) ** 2
    # In a large upset every prediction fails. The logarithm then leaves the ranking to the levels.
    sudden = np.log1p(watched.outputs[:, -sensors:] ** 2) / np.log1p(_SUSPECT**2)
    drift, spread = means[:, -sensors:] / limits[DRIFT], squares[:, -sensors:] / limits[SPREAD]
    lasting = np.maximum(drift**2, spread**2)
    broken = (watched.centred @ monitor.relations) ** 2
    return np.where(watched.missing, np.nan, level + sudden + lasting + broken + frozen)
