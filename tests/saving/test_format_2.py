"""Files of format 2 open for ever, and give what their models gave when they were saved."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from saved_cases import assert_same

import sfa_tk as tk
from sfa_tk.estimators import load_model, load_notes

FORMAT_2 = Path(__file__).parents[1] / "fixtures" / "format2"
TOOLKIT, ESTIMATORS = FORMAT_2 / "toolkit", FORMAT_2 / "estimators"
# Training on may round differently on another machine.
CLOSE = 1e-8


def outputs(name):
    with np.load(FORMAT_2 / f"{name}_outputs.npz") as file:
        return dict(file)


def test_sfa_objects():
    expected = outputs("toolkit")
    x = expected["x"]
    expansions = {"sfa2_custom": lambda hdl, u: np.hstack([u, u**3])}
    for name in ("sfa1", "sfa2_custom", "sfa2_in_parts", "sfa2_trimmed"):
        hdl = tk.sfa_load(TOOLKIT / name, expansion=expansions.get(name))
        assert_same(tk.sfa_execute(hdl, x), expected[name])
    assert repr([hdl.keep.tolist(), hdl.run, dict(hdl.notes), hdl.var_names]) == repr(
        [[True, False], 3, {"tags": ["a", "é"], "rate": 2.0}, ["p", "größe", "r"]]
    )
    for name in ("sfa2_in_preprocessing", "sfa2_in_expansion", "sfa2_in_classes"):
        hdl = tk.sfa_load(TOOLKIT / name)
        for _ in range(10):
            tk.sfa_step(hdl, x, "expansion")
        tk.sfa_step(hdl, [], "sfa")
        assert_same(tk.sfa_execute(hdl, x), expected[name], CLOSE)


def test_the_toolkits_classifiers_and_folding():
    expected = outputs("toolkit")
    x = expected["x"]
    for name in ("gauss_full", "gauss_nearneig"):
        prob = tk.gaussClassifier(tk.gaussLoad(TOOLKIT / name), x, None, "apply")[1]
        assert_same(prob, expected[name])
    for name in ("class", "stopped"):
        opts = {f"{key}Filename": TOOLKIT / f"{name}_{key}" for key in "sgx"}
        res = tk.sfaClassPredict(x, None, opts)
        for key in ("ytst", "predT", "predXT"):
            assert_same(res[key], expected[f"{name}_{key}"])
    assert_same(tk.sfm_execute(tk.sfm_load(TOOLKIT / "sfm"), x), expected["sfm"])


@pytest.mark.parametrize("name", [key[:-2] for key in outputs("estimator") if key.endswith(" x")])
def test_estimators(name):
    model, stored = load_model(ESTIMATORS / f"{name}.npz"), outputs("estimator")
    expected = {key.split()[1]: stored[key] for key in stored if key.split()[0] == name}
    x = expected.pop("x")
    if hasattr(model, "feature_names_in_"):
        x = pd.DataFrame(x, columns=["p", "größe", "r"])
    assert expected
    assert load_notes(ESTIMATORS / f"{name}.npz") == {}
    # Recordings are compared in single precision, and against thresholds.
    close = 2e-4 if name.startswith("recordings") else CLOSE
    assert_same({method: getattr(model, method)(x) for method in expected}, expected, close)


@pytest.mark.parametrize("name", ["resumable_linear", "resumable_quadratic"])
def test_training_goes_on(name):
    model, expected = load_model(ESTIMATORS / f"{name}.npz"), outputs("estimator")
    x = expected[f"{name} x"]
    model.partial_fit(x, times=np.arange(4520, 4532) / 2, groups=["u"] * 12)
    assert_same(model.transform(x), expected[f"resumed {name}"], CLOSE)


def test_a_monitors_stream_goes_on():
    monitor, expected = load_model(ESTIMATORS / "monitor.npz"), outputs("estimator")
    report = monitor.update(expected["monitor x"], times=np.arange(4100, 4112))
    assert_same(report.values, expected["resumed monitor"], CLOSE)
