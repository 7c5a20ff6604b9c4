"""`regress`, categories, honest folds, and what a model remembers about its file."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from sfa_tk.estimators import SFARegressor, load_model, save_model

RNG = np.random.default_rng(0)
BATCHES = pd.DataFrame(RNG.uniform(1, 2, (40, 2)).round(3), columns=["heat", "stir"])
BATCHES["vat"] = ["tin", "oak"] * 20
BATCHES["gain"] = BATCHES.heat**2 + (BATCHES.vat == "oak") + RNG.normal(0, 0.05, 40)
BATCHES["waste"] = BATCHES.stir + RNG.normal(0, 0.05, 40)


def printed_table(text):
    return pd.read_csv(io.StringIO(text), dtype=str)


def test_regress_reports_the_error_of_its_predictions(sfa_tk):
    table = BATCHES.copy()
    table.loc[3, "stir"] = table.loc[5, "gain"] = np.nan
    table.to_csv("t.csv", index=False)
    line = "regress t.csv --target gain --target waste --folds 3"
    printed = sfa_tk(f"{line} --out o.csv --save m.npz --plot p.png")
    for words in ("39 rows", "vat (2)", "want of a target: 1", "Missing cells (1): stir"):
        assert words in printed
    out = pd.read_csv("o.csv")
    squares = np.mean((out["predicted gain"] - out.gain) ** 2)
    assert 0.04 < squares**0.5 < 0.2
    expected = [squares**0.5, 1 - squares / out.gain.var(ddof=0), out.gain.std(ddof=0)]
    assert_allclose([*map(float, printed.splitlines()[-2].split()[2:])], expected, rtol=1e-3)
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    assert f"{load_model('m.npz').left_out_error_[1]:.4g}" in sfa_tk("show m.npz").splitlines()[-1]

    known = table.dropna(subset="gain")
    model = SFARegressor().fit(known.iloc[:, :3], known.iloc[:, 3:])
    new = BATCHES.replace("tin", "steel")
    new[["waste", "vat", "stir", "heat"]].to_csv("new.csv", index=False)
    printed, expected = sfa_tk("apply m.npz new.csv --out o.csv"), model.predict(new.iloc[:, :3])
    assert_allclose(pd.read_csv("o.csv").iloc[:, -2:], expected, rtol=1e-6)
    assert "Not learnt for vat, so taken as missing: steel (20)\n" in printed
    error = np.mean((expected[:, 1] - new.waste) ** 2) ** 0.5
    assert printed.splitlines()[-1].split()[:3] == ["waste", "40", f"{error:.4g}"]


def test_a_regressor_from_python(sfa_tk):
    model = SFARegressor(1).fit(BATCHES.iloc[:, :3], BATCHES.gain)
    save_model(model, "m.npz")
    BATCHES.to_csv("t.csv", index=False)
    out = printed_table(sfa_tk("apply m.npz t.csv --plot p.svg"))
    assert_allclose(out.predicted.astype(float), model.predict(BATCHES.iloc[:, :3]), rtol=1e-6)
    assert "RMSE" in sfa_tk("apply m.npz t.csv --target gain --out o.csv")


def test_neighbours_in_time_do_not_give_each_other_away(sfa_tk):
    # The columns and the target drift independently, so nothing can be predicted.
    drifts = lfilter([1], [1, -0.995], np.random.default_rng(1).normal(size=(240, 5)), axis=0)
    times = pd.date_range("2024-01-01", periods=240, freq="h", name="time")
    pd.DataFrame(drifts, times, [*"abcd", "target"]).sample(frac=1, random_state=0).to_csv("t.csv")
    timed = sfa_tk("regress t.csv --folds 3 --save m.npz")
    blind = sfa_tk("regress t.csv --folds 3 --ignore time")
    assert ("by stretches of time" in timed, "at random" in blind) == (True, True)
    assert float(timed.split()[-2]) < 0.1 < 0.5 < float(blind.split()[-2])
    assert load_model("m.npz").left_out_error_ > float(blind.split()[-3])


def test_classes_that_were_measured_one_after_another(sfa_tk):
    kinds = np.repeat([0, 1, 2], 15)
    times = pd.date_range("2024-01-01", periods=45, freq="h", name="time")
    x = np.random.default_rng(0).normal(size=(45, 2)) + 9 * kinds[:, None]
    pd.DataFrame(x, times, ["a", "b"]).assign(label=kinds).to_csv("t.csv")
    printed = sfa_tk("classify t.csv --folds 3")
    assert "flatter their error: 0, 1, 2\nCross-validated error: 0.0%" in printed


@pytest.mark.parametrize("layout", ["", "--row-recordings"])
def test_copies_stay_in_one_fold(sfa_tk, layout):
    rng = np.random.default_rng(0)
    x = np.tile(rng.normal(size=(24, 12)), (3, 1)) + rng.normal(0, 1e-3, (72, 12))
    pd.DataFrame(x).add_prefix("v").assign(label=["p", "q"] * 36).to_csv("t.csv", index=False)
    assert "together (24 distinct)" in sfa_tk(f"classify t.csv --folds 3 --out o.csv {layout}")
    out = pd.read_csv("o.csv")
    assert np.mean(out.predicted != ["p", "q"] * 36) > 0.25


@pytest.mark.parametrize("labels", [("007", "3.10"), ("+1", "-1"), ("1.0", "2.0")])
def test_labels_stay_as_written(sfa_tk, labels):
    table = BATCHES[["gain", "heat"]].assign(label=labels * 20)
    table.to_csv("t.csv", index=False)
    matrix = sfa_tk("classify t.csv --folds 2 --save m.npz --out o.csv").splitlines()[-2:]
    assert {line.split()[0] for line in matrix} == {*labels}
    assert set(pd.read_csv("o.csv", dtype=str).predicted) == {*labels}
    assert printed_table(sfa_tk("apply m.npz t.csv")).predicted.tolist() == [*labels] * 20


def test_a_model_reads_later_files_as_it_read_the_first(sfa_tk):
    table = pd.DataFrame(
        {"mass": ["2.100", "5.300", "2.400", "5.900"] * 10, "leak": BATCHES.gain > 3}
    )
    table = table.assign(
        zone=np.arange(40) % 5, heat=np.arange(40) * 7 % 23, label=["car", "bus"] * 20
    )
    table.to_csv("t.tsv", sep="\t", index=False)
    options = "--decimal , --category zone --ignore leak --missing 7"
    sfa_tk(f"classify t.tsv {options} --folds 0 --save m.npz")
    assert "Categories of zone: 0, 1, 2, 3, 4" in sfa_tk("show m.npz")
    table.loc[0, ["heat", "label"]] = -9999, ""
    table.drop(columns="leak").to_csv("new.tsv", sep="\t", index=False)
    printed = sfa_tk("apply m.npz new.tsv --out o.csv")
    for words in ("-9999 in column 'heat'", "Missing cells (3)", "Error: 0.0% (0 of 39)"):
        assert words in printed
    assert "Missing" not in sfa_tk("apply m.npz new.tsv --out o.csv --missing none")


def test_codes_and_truth_values_keep_their_meaning_in_another_spelling(sfa_tk):
    table = BATCHES[["heat"]].assign(line=np.arange(40) % 3, lid=["TRUE", "FALSE"] * 20)
    table.assign(gain=BATCHES.gain + table.line).to_csv("t.csv", index=False)
    sfa_tk("regress t.csv --category line --folds 0 --save m.npz")
    expected = printed_table(sfa_tk("apply m.npz t.csv")).predicted.astype(float)
    table = table.assign(line=table.line.astype(float), lid=table.lid == "TRUE")
    assert_allclose(load_model("m.npz").predict(table), expected, rtol=1e-6)
    table.to_csv("new.csv", index=False)
    assert "Not learnt" not in sfa_tk("apply m.npz new.csv --out o.csv")
    assert_allclose(pd.read_csv("o.csv").predicted, expected, rtol=1e-6)


def test_slow_blames_the_clock_only_for_absent_rows(sfa_tk):
    log = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 6))).add_prefix("x")
    log.index = pd.date_range("2024", periods=200, name="time")
    log.to_csv("whole.csv")
    log[np.arange(200) % 5 > 0].to_csv("absent.csv")
    log.mask(np.arange(1200).reshape(200, 6) % 49 == 0).to_csv("gaps.csv")
    assert "usual interval" in sfa_tk("slow absent.csv")
    assert "usual interval" not in sfa_tk("slow whole.csv --delays 25")
    assert "The most gaps are in x0" in sfa_tk("slow gaps.csv")


def test_a_model_of_booleans_from_python_reads_them_in_a_file(sfa_tk):
    table = BATCHES[["heat"]].assign(oak=BATCHES.vat == "oak")
    save_model(model := SFARegressor().fit(table, BATCHES.gain), "m.npz")
    table.to_csv("t.csv", index=False)
    predicted = printed_table(sfa_tk("apply m.npz t.csv")).predicted.astype(float)
    assert_allclose(predicted, model.predict(table), rtol=1e-6)
