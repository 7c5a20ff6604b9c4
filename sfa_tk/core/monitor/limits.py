"""Limits that new rows exceed at a given rate, from stretches that their model has not seen.

A *measure* is the root of one of the five sums of squares, or a channel's running mean or running
root mean square. Each has its own limit, so that one wild sensor cannot blind the others.
"""

from __future__ import annotations

import math

import numpy as np
from scipy.special import stdtrit

from sfa_tk.core.inputs.views import EPS, Array, Table
from sfa_tk.core.monitor.memory import NEWEST, compressed, expanded, running_sums
from sfa_tk.core.monitor.model import RELATION
from sfa_tk.core.monitor.process import Process
from sfa_tk.core.monitor.watch import blocks

# A measure's high quantile is the one that this share of the false alarm rate lies beyond.
_SHARE = 0.1
# The common factor that sets the rate is at most 2. More would mean that the stretches differ
# from each other, and no limit could both hold the rate and see a fault.
_WIDEST = 2.0
# Accepted rows get a wider margin, because a process that has changed seldom settles at once.
_UNSETTLED = 1.75
# The means of short stretches are not independent. They get a degree of freedom for each 100 rows.
_ROWS_PER_FREEDOM = 100
# The measures are of the order of 1. Far below that they are rounding error.
_LOWEST = 0.01


# Consecutive windows of standardised sensors, and the process that judges them.
Trial = tuple[Process, Table]


def held_out_limits(
    stretches: list[Trial], accepted: list[Trial], rate: float, span: float
) -> Array:
    """Return the limits of all measures, such that new rows exceed any of them at this rate.

    A limit lies above its measure's median by a factor times the distance to a high quantile. The
    factor is what the stretches would need, each under the quantiles of the others. It is common
    to all measures, but at most 1 for the sums, which alone notice a short event.

    That margin is at least what slow changes need. Each stretch's mean is one value of those, so
    the mean of a new stretch follows Student's t.

    Parameters
    ----------
    stretches : list of (Process, Table)
        All windows, each stretch with a process that was learnt without it.
    accepted : list of (Process, Table)
        The batches that were accepted after the first fit, with the final process.
    rate : float
    span : float
        The number of rows in the windows, or fewer if their weights are unequal.

    Returns
    -------
    ndarray of shape (5 + 5 * sensors,)
        For the sums, the means of the three kinds of channel, and the root mean squares of the
        two kinds of error. They are not compressed.
    """
    sensors, rows = len(stretches[0][0].errors), sum(len(windows) for _, windows in stretches)
    measures, wander = _measures(stretches)

    def at_least_typical(values: Array) -> Array:
        # A channel that has been quieter than the others of its kind was probably just lucky.
        kinds = values[RELATION:].reshape(-1, sensors)
        return np.append(values[:RELATION], np.maximum(kinds.T, np.median(kinds, axis=1)).T)

    rank = math.ceil(_SHARE * rate * rows)
    tops = [np.partition(own, -rank)[:, -rank:].copy() for own in measures]
    medians = at_least_typical(np.median([np.median(own, axis=1) for own in measures], axis=0))

    def reach(tops: list[Array]) -> Array:
        quantiles = at_least_typical(np.partition(np.hstack(tops), -rank)[:, -rank])
        return np.maximum(quantiles - medians, EPS)

    needed = []
    for i, own in enumerate(measures):
        ratios = (own - medians[:, None]) / reach(tops[:i] + tops[i + 1 :])[:, None]
        needed.append(np.where(ratios[:RELATION].max(axis=0) > 1, _WIDEST, ratios.max(axis=0)))
    factor = np.clip(np.quantile(np.concatenate(needed), 1 - rate), 0, _WIDEST)
    factors = np.full(len(medians), factor)
    # Rows that would hold few alarms have not shown the tail of the sums. Unlike the channels,
    # they are neither compressed nor averaged.
    factors[:RELATION] = min(factor, 1) * (1 + 1 / (rate * span))

    # Each accepted batch must lie within the limits, however few its rows are.
    distances = reach(tops)
    for own in _measures(accepted)[0] if accepted else ():
        quantiles = np.quantile(own, 1 - _SHARE * rate, axis=1, method="higher")
        distances = np.maximum(distances, _UNSETTLED * (quantiles - medians))

    freedom = np.clip(span / _ROWS_PER_FREEDOM, 2, len(stretches) - 1)
    # Few sensors can each have a larger share of the rate.
    share = max(_SHARE, 2 / (2 + sensors))
    slow = -stdtrit(freedom, share * rate) * np.sqrt(at_least_typical(wander))
    return np.maximum(medians + np.maximum(factors * distances, slow), _LOWEST)


def _measures(trials: list[Trial]) -> tuple[list[Array], Array]:
    """Return each stretch's measures (rows) over time, and the variance of their slow parts.

    That variance is the mean square of the stretches' means. The averages run on through every
    gap, so that short training sequences give limits that hold on long ones.
    """
    sensors, members = len(trials[0][0].errors), np.eye(RELATION)[trials[0][0].owners]
    memory, measures, wander = np.zeros(5 * sensors), [], []
    for process, stretch in trials:
        own = np.empty((RELATION + len(memory), len(stretch)))
        summed_mean, channel_mean = np.zeros((2, 3 * sensors))
        for rows in blocks(len(stretch), len(own)):
            windows = stretch[rows] - process.mean
            summed, terms = windows @ process.summed.T, compressed(windows @ process.channels.T)
            summed_mean += summed.sum(axis=0) / len(stretch)
            channel_mean += terms.sum(axis=0) / len(stretch)
            added = NEWEST * np.hstack([terms, terms[:, sensors:] ** 2])
            averages = running_sums(added, np.full(len(added), 1 - NEWEST), memory)
            memory = averages[-1]
            own[:, rows] = np.hstack([summed**2 @ members, np.abs(averages)]).T
        for squares in (own[:RELATION], own[-2 * sensors :]):
            np.sqrt(squares, out=squares)
        own[RELATION:] = expanded(own[RELATION:])
        measures.append(own)
        wander.append([*summed_mean**2 @ members, *channel_mean**2, *channel_mean[sensors:] ** 2])
    return measures, np.mean(wander, axis=0)
