"""Limits that new rows exceed at a given rate, from the statistics of held-out rows."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtri, stdtrit

from sfa_tk.core.inputs.views import Array

# A tail is fitted to about so many independent values, or else to this share of all rows.
_TAIL_VALUES = 10
_LARGEST_TAIL = 0.25
# So many rows beyond the limits show well enough how often the statistics alarm together.
_OVERLAP_ROWS = 30
# The statistics are of the order of 1. Far below that they are rounding error, which has no tail.
_NEGLIGIBLE = 1e-3
# Rounding must not lift a value that recurs exactly, as those of a switch do, over the limit.
_TIE = 1e-9
# A limit this many powers of e above its threshold is never reached, and is still finite.
_OUT_OF_REACH = 100.0
# With fewer degrees of freedom, Student's t has no variance, and would blind a statistic.
_LEAST_FREEDOM = 3.0


def joint_limits(values: Array, rate: float, shares: Array) -> Array:
    """Return a limit for each statistic, such that new rows exceed any of them at this rate.

    The statistics' own rates add up to more than `rate` as far as their largest values fall on
    the same rows, which Bonferroni's division would ignore.

    Parameters
    ----------
    values : ndarray of shape (rows, statistics)
        In time order, and not negative.
    rate : float
    shares : ndarray of shape (statistics,)
        Their own rates are in these proportions.

    Returns
    -------
    ndarray of shape (statistics,)
    """
    rows, values = len(values), np.maximum(values, _NEGLIGIBLE)
    places = np.argsort(np.argsort(-values, axis=0, kind="stable"), axis=0) + 1
    best = (places / shares).min(axis=1)
    place = np.sort(best)[int(max(rate * rows, min(_OVERLAP_ROWS, _LARGEST_TAIL * rows)))]
    rates = rate * shares * place / np.count_nonzero(best <= place)
    return np.array([*map(_limit, values.T, map(_run_length, places.T), rates)])


def unseen_range(deltas: Array, rows: int, rate: float) -> Array:
    """Return for each feature the factor on its square for the levels that it has yet to reach.

    Held-out rows cannot show a range that the whole record misses. A feature whose mean squared
    step is δ has about rows × δ / 4 independent values, and half as many are assumed, because it
    was chosen for its slowness. Its new values then follow Student's t. The factor is the squared
    ratio of that quantile to the normal one. It tends to 1 as the rows grow in number.
    """
    freedom = np.maximum(rows * deltas / 8, _LEAST_FREEDOM)
    return (stdtrit(freedom, rate / 2) / ndtri(rate / 2)) ** 2


def _limit(y: Array, memory: float, rate: float) -> float:
    """Return the level that one statistic will exceed at this rate, on average over data sets.

    Above a threshold u, take log(y / u) to be exponential (Hill, 1975). That is exact for a
    power law, and errs on the safe side for lighter tails. If k independent excesses have the
    mean m, a new one exceeds z with the probability (1 + z / (k m))^-k. Unlike exp(-z / m), this
    allows for the error of m. As the rows grow in number, u closes in on the limit, and the
    assumption about the tail ceases to matter.
    """
    rows = len(y)
    count = int(max(2 * rate * rows, min(_TAIL_VALUES * memory, _LARGEST_TAIL * rows)))
    count = min(count, rows - 1)
    ordered = np.sort(y)[::-1]
    threshold = ordered[count]
    mean_excess = np.log(ordered[:count] / threshold).mean()
    run = _run_length(y > threshold)
    independent = max(count / run, 1.0)
    # Of n independent values, a new one exceeds the (k + 1)th largest (k + 1) / (n + 1) times.
    beyond = (count + run) / (rows + run)
    excess = mean_excess * independent * ((beyond / rate) ** (1 / independent) - 1)
    return float(threshold * np.exp(min(excess, _OUT_OF_REACH) + _TIE))


def _run_length(y: Array) -> float:
    """Return how many consecutive values are worth one independent value.

    This is the sum of the autocorrelations at all lags on both sides, up to the first that is
    not positive.
    """
    spectrum = np.fft.rfft(y - y.mean(), 2 * len(y))
    covariances = np.fft.irfft(np.abs(spectrum) ** 2)[: len(y)]
    if covariances[0] == 0:
        return 1.0
    return float(2 * covariances[: np.argmax(covariances <= 0)].sum() / covariances[0] - 1)
