"""One Gaussian per class, evaluated in log space."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.tables import EPS, Array, Subset, Table, refuse_overflow, row_blocks
from sfa_tk.core.runtime.threads import share
from sfa_tk.core.spaces.space import Space, block_width
from sfa_tk.core.stats.accumulate import input_moments
from sfa_tk.core.stats.column_moments import class_column_moments

# A correlation matrix with an eigenvalue below this counts as singular.
_SINGULAR = 1e-10


class Gaussians(NamedTuple):
    """Per class: the prior, the mean, and the variances (K x d) or covariance (K x d x d)."""

    priors: Array
    means: Array
    covariances: Array


def fit_gaussians(y: Table, name: str, labels: Labels, aligned: bool, floor: float) -> Gaussians:
    """Fit each class, raising variances below `floor` to it."""
    if aligned:
        means, squares = class_column_moments(y, name, labels)
        covariances = np.maximum(squares / (labels.counts[:, None] - 1), floor)
    else:
        moments = [input_moments(Subset(y, rows), name) for rows in labels.members()]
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
    log_volumes = np.log(deviations).sum(axis=1) + np.log(values).sum(axis=1) / 2
    return whiteners, np.log(priors) - log_volumes


def _log_densities(model: Gaussians, shift: Array) -> Callable[[Array], Array]:
    """Return the function from a block [1, y - shift] to each class's weighted log-density."""
    whiteners, log_weights = _whiteners(model)
    centres = model.means - shift

    def by_class(z: Array) -> Array:
        distances = np.empty((len(centres), z.shape[1]))
        for centre, whitener, out in zip(centres, whiteners, distances):
            white = z[1:] - centre[:, None]
            white = whitener[:, None] * white if whitener.ndim == 1 else whitener @ white
            np.einsum("ij,ij->j", white, white, out=out)
        return log_weights[:, None] - distances / 2

    if whiteners.ndim == 3:
        return by_class
    offsets = ((centres * whiteners) ** 2).sum(axis=1)
    # Multiplying out the squares loses digits if the classes are tight for their distance.
    if offsets.max() > 1e4:
        return by_class
    quadratic = whiteners**2 / -2
    linear = np.column_stack([log_weights - offsets / 2, centres * whiteners**2])

    def multiplied_out(z: Array) -> Array:
        scores = linear @ z
        scores += quadratic @ np.square(z[1:])
        return scores

    return multiplied_out


def classify_gaussian(
    model: Gaussians, y: Table, name: str, posteriors: Array | None = None
) -> Array:
    """Return the index of each row's most probable class, and fill `posteriors` if given."""
    space, classes = Space(model.priors @ model.means), len(model.priors)
    log_densities = _log_densities(model, space.shift)
    width = min(block_width(space, y), 200 + 60_000 // classes)
    countdown = np.arange(classes, 0, -1, dtype=np.min_scalar_type(classes))[:, None]
    codes = np.empty(len(y), dtype=np.intp)

    def work(blocks: Iterator[slice]) -> bool:
        buffer = space.buffer(width)
        for block in blocks:
            scores = log_densities(space.fill(y[block], buffer))
            best = scores.max(axis=0)
            if not np.isfinite(best).all():
                return False
            # This is argmax, which NumPy does slowly along the first axis.
            codes[block] = classes - ((scores == best) * countdown).max(axis=0)
            if posteriors is not None:
                densities = np.exp(scores - best)
                posteriors[block] = (densities / densities.sum(axis=0)).T
        return True

    if not all(share(work, row_blocks(len(y), width))):
        refuse_overflow(y, name)
    return codes
