"""Sensor logs: their times in any usual spelling, their gaps, and their order."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Precedent, Reading

TIMES = pd.date_range("2024-01-10", periods=40, freq="450min")
X = np.random.default_rng(0).normal(size=(40, 2)).round(3)
SENSORS = pd.DataFrame(X, columns=["flow", "T"])


def timed(**columns):
    return pd.concat([pd.DataFrame(columns), SENSORS], axis=1)


@pytest.mark.parametrize(
    "forms",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S.%fZ",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y %H:%M:%S,000",
        "%d/%m/%y %H:%M",
        "%m/%d/%Y %I:%M:%S %p",
        "%d-%b-%Y %H:%M:%S",
        "%d %B %Y, %H:%M",
        "%a, %b %d, %Y %H:%M UTC",
        "%Y%m%dT%H%M%S",
        "%d/%m/%Y|%H.%M.%S",
        "%H:%M|%Y-%m-%d",
        "%Y%m%d|%H:%M:%S",
        "%Y%m%d%H%M",
        "%Y%m%d%H%M%S",
        "%Y%m%d:%H%M",
        "%Y-%m-%d-%H-%M-%S",
        "%d%b%Y:%H:%M:%S",
        "%Y-%m-%d %H:%M:%S CET",
        "%m/%d/%Y 12:00:00 AM|%H:%M:%S",
        "%d/%m/%Y|%H%M",
    ],
)
def test_spellings_of_time(read, forms):
    log = read(
        timed(**{name: TIMES.strftime(f) for name, f in zip(["date", "b"], forms.split("|"))})
    )
    assert_array_equal(log.times, TIMES)
    assert_array_equal(log.x, X)
    assert log.notes == []


def test_other_kinds_of_time(read, tmp_path):
    calendar = timed(
        Year=TIMES.year, Month=TIMES.month, Day=TIMES.day, Hour=TIMES.hour, Minute=TIMES.minute
    )
    assert_array_equal(read(calendar).times, TIMES)
    spaced = "time flow T\n" + "".join(f"{t} {a} {b}\n" for t, (a, b) in zip(TIMES, X))
    assert_array_equal(read(spaced).times, TIMES)
    assert_array_equal(read(timed(clock=TIMES.strftime("%H:%M"))).times, TIMES - TIMES[0])
    seconds = np.arange(40) / 4
    for content in (
        timed(t=seconds),
        timed(Zeit=seconds),
        timed(t=seconds).to_csv(header=False, index=False),
    ):
        log = read(content)
        assert_array_equal(log.times, seconds)
        assert_array_equal(log.x, X)
        assert_array_equal(
            read_table(tmp_path / "log.csv", Reading(), Goal.LOG, Precedent(None, 2)).times, seconds
        )
    timed(at=TIMES).to_excel(tmp_path / "log.xlsx", index=False)
    timed(at=TIMES).to_parquet(tmp_path / "log.parquet")
    for name in ("log.xlsx", "log.parquet"):
        assert_array_equal(read_table(tmp_path / name, Reading(), Goal.LOG).times, TIMES)


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M:%S%z", "%d.%m.%Y %H:%M %z"])
def test_the_end_of_summer_time(read, form):
    utc = pd.date_range("2024-10-26 12:00", periods=40, freq="h", tz="UTC")
    local = utc.tz_convert("Europe/Berlin")
    assert_array_equal(read(timed(at=local.strftime(form))).times, utc.tz_localize(None))
    halves = pd.date_range(utc[6], periods=40, freq="30min").tz_convert("Europe/Berlin")
    log = read(timed(at=halves.tz_localize(None)))
    assert_array_equal(log.x, X)
    assert "goes back in row 16;" in log.notes[0]


def test_even_steps_settle_day_against_month(read):
    for step in ("h", "MS"):
        times = pd.date_range("2024-02-01", periods=40, freq=step)
        for form in ("%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"):
            assert_array_equal(read(timed(at=times.strftime(form))).times, times)


def test_ambiguous_dates_are_asked_about(read, tmp_path):
    times = pd.date_range("2024-02-01", periods=20, freq="h")
    times = times.append(times + pd.Timedelta(days=1))
    content = timed(at=times.strftime("%d/%m/%Y %H:%M"))
    with pytest.raises(
        ValueError, match=r"2024-02-01 \(--dates dmy\) or 2024-01-02 \(--dates mdy\)"
    ):
        read(content)
    assert_array_equal(read(content, dates="dmy").times, times)
    precedent = read(content, dates="mdy").precedent()
    later = read_table(tmp_path / "log.csv", Reading(), Goal.LOG, precedent)
    assert later.times[0] == np.datetime64("2024-01-02")


@pytest.mark.parametrize("cell", ["2024-02-30 10:00:00", "12 noon"])
def test_a_bad_time_names_its_row(read, cell):
    cells = [*TIMES[:7].strftime("%Y-%m-%d %H:%M:%S"), cell, *TIMES[8:].astype(str)]
    with pytest.raises(ValueError, match=f"row 9, column 1: '{cell}' is not a time"):
        read(timed(at=cells))


def test_an_infinite_time_names_its_row(read):
    with pytest.raises(ValueError, match="row 40, column 1: '1e999' is not a time"):
        read(timed(t=[*range(38), "1e999", "1e999"]))


def test_newest_first_and_interleaved_machines(read):
    assert_array_equal(read(timed(at=TIMES)[::-1]).x, X)
    both = timed(at=TIMES[:20].repeat(2), machine=["b", "a"] * 20)
    with pytest.raises(ValueError, match=r"share their time.*--group machine"):
        read(both)
    for rows in (both, both.sample(frac=1, random_state=0), both[::-1]):
        log = read(rows, group=["machine"])
        for first, machine in enumerate("ba"):
            assert_array_equal(log.x[log.groups == machine], X[first::2])
            assert_array_equal(log.times[log.groups == machine], TIMES[:20])


def test_marks_of_missing_values_and_sparse_columns(read):
    content = timed(at=TIMES).assign(rare=[1, -200, -200, -200] * 10, state="on", spare=None)
    content.loc[3, "flow"] = -200
    assert read(content, missing=["none"]).x[3, 0] == -200
    for missing in ([], ["-200.0", "ERR"]):
        log = read(content.replace({X[5, 1]: "ERR"}), missing=missing)
        assert np.argwhere(np.isnan(log.x)).tolist() == [[3, 0], [5, 1]]
        assert log.report()[2] == "Left out: rare (75% missing), state (text), spare (empty)"
    assert read(content, keep=["rare"]).names == ["flow", "T", "rare"]


@pytest.mark.parametrize(
    "content",
    [
        SENSORS[["flow"]].to_csv(index=False),
        "#\n" + timed(time=range(40)).iloc[:, :2].to_csv(index=False, sep=" "),
        SENSORS[["flow"]].to_csv(index=False, header=["T "]),
        SENSORS[["flow"]].to_csv(index=False, header=False),
        "Logger,7\nRate,100\n" + timed(time=range(40)).iloc[:, :2].to_csv(index=False),
    ],
)
def test_a_single_sensor(read, content):
    assert_array_equal(read(content).x, X[:, :1])


def test_one_sensor_with_decimal_commas(read):
    content = "Druck\n2,5\n3,25\n1,5\n"
    with pytest.raises(ValueError, match=r"'2,5' may be one number or two.*--decimal"):
        read(content)
    assert read(content, decimal=",").x.tolist() == [[2.5], [3.25], [1.5]]
    assert read(content, decimal=".").x.tolist() == [[2, 5], [3, 25], [1, 5]]
