import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from naive import assert_white, blobs
from numpy.testing import assert_allclose, assert_array_equal

from sfa_tk import (
    dataLoad,
    mk_confmat,
    optsDefault,
    parsDefault,
    sfa_classify,
    sfa_crossval,
    sfa_execute,
    sfaClassModel,
    sfaClassPredict,
    sfaPBootstrap,
)

X, LABELS = blobs(400, 4, 3)
TRAIN, TEST = (X[:300], LABELS[:300]), (X[300:], LABELS[300:])


def test_the_script_of_the_paper(capsys):
    pars = parsDefault()
    opts = optsDefault()
    x, realclass, xtst, realc_tst, opts = dataLoad(opts, pars)
    res = sfa_classify(x, realclass, xtst, realc_tst, opts, pars)
    confmat, classerr = mk_confmat(realc_tst, res.predT, opts.nclass, opts.classes)

    assert_allclose(res.errtrn * 528, [9, 140])
    assert_allclose(res.errtst * 462, [180, 234])
    assert confmat.sum() - confmat.trace() == 180
    assert classerr.mean() == pytest.approx(180 / 462)
    assert "38.96%" in capsys.readouterr().out


@pytest.mark.parametrize(
    "names", [["b", "é ", "a"], [-7, 10**12, 3], [0.5, -1.5, 2.0], pd.Categorical(list("xzy"))]
)
def test_any_labels_come_back_as_they_were(names):
    expected = np.asarray(names)[sfa_classify(*TRAIN, *TEST).predT]
    labels = pd.Series(names).iloc[LABELS]
    assert list(sfa_classify(X[:300], labels[:300], X[300:], labels[300:]).predT) == list(expected)


@pytest.mark.parametrize("deg", [1, 2])
def test_hard_columns_change_no_prediction(deg):
    hard = np.c_[
        X * [1e-8, 1e8, 1, 1] + [0, 0, 1e8, 0], X[:, 3], X[:, 0] - X[:, 1], 0 * X[:, 0] + 7
    ]
    res = sfa_classify(hard[:300], LABELS[:300], hard[300:], LABELS[300:], {"deg": deg})
    assert_array_equal(res.predT, sfa_classify(*TRAIN, *TEST, {"deg": deg}).predT)


def test_linear_sfa_after_pca_takes_raw_rows():
    res = sfa_classify(*TRAIN, *TEST, {"deg": 1, "pp_range": 3})
    assert res.y.shape == (300, 3)
    assert_white(res.y)
    assert_allclose(sfa_execute(res.hdl, TEST[0]), res.ytst)
    assert_allclose(res.hdl.SF @ np.linalg.eigh(np.cov(TRAIN[0].T))[1][:, 0], 0, atol=1e-12)


def test_the_test_set_or_its_labels_may_be_absent(capsys):
    res = sfa_classify(*TRAIN, [], [], {"verbose": 0})
    assert res.predT.size == res.ytst.size == 0 and np.isnan(res.errtst).all()
    assert capsys.readouterr().out == ""
    res = sfa_classify(*TRAIN, TEST[0], None)
    assert_array_equal(res.predT, sfa_classify(*TRAIN, *TEST).predT)
    assert np.isnan(res.errtst).all()


def test_unseen_test_labels_count_as_errors():
    labels = np.where(np.arange(100) < 60, 9, TEST[1])
    res = sfa_classify(*TRAIN, TEST[0], labels, {"classes": [0, 1, 2, 9], "nclass": 4})
    assert res.errtst[0] == (60 + np.sum(res.predT[60:] != labels[60:])) / 100
    confmat, classerr = mk_confmat(labels[:60], res.predT[:60], 4, [9, 0, 1, 2])
    assert_array_equal(confmat[:, 0], [0, *np.bincount(res.predT[:60])])
    assert_array_equal(classerr, [1, np.nan, np.nan, np.nan])


def test_test_labels_that_share_no_class_with_training(tmp_path):
    files = {key: tmp_path / key for key in ("sFilename", "gFilename", "xFilename")}
    with pytest.raises(ValueError, match="none of the training classes"):
        sfa_classify(*TRAIN, TEST[0], TEST[1] + 10, files)
    assert not any(tmp_path.iterdir())
    sfaClassModel(*TRAIN, files)
    with pytest.raises(ValueError, match="none of the training classes"):
        sfaClassPredict(TEST[0], TEST[1] + 10, files)


@pytest.mark.parametrize("opts", [{}, {"deg": 1, "pp_range": 20}, {"gaussprj": 1}])
def test_more_columns_than_rows(opts):
    x, labels = blobs(60, 20_000, 3)
    assert sfa_classify(x[:30], labels[:30], x[30:], labels[30:], opts).errtst.max() <= 0.2


