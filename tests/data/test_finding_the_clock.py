"""The clock is found by the values of the columns, and costs no sensor."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Reading

RNG = np.random.default_rng(0)
ROWS = 400
HOURS = pd.date_range("2023-12-25", periods=ROWS, freq="h")
X = (RNG.normal(size=(ROWS, 2)).cumsum(axis=0) / 9 + [12, 30]).round(2)
EPOCH = (HOURS - pd.Timestamp(0)) // pd.Timedelta(seconds=1)


def log(**columns):
    return pd.DataFrame(
        {name: np.broadcast_to(cells, ROWS) for name, cells in columns.items()}
    ).assign(temp=X[:, 0], flow=X[:, 1])


CLOCKS = {
    "date and hour": log(a=HOURS.strftime("%d/%m/%Y"), b=HOURS.hour),
    "hours from 1 to 24": log(
        a=(HOURS - pd.Timedelta("1h")).strftime("%Y%m%d"), b=(HOURS.hour - 1) % 24 + 1
    ),
    "foreign names": log(Tag=HOURS.day, Monat=HOURS.month, Jahr=HOURS.year, Stunde=HOURS.hour),
    "day of the year and HHMM": log(a=HOURS.year, b=HOURS.day_of_year, c=100 * HOURS.hour),
    "decimal days": log(year=HOURS.year, doy=HOURS.day_of_year + HOURS.hour / 24),
    "hours alone": log(a=HOURS.strftime("%d/%m/%y %H")),
    "no padding": log(a=[f"{t.month}/{t.day}/{t.year} {t.hour}:00" for t in HOURS]),
    "no separators": log(a=HOURS.strftime("%Y%m%d%H")),
    "epoch seconds": log(a=EPOCH),
    "epoch milliseconds": log(a=EPOCH * 1000),
    "epoch nanoseconds": log(a=EPOCH * 10**9),
    "start and end": log(a=HOURS.strftime("%Y%m%d%H%M"), b=HOURS.shift(1).strftime("%Y%m%d%H%M")),
    "other parts of the date": log(
        n=range(ROWS),
        at=HOURS,
        a=EPOCH,
        b=HOURS.hour,
        c=HOURS.month,
        d=(HOURS.day_of_week + 1) % 7,
        e=HOURS.isocalendar().week.to_numpy(int),
    ),
    "an hour far from its date": log(day=HOURS.date, u="x", v="x", w="x", hr=HOURS.hour),
}


@pytest.mark.parametrize("name", CLOCKS)
def test_the_clock_is_found_without_its_name(read, name):
    table = read(CLOCKS[name])
    assert_allclose((table.times - HOURS.to_numpy()) / np.timedelta64(1, "s"), 0, atol=1e-3)
    assert_array_equal(table.x, X)
    later = read(CLOCKS[name][-3:], like=table)
    assert_array_equal(later.times, table.times[-3:])


@pytest.mark.parametrize("name", ["date and hour", "hours alone", "start and end"])
def test_shuffled_rows(read, name):
    table = read(CLOCKS[name].rename(columns={"a": "date"}).sample(frac=1, random_state=0))
    assert_array_equal(table.times, HOURS)
    assert_array_equal(table.x, X)


def test_sensors_that_only_resemble_the_clock(read):
    sensors = {name: RNG.integers(0, 12, ROWS) for name in ["min", "hours", "user", "Id"]}
    sensors |= {"Ts_mean": np.sort(X[:, 0]), "date_offset": RNG.normal(size=ROWS)}
    table = read(log(at=HOURS, **sensors))
    assert_array_equal(table.times, HOURS)
    assert table.names == [*sensors, "temp", "flow"]
    twice = read(log(at=HOURS[: ROWS // 2].repeat(2), count=RNG.integers(0, 60, ROWS)))
    assert twice.names == ["count", "temp", "flow"]
    assert read(log().assign(energy=RNG.uniform(1, 2, ROWS).cumsum())).times is None


def test_clocks_without_a_date(read):
    seconds = pd.date_range("2024-03-01 23:57", periods=ROWS, freq="s")
    table = read(log(hour=seconds.hour, minute=seconds.minute, second=seconds.second))
    assert_array_equal(table.times, seconds - seconds[0].normalize())
    newest_first = read(log(at=seconds.time)[::-1])
    assert_array_equal(newest_first.x, X)
    assert_array_equal(np.diff(newest_first.times), np.timedelta64(1, "s"))
    # Small whole numbers under --time are no years or days.
    assert_array_equal(read(log(a=np.arange(ROWS))[:50], time=["a"]).times, np.arange(50))


def test_a_time_of_day_that_is_always_midnight(read):
    days = pd.date_range("2020-01-01", periods=ROWS)
    assert_array_equal(read(log(a=days.date, b="00:00")).times, days)


@pytest.mark.parametrize(
    "parts",
    [
        {"a": HOURS.date, "b": HOURS.time},
        {"year": HOURS.year, "month": HOURS.month, "day": HOURS.day, "hour": HOURS.hour},
        {"day": np.arange(ROWS) // 24, "hour": HOURS.hour},
    ],
)
def test_a_whole_absent_day_is_seen(read, parts):
    present = HOURS.day != 3
    assert_array_equal(np.diff(read(log(**parts)[present]).times), np.diff(HOURS[present]))


def test_a_coarse_stamp(read):
    times = pd.date_range("2024-03-01 10:00", periods=ROWS, freq="100ms")
    stamps = times.strftime("%Y-%m-%d %H:%M:%S")
    assert_array_equal(read(log(at=stamps, millis=times.microsecond // 1000)).times, times)
    assert_array_equal(read(log(at=stamps, a=np.arange(ROWS) / 10)).times, np.arange(ROWS) / 10)
    assert_array_equal(read(log(at=stamps)).x, X)


def test_dates_come_before_a_counter_that_is_more_even(read):
    times = HOURS[0] + pd.to_timedelta(RNG.integers(1, 900, ROWS).cumsum(), "s")
    assert_array_equal(read(log(step=range(ROWS), at=times)).times, times)


def test_durations_in_every_format(read, tmp_path):
    durations = pd.to_timedelta(900 * np.arange(ROWS), "s")
    frame = log(elapsed=durations).sample(frac=1, random_state=0)
    frame.to_parquet(tmp_path / "log.parquet", index=False)
    frame.to_csv(tmp_path / "log.csv", index=False)
    book = openpyxl.Workbook()
    for row in [frame.columns, *frame.itertuples(index=False)]:
        book.active.append(list(row))
    book.save(tmp_path / "log.xlsx")
    for name in ("log.parquet", "log.csv", "log.xlsx"):
        table = read_table(tmp_path / name, Reading(), Goal.LOG)
        assert_array_equal(table.times, durations)
        assert_array_equal(table.x, X)


def test_stamps_stay_as_written(read):
    stamps = [str(second * 10**9 + 123) for second in EPOCH]
    table = read(log(a=stamps))
    assert table.columns[0].written().tolist() == stamps
    assert table.when(1) == str(HOURS[1])


def test_a_labelled_table_has_a_clock_and_keeps_its_order(read):
    rows = log(at=HOURS, hour=HOURS.hour, year=np.sort(RNG.integers(1970, 1983, ROWS)))[::-1]
    table = read(rows.assign(kind=["a", "b"] * 200), Goal.CLASSES)
    assert_array_equal(table.times, HOURS[::-1])
    assert table.names == ["hour", "year", "temp", "flow"]
    rows = log(at=["2024-02-30", *HOURS[1:].astype(str)], step_height=np.repeat([15, 20], 200))
    table = read(rows.assign(kind=["a", "b"] * 200), Goal.CLASSES)
    assert (table.times, table.names) == (None, ["step_height", "temp", "flow"])


MONTHS = pd.date_range("1950-01-01", periods=ROWS, freq="MS")


@pytest.mark.parametrize(
    ("times", "spelling"),
    [
        (HOURS, "%a %b %d %H:%M:%S %Y"),
        (HOURS, "%a %b %d %H:%M:%S UTC %Y"),
        (HOURS, "%H:%M:%S %d/%m/%Y"),
        (HOURS, "%B %d, %Y at %I:%M%p"),
        (HOURS, "[%Y-%m-%d %H:%M:%S]"),
        (HOURS, "%Y:%m:%d %H:%M:%S"),
        (HOURS, "%Y. %m. %d. %H:%M"),
        (HOURS, "%Y_%m_%d_%H_%M_%S"),
        *((MONTHS, own) for own in ["%b-%y", "%y-%b", "%Y %b", "%YM%m", "%Y%m", "%d/%m/%y"]),
    ],
)
def test_rarer_spellings_with_absent_rows(read, times, spelling):
    present = np.arange(ROWS) % 50 != 7
    table = read(log(a=times.strftime(spelling))[present])
    assert_array_equal(table.times, times[present])
    assert_array_equal(table.x, X[present])


def test_quarters_and_named_months(read):
    quarters = pd.period_range("1900Q1", periods=ROWS, freq="Q")
    assert_array_equal(read(log(a=quarters.astype(str))).times, quarters.to_timestamp())
    decimal = (1950 + np.arange(ROWS) / 12).round(3)
    table = read(log(year=MONTHS.year, month=MONTHS.strftime("%b"), a=decimal))
    assert_array_equal(table.times, MONTHS)
    assert_array_equal(table.x, X)


@pytest.mark.parametrize("spelling", ["%b-%d", "%d-%b"])
def test_a_day_is_not_taken_for_a_year(read, spelling):
    table = read(log(a=pd.date_range("2021-01-01", periods=ROWS).strftime(spelling))[:300])
    assert table.times is None
    assert_array_equal(table.x, X[:300])


@pytest.mark.parametrize("unit", ["Q", "M", "D", "min"])
def test_periods_in_parquet(tmp_path, unit):
    periods = pd.period_range("1950-01-01", periods=ROWS, freq=unit)
    log().set_index(periods).to_parquet(tmp_path / "log.parquet")
    table = read_table(tmp_path / "log.parquet", Reading(), Goal.LOG)
    assert_array_equal(table.times, periods.to_timestamp())
    assert_array_equal(table.x, X)


def test_a_name_alone_makes_no_clock(read):
    rows = log(date_offset=np.random.default_rng(1).normal(size=ROWS).round(3))
    assert_array_equal(read(rows).x, rows)
    assert read(rows.assign(kind=["a", "b"] * 200), Goal.CLASSES).names == [*rows]
    rows = log(timestamp=rows.date_offset, start_date=(45000 + 99 * rows.date_offset).round())
    assert read(rows.assign(kind=["a", "b"] * 200), Goal.CLASSES).names == ["temp", "flow"]


def test_unknown_stamps_do_not_make_spaces_the_separator(read):
    assert_array_equal(read(log(a=HOURS.strftime("%d %m %Y KW%W %H:%M:%S h"))).x, X)


def test_a_state_is_no_tag(read):
    on = np.arange(ROWS) % 40 < 20
    rows = log(at=HOURS, state=np.where(on, "on", "off")).assign(temp=X[:, 0] + 50 * on)
    assert read(rows).names == ["temp", "flow"]
    assert read(rows.drop(columns="flow")).names == ["temp"]


def test_a_collection_of_recordings_is_no_log(tmp_path):
    (tmp_path / "walks.ts").write_text("@data\n1,2,3:a\n")
    with pytest.raises(ValueError, match=r"holds recordings.*sfa-tk classify"):
        read_table(tmp_path / "walks.ts", Reading(), Goal.LOG)


@pytest.mark.parametrize("below", ["Ticker,AAPL,AAPL\nDate,,\n", "20d,14n,14n\n"])
def test_a_second_header_that_repeats_itself(read, below):
    table = read("at,temp,flow\n" + below + log(at=HOURS).to_csv(index=False, header=False))
    assert table.names == ["temp", "flow"]
    assert_array_equal(table.times, HOURS)
    assert_array_equal(table.x, X)


@pytest.mark.parametrize(
    ("rows", "goal", "options", "message"),
    [
        (log(a="x"), Goal.LOG, {"time": ["a"]}, "no time can be read from 'a'"),
        (log(at=HOURS), Goal.LOG, {"ignore": ["temp", "flow"]}, "no column of measurements"),
        (log(), Goal.LOG, {"decimal": ";"}, "must be '.' or ','"),
        (log(a=""), Goal.CLASSES, {"label": ["a"]}, "no row has a label"),
        (log(a="x", b="y"), Goal.CLASSES, {"label": ["a", "b"]}, "only one column of classes"),
        (log(a="x"), Goal.CLASSES, {"sensor": ["a"]}, "only to logs"),
    ],
)
def test_options_that_cannot_be_followed(read, rows, goal, options, message):
    with pytest.raises(ValueError, match=message):
        read(rows, goal, **options)
