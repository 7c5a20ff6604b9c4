"""The port's bootstrap and classifiers against the reference's, on the same random draws."""

import numpy as np
import pytest
from octave_cases import (
    CL,
    PARS,
    assert_close,
    assert_close_up_to_sign,
    assert_same_labels,
    assert_same_predictions,
    bootstrap_draws,
    full_opts,
    patterns,
)

from sfa_tk import (
    add_noisy_copies,
    gaussClassifier,
    gaussCreate,
    mk_confmat,
    sfa_classify,
    sfaPBootstrap,
)

SEED = 11
AMPLE = (19, 12, 25)
MARGINAL = (5, 4, 7)  # With 4 features D_x + K is 17, and the bootstrap fills up to 26 rows.


def assert_same_rows(actual, expected):
    assert_same_labels(actual[0], expected[0])
    assert_close(actual[1], expected[1])


def classify_both(reference, data, opts, pars):
    draws = bootstrap_draws(SEED, data[0])
    expected = reference.call("sfa_classify", *data, full_opts(opts), {**PARS, **pars}, draws)
    res = sfa_classify(*data, {**opts, "verbose": 0, "literal": 1}, {**pars, "seed": SEED})
    assert_same_labels(res.realclass, expected["realclass"])
    assert_same_predictions(res, expected)
    return res, expected


def compare_classify(reference, data, opts, pars):
    res, expected = classify_both(reference, data, opts, pars)
    assert_close(res.hdl.DSF, expected["DSF"])
    assert_close_up_to_sign(
        np.vstack([res.y, res.ytst]), np.vstack([expected["y"], expected["ytst"]])
    )
    return res


def named(value):
    return ",".join(f"{k}={named(v)}" for k, v in value.items()) if type(value) is dict else value


@pytest.mark.parametrize("ncmethod", [1, 2, 3])
@pytest.mark.parametrize(("ncopies", "ncsort"), [(5, 0), (32, 0), (37, 0), (37, 1)])
def test_add_noisy_copies(reference, ncmethod, ncopies, ncsort):
    x, realclass, *_ = reference.draw(patterns, MARGINAL, 4)
    pars = {"ncopies": ncopies, "ncmethod": ncmethod, "ncsort": ncsort, "ncsigma": 0.7}
    expected = reference.call(
        "add_noisy_copies", realclass, x, pars, bootstrap_draws(SEED, x), nout=2
    )
    assert_same_rows(add_noisy_copies(realclass, x, {**pars, "seed": SEED}), expected)


@pytest.mark.parametrize(
    ("counts", "opts", "pars", "rows"),
    [
        pytest.param(MARGINAL, {}, {}, 26, id="defaults"),
        pytest.param((7, 6, 8), {}, {}, 26, id="at-threshold"),
        pytest.param((7, 6, 9), {}, {}, 22, id="above-threshold"),
        pytest.param(MARGINAL, {}, {"ncalpha": 2.5}, 43, id="ncalpha"),
        pytest.param((5, 4, 6), {"pp_range": [2, 4]}, {}, 18, id="inner-range"),
        pytest.param((3, 2, 4), {"deg": 1}, {}, 11, id="linear"),
        pytest.param(MARGINAL, {}, {"ncopies": 3}, 19, id="ncopies-marginal"),
        pytest.param(AMPLE, {}, {"ncopies": 3, "doPB": 0}, 59, id="ncopies-ample"),
    ],
)
def test_sfaPBootstrap(reference, counts, opts, pars, rows):
    x, realclass, *_ = reference.draw(patterns, counts, 4)
    draws = bootstrap_draws(SEED, x)
    expected = reference.call(
        "sfaPBootstrap", realclass, x, full_opts(opts), {**PARS, **pars}, draws, nout=2
    )
    generator = np.random.default_rng(SEED)
    assert_same_rows(sfaPBootstrap(realclass, x, opts, {**pars, "seed": generator}), expected)
    assert len(expected[1]) == rows