@pytest.mark.parametrize(("rows", "pp_range"), [(100, 12), (534, 12), (535, 13), (7000, 50)])
def test_the_default_pp_range(rows, pp_range):
    res = sfaClassModel(*blobs(rows, 55, 3), {"sfa_range": 2})
    assert res.hdl.pp_range == pp_range


@pytest.mark.parametrize(
    ("rows", "pars", "expected"),
    [(114, {}, 143), (115, {}, 115), (50, {"ncalpha": 2}, 190), (500, {"ncopies": 7}, 507)],
)
def test_the_size_of_the_bootstrapped_set(rows, pars, expected):
    x, labels = blobs(rows, 13, 5)
    realclass, augmented = sfaPBootstrap(labels, x, {"pp_range": 12}, pars)
    assert len(realclass) == len(augmented) == expected
    assert not np.shares_memory(augmented, x)
    assert_array_equal(sfaClassModel(x, labels, {"pp_range": 12}, pars).realclass, realclass)


def test_without_the_bootstrap_few_rows_warn():
    x, labels = blobs(115, 12, 5)
    with pytest.warns(UserWarning, match=r"N = 114 .* D_x \+ K = 95"):
        assert len(sfaPBootstrap(labels[:114], x[:114], {}, {"doPB": 0})[1]) == 114
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        sfaPBootstrap(labels, x, {}, {"doPB": 0})


def test_the_seed_drives_every_draw_and_arguments_stay_as_they_are():
    x, labels = blobs(30, 6, 3)
    opts, pars = optsDefault(), parsDefault()
    before = pickle.dumps((x, labels, opts, pars, np.random.get_state()))  # noqa: NPY002
    y = sfa_classify(x, labels, x, labels, opts, pars).y
    assert pickle.dumps((x, labels, opts, pars, np.random.get_state())) == before  # noqa: NPY002
    assert_array_equal(sfaClassModel(x, labels, {}, {"seed": np.random.default_rng(4)}).y, y)
    assert not np.allclose(sfaClassModel(x, labels, {}, {"seed": None}).y, y)


def test_a_result_prints_as_a_short_summary():
    lines = repr(sfa_classify(*TRAIN, *TEST)).splitlines()
    assert "y: [300 x 14 float64]" in lines[2]
    assert len(lines) < 15 and max(map(len, lines)) < 50


def test_settings_are_structs():
    opts = optsDefault()
    other = opts.copy()
    other.CL.epsD, other.mine = 0.5, [1]
    assert (opts["CL"]["epsD"], other["CL"]["epsD"], other.mine) == (0.01, 0.5, [1])
    assert optsDefault().CL is not opts.CL
    assert {"pp_range", "mine"} <= set(dir(other))
    with pytest.raises(ValueError, match=r"Use pars\.doPB"):
        parsDefault().doPb = 0


@pytest.mark.parametrize(
    ("opts", "pars", "right"),
    [
        ({"ppRange": 3}, {}, "opts.pp_range"),
        ({"doPB": 0}, {}, "pars.doPB"),
        ({"ALIGNED": 0}, {}, "opts.CL.aligned"),
        ({"CL": {"epsd": 0}}, {}, "opts.CL.epsD"),
        ({}, {"deg": 1}, "opts.deg"),
    ],
)
def test_a_misspelt_or_misplaced_key_names_the_right_one(opts, pars, right):
    with pytest.raises(ValueError, match=f"Use {right}"):
        sfa_classify(*TRAIN, *TEST, opts, pars)


@pytest.mark.parametrize(
    ("rows", "pars", "said"),
    [
        (20, {}, "Added 6 noisy copies, because 20 rows are too few for 14 dimensions and 3 "),
        (300, {"ncopies": 1}, "Added 1 noisy copy, because pars.ncopies asks for"),
        (300, {}, None),
    ],
)
def test_the_report_tells_of_the_copies(rows, pars, said, capsys):
    sfa_classify(*blobs(rows, 4, 3), *TEST, None, pars)
    printed = capsys.readouterr().out
    if said:
        assert said in printed and "The training error includes" in printed
    else:
        assert len(printed.splitlines()) == 3


@pytest.mark.parametrize("cell", [np.nan, "red"])
def test_text_and_gaps_are_refused_with_a_pointer_to_the_estimator(cell, tmp_path):
    files = {key: tmp_path / key for key in ("sFilename", "gFilename", "xFilename")}
    sfaClassModel(X, LABELS, files)
    frame = pd.DataFrame(X).astype({2: object})
    frame.iloc[7, 2] = cell
    for call in (
        lambda: sfa_classify(frame, LABELS),
        lambda: sfa_classify(X, LABELS, frame),
        lambda: sfaClassModel(frame, LABELS),
        lambda: sfaClassPredict(frame, None, files),
        lambda: sfa_crossval(frame, LABELS),
    ):
        with pytest.raises(ValueError, match=r"row 8.* Or use sfa_tk.estimators.SFAClassifier"):
            call()
