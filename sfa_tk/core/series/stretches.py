"""Choosing the shrinkage for a time series with few rows, on stretches that are held out.

With few rows for its dimension, some function traces any slow curve through the training rows,
and says nothing of new ones. A ridge in A makes such functions dear: they need large weights.
"""

from __future__ import annotations

from functools import reduce

import numpy as np
from scipy.sparse.linalg import eigsh

from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.graphs import Chain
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
# Above this size, iterating for a few eigenvectors is faster than finding all.
_ITERATE = 100


def held_out_shrinkage(linked: Source, space: Space, scale: Array, count: int | None) -> float:
    """Return the largest shrinkage whose outputs are about as slow as any on held-out rows.

    The very best would turn white noise into a slow wave, by the luck of the folds.

    Parameters
    ----------
    linked : Source
        From `Timeline.linked`, in memory.
    space, scale
        The ridge is on the weights of the features of `space` times `scale`.
    count : int or None
        The number of outputs that are asked for.
    """
    assert linked.weights is not None and linked.links is not None
    rows = np.flatnonzero(linked.weights)
    z = _coordinates(space.features(linked.x[rows])[1:].T * scale)
    # Strands are the only subset that a timeline takes, and their row numbers are the time order.
    ranks = np.argsort(np.argsort(linked.x.rows[rows])) if type(linked.x) is Subset else None
    folds = (np.arange(len(rows)) if ranks is None else ranks) * _FOLDS // len(rows)
    links = linked.links[rows] * (folds == np.roll(folds, -1))
    parts = []
    for fold in np.unique(folds[links > 0]):
        own = folds == fold
        part = Source(z[own], "X", weights=linked.weights[rows[own]], links=links[own])
        parts.append(accumulate(part, None, Chain()))
    if len(parts) < 2:
        return float(SHRINKAGES[-1])
    judged = min(count or _JUDGED_BY_DEFAULT, _MOST_JUDGED, z.shape[1])
    with threads_for(z.shape[1]):
        scores = sum(
            _log_deltas(reduce(Sums.merge, parts[:i] + parts[i + 1 :]), part, judged, len(rows))
            for i, part in enumerate(parts)
        ) / len(parts)
    return float(SHRINKAGES[scores <= np.min(scores) + _DOUBT / np.sqrt(len(rows))][-1])


def _coordinates(z: Array) -> Array:
    """Centre the rows, and rotate them into no more columns than there are rows."""
    z -= z.mean(axis=0)
    return np.transpose(np.linalg.qr(z.T, mode="r")) if z.shape[1] > len(z) else z


def _log_deltas(train: Sums, test: Sums, count: int, rows: int) -> Array:
    """Return for each shrinkage the mean log slowness on `test` of what `train` finds slowest.

    In the eigenvectors of A, adding a ridge only shifts a diagonal. Whitening A + ridge instead of
    B then turns the slowest functions into the leading eigenvectors of B.
    """
    steps, axes = np.linalg.eigh(train.edges[1:, 1:] / train.edges[0, 0])
    B = axes.T @ train.signal.scatter @ axes / train.signal.n
    offset = test.signal.mean - train.signal.mean
    squares = test.signal.scatter / test.signal.n + np.outer(offset, offset)
    tiny, scores = np.finfo(float).tiny, []
    for shrinkage in SHRINKAGES:
        factors = 1 / np.sqrt(steps.clip(0) + max(shrinkage * B.trace() / rows, 1e-300))
        w = axes @ (factors[:, None] * _leading(B * factors * factors[:, None], count))
        held_out_steps = (w * (test.edges[1:, 1:] @ w)).sum(axis=0) / test.edges[0, 0]
        held_out_squares = (w * (squares @ w)).sum(axis=0)
        scores.append(np.mean(np.log(held_out_steps.clip(tiny) / held_out_squares.clip(tiny))))
    return np.array(scores)


def _leading(matrix: Array, count: int) -> Array:
    if len(matrix) <= _ITERATE or not matrix.any():
        return np.linalg.eigh(matrix)[1][:, -count:]
    return eigsh(matrix, count, which="LA", v0=np.ones(len(matrix)), tol=1e-6)[1]
