"""Which principal components a classification expands."""

from __future__ import annotations

import logging
import math

import numpy as np

from sfa_tk.classify.training_set import TrainingSet
from sfa_tk.core.inputs.views import Array, rounding_unit
from sfa_tk.core.spaces.whitening import TOOLKIT_CUTOFF, column_deviations, principal, spread_of
from sfa_tk.core.stats.column_moments import class_column_moments, column_moments
from sfa_tk.core.stats.moments import Moments

logger = logging.getLogger(__name__)

# Columns whose deviations differ by less than this factor may well share a unit.
_MIXED_UNITS = 10


def unit_scale(data: TrainingSet, count: int) -> Array | None:
    """Return a factor for each column, if the first `count` components lose the classes to units.

    The principal components of the raw columns pass over those in small units. The factors measure
    each column by its deviation within the classes instead.
    """
    x, labels = data
    rows, columns = x.shape
    if count >= columns:
        return None
    eps = rounding_unit(x)
    deviations = column_deviations(Moments(rows, *column_moments(x, "x")), eps, "x")
    if deviations.max() <= _MIXED_UNITS * deviations.min(initial=np.inf, where=deviations > 0):
        return None
    means, squares = class_column_moments(x, "x", labels)
    within = np.maximum(np.sqrt(squares.sum(axis=0) / rows), deviations / 100)
    scale = 1 / np.where(deviations > 0, within, np.inf)

    spread = spread_of(x, "x")
    offsets = (means - spread.mean) * np.sqrt(labels.counts[:, None] / (rows - 1))
    # Pillai's trace: the sum of the components' squared canonical correlations with the classes.
    raw, scaled = (
        np.square(offsets @ principal(spread, eps, "x", TOOLKIT_CUTOFF, factors).W[:count].T).sum()
        for factors in (None, scale)
    )
    chance = math.sqrt(2 * count * (len(means) - 1)) / rows
    if scaled <= max(1.1 * raw, raw + 2 * chance):
        return None
    logger.info("The columns are in mixed units, so they are scaled before the PCA")
    return scale
