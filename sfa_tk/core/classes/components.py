"""The components of the input that a classification works on: principal ones, or telling ones.

A principal component is large, which need not make it telling. So the columns, the principal
components and some directions learnt from the classes are each scored by how far the classes differ
along them, in mean or in spread. The score does not depend on a direction's units.
"""

from __future__ import annotations

import numpy as np

from sfa_tk.core.engine.whitening import TOOLKIT_CUTOFF, Whitening, principal, spread_of
from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.views import Array, Table, rounding_unit

# The scores are taken on about 4,000 rows, since more would hardly change their order.
_SAMPLE_ROWS = 4000
# Directions are learnt from half of the rows, and need two of those per dimension and class.
_ROWS_TO_LEARN = 4
# Values are clipped at 6 median deviations, so that one outlier cannot hide a telling column.
_OUTLYING = 6
# No share of explained variance counts for more than this, which keeps the scores finite.
_PERFECT = 0.99
# A candidate is redundant if less than this share of its variance is new.
_NEW = 1e-4
# The principal components are V2.8's choice, so the telling ones must score clearly higher.
_CLEARLY = 4 / 3


def principal_components(x: Table) -> Whitening:
    """Whiten as ``PCA2`` does."""
    return principal(spread_of(x, "x"), rounding_unit(x), "x", TOOLKIT_CUTOFF)


