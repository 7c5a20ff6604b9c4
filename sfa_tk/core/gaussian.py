"""One Gaussian per class, evaluated in log space."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sfa_tk.core.accumulate import input_moments
from sfa_tk.core.column_moments import column_moments
from sfa_tk.core.labels import Labels
from sfa_tk.core.parallel import share
from sfa_tk.core.spaces import Space, block_width
from sfa_tk.core.tables import EPS, Array, Subset, Table, refuse_overflow, row_blocks

# A correlation matrix with an eigenvalue below this counts as singular.
_SINGULAR = 1e-10


class Gaussians(NamedTuple):
    """Per class: the prior, the mean, and the variances (K x d) or covariance (K x d x d)."""

    priors: Array
    means: Array
    covariances: Array


def fit_gaussians(y: Table, name: str, labels: Labels, aligned: bool, floor: float) -> Gaussians:
    """Fit each class, raising variances below `floor` to it."""
    classes = [Subset(y, rows) for rows in labels.members()]
    if aligned:
        means, squares = map(np.array, zip(*(column_moments(rows, name) for rows in classes)))
        covariances = np.maximum(squares / (labels.counts[:, None] - 1), floor)
    else:
        moments = [input_moments(rows, name) for rows in classes]
        means = np.array([m.mean for m in moments])
        covariances = np.array([m.covariance() for m in moments])
        diagonals = np.einsum("kii->ki", covariances)
        np.maximum(diagonals, floor, out=diagonals)
    return Gaussians(labels.counts / len(y), means, covariances)


def _whiteners(model: Gaussians) -> tuple[Array, Array]:
    """Return per class a scaling (K x d) or matrix that whitens it, and its log weight."""
    priors, means, covariances = model
    aligned = covariances.ndim == 2
    variances = covariances if aligned else np.einsum("kii->ki", covariances)
    resolution = (8 * EPS * np.abs(means).max(axis=0)) ** 2
    # A column that is constant over all classes says nothing, whatever value it takes later.
    idle = (variances <= resolution).all(axis=0) & (np.ptp(means, axis=0) ** 2 <= resolution)
    resolution = np.maximum(resolution, EPS**2 * variances.max(axis=0))
    deviations = np.sqrt(np.where(idle, 1.0, np.maximum(variances, resolution)))
    if aligned:
        return ~idle / deviations, np.log(priors) - np.log(deviations).sum(axis=1)
    values, vectors = np.linalg.eigh(covariances / deviations[:, None] / deviations[..., None])
    singular = values[:, 0] < _SINGULAR
    if singular.any():
        # In units that all classes share, a null direction that they share favours none of them.
        pooled = np.sqrt(priors @ deviations**2)
        deviations[singular] = pooled
        values[singular], vectors[singular] = np.linalg.eigh(
            covariances[singular] / pooled / pooled[:, None]
        )
        values[singular] = np.maximum(values[singular], _SINGULAR)
    whiteners = (
        vectors.transpose(0, 2, 1) / np.sqrt(values)[..., None] * (~idle / deviations)[:, None]
    )
    return whiteners, np.log(priors) - np.log(deviations).sum(axis=1) - np.log(values).sum(
        axis=1
    ) / 2


def classify_gaussian(
    model: Gaussians, y: Table, name: str, posteriors: Array | None = None
) -> Array:
    """Return the index of each row's most probable class, and fill `posteriors` if given."""
    whiteners, log_weights = _whiteners(model)
    space = Space(model.priors @ model.means)
    centres = (model.means - space.shift)[..., None]
    width = block_width(space, y)
    codes = np.empty(len(y), dtype=np.intp)

    def work(blocks: Iterator[slice]) -> bool:
        buffer = space.buffer(width)
        for block in blocks:
            with np.errstate(over="ignore", invalid="ignore"):
                z = space.fill(y[block], buffer)[1:]
                distances = np.empty((len(centres), z.shape[1]))
                for centre, whitener, out in zip(centres, whiteners, distances):
                    white = z - centre
                    if whitener.ndim == 1:
                        white *= whitener[:, None]
                    else:
                        white = whitener @ white
                    np.einsum("ij,ij->j", white, white, out=out)
            scores = log_weights[:, None] - distances / 2
            best = scores.max(axis=0)
            if not np.isfinite(best).all():
                return False
            codes[block] = scores.argmax(axis=0)
            if posteriors is not None:
                densities = np.exp(scores - best)
                posteriors[block] = (densities / densities.sum(axis=0)).T
        return True

    if not all(share(work, row_blocks(len(y), width))):
        refuse_overflow(y, name)
    return codes
