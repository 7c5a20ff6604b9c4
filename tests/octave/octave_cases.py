"""Inputs, settings and comparisons that the Octave cross-checks share."""

from itertools import pairwise

import numpy as np

TOLERANCE = 1e-9

# The reference has no defaults. These are the documented ones, written out independently.
CL = {"algo": "gauss", "aligned": 1, "epsD": 0.01}
OPTS = {"deg": 2, "pp_range": [], "sfa_range": [], "gaussdim": [], "gaussprj": 0, "epsC": 0}
PARS = {"doPB": 1, "ncalpha": 1.5, "ncopies": 0, "ncsigma": 1.0, "ncmethod": 3, "ncsort": 0}


def full_opts(opts):
    return {**OPTS, **opts, "CL": {**CL, **opts.get("CL", {})}}


def split(x, cuts):
    return tuple(x[int(start) : int(stop)] for start, stop in pairwise(cuts))


def assert_close(actual, expected, tolerance=TOLERANCE):
    """Compare relative to the largest entry. MATLAB's rows and columns match 1-D arrays."""
    actual, expected = np.squeeze(actual), np.squeeze(expected)
    assert actual.shape == expected.shape
    scale = np.nanmax(np.abs(expected))
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)


def assert_close_up_to_sign(actual, expected, tolerance=TOLERANCE):
    """Compare two matrices whose columns have arbitrary signs."""
    assert actual.shape == expected.shape
    assert_close(actual * np.sign(np.sum(actual * expected, axis=0)), expected, tolerance)


def assert_same_labels(actual, expected):
    np.testing.assert_array_equal(np.ravel(actual), np.ravel(expected))


def assert_same_predictions(res, expected):
    for name in ("predC", "predX", "predT", "predXT"):
        assert_same_labels(res[name], expected[name])
    assert_close(res["errtrn"], expected["errtrn"])
    assert_close(res["errtst"], expected["errtst"])


def signals(rng):
    """Four mixed signals of different slowness with offsets: 90 rows to train and 16 to test."""
    t = np.arange(106)[:, None]
    sources = np.sin(t * [0.07, 0.19, 0.43, 0.9] + rng.uniform(0, 6, 4))
    sources += 0.3 * rng.standard_normal(sources.shape)
    rotation = np.linalg.qr(rng.standard_normal((4, 4)))[0]
    x = sources * [1, 3, 0.5, 2] @ rotation + rng.normal(0, 5, 4)
    return x[:90], x[90:]


def patterns(rng, counts, features):
    """Overlapping classes, shuffled: x, realclass, and 24 rows of xtst and realc_tst.

    Give unequal counts: equal ones repeat an eigenvalue, which leaves its outputs undefined.
    """
    labels = np.array([7, -2, 30, 4, 11])[: len(counts)]
    centres = rng.standard_normal((len(counts), features))
    spreads = rng.uniform(0.5, 1.5, centres.shape)

    def sample(members):
        noise = rng.standard_normal((len(members), features))
        return 3 + centres[members] + spreads[members] * noise, labels[members]

    members = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    return *sample(members), *sample(np.arange(24) % len(counts))


def bootstrap_draws(seed, x):
    """What the port draws from this seed, with noise to spare: the reference counts for itself."""
    rng = np.random.default_rng(seed)
    return {"order": rng.permutation(len(x)) + 1, "noise": rng.standard_normal((200, x.shape[1]))}
