"""Slips that a new user makes get a message that says what to do."""

import warnings

import numpy as np
import pytest
from naive import signal

import sfa_tk as tk

X = signal(300, 3)


def test_a_misspelt_setting_warns_and_a_key_of_your_own_does_not():
    pars = tk.parsDefault()
    with pytest.warns(UserWarning, match=r"Did you mean pars\.dataset") as caught:
        pars.datset = "mine.csv"
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match=r"Did you mean opts\.shrinkage"):
        tk.sfa2(X, opts={"shrinkge": "auto"})
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        pars.update(seed2=1, comment="run 4", my_label="a", nruns=10)


def test_reading_a_field_too_early():
    hdl = tk.sfa2_create(2, 2)
    tk.sfa_step(hdl, X, "preprocessing")
    with pytest.raises(AttributeError, match="'W0' yet"):
        hdl.W0  # noqa: B018
    with pytest.raises(TypeError, match=r"sfa_step\(hdl, x, 'sfa'\)"):
        tk.sfa_step(hdl, "sfa")


def test_channels_in_rows():
    with pytest.raises(ValueError, match="transpose x"):
        tk.sfa2(X.T)


def test_training_predictions_include_the_copies():
    labels = np.arange(12) % 2
    res = tk.sfaClassModel(X[:12], labels)
    with pytest.raises(ValueError, match=r"res\.realclass"):
        tk.mk_confmat(labels, res.predC)


def test_a_misplaced_argument_is_not_printed_whole():
    for call in (lambda: tk.sfa_save("m", tk.sfa2(X)[1]), lambda: tk.sfa1({"x": X})):
        with pytest.raises((TypeError, ValueError)) as error:
            call()
        assert len(str(error.value)) < 200


@pytest.mark.parametrize(
    ("key", "home"),
    [
        ("sfaExpandFun", r"opts\.expansion"),
        ("xpDimFun", r"opts\.xp_dim"),
        ("xpRange", r"opts\.pp_range"),
        ("CLalgo", r"opts\.CL\.algo"),
        ("CL.aligned", r"opts\.CL\.aligned"),
        ("CL_epsD", r"opts\.CL\.epsD"),
        ("pp_type", "pp_type of sfa2_create"),
        ("ppType", "pp_type of sfa2_create"),
        ("axType", "ax_type of"),
        ("regCt", "reg_ct of"),
    ],
)
def test_keys_of_rsfa_and_v28_are_answered_with_the_right_one(key, home):
    with pytest.raises(ValueError, match=home):
        tk.sfaClassModel(X, X[:, 0] > 0, {key: 1})
