"""Cross-validation is sfa_classify on each fold, and learns nothing of the rows that test it."""

import numpy as np
import pandas as pd
import pytest
from naive import blobs
from numpy.testing import assert_allclose, assert_array_equal

import sfa_tk as tk

QUIET = {"verbose": 0}


def people(count=12, repeats=6):
    """Each person has a place of their own and a class that the place says nothing about."""
    rng, person = np.random.default_rng(0), np.repeat(np.arange(count), repeats)
    x = rng.normal(size=(count, 4))[person] + 0.01 * rng.normal(size=(len(person), 4))
    return x, person % 2, person


@pytest.mark.parametrize("opts", [{}, {"deg": 1, "pp_range": 2}, {"shrinkage": "auto"}])
def test_it_is_a_loop_over_sfa_classify(opts):
    rng = np.random.default_rng(0)
    labels = rng.choice(["left", "right", "up"], 150)
    x, opts = rng.normal(size=(150, 3)) + (labels == "up")[:, None], {**QUIET, **opts}
    res = tk.sfa_crossval(x, labels, opts, {"nfolds": 4})
    assert np.unique(res.folds).tolist() == [1, 2, 3, 4]
    training_errors = []
    for fold in range(1, 5):
        own = res.folds == fold
        expected = tk.sfa_classify(x[~own], labels[~own], x[own], None, opts)
        assert_array_equal(res.predT[own], expected.predT)
        assert_array_equal(res.predXT[own], expected.predXT)
        training_errors.append(expected.errtrn)
    assert_allclose(res.errtrn, np.mean(training_errors, axis=0))
    confmat = tk.mk_confmat(labels, res.predT)[0]
    assert res.errtst[0] == pytest.approx(1 - confmat.trace() / 150)
    assert res.errtst[1] == np.mean(res.predXT != labels)


def test_no_copy_of_a_held_out_row_is_trained_on(capsys):
    x, labels = np.random.default_rng(0).normal(size=(80, 3)), np.arange(80) % 2
    pars = {"ncopies": 300, "ncmethod": 1, "ncsigma": 0.001}
    assert tk.sfa_crossval(x, labels, {"CL": {"algo": "nearneig"}}, pars).errtst.min() > 0.3
    printed = capsys.readouterr().out
    assert "in 10 folds\n" in printed and "held-out rows" in printed
    assert "Added 300 noisy copies" in printed


def test_groups_stay_whole(capsys):
    x, labels, person = people()
    assert tk.sfa_crossval(x, labels, QUIET).errtst[0] == 0
    res = tk.sfa_crossval(x, labels, None, {"nfolds": 20}, person)
    assert res.errtst[0] > 0.2
    assert len(set(zip(person, res.folds))) == res.folds.max() == 12
    assert "12 folds of whole groups" in capsys.readouterr().out


def test_the_groups_of_a_file_stay_whole(tmp_path):
    x, labels, person = people()
    table = pd.DataFrame(x, columns=list("abcd")).assign(who=[f"p{n}" for n in person], kind=labels)
    table.to_csv(tmp_path / "people.csv", index=False)
    pars = {"dataset": tmp_path / "people.csv", "group": "who", "tstfrac": 0, "nfolds": 3}
    x, realclass, _, _, opts = tk.dataLoad(QUIET, pars)
    assert len(set(zip(person, tk.sfa_crossval(x, realclass, opts, pars).folds))) == 12
    with pytest.raises(ValueError, match=r"opts\.groups is not set"):
        tk.sfa_crossval(x, realclass, QUIET, pars)


def test_the_seed_draws_the_folds_and_nothing_is_saved(tmp_path):
    x, labels = blobs(40, 3, 2)
    opts = {**QUIET, "sFilename": tmp_path / "model"}
    first, again, other, fresh = (
        tk.sfa_crossval(x, labels, opts, {"nfolds": 2, **pars}).folds.tolist()
        for pars in ({}, {}, {"seed": 1}, {"tstvarseed": 1})
    )
    assert first == again and first not in (other, fresh)
    assert not any(tmp_path.iterdir())


def test_a_class_too_small_to_hold_rows_out_counts_as_errors():
    labels = np.repeat([0, 1, 2], [30, 2, 30])
    x = np.random.default_rng(0).normal(size=(62, 2)) + 20 * np.eye(3, 2)[labels]
    with pytest.warns(UserWarning, match=r"classes \[1\] have fewer than two rows"):
        res = tk.sfa_crossval(x, labels, QUIET)
    assert_array_equal(res.predT != labels, labels == 1)


@pytest.mark.parametrize(
    ("pars", "groups", "message"),
    [
        ({"nfolds": 1}, None, r"pars\.nfolds"),
        ({}, [1, 2], "groups has 2 labels"),
        ({}, np.zeros(72), "fewer than two classes"),
        ({}, people()[1], "fewer than two classes"),
    ],
)
def test_what_cannot_be_divided(pars, groups, message):
    with pytest.raises(ValueError, match=message):
        tk.sfa_crossval(*people()[:2], QUIET, pars, groups)


def test_a_missing_value_is_placed_in_the_whole_table():
    x, labels = blobs(60, 3, 2)
    x[41, 2] = np.nan
    for seed in range(4):
        with pytest.raises(ValueError, match=r"^x contains NaN at row 42, column 3"):
            tk.sfa_crossval(x, labels, QUIET, {"seed": seed, "nfolds": 2})
