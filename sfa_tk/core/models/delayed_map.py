"""Applying a feature map to rows and their delays."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.gaps import complete_rows
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.models.feature_map import FeatureMap
from sfa_tk.core.stats.timeline import Timeline, ages


def delayed_outputs(
    model: FeatureMap, timeline: Timeline, x: Table, name: str, steps: Array
) -> Array:
    """Return an output for every row, given the `steps_between` the rows.

    A row without a full history takes the first complete output of its stretch, or NaN if the
    stretch is too short to have one.
    """
    age = ages(complete_rows(x, name), steps)
    y = model.apply(timeline.delayed(x), name, gaps=True)
    young = np.flatnonzero(age < timeline.history)
    first = np.minimum(young + timeline.history - age[young], len(x) - 1)
    same_stretch = (age[first] == timeline.history) & (first - age[first] == young - age[young])
    y[young] = np.where(same_stretch[:, None], y[first], np.nan)
    return y