@pytest.mark.parametrize("aligned", [0, 1])
@pytest.mark.parametrize("epsD", [0, 1.2])
def test_gaussClassifier(reference, aligned, epsD):
    y, realC, ytst, _ = reference.draw(patterns, AMPLE, 4)
    ytst[-1] *= 100  # Every density underflows here.
    options = {**CL, "aligned": aligned, "epsD": epsD}
    *trained, model = reference.call("gaussClassifier", [], y, realC, "train", options, nout=3)
    applied = reference.call("gaussClassifier", model, ytst, [], "apply", options, nout=2)
    hdg = gaussCreate(3, 4)
    assert_same_rows(gaussClassifier(hdg, y, realC, "train", options), trained)
    assert_same_rows(gaussClassifier(hdg, ytst, [], "apply", options), applied)


def guesses(rng):
    """True and predicted labels. Class 9 is only ever predicted, and class 2 never."""
    return rng.choice([2, 5, -1], 40), rng.choice([5, -1, 9], 40)


@pytest.mark.parametrize("classes", [[-1, 2, 5, 9], [5, 9, -1, 2]], ids=["sorted", "unsorted"])
def test_mk_confmat(reference, classes):
    realclass, pred = reference.draw(guesses)
    confmat, classerr = mk_confmat(realclass, pred, 4, classes)
    expected = reference.call("mk_confmat", realclass, pred, 4, classes, nout=2)
    np.testing.assert_array_equal(confmat, expected[0])
    assert_close(classerr, expected[1])


@pytest.mark.parametrize(
    "opts",
    [
        {"pp_range": 3},
        {"pp_range": [2, 4], "sfa_range": [2, 4]},
        {"sfa_range": 1},
        {"sfa_range": 4, "gaussdim": 4, "CL": {"aligned": 0}},
        {"pp_range": 2, "gaussprj": 1, "CL": {"epsD": 0.8}},
        {"pp_range": 3, "sfa_range": 3, "epsC": 0.5},
        {"pp_range": 3, "sfa_range": 3, "CL": {"algo": "nearneig"}},
        {"pp_range": 2, "gaussprj": 1, "CL": {"algo": "nearneig"}},
        {"deg": 1},
        {"deg": 1, "gaussprj": 1, "CL": {"aligned": 0}},
        {"deg": 1, "pp_range": 3},
        {"deg": 1, "pp_range": [2, 4], "sfa_range": 2},
        {"deg": 1, "epsC": 0.6},
    ],
    ids=named,
)
def test_classify_ample_data(reference, opts):
    res = compare_classify(reference, reference.draw(patterns, AMPLE, 4), opts, {})
    assert len(res.y) == sum(AMPLE)


@pytest.mark.parametrize("aligned", [0, 1])
@pytest.mark.parametrize("ncmethod", [1, 2, 3])
def test_classify_marginal_data(reference, ncmethod, aligned):
    # K - 1 outputs: copies can make two classes equally large, and later eigenvalues then repeat.
    opts = {"sfa_range": 2, "CL": {"aligned": aligned}}
    pars = {"ncmethod": ncmethod, "ncsort": aligned}
    res = compare_classify(reference, reference.draw(patterns, MARGINAL, 4), opts, pars)
    assert len(res.y) == 26


def test_classify_at_the_size_of_the_paper(reference):
    """Five classes, 66 rows and the default 12 components: D_x + K is 95."""
    data = reference.draw(patterns, (11, 12, 13, 14, 16), 14)
    res = compare_classify(reference, data, {"sfa_range": 4}, {})
    assert len(res.y) == 143


def test_classify_marginal_data_without_the_bootstrap(reference):
    """K - 1 eigenvalues are zero, so only the plane of their outputs is defined."""
    data = reference.draw(patterns, (4, 3, 5), 4)
    with pytest.warns(UserWarning, match="17"):
        res, expected = classify_both(reference, data, {"sfa_range": 2}, {"doPB": 0})
    assert_close(res.ytst @ res.y.T, expected["ytst"] @ expected["y"].T)