def telling_components(
    x: Table, labels: Labels, white: Whitening, count: int
) -> tuple[Whitening, int]:
    """Find components that tell the classes apart better than the first principal ones.

    Parameters
    ----------
    x : table of shape (n, d)
    labels : Labels
    white : Whitening
        All principal components of `x`.
    count : int
        The number of principal components to beat, and the most components to return.

    Returns
    -------
    components : Whitening
        White components, the most telling first.
    telling : int
        How many of them score higher than chance allows. If the principal components tell about as
        much, this is 0 and `components` is `white`.
    """
    members = labels.members()
    share = max(_SAMPLE_ROWS // len(members), 4)
    # Only the large classes are thinned, so that a rare one keeps its say.
    sample = np.concatenate([rows[:: 1 + len(rows) // share] for rows in members])
    centred, codes = x[sample] - white.mean, labels.codes[sample]
    u, columns = white.W @ centred.T, np.flatnonzero(white.deviations)

    # A candidate is given by its correlations with the principal components.
    rank = len(u)
    loadings = np.vstack([np.eye(rank), white.DW[columns] / white.deviations[columns, None]])
    scores = _scores(np.vstack([u, centred.T[columns]]), codes)
    given = len(scores)
    if len(codes) >= _ROWS_TO_LEARN * max(rank, len(members)):
        learnt = _learnt_directions(u[:, ::2], codes[::2], count)
        loadings = np.vstack([loadings, learnt])
        scores = np.append(scores, _scores(learnt @ u[:, 1::2], codes[1::2]))
    chosen = _forward_selection(loadings, scores, count)

    W = loadings[chosen] @ white.W
    # With more columns than rows, a column equals its mixture on the training rows only.
    is_column = (rank <= chosen) & (chosen < given)
    W[is_column] = columns[chosen[is_column] - rank, None] == np.arange(x.shape[1])

    # Freed from the components before it, a candidate shows what it adds to them.
    values = _whitened_in_order(W, white).W @ centred.T
    gains = _scores(values, codes, len(scores))
    if chosen.max() >= given:
        held_out = _scores(values[:, 1::2], codes[1::2], len(scores))
        gains = np.where(chosen < given, gains, held_out)
    telling = gains > 0
    # A rare indicator is mostly constant, so what is left of it repeats the earlier components.
    # No candidate may therefore add more than its own score. If its values all lie on one side of
    # their median, its distances are its values, and that score has counted them twice.
    own = W @ centred.T
    own -= _medians(own)
    two_sided = (own.min(axis=1) < 0) & (own.max(axis=1) > 0)
    added = np.minimum(gains, scores[chosen] / np.where(two_sided, 1, 2))
    wins = added[telling].sum() > _CLEARLY * scores[: min(count, rank)].sum()
    if not (wins and telling.any()):
        return white, 0
    return _whitened_in_order(W[np.argsort(~telling, kind="stable")], white), int(telling.sum())


def _scores(values: Array, codes: Array, candidates: int = 1) -> Array:
    """Score each row of `values` by how far the classes differ in it, beyond what chance gives.

    The classes explain a share R² of its variance, and another of the variance of its distances
    from the median. The score sums -ln(1 - R²) over the two. For noise, that is about χ² with
    k = 2 (classes - 1) degrees of freedom, over the rows (Bartlett's approximation). Chance is the
    bound k + 2√(kt) + 2t of Laurent and Massart (2000), with t = ln `candidates`: the mean score of
    one candidate of noise, or a score that the best of many seldom reaches.
    """
    counts = np.bincount(codes)
    k, t = 2 * (len(counts) - 1), np.log(candidates)
    chance = (k + 2 * np.sqrt(k * t) + 2 * t) / max(len(codes) - 1 - len(counts) / 2, 1)
    contrasts = (codes[:, None] == np.arange(len(counts))) / np.sqrt(counts)
    centred = values - _medians(values)
    typical = _medians(np.abs(centred))
    reach = np.where(typical > 0, _OUTLYING * typical, np.inf)
    centred = centred.clip(-reach, reach)
    scores = np.full(len(values), -chance)
    for signal in np.abs(centred), centred:
        signal -= signal.mean(axis=1, keepdims=True)
        total = np.einsum("ij,ij->i", signal, signal)
        shares = np.square(signal @ contrasts).sum(axis=1) / np.where(total > 0, total, np.inf)
        scores -= np.log1p(-np.minimum(shares, _PERFECT))
    return scores


def _medians(values: Array) -> Array:
    """Return the median of each row, in a fraction of the time of ``np.median``."""
    ordered, size = np.sort(values), values.shape[1]
    return (ordered[:, [(size - 1) // 2]] + ordered[:, [size // 2]]) / 2


def _learnt_directions(u: Array, codes: Array, count: int) -> Array:
    """Return unit vectors along which the means of the classes differ most, and their variances.

    `u` has a row for each white component. These are sliced inverse regression (Li 1991) and the
    sliced average variance estimate (Cook and Weisberg 1991): the leading eigenvectors of Σ n·μμᵀ
    and of Σ n·(C - C̄)², for the classes' sizes n, means μ and covariances C.
    """
    u = u - u.mean(axis=1, keepdims=True)
    overall = u @ u.T / len(codes)
    means, (squares, within) = [], np.zeros((2, len(u), len(u)))
    for code, size in enumerate(np.bincount(codes)):
        own = u[:, codes == code]
        means.append(np.sqrt(size) * own.mean(axis=1))
        own -= own.mean(axis=1, keepdims=True)
        # Multiplied out, the square costs little for a class with fewer rows than dimensions.
        squares += np.linalg.multi_dot([own, own.T, own, own.T]) / size
        within += own @ own.T
    mixed = (within - len(codes) / 2 * overall) @ overall
    by_mean = np.linalg.svd(means, full_matrices=False)[2][: len(means) - 1]
    return np.vstack([by_mean, np.linalg.eigh(squares - mixed - mixed.T)[1].T[::-1][:count]])


def _forward_selection(loadings: Array, scores: Array, count: int) -> Array:
    """Choose rows of `loadings`, each for its score times the share of its variance that is new."""
    chosen: list[int] = []
    basis, new = np.empty((0, loadings.shape[1])), np.ones(len(loadings))
    while len(chosen) < count and new.max() > _NEW:
        chosen.append(int(np.argmax(np.where(new > _NEW, scores.clip(0) * new, -1))))
        axis = loadings[chosen[-1]] - basis @ loadings[chosen[-1]] @ basis
        basis = np.vstack([basis, axis / np.linalg.norm(axis)])
        new -= np.square(loadings @ basis[-1])
    return np.array(chosen)


def _whitened_in_order(W: Array, white: Whitening) -> Whitening:
    """Free each row of `W` from those before it, and give it unit variance (Gram-Schmidt)."""
    rotation, triangle = np.linalg.qr((W @ white.DW).T)
    signs = np.sign(triangle.diagonal())
    W = np.linalg.inv(triangle * signs[:, None]).T @ W
    variances = 1 / np.square(W).sum(axis=1)
    return white._replace(W=W, DW=white.DW @ rotation * signs, variances=variances)
