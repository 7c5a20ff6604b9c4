"""The directions of the input that tell most about the classes.

A principal component is large, which need not make it telling. The candidates here are the columns,
the principal components, and directions learnt from the classes. Each is scored by how far the
classes differ along it, in mean or in spread, which does not depend on its units.
"""

from __future__ import annotations

import numpy as np

from sfa_tk.classify.private.training_set import TrainingSet
from sfa_tk.core.engine.whitening import (
    TOOLKIT_CUTOFF,
    Whitening,
    decorrelate,
    principal,
    spread_of,
)
from sfa_tk.core.inputs.views import EPS, Array, Table, rounding_unit

# So many rows settle the order of the candidates.
_SAMPLE_ROWS = 4000
# Directions are learnt from half of the rows, and need two of those for each dimension.
_ROWS_TO_LEARN = 4
# Beyond so many median deviations, a value counts as no further out, so one outlier hides nothing.
_OUTLYING = 6
# A candidate is redundant if less than this share of its variance is new.
_NEW = 1e-4


def principal_components(x: Table) -> Whitening:
    """Whiten as ``PCA2`` does."""
    return principal(spread_of(x, "x"), rounding_unit(x), "x", TOOLKIT_CUTOFF)


def telling_components(data: TrainingSet, count: int, white: Whitening) -> Whitening:
    """Return up to `count` white components, the most telling first, given the principal ones.

    Each is the candidate whose score, times the share of its variance that the earlier ones leave
    unexplained, is the largest.
    """
    members = data.labels.members()
    share = max(_SAMPLE_ROWS // len(members), 2)
    # Thinning only the large classes lets a rare one be heard.
    sample = np.concatenate([rows[:: 1 + len(rows) // share] for rows in members])
    x, codes = data.x[sample] - white.mean, data.labels.codes[sample]
    u, columns = x @ white.W.T, np.flatnonzero(white.deviations)
    # Mixtures of the principal components, each of unit length, and so of unit variance.
    mixtures, scores = np.eye(len(white.W)), _scores(u, codes)
    if len(u) >= _ROWS_TO_LEARN * len(white.W):
        learnt = _learnt_directions(u[::2], codes[::2], count)
        mixtures = np.vstack([mixtures, learnt])
        scores = np.append(scores, _scores(u[1::2] @ learnt.T, codes[1::2]))
    loadings = np.vstack([mixtures, white.DW[columns] / white.deviations[columns, None]])
    chosen = _forward_selection(loadings, np.append(scores, _scores(x[:, columns], codes)), count)
    # With more columns than rows, a column equals its mixture on the training rows only.
    W = np.zeros((len(chosen), x.shape[1]))
    for row, candidate in zip(W, chosen):
        if candidate < len(mixtures):
            row[:] = mixtures[candidate] @ white.W
        else:
            row[columns[candidate - len(mixtures)]] = 1
    return _whitened_in_order(W, white)


def _scores(values: Array, codes: Array) -> Array:
    """Return the variance share that the classes explain of each column, plus that of its size.

    These are the statistics of the analysis of variance and of the Brown-Forsythe test, less
    their means for a column of noise.
    """
    indicators = codes[:, None] == np.unique(codes)
    contrasts = indicators / np.sqrt(indicators.sum(axis=0))
    scores = np.full(values.shape[1], -2 * (contrasts.shape[1] - 1) / (len(codes) - 1))
    centred = values - np.median(values, axis=0)
    typical = np.median(np.abs(centred), axis=0)
    reach = np.where(typical > 0, _OUTLYING * typical, np.inf)
    centred = centred.clip(-reach, reach)
    for signal in centred, np.abs(centred):
        total = signal.var(axis=0) * len(signal)
        explained = np.square(contrasts.T @ (signal - signal.mean(axis=0))).sum(axis=0)
        scores += explained / np.where(total > 0, total, np.inf)
    return scores


def _learnt_directions(u: Array, codes: Array, count: int) -> Array:
    """Return unit vectors along which the means of the classes differ most, and their variances.

    These are sliced inverse regression (Li 1991) and the sliced average variance estimate (Cook and
    Weisberg 1991): in white coordinates, the leading eigenvectors of Σ n·μμᵀ and of Σ n·(C - I)².
    """
    white = decorrelate(spread_of(u, "x"), EPS, "x", TOOLKIT_CUTOFF)
    z, classes = (u - white.mean) @ white.W.T, np.unique(codes)
    means, spreads = np.zeros((2, z.shape[1], z.shape[1]))
    for code in classes:
        rows = z[codes == code]
        mean = rows.mean(axis=0)
        rows -= mean
        means += len(rows) * np.outer(mean, mean)
        # A multiple of I turns no eigenvector, so n·(C² - 2C) is enough.
        spreads += np.linalg.multi_dot([rows.T, rows, rows.T, rows]) / len(rows) - 2 * rows.T @ rows
    by_mean, by_spread = (np.linalg.eigh(matrix)[1].T[::-1] for matrix in (means, spreads))
    directions = np.vstack([by_mean[: len(classes) - 1], by_spread[:count]]) @ white.W
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def _forward_selection(loadings: Array, scores: Array, count: int) -> list[int]:
    """Return the numbers of the chosen rows of `loadings`, which have unit length."""
    chosen: list[int] = []
    basis, new = np.empty((0, loadings.shape[1])), np.ones(len(loadings))
    while len(chosen) < count and (new > _NEW).any():
        chosen.append(int(np.argmax(np.where(new > _NEW, scores.clip(0) * new, -1))))
        axis = loadings[chosen[-1]] - basis @ loadings[chosen[-1]] @ basis
        basis = np.vstack([basis, axis / np.linalg.norm(axis)])
        new -= np.square(loadings @ basis[-1])
    return chosen


def _whitened_in_order(W: Array, white: Whitening) -> Whitening:
    """Free each row of `W` from those before it, and give it unit variance (Gram-Schmidt)."""
    rotation, triangle = np.linalg.qr((W @ white.DW).T)
    signs = np.sign(triangle.diagonal())
    W = np.linalg.inv(triangle * signs[:, None]).T @ W
    variances = 1 / np.square(W).sum(axis=1)
    return white._replace(W=W, DW=white.DW @ rotation * signs, variances=variances)
