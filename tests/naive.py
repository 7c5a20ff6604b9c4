"""Literal, slow computations that the engine is compared with, and signals to try it on."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import eigh
from scipy.signal import lfilter

from sfa_tk import sfa_step

T = np.linspace(0, 2 * np.pi, 5000)
HIDDEN_SINE = np.column_stack([np.sin(T) + np.cos(11 * T) ** 2, np.cos(11 * T)])


def agreement(a, b):
    return abs(np.corrcoef(np.ravel(a), np.ravel(b))[0, 1])


def logistic_map(growth):
    """The course of a logistic map whose growth changes from step to step."""
    w = np.full(len(growth), 0.1)
    for i in range(len(w) - 1):
        w[i + 1] = growth[i] * w[i] * (1 - w[i])
    return w


def signal(rows, columns, seed=0):
    """Mixed autoregressive sources with distinct time scales."""
    rng = np.random.default_rng(seed)
    memories = np.linspace(0.97, 0.1, columns)
    sources = [lfilter([np.sqrt(1 - a * a)], [1, -a], rng.normal(size=rows)) for a in memories]
    mixing = np.linalg.qr(rng.normal(size=(columns, columns)))[0] * np.linspace(1, 2, columns)
    return np.column_stack(sources) @ mixing.T + rng.normal(size=columns)


def blobs(rows, columns, classes, seed=0):
    """Overlapping classes of different spread, in random order."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(rows) % classes
    centres, spreads = (
        rng.normal(size=(classes, columns)),
        rng.uniform(0.5, 1.5, (classes, columns)),
    )
    return centres[labels] + spreads[labels] * rng.normal(size=(rows, columns)), labels


def expand(x, degree):
    return np.column_stack(
        [
            x[:, list(factors)].prod(axis=1)
            for power in range(1, degree + 1)
            for factors in combinations_with_replacement(range(x.shape[1]), power)
        ]
    )


def slow_features(sequences, degree=1, lag=1, lone_rows=False):
    """Return the mean squared differences and the outputs on all rows."""
    mean = np.vstack(sequences).mean(axis=0)
    zs = [expand(x - mean, degree) for x in sequences]
    z, delta = np.vstack(zs), np.vstack([z[lag:] - z[:-lag] for z in zs])
    paired = z if lone_rows else z[have_partners(sequences, lag)]
    values, vectors = eigh(delta.T @ delta / len(delta), np.cov(paired.T))
    return values, (z - paired.mean(axis=0)) @ vectors


def have_partners(sequences, lag):
    return np.array([t >= lag or t + lag < len(x) for x in sequences for t in range(len(x))])


def assert_same_up_to_sign(actual, expected, atol=1e-8):
    assert actual.shape == expected.shape
    np.testing.assert_allclose(
        actual * np.sign((actual * expected).sum(axis=0)), expected, atol=atol
    )


def assert_white(y, atol=1e-8):
    np.testing.assert_allclose(y.mean(axis=0), 0, atol=atol)
    np.testing.assert_allclose(np.atleast_2d(np.cov(y.T)), np.eye(y.shape[1]), atol=atol)


def trained(hdl, *chunks, method=None, solver=None):
    """Take a handle through all its steps."""
    for step in ["preprocessing", "expansion"][: hdl.deg]:
        for chunk in chunks:
            sfa_step(hdl, chunk, step, method)
    sfa_step(hdl, [], "sfa", solver)
    return hdl
