"""Choosing the shrinkage for a time series with few rows, on stretches that are held out.

With few rows for its dimension, some function traces any slow curve through the training rows,
and says nothing of new ones. Such functions need large weights, which a ridge in A penalises.
"""

from __future__ import annotations

from functools import reduce

import numpy as np

from sfa_tk.core.algorithm import SlowSums
from sfa_tk.core.classes.folds import stretch_folds
from sfa_tk.core.engine.graphs import Graph
from sfa_tk.core.engine.moments import Sums
from sfa_tk.core.engine.spaces import Space
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, Subset
from sfa_tk.core.runtime.threads import threads_for

SHRINKAGES = 10.0 ** np.arange(-7, 3)
_FOLDS = 5
# The slowest few outputs decide. Faster ones gain nothing from any shrinkage, and add noise.
_JUDGED_BY_DEFAULT, _MOST_JUDGED = 3, 10
# Held-out scores within this many standard errors, 1 / sqrt(rows), of the best are as good.
_DOUBT = 3


def held_out_shrinkage(
    linked: Source, graph: Graph, space: Space, scale: Array, count: int | None
) -> float:
    """Return the largest shrinkage whose outputs are about as slow as any on held-out rows.

    The very best would turn white noise into a slow wave, by the luck of the folds.

    Parameters
    ----------
    linked : Source
        From `Timeline.linked`, in memory.
    graph : Graph
        That of the timeline.
    space, scale
        The ridge is on the weights of the features of `space` times `scale`.
    count : int or None
        The number of outputs that are asked for.
    """
    assert linked.weights is not None and linked.links is not None
    rows = np.flatnonzero(linked.weights)
    z = _coordinates(space.features(linked.x[rows])[1:].T * scale)
    # A row without weight may hold anything, so it borrows the coordinates of an earlier one.
    places = np.maximum(np.cumsum(linked.weights > 0) - 1, 0)
    folds, parts = stretch_folds(rows, None, _FOLDS)[places], []
    for own in np.split(np.arange(len(folds)), np.flatnonzero(np.diff(folds)) + 1):
        x, weights, links = Subset(z, places[own]), linked.weights[own], linked.links[own]
        sums = SlowSums(None, graph).add(Source(x, "X", weights=weights, links=links)).sums
        parts += [sums] if sums.edges[0, 0] else []
    if len(parts) < 2:
        return float(SHRINKAGES[-1])
    judged = min(count or _JUDGED_BY_DEFAULT, _MOST_JUDGED, z.shape[1])
    with threads_for(z.shape[1]):
        scores = sum(
            _log_deltas(reduce(Sums.merge, parts[:i] + parts[i + 1 :]), part, judged)
            for i, part in enumerate(parts)
        ) / len(parts)
    return float(SHRINKAGES[scores <= np.min(scores) + _DOUBT / np.sqrt(len(rows))][-1])


def _coordinates(z: Array) -> Array:
    """Centre the rows, and rotate them into no more columns than there are rows."""
    z -= z.mean(axis=0)
    return np.transpose(np.linalg.qr(z.T, mode="r")) if z.shape[1] > len(z) else z


def _log_deltas(train: Sums, test: Sums, count: int) -> Array:
    """Return for each shrinkage the mean log slowness on `test` of what `train` finds slowest."""
    offset = test.signal.mean - train.signal.mean
    squares = test.signal.scatter / test.signal.n + np.outer(offset, offset)
    steps = test.edges[1:, 1:] / test.edges[0, 0]
    # The penalty refers to the number of all rows, as it will in the final fit.
    penalties = SHRINKAGES * train.signal.n / (train.signal.n + test.signal.n)
    tiny, scores = np.finfo(float).tiny, []
    for weights in SlowSums(sums=train).penalty_path(count, penalties):
        changes, sizes = ((weights @ m * weights).sum(axis=1).clip(tiny) for m in (steps, squares))
        scores.append(np.mean(np.log(changes / sizes)))
    return np.array(scores)
