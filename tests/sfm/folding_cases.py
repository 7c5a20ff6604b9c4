"""Data and plain formulas that the space folding tests share."""

import numpy as np
from scipy.spatial.distance import pdist

from sfa_tk import sfm_execute
from sfa_tk.core.folding.pairs import choose_pairs
from sfa_tk.core.folding.train import build_energy
from sfa_tk.core.inputs.labels import encode
from sfa_tk.core.inputs.source import Source


def xi_of(z):
    return np.hstack([np.maximum(z, 0), np.maximum(-z, 0)])


def naive_energy(chi, labels):
    half_squares = pdist(chi, "sqeuclidean") / 2
    same = pdist(np.unique(labels, return_inverse=True)[1][:, None]) == 0
    return half_squares[same].sum() - np.log(-np.expm1(-half_squares[~same] - 1e-6)).sum()


def energy_of(x, labels, alpha=0.0, block_size=None, weights=None):
    pairs = choose_pairs(encode(labels), block_size, np.random.default_rng(0), weights)
    return build_energy(Source(xi_of(x), "x", weights=weights), encode(labels), pairs, alpha)[0]


def clouds(rng, rows, columns, classes):
    """Overlapping classes of unequal size, in random order."""
    labels = rng.permutation(np.r_[:classes, rng.integers(classes, size=rows - classes)])
    return rng.normal(size=(classes, columns))[labels] + rng.normal(size=(rows, columns)), labels


def rotational(rng, rows):
    """One class left and right of the origin, the other above and below it."""
    blob = np.arange(rows) % 4
    centres = np.array([[2, 0], [0, 2], [-2, 0], [0, -2]])
    return centres[blob] + 0.5 * rng.normal(size=(rows, 2)), blob % 2


def centroid_accuracy(model, x, labels):
    chi, classes = sfm_execute(model, x), np.unique(labels)
    centroids = np.array([chi[labels == label].mean(axis=0) for label in classes])
    return np.mean(classes[np.square(chi[:, None] - centroids).sum(axis=2).argmin(1)] == labels)
