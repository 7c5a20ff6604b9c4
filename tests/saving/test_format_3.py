"""Files of format 3 open for ever, and give what their models gave when they were saved."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from saved_cases import assert_same

import sfa_tk as tk
from sfa_tk.estimators import load_model, load_notes

FORMAT_3 = Path(__file__).parents[1] / "fixtures" / "format3"
NOTES = {"reading": {"decimal": ",", "missing": [-9999]}}
METHODS = ("transform", "predict", "predict_proba", "score_samples", "decision_function")


def decoded(x):
    if "recordings" in x:
        return [*map(decoded, x["recordings"])]
    if "frame" in x:
        return pd.read_json(io.StringIO(x["frame"]), orient="table")
    return np.array(x["array"])


def estimator_answers(path):
    model, x = load_model(path), decoded(json.loads(path.with_suffix(".json").read_text()))
    if path.stem.startswith("resumable"):
        model.partial_fit(x)
    answers = {
        name: np.asarray(getattr(model, name)(x)) for name in METHODS if hasattr(model, name)
    }
    if hasattr(model, "update"):
        answers["update"] = model.update(x).values
    return {name: y.astype(str) if y.dtype == object else y for name, y in answers.items()}


def toolkit_answers(folder, x):
    res = tk.sfaClassPredict(x, None, {f"{key}Filename": folder / f"class_{key}" for key in "sgx"})
    unfinished = tk.sfa_load(folder / "sfa2_in_expansion")
    tk.sfa_step(unfinished, x)
    tk.sfa_step(unfinished, [], "sfa")
    return {
        **{key: res[key] for key in ("ytst", "predT", "predXT")},
        "sfa1": tk.sfa_execute(tk.sfa_load(folder / "sfa1"), x),
        "sfa2_in_expansion": tk.sfa_execute(unfinished, x),
        "sfm": tk.sfm_execute(tk.sfm_load(folder / "sfm"), x),
    }


def recorded(name):
    with np.load(FORMAT_3 / "outputs" / f"{name}.npz") as file:
        return dict(file)


@pytest.mark.parametrize("path", sorted(FORMAT_3.glob("estimators/*.npz")), ids=lambda p: p.stem)
def test_estimators(path):
    # Recordings are compared in single precision, and against thresholds.
    close = 2e-4 if path.stem.startswith("recordings") else 1e-8
    assert_same(estimator_answers(path), recorded(path.stem), close)
    assert load_notes(path) == NOTES


def test_the_toolkits_models():
    expected = recorded("toolkit")
    assert_same(toolkit_answers(FORMAT_3 / "toolkit", expected.pop("x")), expected, 1e-8)
