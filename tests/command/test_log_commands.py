"""`slow`, and `apply` and `show` on its models."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

from sfa_tk.estimators import SFA

TIMES = pd.date_range("2024-01-10", periods=1600, freq="h")
NOISE = np.random.default_rng(0).normal(size=(1600, 3))
X = np.c_[lfilter([1], [1, -0.9], NOISE[:, 0]), NOISE[:, 1:]].round(4)
SENSORS = pd.DataFrame(X, columns=["level", "flow", "speed"])


def test_a_log_as_it_is_published(sfa_tk):
    x = X.copy()
    x[100:120, 1] = np.nan
    log = pd.DataFrame({"Date": TIMES.strftime("%d/%m/%Y"), "Time": TIMES.strftime("%H.%M.%S")})
    log = log.join(pd.DataFrame(x, columns=list(SENSORS))).assign(
        rare=np.where(np.arange(1600) < 160, X[:, 2], np.nan)
    )
    present = ~np.isin(np.arange(1600), range(500, 600))
    log[present].to_csv("log.csv", sep=";", decimal=",", na_rep="-200", index=False)
    printed = sfa_tk("slow log.csv --save m.npz --out o.csv --plot p.pdf")
    model = SFA().fit(x[present], times=TIMES[present])
    assert "rare (89% missing)" in printed
    assert "Rows used: 1,480 of 1,500, in 1,477 pairs" in printed
    assert printed.splitlines()[-3].split()[:4] == [
        "slow1",
        f"{model.timescales_[0]:.3g}",
        "hours",
        "level",
    ]
    out = pd.read_csv("o.csv", dtype={"Time": str})
    assert_array_equal(out[["Date", "Time"]], log[present][["Date", "Time"]])
    assert_allclose(out.iloc[:, 2:], model.transform(x[present]), rtol=1e-6)
    assert Path("p.pdf").read_bytes().startswith(b"%PDF")
    log[present][::-1].iloc[:, ::-1].to_csv("new.csv", index=False)
    again = pd.read_csv(io.StringIO(sfa_tk("apply m.npz new.csv")))
    assert_allclose(again.iloc[::-1, -3:], out.iloc[:, 2:])
    assert "level" in sfa_tk("show m.npz").splitlines()[-3]


def test_options_reach_the_estimator_and_redundant_columns_do_no_harm(sfa_tk):
    SENSORS.assign(run=np.arange(1600) // 400).to_csv("log.csv", index=False)
    sfa_tk("slow log.csv --features 2 --degree 2 --lag 2 --delays 1 --group run --out o.csv")
    expected = SFA(2, degree=2, lag=2, delays=1).fit_transform(X, groups=np.arange(1600) // 400)
    out = pd.read_csv("o.csv")
    assert (list(out), out.row[0]) == (["row", "run", "slow1", "slow2"], 2)
    assert_allclose(out.iloc[:, 2:], expected, rtol=1e-6)
    assert "--features is 9, but the log gives only 4" in sfa_tk("slow log.csv --features 9", 1)
    wild = SENSORS.set_axis(TIMES)
    wild.iloc[50, 1] = 1e30
    wild.to_csv("log.csv")
    assert "1e+30 in column 'flow' (1 row)" in sfa_tk("slow log.csv --degree 2")
    SENSORS.assign(twice=2 * SENSORS.flow, fixed=1).to_csv("log.csv", index=False)
    assert sfa_tk("slow log.csv").splitlines()[-1].startswith("slow3")


HOURS = np.arange(1600)


@pytest.mark.parametrize(
    ("signal", "words"),
    [
        (np.sin(2 * np.pi * HOURS / 60), "a period of 2.5 days"),
        (np.sin(2 * np.pi * HOURS / 24) + 0.3 * NOISE[:, 0], "a period of 24 hours"),
        (np.cumsum(NOISE[:, 0] ** 2), "a counter or a steady drift"),
        ((HOURS >= 1200) + 0.01 * NOISE[:, 0], "a single step at 2024-02-29 00:00:00"),
        (np.sin(np.pi * HOURS / 1600), "slower than the log can show"),
        # The autocorrelation of this pulse falls to 1/e after about its width.
        (np.exp(-(((HOURS - 800) / 20) ** 2)), "28 hours"),
    ],
)
def test_slow_says_what_it_found(sfa_tk, signal, words):
    log = pd.DataFrame({"level": signal, "noise": NOISE[:, 1]}, TIMES)
    log.drop(TIMES[300:333]).to_csv("log.csv")
    assert f" {words}  level" in sfa_tk("slow log.csv --save m.npz")
    assert f" {words}  level" in sfa_tk("show m.npz")


def test_apply_remembers_the_marks_and_the_groups(sfa_tk):
    SENSORS.mask(SENSORS > 2, 1.5).assign(run=HOURS // 400).to_csv("log.csv", index=False)
    sfa_tk("slow log.csv --missing 1.5 --group run --delays 1 --save m.npz --out o.csv")
    assert sfa_tk("apply m.npz log.csv") == Path("o.csv").read_text()
    assert pd.read_csv("o.csv").slow1.isna().any()
