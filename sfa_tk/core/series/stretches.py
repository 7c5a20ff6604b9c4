"""Choosing the shrinkage for a time series with few rows, on stretches that are held out.

With few rows for its dimension, some function traces any slow curve through the training rows,
and says nothing of new ones. Such functions need large weights, which a ridge in A penalises.
"""

from __future__ import annotations

from functools import reduce

import numpy as np

from sfa_tk.core.algorithm import SlowSums
from sfa_tk.core.classes.folds import stretch_folds
from sfa_tk.core.classes.neighbours import distinct_rows
from sfa_tk.core.engine.moments import Sums
from sfa_tk.core.engine.spaces import Space
from sfa_tk.core.engine.timeline import Timeline, Usage
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, Subset
from sfa_tk.core.runtime.threads import threads_for

SHRINKAGES = 10.0 ** np.arange(-7, 3)
_FOLDS = 5
# The slowest few outputs decide. Faster ones gain nothing from any shrinkage, and add noise.
_JUDGED_BY_DEFAULT, _MOST_JUDGED = 3, 10
# Held-out scores within this many standard errors, 1 / sqrt(rows), of the best are as good.
_DOUBT = 3


def independent_pairs(source: Source, usage: Usage, enough: int) -> int:
    """Count the pairs that are evidence against overfitting, at least up to `enough`.

    Sequences of two rows may be the edges of a graph, in which a row recurs with each of its
    edges. They then count for no more than their distinct rows.
    """
    if not usage.are_edges or usage.pairs < 2:
        return usage.pairs
    # This sample holds nearly all distinct rows, unless they are enough anyway.
    rows = np.random.default_rng(0).permutation(len(source))[: 4 * enough]
    return min(usage.pairs, len(distinct_rows(np.asarray(source.take(rows), np.float64))[0]))


def held_out_shrinkage(
    linked: Source, timeline: Timeline, space: Space, scale: Array, count: int | None
) -> float:
    """Return the largest shrinkage whose outputs are about as slow as any on held-out rows.

    The very best would turn white noise into a slow wave, by the luck of the folds.

    Parameters
    ----------
    linked : Source
        From ``timeline.linked``, in memory.
    timeline : Timeline
    space, scale
        The ridge is on the weights of the features of `space` times `scale`.
    count : int or None
        The number of outputs that are asked for.

    Returns
    -------
    float
    """
    assert linked.weights is not None and linked.links is not None
    rows = np.flatnonzero(linked.weights)
    x, firsts = linked.x[rows], np.arange(len(rows))
    # All occurrences of a graph's row are held out together.
    distinct, firsts = distinct_rows(x) if Usage.of(linked).are_edges else (firsts, firsts)
    z = _coordinates(space.features(x[distinct])[1:].T * scale)
    # A row without weight may hold anything, so it borrows the coordinates of an earlier one.
    places = np.searchsorted(distinct, firsts)[np.maximum(np.cumsum(linked.weights > 0) - 1, 0)]
    folds, parts = stretch_folds(distinct, None, _FOLDS)[places], []
    links = linked.links * (folds == np.roll(folds, -timeline.lag))
    for fold in np.unique(folds[links > 0]):
        own = np.flatnonzero(folds == fold)
        part = Source(Subset(z, places[own]), "X", weights=linked.weights[own], links=links[own])
        parts.append(SlowSums(None, timeline.graph).add(part).sums)
    # The penalty fades with the number of rows, to which repeats must not add.
    shrinkages = SHRINKAGES * (len(rows) / len(distinct))
    if len(parts) < 2:
        return float(shrinkages[-1])
    judged = min(count or _JUDGED_BY_DEFAULT, _MOST_JUDGED, z.shape[1])
    with threads_for(z.shape[1]):
        rests = (reduce(Sums.merge, parts[:i] + parts[i + 1 :]) for i in range(len(parts)))
        scores = np.mean([_log_deltas(*pair, judged, shrinkages) for pair in zip(rests, parts)], 0)
    return float(shrinkages[scores <= scores.min() + _DOUBT / np.sqrt(len(distinct))][-1])


def _coordinates(z: Array) -> Array:
    """Centre the rows, and rotate them into no more columns than there are rows."""
    z -= z.mean(axis=0)
    return np.transpose(np.linalg.qr(z.T, mode="r")) if z.shape[1] > len(z) else z


def _log_deltas(train: Sums, test: Sums, count: int, shrinkages: Array) -> Array:
    """Return for each shrinkage the mean log slowness on `test` of what `train` finds slowest."""
    offset = test.signal.mean - train.signal.mean
    squares = test.signal.scatter / test.signal.n + np.outer(offset, offset)
    steps = test.edges[1:, 1:] / test.edges[0, 0]
    # The penalty refers to the number of all rows, as it will in the final fit.
    penalties = shrinkages * train.signal.n / (train.signal.n + test.signal.n)
    tiny, scores = np.finfo(float).tiny, []
    for weights in SlowSums(sums=train).penalty_path(count, penalties):
        changes, sizes = ((weights @ m * weights).sum(axis=1).clip(tiny) for m in (steps, squares))
        scores.append(np.mean(np.log(changes / sizes)))
    return np.array(scores)
