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
