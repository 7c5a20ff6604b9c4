"""`classify`, and `apply` and `show` on its models."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

import sfa_tk as tk
from sfa_tk.core.classes.folds import assign_folds
from sfa_tk.estimators import SFAClassifier, load_model

RNG = np.random.default_rng(0)
KINDS = np.array(["ash", "elm", "oak"] * 15)
X = (RNG.normal(size=(45, 3)) + 2 * np.tile(np.eye(3), (15, 1))).round(3)
TREES = pd.DataFrame(X, columns=["height", "girth", "age"]).assign(kind=KINDS)
TREES.insert(0, "id", [f"{number:03}" for number in range(45)])


def test_the_error_is_that_of_models_that_did_not_see_the_rows(sfa_tk):
    TREES.to_csv("t.csv", index=False)
    printed = sfa_tk("classify t.csv --folds 3 --out cv.csv --plot cv.png")
    expected, folds = KINDS.copy(), assign_folds(KINDS, None, 3)
    for tested in (folds == fold for fold in range(3)):
        expected[tested] = SFAClassifier().fit(X[~tested], KINDS[~tested]).predict(X[tested])
    out = pd.read_csv("cv.csv", dtype=str)
    assert list(out) == ["id", "kind", "predicted", "probability"]
    assert (out.id.tolist(), out.predicted.tolist()) == (TREES.id.tolist(), expected.tolist())
    wrong = np.count_nonzero(expected != KINDS)
    assert wrong > 0
    assert f"Cross-validated error: {wrong / 45:.1%} ({wrong} of 45)" in printed
    matrix = [line.split()[1:4] for line in printed.splitlines()[-3:]]
    assert_array_equal(np.array(matrix, int), pd.crosstab(KINDS, expected))
    assert Path("cv.png").read_bytes().startswith(b"\x89PNG")


def test_a_saved_model_picks_its_columns_by_name(sfa_tk):
    TREES.to_csv("t.csv", index=False)
    sfa_tk("classify t.csv --folds 0 --save m.npz")
    assert load_model("m.npz").feature_names_in_.tolist() == ["height", "girth", "age"]
    assert "Columns (3): height, girth, age\nClasses (3): ash, elm, oak" in sfa_tk("show m.npz")
    TREES[["age", "id", "girth", "kind", "height"]].to_excel("new.xlsx", index=False)
    out, model = (
        pd.read_csv(io.StringIO(sfa_tk("apply m.npz new.xlsx"))),
        SFAClassifier().fit(X, KINDS),
    )
    assert out.predicted.tolist() == model.predict(X).tolist()
    assert_allclose(out.probability, model.predict_proba(X).max(axis=1), rtol=1e-6)
    printed = sfa_tk("apply m.npz new.xlsx --label kind --out o.tsv --plot p.svg")
    assert f"Error: {1 - model.score(X, KINDS):.1%}" in printed
    TREES.drop(columns="age").to_csv("new.csv")
    assert "lacks ['age']" in sfa_tk("apply m.npz new.csv", 1)


def test_a_column_of_people_makes_the_error_that_of_new_people(sfa_tk):
    # Each person has a place of their own and one class, so only the person gives the class away.
    people = np.arange(96) // 4
    x = np.random.default_rng(1).normal(size=(24, 2))[people] + RNG.normal(size=(96, 2)) * 0.2
    pd.DataFrame(x).add_prefix("x").assign(subject=people, label=people % 2).to_csv("t.csv")
    printed = sfa_tk("classify t.csv --folds 3 --out o.csv")
    assert "Groups: subject" in printed
    assert "whole groups, 24 in all" in printed
    out = pd.read_csv("o.csv")
    folds = assign_folds(people % 2, people, 3)
    model = SFAClassifier().fit(x[folds > 0], people[folds > 0] % 2, groups=people[folds > 0])
    assert_allclose(out.probability[folds == 0], model.predict_proba(x[folds == 0]).max(axis=1))
    assert "Groups" not in sfa_tk("classify t.csv --folds 2 --ignore subject")
    table = pd.DataFrame({"x": x[:, 0], "class_id": people % 12, "site_id": people % 5})
    table.assign(leaf_id=people, label=people % 12).to_csv("t.csv")
    assert "Groups: leaf_id" in sfa_tk("classify t.csv --folds 2")


@pytest.mark.parametrize("seed", range(5))
def test_folds_spread_the_classes_and_keep_groups_whole(seed):
    rng = np.random.default_rng(seed)
    labels, groups = np.r_[rng.integers(3, size=97), 3, 3, 4], rng.integers(12, size=100)
    spread = pd.crosstab(labels, assign_folds(labels, None, 5))
    assert (spread.max(axis=1) - spread.min(axis=1)).max() <= 1
    folds = assign_folds(labels, groups, 5)
    assert pd.Series(folds).groupby(groups).nunique().max() == 1
    assert set(folds) == set(range(5))
    assert set(assign_folds(labels, groups % 2, 5)) == {0, 1}


def test_rare_classes_and_too_few_rows(sfa_tk):
    savemat("t.mat", {"x": X[:13], "realclass": np.r_[np.arange(12) % 2, 7]})
    assert "never learnt when tested: 7" in sfa_tk("classify t.mat --folds 2")
    TREES[:2].to_csv("t.csv", index=False)
    assert "--folds 0" in sfa_tk("classify t.csv", 1)


def circle(steps, sense):
    angle = sense * np.linspace(0, 2 * np.pi, steps)
    frame = pd.DataFrame({"time": np.arange(steps), "ax": np.cos(angle), "ay": np.sin(angle)})
    return frame + RNG.normal(size=frame.shape) * [0, 0.05, 0.05]


def test_recordings_in_folders_and_in_a_long_table(sfa_tk):
    frames = []
    for number in range(12):
        label, person = ("left", "right")[number % 2], f"p{number % 3}"
        frame = circle(20 + number, 1 - 2 * (number % 2))
        Path("all", label, person).mkdir(parents=True, exist_ok=True)
        frame.to_csv(f"all/{label}/{person}/{number}.csv", index=False)
        frames.append(frame.assign(recording=number, subject=person, gesture=label))
    pd.concat(frames)[["recording", "subject", "ay", "ax", "time", "gesture"]].to_csv(
        "long.csv", index=False
    )
    for source in ("long.csv", "all"):
        printed = sfa_tk(f"classify {source} --save m.npz --plot p.png")
        assert "12 recordings, 2 classes" in printed
        assert "3 folds of whole groups, 3 in all.\nCross-validated error: 0.0%" in printed
    assert "Columns (2): ax, ay" in sfa_tk("show m.npz")
    assert "Error: 0.0%" in sfa_tk("apply m.npz all --out o.csv")
    out = pd.read_csv(io.StringIO(sfa_tk("apply m.npz long.csv")))
    assert (out.recording.tolist(), out.predicted.tolist()) == ([*range(12)], ["left", "right"] * 6)
    assert sfa_tk("apply m.npz all/right/p1/1.csv").splitlines()[1].startswith("1.csv,right,")
    assert "among the recordings" in sfa_tk("classify all --out all/left/o.csv", 1)


def test_the_toolkits_models(sfa_tk):
    TREES[["id", "age", "height", "girth"]].to_csv("t.csv", index=False)
    features = TREES.iloc[:, 1:4]
    res = tk.sfa_classify(features, KINDS, features, KINDS, {f"{k}Filename": k for k in "sgx"})
    folding = tk.sfm_train(features, KINDS)
    tk.sfm_save(folding, "f")
    for line, expected in [
        ("s.mat", tk.sfa_execute(res.hdl, X)),
        ("f.mat", tk.sfm_execute(folding, X)),
    ]:
        out = pd.read_csv(io.StringIO(sfa_tk(f"apply {line} t.csv --plot p.png")))
        assert_allclose(out.iloc[:, 1:], expected, rtol=1e-6)
        assert "Columns (3): height, girth, age" in sfa_tk(f"show {line}")
    out = pd.read_csv(io.StringIO(sfa_tk("apply s.mat t.csv --classifiers g.mat x.mat")))
    assert out.predicted.tolist() == res.predT.tolist()
    assert "Classes (3)" in sfa_tk("show g.mat")
    assert "--classifiers" in sfa_tk("apply g.mat t.csv", 1)
