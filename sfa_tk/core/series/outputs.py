"""The outputs of a time series model: with delays, and how slow they are."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.timeline import Timeline, ages
from sfa_tk.core.engine.whitening import column_deviations
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import complete_rows
from sfa_tk.core.inputs.views import Array, Table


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


def timescales(deltas: Array, lag: int) -> Array:
    """Return the t for which exp(-lag / t) is the autocorrelation, 1 - delta / 2, or else 0."""
    with np.errstate(divide="ignore"):
        return lag / np.abs(np.log1p(-np.minimum(deltas / 2, 1.0)))


def measured_deltas(model: FeatureMap, timeline: Timeline, source: Source) -> Array:
    """Return each output's mean squared difference on some rows, over its variance there."""
    timeline, source, _ = timeline.aligned(source)
    sums = accumulate(timeline.linked(source), model.as_space(), timeline.graph)
    if not sums.edges[0, 0]:
        raise ValueError(
            f"X has no pair of complete rows lag={timeline.lag} apart, so it has no slowness. "
            "Pass longer sequences."
        )
    steps = sums.edges.diagonal()[1:] / sums.edges[0, 0]
    variances = sums.signal.scatter.diagonal() / sums.signal.n
    varying = column_deviations(sums.signal, 0.0, source.name) > 0
    # An output that stands still says nothing of the rows, so it counts as noise and not as slow.
    return np.divide(steps, variances, out=np.full(len(steps), 2.0), where=varying)


def duration(seconds: float) -> str:
    """Word a time in the largest unit of which it has at least two."""
    units = {"years": 31_557_600, "days": 86_400, "hours": 3600, "minutes": 60}
    unit = next((unit for unit, length in units.items() if seconds >= 2 * length), None)
    return f"{seconds / units[unit]:.3g} {unit}" if unit else f"{seconds:.3g} seconds"
